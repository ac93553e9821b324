package render

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/internal/testkit/browsertest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/tallytest"
)

func TestLongReportInBrowser(t *testing.T) {
	agents := []string{"CCBot", "GPTBot", "cohere-training-data-crawler"}
	counted := tallytest.Count(agents, tallytest.RandomCrawl(1, tally.MaxRanked+30, agents, "")...)
	manifest := tallytest.Manifest(counted)
	manifest.Options.Signals = true
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(pageOf(t, manifest, counted)), 0o666); err != nil {
		t.Fatal(err)
	}
	page := browsertest.Open(t, path)

	checkWidths(t, page)
	checkPrinting(t, page)
	checkFocusAfterUnfolding(t, page)
	checkSearchForUnlistedSite(t, page, counted.Sites.Total-tally.MaxRanked)
}

const isTooWide = `document.documentElement.scrollWidth > document.documentElement.clientWidth`

func checkWidths(t *testing.T, page *browsertest.Page) {
	// 930 pixels is about the narrowest screen on which rows are not shown as cards.
	for _, width := range []int64{320, 768, 930, 1200} {
		page.Do(chromedp.EmulateViewport(width, 900))
		if browsertest.Evaluate[bool](page, isTooWide) {
			t.Errorf("the page scrolls sideways at %d pixels", width)
		}
	}
}

func checkPrinting(t *testing.T, page *browsertest.Page) {
	const a4Width = 673 // in pixels, within the margins
	page.Do(chromedp.EmulateViewport(a4Width, 900))
	page.EmulateMedia("print")
	defer page.EmulateMedia("screen")
	defer page.Do(chromedp.EmulateViewport(1200, 900))

	if browsertest.Evaluate[bool](page, isTooWide) {
		t.Error("the page is too wide for paper")
	}
	if rows := len(page.Rows("sites")); rows != tally.MaxRanked {
		t.Errorf("%d sites are printed, want %d", rows, tally.MaxRanked)
	}
	// Chromium repeats a heading on each page if it is an unbreakable header group, but leaves out its buttons.
	unrepeated := browsertest.Evaluate[[]string](page, `[...document.querySelectorAll("thead th")].filter(th => {
		const head = getComputedStyle(th.closest("thead"));
		return head.display !== "table-header-group" || head.breakInside !== "avoid" ||
			th.innerText === "" || th.querySelector("button")?.checkVisibility();
	}).map(th => th.textContent)`)
	if len(unrepeated) > 0 {
		t.Errorf("these headings would not be on each page: %q", unrepeated)
	}
}

func checkFocusAfterUnfolding(t *testing.T, page *browsertest.Page) {
	page.Do(chromedp.SendKeys("#sites .unfold", "\r"))
	const hasFocus = `document.activeElement.matches("#sites tbody tr:nth-child(11)") &&
		document.activeElement.checkVisibility()`
	if rows := len(page.Rows("sites")); rows != tally.MaxRanked || !browsertest.Evaluate[bool](page, hasFocus) {
		t.Errorf("after Enter, %d rows show; want %d, with the focus on the first new one", rows, tally.MaxRanked)
	}
}

func checkSearchForUnlistedSite(t *testing.T, page *browsertest.Page, unlisted int64) {
	page.Do(chromedp.SendKeys("#sites input", "it's.example"))
	got := browsertest.Evaluate[string](page, `document.querySelector("#sites .tools").innerText`)
	for _, want := range []string{
		fmt.Sprintf("Not searched: %d more", unlisted), `robotsaudit explain OUT 'it'\''s.example'`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("the search says %q, without %q", got, want)
		}
	}
}
