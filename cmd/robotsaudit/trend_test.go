package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/robotsaudit/robotsaudit/internal/testkit/browsertest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/report"
)

func inHistory(name string) string {
	return filepath.Join(sharedtest.Root(), "testdata", "history", name)
}

// historyTrend returns the words that make the trend of expected.csv from a source.
func historyTrend(source, out string) []string {
	return []string{
		"trend", source, "-o", out, "--agent", "GPTBot,CCBot", "--sites", inHistory("sites.csv"),
		"--weight-column", "tokens", "--by", "rank:10", "--from", "2023-01-01", "--to", "2024-06-30",
	}
}

func readHistoryTable(t *testing.T, path string) [][]string {
	text, err := os.ReadFile(path)
	stopOn(t, err)
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	stopOn(t, err)
	return rows
}

// wantHistoryTrend checks the output of historyTrend, and returns its changes.
func wantHistoryTrend(t *testing.T, out string) (changes []report.Change) {
	t.Helper()
	got, want := readHistoryTable(t, filepath.Join(out, "trend.csv")), readHistoryTable(t, inHistory("expected.csv"))
	// expected.csv has the first columns, which must keep their places.
	if !slices.EqualFunc(got, want, func(got, want []string) bool { return slices.Equal(got[:len(want)], want) }) {
		t.Errorf("trend.csv has %v, want %v", got, want)
	}
	folder, err := report.OpenFolder(os.DirFS(out), out)
	stopOn(t, err)
	for row, err := range report.Changes.Rows(folder) {
		stopOn(t, err)
		changes = append(changes, *row)
	}
	if len(changes) != 266 {
		t.Errorf("got %d changes, want 266", len(changes))
	}
	return changes
}

func writeHistoryAsWARC(t *testing.T) string {
	var records [][]byte
	for _, row := range readHistoryTable(t, inHistory("snapshots.csv"))[1:] {
		at, err := time.Parse("20060102150405", row[1])
		stopOn(t, err)
		status, err := strconv.Atoi(row[2])
		stopOn(t, err)
		records = append(records, warctest.Response(row[0], at, status, row[3]))
	}
	return writeTemp(t, "history.warc", string(slices.Concat(records...)))
}

func TestATableAnArchiveAndItsAuditGiveTheSameTrend(t *testing.T) {
	t.Parallel()
	archive, audit, ofTable := writeHistoryAsWARC(t), t.TempDir(), t.TempDir()
	wantRunExit(t, 0, "run", archive, "-o", audit)
	wantRunExit(t, 0, historyTrend(inHistory("snapshots.csv"), ofTable))
	want := wantHistoryTrend(t, ofTable)
	for source, format := range map[string]string{archive: "parquet", audit: "arrow"} {
		out := t.TempDir()
		wantRunExit(t, 0, historyTrend(source, out), "--format", format)
		if !slices.Equal(wantHistoryTrend(t, out), want) {
			t.Errorf("%s gives other changes than the table", source)
		}
	}
}

func TestATrendsFigureAndReportKeepMarkupAsText(t *testing.T) {
	t.Parallel()
	const markup = "<b>&"
	list, out := writeTemp(t, "sites.csv", "domain,kind,"+markup+"\nsite25.example,"+markup+",2\n"), t.TempDir()
	wantRunExit(t, 0, "trend", inHistory("snapshots.csv"), "-o", out, "--agent", "@ai-training",
		"--sites", list, "--by", "kind", "--weight-column", markup)
	var figure struct {
		Lines []struct {
			Labels []string `xml:"text"`
		} `xml:"g>g"`
	}
	stopOn(t, xml.Unmarshal(readFolderFiles(t, out)["trend-weight.svg"], &figure))
	if len(figure.Lines) != 6 || figure.Lines[0].Labels[0] != "@ai-training" ||
		!strings.HasSuffix(figure.Lines[0].Labels[1], " of 2), panel 0%") {
		t.Errorf("the figure has the lines %v", figure.Lines)
	}
	page := browsertest.Open(t, filepath.Join(out, "report.html"))
	labels := browsertest.Evaluate[string](page,
		`[...document.querySelectorAll("h2, svg text")].map(e => e.textContent).join()`)
	wantMentions(t, labels, "weighted by "+markup, ","+markup+",")
}

const (
	snapshotHeader = "url,time,content\n"
	blockingBody   = "\"User-agent: *\nDisallow: /\"\n"
	allowingBody   = "\"User-agent: *\nAllow: /\"\n"
)

// trendCounts runs a trend, and returns each row's period, segment, sites, known sites and blocking sites.
func trendCounts(t *testing.T, args ...string) (counts []string, out string) {
	t.Helper()
	out = t.TempDir()
	wantRunExit(t, 0, "trend", "--agent", "G", "-o", out, args)
	for _, row := range readHistoryTable(t, filepath.Join(out, "trend.csv"))[1:] {
		counts = append(counts, row[0]+" "+strings.Join(row[2:6], " "))
	}
	return counts, out
}

