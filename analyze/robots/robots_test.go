package robots_test

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

// parse takes "|" for a line end.
func parse(text string, d robots.Dialect) *robots.File {
	return robots.Parse([]byte(strings.ReplaceAll(text, "|", "\n")), d)
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%.200s: got %+v, want %+v", what, got, want)
	}
}

// verdicts gives a letter for each dialect, in the order of Dialects: rfc9309,
// google, google-2021, google-2018, yandex-2013, draft-1996.
func verdicts(text, agent, path string) (letters string) {
	for _, d := range robots.Dialects() {
		letters += map[bool]string{true: "A", false: "D"}[parse(text, d).Agent(agent).Match(path).Allowed]
	}
	return letters
}

func TestWhereDialectsPart(t *testing.T) {
	const all = "User-agent: *|"
	for _, c := range []struct{ name, text, agent, path, want string }{
		{"token inside a value", "User-agent: the FooBot|Disallow: /", "FooBot", "/", "AAAAAD"},
		{"token before a digit", "User-agent: FooBot2|Disallow: /", "FooBot", "/", "DDDDDD"},
		{"longer token", "User-agent: FooBot-News|Disallow: /", "FooBot", "/", "AAAAAD"},
		{"star and words", "User-agent: * x|Disallow: /", "FooBot", "/", "DDDDDD"},
		{"star as a wildcard", "User-agent: *360*|Disallow: /", "FooBot", "/", "AAAAAA"},
		{"no agent", "User-agent:|Disallow: /", "", "/", "AAAAAA"},
		{"AdsBot and star", all + "Disallow: /", "AdsBot-Google", "/", "DAAADD"},
		{"Googlebot's family", "User-agent: Googlebot|Disallow: /", "Googlebot-Image", "/", "DDDDAA"},
		{"Yandex's family", "User-agent: Yandex|Disallow: /", "YandexNews", "/", "DAAADA"},
		{"one of the family is not the family", "User-agent: YandexBot|Disallow: /", "YandexNews", "/", "AAAAAA"},
		{"Sitemap in a list", "User-agent: a|Sitemap: http://a/|User-agent: b|Disallow: /", "a", "/", "DDDDDA"},
		{"unknown key in a list", "User-agent: a|Noindex: /|User-agent: b|Disallow: /", "a", "/", "DDDDDA"},
		{"blank line in a list", "User-agent: a||User-agent: b|Disallow: /", "a", "/", "DDDDDA"},
		{"a comment is no blank line", all + "# c|Disallow: /", "a", "/", "DDDDDD"},
		{"two star groups", all + "Disallow: /a|" + all + "Disallow: /b", "a", "/b", "DDDADA"},
		{"rule before any agent", "Disallow: /|" + all, "a", "/", "AAAAAA"},
		{"empty Disallow first", all + "Disallow:|Disallow: /a", "a", "/a", "DDDDDA"},
		{"empty Disallow ties", all + "Disallow: /|Disallow:", "a", "/a", "DDDDAD"},
		{"key by prefix", all + "Disallowed: /", "a", "/", "ADAAAA"},
		{"three words", all + "Disallow /a /b", "a", "/a", "AAAAAA"},
		{"robots.txt escaped", all + "Disallow: /", "a", "/robots%2etxt", "ADDDDA"},
		{"robots.txt with a query", all + "Disallow: /", "a", "/robots.txt?a", "DDDDDD"},
		{"length after escaping", all + "Disallow: /é|Allow: /*ab", "a", "/%C3%A9ab", "DDDDDD"},
		{"length after unescaping", all + "Allow: /abc|Disallow: /%61%62", "a", "/abc", "AAAAAA"},
		{"space", all + "Disallow: /a b", "a", "/a%20b", "DADDDD"},
		{"stray percent", all + "Disallow: /100%", "a", "/100%", "DDDDDD"},
		{"Latin-1", all + "Disallow: /\xe9", "a", "/%E9", "DDDDDD"},
		{"UTF-16", "\xff\xfe" + strings.Join(strings.Split(all+"Disallow: /", ""), "\x00"), "a", "/", "AAAAAA"},
		{"long line", all + "Disallow: /" + strings.Repeat("a", 16652) + "b", "a", "/" + strings.Repeat("a", 16652), "ADAAAA"},
		{"longest line", all + "Disallow: /" + strings.Repeat("a", 16651) + "b", "a", "/" + strings.Repeat("a", 16652), "AAAAAA"},
	} {
		equal(t, c.name, verdicts(c.text, c.agent, c.path), c.want)
	}
}

