package main

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/evidence/confirm"
	"github.com/robotsaudit/robotsaudit/internal/evidence/explain"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/testkit/historygen"
	"github.com/robotsaudit/robotsaudit/report"
)

// On random histories, run, filter, explain and export must give every capture the same verdict and opt-out
// state, and run and trend every site the same policy: from the archives and from an earlier output, and
// at the smallest and the largest --memory.
func TestCommandsAgreeOnRandomHistories(t *testing.T) {
	const agent, plain, withTables = " --agent " + historygen.Agent, false, true
	for seed, c := range []struct {
		options   string
		hasTables bool
	}{
		{"--at fetch", plain},
		{"--at fetch --dialect google --max-age 12h" + agent, plain},
		{"--at latest --dialect draft-1996" + agent, plain},
		{"--at 2025-03-14T12:00:00Z" + agent, plain},
		{"--at last-good" + agent, plain},
		{"--at last-good --agent *", plain},
		{"--at fetch --match site" + agent, plain},
		{"--at ever" + agent, plain},
		{"--at fetch" + agent, withTables},
		{"--at last-good --match site" + agent, withTables},
		{"--at " + endOfFirstDay + agent, withTables},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			options := strings.Fields(c.options)
			if !slices.Contains(options, "--match") { // A filter has another default.
				options = append(options, "--match", "origin")
			}
			h := newRandomHistory(t, uint64(seed), options, c.hasTables)
			h.checkSmallMemory()
			h.checkOutAsRobots()
			if slices.Contains(options, "--agent") { // A filter needs one.
				h.checkFilter(append([]string{h.crawl}, h.copies...), smallestMemory)
				h.checkFilter([]string{h.audit}, largestMemory)
			}
			h.checkExplain()
			h.checkExport(h.audit)
			switch at := options[1]; {
			case at == endOfFirstDay:
				h.checkTrend("--to=2025-03-14")
			case at == "last-good" && !c.hasTables: // An undated copy may outrank a dated one there, and not in a trend.
				h.checkTrend()
				h.checkExport(h.command("run", h.crawl, "--robots", h.audit))
			}
		})
	}
}

const endOfFirstDay = "2025-03-14T23:59:59Z"

const smallestMemory, largestMemory = "--memory=64KiB", "--memory=1TiB"

// A randomHistory is a random crawl and its audit.
type randomHistory struct {
	*testing.T
	options      []string
	crawl, audit string
	// These are empty for a plain history. copies are tables of robots.txt files, and more are further inputs.
	copies, more []string
	rows         []*report.URL
}

// newRandomHistory can add tables with undated copies and dates alone, and an archive that is given twice.
func newRandomHistory(t *testing.T, seed uint64, options []string, hasTables bool) *randomHistory {
	const origins = 40
	h := &randomHistory{T: t, options: options, crawl: t.TempDir()}
	files := historygen.Crawl(seed, origins)
	for i, file := range files {
		stopOn(t, os.WriteFile(filepath.Join(h.crawl, fmt.Sprintf("%d.warc.gz", i)), file, 0o666))
	}
	if hasTables {
		stopOn(t, os.WriteFile(filepath.Join(h.crawl, "again.warc.gz"), files[0], 0o666))
		undated, dated, pages := historygen.Tables(seed, origins)
		h.copies = []string{writeTemp(t, "undated.csv", undated), writeTemp(t, "dated.csv", dated)}
		h.more = []string{writeTemp(t, "pages.csv", pages)}
	}
	h.audit = h.run(largestMemory)
	h.rows = h.urlRows(h.audit)
	for _, verdict := range []string{"allowed", "disallowed", "unknown"} {
		if !slices.ContainsFunc(h.pages(), func(row *report.URL) bool { return row.Verdict == verdict }) {
			t.Fatalf("no page is %s, so the history is too simple", verdict)
		}
	}
	urls := map[string]bool{}
	for _, row := range h.pages() {
		if urls[row.URL] {
			t.Fatalf("%s has two rows", row.URL)
		}
		urls[row.URL] = true
	}
	return h
}

func (h *randomHistory) run(memory string) string {
	return h.command(slices.Concat([]string{"run", h.crawl, memory}, h.more, asRobots(h.copies))...)
}

func asRobots(sources []string) (words []string) {
	for _, source := range sources {
		words = append(words, "--robots", source)
	}
	return words
}

