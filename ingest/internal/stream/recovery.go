package stream

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"unicode/utf8"

	"github.com/robotsaudit/robotsaudit/ingest/internal/inflate"
)

// Recovery finds the next true member after a damaged one.
//
// Searching for the codec's magic number and decoding from there is not enough. A crawler may have
// downloaded a .warc.gz. Compressed data does not compress again, so the outer member keeps it in raw
// (stored) blocks, and its members lie in the file byte for byte. They are intact and start with
// records, but reading them would report captures that this crawl never made.
//
//	| outer header | raw block: HTTP head, nested members ... | raw block: ... CRLF CRLF | trailer | true member
//
// What gives nested members away is that their span soon breaks, either at the header of the next
// raw block or at the end of the payload. So for each magic number, recovery decodes member after
// member, and then judges the span by how it ended:
//
//  1. A span that is longer than the largest raw block is true.
//  2. A span that starts with no record and ends in damage is a chance match, and is skipped.
//  3. A span that is followed by a record's terminator and a gzip trailer is nested.
//  4. A span with only junk between the damage and itself is true: no member can enclose it.
//  5. Any other span is judged by the bytes around it, in isNested. If nothing shows that it is
//     nested, it is read, and the fault names the bytes that remain uncertain.

const (
	// headSize is how many decoded bytes show whether a record starts, and
	// headSpan how many compressed ones yield them.
	headSize = 1 << 10
	headSpan = 4 << 10
	// minRecordSize is less than any record's.
	minRecordSize = 32
	// maxJunk is the longest gap that is examined before it is called harmless.
	maxJunk = 1 << 20
)

// A recovery is one search for the next true member.
type recovery struct {
	*Stream
	from  int64 // the offset of the damaged member
	cause error // why it failed

	found          bool
	isJunk         bool  // what was skipped held no member
	skippedNested  bool  // nested records were skipped
	nestedSpanEnd  int64 // where the latest nested span ended
	uncertainUntil int64 // the end of a span that was accepted without proof
}

// An intactSpan is a series of intact members.
type intactSpan struct {
	start, end int64
	isRecord   bool  // the first member starts with a record
	err        error // why it ends: nil if it is long enough, io.EOF, or a member's damage
	reached    int64 // how far the failed member was read
}

// findNextMember leaves the file at the next true member, or at its end.
func (r *recovery) findNextMember() {
	for next := r.from + 1; r.err == nil; {
		// If going back is refused, the search goes on from where the file stands.
		if !r.seekBack(next) && r.in.Offset() < next {
			break
		}
		if !r.find(r.codec.magic, math.MaxInt64) {
			break
		}
		candidate := r.followSpan()
		r.found = r.accepts(candidate) && r.moveTo(candidate.start)
		if r.found {
			return
		}
		next = max(candidate.end, candidate.start+1)
		if r.in.Offset() < next {
			r.moveTo(next)
		} else if candidate.reached > r.in.Offset() {
			r.moveTo(candidate.reached) // This makes seekBack count the bytes read for the candidate.
		}
	}
	end := r.in.Offset()
	r.isJunk = r.gapIsJunk(end)
	r.moveTo(end)
}

// followSpan decodes members from the current offset until one fails, the file ends, or the span is
// too long to be nested.
func (s *Stream) followSpan() intactSpan {
	c := intactSpan{start: s.in.Offset(), end: s.in.Offset()}
	var done bool
	c.isRecord, done, c.err = s.probeHead(&s.in)
	if c.err == nil && !done {
		_, c.err = decodeRest(s.probe)
	}
	for c.err == nil {
		c.end = s.in.Offset()
		if c.end-c.start > s.codec.maxRawSize {
			break
		}
		if len(s.peek(1)) == 0 {
			c.err = io.EOF
		} else {
			_, c.err = decodeAll(s.probe, &s.in)
		}
	}
	if !isDamage(c.err) {
		s.fail(c.err)
	}
	c.reached = s.in.Offset()
	return c
}

// probeHead decodes the first bytes of the member at in. It reports whether they begin a record,
// and whether they were the whole member.
func (s *Stream) probeHead(in *inflate.Input) (isRecord, done bool, err error) {
	if err := s.probe.Start(in); err != nil {
		return false, false, err
	}
	head, err := s.probe.Next(headSize)
	if err == io.EOF { //nolint:errorlint // A failure that wraps io.EOF is not the end.
		return s.StartsRecord(head), true, nil
	}
	return s.StartsRecord(head), false, err
}

// accepts reports whether reading should resume at span c, by the rules at the top of this file.
//
//nolint:errorlint // Decoders return their errors bare.
func (r *recovery) accepts(c intactSpan) bool {
	if !c.isRecord && c.err != nil && c.err != io.EOF {
		return false
	}
	endsInMember := c.err == inflate.ErrHeader && r.endsOuterMember(c.end)
	r.isJunk = !endsInMember && r.gapIsJunk(c.start)
	if r.isJunk || c.err == nil {
		return true
	}
	if endsInMember || r.isNested(c) {
		r.skippedNested, r.nestedSpanEnd = r.skippedNested || c.isRecord, c.end
		return false
	}
	if c.end > c.start && (c.err != io.EOF || r.cause == inflate.ErrCut) {
		r.uncertainUntil = c.end
	}
	return true
}