func TestSizeLimits(t *testing.T) {
	// endingAt pads a file so that its rule ends at this size.
	endingAt := func(size int) string {
		const head, rule = "User-agent: *|#", "|Disallow: /private"
		return head + strings.Repeat("x", size-len(head)-len(rule)) + rule
	}
	for _, c := range []struct{ name, text, path, want string }{
		{"32 KiB", endingAt(32768), "/private", "DDDDDD"},
		{"over 32 KiB", endingAt(32768) + "|", "/private", "DDDDAD"},
		{"500 KiB", endingAt(512000), "/private", "DDDDAD"},
		{"whole but for its line end", endingAt(512000) + "|Allow: /private", "/private", "DDDDAD"},
		{"cut by a byte", endingAt(512001), "/private", "ADAAAA"},
		{"cut to a slash", endingAt(512007), "/public", "ADAAAA"},
		{"past the limit", endingAt(600000), "/private", "AAAAAA"},
	} {
		equal(t, c.name, verdicts(c.text, "a", c.path), c.want)
	}
}

// The cases of RFC 9309, by section.
func TestStandard(t *testing.T) {
	const simple = "User-Agent: *|Disallow: *.gif$|Disallow: /example/|Allow: /publications/||" +
		"User-Agent: foobot|Disallow:/|Allow:/example/page.html|Allow:/example/allowed.gif||" +
		"User-Agent: barbot|User-Agent: bazbot|Disallow: /example/page.html||User-Agent: quxbot"
	const longest = "User-Agent: foobot|Allow: /example/page/|Disallow: /example/page/disallowed.gif"
	ban := func(pattern string) string { return "User-agent: *|Disallow: " + pattern }
	for _, c := range []struct {
		section, text, agent, path string
		line                       int
		allowed                    bool
	}{
		{"2.2.1", "user-agent: A|disallow: /foo||user-agent: a|disallow: /baz", "A", "/baz", 5, false},
		{"2.2.1", "user-agent: BazBot|disallow: /baz", "ExampleBot", "/baz", 0, true},
		{"2.2.2", ban("/foo/bar?baz=quz"), "a", "/foo/bar?baz=quz", 2, false},
		{"2.2.2", ban("/foo/bar?baz=https://foo.bar"), "a", "/foo/bar?baz=https://foo.bar", 2, false},
		{"2.2.2", ban("/foo/bar/ツ"), "a", "/foo/bar/%E3%83%84", 2, false},
		{"2.2.2", ban("/foo/bar/%E3%83%84"), "a", "/foo/bar/ツ", 2, false},
		{"2.2.2", ban("/foo/bar/%62%61%7A"), "a", "/foo/bar/baz", 2, false},
		{"2.2.2", ban("/"), "a", "/robots.txt", 0, true},
		{"2.2.3", ban("/this/path/exactly$"), "a", "/this/path/exactly/", 0, true},
		{"2.2.3", ban("/this/*/exactly"), "a", "/this/a/b/exactly", 2, false},
		{"2.2.3", ban("/path/file-with-a-%2A.html"), "a", "/path/file-with-a-*.html", 2, false},
		{"2.2.3", ban("/path/file-with-a-%2A.html"), "a", "/path/file-with-a-b.html", 0, true},
		{"2.2.3", ban("/path/foo-%24"), "a", "/path/foo-$", 2, false},
		{"2.2.4", "User-agent: a|Sitemap: http://a/|Disallow: /", "a", "/", 3, false},
		{"5.1", simple, "other", "/a/b.gif", 2, false},
		{"5.1", simple, "other", "/example/a", 3, false},
		{"5.1", simple, "other", "/publications/a.gif", 4, true},
		{"5.1", simple, "foobot", "/a", 7, false},
		{"5.1", simple, "foobot", "/example/allowed.gif", 9, true},
		{"5.1", simple, "barbot", "/example/page.html", 13, false},
		{"5.1", simple, "bazbot", "/example/a.gif", 0, true},
		{"5.1", simple, "quxbot", "/example/page.html", 0, true},
		{"5.2", longest, "foobot", "/example/page/disallowed.gif", 3, false},
		{"5.2", longest, "foobot", "/example/page/a.gif", 2, true},
	} {
		if got := parse(c.text, robots.RFC9309).Agent(c.agent).Match(c.path); got.Allowed != c.allowed || got.Line != c.line {
			t.Errorf("section %s, %s on %s: got %+v", c.section, c.agent, c.path, got)
		}
	}
}

