package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/tally"
)

// A trendFigure is what the template draws: shares over time in an upper panel, and their denominator in a lower one.
// Coordinates are in pixels from the top left.
type trendFigure struct {
	Title, Subtitle, Note string
	Lines                 []trendLine
	Grid, Ticks           []figureText // the marks of the vertical axes, and of the horizontal one
	// KnownArea and UnusableLine are the paths of the lower panel.
	KnownArea, UnusableLine     string
	KnownLabel, UnusableLabel   string
	DenominatorTitle, EmptyText string
}

type figureText struct {
	X, Y float64
	Text string
}

// A trendLine is one line of shares, with its label to the right of the panel.
type trendLine struct {
	lineStyle
	Name, Share, Fraction string
	Path, Markers         string
	EndX, EndY, LabelY    float64
}

// A lineStyle differs from every other in its dashes and its marker, so colour is never needed to follow a line.
type lineStyle struct {
	Colour, Dashes, Fill string
	Marker               string // is a path that starts at the marker's centre
}

const (
	circleMarker   = "m-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0z"
	squareMarker   = "m-3-3h6v6h-6z"
	triangleMarker = "m0-4l3.8 6.6h-7.6z"
	diamondMarker  = "m0-4l4 4l-4 4l-4-4z"
)

// The colours are those of Okabe and Ito's palette for colour-blind readers that are dark enough for a thin line.
var lineStyles = [MaxTrendLines]lineStyle{
	{"#000000", "none", "#000000", circleMarker},
	{"#0072b2", "8 3", "#ffffff", squareMarker},
	{"#d55e00", "2 3", "#d55e00", triangleMarker},
	{"#009e73", "10 3 2 3", "#ffffff", diamondMarker},
	{"#cc79a7", "4 3", "#cc79a7", squareMarker},
	{"#e69f00", "14 4", "#ffffff", circleMarker},
}

// The layout, which the template's fixed parts follow.
const (
	panelLeft, panelRight   = 60.0, 600.0
	sharesTop, sharesBottom = 72.0, 332.0
	knownTop, knownBottom   = 378.0, 432.0
	labelHeight             = 32.0
)

// maxLabel is the most bytes that fit beside the panel.
const maxLabel = 24

// A measure says what a figure's shares are of.
type measure bool

const (
	bySites  measure = false
	byWeight measure = true
)

// A series is a share in each period. Where the whole is 0, the line has a gap.
type series struct {
	name         string
	parts, whole []float64
}

func (t *Trend) seriesOf(name string, segment *tally.TrendSegment, agent int, by measure) series {
	s := series{name: name}
	for _, totals := range segment.Periods {
		part, whole := float64(totals.Agents[agent].All), float64(totals.Known)
		if by == byWeight {
			part, whole = totals.Agents[agent].AllWeight, totals.KnownWeight
		}
		s.parts, s.whole = append(s.parts, part), append(s.whole, whole)
	}
	return s
}

// agentFigure draws a line for each agent or, if they are many, for the sets and the most blocked.
func (t *Trend) agentFigure(by measure) *trendFigure {
	var all []series
	for _, agent := range first(t.RankedAgents(t.Tally.AgentCount), MaxTrendLines) {
		all = append(all, t.seriesOf(t.Agents[agent], &t.Segments[0], agent, by))
	}
	f := t.newFigure(all, by)
	f.Title = "Sites whose robots.txt blocks the agent fully"
	hasSets := len(t.Agents) > t.Tally.AgentCount
	if len(all) < len(t.Agents) {
		shown := max(0, len(all)-(len(t.Agents)-t.Tally.AgentCount))
		f.Note = fmt.Sprintf("Of %d agents, the %d most blocked are shown. ", t.Tally.AgentCount, shown)
	}
	if hasSets {
		f.Note += "A site blocks a set (@) if it blocks any of its members."
	}
	if by == byWeight {
		f.Title += ", weighted by " + shortLabel(t.Manifest.Options.WeightColumn)
	}
	return f
}

