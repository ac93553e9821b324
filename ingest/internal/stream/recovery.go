package stream

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"unicode/utf8"

	"github.com/robotsaudit/robotsaudit/ingest/internal/inflate"
)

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

// A recovery is the search for the next true member after a damaged one.
//
// The difficulty is an archive inside a payload: it does not compress, so its
// members lie in the file unchanged. But they lie in raw blocks, so their run soon
// breaks, at a block header or at the payload's end, whereas true members go on.
type recovery struct {
	*Stream
	from  int64 // the offset of the damaged member
	cause error

	found         bool
	isJunk        bool  // what was skipped held no member
	skippedNested bool  // records inside a payload were passed over
	lastBreak     int64 // where their latest run broke
	doubtUntil    int64
}

// A run is a series of intact members.
type run struct {
	start, end int64
	isRecord   bool  // the first member starts with a record
	err        error // why it ends: nil if it is long enough, io.EOF, or a member's damage
	reached    int64 // how far the failed member was read
}

// run leaves the file at the next true member, or at its end.
func (r *recovery) run() {
	next := r.from + 1
	for r.err == nil {
		if !r.retreat(next) && r.in.Offset() < next {
			break
		}
		if !r.find(r.codec.magic, math.MaxInt64) {
			break
		}
		candidate := r.follow()
		if r.found = r.accepts(candidate) && r.moveTo(candidate.start); r.found {
			return
		}
		next = max(candidate.end, candidate.start+1)
		if r.in.Offset() < next {
			r.moveTo(next)
		} else if candidate.reached > r.in.Offset() {
			r.moveTo(candidate.reached) // so that retreat sees what this candidate cost
		}
	}
	end := r.in.Offset()
	r.isJunk = r.gapIsJunk(end)
	r.moveTo(end)
}

// follow decodes members from where the file stands until they prove to be no payload, or fail.
func (s *Stream) follow() run {
	c := run{start: s.in.Offset(), end: s.in.Offset()}
	var done bool
	if c.isRecord, done, c.err = s.scoutHead(&s.in); c.err == nil && !done {
		_, c.err = decodeRest(s.scout)
	}
	for c.err == nil {
		if c.end = s.in.Offset(); c.end-c.start > s.codec.rawSpan {
			break
		}
		if len(s.peek(1)) == 0 {
			c.err = io.EOF
		} else {
			_, c.err = decodeAll(s.scout, &s.in)
		}
	}
	if c.err != nil && !isDamage(c.err) {
		s.fail(c.err)
	}
	c.reached = s.in.Offset()
	return c
}

// scoutHead starts the member at in, and reports whether it begins with a record and has ended.
func (s *Stream) scoutHead(in *inflate.Input) (isRecord, done bool, err error) {
	if err := s.scout.Start(in); err != nil {
		return false, false, err
	}
	head, err := s.scout.Next(headSize)
	if err == io.EOF { //nolint:errorlint // A failure that wraps io.EOF is not the end.
		return s.StartsRecord(head), true, nil
	}
	return s.StartsRecord(head), false, err
}

//nolint:errorlint // Decoders return their errors bare.
func (r *recovery) accepts(c run) bool {
	if !c.isRecord && c.err != nil && c.err != io.EOF {
		return false
	}
	endsInMember := c.err == inflate.ErrHeader && r.endsOuterMember(c.end)
	if r.isJunk = !endsInMember && r.gapIsJunk(c.start); r.isJunk || c.err == nil {
		return true
	}
	if endsInMember || r.isNested(c) {
		r.skippedNested, r.lastBreak = r.skippedNested || c.isRecord, c.end
		return false
	}
	if c.end > c.start && (c.err != io.EOF || r.cause == inflate.ErrCut) {
		r.doubtUntil = c.end
	}
	return true
}

// isNested weighs a run that is too short to prove itself.
//
//nolint:errorlint // Decoders return their errors bare.
func (r *recovery) isNested(c run) bool {
	ranToEnd := r.cause == inflate.ErrCut // The damaged member may hold all the rest of the file.
	switch {
	case c.err == io.EOF:
		return ranToEnd && (r.startsPayload(c.start) ||
			r.skippedNested && (r.codec != Gzip || r.hasStoredBlock(r.lastBreak, c.start)))
	case r.skippedNested, r.startsPayload(c.start), c.err == inflate.ErrCut && ranToEnd:
		return true
	case c.err == inflate.ErrHeader:
		return !r.Wrapped && r.endsPayload(c.end)
	}
	return r.codec == Gzip && r.hasStoredBlock(c.end, c.reached)
}

// startsPayload reports whether an HTTP head or a chunk's size ends at offset.
func (r *recovery) startsPayload(offset int64) bool {
	before, ok := bytes.CutSuffix(r.bytesAt(max(r.from, offset-16), offset), []byte("\r\n"))
	return ok && bytes.HasSuffix(bytes.TrimRight(before, "0123456789abcdefABCDEF"), []byte("\r\n"))
}

// endsPayload reports whether what lies at offset is neither padding nor a member with a flawed header.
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
	return ok && r.codec == Gzip && len(after) >= trailerSize && bytes.IndexByte(after, 0) >= 0 && len(bytes.Trim(after, "\x00")) > 0
}

func (r *recovery) resemblesMagic(data []byte) bool {
	same := 0
	for i := range min(len(data), len(r.codec.magic)) {
		if data[i] == r.codec.magic[i] {
			same++
		}
	}
	return same >= len(r.codec.magic)-1
}

// hasStoredBlock reports whether the header of a stored block (RFC 1951 section 3.2.4)
// interrupts the member at from. A block that opens the member is its own.
func (r *recovery) hasStoredBlock(from, to int64) bool {
	const ownBlockAt, headerSize = 10, 5
	data := r.bytesAt(from, min(to+headerSize, from+r.codec.rawSpan+headerSize))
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
	if r.cause != inflate.ErrHeader || r.lastBreak > 0 || size > maxJunk { //nolint:errorlint // Decoders return it bare.
		return false
	}
	gap := r.bytesAt(r.from, offset)
	if int64(len(gap)) < size || size > 0 && gap[0] == r.codec.magic[0] || r.resemblesMagic(gap) || HasRemains(gap) {
		return false
	}
	if r.codec != Gzip {
		return utf8.Valid(gap) // With no trailer to go by, only text is sure to be no frame.
	}
	if size < sizeFieldSize {
		return true
	}
	const maxRatio = 1032 // of DEFLATE
	trailer := int64(binary.LittleEndian.Uint32(gap[size-sizeFieldSize:]))
	return trailer < minRecordSize || trailer > max(size*maxRatio, 1<<20)
}

// FindMember restarts the Stream at the first member in [from, to) that begins with
// a record, and reports whether there is one. It may lie inside a payload.
func (s *Stream) FindMember(codec *Codec, from, to int64) bool {
	s.Restart(codec, from)
	for s.find(codec.magic, to) {
		start := s.in.Offset()
		if isRecord, _, _ := s.scoutHead(&s.in); isRecord {
			s.Restart(codec, start)
			return true
		}
		if !s.retreat(start+1) && s.in.Offset() == start {
			break
		}
	}
	return false
}
