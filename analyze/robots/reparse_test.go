package robots

import (
	"fmt"
	"strings"
	"testing"
)

func TestReparseLeavesNothingOfTheLastFile(t *testing.T) {
	bodies := []string{
		"",
		"User-agent: a\nUser-agent: b\nDisallow: /x\nAllow: /x/index.html\nCrawl-delay: 2\nUser-agent: *\nDisallow: /\n",
		"Sitemap: https://a.example/s\nUser-agent: b\nContent-Signal: ai-train=no\nUser-agent: c\nDisallow:\nHost: a.example",
		"User-agent: *\rDisallow: /x\rDisallow: /y\rDisallow: /z\rUser-agent: *\rAllow: /y\r",
		"User-agent: a\n" + strings.Repeat("Disallow: /y*z\n", 40),
		"<html><body>Not found</body></html>",
	}
	describe := func(f *File) string {
		text := fmt.Sprintln(f.Agents(), f.Warnings(), f.Sitemaps(), f.Host(), f.IsRobotsTxt(), f.HasSignals())
		for _, agent := range []string{"a", "b", "c", "d"} {
			g := f.Agent(agent)
			delay, _ := g.CrawlDelay()
			text += fmt.Sprintln(g.Rules(), g.Policy(), g.Lines(), g.Directives(), delay, f.Names(agent))
			for range indexCost { // So many that a large group is indexed.
				text += fmt.Sprintln(g.Match("/x/"), g.Match("/yz"))
			}
		}
		return text
	}
	reused := new(File)
	for _, d := range CrawlerDialects() {
		for _, first := range bodies {
			for _, second := range bodies {
				for _, body := range []string{first, second} {
					reused.Reparse([]byte(body), d)
					if got, want := describe(reused), describe(Parse([]byte(body), d)); got != want {
						t.Fatalf("%v, of %q and %q: got %s, want %s", d, first, second, got, want)
					}
				}
			}
		}
	}
}
