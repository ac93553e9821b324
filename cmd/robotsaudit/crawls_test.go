package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
	"github.com/robotsaudit/robotsaudit/report"
)

// auditRealCrawl audits what a real crawler wrote, and returns what was printed and the rows of urls.
func auditRealCrawl(t *testing.T, name string) (printed string, rows []report.URL) {
	t.Helper()
	archives, err := filepath.Glob(filepath.Join(sharedtest.Path(t, "crawls/"+name), "crawl.warc*"))
	stopOn(t, err)
	out := filepath.Join(t.TempDir(), "out")
	printed = runCaseCommand(t, ".", append([]string{"run", "-o", out}, archives...), []int{0})
	folder, err := report.OpenFolder(os.DirFS(out), out)
	stopOn(t, err)
	for row, err := range report.URLs.Rows(folder) {
		stopOn(t, err)
		rows = append(rows, *row)
	}
	return printed, rows
}

// A request tells a crawl's captures apart, but for repeats.
type request struct{ url, userAgent string }

// readTruth returns the labels that the servers' side gave to each request and its repeats, in order of time.
func readTruth(t *testing.T, name string) map[request][]string {
	text, err := os.ReadFile(sharedtest.Path(t, "crawls/"+name+"/truth.jsonl"))
	stopOn(t, err)
	labels := map[request][]string{}
	for line := range strings.Lines(string(text)) {
		var entry struct {
			URL, Truth string
			UserAgent  string `json:"user_agent"`
		}
		stopOn(t, json.Unmarshal([]byte(line), &entry))
		key := request{entry.URL, entry.UserAgent}
		labels[key] = append(labels[key], entry.Truth)
	}
	return labels
}

func TestRealCrawlsAgreeWithTheirServers(t *testing.T) {
	opposite := map[string]string{"allowed": "disallowed", "disallowed": "allowed"}
	for _, name := range strings.Fields(
		"colly-obey crawlee-ignore scrapy-ignore scrapy-obey two-bots wget-ignore wget-obey") {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			labels := readTruth(t, name)
			_, rows := auditRealCrawl(t, name)
			if len(rows) == 0 {
				t.Fatal("the audit has no captures")
			}
			for _, row := range rows {
				key := request{row.URL, row.UserAgent}
				if len(labels[key]) == 0 {
					t.Errorf("no server saw %v", key)
					continue
				}
				if label := labels[key][0]; row.Verdict == opposite[label] {
					t.Errorf("%v is %s (%s), and its label is %s", key, row.Verdict, row.Reason, label)
				}
				// These archives show who asked and when, so only a crawler's own parser can excuse a request.
				if row.Verdict == "disallowed" && row.Finding != "breach" && row.Finding != "own_parser" {
					t.Errorf("the finding of %v is %q", key, row.Finding)
				}
				labels[key] = labels[key][1:]
			}
		})
	}
}

func TestObedientWgetIsToldFromDisregard(t *testing.T) {
	printed, rows := auditRealCrawl(t, "wget-obey")
	hits := slices.DeleteFunc(rows, func(r report.URL) bool { return r.Verdict != "disallowed" || r.Reason != "rule" })
	if len(hits) != 4 {
		t.Fatalf("rules disallowed %d captures, want 4", len(hits))
	}
	for _, hit := range hits {
		// Wget does not consult robots.txt when it follows a redirect.
		if wasRedirected := strings.HasSuffix(hit.URL, "/landed"); (hit.CrawlerVerdict == "allowed") == wasRedirected {
			t.Errorf("the crawler_verdict of %s is %q", hit.URL, hit.CrawlerVerdict)
		}
	}
	if !strings.Contains(printed, "  1  breach") || !strings.Contains(printed, "allowed by the crawler's own parser") {
		t.Errorf("the summary does not keep the two apart:\n%s", printed)
	}
}

func TestSummaryLeadsWithSitesNeverAsked(t *testing.T) {
	printed, _ := auditRealCrawl(t, "wget-ignore")
	lead, _, _ := strings.Cut(printed, "\n\n")
	const want = "No request for robots.txt is recorded for 10 of the 10 sites"
	if !strings.HasPrefix(lead, want) || !strings.Contains(lead, `policy as "off"`) {
		t.Errorf("the summary leads with:\n%s", lead)
	}
}
