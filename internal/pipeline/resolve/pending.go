package resolve

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/signals"
	"github.com/robotsaudit/robotsaudit/report"
)

const (
	maxRedirects = 5
	// maxRecords ends a fetch whose revisits refer to one another.
	maxRecords = 24
)

// A pendingFetch is a fetch that has not reached its last record. With no hops,
// it is a request whose response is being looked for.
type pendingFetch struct {
	// first is the record of the request for /robots.txt, which is decoded only when the fetch is finished.
	first      []byte
	isOfTDMRep bool              // it began at a tdmrep.json, which may redirect or be a revisit as a robots.txt may
	hops       []report.Hop      // the redirect chain so far
	used       []record.Identity // the hops, and the originals that revisits led to
	current    record.Exchange   // the last of the used records
	lookup     lookup            // the one being tried for the next record
	// revisitStatus is a revisit's own status, which counts instead of its original's.
	revisitStatus int
	// wantDigest is set if current was found by the hash of this digest, which it must then have.
	wantDigest string
}

func (f *pendingFetch) isRequest() bool { return len(f.hops) == 0 }

func (f *pendingFetch) append(e record.Encoder) record.Encoder {
	e = e.Bytes(f.first).Flags(f.isOfTDMRep)
	e = e.Hops(f.hops).Uint(uint64(len(f.used)))
	for _, id := range f.used {
		e = e.Identity(id)
	}
	e = e.Int(int64(f.revisitStatus)).Text(f.wantDigest).Uint(uint64(f.lookup))
	return f.current.Append(e)
}

// decode reads a record into f, whose memory it reuses. f then refers to the value.
func (f *pendingFetch) decode(value []byte) {
	d := record.NewDecoder(value)
	f.first = d.Bytes()
	d.Flags(&f.isOfTDMRep)
	f.hops, f.used = d.Hops(), f.used[:0]
	for range d.Uint() {
		f.used = append(f.used, d.Identity())
	}
	f.revisitStatus, f.wantDigest, f.lookup = int(d.Int()), d.Text(), lookup(d.Uint())
	f.current.DecodeWhole(d.Rest())
}

func (r *resolver) startRequest(value []byte) error {
	f := &r.fetch
	*f = pendingFetch{}
	f.current.Decode(value, record.Key{})
	return r.tryLookups(f, responseByID)
}

func (r *resolver) startFetch(value []byte) error {
	f := &r.fetch
	f.current.DecodeWhole(value)
	f.first, f.isOfTDMRep = value, f.current.Path == signals.TDMRepPath
	f.hops, f.used = append(f.hops[:0], f.current.Hop(r.job.InputName)), append(f.used[:0], f.current.Identity)
	f.revisitStatus, f.wantDigest = 0, ""
	return r.advance(f)
}

// advance finishes the fetch at its current record, or puts it into the next round.
func (r *resolver) advance(f *pendingFetch) error {
	current := &f.current
	intact := current.Fault == ""
	status := cmp.Or(f.revisitStatus, current.Status)
	needsBody := intact && current.Type != ingest.Revisit && record.HasRules(status)
	if current.Unread || (needsBody && !current.HasBody) {
		return r.addReread(f)
	}
	if intact && f.wantDigest != "" && current.PayloadDigest != f.wantDigest {
		return r.fail(f, analyze.FaultUnresolved) // two digests had the same hash
	}
	if intact {
		current.Status = status
	}
	switch {
	case current.IsFinal() && intact && current.BodyApart:
		f.lookup = ownBody
		return r.addLookup(f, criteria{origin: r.originKey(current.URL), id: current.Identity}, 0)
	case current.IsFinal():
		return r.emitFetch(f)
	case current.IsRedirect() && len(f.hops) > maxRedirects:
		return r.fail(f, analyze.FaultTooManyRedirects)
	case len(f.used) >= maxRecords:
		return r.fail(f, analyze.FaultUnresolved)
	}
	current.Body = nil // The answer lies further on, and many fetches may pass through this record.
	return r.tryLookups(f, redirectTarget)
}

// tryLookups puts the fetch into the next round with the first lookup that
// applies to it, beginning at first. If none does, the fetch ends without an answer.
func (r *resolver) tryLookups(f *pendingFetch, first lookup) error {
	for l := first; l < ownBody; l++ {
		if want, order, ok := l.wantedBy(&f.current, r.origin); ok {
			f.lookup = l
			return r.addLookup(f, want, order)
		}
	}
	if f.isRequest() {
		return r.emitUnanswered(&f.current)
	}
	return r.fail(f, analyze.FaultUnresolved)
}

// choose moves the fetch to the best of the candidates that its lookup found near the wanted order.
func (r *resolver) choose(f *pendingFetch, wanted uint64, candidates []record.Exchange) error {
	if f.lookup == ownBody {
		if len(candidates) == 0 {
			return r.job.Unusable(fmt.Errorf("the work files lack the body of %.200q", f.current.URL))
		}
		f.current.Body, f.current.BodyApart = candidates[0].Body, false
		return r.emitFetch(f)
	}
	var best *record.Exchange
	var bestDistance uint64
	loops := false
	for i := range candidates {
		candidate := &candidates[i]
		distance, suits := f.lookup.distance(&f.current, wanted, candidate, r.maxAge)
		switch {
		case !suits:
		case f.lookup == redirectTarget && slices.Contains(f.used, candidate.Identity):
			loops = true
		case candidate.Identity != f.current.Identity && (best == nil || distance < bestDistance):
			best, bestDistance = candidate, distance
		}
	}
	switch {
	case best == nil && loops:
		return r.fail(f, analyze.FaultTooManyRedirects)
	case best == nil:
		return r.tryLookups(f, f.lookup+1)
	case f.isRequest():
		return nil // a request and its response are one capture, which the scan has emitted
	}
	return r.moveTo(f, best)
}

// moveTo makes next the current record: a new hop after a redirect, or the original of a revisit.
func (r *resolver) moveTo(f *pendingFetch, next *record.Exchange) error {
	if f.lookup == redirectTarget {
		f.hops = append(f.hops, next.Hop(r.job.InputName))
		f.revisitStatus = 0
		if err := r.emitHop(f, next); err != nil {
			return err
		}
	} else if record.HasRules(f.current.Status) {
		f.revisitStatus = f.current.Status
	}
	f.wantDigest = ""
	if f.lookup == sameDigest || f.lookup == sameURLAndDigest {
		f.wantDigest = f.current.PayloadDigest
	}
	f.current = *next
	f.used = append(f.used, next.Identity)
	return r.advance(f)
}

func (r *resolver) fail(f *pendingFetch, fault analyze.Fault) error {
	f.current.Fault = fault
	return r.emitFetch(f)
}
