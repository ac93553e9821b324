package ingest

import (
	"errors"

	"github.com/robotsaudit/robotsaudit/ingest/internal/httpmsg"
	"github.com/robotsaudit/robotsaudit/ingest/internal/record"
)

// A lengthCheck is what an HTTP message says of its own length. That is often
// wrong, and counts only where the record's length is in doubt as well.
type lengthCheck struct {
	headSize, bodySize int64 // bodySize is -1 if not stated
	endSeen            bool  // chunking or compression marked the body's end
	headTooLong        bool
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
	size int
}

func (p *meteredPayload) Read(b []byte) (int, error) {
	n, err := p.Payload.Read(b)
	p.size += n
	return n, err
}

// keep offers the payload to Options.Keep, and notes what that reading finds.
func (a *archive) keep(c *Capture, check *lengthCheck) {
	a.payload.Reset(&a.records, &a.head)
	a.payload.size = 0
	c.Kept = a.opts.Keep(c, a.rawHead, &a.payload)
	if c.Kept != nil {
		a.queue.heldBytes += a.payload.size
	}
	check.endSeen = a.payload.Whole()
	switch err := a.payload.Err(); {
	case err == nil, c.BodyFault != 0, c.Type == Revisit:
	case errors.Is(err, httpmsg.ErrChunking):
		c.BodyFault = BodyInterrupted
	case errors.Is(err, httpmsg.ErrCut):
		c.BodyFault = BodyCut
	default:
		c.BodyFault = BodyUndecodable
	}
}
