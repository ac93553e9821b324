package resolve

import (
	"encoding/binary"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// A lookup is one way to find the next record of a pending fetch.
type lookup uint8

// A fetch tries the lookups that apply to it in this order, until one finds a record.
const (
	// These find a request's response.
	responseByID           lookup = iota // the request's WARC-Concurrent-To names it
	responseByConcurrentTo               // its WARC-Concurrent-To names the request

	redirectTarget

	// These find a revisit's original.
	sameURLAndDigest
	sameDigest
	referredByID  // WARC-Refers-To names it
	referredByURL // WARC-Refers-To-Target-URI and WARC-Refers-To-Date name it
	previousBody  // the last body of the same URL, for a revisit that says "not modified"

	// ownBody finds, in the robots stream, the record that a finished fetch has met without its body.
	ownBody

	lookupCount
)

// spansOrigins reports whether the lookup finds records in any origin.
func (l lookup) spansOrigins() bool { return l == sameDigest || l == referredByID }

// criteria are the values that a lookup matches. Those that it does not use are zero.
type criteria struct {
	origin []byte // the origin's key
	path   string
	hash   record.Hash // of an ID or a digest
	id     record.Identity
}

// appendKey appends the key on which fetches and candidates are joined: the
// lookup, the origin, a zero byte, the hash and the path.
func (l lookup) appendKey(key []byte, c criteria) []byte {
	key = append(key, byte(l))
	key = append(key, c.origin...)
	key = append(key, 0)
	if l == ownBody { // These sort as the records lie in the inputs, however those were cut into pieces.
		key = binary.BigEndian.AppendUint32(key, uint32(c.id.Input))
		key = binary.BigEndian.AppendUint32(key, uint32(c.id.Piece))
		return binary.BigEndian.AppendUint64(key, uint64(c.id.Ordinal))
	}
	key = binary.BigEndian.AppendUint64(key, uint64(c.hash))
	return weburl.AppendPathKey(key, c.path)
}

// appendTieBreak extends a candidate's key for a lookup that spans origins, so
// that candidates sort by time, source and origin. Otherwise those with the same
// time would stay in the order of their sorted files, which depends on the memory budget.
func appendTieBreak(key []byte, order uint64, from source, origin []byte) []byte {
	key = binary.BigEndian.AppendUint64(key, order)
	key = append(key, byte(from))
	return append(key, origin...)
}

// trimTieBreak returns a candidate's key without what appendTieBreak added.
func trimTieBreak(key []byte) []byte {
	if lookup(key[0]).spansOrigins() {
		return key[:1+1+8] // the lookup, the zero byte and the hash
	}
	return key
}

// metBy returns the criteria under which the lookup finds a capture, or false if it never does.
func (l lookup) metBy(origin []byte, c *record.Capture) (criteria, bool) {
	isOriginal := c.Type == ingest.Response || c.Type == ingest.Resource
	// A revisit with the digest of a body leads to that body in one more step.
	leadsToBody := isOriginal || (c.Type == ingest.Revisit && !c.NotModified && c.Digest != 0)
	url, hasTime := criteria{origin: origin, path: c.Path}, !c.Time.IsZero()
	switch l {
	case responseByID:
		return criteria{origin: origin, hash: c.ID}, c.ID != 0 && c.Type != ingest.Request
	case responseByConcurrentTo:
		return criteria{origin: origin, hash: c.ConcurrentTo}, c.ConcurrentTo != 0 && c.Type != ingest.Request
	case redirectTarget:
		return url, hasTime
	case sameURLAndDigest:
		return criteria{origin: origin, path: c.Path, hash: c.Digest}, isOriginal && c.Digest != 0
	case sameDigest:
		return criteria{hash: c.Digest}, isOriginal && c.Digest != 0 && record.HasRules(c.Status)
	case referredByID:
		return criteria{hash: c.ID}, c.ID != 0 && c.Type != ingest.Request
	case referredByURL:
		return url, leadsToBody && hasTime
	case ownBody:
		return criteria{origin: origin, id: c.Identity}, true
	default: // previousBody
		return url, leadsToBody && hasTime && (c.Status == 0 || record.HasRules(c.Status))
	}
}

// wantedBy returns what the lookup looks for on behalf of an exchange, and near
// which order. It returns false if the lookup does not apply to the exchange. The origin is put in the buffer.
func (l lookup) wantedBy(e *record.Exchange, buffer []byte) (want criteria, order uint64, ok bool) {
	isRequest, isRevisit := e.Type == ingest.Request, e.NeedsOriginal()
	if l > redirectTarget && !isRevisit {
		return want, 0, false // This spares each redirect that leads nowhere the work below.
	}
	if l == redirectTarget {
		target, ok := weburl.Parse(e.Redirect)
		want = criteria{origin: target.AppendKey(buffer[:0]), path: target.Path}
		return want, record.OrderOf(e.Time), ok && e.IsRedirect() && !e.Time.IsZero()
	}
	url, _ := weburl.Parse(e.URL)
	near := e.Time
	// A not-modified revisit often has the digest of its own empty payload, which is of no use.
	hasDigest := isRevisit && e.Digest != 0 && !e.NotModified
	switch l {
	case responseByID:
		want, ok = criteria{hash: e.ConcurrentTo}, isRequest && e.ConcurrentTo != 0
	case responseByConcurrentTo:
		want, ok = criteria{hash: e.ID}, isRequest && e.ID != 0
	case sameURLAndDigest:
		want, ok = criteria{path: url.Path, hash: e.Digest}, hasDigest
	case sameDigest:
		want, ok = criteria{hash: e.Digest}, hasDigest
	case referredByID:
		want, ok = criteria{hash: e.RefersTo}, isRevisit && e.RefersTo != 0
	case referredByURL:
		if referred, valid := weburl.Parse(e.RefersToURL); valid {
			url = referred
		}
		near = e.RefersToTime
		want, ok = criteria{path: url.Path}, isRevisit && !near.IsZero()
	case previousBody:
		want, ok = criteria{path: url.Path}, isRevisit && e.NotModified && !near.IsZero()
	}
	if !l.spansOrigins() {
		want.origin = url.AppendKey(buffer[:0])
	}
	return want, record.OrderOf(near), ok
}

const (
	second         = 1_000_000 // orders are in microseconds
	maxGap         = 1 << 60   // keeps a distance below damagedPenalty
	damagedPenalty = 1 << 62   // makes any whole copy better than any damaged one
)

// distance returns how poorly a candidate suits an exchange that wants a record
// near that order. It returns false if the candidate does not suit it at all.
func (l lookup) distance(e *record.Exchange, wanted uint64, candidate *record.Exchange, maxAge uint64) (uint64, bool) {
	order := record.OrderOf(candidate.Time)
	gap := min(max(order, wanted)-min(order, wanted), maxGap)
	// A redirect's target is fetched after it, so the later of two at the same gap is better.
	distance := 2 * gap
	if order < wanted {
		distance++
	}
	switch l {
	case redirectTarget:
		return distance, gap/second <= maxAge/second
	case referredByURL:
		return distance, gap < second
	case previousBody:
		// A body from before the date that the revisit refers to had been replaced by then.
		return distance, order <= wanted && candidate.Time.Unix() >= e.RefersToTime.Unix()
	}
	if candidate.Fault != "" || candidate.BodyFault != "" || (candidate.Unread && candidate.Cut) {
		distance += damagedPenalty
	}
	return distance, true
}
