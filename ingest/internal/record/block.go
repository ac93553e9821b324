package record

import (
	"io"

	"github.com/robotsaudit/robotsaudit/internal/problem"
)

// A Confidence says how sure it is that a block is whole.
type Confidence uint8

// The degrees of trust.
const (
	Sure     Confidence = iota
	Likely              // its length was repaired; believe it unless the block says otherwise
	Doubtful            // its length is a guess; believe it only if the block confirms it
	Cut                 // a part of it is missing
)

// A block is the state of the current record.
//
// Its end is checked, and perhaps moved, before the last of its bytes are given out, so that the
// caller reads a repaired block at its true length.
type block struct {
	offset int64 // of the record, or of the member that it starts in
	exact  bool  // the record starts at offset

	start, from, end int64 // positions: of the header, of the block, and past the block
	stated           int64 // the length in the header, or -1
	inFirstMember    bool  // the record starts a member, and has not yet left it

	joined []byte // if not nil, the unread bytes of all segments, which stand in for the block

	hash io.Writer // if not nil, is given the bytes that are consumed

	endKnown   bool
	after      int // bytes after end that go with the record
	confidence Confidence
	fault      problem.Fault
}

// An Ending is what is known of a record once it is read.
type Ending struct {
	Offset, Length int64 // -1 unless the record has its own place in the file
	Start, Pos     int64 // the positions of its header, and just past it
	Size           int64 // of its block
	Confidence     Confidence
	Fault          problem.Fault // its Code is empty if there is none
}

func (r *Reader) openBlock(length int64) {
	b := &r.block
	b.from, b.stated = r.s.Pos(), length
	b.end = b.from + max(length, 0)
	b.inFirstMember = b.exact && r.s.Codec() != nil
}

// Left returns how many bytes of the block are unread, as far as is known, and how sure that is.
func (r *Reader) Left() (int64, Confidence) { return max(r.block.end-r.s.Pos(), 0), r.block.confidence }

// Shorten takes n bytes off the end of a block whose length was repaired.
func (r *Reader) Shorten(n int) {
	r.block.end -= int64(n)
	r.block.after += n
}

// Peek returns unread bytes of the block, valid until the next Peek or Read.
// There are fewer than n only at its end.
func (r *Reader) Peek(n int) []byte {
	b := &r.block
	if b.joined != nil {
		return b.joined
	}
	for !b.endKnown {
		// Until the end is known, only the free bytes can be given out: those that no repair could
		// take away. A record in a member of its own ends with it, so little need be held back.
		free := b.end - r.s.Pos() - searchWindow
		if b.inFirstMember {
			free += searchWindow - 2*maxLengthError
		}
		if free < int64(n) {
			r.findBlockEnd()
			break
		}
		var data []byte
		var memberEnds bool
		if b.inFirstMember {
			data, memberEnds = r.s.PeekMember(b.start, n)
		} else {
			data = r.s.Peek(n)
		}
		switch {
		case memberEnds && int64(len(data)) <= free:
			r.leaveFirstMember(len(data))
		case len(data) >= n:
			return data[:min(int64(len(data)), free)]
		default:
			r.findBlockEnd()
		}
	}
	left, _ := r.Left()
	data := r.s.Peek(int(min(int64(n), left)))
	return data[:min(int64(len(data)), left)]
}

// Discard consumes n bytes of the block, which Peek must have returned.
func (r *Reader) Discard(n int) {
	if b := &r.block; b.joined != nil {
		b.joined = b.joined[n:]
		return
	}
	if r.block.hash != nil {
		_, _ = r.block.hash.Write(r.s.Peek(0)[:n]) // A hash cannot fail.
	}
	r.s.Discard(n)
}

// HashRest has the rest of the block written to hash as it is consumed, or stops that if hash is nil.
func (r *Reader) HashRest(hash io.Writer) { r.block.hash = hash }

// Read reads from the block.
func (r *Reader) Read(p []byte) (int, error) {
	data := r.Peek(1)
	if len(data) == 0 {
		return 0, io.EOF
	}
	n := copy(p, data)
	r.Discard(n)
	return n, nil
}

// canSkim reports whether the record seems to fill a large gzip member. That is believed only if the
// record before it had a member to itself, since a writer lays out all of a file in the same way.
func (r *Reader) canSkim() bool {
	b := &r.block
	return r.ownMember && b.inFirstMember && !b.endKnown && r.s.CanSkim(b.end)
}

// Finish consumes the rest of the record. If skim is set, it tries to do so without decoding it.
func (r *Reader) Finish(skim bool) Ending {
	b := &r.block
	b.joined = nil
	skimmed := skim && b.hash == nil && r.canSkim() && r.s.Skim(b.end+int64(len(r.format.terminator)))
	if !skimmed {
		for data := r.Peek(1); len(data) > 0; data = r.Peek(1) {
			r.Discard(len(data))
		}
		r.s.Discard(min(b.after, len(r.s.Peek(b.after))))
	}
	e := Ending{
		Offset: -1, Length: -1, Start: b.start, Pos: r.s.Pos(), Size: b.end - b.from,
		Confidence: b.confidence, Fault: b.fault,
	}
	end, ok := r.s.End()
	r.ownMember = ok && b.exact
	if r.ownMember {
		e.Offset, e.Length = b.offset, end-b.offset
	}
	return e
}
