package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/robotsaudit/robotsaudit/internal/testkit/browsertest"
	"github.com/robotsaudit/robotsaudit/report"
)

// A trendPage is a trend's report in a browser, beside its tables.
type trendPage struct {
	*testing.T
	*browsertest.Page
	points  []*report.TrendPoint
	changes []*report.Change
}

func openTrendPage(t *testing.T, words ...string) *trendPage {
	out := t.TempDir()
	wantRunExit(t, 0, "trend", words, "-o", out)
	page := browsertest.Open(t, filepath.Join(out, "report.html"))
	return &trendPage{t, page, tableRows(t, out, report.Trend), tableRows(t, out, report.Changes)}
}

func TestTheHistorysPageAgreesWithItsTables(t *testing.T) {
	t.Parallel()
	p := openTrendPage(t, inHistory("snapshots.csv"), "--agent", "@ai-training", "--sites", inHistory("sites.csv"))
	wantMentions(t, browsertest.Evaluate[string](p.Page, `document.querySelector("h1").innerText`),
		"In 2024-06, 63.3% of 30 known sites blocked a member of @ai-training fully.",
		"Among the 7 that were also known in 2023-01, the share went from 42.9% to ")
	if listed, counted := p.checkLists(), p.sameOriginRows(); listed != counted {
		t.Errorf("the lists name %d rows of changes, want all %d", listed, counted)
	}
	p.checkMoves("@ai-training")
	p.checkValues("by-sites", func(row *report.TrendPoint) string { return ifSegment(row, "all", row.Agent) })
	p.checkLegible()

	p.Do(chromedp.SendKeys("#began input", "Bytespider"), chromedp.Click("#began .unfold"))
	began := map[string]bool{}
	for _, row := range p.Rows("began") {
		if row[2] == "Began blocking fully" && strings.Contains(row[3], "Bytespider") {
			began[row[0]] = true
		}
	}
	if len(began) != 10 {
		t.Errorf("a search shows %d sites that began to block Bytespider, want 10", len(began))
	}
}

// largeHistory returns the words for a trend with weights, segments, expiries, many agents and over 100 changes.
func largeHistory(t *testing.T) []string {
	random := rand.New(rand.NewPCG(3, 4))
	snapshots, sites, agents := snapshotHeader, "domain,kind,tokens\n", ""
	for site := range 300 {
		sites += fmt.Sprintf("site%d.example,kind %d,%d\n", site, site%8, 1+random.IntN(900))
		for _, day := range random.Perm(360)[:4] {
			snapshots += fmt.Sprintf("%ssite%d.example,%s,%s", []string{"", "", "www."}[random.IntN(3)], site,
				time.Date(2024, 1, 1+day, 12, 0, 0, 0, time.UTC).Format(time.RFC3339),
				[]string{allowingBody, blockingBody, "\"User-agent: Crawler-1\nDisallow: /\"\n"}[random.IntN(3)])
		}
	}
	for i := range 45 {
		agents += fmt.Sprintf("Crawler-%d,", i+1)
	}
	return []string{
		writeTemp(t, "snapshots.csv", snapshots), "--agent", agents + "Last",
		"--sites", writeTemp(t, "sites.csv", sites),
		"--weight-column=tokens", "--by=rank:100", "--by=kind", "--from=2024-03", "--max-age=200d",
	}
}

func TestALargeTrendsPageAgreesWithItsTables(t *testing.T) {
	t.Parallel()
	p := openTrendPage(t, largeHistory(t)...)
	p.checkLists()
	if listed, total := len(p.cells("began")), p.figure("began"); listed != 100 || total <= 100 {
		t.Errorf("%d of %d changes are listed, want 100 of more", listed, total)
	}
	wantMentions(t, browsertest.Evaluate[string](p.Page, `document.querySelector("#by-sites figure").textContent`),
		"sites (unknown: not blocking)")
	p.checkMoves("Crawler-1")
	p.checkValues("by-sites", func(row *report.TrendPoint) string { return ifSegment(row, "all", row.Agent) })
	p.checkValues("by-weight", func(row *report.TrendPoint) string { return ifSegment(row, "all", row.Agent) })
	for _, section := range []string{"by-segment-1", "by-segment-2"} {
		p.checkValues(section, func(row *report.TrendPoint) string {
			return map[string]string{"Crawler-1": row.Segment}[row.Agent]
		})
	}
	p.checkLegible()

	p.Do(chromedp.SendKeys("#began input", "Last"))
	browsertest.Evaluate[bool](p.Page, `document.querySelector("#began tr:not([hidden]) details").open = true`)
	if rows := p.Rows("began"); len(rows) == 0 || !strings.HasSuffix(rows[0][3], "Crawler-45, Last") {
		t.Errorf("the last agent cannot be found and opened: %q", rows)
	}
}

func ifSegment(row *report.TrendPoint, segment, name string) string {
	return map[string]string{segment: name}[row.Segment]
}

// cells returns the text of a section's table, folded or not, without the line that opens more agents.
func (p *trendPage) cells(section string) [][]string {
	return browsertest.Evaluate[[][]string](p.Page, `[...document.querySelectorAll("#`+section+` tbody tr")].map(row =>
		[...row.cells].map(cell => cell.textContent.replace(/ and \d+ more (?=Crawler)/, ", ").trim()))`)
}

func (p *trendPage) figure(name string) int {
	return browsertest.Evaluate[int](p.Page, `+(document.querySelector('[data-figure="`+name+`"]')?.value ?? 0)`)
}

// sameOriginRows counts the rows of changes that the lists should count.
func (p *trendPage) sameOriginRows() (count int) {
	for _, c := range p.changes {
		if c.SameOrigin && c.Time.Format("2006-01") >= p.points[0].Period {
			count++
		}
	}
	return count
}

