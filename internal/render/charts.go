package render

import (
	"cmp"
	"fmt"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/tally"
)

// A segment is a rectangle of a chart. Its place and size are percentages.
type segment struct {
	Class       string
	Start, Size string
}

// The least sizes of a segment that is not empty, in percent, so that a small count never looks like zero.
const minBarWidth, minColumnHeight = 0.4, 2

// segmentSize returns n as a percentage of whole, which is at least minSize unless n is 0.
func segmentSize(n, whole int64, minSize float64) float64 {
	if n == 0 {
		return 0
	}
	return max(100*fraction(n, whole), minSize)
}

func svgPercent(x float64) string { return fmt.Sprintf("%.2f%%", x) }

// newSegment returns the part of a horizontal bar that shows n items, to the right of the first before items.
func newSegment(class string, before, n, whole int64) segment {
	return segment{class, svgPercent(100 * fraction(before, whole)), svgPercent(segmentSize(n, whole, minBarWidth))}
}

// A bar is one row of a chart of shares.
type bar struct {
	Figure   string // the name under which programs find N in the page
	Label    string
	N, Whole int64
	Segments []segment
}

func newBar(class, figure, label string, n, whole int64) bar {
	return bar{figure, label, n, whole, []segment{newSegment(class, 0, n, whole)}}
}

// VerdictChart shows the captures by verdict and reason.
func (p *page) VerdictChart() []bar {
	chart := []bar{
		newBar("allowed", "allowed_pages", "Allowed", p.Pages()-p.Disallowed-p.Unknown, p.Captures),
		newBar("allowed", "exempt", "Allowed: robots.txt itself", p.Exempt, p.Captures),
	}
	if p.NotACrawler > 0 {
		chart = append(chart,
			newBar("allowed", "not_a_crawler", "Allowed: not crawling, such as a person’s visit", p.NotACrawler,
				p.Captures))
	}
	if p.NotFetched > 0 {
		chart = append(chart, newBar("allowed", "not_fetched", "Allowed: never requested", p.NotFetched, p.Captures))
	}
	return append(chart,
		newBar("disallowed", "disallowed_by_rule", "Disallowed by a rule", p.DisallowedByRule, p.Captures),
		newBar("disallowed", "disallowed_by_outage", "Disallowed while robots.txt was out of reach",
			p.DisallowedByOutage, p.Captures),
		newBar("unknown", "unknown", "Unknown", p.Unknown, p.Captures))
}

// SiteChart shows the sites by the outcome of the robots.txt fetch that describes each.
func (p *page) SiteChart() []bar { return outcomeChart("site_outcome.", p.Tally.SiteOutcomes) }

// FetchChart shows all robots.txt fetches by outcome.
func (p *page) FetchChart() []bar { return outcomeChart("fetch_outcome.", p.Tally.FetchOutcomes) }

func outcomeChart(figure string, byOutcome tally.Counts) (chart []bar) {
	for _, entry := range byOutcome.LargestFirst() {
		label := cmp.Or(outcomes[analyze.Outcome(entry.Code)], entry.Code)
		chart = append(chart, newBar("neutral", figure+entry.Code, label, entry.N, byOutcome.Total()))
	}
	return chart
}

// SignalChart shows the captures by what their sites say about AI training.
func (p *page) SignalChart() []bar {
	reserved, granted := p.Tally.OptOuts.Reserved, p.Tally.OptOuts.Granted
	return []bar{
		newBar("disallowed", "ai_training_reserved", "Captures opted out (reserved)", reserved, p.Captures),
		newBar("allowed", "ai_training_granted", "Captures opted in (granted)", granted, p.Captures),
		newBar("unknown", "ai_training_unstated", "Captures with no statement",
			p.Captures-reserved-granted, p.Captures),
	}
}

// SiteSignalChart shows the sites by what they say about AI training.
func (p *page) SiteSignalChart() []bar {
	reserved, granted := p.Tally.OptOuts.ReservedSites, p.Tally.OptOuts.GrantedSites
	return []bar{
		newBar("disallowed", "reserved_origins", "Sites that opted out", reserved, p.Origins),
		newBar("allowed", "granted_origins", "Sites that only opted in", granted, p.Origins),
		newBar("unknown", "unstated_origins", "Sites with no statement", p.Origins-reserved-granted, p.Origins),
	}
}

