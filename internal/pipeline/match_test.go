package pipeline

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/report"
)

// manySubdomains returns robots.txt files for enough hosts to put a.example and www.a.example in different ranges.
func manySubdomains() (records [][]byte) {
	for i := range 600 {
		body := fmt.Sprintf("# %d %s\n%s", i, strings.Repeat("padding ", 500), closed)
		records = append(records, warctest.Response(fmt.Sprintf("https://m%d.a.example/robots.txt", i), at(0), 200, body))
	}
	return records
}

func writePlainWARC(t *testing.T, records ...[]byte) string {
	var content []byte
	for _, record := range records {
		content = append(content, record...)
	}
	return writeFile(t, "robots.warc", content)
}

func TestMatchReachesAcrossRanges(t *testing.T) {
	archive := writePlainWARC(t, append(manySubdomains(),
		warctest.Response("http://www.a.example/robots.txt", at(0), 301, "", "Location: https://files.example/r"),
		warctest.Response("https://files.example/r", at(0), 200, closed),
		warctest.Response("https://b.example/robots.txt", at(0), 200, closed),
		warctest.Response("http://www.b.example/robots.txt", at(0), 404, ""))...)
	urls := writeFile(t, "urls.txt", []byte("https://a.example/x\nhttps://z.a.example/x\n"+
		"http://b.example:8080/x\nhttps://www.b.example/x\n"))
	options := report.Options{Robots: []string{archive}}

	narrow := runAudit(t, options, urls)
	if len(narrow.Parts(report.Robots.Name())) < 2 {
		t.Fatal("the origins are all in one range")
	}
	checkEqual(t, "unknown by their own origins", narrow.Manifest.Totals.Unknown, 4)

	options.Match, options.Sites = plan.MatchSite, plan.SitesOfInputs
	wide := runAudit(t, options, urls)
	fetches := map[string]string{}
	for _, row := range rowsOf(wide, report.Robots) {
		fetches[row.RobotsID] = row.Origin
	}
	var lines []string
	for _, row := range rowsOf(wide, report.URLs) {
		checkEqual(t, "the origin of the cited fetch", fetches[row.RobotsID], row.RobotsOrigin)
		lines = append(lines, strings.TrimSpace(row.URL+" "+row.Reason+" "+row.RobotsOrigin))
	}
	checkLines(t, lines, "https://a.example/x rule http://www.a.example", "https://z.a.example/x no_robots",
		"http://b.example:8080/x rule https://b.example", "https://www.b.example/x unavailable http://www.b.example")
	checkEqual(t, "fetches", len(fetches), 3)
}

// The parts that the rows do not need are removed, so reading one would fail.
func TestOnlyTheNeededPartsOfAnEarlierAuditAreRead(t *testing.T) {
	for _, format := range []report.Format{report.Parquet, report.Arrow} {
		study := runAudit(t, report.Options{Format: string(format)}, writePlainWARC(t, manySubdomains()...))
		needed, _ := study.PartOf(report.Robots.Name(), "https://m599.a.example")
		removed := 0
		for _, file := range study.Manifest.Files {
			if strings.Contains(file.Name, "part-") && filepath.Base(file.Name) != filepath.Base(needed.Name) {
				must(0, os.Remove(filepath.Join(study.Name, file.Name)))
				removed++
			}
		}
		if removed == 0 {
			t.Fatal("the study has one part")
		}
		urls := writeFile(t, "urls.txt", []byte("https://m599.a.example/x\nhttps://m599.a.example/y\n"))
		judged := runAudit(t, report.Options{Robots: []string{study.Name}, Sites: plan.SitesOfInputs}, urls)
		checkLines(t, judged.verdicts(), "https://m599.a.example/x disallowed rule", "https://m599.a.example/y allowed no_rule")
		checkEqual(t, "bodies", len(rowsOf(judged, report.Bodies)), 1)
	}
}
