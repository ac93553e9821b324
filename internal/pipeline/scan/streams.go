package scan

import (
	"cmp"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/signals"
	"github.com/robotsaudit/robotsaudit/internal/sitelist"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// A Stream is one of the sorted sequences of records that the scan writes.
type Stream int

// The streams.
const (
	Captures  Stream = iota
	Listed           // the captures that are rows of tables, kept apart because they are never hops
	Unclaimed        // the captures of unknown clients that --crawler may name: see Result.NamedClient
	Robots
	Problems
	Answers // the exchanges of Robots, without their bodies
	// Pending has the answers for /robots.txt and tdmrep.json that are revisits, and under the origins
	// of their targets those that redirect.
	Pending
	Requests // the requests whose response the reader did not find near them
	Siblings // copies of the fetches, under the keys of their hosts: see record.SiblingWriter
	Hosts    // the keys of the hosts that have captures, and of their other forms
	Layout   // where the records of the archives that a filter copies lie, by input: see record.Placed

	streamCount
)

// memoryDivisors give each stream its part of a unit's memory. They leave about half to the reader and the
// garbage collector, since a unit fills only one of the first three unless it mixes kinds of input.
var memoryDivisors = [streamCount]int64{
	Captures: 4, Listed: 4, Unclaimed: 4, Robots: 8, Problems: 64, Pending: 32,
	Answers: 32, Requests: 64, Siblings: 32, Hosts: 64, Layout: 32,
}

// streams sort one unit's records into sorted files.
type streams struct {
	sorters        [streamCount]*spill.Sorter
	urls           weburl.Parser
	sample         Sample
	pendingFetches int64
	origin         weburl.Origin // of the next records
	key            []byte        // of that origin
	value          record.Encoder
	siblings       *record.SiblingWriter // nil if the plan needs none

	sites         *sitelist.Set // of --sites
	hasListedSite bool
	names         record.Names
}

// setOrigin sets the origin under which the next records are added.
func (s *streams) setOrigin(origin weburl.Origin) {
	if origin != s.origin {
		s.origin = origin
		s.key = origin.AppendKey(s.key[:0])
		s.hasListedSite = s.hasListedSite || s.sites.Covers(origin)
	}
}

// add adds a record under the current origin. The value should be appended to s.value[:0], whose memory is reused.
func (s *streams) add(to Stream, order uint64, value record.Encoder) error {
	s.value = value
	return s.sorters[to].Add(s.key, order, value)
}

func (s *scanner) addCapture(c *record.Capture, order uint64) error {
	s.addToSample(c.URL, c.Time, c.Offset.Value, captureCost)
	value := c.Append(s.value[:0], record.Key{Origin: s.origin.PrefixOf(c.URL), Order: order})
	switch {
	case c.Client == "" && len(s.job.Plan.Crawlers) > 0:
		return s.add(Unclaimed, order, value)
	case c.Type == ingest.Listed:
		return s.add(Listed, order, value)
	}
	return s.add(Captures, order, value)
}

func (s *streams) addPage(p *record.Page, path string) error {
	return s.add(Captures, record.PageOrder(path), p.Append(s.value[:0]))
}

func (s *scanner) addExchange(e *record.Exchange) error {
	order := record.OrderOf(e.Time)
	err := s.add(Robots, order, e.Append(s.value[:0]))
	if err == nil && e.Path == signals.TDMRepPath && e.IsFinal() {
		err = s.job.LendTDMRep(s.sorters[Robots], s.origin, order, s.value)
	}
	if err != nil {
		return err
	}
	answer := record.WithoutBody(s.value)
	if err := s.sorters[Answers].Add(s.key, order, answer); err != nil {
		return err
	}
	if e.IsRobots() {
		s.addToSample(e.URL, e.Time, e.Offset.Value, fetchCost)
	}
	switch {
	case !e.IsFinal() && (e.IsRobots() || e.Path == signals.TDMRepPath):
		s.pendingFetches++
		target, _ := weburl.Parse(cmp.Or(e.Redirect, e.URL))
		return s.sorters[Pending].Add(target.AppendKey(nil), order, answer)
	case e.IsRobots() && s.siblings != nil:
		return s.siblings.Write(s.origin, new(e.AsFetch(s.names)))
	}
	return nil
}

func (s *streams) addFetch(f *record.Fetch) error {
	s.addToSample(s.origin.Host, f.Time, f.Place.Offset.Value, fetchCost)
	if s.siblings != nil && s.siblings.BySite {
		return s.siblings.Write(s.origin, f) // Only the resolve stage reads Robots then, and it needs only exchanges.
	}
	if err := s.add(Robots, f.Order(), f.Append(s.value[:0])); err != nil || s.siblings == nil {
		return err
	}
	return s.siblings.Write(s.origin, f)
}

// addSupplied adds a fetch that was not read from an archive's records. One that was given for a bare
// host, and so has AnyScheme set, is added for http too if the origin is https.
func (s *scanner) addSupplied(origin weburl.Origin, f *record.Fetch) error {
	f.Start.Input = s.next.Input
	s.setOrigin(origin)
	if err := s.addFetch(f); err != nil || !f.AnyScheme || origin.Scheme != "https" {
		return err
	}
	origin.Scheme = "http"
	s.setOrigin(origin)
	return s.addFetch(f)
}

// addToSample hashes only what a record has however its input was cut into pieces.
func (s *streams) addToSample(url string, at time.Time, offset, cost int64) {
	const mix = 0x9E3779B97F4A7C15 // spreads nearby times and offsets over all bits
	timeAndPlace := record.OrderOf(at) + uint64(offset)
	s.sample.offer(s.key, xxhash.Sum64String(url)^(timeAndPlace*mix), cost)
}
