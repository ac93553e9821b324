package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/evidence/confirm"
	"github.com/robotsaudit/robotsaudit/internal/evidence/explain"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/report"
)

const copiedSite, copiedRules = "https://site.example", "User-agent: *\nDisallow: /x\n"

// identified returns a request by AlphaBot and its response, which has a WARC-Record-ID.
func identified(path string, at time.Time, status int, body string, headers ...string) []byte {
	id := fmt.Sprintf("WARC-Record-ID: <urn:%s:%d>", path, at.Unix())
	return warctest.Gzip(warctest.Request(copiedSite+path, at, "AlphaBot/1.0"),
		warctest.Record("response", copiedSite+path, at, warctest.HTTP(status, body, headers...), id))
}

func writeInput(t *testing.T, folder, name string, parts ...[]byte) string {
	path := filepath.Join(folder, name)
	stopOn(t, os.MkdirAll(filepath.Dir(path), 0o777))
	stopOn(t, os.WriteFile(path, slices.Concat(parts...), 0o666))
	return path
}

// auditAndCheck runs an audit, expects the verdicts of its pages, and has explain and export agree with it.
func auditAndCheck(t *testing.T, want string, words ...string) *report.Manifest {
	t.Helper()
	out := t.TempDir()
	wantRunExit(t, 0, "run", words, "-o", out)
	var got []string
	for _, row := range tableRows(t, out, report.URLs) {
		e, err := explain.Explain(t.Context(), store.NewClient(store.Config{}), explain.Request{Out: out, URL: row.URL})
		stopOn(t, err)
		if c := e.Captures[0]; c.Confirmation == confirm.Contradicted || string(c.AITraining) != row.AITraining {
			t.Errorf("explain contradicts %s: %+v", row.URL, c)
		}
		if row.Reason != "exempt" {
			got = append(got, strings.TrimSpace(strings.TrimPrefix(row.URL, copiedSite)+" "+row.Reason+" "+row.AITraining))
		}
	}
	if got := strings.Join(got, ", "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	wantRunExit(t, 0, "export", out, "-o", filepath.Join(t.TempDir(), "findings.wacz"))
	folder, err := report.OpenFolder(os.DirFS(out), out)
	stopOn(t, err)
	return folder.Manifest
}

// Only the order of the file shows that /x0 came before robots.txt. The second input must not undo that.
func TestACrawlThatIsGivenTwiceCountsOnce(t *testing.T) {
	noon, folder := time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC), t.TempDir()
	crawl := slices.Concat(identified("/x0", noon, 200, ""), identified("/robots.txt", noon, 301, "", "Location: /r"),
		identified("/r", noon, 200, copiedRules), identified("/x1", noon.Add(time.Minute), 200, ""))
	writeInput(t, folder, "a.warc.gz", crawl)
	writeInput(t, folder, "b.warc.gz", identified("/x2", noon.Add(time.Minute), 200, ""), crawl)
	totals := auditAndCheck(t, "/x0 before_first_fetch, /x1 rule, /x2 rule", folder).Totals
	if totals.Duplicates != 4 || totals.RobotsFetches != 1 {
		t.Errorf("got %+v, want 4 duplicates and 1 fetch", totals)
	}
}

func TestAServersClockIsCorrectedInEveryCommand(t *testing.T) {
	wrong, day := time.Date(2010, 8, 23, 0, 0, 0, 0, time.UTC), time.Date(2018, 1, 16, 0, 0, 0, 0, time.UTC)
	folder := t.TempDir()
	writeInput(t, folder, "robotstxt/CC-MAIN-20180116070444-20180116090444-00000.warc.gz",
		identified("/robots.txt", wrong, 301, "", "Location: /r"), identified("/r", wrong, 200, copiedRules))
	writeInput(t, folder, "pages.warc.gz",
		identified("/x1", day.Add(8*time.Hour), 200, ""), identified("/x2", day.Add(12*time.Hour), 200, ""))
	auditAndCheck(t, "/x1 before_first_fetch, /x2 rule", folder)
}

func TestCopiesJudgeAlikeInEveryCommand(t *testing.T) {
	folder, may := t.TempDir(), func(day int) time.Time { return time.Date(2024, 5, day, 20, 0, 0, 0, time.UTC) }
	pages := writeInput(t, folder, "pages.warc.gz", identified("/x1", may(1), 200, ""),
		identified("/x2", may(2), 200, ""), identified("/y2", may(2), 200, ""), identified("/y9", may(9), 200, ""))
	dated := writeInput(t, folder, "dated.csv",
		[]byte("host,date,body\nsite.example,2024-05-01,\""+copiedRules+"\"\nsite.example,2024-06-01,Too Many Requests\n"))
	writeInput(t, folder, "undated/a/site.example.txt", []byte("User-agent: *\nDisallow: /y\n"))
	writeInput(t, folder, "undated/b/site.example.txt", []byte("User-agent: __usage_ai-training\nDisallow: /y9\n"))
	sources := []string{"--robots", dated, "--robots", filepath.Join(folder, "undated")}
	earlier := t.TempDir()
	wantRunExit(t, 0, "run", pages, sources, "-o", earlier)
	for _, sources := range [][]string{sources, {"--robots", earlier}} {
		auditAndCheck(t, "/x1 before_first_fetch, /x2 rule, /y2 no_rule, /y9 rule reserved", append(sources, pages)...)
		auditAndCheck(t, "/x1 rule, /x2 rule, /y2 rule, /y9 rule reserved", append(sources, pages, "--at=last-good")...)
	}
}