// PageRuleChart shows how many pages carry each of the pageRules.
func (p *page) PageRuleChart() (chart []bar) {
	for _, rule := range tally.PageRules {
		pages := p.Tally.OptOuts.PagesByRule[rule]
		label := pageRules[rule] + " (" + rule + ")"
		chart = append(chart, newBar("neutral", "page_rule."+rule, label, pages, p.Pages()))
	}
	return chart
}

// An agentBar is one agent's row in the chart of who blocks whom.
type agentBar struct {
	Name       string
	Disallowed int64
	tally.Blocking
	Segments []segment
}

func (a agentBar) Compare(b agentBar) int {
	return cmp.Or(cmp.Compare(b.All, a.All), cmp.Compare(b.Some, a.Some))
}

func agentChart(agents []tally.Agent) (chart tally.Ranking[agentBar]) {
	for _, b := range agents {
		// The segments are drawn from right to left, so that one widened to minBarWidth covers its neighbour.
		chart.Add(agentBar{b.Agent, b.Disallowed, b.Blocking, []segment{
			newSegment("some-star", b.All+b.SomeByName, b.Some-b.SomeByName, b.Sites),
			newSegment("some-named", b.All, b.SomeByName, b.Sites),
			newSegment("all-star", b.AllByName, b.All-b.AllByName, b.Sites),
			newSegment("all-named", 0, b.AllByName, b.Sites),
		}})
	}
	return chart
}

// A timeChart shows the disallowed captures of each period above all its captures.
// Each has its own scale, since violations are often too few to see beside the rest.
type timeChart struct {
	First, Last string // the times of the first and last capture
	From, To    string // the ends of the axis
	Period      string
	Columns     []column
	// Dated counts the captures that have a time.
	Dated                        tally.Verdicts
	MostDisallowed, MostCaptures int64
}

// A column is one period of a timeChart.
type column struct {
	From                  string
	X, Width              string
	Disallowed, Captures  int64
	DisallowedBar, AllBar segment
}

// newTimeChart returns nil when no capture has a time.
func newTimeChart(h *tally.Histogram) *timeChart {
	if len(h.Buckets) == 0 {
		return nil
	}
	// The axis has at least 12 slots, or a crawl of a few seconds would get a few enormous columns.
	slots := max(int64(len(h.Buckets)), 12)
	chart := &timeChart{
		First: formatTime(h.First, 1), Last: formatTime(h.Last, 1),
		From: formatTime(h.Start, h.Width), To: formatTime(h.Start+slots*h.Width, h.Width),
		Period: period(h.Width),
	}
	for _, v := range h.Buckets {
		chart.Dated.Add(v)
		chart.MostDisallowed = max(chart.MostDisallowed, v.Disallowed)
		chart.MostCaptures = max(chart.MostCaptures, v.Total())
	}
	slot := 100 / float64(slots)
	for i, v := range h.Buckets {
		chart.Columns = append(chart.Columns, column{
			From: formatTime(h.Start+int64(i)*h.Width, h.Width),
			X:    svgPercent((float64(i) + 0.1) * slot), Width: svgPercent(0.8 * slot),
			Disallowed: v.Disallowed, Captures: v.Total(),
			DisallowedBar: columnSegment("disallowed", v.Disallowed, chart.MostDisallowed),
			AllBar:        columnSegment("unknown", v.Total(), chart.MostCaptures),
		})
	}
	return chart
}

// columnSegment returns a vertical bar of height n, in a chart whose tallest bar has height most.
func columnSegment(class string, n, most int64) segment {
	size := segmentSize(n, most, minColumnHeight)
	return segment{class, svgPercent(100 - size), svgPercent(size)}
}

// These lengths of time are in seconds.
const minute, day = 60, 24 * 60 * 60

// formatTime writes a Unix time no more precisely than buckets of the given width need.
func formatTime(at, width int64) string {
	layout := time.DateTime
	switch {
	case width >= day:
		layout = time.DateOnly
	case width >= minute:
		layout = "2006-01-02 15:04"
	}
	return time.Unix(at, 0).UTC().Format(layout)
}

// period names a bucket's width in the largest unit that divides it.
func period(width int64) string {
	for _, unit := range []struct {
		name    string
		seconds int64
	}{{"week", 7 * day}, {"day", day}, {"hour", 60 * minute}, {"minute", minute}} {
		if width%unit.seconds == 0 {
			return plaintext.Count(width/unit.seconds, unit.name)
		}
	}
	return plaintext.Count(width, "second")
}
