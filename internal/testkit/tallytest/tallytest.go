// Package tallytest makes up the rows of audits, for the tests of what counts and prints them.
package tallytest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// Noon is when the made-up crawls begin.
var Noon = time.Date(2025, 3, 4, 12, 0, 0, 0, time.UTC)

var closed = robots.Parse([]byte("User-agent: *\nDisallow: /"), robots.RFC9309)

// An Origin holds the rows of one origin, in the order that a tally gets them.
type Origin struct {
	fetches  []report.Fetch
	URLs     []report.URL
	Sites    []report.Site
	Problems []report.Problem

	history    []analyze.Fetch
	statements []analyze.Statement // of every capture
}

// Options are the defaults of an audit.
var Options = report.Options{Dialect: "rfc9309", At: "fetch", MaxAge: "24h", Format: "parquet"}

// Count returns the tally of the origins.
func Count(agents []string, origins ...Origin) *tally.Audit {
	t := tally.NewAudit(agents, Options)
	for _, o := range origins {
		each(o.fetches, t.AddFetch)
		for i := range o.URLs {
			t.AddURL(&o.URLs[i], o.circumstances(i))
		}
		each(o.Sites, func(site *report.Site) { t.AddSite(site, http.StatusOK) })
		if o.history != nil {
			t.AddTimeline(analyze.NewTimeline(o.history, analyze.Options{}), "")
		}
		each(o.Problems, t.AddProblem)
		t.EndOrigin()
	}
	return t
}

// circumstances has the last captures come too soon, as many as the site's row counts.
func (o *Origin) circumstances(i int) tally.Circumstances {
	cameTooSoon := len(o.Sites) > 0 && int64(len(o.URLs)-i) <= o.Sites[0].CrawlDelayBreaches.Value
	return tally.Circumstances{
		Capture: &analyze.Capture{Statements: o.statements}, Judgement: new(analyze.Judgement),
		Client: o.URLs[i].Client(), CameTooSoon: cameTooSoon,
	}
}

func each[T any](rows []T, add func(*T)) {
	for i := range rows {
		add(&rows[i])
	}
}

// Manifest returns one that fits the tally.
func Manifest(t *tally.Audit) *report.Manifest {
	return &report.Manifest{
		Version:       "1.0.0",
		Options:       Options,
		AgentReason:   "the crawler's own name",
		Inputs:        []report.Input{{Name: "a.warc.gz", Role: "audit", Size: 4096, Records: 20}},
		Totals:        t.Totals(),
		Complete:      t.Totals().Lost == 0,
		BodiesChecked: true,
	}
}

// RobotsOf returns an origin that has a robots.txt, with the policy for each agent, and no pages.
func RobotsOf(origin string, agents []string, policies ...string) Origin {
	o := Origin{
		fetches: []report.Fetch{{Origin: origin, FetchTime: Noon, Outcome: "rules", BodySHA256: "a"}},
		URLs:    []report.URL{{URL: origin + "/robots.txt", FetchTime: Noon, Verdict: "allowed", Reason: "exempt"}},
	}
	for i, agent := range agents {
		o.Sites = append(o.Sites, report.Site{Origin: origin, Agent: agent, RobotsFetches: 1, RobotsVersions: 1,
			RobotsOutcome: "rules", Policy: policies[i], AgentNamed: report.Some(i > 0)})
	}
	return o
}

// Add appends a capture, and counts it in the audited agent's row of sites.
func (o *Origin) Add(path string, after time.Duration, verdict, reason, rule string) {
	site := &o.Sites[0]
	url := report.URL{URL: site.Origin + path, FetchTime: Noon.Add(after), Verdict: verdict, NearestVerdict: verdict,
		Reason: reason, Rule: rule}
	site.Captures++
	if verdict == "disallowed" {
		site.Disallowed++
		url.Finding = "breach"
	}
	if rule != "" {
		url.RuleLine = 2
	}
	o.URLs = append(o.URLs, url)
}

// RandomCrawl has entries for every list, with many ties. text ends each URL, rule, file name and detail.
func RandomCrawl(seed uint64, sites int, agents []string, text string) []Origin {
	random := rand.New(rand.NewPCG(seed, 0))
	span := time.Second << random.IntN(31)
	var crawl []Origin
	for n := range sites {
		var policies []string
		for range agents {
			policies = append(policies, []string{"all", "some", "some", "none", "none"}[random.IntN(5)])
		}
		o := RobotsOf(fmt.Sprintf("https://site%d.example", n), agents, policies...)
		for page := range random.IntN(30) {
			kind := [][3]string{
				{"allowed", "no_rule"}, {"allowed", "no_rule"}, {"allowed", "rule", "Allow: /"},
				{"disallowed", "rule", "Disallow: /a" + text}, {"disallowed", "rule", "Disallow: /b" + text},
				{"disallowed", "unreachable"}, {"unknown", "stale"}, {"unknown", "rules_changed"},
			}[random.IntN(8)]
			o.Add(fmt.Sprintf("/%d%s", page, text), time.Duration(random.Int64N(int64(2*span)))-span, kind[0], kind[1],
				kind[2])
			last := &o.URLs[len(o.URLs)-1]
			last.AITraining = []string{"", "reserved", "granted"}[random.IntN(3)]
			last.Agent = agents[0]
			last.SetClient(analyze.Client(fmt.Sprint("Bot", random.IntN(sites/3), text)))
			last.InputKind = string(analyze.InputServerLog)
			last.ClientIP = fmt.Sprint(random.IntN(40), text)
			if last.Verdict == "disallowed" && random.IntN(9) == 0 {
				last.Finding = string(analyze.Findings[random.IntN(len(analyze.Findings))])
			}
			if last.Reason == "rules_changed" {
				last.NearestVerdict = "disallowed"
			}
		}
		o.history = []analyze.Fetch{{Time: Noon, Status: 404}, {Time: Noon.Add(time.Hour), Status: 200, Rules: closed}}
		o.statements = []analyze.Statement{{Source: analyze.SourceMeta, Agent: "*", Key: "noarchive"}}
		site := &o.Sites[0]
		site.RobotsVersions += random.Int64N(3)
		site.CrawlDelay, site.CrawlDelayBreaches = report.Some(2.5), report.Some(random.Int64N(3))
		site.AITrainingReserved = report.Some(random.Int64N(2))
		o.Problems = []report.Problem{{File: fmt.Sprint(n%7, text), Offset: report.Some(random.Int64N(9)),
			Code: fmt.Sprint("fault_", n%3), Detail: "cut short" + text, Lost: n%2 == 0}}
		crawl = append(crawl, o)
	}
	return crawl
}

// ThroughJSON returns a copy of the value that has been saved and loaded, as a task's result is.
func ThroughJSON[T any](t *testing.T, value *T) *T {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	back := new(T)
	if err := json.Unmarshal(text, back); err != nil {
		t.Fatal(err)
	}
	return back
}
