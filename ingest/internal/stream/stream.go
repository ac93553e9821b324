package stream

import (
	"io"
	"math"
	"sync"

	"github.com/robotsaudit/robotsaudit/ingest/internal/inflate"
	"github.com/robotsaudit/robotsaudit/internal/compression"
)

// A Stream is the decoded bytes of a file.
type Stream struct {
	file
	codec *Codec
	// StartsRecord reports whether decoded bytes begin with a record.
	StartsRecord func(head []byte) bool
	// Lazy makes the Stream decode little more than is asked for, which leaves more for Skim to skip.
	Lazy bool
	// InZip says that the file is a zip file without its directory. Zip headers lie between its
	// archives, so other bytes after a span of members do not show that the span was nested.
	InZip bool
	// Limits bound the window of zstd and xz.
	Limits compression.Limits

	decoder, probe decoder // The probe decodes ahead without disturbing the decoder.
	gzip           [2]inflate.Member
	probeInput     inflate.Input
	dictionary     *dictionary

	// buf holds the bytes that are decoded and unread. As a rule it is a view of the decoder's
	// window. When a Peek needs the output of several calls of the decoder, it is a view of joined.
	buf      []byte
	joined   []byte
	isJoined bool
	pos      int64 // of buf[0]

	edges   []edge // edges[first] is the last one at or before pos
	first   int
	member  member // the one that was started last
	checked int64
	damage  error // why that member failed
	atEOF   bool
	magics  magicIndex
}

// An edge is a position where one member ends and the next starts. end and start are the offsets
// at which they do so. These differ only if empty members lie between them.
type edge struct{ pos, end, start int64 }

type member struct {
	offset, pos int64 // of its start
	open        bool
	integrity   Integrity
}

var pool = sync.Pool{New: func() any { return new(Stream) }}

// Open returns the plain bytes of source, which stands at its start.
func Open(source *Source) *Stream {
	s := pool.Get().(*Stream)
	s.setSource(source)
	s.Restart(nil, 0)
	return s
}

// Close gives the Stream's buffers back for reuse.
func (s *Stream) Close() {
	s.setSource(nil)
	s.probeInput.Reset(nil, 0)
	s.codec, s.decoder, s.probe, s.dictionary, s.StartsRecord = nil, nil, nil, nil, nil
	s.Lazy, s.InZip, s.Limits = false, false, compression.Limits{}
	pool.Put(s)
}

// Restart reads the file anew, with codec, from offset.
func (s *Stream) Restart(codec *Codec, offset int64) {
	if codec != s.codec {
		s.codec = codec
		switch codec {
		case Gzip:
			s.decoder, s.probe = &s.gzip[0], &s.gzip[1]
		case Zstd:
			s.decoder, s.probe = &zstdDecoder{stream: s}, &zstdDecoder{stream: s}
		case Bzip2:
			s.decoder, s.probe = new(bzip2Decoder), new(bzip2Decoder)
		case XZ:
			s.decoder, s.probe = &xzDecoder{stream: s}, &xzDecoder{stream: s}
		}
	}
	if !s.moveTo(offset) {
		s.fail(errTooFarBack)
	}
	s.origin, s.furthest, s.reread, s.pos = offset, offset, 0, 0
	s.magics = magicIndex{places: s.magics.places[:0]}
	s.resetMembers()
}

// resetMembers forgets all earlier members, and expects a new one at the file's current offset.
func (s *Stream) resetMembers() {
	offset := s.in.Offset()
	s.buf, s.isJoined, s.damage, s.atEOF = nil, false, nil, false
	s.edges, s.first = append(s.edges[:0], edge{s.pos, offset, offset}), 0
	s.member, s.checked = member{offset: offset, pos: s.pos}, s.pos
}

// FileSize returns the size of a file that can seek.
func (s *Stream) FileSize() (int64, error) { return s.source.Size() }

// Codec returns the Stream's codec.
func (s *Stream) Codec() *Codec { return s.codec }

// Err returns the source's own error, if it gave one.
func (s *Stream) Err() error { return s.err }

// Damaged reports whether the bytes stop at a damaged member.
func (s *Stream) Damaged() bool { return s.damage != nil }

// WindowError returns the error of the member at which the bytes stop, if it needs too large a window.
func (s *Stream) WindowError() error {
	if isWindowError(s.damage) {
		return s.damage
	}
	return nil
}

// Pos returns the position of the next byte.
func (s *Stream) Pos() int64 {
	if s.codec == nil {
		return s.in.Offset()
	}
	return s.pos
}

// Checked returns the position up to which the bytes need no further check.
func (s *Stream) Checked() int64 {
	if s.codec == nil {
		return math.MaxInt64
	}
	return s.checked
}

// Peek returns the unread bytes that are decoded so far, valid until the next Peek. There are
// fewer than n only at the end of the file, at damage, or after an error. Resume then tells which.
func (s *Stream) Peek(n int) []byte {
	if s.codec == nil {
		return s.peek(n)
	}
	for len(s.buf) < n && (s.member.open || s.startMember()) {
		s.decode(n)
	}
	return s.buf
}