// segmentFigure draws a line for each segment, for the first set or else the most blocked agent.
func (t *Trend) segmentFigure() *trendFigure {
	agent := t.RankedAgents(t.Tally.AgentCount)[0]
	var all []series
	for i := range t.Segments {
		all = append(all, t.seriesOf(t.Segments[i].Name, &t.Segments[i], agent, bySites))
	}
	f := t.newFigure(all, bySites)
	f.Title = "Sites whose robots.txt blocks " + shortLabel(t.Agents[agent]) + " fully, by segment"
	if len(all) < t.AllSegments {
		f.Note = fmt.Sprintf("%d of %s segments are shown. trend.csv has them all.",
			len(all), plaintext.Number(t.AllSegments))
	}
	return f
}

func (t *Trend) newFigure(all []series, by measure) *trendFigure {
	f := &trendFigure{Subtitle: "Share of the sites whose robots.txt is known"}
	if by == byWeight {
		f.Subtitle = "Share of the total weight of the sites whose robots.txt is known"
	}
	if t.isBySource() {
		f.Subtitle += ", in each source"
	} else {
		f.Subtitle += ", at the end of each " + t.Manifest.Options.Every
	}
	_, last, found := t.KnownRange()
	if !found {
		f.EmptyText = "No site's robots.txt is known in any period."
		return f
	}
	top := f.addShareAxis(all)
	for i, s := range all {
		if line, hasPoints := newTrendLine(s, top, i, len(all)); hasPoints {
			f.Lines = append(f.Lines, line)
		}
	}
	spreadLabels(f.Lines)
	f.addDenominator(&t.Segments[0], last)
	f.addTicks(shortNames(t.Periods))
	return f
}

// addShareAxis draws an axis from 0 to a round share that no line exceeds, and returns that share.
func (f *trendFigure) addShareAxis(all []series) (top float64) {
	const maxSteps = 5
	var highest float64
	for _, s := range all {
		for i, whole := range s.whole {
			if whole > 0 {
				highest = max(highest, min(s.parts[i]/whole, 1))
			}
		}
	}
	steps := []float64{0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2}
	step := steps[slices.IndexFunc(steps, func(step float64) bool { return step*maxSteps >= highest })]
	count := max(1, math.Ceil(highest/step))
	for i := 0.0; i <= count; i++ {
		y := tenths(sharesBottom - i/count*(sharesBottom-sharesTop))
		f.Grid = append(f.Grid, figureText{Y: y, Text: strconv.FormatFloat(tenths(100*i*step), 'f', -1, 64) + "%"})
	}
	return count * step
}

func tenths(x float64) float64 { return math.Round(10*x) / 10 }

// periodX returns where a period is drawn, among so many.
func periodX(i, count int) float64 {
	const inset = 12
	if count == 1 {
		return (panelLeft + panelRight) / 2
	}
	return tenths(panelLeft + inset + float64(i)/float64(count-1)*(panelRight-panelLeft-2*inset))
}

