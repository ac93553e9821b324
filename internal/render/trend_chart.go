package render

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tally"
)

// The layout of a block, in pixels from its top left, which the template's fixed parts follow. A block is about as
// wide as a phone, so its text is legible there.
const (
	blockWidth, plotLeft, plotRight = 360.0, 44.0, 354.0
	sharesTop, sharesBottom         = 32.0, 226.0
	knownTop, knownBottom           = 30.0, 84.0
)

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
var lineStyles = [tally.MaxLines]lineStyle{
	{"#000000", "none", "#000000", circleMarker},
	{"#0072b2", "8 3", "#ffffff", squareMarker},
	{"#d55e00", "2 3", "#d55e00", triangleMarker},
	{"#009e73", "10 3 2 3", "#ffffff", diamondMarker},
	{"#cc79a7", "4 3", "#cc79a7", squareMarker},
	{"#e69f00", "14 4", "#ffffff", circleMarker},
}

// A mark labels a position on an axis.
type mark struct {
	At   float64
	Text string
}

func tenths(x float64) float64 { return math.Round(10*x) / 10 }

// A periodAxis is the horizontal axis of every chart of a figure.
type periodAxis struct {
	first, step float64
	Ticks       []mark
}

// newPeriodAxis names as many periods as fit, at an even spacing that divides a year where it can.
func newPeriodAxis(names []string) periodAxis {
	const characterWidth, gap, inset = 7, 8, 10
	var labelWidth float64
	for _, name := range names {
		labelWidth = max(labelWidth, float64(len([]rune(name))*characterWidth))
	}
	a, stride := periodAxis{first: (plotLeft + plotRight) / 2}, 1
	if len(names) > 1 {
		a.first = max(plotLeft+inset, labelWidth/2)
		a.step = (min(plotRight-inset, blockWidth-labelWidth/2) - a.first) / float64(len(names)-1)
		stride = int(math.Ceil((labelWidth + gap) / a.step))
	}
	roundStrides := []int{1, 2, 3, 4, 6, 12, 24, 36, 60}
	if i, _ := slices.BinarySearch(roundStrides, stride); i < len(roundStrides) {
		stride = roundStrides[i]
	}
	for i := 0; i < len(names); i += stride {
		a.Ticks = append(a.Ticks, mark{a.x(float64(i)), names[i]})
	}
	return a
}

func (a periodAxis) x(period float64) float64 { return tenths(a.first + period*a.step) }

// A shareAxis runs from 0 to a round share that no line exceeds.
type shareAxis struct {
	top  float64
	Grid []mark
}

func newShareAxis(lines [][]tally.Share) shareAxis {
	const maxSteps = 5
	var highest float64
	for _, shares := range lines {
		for _, share := range shares {
			highest = max(highest, drawnShare(share))
		}
	}
	steps := []float64{0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2}
	step := steps[slices.IndexFunc(steps, func(step float64) bool { return step*maxSteps >= highest })]
	count := max(1, math.Ceil(highest/step))
	a := shareAxis{top: count * step}
	for i := 0.0; i <= count; i++ {
		a.Grid = append(a.Grid, mark{a.y(i * step), strconv.FormatFloat(tenths(100*i*step), 'f', -1, 64) + "%"})
	}
	return a
}

func (a shareAxis) y(share float64) float64 {
	return tenths(sharesBottom - share/a.top*(sharesBottom-sharesTop))
}

// drawnShare keeps a share between 0 and 1, which negative weights could take it beyond.
func drawnShare(s tally.Share) float64 {
	if s.Whole <= 0 {
		return 0
	}
	return max(0, min(s.Part/s.Whole, 1))
}

// A shareChart is a block with a line for each entry of the legend.
type shareChart struct {
	Title string
	periodAxis
	shareAxis
	Lines []chartLine
}

type chartLine struct {
	lineStyle
	Path, Markers string
}

func newShareChart(title string, lines [][]tally.Share, x periodAxis, y shareAxis) shareChart {
	c := shareChart{Title: title, periodAxis: x, shareAxis: y}
	for nth, shares := range slices.Backward(lines) { // The first line is drawn last, and so lies on top.
		c.addLine(shares, nth, len(lines))
	}
	return c
}

// addLine draws the nth of so many lines.
func (c *shareChart) addLine(shares []tally.Share, nth, lines int) {
	const allMarkedUpTo, markersPerLine = 12, 6
	hasShare := func(i int) bool { return 0 <= i && i < len(shares) && shares[i].Whole > 0 }
	// Where periods are many, the lines take turns to have a marker, so that coinciding lines all show.
	stride := 1
	if len(shares) > allMarkedUpTo {
		stride = max(lines, len(shares)/markersPerLine)
	}
	var path, markers strings.Builder
	for i, share := range shares {
		if !hasShare(i) {
			continue
		}
		x, y, command := c.x(float64(i)), c.y(drawnShare(share)), "M"
		if hasShare(i - 1) {
			command = "L"
		}
		fmt.Fprintf(&path, "%s%g %g", command, x, y)
		if !hasShare(i+1) || i%stride == nth*stride/lines {
			fmt.Fprintf(&markers, "M%g %g%s", x, y, lineStyles[nth].Marker)
		}
	}
	c.Lines = append(c.Lines, chartLine{lineStyles[nth], path.String(), markers.String()})
}

// A denominatorChart is a block that shows how many of the sites are known in each period.
type denominatorChart struct {
	periodAxis
	Sites                   int64
	Last                    tally.Period // in which a site is known
	KnownArea, UnusableLine string
}

func newDenominatorChart(s *tally.Series, x periodAxis) denominatorChart {
	height := func(sites int64) float64 {
		return tenths(knownBottom - fraction(sites, s.Sites)*(knownBottom-knownTop))
	}
	var known, unusable strings.Builder
	// Each period is a step that reaches half-way to its neighbours.
	left := plotLeft
	for i, period := range s.Periods {
		right := plotRight
		if i < len(s.Periods)-1 {
			right = x.x(float64(i) + 0.5)
		}
		fmt.Fprintf(&known, "L%g %gH%g", left, height(period.Known), right)
		fmt.Fprintf(&unusable, "L%g %gH%g", left, height(period.Unusable), right)
		left = right
	}
	return denominatorChart{
		periodAxis: x, Sites: s.Sites, Last: s.Periods[s.Last], UnusableLine: "M" + unusable.String()[1:],
		KnownArea: fmt.Sprintf("M%g %g%sV%gz", plotLeft, knownBottom, &known, knownBottom),
	}
}