// Discard consumes n bytes, which Peek must have returned.
func (s *Stream) Discard(n int) {
	if s.codec == nil {
		s.in.Discard(n)
		return
	}
	s.buf = s.buf[n:]
	s.pos += int64(n)
	for s.first+1 < len(s.edges) && s.edges[s.first+1].pos <= s.pos {
		s.first++
	}
}

// SeekBack goes back to pos and reports whether it could. Only a plain file can, within the limit on rereading.
func (s *Stream) SeekBack(pos int64) bool { return s.codec == nil && s.seekBack(pos) }

// Offset returns the offset of the member that holds the next byte, which must
// have been peeked, and whether that byte is its first. In a plain file it is the byte's own.
func (s *Stream) Offset() (offset int64, exact bool) {
	if s.codec == nil {
		return s.in.Offset(), true
	}
	e := s.edges[s.first]
	return e.start, e.pos == s.pos
}

// End returns the offset just past the consumed bytes, if they end a member, or the file.
func (s *Stream) End() (offset int64, ok bool) {
	if s.codec == nil {
		return s.in.Offset(), true
	}
	if len(s.buf) == 0 && s.member.open {
		s.decode(1)
	}
	if len(s.buf) == 0 && s.damage != nil && s.pos > s.member.pos {
		return s.in.Offset(), true
	}
	e := s.edges[s.first]
	return e.end, e.pos == s.pos
}

// ReadOffset returns the offset up to which the file has been read.
func (s *Stream) ReadOffset() int64 { return s.in.Offset() }

// PeekMember is like Peek, but stops at the end of the member that holds position from. whole
// reports whether data reaches that end. data is empty if the member has already been consumed.
func (s *Stream) PeekMember(from int64, n int) (data []byte, whole bool) {
	if s.codec == nil {
		return s.peek(n), false
	}
	for {
		for _, e := range s.edges[s.first:] {
			if e.pos > from {
				return s.buf[:max(e.pos-s.pos, 0)], true
			}
		}
		if len(s.buf) >= n || !s.member.open && !s.startMember() {
			return s.buf, false
		}
		s.decode(n)
	}
}

// startMember opens the next member, and reports whether there is one with a valid header.
func (s *Stream) startMember() bool {
	if s.damage != nil || s.atEOF || s.err != nil {
		return false
	}
	s.member = member{offset: s.in.Offset(), pos: s.pos + int64(len(s.buf))}
	s.edges[len(s.edges)-1].start = s.member.offset
	s.atEOF = len(s.peek(1)) == 0
	if s.atEOF {
		return false
	}
	s.keepUnread()
	if err := s.decoder.Start(&s.in); err != nil {
		s.stopMember(err)
		return false
	}
	s.member.open = true
	return true
}

// firstLazySize is how much of a member a lazy Stream decodes at first. It is usually enough for
// the record's header and the HTTP head.
const firstLazySize = 1536

// decode adds some bytes of the open member to buf. n is how many the caller wants buf to hold.
func (s *Stream) decode(n int) {
	s.keepUnread()
	limit := 0
	if s.Lazy {
		decoded := s.pos + int64(len(s.buf)) - s.member.pos
		limit = max(n-len(s.buf), firstLazySize, int(min(decoded/2, chunkSize)))
	}
	data, err := s.decoder.Next(limit)
	s.isJoined = len(s.buf) > 0
	if s.isJoined {
		s.joined = append(s.joined, data...)
		data = s.joined[len(s.joined)-len(data)-len(s.buf):]
	}
	s.buf = data
	if err == io.EOF { //nolint:errorlint // A failure that wraps io.EOF is not the end.
		s.endMember()
	} else if err != nil {
		s.stopMember(err)
	}
}

// keepUnread moves the unread bytes out of the decoder's window, which is about to change.
func (s *Stream) keepUnread() {
	if len(s.buf) > 0 && (!s.isJoined || len(s.joined) > 2*len(s.buf)) {
		s.joined = append(s.joined[:0], s.buf...)
		s.buf, s.isJoined = s.joined, true
	}
}

// endMember marks the bytes of the open member as checked, and adds the edge at its end.
func (s *Stream) endMember() {
	offset := s.in.Offset()
	s.member.open, s.checked = false, s.pos+int64(len(s.buf))
	if s.checked == s.member.pos {
		return
	}
	if 2*s.first >= len(s.edges) {
		s.edges, s.first = append(s.edges[:0], s.edges[s.first:]...), 0
	}
	s.edges = append(s.edges, edge{s.checked, offset, offset})
	s.Discard(0) // This updates first, in case the new edge lies at pos.
}

// stopMember closes the open member after err, which is either damage or the source's own error.
func (s *Stream) stopMember(err error) {
	s.member.open = false
	if isDamage(err) {
		s.damage = err
	} else {
		s.fail(err)
	}
}
