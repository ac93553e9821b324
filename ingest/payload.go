package ingest

import (
	"errors"

	"github.com/robotsaudit/robotsaudit/ingest/internal/httpmsg"
	"github.com/robotsaudit/robotsaudit/ingest/internal/record"
	"github.com/robotsaudit/robotsaudit/ingest/internal/stream"
)

// A lengthCheck is what an HTTP message says of its own length. That is often
// wrong, and counts only where the record's length is in doubt as well.
type lengthCheck struct {
	headSize, bodySize int64 // bodySize is -1 if not stated
	endSeen            bool  // chunking or compression marked the body's end
	headTooLong        bool
	isZeroed           bool // a robots.txt that no checksum covers has a run of zeros
}

// trusts reports whether the body of a record that ended so is whole.
func (l lengthCheck) trusts(e record.Ending) bool {
	confirmed := l.endSeen || l.headSize+l.bodySize == e.Size && l.bodySize >= 0
	switch e.Trust {
	case record.Sure:
		return true
	case record.Likely:
		return confirmed || l.bodySize < 0
	case record.Doubtful:
		return confirmed
	}
	return false
}

// A meteredPayload counts what Keep reads, as a measure of what it holds.
type meteredPayload struct {
	httpmsg.Payload
	size  int
	zeros *stream.ZeroWatch // nil where a checksum covers the bytes
}

func (p *meteredPayload) Read(b []byte) (int, error) {
	n, err := p.Payload.Read(b)
	p.size += n
	if p.zeros != nil {
		p.zeros.Add(b[:n], err != nil)
	}
	return n, err
}

// keep offers the payload to Options.Keep, and notes what that reading finds.
func (a *archive) keep(c *Capture, check *lengthCheck) {
	a.payload.Reset(&a.records, &a.head)
	a.payload.size, a.payload.zeros = 0, nil
	if a.zeros = (stream.ZeroWatch{}); a.s.Codec() == nil && len(a.head.ContentCodings) == 0 {
		a.payload.zeros = &a.zeros
	}
	c.Kept = a.opts.Keep(c, a.rawHead, &a.payload)
	if c.Kept != nil {
		a.queue.heldBytes += a.payload.size
	}
	check.endSeen = a.payload.Whole()
	check.isZeroed = a.zeros.Found && c.Status/100 == 2 && isRobotsURL(c.URL)
	switch err := a.payload.Err(); {
	case check.isZeroed:
		c.BodyFault = BodyCut
	case err == nil, c.BodyFault != 0, c.Type == Revisit:
	case errors.Is(err, httpmsg.ErrChunking):
		c.BodyFault = BodyInterrupted
	case errors.Is(err, httpmsg.ErrCut):
		c.BodyFault = BodyCut
	default:
		c.BodyFault = BodyUndecodable
	}
}