// newTrendLine draws the series as the nth of so many lines. It reports false if the series has no share at all.
func newTrendLine(s series, top float64, nth, lines int) (line trendLine, hasPoints bool) {
	const allMarkedUpTo, markersPerLine = 20, 10
	line = trendLine{lineStyle: lineStyles[nth], Name: shortLabel(s.name)}
	count := len(s.whole)
	hasShare := func(i int) bool { return 0 <= i && i < count && s.whole[i] > 0 }
	// Where periods are many, the lines take turns to have a marker, so that coinciding lines all show.
	stride := 1
	if count > allMarkedUpTo {
		stride = max(lines, count/markersPerLine)
	}
	var path, markers strings.Builder
	last := -1
	for i := range count {
		if !hasShare(i) {
			continue
		}
		share := max(0, min(s.parts[i]/s.whole[i], 1))
		line.EndX, line.EndY = periodX(i, count), tenths(sharesBottom-share/top*(sharesBottom-sharesTop))
		command := "M"
		if hasShare(i - 1) {
			command = "L"
		}
		fmt.Fprintf(&path, "%s%g %g", command, line.EndX, line.EndY)
		if !hasShare(i+1) || i%stride == nth*stride/lines {
			fmt.Fprintf(&markers, "M%g %g%s", line.EndX, line.EndY, line.Marker)
		}
		last = i
	}
	if last < 0 {
		return line, false
	}
	line.Path, line.Markers, line.Share = path.String(), markers.String(), shareText(s.parts[last], s.whole[last])
	line.Fraction = amountText(s.parts[last]) + " of " + amountText(s.whole[last])
	return line, true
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

// spreadLabels puts each label as near its line's end as it can be without covering another.
func spreadLabels(lines []trendLine) {
	var downwards []*trendLine
	for i := range lines {
		downwards = append(downwards, &lines[i])
	}
	slices.SortStableFunc(downwards, func(a, b *trendLine) int { return cmp.Compare(a.EndY, b.EndY) })
	highest := sharesTop
	for _, line := range downwards {
		line.LabelY = max(line.EndY, highest)
		highest = line.LabelY + labelHeight
	}
	lowest := sharesBottom
	for _, line := range slices.Backward(downwards) {
		line.LabelY = tenths(min(line.LabelY, lowest))
		lowest = line.LabelY - labelHeight
	}
}

// addDenominator draws the lower panel, with labels for the last period in which some site is known.
func (f *trendFigure) addDenominator(all *tally.TrendSegment, last int) {
	height := func(sites int64) float64 {
		return tenths(knownBottom - fraction(sites, all.Sites)*(knownBottom-knownTop))
	}
	var known, unusable strings.Builder
	count := len(all.Periods)
	// Each period is a step that reaches half-way to its neighbours.
	left := panelLeft
	for i, totals := range all.Periods {
		right := panelRight
		if i < count-1 {
			right = tenths((periodX(i, count) + periodX(i+1, count)) / 2)
		}
		fmt.Fprintf(&known, "L%g %gH%g", left, height(totals.Known), right)
		fmt.Fprintf(&unusable, "L%g %gH%g", left, height(totals.Unusable), right)
		left = right
	}
	f.KnownArea = fmt.Sprintf("M%g %g%sV%gz", panelLeft, knownBottom, &known, knownBottom)
	f.UnusableLine = "M" + unusable.String()[1:]
	f.KnownLabel = plaintext.Number(all.Periods[last].Known) + " known"
	f.UnusableLabel = plaintext.Number(all.Periods[last].Unusable) + " gave only HTML,"
	f.DenominatorTitle = "The denominator: known sites, of " + plaintext.Number(all.Sites)
	f.Grid = append(f.Grid, figureText{Y: knownBottom, Text: "0"}, figureText{Y: knownTop, Text: "all"})
}

// addTicks names as many periods as fit, at an even spacing that divides a year where it can.
func (f *trendFigure) addTicks(names []string) {
	const characterWidth, gap = 8, 16
	longest := 0
	for _, name := range names {
		longest = max(longest, len([]rune(name)))
	}
	periodsPerPixel := float64(len(names)) / (panelRight - panelLeft)
	stride := int(math.Ceil(float64(longest*characterWidth+gap) * periodsPerPixel))
	roundStrides := []int{1, 2, 3, 4, 6, 12, 24, 36, 60}
	if i, _ := slices.BinarySearch(roundStrides, stride); i < len(roundStrides) {
		stride = roundStrides[i]
	}
	for i := 0; i < len(names); i += stride {
		f.Ticks = append(f.Ticks, figureText{X: periodX(i, len(names)), Text: names[i]})
	}
}

func shortLabel(text string) string { return plaintext.CutTo(maxLabel, text) }

// shortNames drops the folders and the file name that all sources share, and leaves other periods as they are.
func shortNames(periods []string) []string {
	const maxLength = 18
	paths := make([][]string, len(periods))
	for i, name := range periods {
		paths[i] = strings.Split(strings.TrimRight(name, "/"), "/")
	}
	// A path of one part keeps it.
	for !slices.ContainsFunc(paths, func(p []string) bool { return len(p) == 1 || p[0] != paths[0][0] }) {
		for i := range paths {
			paths[i] = paths[i][1:]
		}
	}
	end := func(p []string) string { return p[len(p)-1] }
	for !slices.ContainsFunc(paths, func(p []string) bool { return len(p) == 1 || end(p) != end(paths[0]) }) {
		for i := range paths {
			paths[i] = paths[i][:len(paths[i])-1]
		}
	}
	names := make([]string, len(periods))
	for i := range paths {
		names[i] = plaintext.CutTo(maxLength, strings.Join(paths[i], "/"))
	}
	return names
}
