package tally_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/internal/testkit/tallytest"
	"github.com/robotsaudit/robotsaudit/report"
)

var twoAgents = []string{"CCBot", "GPTBot"}

func TestMergeDoesNotDependOnWhereTasksWereCut(t *testing.T) {
	for seed := range uint64(6) {
		crawl := tallytest.RandomCrawl(seed, 250, twoAgents, "語")
		want := tallytest.Count(twoAgents, crawl...)
		got, random := tally.NewAudit(twoAgents, tallytest.Options), rand.New(rand.NewPCG(seed, 1))
		for len(crawl) > 0 {
			cut := min(random.IntN(1<<random.IntN(9)), len(crawl))
			got.Merge(tallytest.ThroughJSON(t, tallytest.Count(twoAgents, crawl[:cut]...)))
			crawl = crawl[cut:]
		}
		if !reflect.DeepEqual(tallytest.ThroughJSON(t, got), tallytest.ThroughJSON(t, want)) {
			t.Fatalf("seed %d: merged\n%+v\nwant\n%+v", seed, got, want)
		}
	}
}

func TestRulesAreThoseThatDisallowed(t *testing.T) {
	o := tallytest.RobotsOf("https://a.example", twoAgents, "some", "all")
	o.Add("/down", 1, "disallowed", "unreachable", "")
	o.Add("/open", 2, "allowed", "rule", "Allow: /open")
	o.Add("/p/1", 3, "disallowed", "rule", "Disallow: /p")
	o.Add("/p/2", 4, "disallowed", "rule", "Disallow: /p")
	counted := tallytest.Count(twoAgents, o)
	at := tallytest.Noon.Unix()
	example := tally.Violation{URL: "https://a.example/p/1", Exact: true, Time: tallytest.Noon.Add(3),
		Finding: analyze.FindingBreach, Reason: "rule", Rule: "Disallow: /p", Line: 2}
	rules := []tally.ViolatedRule{
		{Origin: "https://a.example", Captures: 2, Times: tally.TimeSpan{First: at, Last: at, IsSet: true},
			Example: example},
	}
	if !slices.Equal(counted.Rules.Top, rules) {
		t.Errorf("rules are %v, want %v", counted.Rules.Top, rules)
	}
	sites := []tally.ViolatedSite{{
		Origin: "https://a.example", Captures: 4, Disallowed: 3, ByRule: 2, Findings: tally.Findings{3},
		Example: example,
	}}
	if !reflect.DeepEqual(counted.Sites.Top, sites) {
		t.Errorf("sites are %v, want %v", counted.Sites.Top, sites)
	}
}

func TestBlockersThatNameAgentsComeFirst(t *testing.T) {
	counted := tallytest.Count(twoAgents,
		tallytest.RobotsOf("https://a.example", twoAgents, "all", "some"),
		tallytest.RobotsOf("https://b.example", twoAgents, "some", "none"),
		tallytest.RobotsOf("https://c.example", twoAgents, "none", "all"))
	want := []tally.Blocker{{Origin: "https://c.example", ByName: []int{1}}, {Origin: "https://a.example",
		ByStar: []int{0}}}
	if !reflect.DeepEqual(counted.Blockers.Top, want) {
		t.Errorf("got %v, want %v", counted.Blockers.Top, want)
	}
}

func TestSizeDoesNotGrowWithCrawlersTimesSites(t *testing.T) {
	size := func(sites int) int {
		var crawl []tallytest.Origin
		for site := range sites {
			o := tallytest.RobotsOf(fmt.Sprintf("https://site%d.example", site), twoAgents, "some", "some")
			for crawler := range 120 {
				o.Add("/p", 0, "disallowed", "rule", "Disallow: /p")
				last := &o.URLs[len(o.URLs)-1]
				last.SetClient(analyze.Client(fmt.Sprint("Bot", crawler)))
				last.ClientIP = fmt.Sprintf("10.0.%d.%d", site, crawler)
			}
			crawl = append(crawl, o)
		}
		text, err := json.Marshal(tallytest.Count(twoAgents, crawl...))
		if err != nil {
			t.Fatal(err)
		}
		return len(text)
	}
	if few, many := size(tally.MaxRanked), size(3*tally.MaxRanked); 10*many > 11*few {
		t.Errorf("three times the sites take %d bytes, against %d", many, few)
	}
}

func mixedURLs() []report.URL {
	var urls []report.URL
	for _, o := range tallytest.RandomCrawl(1, 100, twoAgents, "") {
		urls = append(urls, o.URLs...)
	}
	return urls
}

var plainCircumstances = tally.Circumstances{Capture: new(analyze.Capture), Judgement: new(analyze.Judgement)}

func TestAddURLDoesNotAllocate(t *testing.T) {
	counted, urls := tally.NewAudit(twoAgents, tallytest.Options), mixedURLs()
	addAll := func() {
		for i := range urls {
			counted.AddURL(&urls[i], plainCircumstances)
		}
	}
	if n := testing.AllocsPerRun(3, addAll); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkAddURL(b *testing.B) {
	counted, urls := tally.NewAudit(twoAgents, tallytest.Options), mixedURLs()
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		counted.AddURL(&urls[i%len(urls)], plainCircumstances)
	}
}

func TestTheBusiestAddressComesFirstAmongAnyNumber(t *testing.T) {
	var crawl []tallytest.Origin
	for site, strays := range []int{45_000, 3} {
		o := tallytest.RobotsOf(fmt.Sprintf("https://site%d.example", site), twoAgents, "some", "some")
		for n := range strays + 6 {
			o.Add("/p", 0, "disallowed", "rule", "Disallow: /p")
			last := &o.URLs[len(o.URLs)-1]
			last.SetClient("Bot")
			last.ClientIP, last.FetchStatus = fmt.Sprint("2001:db8::", n), 200+n%2*203
			if n < 3 || n >= strays+3 {
				last.ClientIP = "2001:db8:ffff::"
			}
		}
		crawl = append(crawl, o)
	}
	got := tallytest.ThroughJSON(t, tallytest.Count(twoAgents, crawl...)).SendersByClient()["Bot"][0]
	want := &tally.Sender{Client: "Bot", Address: "2001:db8:ffff::", Requests: 12,
		Statuses: []tally.StatusCount{{Status: 200, N: 7}, {Status: 403, N: 5}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