// hourlySnapshots returns rows from the start of 2024 on.
func hourlySnapshots(host string, count int, body string) string {
	var rows strings.Builder
	for hour := range count {
		rows.WriteString(host + "," + time.Date(2024, 1, 1, hour, 0, 0, 0, time.UTC).Format(time.RFC3339) + "," + body)
	}
	return rows.String()
}

func TestATrendsCounts(t *testing.T) {
	t.Parallel()
	table := func(rows string) string { return writeTemp(t, "snapshots.csv", snapshotHeader+rows) }
	for name, c := range map[string]struct{ args, want []string }{
		"a supplied file outlasts another origin's fetch": {
			[]string{
				"https://a.com=" + writeTemp(t, "robots.txt", "User-agent: *\nDisallow: /"),
				table("http://a.com,2024-02-15," + allowingBody), "--max-age=30d", "--from=2024-01", "--to=2024-03",
			},
			[]string{"2024-01 all 1 1 1", "2024-02 all 1 1 0", "2024-03 all 1 1 1"},
		},
		"the TLD all is not the segment of all sites": {
			[]string{table("a.all,2024-02-15," + blockingBody + "b.com,2024-02-15," + allowingBody), "--by=tld"},
			[]string{"2024-02 all 2 2 1", "2024-02 com 1 1 0", "2024-02 tld all 1 1 1"},
		},
		"--by is repeated, and a value of two of them gets its column's name": {
			[]string{
				table("a.com,2024-02-15," + blockingBody + "b.org,2024-02-15," + allowingBody),
				"--sites", writeTemp(t, "sites.csv", "domain,kind,tier\na.com,org,x\nb.org,news,x\n"),
				"--by=rank:2", "--by=kind", "--by=tld", "--by=rank:1", "--by=tier", "--by=KIND",
			},
			[]string{
				"2024-02 all 2 2 1", "2024-02 top 1 1 1 1", "2024-02 top 2 2 2 1", "2024-02 kind org 1 1 1",
				"2024-02 news 1 1 0", "2024-02 com 1 1 1", "2024-02 tld org 1 1 0", "2024-02 x 2 2 1",
			},
		},
		"control characters and formulas stay text": {
			[]string{
				table("a.com,2024-02-15," + blockingBody),
				"--sites", writeTemp(t, "sites.csv", "domain,kind\na.com,\"=1\x1b[2J\t+\n2\"\n"), "--by=kind",
			},
			[]string{"2024-02 all 1 1 1", "2024-02 '=1%1B[2J%09+%0A2 1 1 1"},
		},
		"a file with a date overrides fetches of long before and after": {
			[]string{
				table(hourlySnapshots("a.com", 24*75, allowingBody)),
				"https://a.com@2024-02-10=" + writeTemp(t, "robots.txt", "User-agent: *\nDisallow: /"),
			},
			[]string{"2024-01 all 1 0 0", "2024-02 all 1 1 1", "2024-03 all 1 1 1"},
		},
		"a host with www twice is a site": {
			[]string{table("www.www.c.com,2024-02-15," + blockingBody)}, []string{"2024-02 all 1 1 1"},
		},
	} {
		if got, _ := trendCounts(t, c.args...); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestATrendWarnsOfWhatItCannotCount(t *testing.T) {
	t.Parallel()
	trend := func(want exitCode, args ...string) string {
		return wantRunExit(t, want, "trend", "--agent", "G", "-o", t.TempDir(), args)
	}
	history, list := inHistory("snapshots.csv"), writeTemp(t, "sites.csv", "domain,w\nsite25.example,5\nb.com,-4\n")
	wantMentions(t, trend(0, history, "--sites", list, "--weight-column=w"), "the weight of b.com is negative")
	wantMentions(t, trend(1, "missing.csv", "--every=day", "--from=1900", "--to=2024"), "over 20,000 periods")
	manyKinds := "domain,kind\n"
	for i := range 3000 {
		manyKinds += fmt.Sprintf("site%d.example,k%[1]d\n", i)
	}
	kinds := writeTemp(t, "kinds.csv", manyKinds)
	byKind := []string{history, "--sites", kinds, "--by=kind", "--every=day", "--from=1971"}
	wantMentions(t, trend(1, append(byKind, "--to=2024")...), "3,001 segments make over 50,000,000 rows")
	wantMentions(t, trend(1, byKind...), "over 50,000,000 rows")
	wantMentions(t, trend(1, writeTemp(t, "robots.txt", "User-agent: *\nDisallow: /")), "its site: https://example.com=")
}

func TestAChangeBetweenCrawlsShowsWhicheverOriginTheyFetchedLast(t *testing.T) {
	t.Parallel()
	for name, crawls := range map[string][2]string{
		"in different orders": {
			"a.com,2023-01-01," + allowingBody + "www.a.com,2023-01-02," + allowingBody,
			"www.a.com,2024-01-01," + blockingBody + "a.com,2024-01-02," + blockingBody,
		},
		"at the same time": {
			"a.com,2023-01-01," + allowingBody + "www.a.com,2023-01-01," + allowingBody,
			"www.a.com,2024-01-01," + blockingBody,
		},
	} {
		_, out := trendCounts(t, "--every=source",
			writeTemp(t, "1.csv", snapshotHeader+crawls[0]), writeTemp(t, "2.csv", snapshotHeader+crawls[1]))
		var summary struct {
			Agents []struct {
				Began int `json:"sites_began"`
			}
		}
		stopOn(t, json.Unmarshal(readFolderFiles(t, out)["summary.json"], &summary))
		if got := summary.Agents[0].Began; got != 1 {
			t.Errorf("%s: %d sites began to block, want 1", name, got)
		}
	}
}

func TestAChangeCountsOnlyIfOneOriginShowsIt(t *testing.T) {
	t.Parallel()
	partBody := "\"User-agent: *\nDisallow: /x\"\n"
	bodies := map[rune]string{'n': allowingBody, 's': partBody, 'a': blockingBody}
	// Each letter is a day's policy: none, some or all. A capital is served by www.
	for history, want := range map[string][]bool{
		"na": {true}, "nA": {false}, "nAnA": {false, false, false}, "NnA": {true}, "nAa": {true},
		"nAnNa": {false, true, true}, "aSn": {true, false}, "SaN": {false, false}, "Sns": {false, true},
		"NsA": {false, true},
	} {
		rows := snapshotHeader
		for day, letter := range history {
			host := map[bool]string{true: "www.a.com", false: "a.com"}[unicode.IsUpper(letter)]
			rows += fmt.Sprintf("%s,2024-01-%02d,%s", host, day+1, bodies[unicode.ToLower(letter)])
		}
		_, out := trendCounts(t, writeTemp(t, "snapshots.csv", rows))
		var got []bool
		for _, row := range tableRows(t, out, report.Changes)[1:] {
			got = append(got, row.SameOrigin)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: same_origin is %v, want %v", history, got, want)
		}
	}
}

func TestASetHasEachMeasureOfItsMembers(t *testing.T) {
	t.Parallel()
	rows := snapshotHeader
	for i, body := range []string{
		"User-agent: A\nDisallow: /\nAllow: /$",
		"User-agent: A\nDisallow: /\nAllow: /$\n\nUser-agent: *\nDisallow: /",
		"User-agent: *\nDisallow: /*%\nDisallow: /$",
		"User-agent: B\nAllow: /\nContent-Signal: ai-train=no",
		"User-agent: *\nContent-Usage: /news train-ai=n",
	} {
		rows += fmt.Sprintf("s%d.example,2024-01-01,\"%s\"\n", i, body)
	}
	set, out := "@"+writeTemp(t, "bots.txt", "A\nB\n"), t.TempDir()
	wantRunExit(t, 0, "trend", writeTemp(t, "snapshots.csv", rows), "--agent", set, "-o", out)
	got := map[string][6]int64{}
	for _, p := range tableRows(t, out, report.Trend) {
		got[p.Agent] = [...]int64{
			p.SitesBlockingAll, p.SitesBlockingAllByName, p.SitesBlockingSome, p.SitesBlockingMost, p.SitesNaming,
			p.SitesReserving,
		}
	}
	want := map[string][6]int64{"A": {0, 0, 3, 2, 2, 0}, "B": {1, 0, 1, 0, 1, 1}, set: {1, 0, 2, 1, 3, 1}}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestATrendsPageAndFigureNameNoFolderAboveTheInputs(t *testing.T) {
	t.Parallel()
	first := writeTemp(t, "1.csv", snapshotHeader+"a.com,2023-01-01,"+allowingBody)
	second := writeTemp(t, "2.csv", snapshotHeader+"a.com,2024-01-01,"+blockingBody)
	_, out := trendCounts(t, first, second, "--every=source", "--agent", "@"+writeTemp(t, "bots.txt", "A\nB\n"))
	for _, name := range []string{"report.html", "trend.svg"} {
		text := string(readFolderFiles(t, out)[name])
		wantMentions(t, text, "2.csv", "bots.txt")
		if above := filepath.Dir(filepath.Dir(first)); strings.Contains(text, above[:min(len(above), 20)]) {
			t.Errorf("%s names %s", name, above)
		}
	}
}
