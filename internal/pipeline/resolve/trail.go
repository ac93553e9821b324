package resolve

import (
	"cmp"
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/report"
)

const (
	maxRedirects = 5
	// maxRecords bounds a trail through revisits that refer to revisits.
	maxRecords = 24
)

// A trail is a fetch that is being followed, or a request in search of its response.
type trail struct {
	hops []report.Hop      // the captures of the fetch so far; none for a request
	used []record.Identity // those, and the originals that they led to
	at   record.Exchange   // the last of the used records
	// status is what a revisit said of itself, which outranks its original's.
	status int
	// digest is what the record just found must have, if it was found by that.
	digest string
	lookup lookup // the one being tried
}

func (t *trail) append(e record.Encoder) record.Encoder {
	e = e.Hops(t.hops).Uint(uint64(len(t.used)))
	for _, id := range t.used {
		e = e.Identity(id)
	}
	return t.at.Append(e.Int(int64(t.status)).Text(t.digest).Uint(uint64(t.lookup)))
}

func decodeTrail(value []byte) *trail {
	d := record.Decoder(slices.Clone(value))
	t := &trail{hops: d.Hops()}
	for range d.Uint() {
		t.used = append(t.used, d.Identity())
	}
	t.status, t.digest, t.lookup = int(d.Int()), d.Text(), lookup(d.Uint())
	t.at = record.DecodeExchange(d)
	return t
}

func (r *resolver) startRequest(value []byte) error {
	t := new(trail)
	t.at.Decode(value, record.Key{})
	return r.ask(t, responseByID)
}

func (r *resolver) startFetch(value []byte) error {
	first := record.DecodeExchange(value)
	return r.advance(&trail{hops: []report.Hop{first.Hop(r.job.InputName)}, used: []record.Identity{first.Identity}, at: first})
}

// advance decides what a trail does at the record that it has reached.
func (r *resolver) advance(t *trail) error {
	lacksBody := record.HasRules(cmp.Or(t.status, t.at.Status)) && t.at.Type != ingest.Revisit && t.at.Fault == "" && !t.at.HasBody
	if t.at.Unread || lacksBody {
		return r.askToReread(t)
	}
	if t.digest != "" && t.at.Fault == "" && t.at.PayloadDigest != t.digest {
		return r.fail(t, analyze.FaultUnresolved) // only their hashes were alike
	}
	if t.status != 0 && t.at.Fault == "" {
		t.at.Status = t.status
	}
	switch {
	case t.at.IsRedirect() && len(t.hops) > maxRedirects:
		return r.fail(t, analyze.FaultTooManyRedirects)
	case !t.at.IsFinal() && len(t.used) >= maxRecords:
		return r.fail(t, analyze.FaultUnresolved)
	case !t.at.IsFinal():
		return r.ask(t, target)
	}
	return r.addFetch(t)
}

// ask makes the trail wait for the first lookup, from this one on, that suits it.
func (r *resolver) ask(t *trail, from lookup) error {
	for t.lookup = from; t.lookup < lookupCount; t.lookup++ {
		if s, order, ok := t.lookup.askedBy(&t.at); ok {
			r.scratch = t.append(r.scratch[:0])
			return r.addLookup(t.lookup, s, order, r.scratch)
		}
	}
	if t.hops == nil {
		return r.addUnanswered(&t.at)
	}
	return r.fail(t, analyze.FaultUnresolved)
}

// answer moves the trail on to the best of the candidates that lie near the order it wanted.
func (r *resolver) answer(t *trail, wanted uint64, candidates []record.Exchange) error {
	var best *record.Exchange
	var bestDistance uint64
	looped := false
	for i := range candidates {
		c := &candidates[i]
		switch distance, ok := t.lookup.distance(wanted, c, r.maxAge); {
		case !ok:
		case t.lookup == previousBody && c.Time.Unix() < t.at.RefersToTime.Unix(): // the revisit knows of a newer one
		case t.lookup == target && slices.Contains(t.used, c.Identity):
			looped = true
		case c.Identity != t.at.Identity && (best == nil || distance < bestDistance):
			best, bestDistance = c, distance
		}
	}
	switch {
	case best == nil && looped:
		return r.fail(t, analyze.FaultTooManyRedirects)
	case best == nil:
		return r.ask(t, t.lookup+1)
	case t.hops == nil:
		return nil // the request and that response are one capture
	}
	return r.moveTo(t, best)
}

func (r *resolver) moveTo(t *trail, next *record.Exchange) error {
	t.digest = ""
	if t.lookup == target {
		t.hops, t.status = append(t.hops, next.Hop(r.job.InputName)), 0
		if err := r.addExempt(next); err != nil {
			return err
		}
	} else if record.HasRules(t.at.Status) {
		t.status = t.at.Status
	}
	if t.lookup == sameDigest || t.lookup == sameURLAndDigest {
		t.digest = t.at.PayloadDigest
	}
	t.at, t.used = *next, append(t.used, next.Identity)
	return r.advance(t)
}

func (r *resolver) fail(t *trail, fault analyze.Fault) error {
	t.at.Fault = fault
	return r.addFetch(t)
}

// faultOfUnanswered tells an outage from a response that may merely be missing here.
func (r *resolver) faultOfUnanswered(request *record.Exchange) analyze.Fault {
	switch {
	case r.inputs[request.Input].Lost:
		return analyze.FaultLostRecord
	case request.AtFileEdge, request.ConcurrentTo != 0: // the latter names a response, so there was one
		return analyze.FaultUnresolved
	}
	return analyze.FaultNoResponse
}
