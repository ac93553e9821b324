package resolve

import (
	"encoding/binary"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// A lookup is one way to find the next record of a trail.
type lookup uint8

// A trail tries the lookups that suit it in this order, until one finds a record.
const (
	// A request's response:
	responseByID lookup = iota
	responseByConcurrentTo
	// A redirect's target:
	target
	// A revisit's original:
	sameURLAndDigest
	sameDigest
	referredByID
	referredByURL
	previousBody

	lookupCount
)

// A subject is the values by which a record is looked up. Those that a lookup
// does not use are zero.
type subject struct {
	origin []byte // its key
	path   string
	hash   record.Hash
}

func (l lookup) appendKey(key []byte, s subject) []byte {
	key = append(append(append(key, byte(l)), s.origin...), 0)
	return weburl.AppendPathKey(binary.BigEndian.AppendUint64(key, uint64(s.hash)), s.path)
}

// offeredBy returns the subject under which a capture answers the lookup, if it does.
func (l lookup) offeredBy(origin []byte, c *record.Capture) (subject, bool) {
	isOriginal := c.Type == ingest.Response || c.Type == ingest.Resource
	// A revisit of the identical-digest profile stands for a body, one step further on.
	leadsToBody := isOriginal || (c.Type == ingest.Revisit && !c.NotModified && c.Digest != 0)
	switch l {
	case responseByID:
		return subject{origin: origin, hash: c.ID}, c.ID != 0 && c.Type != ingest.Request
	case responseByConcurrentTo:
		return subject{origin: origin, hash: c.ConcurrentTo}, c.ConcurrentTo != 0 && c.Type != ingest.Request
	case target:
		return subject{origin: origin, path: c.Path}, !c.Time.IsZero()
	case sameURLAndDigest:
		return subject{origin, c.Path, c.Digest}, isOriginal && c.Digest != 0
	case sameDigest:
		return subject{hash: c.Digest}, isOriginal && c.Digest != 0 && record.HasRules(c.Status)
	case referredByID:
		return subject{hash: c.ID}, c.ID != 0 && c.Type != ingest.Request
	case referredByURL:
		return subject{origin: origin, path: c.Path}, leadsToBody && !c.Time.IsZero()
	}
	return subject{origin: origin, path: c.Path}, leadsToBody && !c.Time.IsZero() && (c.Status == 0 || record.HasRules(c.Status))
}

// askedBy returns what the exchange would look for, and near which order, if the lookup suits it.
func (l lookup) askedBy(e *record.Exchange) (s subject, order uint64, ok bool) {
	u, _ := weburl.Parse(e.URL)
	at := e.Time
	switch isRequest, isRevisit := e.Type == ingest.Request, e.NeedsOriginal(); l {
	case responseByID:
		s, ok = subject{hash: e.ConcurrentTo}, isRequest && e.ConcurrentTo != 0
	case responseByConcurrentTo:
		s, ok = subject{hash: e.ID}, isRequest && e.ID != 0
	case target:
		u, ok = u.Resolve(e.Location)
		s, ok = subject{path: u.Path}, ok && e.IsRedirect() && !at.IsZero()
	case sameURLAndDigest:
		s, ok = subject{path: u.Path, hash: e.Digest}, isRevisit && e.Digest != 0 && !e.NotModified
	case sameDigest:
		// A not-modified revisit often has the digest of its own empty payload.
		return subject{hash: e.Digest}, record.OrderOf(at), isRevisit && e.Digest != 0 && !e.NotModified
	case referredByID:
		return subject{hash: e.RefersTo}, record.OrderOf(at), isRevisit && e.RefersTo != 0
	case referredByURL:
		if referred, named := weburl.Parse(e.RefersToURL); named {
			u = referred
		}
		s, at, ok = subject{path: u.Path}, e.RefersToTime, isRevisit && !e.RefersToTime.IsZero()
	case previousBody:
		s, ok = subject{path: u.Path}, isRevisit && e.NotModified && !at.IsZero()
	}
	s.origin = u.AppendKey([]byte{})
	return s, record.OrderOf(at), ok
}

const second = 1_000_000 // in orders

// distance returns how poor a match the candidate is, or false if it is none.
// A redirect's target is fetched after it, so the later of two is the better.
func (l lookup) distance(wanted uint64, c *record.Exchange, maxAge uint64) (uint64, bool) {
	order := record.OrderOf(c.Time)
	gap := min(max(order, wanted)-min(order, wanted), 1<<60)
	distance := 2 * gap
	if order < wanted {
		distance++
	}
	switch l {
	case target:
		return distance, gap/second <= maxAge/second
	case referredByURL:
		return distance, gap < second
	case previousBody:
		return distance, order <= wanted
	}
	if c.Fault != "" || c.BodyFault != "" || (c.Unread && c.Cut) {
		distance += 1 << 62 // any whole copy is better
	}
	return distance, true
}
