package explain

import (
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/report"
)

func TestABareSiteShowsMoreThanItsHomePage(t *testing.T) {
	crawl := append(smallCrawl(), warctest.Response(site+"/", at(2), 200, ""),
		warctest.Response(rules, at(3), 200, closed), warctest.Response(rules, at(4), 404, ""))
	out, version := run(t, report.Options{}, writeWARC(t, crawl...)), digestOf([]byte(closed))[:12]
	for _, bare := range []string{site, "a.example"} {
		wantText(t, ask(t, Request{Out: out, URL: bare}),
			"for *: 2, of which 1 disallowed, 1 allowed and 0 unknown",
			"version "+version+", 2 times from 2025-03-14 12:00:00 UTC to 2025-03-14 12:03:00 UTC",
			"status 404 (unavailable), at 2025-03-14 12:04:00 UTC",
			"1 capture for * by line 2 of version "+version+": Disallow: /x", "ALLOWED (no_rule)")
	}
	if e := ask(t, Request{Out: out, URL: site + "/"}); e.Site != nil {
		t.Errorf("the home page has %+v", e.Site)
	}
	wantText(t, ask(t, Request{Out: run(t, report.Options{}, writeWARC(t, crawl[1])), URL: "http://b.example"}),
		"The rules that decided captures: none")
}

func TestASiteWithNoPagesShowsWhomItBlocks(t *testing.T) {
	crawl := writeWARC(t, warctest.Response(rules, at(0), 200,
		"User-agent: A\nUser-agent: C\nDisallow: /\n\nUser-agent: B\nDisallow: /x\n"))
	wantText(t, ask(t, Request{Out: run(t, report.Options{Agent: []string{"A", "B", "C", "D"}}, crawl), URL: site}),
		"forbids every URL to: A, C Its robots.txt forbids some URLs to: B Its robots.txt forbids no URL to: D "+
			"Its captures in the audit, without those of robots.txt: none")
}

func TestAnotherOriginsRulesAreShown(t *testing.T) {
	const page = "https://a.example/x"
	crawl := writeWARC(t, smallCrawl()[0], warctest.Response(page, at(1), 200, ""))
	wantText(t, ask(t, Request{Out: run(t, report.Options{Match: "host"}, crawl), URL: page}),
		"DISALLOWED (rule)", "the robots.txt of "+site, "(slyrz/warc): confirmed")
}