// isNested reports whether the bytes around a short span show that it lies inside a payload.
//
//nolint:errorlint // Decoders return their errors bare.
func (r *recovery) isNested(c intactSpan) bool {
	ranToEnd := r.cause == inflate.ErrCut // The damaged member may hold all the rest of the file.
	switch {
	case c.err == io.EOF:
		// A span that ends exactly with the file is true, unless the file was cut inside the damaged
		// member and the span either opens a payload or continues a nested span in the next raw block.
		return ranToEnd && (r.startsPayload(c.start) ||
			r.skippedNested && (r.codec != Gzip || r.hasStoredBlock(r.nestedSpanEnd, c.start)))
	case r.skippedNested, r.startsPayload(c.start), c.err == inflate.ErrCut && ranToEnd:
		// The span follows nested records, opens a payload, or is ended by the same cut as the damaged member.
		return true
	case c.err == inflate.ErrHeader:
		// Something other than a member follows the span.
		return !r.InZip && r.endsPayload(c.end)
	}
	// The span's last member is corrupt, perhaps only because an outer block header interrupts it.
	return r.codec == Gzip && r.hasStoredBlock(c.end, c.reached)
}

// startsPayload reports whether an HTTP head or a chunk's size ends at offset.
func (r *recovery) startsPayload(offset int64) bool {
	before, ok := bytes.CutSuffix(r.bytesAt(max(r.from, offset-16), offset), []byte("\r\n"))
	return ok && bytes.HasSuffix(bytes.TrimRight(before, "0123456789abcdefABCDEF"), []byte("\r\n"))
}

// endsPayload reports whether the bytes at offset look like the rest of an outer member. Zero padding
// does not, and neither does a member with one wrong byte in its magic number.
func (r *recovery) endsPayload(offset int64) bool {
	after := r.bytesAt(offset, offset+8)
	return len(bytes.TrimLeft(after, "\x00")) > 0 && !r.resemblesMagic(after)
}

// endsOuterMember reports whether a record's terminator lies at offset, and then what
// could close a gzip member: at least a trailer, whose size field has a zero byte.
func (r *recovery) endsOuterMember(offset int64) bool {
	const trailerSize, reach = 8, 24
	after, ok := bytes.CutPrefix(r.bytesAt(offset, offset+reach), []byte("\r\n\r\n"))
	after, _, _ = bytes.Cut(after, []byte(Gzip.magic))
	hasTrailer := len(after) >= trailerSize && bytes.IndexByte(after, 0) >= 0 && len(bytes.Trim(after, "\x00")) > 0
	return ok && r.codec == Gzip && hasTrailer
}

// resemblesMagic reports whether data starts with the codec's magic number, with at most one byte wrong.
func (r *recovery) resemblesMagic(data []byte) bool {
	same := 0
	for i := range min(len(data), len(r.codec.magic)) {
		if data[i] == r.codec.magic[i] {
			same++
		}
	}
	return same >= len(r.codec.magic)-1
}

// hasStoredBlock reports whether the header of a stored block (RFC 1951 section 3.2.4) lies between
// two offsets. That header is a type byte, a size, and the size's complement. One that directly
// follows a gzip header at from is ignored, since it belongs to that member and not to an outer one.
func (r *recovery) hasStoredBlock(from, to int64) bool {
	const ownBlockAt, headerSize = 10, 5
	data := r.bytesAt(from, min(to+headerSize, from+r.codec.maxRawSize+headerSize))
	for i := 0; i+headerSize <= len(data); i++ {
		size := binary.LittleEndian.Uint16(data[i+1:])
		if data[i] <= 1 && size > 0 && size == ^binary.LittleEndian.Uint16(data[i+3:]) && i != ownBlockAt {
			return true
		}
	}
	return false
}

// gapIsJunk reports whether the bytes from the damage to offset show no trace of a member.
func (r *recovery) gapIsJunk(offset int64) bool {
	size := offset - r.from
	if !errors.Is(r.cause, inflate.ErrHeader) || r.nestedSpanEnd > 0 || size > maxJunk {
		return false
	}
	gap := r.bytesAt(r.from, offset)
	mayStartMember := len(gap) > 0 && gap[0] == r.codec.magic[0] || r.resemblesMagic(gap)
	if int64(len(gap)) < size || mayStartMember || HasRecordTraces(gap) {
		return false
	}
	if r.codec != Gzip {
		return utf8.Valid(gap) // With no trailer to go by, only text is sure to be no frame.
	}
	if size < sizeFieldSize {
		return true
	}
	// A member whose start was overwritten still ends in a plausible decoded size.
	const maxRatio = 1032 // DEFLATE expands data at most this many times.
	trailer := int64(binary.LittleEndian.Uint32(gap[size-sizeFieldSize:]))
	return trailer < minRecordSize || trailer > max(size*maxRatio, 1<<20)
}

// FindMember restarts the Stream at the first member in [from, to) that begins with
// a record, and reports whether there is one. It may lie inside a payload.
func (s *Stream) FindMember(codec *Codec, from, to int64) bool {
	s.Restart(codec, from)
	for s.find(codec.magic, to) {
		start := s.in.Offset()
		if isRecord, _, _ := s.probeHead(&s.in); isRecord {
			s.Restart(codec, start)
			return true
		}
		if !s.seekBack(start+1) && s.in.Offset() == start {
			break
		}
	}
	return false
}