// command runs a command with the history's options, and returns its output folder.
func (h *randomHistory) command(words ...string) string {
	out := h.TempDir()
	wantRunExit(h.T, 0, words, h.options, "-o", out)
	return out
}

func (h *randomHistory) open(out string) *report.Folder {
	folder, err := report.OpenFolder(os.DirFS(out), out)
	stopOn(h.T, err)
	return folder
}

func (h *randomHistory) urlRows(out string) []*report.URL { return tableRows(h.T, out, report.URLs) }

// tableRows reads a table of an output folder.
func tableRows[Row any](t *testing.T, out string, table report.Table[Row]) (rows []*Row) {
	t.Helper()
	folder, err := report.OpenFolder(os.DirFS(out), out)
	stopOn(t, err)
	for row, err := range table.Rows(folder) {
		stopOn(t, err)
		rows = append(rows, row)
	}
	return rows
}

func isPage(row *report.URL) bool {
	return strings.Contains(row.URL, "/x/") || strings.Contains(row.URL, "/y/")
}

func (h *randomHistory) pages() []*report.URL {
	return slices.DeleteFunc(slices.Clone(h.rows), func(row *report.URL) bool { return !isPage(row) })
}

func (h *randomHistory) checkSmallMemory() {
	small := h.run(smallestMemory)
	for _, file := range h.open(h.audit).Manifest.Files {
		if !slices.Contains(h.open(small).Manifest.Files, file) {
			h.Errorf("%s differs with %s", file.Name, smallestMemory)
		}
	}
}

// checkOutAsRobots judges the audit's URLs by the audit's fetches, without the archives.
func (h *randomHistory) checkOutAsRobots() {
	describe := func(row *report.URL) string {
		return fmt.Sprintln(row.URL, row.Verdict, row.Reason, row.NearestVerdict, row.Rule, row.RobotsID,
			row.Agent, row.Request, row.Method)
	}
	again := map[string]string{}
	for _, row := range h.urlRows(h.command("run", h.audit, "--robots", h.audit, "--signals", smallestMemory)) {
		again[row.URL] = describe(row)
	}
	for _, row := range h.pages() {
		if again[row.URL] != describe(row) {
			h.Errorf("run gave %s--robots OUT gave %s", describe(row), again[row.URL])
		}
	}
}

// checkFilter filters the audit's own table of URLs by a source of robots.txt.
func (h *randomHistory) checkFilter(robots []string, memory string) {
	out := h.command(append([]string{"filter", filepath.Join(h.audit, "urls"), "--max-unknown=100%", memory},
		asRobots(robots)...)...)
	file, err := os.Open(filepath.Join(out, "removed", "part-00000.parquet"))
	stopOn(h.T, err)
	defer file.Close() //nolint:errcheck // only read
	info, err := file.Stat()
	stopOn(h.T, err)
	removed := map[string]bool{}
	for row, err := range report.URLs.Read(file, info.Size()) {
		stopOn(h.T, err)
		removed[row.URL] = true
	}
	for _, row := range h.pages() {
		// Under --at TIME, an audit reads a page's own statements whenever it was captured.
		if strings.HasPrefix(h.options[1], "20") && row.Verdict != "disallowed" {
			continue
		}
		if want := row.Verdict == "disallowed" || row.AITraining == "reserved"; removed[row.URL] != want {
			h.Errorf("%s is %s and %q, but filter's removal is %t", row.URL, row.Verdict, row.AITraining, !want)
		}
	}
}

// checkExplain relies on explain judging each row again, and contradicting one that differs.
func (h *randomHistory) checkExplain() {
	client := store.NewClient(store.Config{})
	for rows := range slices.Chunk(h.pages(), 3) { // Each call reads the tables anew, so a third of the pages must do.
		row := rows[0]
		e, err := explain.Explain(h.Context(), client, explain.Request{Out: h.audit, URL: row.URL})
		stopOn(h.T, err)
		c := e.Captures[0]
		if c.Confirmation == confirm.Contradicted {
			h.Errorf("explain contradicts %s: %+v", row.URL, c.Records)
		}
		if string(c.AITraining) != row.AITraining {
			h.Errorf("%s is %q, and explain says %q: %v", row.URL, row.AITraining, c.AITraining, c.Statements)
		}
	}
}