func TestPolicy(t *testing.T) {
	for rules, want := range map[string]robots.Policy{
		"":                                   robots.PolicyNone,
		"Disallow:":                          robots.PolicyNone,
		"Disallow: private":                  robots.PolicyNone,
		"Disallow: /|Allow: /":               robots.PolicyNone,
		"Disallow: /a*b|Allow: /a***":        robots.PolicyNone,
		"Disallow: /robots.txt$":             robots.PolicyNone,
		"Disallow: /robots.txt":              robots.PolicySome,
		"Disallow: /$":                       robots.PolicySome,
		"Disallow: /|Allow: /$":              robots.PolicySome,
		"Disallow: */a|Allow: /*/a":          robots.PolicySome,
		"Disallow: /":                        robots.PolicyAll,
		"Disallow: *":                        robots.PolicyAll,
		"Disallow: /*$":                      robots.PolicyAll,
		"Disallow: /*|Allow: /":              robots.PolicyAll,
		"Disallow: /|Allow: a|Allow:":        robots.PolicyAll,
		"Disallow: /|Allow: /a|Disallow:/a*": robots.PolicyAll,
		"Disallow: /|Allow: /robots.txt$":    robots.PolicyAll,
	} {
		equal(t, rules, parse("User-agent: *|"+rules, robots.RFC9309).Agent("a").Policy(), want)
	}
	equal(t, "first match", parse("User-agent: *|Disallow: /|Allow: /a", robots.Draft1996).Agent("a").Policy(), robots.PolicyAll)
}

func TestAgents(t *testing.T) {
	const text = "User-agent: GPTBot/1.0|User-agent: AI2Bot|User-agent: archive.org_bot|Disallow: /|" +
		"User-agent: Googlebot*|User-agent: Sogou web spider|User-agent: *bot|Allow: /|User-agent: gptbot|User-agent: *"
	file, google := parse(text, robots.RFC9309), parse(text, robots.Google)
	equal(t, "agents", file.Agents(), []string{"*", "ai2bot", "archive.org_bot", "googlebot", "gptbot", "sogou"})
	equal(t, "as Google cuts them", google.Agents(), []string{"*", "ai", "archive", "googlebot", "gptbot", "sogou"})
	for token, want := range map[string]bool{"*": true, "GPTBOT": true, "GPT": false, "Googlebot-News": true, "": false} {
		equal(t, "names "+token, file.Names(token), want)
	}
	equal(t, "names the family", google.Names("Googlebot-News"), true)
	if file.Agent("AI2Bot") != file.Agent("archive.org_bot") || file.Agent("other") != file.Agent("*") ||
		file.Agent("GPTBot") != file.Agent("gptbot") || file.Agent("GPTBot") == file.Agent("AI2Bot") {
		t.Error("agents should share a Group exactly when they obey the same groups")
	}
}

