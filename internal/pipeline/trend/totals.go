package trend

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/report"
)

// A segment is some sites, with their totals in the current period.
type segment struct {
	bucket
	name string
	// panel has the totals of its sites that are known in both the first and the last period in which any is.
	all, panel *counts
}

// runningTotals add up the differences of all tasks, a period at a time.
type runningTotals struct {
	*settings
	differences *work.StreamReader
	known       span       // the periods from the first to the last in which any site is known
	segments    []*segment // in the order of their rows, that of all sites first
	byBucket    map[bucket]*segment
	err         error
}

// newRunningTotals reads the population. That comes before all periods, and names every segment.
func newRunningTotals(s *settings, differences *work.StreamReader, known span) (*runningTotals, error) {
	t := &runningTotals{settings: s, differences: differences, known: known, byBucket: map[bucket]*segment{}}
	t.of(bucket{}).name = allSites
	for _, b := range s.by.rankBuckets() {
		t.of(b)
	}
	err := t.advanceTo(always)
	s.by.nameSegments(t.segments[1:])
	return t, err
}

func (t *runningTotals) of(b bucket) *segment {
	s := t.byBucket[b]
	if s == nil {
		columns := len(t.columns.names)
		s = &segment{bucket: b, all: newCounts(columns), panel: newCounts(columns)}
		t.byBucket[b], t.segments = s, append(t.segments, s)
		t.err = cmp.Or(t.err, checkRows(1, columns, len(t.segments)))
	}
	return s
}

// advanceTo makes the totals those of a period.
func (t *runningTotals) advanceTo(p period) error {
	last, d := p.key(), t.differences
	for ; t.err == nil && d.More() && bytes.Compare(d.Record().Group, last) <= 0; d.Advance() {
		t.add(d.Record().Value)
	}
	return cmp.Or(t.err, d.Err())
}

func (t *runningTotals) add(value []byte) {
	d := record.NewDecoder(value)
	of := decodeCohort(&d)
	buckets := t.by.segmentsOf(of.bucket)
	if of.bucket.by == 0 {
		buckets = append(buckets, bucket{})
	}
	for _, b := range buckets {
		t.of(b).all.addEncoded(d)
		if of.known.from <= t.known.from && of.known.until >= t.known.until && of.known.from < of.known.until {
			t.of(b).panel.addEncoded(d)
		}
	}
}

// writeRows writes the current totals as the rows of a period.
func (t *runningTotals) writeRows(periodName string, write func(*report.TrendPoint) error) error {
	var row report.TrendPoint
	for column, agent := range t.columns.names {
		for _, segment := range t.segments {
			c := segment.all
			ofAgent := &c.columns[column]
			row = report.TrendPoint{
				Period: periodName, Agent: agent, Segment: segment.name, Sites: c.sites, SitesKnown: c.known,
				SitesBlockingAll: ofAgent.All, SitesBlockingAllByName: ofAgent.AllByName,
				SitesBlockingSome: ofAgent.Some,
				PanelSites:        segment.panel.sites, PanelBlockingAll: segment.panel.columns[column].All,
				SitesNaming: ofAgent.naming, SitesBlockingMost: ofAgent.most, SitesReserving: ofAgent.reserving,
			}
			if t.isWeighted {
				row.Weight, row.WeightKnown = report.Some(c.weight.float()), report.Some(c.knownWeight.float())
				row.WeightBlockingAll = report.Some(ofAgent.allWeight.float())
			}
			if err := write(&row); err != nil {
				return err
			}
		}
	}
	return nil
}

// segmentsBy returns those of one segmentation: the ranks in order, and others with the largest first.
func (t *runningTotals) segmentsBy(by int) []*segment {
	segments := slices.DeleteFunc(slices.Clone(t.segments[1:]), func(s *segment) bool { return s.by != by })
	if t.by.names[by] != byRank {
		slices.SortStableFunc(segments, func(a, b *segment) int { return cmp.Compare(b.all.sites, a.all.sites) })
	}
	return segments
}
