package trend

import (
	"cmp"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/tally"
)

// A plottedLine is a line of a figure, with where its points come from.
type plottedLine struct {
	*tally.Line
	segment *segment
	column  int
}

// agentTotals returns the current totals of each column, over all sites.
func (t *runningTotals) agentTotals() []tally.AgentTotals {
	all := t.segments[0]
	totals := make([]tally.AgentTotals, len(t.columns.names))
	for column, c := range all.all.columns {
		totals[column] = tally.AgentTotals{
			Blocking: c.Blocking, Most: c.most, Naming: c.naming, Reserving: c.reserving,
			AllWeight: c.allWeight.float(), PanelAll: all.panel.columns[column].All,
		}
	}
	return totals
}

// rankColumns returns the sets and then the agents, each with the most blocked first.
func (c *agentColumns) rankColumns(totals []tally.AgentTotals) []int {
	columns := make([]int, len(c.names))
	for i := range columns {
		columns[i] = i
	}
	mostBlockedFirst := func(a, b int) int { return cmp.Compare(totals[b].All, totals[a].All) }
	agents, sets := columns[:len(c.agents)], columns[len(c.agents):]
	slices.SortStableFunc(agents, mostBlockedFirst)
	slices.SortStableFunc(sets, mostBlockedFirst)
	return slices.Concat(sets, agents)
}

// chooseLines gives the series its lines, with no points yet: the lead and the first of the ranked
// agents, and for each segmentation its first segments.
func (t *runningTotals) chooseLines(series *tally.Series) (lines []plottedLine) {
	plot := func(name string, s *segment, column int) *tally.Line {
		lines = append(lines, plottedLine{&tally.Line{Name: name}, s, column})
		return lines[len(lines)-1].Line
	}
	all, lead := t.segments[0], t.columns.lead
	series.Lines = []*tally.Line{plot(t.columns.names[lead], all, lead)}
	for _, column := range series.Ranked {
		if column != lead && len(series.Lines) < tally.MaxLines {
			series.Lines = append(series.Lines, plot(t.columns.names[column], all, column))
		}
	}
	for by, name := range t.by.names {
		segments := t.segmentsBy(by)
		figure := tally.SegmentLines{By: name, Segments: len(segments), Lines: []*tally.Line{plot(allSites, all, lead)}}
		for _, s := range segments[:min(len(segments), tally.MaxLines-1)] {
			figure.Lines = append(figure.Lines, plot(s.name, s, lead))
		}
		series.BySegment = append(series.BySegment, figure)
	}
	return lines
}

// addPoint adds the current totals to the line, as its next period.
func (l plottedLine) addPoint() {
	all, panel := l.segment.all, l.segment.panel
	ofAll, ofPanel := &all.columns[l.column], &panel.columns[l.column]
	l.Sites = append(l.Sites, tally.Point{
		Known: tally.Share{Part: float64(ofAll.All), Whole: float64(all.known)},
		Panel: tally.Share{Part: float64(ofPanel.All), Whole: float64(panel.sites)},
	})
	l.Weights = append(l.Weights, tally.Point{
		Known: tally.Share{Part: ofAll.allWeight.float(), Whole: all.knownWeight.float()},
		Panel: tally.Share{Part: ofPanel.allWeight.float(), Whole: panel.weight.float()},
	})
}
