package ingest

import (
	"errors"
	"io"
	"net/http"

	"github.com/robotsaudit/robotsaudit/ingest/internal/httpmsg"
	"github.com/robotsaudit/robotsaudit/ingest/internal/record"
	"github.com/robotsaudit/robotsaudit/ingest/internal/stream"
)

// A messageCheck is what reading an HTTP message showed about whether it is whole. The length that a
// message states is often wrong, so it counts only when the record's own length is uncertain too.
type messageCheck struct {
	headSize, bodySize int64 // bodySize is -1 if not stated
	endSeen            bool  // chunking or compression marked the body's end
	headTooLong        bool
	isRobots           bool
	isZeroed           bool // a robots.txt that no checksum covers has a run of zeros
}

// isBodyWhole reports whether the body is complete, given how its record ended.
func (l messageCheck) isBodyWhole(e record.Ending) bool {
	confirmed := l.endSeen || l.headSize+l.bodySize == e.Size && l.bodySize >= 0
	switch e.Confidence {
	case record.Sure:
		return true
	case record.Likely:
		return confirmed || l.bodySize < 0
	case record.Doubtful:
		return confirmed
	}
	return false
}

// A countingPayload counts the bytes that Keep reads, as an estimate of the memory that its result holds.
type countingPayload struct {
	httpmsg.Payload
	size      int
	last      byte
	ended     bool // Keep has read all of it
	findZeros bool // set only where no checksum covers the bytes
	zeros     stream.ZeroRunFinder
	archive   *archive // is told of the first Read
}

func (p *countingPayload) Read(b []byte) (int, error) {
	if p.archive != nil {
		p.archive.startHashing()
		p.archive = nil
	}
	n, err := p.Payload.Read(b)
	p.size += n
	p.ended = err != nil
	if n > 0 {
		p.last = b[n-1]
	}
	if p.findZeros {
		p.zeros.Add(b[:n], err != nil)
	}
	return n, err
}

// Unchecked returns the payload, for a Keep that reads it without keeping it. The record's digest is then not
// computed on its account.
func (p *countingPayload) Unchecked() io.Reader { return &p.Payload }

// startHashing begins the check of the record's WARC-Block-Digest, before any of its payload is consumed.
// To hash every record would be slow, so only those that can decide a verdict are checked:
// a robots.txt, and a record whose whole payload Keep takes, which may be the target of its redirect.
func (a *archive) startHashing() {
	if a.isHashing {
		return
	}
	if hash := a.digest.Start(a.rawHead); hash != nil {
		a.isHashing = true
		a.records.HashRest(hash)
	}
}

// keep offers the payload to Options.Keep, and notes what that reading finds.
func (a *archive) keep(c *Capture, check *messageCheck) {
	a.payload.Reset(&a.records, &a.head)
	a.payload.size, a.payload.last, a.payload.ended, a.payload.zeros = 0, 0, false, stream.ZeroRunFinder{}
	a.payload.findZeros = a.s.Codec() == nil && len(a.head.ContentCodings) == 0
	a.payload.archive = a
	c.Kept = a.opts.Keep(c, a.rawHead[a.head.Start:], &a.payload)
	a.payload.archive = nil
	if !check.isRobots && (!a.payload.ended || c.Kept == nil) {
		a.isHashing = false
		a.records.HashRest(nil)
	}
	if c.Kept != nil {
		a.queue.heldBytes += a.payload.size
	}
	check.endSeen = a.payload.Whole()
	check.isZeroed = a.payload.zeros.Found && c.Status/100 == 2 && check.isRobots
	switch err := a.payload.Err(); {
	case check.isZeroed:
		c.BodyFault = BodyCut
	case c.BodyFault != 0, c.Type == Revisit:
	case err == nil:
		if a.stopsEarly(c) {
			c.BodyFault = BodyCut
		}
	case errors.Is(err, httpmsg.ErrChunking):
		c.BodyFault = BodyInterrupted
	case errors.Is(err, httpmsg.ErrCut):
		c.BodyFault = BodyCut
	default:
		c.BodyFault = BodyUndecodable
	}
}

// stopsEarly reports whether the body that Keep has read looks like a transfer that broke off. A wrong
// Content-Length alone is too common to show that, so the body must also be empty or stop in mid-line.
func (a *archive) stopsEarly(c *Capture) bool {
	p := &a.payload
	return c.Type == Response && c.Status == http.StatusOK && p.ended && !p.NamesCoding() &&
		int64(p.size) < a.head.ContentLength && p.last != '\n' && p.last != '\r'
}