// checkExport expects the disallowed pages in the bundle, which export has verified. If their records and rules
// are all in archives, an audit of the bundle must give them too.
func (h *randomHistory) checkExport(audit string) {
	bundle := filepath.Join(h.TempDir(), "findings.wacz")
	wantRunExit(h.T, 0, "export", audit, "-o", bundle)
	listed := h.listedFindings(bundle)
	for _, row := range h.pages() {
		if listed[row.URL] != row.Finding {
			h.Errorf("%s is %q in the audit, and %q in the bundle", row.URL, row.Finding, listed[row.URL])
		}
	}
	if h.copies != nil {
		return
	}
	disallowed := func(rows []*report.URL) (lines []string) {
		for _, row := range rows {
			if isPage(row) && row.Verdict == "disallowed" {
				lines = append(lines, fmt.Sprintln(row.URL, row.Reason, row.Rule, row.RobotsOrigin, row.Finding))
			}
		}
		return lines
	}
	got, want := disallowed(h.urlRows(h.command("run", bundle))), disallowed(h.rows)
	if !slices.Equal(got, want) {
		h.Errorf("the bundle has\n%s\nand the audit\n%s", got, want)
	}
}

// listedFindings returns the finding of each URL in a bundle's list.
func (h *randomHistory) listedFindings(bundle string) map[string]string {
	archive, err := zip.OpenReader(bundle)
	stopOn(h.T, err)
	defer archive.Close() //nolint:errcheck // only read
	list := slices.IndexFunc(archive.File, func(f *zip.File) bool { return path.Base(f.Name) == "findings.csv" })
	text, err := fs.ReadFile(archive, archive.File[list].Name)
	stopOn(h.T, err)
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	stopOn(h.T, err)
	findings := map[string]string{}
	for _, row := range rows[1:] {
		findings[row[slices.Index(rows[0], "url")]] = row[slices.Index(rows[0], "finding")]
	}
	return findings
}

// checkTrend expects one trend from every form of the history, which ends where the audit's sites do.
func (h *randomHistory) checkTrend(flags ...string) {
	trend := func(words ...string) string {
		out := h.TempDir()
		wantRunExit(h.T, 0, "trend", words, flags, "--agent", h.rows[0].Agent, "--every=day", "-o", out)
		return out
	}
	first := slices.Concat([]string{h.crawl}, h.copies)
	out := trend(append(first, largestMemory)...)
	want := readFolderFiles(h.T, out)
	moved := h.TempDir()
	stopOn(h.T, os.CopyFS(moved, os.DirFS(h.crawl)))
	for _, sources := range [][]string{first, {h.audit}, append([]string{h.audit, moved}, h.copies...)} {
		other := trend(append(sources, smallestMemory)...)
		files := readFolderFiles(h.T, other)
		for _, name := range []string{"trend.csv", "changes/part-00000.parquet"} {
			if len(files[name]) == 0 || !bytes.Equal(files[name], want[name]) {
				h.Errorf("%s differs when the sources are %q", name, sources)
			}
		}
		got, want := h.open(other).Manifest.Totals, h.open(h.audit).Manifest.Totals
		if got.RobotsFetches != want.RobotsFetches {
			h.Errorf("the trend of %q has %d fetches, and the audit %d", sources, got.RobotsFetches, want.RobotsFetches)
		}
	}
	h.checkLastPolicies(out)
}

// checkLastPolicies expects each site's last policy in a trend to be that of one of its origins in the audit.
func (h *randomHistory) checkLastPolicies(trend string) {
	ofOrigins, last := map[string][]string{}, map[string]string{}
	for _, row := range tableRows(h.T, h.audit, report.Sites) {
		if site := strings.TrimPrefix(row.Host, "www."); row.Policy != "" {
			ofOrigins[site] = append(ofOrigins[site], row.Policy)
		}
	}
	for _, row := range tableRows(h.T, trend, report.Changes) {
		last[row.Site] = row.Policy
	}
	sites := map[string]int64{}
	for site, policies := range ofOrigins {
		sites[last[site]]++
		if !slices.Contains(policies, last[site]) {
			h.Errorf("%s ends as %q in the trend, and its origins as %q in the audit", site, last[site], policies)
		}
	}
	points := tableRows(h.T, trend, report.Trend)
	end := points[len(points)-1]
	got := []int64{end.SitesKnown, end.SitesBlockingAll, end.SitesBlockingSome}
	if want := []int64{int64(len(ofOrigins)), sites["all"], sites["some"]}; !slices.Equal(got, want) {
		h.Errorf("the known, fully and partly blocking sites are %d in the trend, and %d in the audit", got, want)
	}
}
