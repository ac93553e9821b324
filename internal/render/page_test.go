package render

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/internal/testkit/browsertest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/tallytest"
	"github.com/robotsaudit/robotsaudit/report"
)

func pageOf(t *testing.T, m *report.Manifest, counted *tally.Audit) string {
	t.Helper()
	var page strings.Builder
	if err := WriteHTML(&page, m, counted); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestLargestPageIsUnderTwoMegabytes(t *testing.T) {
	quotes := strings.Repeat(`"`, 1000) // each quote takes five bytes in HTML
	var agents []string
	for n := range tally.MaxRanked + 1 {
		agents = append(agents, fmt.Sprint(n, quotes[:200]))
	}
	crawl := tallytest.RandomCrawl(1, 3*tally.MaxRanked+50, agents, quotes)
	for _, o := range crawl {
		o.Sites[0].Origin += quotes
	}
	counted := tallytest.Count(agents, crawl...)
	manifest := tallytest.Manifest(counted)
	manifest.Options.Robots = slices.Repeat([]string{quotes}, 100_000)
	manifest.Inputs = slices.Repeat([]report.Input{{Name: quotes}}, 100_000)

	page := pageOf(t, manifest, counted)
	t.Logf("%d bytes", len(page))
	if len(page) >= 2e6 {
		t.Errorf("the page has %d bytes", len(page))
	}
	if lists, notices := strings.Count(page, `class="sortable`), strings.Count(page, "has them all"); notices != lists {
		t.Errorf("%d of %d lists say that they are shortened", notices, lists)
	}
	if page != pageOf(t, manifest, tallytest.ThroughJSON(t, counted)) {
		t.Error("the page differs when written again")
	}
}

func TestWriteErrorsAreReturned(t *testing.T) {
	reader, writer := io.Pipe()
	full := errors.New("disk full")
	reader.CloseWithError(full)
	counted := smallCrawl()
	manifest := tallytest.Manifest(counted)
	errs := []error{WriteHTML(writer, manifest, counted), Summarize(manifest, counted).WriteText(writer)}
	for _, err := range errs {
		if !errors.Is(err, full) {
			t.Errorf("got %v", err)
		}
	}
}

func TestOptionsShowAsFlags(t *testing.T) {
	got := flags(report.Options{Agent: []string{"*", "@search"}, MaxAge: "24h", KeepGoing: true, Limit: 3})
	want := []string{"--agent '*'", "--agent @search", "--max-age 24h", "--keep-going", "--limit 3"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPageInBrowser(t *testing.T) {
	const markup = `"'></code></td><img src=x onerror=alert(1)><script>alert(1)</script>&amp;{{.}}`
	counted := tallytest.Count(twoAgents, tallytest.RandomCrawl(1, 40, twoAgents, markup)...)
	manifest := tallytest.Manifest(counted)
	manifest.Inputs[0].Name, manifest.Options.Signals = markup, true
	manifest.Inputs = append(manifest.Inputs, report.Input{Name: "other.warc"}) // The inputs share no folder.
	counted.InServerLog = 0                                                     // What a problem quotes is then shown.
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(pageOf(t, manifest, counted)), 0o666); err != nil {
		t.Fatal(err)
	}
	page := browsertest.Open(t, path)

	for section, cells := range map[string][]int{"sites": {4}, "rules": {0, 3}, "problems": {0, 3}, "method": {0}} {
		for _, cell := range cells {
			if got := page.Rows(section)[0][cell]; !strings.Contains(got, markup) {
				t.Errorf("%s shows %q, without the markup as text", section, got)
			}
		}
	}
	const countInjected = `document.querySelectorAll("img, script, a:not([href^='#'])").length`
	if n := browsertest.Evaluate[int](page, countInjected); n != 1 {
		t.Errorf("the page has %d images, scripts and outward links; want its one script", n)
	}
	checkSortingAndSearch(t, page, int(counted.Sites.Total))

	page.Do(chromedp.EmulateViewport(340, 700))
	if browsertest.Evaluate[bool](page, `document.documentElement.scrollWidth > innerWidth`) {
		t.Error("the page is too wide for a narrow screen")
	}
}

func checkSortingAndSearch(t *testing.T, page *browsertest.Page, sites int) {
	captures := func() (column []int) {
		for _, row := range page.Rows("sites") {
			n, err := strconv.Atoi(row[2])
			if err != nil {
				t.Fatal(err)
			}
			column = append(column, n)
		}
		return column
	}
	if folded := captures(); len(folded) != 10 {
		t.Errorf("%d rows show at first, want 10", len(folded))
	}
	sortByCaptures := chromedp.Click("#sites thead th:nth-child(3) button")
	page.Do(chromedp.Click("#sites .unfold"), sortByCaptures)
	descending := captures()
	page.Do(sortByCaptures)
	ascending := captures()
	slices.Reverse(descending)
	if len(ascending) != sites || !slices.IsSorted(ascending) || !slices.Equal(ascending, descending) {
		t.Errorf("%d sites sort as %v, and the other way as the reverse of %v", sites, ascending, descending)
	}

	page.Do(chromedp.Click("#sites thead th:first-child button"))
	previous := -1
	for _, row := range page.Rows("sites") {
		var n int
		if _, err := fmt.Sscanf(row[0], "https://site%d.example", &n); err != nil || n <= previous {
			t.Errorf("by name, %s follows site %d", row[0], previous)
		}
		previous = n
	}
	page.Do(chromedp.SendKeys("#sites input", "SITE17."))
	if rows := page.Rows("sites"); len(rows) != 1 || rows[0][0] != "https://site17.example" {
		t.Errorf("the search found %q", rows)
	}
}