func TestGroupContents(t *testing.T) {
	const text = "License: https://a/l.xml|User-agent: a|User-agent: b|disallow:/é # c||Sitemap: http://a/|Disallow:|Allow: x|" +
		"User-agent: c|Disallow: /c|User-agent: a|Content-Signal: ai-train=no|Allow: /index.html|content-usage: /p train-ai=n"
	file := parse(text, robots.Google)
	g := file.Agent("a")
	equal(t, "lines", g.Lines(), []int{2, 3, 4, 7, 8, 11, 12, 13, 14})
	equal(t, "rules", g.Rules(), []robots.Rule{{Line: 4, Allow: false, Pattern: "/é"}, {Line: 13, Allow: true, Pattern: "/index.html"}})
	equal(t, "counts", fmt.Sprint(g.RuleCounts()), "1 1")
	equal(t, "match", g.Match("/%C3%A9"), robots.Match{Line: 4, Rule: "Disallow: /é"})
	equal(t, "implied match", g.Match("/"), robots.Match{Allowed: true, Line: 13, Rule: "Allow: /index.html"})
	equal(t, "group's directives", g.Directives(), []robots.Directive{{Line: 12, Key: "content-signal", Value: "ai-train=no"}, {Line: 14, Key: "content-usage", Value: "/p train-ai=n"}})
	equal(t, "file's directives", file.Licenses(), []robots.Directive{{Line: 1, Key: "license", Value: "https://a/l.xml"}})
}

func TestParseDialect(t *testing.T) {
	for _, d := range robots.Dialects() {
		if got, err := robots.ParseDialect(strings.ToUpper(d.String())); got != d || err != nil {
			t.Errorf("%v reads back as %v, %v", d, got, err)
		}
	}
	if _, err := robots.ParseDialect("bing"); err == nil || !strings.Contains(err.Error(), "rfc9309, google") {
		t.Errorf("got %v, want an error with the choices", err)
	}
}

func TestParseDoesNotKeepBody(t *testing.T) {
	body := []byte("User-agent: *\nDisallow: /a")
	file := robots.Parse(body, robots.RFC9309)
	clear(body)
	equal(t, "rule", file.Agent("a").Match("/a").Rule, "Disallow: /a")
}

func manyRules() string {
	return "User-agent: *\n" + repeat(30_000, func(i int) string { return fmt.Sprintf("Disallow: /%d/\nDisallow: /*?p%d=\n", i, i) })
}

func TestMatchDoesNotAllocate(t *testing.T) {
	g := parse(manyRules(), robots.RFC9309).Agent("a")
	for _, path := range []string{"/7/a", "/a?p12=", "/caf%c3%a9/ü"} {
		for range 100 {
			g.Match(path)
		}
		equal(t, path, testing.AllocsPerRun(1000, func() { g.Match(path) }), 0)
	}
}

func TestConcurrentUse(t *testing.T) {
	file := parse(manyRules(), robots.RFC9309)
	var users sync.WaitGroup
	for range 4 {
		users.Go(func() {
			survey(file)
			for i := range 100 {
				equal(t, "line", file.Agent(fmt.Sprint("bot", i%9)).Match(fmt.Sprintf("/%d/é", i)).Line, 2+2*i)
			}
		})
	}
	users.Wait()
}

// Callers that cache files count on this bound.
func TestFileHoldsAtMostTwentyTimesItsBody(t *testing.T) {
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for name, text := range crowdedFiles(128 << 10) {
		before := heap()
		file := robots.Parse([]byte(text), robots.RFC9309)
		survey(file)
		for _, agent := range file.Agents() {
			for range 30 {
				file.Agent(agent).Match("/a")
			}
		}
		held := heap() - before
		t.Logf("%s: %.1f times", name, float64(held)/float64(len(text)))
		if held > 20*len(text) {
			t.Errorf("%s: %d bytes held for a body of %d", name, held, len(text))
		}
		runtime.KeepAlive(file)
	}
}
