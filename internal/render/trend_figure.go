package render

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/tally"
)

// A trendFigure shows some lines as shares of the known sites and of the panel. It has four blocks: those two charts,
// the denominator and the legend. A file has them two by two, and the page as many side by side as fit.
type trendFigure struct {
	ID, Title, Subtitle, Note string
	Legend                    []legendEntry // is empty if no site is known
	Known, Panel              shareChart
	Denominator               denominatorChart
	// Values has a row for each period or, if they are many, for one in every Stride.
	Values []valueRow
	Stride int
}

// A legendEntry names a line, with its shares in the last period in which a site is known.
type legendEntry struct {
	lineStyle
	Name string
	Y    int
	valueCell
}

type valueRow struct {
	Period string
	Cells  []valueCell // in step with the legend
}

// A valueCell puts one point of a line into words.
type valueCell struct {
	Value                                      float64 // for sorting
	Share, Fraction, PanelShare, PanelFraction string
}

// A measure says what a figure's shares are of.
type measure bool

const (
	bySites  measure = false
	byWeight measure = true
)

func (m measure) pointsOf(line *tally.Line) []tally.Point {
	if m == byWeight {
		return line.Weights
	}
	return line.Sites
}

// agentFigure draws a line for each agent or, if they are many, for the lead, the sets and the most blocked.
func (t *Trend) agentFigure(by measure) *trendFigure {
	f := t.newFigure(t.Lines, by)
	f.ID, f.Title = "by-sites", "Sites whose robots.txt blocks the agent fully"
	if len(t.Lines) < len(t.Agents) {
		f.Note = fmt.Sprintf("%d of %d lines are shown. trend.csv has them all. ", len(t.Lines), len(t.Agents))
	}
	if len(t.Agents) > t.Tally.AgentCount {
		f.Note += "A site blocks a set (@) if it blocks any of its members."
	}
	if by == byWeight {
		f.ID, f.Title = "by-weight", f.Title+", weighted by "+shortLabel(t.Manifest.Options.WeightColumn)
	}
	return f
}

// segmentFigure draws a line for each segment of one --by, for the lead.
func (t *Trend) segmentFigure(index int) *trendFigure {
	segments := t.BySegment[index]
	f := t.newFigure(segments.Lines, bySites)
	f.ID = fmt.Sprint("by-segment-", index+1)
	f.Title = "Sites whose robots.txt blocks " + shortLabel(t.Agents[t.Lead]) + " fully, by " + shortLabel(segments.By)
	if shown := len(segments.Lines) - 1; shown < segments.Segments {
		f.Note = fmt.Sprintf("%d of %s segments are shown. trend.csv has them all.",
			shown, plaintext.Number(segments.Segments))
	}
	return f
}

func (t *Trend) newFigure(lines []*tally.Line, by measure) *trendFigure {
	f := &trendFigure{Subtitle: "Share of the sites"}
	if by == byWeight {
		f.Subtitle = "Share of the sites' total weight"
	}
	if t.isBySource() {
		f.Subtitle += " in each source"
	} else {
		f.Subtitle += " at the end of each " + t.Manifest.Options.Every
	}
	if !t.HasKnown {
		return f
	}
	var names []string
	for _, period := range t.Periods {
		names = append(names, period.Name)
	}
	names = shortNames(names)
	if t.First != t.Last {
		f.Subtitle += fmt.Sprintf(". The panel is known in both %s and %s", names[t.First], names[t.Last])
	}
	var known, panel [][]tally.Share
	for i, line := range lines {
		points := by.pointsOf(line)
		name := plaintext.CutTo(maxLegendName, line.Name)
		entry := legendEntry{lineStyles[i], name, legendY(i), cellOf(points[t.Last])}
		f.Legend, known, panel = append(f.Legend, entry), append(known, nil), append(panel, nil)
		for _, point := range points {
			known[i], panel[i] = append(known[i], point.Known), append(panel[i], point.Panel)
		}
	}
	x, y := newPeriodAxis(names), newShareAxis(slices.Concat(known, panel))
	f.Known = newShareChart("All sites whose robots.txt is known", known, x, y)
	f.Panel = newShareChart("Only the panel of "+plaintext.Count(t.PanelSites, "site"), panel, x, y)
	if t.Last-t.First > 1 && (t.isBySource() || t.Manifest.Options.MaxAge != "") { // A site may be unknown in between.
		f.Panel.Title = "Panel of " + plaintext.Count(t.PanelSites, "site") + " (unknown: not blocking)"
	}
	f.Denominator = newDenominatorChart(t.Series, x)
	f.addValues(t.Periods, lines, by)
	return f
}