// checkLists expects each agent of each listed change to be one row of changes, and returns how many there are.
func (p *trendPage) checkLists() (listed int) {
	rows := map[string]bool{}
	for _, c := range p.changes {
		list := "stopped"
		if c.Policy == "all" || c.PreviousPolicy == "none" {
			list = "began"
		}
		rows[strings.Join([]string{
			list, c.Site, c.Time.Format("2006-01"), c.Agent,
			c.PreviousTime.Format(time.DateTime), c.Time.Format(time.DateTime),
		}, " ")] = c.SameOrigin
	}
	for _, list := range []string{"began", "stopped"} {
		for _, row := range p.cells(list) {
			for agent := range strings.SplitSeq(row[3], ", ") {
				key := strings.Join([]string{list, row[0], row[1], agent, row[4], row[5]}, " ")
				if !rows[key] {
					p.Errorf("changes has no row with same_origin for %s, or it is listed twice", key)
				}
				rows[key] = false
				listed++
			}
		}
	}
	leftOut := p.figure("changes_first") + p.figure("changes_early") + p.figure("changes_other_origin")
	if counted := p.figure("changes_listed"); counted != p.sameOriginRows() || counted+leftOut != len(p.changes) {
		p.Errorf("the page counts %d changes and leaves out %d, want %d of %d",
			counted, leftOut, p.sameOriginRows(), len(p.changes))
	}
	return listed
}

// checkMoves expects the sites that joined and left in each period to make up the lead's rise or fall.
func (p *trendPage) checkMoves(lead string) {
	sitesIn := func(cell string) int64 {
		count := int64(strings.Count(cell, ".example"))
		for word := range strings.FieldsSeq(cell) { // Those that are not named are counted.
			unlisted, _ := strconv.ParseInt(word, 10, 64)
			count += unlisted
		}
		return count
	}
	moves := map[string]int64{}
	for _, row := range p.cells("moves") {
		moves[row[0]] = sitesIn(row[3]) - sitesIn(row[4])
	}
	points := slices.DeleteFunc(slices.Clone(p.points), func(row *report.TrendPoint) bool {
		return row.Agent != lead || row.Segment != "all"
	})
	for i, now := range points[1:] {
		if want := now.SitesBlockingAll - points[i].SitesBlockingAll; moves[now.Period] != want {
			p.Errorf("in %s the listed sites move the count by %d, want %d", now.Period, moves[now.Period], want)
		}
	}
}

// checkValues compares a figure's table with the trend table. lineOf names the line that a row would be in.
func (p *trendPage) checkValues(section string, lineOf func(*report.TrendPoint) string) {
	share := func(part, whole float64) string {
		return strings.NewReplacer("100.0%", "100%", " 0.0%", " 0%").Replace(fmt.Sprintf(" %.1f%%", 100*part/whole))[1:]
	}
	want := map[[2]string]string{}
	for _, row := range p.points {
		text := fmt.Sprintf("%s (%d of %d) panel %s", share(float64(row.SitesBlockingAll), float64(row.SitesKnown)),
			row.SitesBlockingAll, row.SitesKnown, share(float64(row.PanelBlockingAll), float64(row.PanelSites)))
		if section == "by-weight" {
			text = share(row.WeightBlockingAll.Value, row.WeightKnown.Value) + " ("
		}
		want[[2]string{row.Period, lineOf(row)}] = text
	}
	names := browsertest.Evaluate[[]string](p.Page,
		`[...document.querySelectorAll("#`+section+` thead button")].map(button => button.textContent)`)
	rows := p.cells(section)
	if len(names) < 3 || len(rows) < 10 {
		p.Fatalf("%s has %d rows under %q", section, len(rows), names)
	}
	for _, row := range rows {
		for i, cell := range row[1:] {
			if want := want[[2]string{row[0], names[i+1]}]; want == "" || !strings.HasPrefix(cell, want) {
				p.Errorf("%s has %q for %s in %s, want %q", section, cell, names[i+1], row[0], want)
			}
		}
	}
}

// illegible lists the figures' labels that are small or cut off, and the words of tables that are broken over lines.
const illegible = `(() => {
	const faults = [];
	if (document.documentElement.scrollWidth > document.documentElement.clientWidth) faults.push("the page is too wide");
	for (const text of document.querySelectorAll("svg text")) {
		const box = text.getBoundingClientRect(), around = text.closest("svg").getBoundingClientRect();
		const size = parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
		if (size < 10 || box.left < around.left - 1 || box.right > around.right + 1) faults.push(text.textContent);
	}
	const nodes = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
	const range = document.createRange();
	while (nodes.nextNode()) {
		const node = nodes.currentNode;
		if (!node.parentElement.closest("table")) continue;
		for (const word of node.data.matchAll(/[A-Za-z0-9.]{2,}/g)) {
			range.setStart(node, word.index);
			range.setEnd(node, word.index + word[0].length);
			if (range.getClientRects().length > 1) faults.push(word[0]);
		}
	}
	return [...new Set(faults)];
})()`

func (p *trendPage) checkLegible() {
	const a4Width = 673 // in pixels, within the margins
	for _, view := range []struct {
		media string
		width int64
	}{{"print", a4Width}, {"screen", 390}, {"screen", 930}, {"screen", 1200}} {
		p.Do(chromedp.EmulateViewport(view.width, 900))
		p.EmulateMedia(view.media)
		if faults := browsertest.Evaluate[[]string](p.Page, illegible); len(faults) > 0 {
			p.Errorf("in %s at %d pixels, these cannot be read well: %q", view.media, view.width, faults)
		}
	}
}
