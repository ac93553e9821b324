package trend

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/render"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// runningTotals add up the differences of all tasks, a period at a time.
type runningTotals struct {
	*settings
	differences *work.StreamReader
	isWeighted  bool
	segments    []string // in the order of their rows
	bySegment   map[string]*counts
}

// newRunningTotals reads the population. That comes before all periods, and names every segment.
func newRunningTotals(s *settings, differences *work.StreamReader, isWeighted bool) (*runningTotals, error) {
	t := &runningTotals{settings: s, differences: differences, isWeighted: isWeighted, bySegment: map[string]*counts{}}
	for _, segment := range s.by.fixedSegments() {
		t.of(segment)
	}
	fixed := len(t.segments)
	err := t.advanceTo(always)
	slices.Sort(t.segments[fixed:])
	return t, err
}

func (t *runningTotals) of(segment string) *counts {
	c := t.bySegment[segment]
	if c == nil {
		c = newCounts(len(t.columns.names))
		t.bySegment[segment] = c
		t.segments = append(t.segments, segment)
	}
	return c
}

// advanceTo makes the totals those of a period.
func (t *runningTotals) advanceTo(p period) error {
	last := p.key()
	for {
		key, more := work.LowestKey(t.differences)
		if !more || bytes.Compare(key, last) > 0 {
			return t.differences.Err()
		}
		t.differences.Take(bytes.Clone(key), t.add)
	}
}

func (t *runningTotals) add(value []byte) {
	d := record.Decoder(value)
	for _, segment := range t.by.segmentsOf(d.Text()) {
		t.of(segment).addEncoded(d)
	}
}

// writeRows writes the current totals as the rows of a period.
func (t *runningTotals) writeRows(periodName string, write func(*report.TrendPoint) error) error {
	var row report.TrendPoint
	for column, agent := range t.columns.names {
		for _, segment := range t.segments {
			c := t.bySegment[segment]
			blocking := &c.columns[column]
			row = report.TrendPoint{
				Period: periodName, Agent: agent, Segment: segment, Sites: c.sites, SitesKnown: c.known,
				SitesBlockingAll: blocking.All, SitesBlockingAllByName: blocking.AllByName,
				SitesBlockingSome: blocking.Some,
			}
			if t.isWeighted {
				row.Weight, row.WeightKnown = report.Some(c.weight.float()), report.Some(c.knownWeight.float())
				row.WeightBlockingAll = report.Some(blocking.allWeight.float())
			}
			if err := write(&row); err != nil {
				return err
			}
		}
	}
	return nil
}

// chartedSegments returns allSites and the segments that the report draws: the first ranks, or else the largest.
func (t *runningTotals) chartedSegments() (charted []tally.TrendSegment) {
	names := slices.Clone(t.segments)
	if t.by.ranks == nil {
		slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(t.of(b).sites, t.of(a).sites) })
	}
	for _, name := range names[:min(len(names), render.MaxTrendLines)] {
		charted = append(charted, tally.TrendSegment{Name: name, Sites: t.of(name).sites})
	}
	return charted
}

// chart adds the current totals to the segments, as their next period.
func (t *runningTotals) chart(segments []tally.TrendSegment) {
	for i := range segments {
		c := t.of(segments[i].Name)
		totals := tally.TrendTotals{Known: c.known, Unusable: c.unusable, KnownWeight: c.knownWeight.float()}
		for _, blocking := range c.columns {
			totals.Agents = append(totals.Agents,
				tally.TrendBlocking{Blocking: blocking.Blocking, AllWeight: blocking.allWeight.float()})
		}
		segments[i].Periods = append(segments[i].Periods, totals)
	}
}