// addValues counts its stride back from the last period, which is the one most asked for.
func (f *trendFigure) addValues(periods []tally.Period, lines []*tally.Line, by measure) {
	f.Stride = (len(periods) + maxPeriodRows - 1) / maxPeriodRows
	for i := (len(periods) - 1) % f.Stride; i < len(periods); i += f.Stride {
		row := valueRow{Period: periods[i].Name}
		for _, line := range lines {
			row.Cells = append(row.Cells, cellOf(by.pointsOf(line)[i]))
		}
		f.Values = append(f.Values, row)
	}
}

func cellOf(p tally.Point) valueCell {
	fraction := func(s tally.Share) string { return amountText(s.Part) + " of " + amountText(s.Whole) }
	return valueCell{
		drawnShare(p.Known), shareText(p.Known.Part, p.Known.Whole), fraction(p.Known),
		shareText(p.Panel.Part, p.Panel.Whole), fraction(p.Panel),
	}
}

// The legend's layout, in pixels and bytes.
const legendRowHeight, maxLegendName = 36, 40

func legendY(row int) int { return 16 + row*legendRowHeight }

// LegendHeight returns the height of the legend's block.
func (f *trendFigure) LegendHeight() int { return len(f.Legend)*legendRowHeight + 2 }

// Height returns that of the figure as a file.
func (f *trendFigure) Height() int {
	const aboveLegend, denominatorHeight, note = 322, 148, 30
	return aboveLegend + max(denominatorHeight, f.LegendHeight()) + note
}

// amountText writes a whole number in full if it fits in a label, and any other to three digits.
func amountText(x float64) string {
	const largestInFull = 1e6
	if x == math.Trunc(x) && math.Abs(x) < largestInFull {
		return plaintext.Number(int64(x))
	}
	unit := 0
	units := []string{"", "k", "M", "G", "T", "P", "E"}
	for ; math.Abs(x) >= 999.5 && unit < len(units)-1; unit++ {
		x /= 1000
	}
	return strconv.FormatFloat(x, 'g', 3, 64) + units[unit]
}

func shortLabel(text string) string { return plaintext.CutTo(24, text) }

var (
	pathParts = regexp.MustCompile(`[^/]+|/`)
	nameParts = regexp.MustCompile(`\d[\d-]*\d|[^/_.-]+|.`)
)

// shortNames drops the folders and the file name that all sources share, and leaves other periods as they are.
// If two would still look the same once cut, it drops the words that they share too.
func shortNames(periods []string) []string {
	distinct := func(names []string) int { return len(slices.Compact(slices.Sorted(slices.Values(names)))) }
	if names := withoutSharedEnds(periods, pathParts); distinct(names) == distinct(periods) {
		return names
	}
	return withoutSharedEnds(periods, nameParts)
}

// withoutSharedEnds drops the parts with which all texts start or end, but for each one's last, and cuts them short.
func withoutSharedEnds(texts []string, part *regexp.Regexp) (names []string) {
	const maxLength = 18
	var all [][]string
	for _, text := range texts {
		all = append(all, part.FindAllString(strings.TrimRight(text, "/"), -1))
	}
	for range 2 { // Reversing them makes the second pass one over their ends.
		for !slices.ContainsFunc(all, func(parts []string) bool { return len(parts) <= 1 || parts[0] != all[0][0] }) {
			for i := range all {
				all[i] = all[i][1:]
			}
		}
		for _, parts := range all {
			slices.Reverse(parts)
		}
	}
	for _, parts := range all {
		names = append(names, plaintext.CutTo(maxLength, strings.Join(parts, "")))
	}
	return names
}
