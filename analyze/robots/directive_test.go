package robots_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

func TestHost(t *testing.T) {
	for text, want := range map[string]string{
		// The examples in Yandex's documentation.
		"User-Agent: *|Disallow: /forum|Disallow: /cgi-bin|Host: www.glavnoye-zerkalo.ru": "www.glavnoye-zerkalo.ru",
		"User-Agent: *|Disallow:|Host: www.myhost.ru":                                     "www.myhost.ru",
		"User-Agent: *|Disallow:|Host: domen.myhost.ru":                                   "domen.myhost.ru",
		"User-Agent: *|Disallow:|Host: myhost.ru":                                         "myhost.ru",
		"Host: myhost.ru # a||User-agent: Yandex|Disallow: /cgi-bin|Host: www.myhost.ru":  "myhost.ru",

		"Host: a_b.ru|Host: 1tv.ru:8080": "1tv.ru:8080",
		"Host: xn--80a.xn--p1ai":         "xn--80a.xn--p1ai",
	} {
		equal(t, text, parse(text, robots.Yandex2013).Host(), want)
	}
}

func TestInvalidHostsAreIgnored(t *testing.T) {
	for _, host := range []string{
		// The 13 in Yandex's documentation.
		"www.myhost-.ru", "www.-myhost.ru", "www.myhost.ru:100000", "www.my_host.ru", ".my-host.ru:8000",
		"my-host.ru.", "my..host.ru", "www.myhost.ru/", "www.myhost.ru:8080/", "http://www.myhost.ru",
		"213.180.194.129", "www.firsthost.ru,www.secondhost.ru", "www.firsthost.ru www.secondhost.ru",

		"", "a.ru:", "a.ru:0", "a.ru:+80", "[::1]", "пример.рф", strings.Repeat("a", 64) + ".ru",
	} {
		for _, d := range robots.Dialects() {
			file := parse("Host: "+host, d)
			equal(t, host, file.Host(), "")
			equal(t, host, file.Warnings(), []string{"bad_host"})
		}
	}
}

func TestClean(t *testing.T) {
	const book, thread = "/some_dir/get_book.pl", "/forum/showthread.php"
	for _, c := range []struct{ rules, path, want string }{
		// The examples in Yandex's documentation.
		{"ref " + book, book + "?ref=site_1&book_id=123", book + "?book_id=123"},
		{"ref " + book, book + "?ref=site_2&book_id=123", book + "?book_id=123"},
		{"ref " + book, book + "?ref=site_3&book_id=123", book + "?book_id=123"},
		{"ref " + book, book + "?book_id=123", ""},
		{"abc " + thread, thread + "5?abc=1&t=2", thread + "5?t=2"},
		{"sid&sort /forumt/*.php", "/forumt/a/b.php?sort=1&t=2&sid=3", "/forumt/a/b.php?t=2"},
		{"someTrash&otherTrash", "/a?someTrash=1&otherTrash=2&sometrash=3", "/a?sometrash=3"},
		{"s " + thread, thread + "?s=681498b9648949605&t=8243", thread + "?t=8243"},
		{"s " + thread, thread + "?s=1e71c4427317a117a&t=8243", thread + "?t=8243"},
		{"sid /index.php", "/index.php?page=1&sort=3a&sid=2564126ebdec301c607e5df", "/index.php?page=1&sort=3a"},
		{"sid /index.php", "/index.php?page=1&sort=3a&sid=974017dcd170d6c4a5d76ae", "/index.php?page=1&sort=3a"},
		{"s&ref /forum*/showthread.php", "/forum_old/showthread.php?s=681498605&t=8243&ref=1311", "/forum_old/showthread.php?t=8243"},
		{"s&ref /forum*/showthread.php", "/forum_new/showthread.php?s=1e71c417a&t=8243&ref=9896", "/forum_new/showthread.php?t=8243"},
		{"s /forum/index.php|s " + thread, thread + "?s=681498b9648949605&t=8243", thread + "?t=8243"},
		{"s /forum/index.php|s " + thread, "/forum/index.php?s=1e71c4427317a117a&t=8243", "/forum/index.php?t=8243"},

		{"s|t", "/a?s=1&t&s=2", "/a"},
		{"s", "/a?ss=1&t=s", ""},
		{"s&&t", "/a?=1&&u", ""},
		{"s /a", "/A?s=1", ""},
		{"s /*b", "/a?s=b", ""},
		{"s /a$", "/a?s=1", ""},
		{"s /a /b", "/a?s=1", ""},
		{"s&" + strings.Repeat("t", 498), "/a?s=1", "/a"},
		{"s&" + strings.Repeat("t", 499), "/a?s=1", ""},
	} {
		got, changed := parse("Clean-param: "+strings.ReplaceAll(c.rules, "|", "|Clean-param: "), robots.Yandex2013).Clean(c.path)
		if changed != (c.want != "") || changed && got != c.want || !changed && got != c.path {
			t.Errorf("%.40s on %s: got %q, %v; want %q", c.rules, c.path, got, changed, c.want)
		}
	}
}

func TestFileDirectivesBelongToNoGroup(t *testing.T) {
	const text = "Sitemap: http://a/1.xml|Clean-param: s /a|User-agent: a|Sitemap: /2.xml|Clean-param:|Disallow: /||SITEMAP:https://b/3.xml|Clean-param: t&u"
	for _, d := range robots.Dialects() {
		equal(t, d.String(), parse(text, d).Sitemaps(), []string{"http://a/1.xml", "https://b/3.xml"})
		equal(t, d.String(), parse(text, d).CleanParams(), []string{"s /a", "t&u"})
	}
}

func TestCrawlDelay(t *testing.T) {
	const none = -1
	for value, want := range map[string]time.Duration{
		"2": 2 * time.Second, "4.5": 4500 * time.Millisecond, ".5": 500 * time.Millisecond, "0.7": 700 * time.Millisecond, "0": 0,
		strings.Repeat("9", 400): math.MaxInt64,
		"":                       none, ".": none, "-1": none, "1e3": none, "NaN": none, "0,5": none, "10s": none,
		"x|Crawl-delay: 9|Allow: /|User-agent: a|Crawl-delay: 3|Crawl-delay: 5": 3 * time.Second,
	} {
		file := parse("Crawl-delay: 1|User-agent: a|Crawl-delay: "+value, robots.RFC9309)
		if got, ok := file.Agent("a").CrawlDelay(); ok != (want != none) || got != max(want, 0) {
			t.Errorf("%.20q: got %v, %v", value, got, ok)
		}
		if got, ok := file.Agent("b").CrawlDelay(); ok {
			t.Errorf("%.20q: another agent got %v", value, got)
		}
	}
}
