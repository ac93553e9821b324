package history

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/report"
)

func at(minutes int) time.Time { return time.Date(2025, 3, 14, 12, minutes, 0, 0, time.UTC) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func audit(t *testing.T, records ...[]byte) Tables {
	crawl, out := filepath.Join(t.TempDir(), "crawl.warc"), filepath.Join(t.TempDir(), "out")
	must(0, os.WriteFile(crawl, slices.Concat(records...), 0o666))
	request := plan.Request{Command: plan.CommandRun, Inputs: []string{crawl}}
	must(pipeline.Run(t.Context(), request, pipeline.Settings{Out: out, Workers: 1, Memory: 1 << 28}))
	return Tables{must(report.OpenFolder(os.DirFS(out), out))}
}

// Origins and bodies are both more than are sought one by one.
func TestBothWaysOfReadingJudgeAsTheAuditDid(t *testing.T) {
	var crawl [][]byte
	origins := map[string]bool{"http://absent.example": true}
	for site := range maxLookups + 2 {
		origin := fmt.Sprintf("http://s%d.example", site)
		origins[origin] = true
		for version := range site + 1 {
			rules := fmt.Sprintf("User-agent: *\nDisallow: /%d/\n", version)
			crawl = append(crawl, warctest.Response(origin+"/robots.txt", at(version*2000), 200, rules),
				warctest.Response(fmt.Sprintf("%s/%d/", origin, version), at(version*2000+1), 200, ""))
		}
	}
	tables := audit(t, crawl...)
	options := must(tables.Judging())
	seeker, set := NewSet(tables, options, t.TempDir()), NewSet(tables, options, t.TempDir())
	defer seeker.Close()
	defer set.Close()
	must(0, set.ReadAhead(origins))
	var disallowed int
	for name := range origins {
		sought, readAhead := must(seeker.Of(name)), must(set.Of(name))
		if len(sought.All)+len(readAhead.All) > 0 && !reflect.DeepEqual(sought.All[0].RedirectChain, readAhead.All[0].RedirectChain) {
			t.Errorf("%s: the rows differ", name)
		}
		for _, h := range []*History{sought, readAhead} {
			for row, err := range RowsOf(tables, report.URLs, OriginOf(name), report.Equal{Column: "verdict", Value: "disallowed"}) {
				j := h.JudgeCapture(new(must(row, err).ForJudging()), row.Agent)
				if disallowed++; j.Verdict != analyze.Disallowed || j.Rule != row.Rule || h.Judging[h.ByID[row.RobotsID]] != j.Fetch {
					t.Errorf("%s: %+v", row.URL, j)
				}
			}
			must(0, h.Bodies.Err())
		}
	}
	if disallowed != len(crawl) {
		t.Errorf("%d of %d judgements were made", disallowed, len(crawl))
	}
}

func TestAMissingBodyIsDamage(t *testing.T) {
	tables := audit(t, warctest.Response("http://a.example/robots.txt", at(0), 200, "User-agent: *\nDisallow: /\n"))
	tables.Manifest.Files = slices.DeleteFunc(tables.Manifest.Files, func(f report.File) bool { return strings.HasPrefix(f.Name, "bodies/") })
	set := NewSet(tables, must(tables.Judging()), t.TempDir())
	defer set.Close()
	must(set.Of("http://a.example")).JudgeCapture(&analyze.Capture{URL: "/x", Time: at(1)}, "*")
	if err := set.Err(); err == nil || !strings.Contains(err.Error(), "bodies table lacks") {
		t.Error(err)
	}
}

func TestAFetchCitesEachOfItsRecords(t *testing.T) {
	const digest = "WARC-Payload-Digest: sha1:SAME"
	tables := audit(t,
		warctest.Record("response", "http://b.example/robots.txt", at(0), warctest.HTTP(200, "# rules\n"), digest),
		warctest.Response("http://a.example/robots.txt", at(1), 301, "", "Location: /moved"),
		warctest.Record("revisit", "http://a.example/moved", at(1), warctest.HTTP(200, ""), digest))
	var got []string
	for row, err := range report.Robots.Rows(tables.Folder) {
		for _, c := range Citations(must(row, err)) {
			got = append(got, fmt.Sprintf("%s %s>%s %v", c.Role, c.URL, c.Location, c.BodySHA256 != ""))
		}
	}
	want := []string{
		"redirect http://a.example/robots.txt>http://a.example/moved false", "robots http://a.example/moved> false",
		"original > true", "robots http://b.example/robots.txt> true",
	}
	if !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}

func TestLinesAreNumberedAsByTheParser(t *testing.T) {
	if got := SplitLines([]byte("\ufeffa\r\nb\rc\n\nd")); !slices.Equal(got, []string{"a", "b", "c", "", "d"}) {
		t.Errorf("%q", got)
	}
}
