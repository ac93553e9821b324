package render

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/report"
)

var noon = time.Date(2025, 3, 4, 12, 0, 0, 0, time.UTC)

var closed = robots.Parse([]byte("User-agent: *\nDisallow: /"), robots.RFC9309)

// originRows are the rows of one origin, in the order that a Tally gets them.
type originRows struct {
	fetches  []report.Fetch
	urls     []report.URL
	sites    []report.Site
	problems []report.Problem

	history    []analyze.Fetch
	statements []analyze.Statement // of every capture
}

var defaultOptions = report.Options{Dialect: "rfc9309", At: "fetch", MaxAge: "24h", Format: "parquet"}

func tallyOf(agents []string, origins ...originRows) *Tally {
	t := NewTally(agents, defaultOptions)
	for _, o := range origins {
		each(o.fetches, t.AddFetch)
		for i := range o.urls {
			t.AddURL(&o.urls[i], o.circumstances(i))
		}
		each(o.sites, t.AddSite)
		if o.history != nil {
			t.AddTimeline(analyze.NewTimeline(o.history, analyze.Options{}), "")
		}
		each(o.problems, t.AddProblem)
		t.EndOrigin()
	}
	return t
}

// circumstances has the last captures come too soon, as many as the site's row counts.
func (o *originRows) circumstances(i int) Circumstances {
	cameTooSoon := len(o.sites) > 0 && int64(len(o.urls)-i) <= o.sites[0].CrawlDelayBreaches.Value
	capture := &analyze.Capture{Statements: o.statements}
	if o.urls[i].ClientIP != "" {
		capture.Input = analyze.InputServerLog
	}
	return Circumstances{capture, new(analyze.Judgement), cameTooSoon}
}

func each[T any](rows []T, add func(*T)) {
	for i := range rows {
		add(&rows[i])
	}
}

func manifestOf(t *Tally) *report.Manifest {
	return &report.Manifest{
		Version:       "1.0.0",
		Options:       defaultOptions,
		AgentReason:   "the crawler's own name",
		Inputs:        []report.Input{{Name: "a.warc.gz", Role: "audit", Size: 4096, Records: 20}},
		Totals:        t.Totals(),
		Complete:      t.Totals().Lost == 0,
		BodiesChecked: true,
	}
}

// robotsOf returns an origin that has a robots.txt, with the policy for each agent, and no pages.
func robotsOf(origin string, agents []string, policies ...string) originRows {
	o := originRows{
		fetches: []report.Fetch{{Origin: origin, FetchTime: noon, Outcome: "rules", BodySHA256: "a"}},
		urls:    []report.URL{{URL: origin + "/robots.txt", FetchTime: noon, Verdict: "allowed", Reason: "exempt"}},
	}
	for i, agent := range agents {
		o.sites = append(o.sites, report.Site{Origin: origin, Agent: agent, RobotsFetches: 1, RobotsVersions: 1,
			RobotsOutcome: "rules", Policy: policies[i], AgentNamed: report.Some(i > 0)})
	}
	return o
}

// add appends a capture, and counts it in the audited agent's row of sites.
func (o *originRows) add(path string, after time.Duration, verdict, reason, rule string) {
	site := &o.sites[0]
	url := report.URL{URL: site.Origin + path, FetchTime: noon.Add(after), Verdict: verdict, NearestVerdict: verdict,
		Reason: reason, Rule: rule}
	site.Captures++
	if verdict == "disallowed" {
		site.Disallowed++
	}
	if rule != "" {
		url.RuleLine = 2
	}
	o.urls = append(o.urls, url)
}

// randomCrawl has entries for every list, with many ties. text ends each URL, rule, file name and detail.
func randomCrawl(seed uint64, sites int, agents []string, text string) []originRows {
	random := rand.New(rand.NewPCG(seed, 0))
	span := time.Second << random.IntN(31)
	var crawl []originRows
	for n := range sites {
		var policies []string
		for range agents {
			policies = append(policies, []string{"all", "some", "some", "none", "none"}[random.IntN(5)])
		}
		o := robotsOf(fmt.Sprintf("https://site%d.example", n), agents, policies...)
		for page := range random.IntN(30) {
			kind := [][3]string{
				{"allowed", "no_rule"}, {"allowed", "no_rule"}, {"allowed", "rule", "Allow: /"},
				{"disallowed", "rule", "Disallow: /a" + text}, {"disallowed", "rule", "Disallow: /b" + text},
				{"disallowed", "unreachable"}, {"unknown", "stale"}, {"unknown", "rules_changed"},
			}[random.IntN(8)]
			o.add(fmt.Sprintf("/%d%s", page, text), time.Duration(random.Int64N(int64(2*span)))-span, kind[0], kind[1],
				kind[2])
			last := &o.urls[len(o.urls)-1]
			last.AITraining = []string{"", "reserved", "granted"}[random.IntN(3)]
			last.Agent = agents[0]
			last.SetClient(analyze.Client(fmt.Sprint("Bot", random.IntN(sites/3), text)))
			last.ClientIP = fmt.Sprint(random.IntN(40), text)
			if last.Verdict == "disallowed" && random.IntN(9) == 0 {
				last.CrawlerVerdict = "allowed"
			}
			if last.Reason == "rules_changed" {
				last.NearestVerdict = "disallowed"
			}
		}
		o.history = []analyze.Fetch{{Time: noon, Status: 404}, {Time: noon.Add(time.Hour), Status: 200, Rules: closed}}
		o.statements = []analyze.Statement{{Source: analyze.SourceMeta, Agent: "*", Key: "noarchive"}}
		site := &o.sites[0]
		site.RobotsVersions += random.Int64N(3)
		site.CrawlDelay, site.CrawlDelayBreaches = report.Some(2.5), report.Some(random.Int64N(3))
		site.AITrainingReserved = report.Some(random.Int64N(2))
		o.problems = []report.Problem{{File: fmt.Sprint(n%7, text), Offset: report.Some(random.Int64N(9)),
			Code: fmt.Sprint("fault_", n%3), Detail: "cut short" + text, Lost: n%2 == 0}}
		crawl = append(crawl, o)
	}
	return crawl
}
