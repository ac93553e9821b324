package record

import (
	"bytes"

	"github.com/robotsaudit/robotsaudit/ingest/internal/stream"
)

// A search looks for the next true record after damage.
//
// A header may also belong to an archive inside a payload. It is told by following
// the records from it: such a run ends with the payload, where the terminator of
// its last record meets that of the outer one, whereas true records go on.
type search struct {
	claimed   int64 // the position at which the damaged record says that it ends, if known
	inArchive bool  // its payload starts as an archive does
	nested    bool  // records inside a payload were passed over
}

// in returns the index of the first true record in data, which starts at position base.
// If there is none, it returns how many bytes need no second look. stops says that no more bytes follow.
func (s *search) in(f *Format, data []byte, base int64, stops bool) (next int, found bool) {
	var h Header
	for at := 0; ; {
		i := f.index(data[at:])
		if i < 0 {
			return at, false
		}
		at += i
		if _, result := f.parse(data[at:], &h); result == incomplete && !stops {
			return at, false
		} else if result != parsed || h.Length < 0 {
			at++
			continue
		}
		end, isNested := s.follow(f, data, at, s.claimed-base, stops)
		if !isNested {
			return at, true
		}
		s.nested, at = true, end
	}
}

// maxBeyond is how many sound records past the claimed end are proof enough.
const maxBeyond = 16

// follow walks the records from data[at]. If they lie inside a payload, it returns where to search on.
func (s *search) follow(f *Format, data []byte, at int, claimed int64, stops bool) (end int, isNested bool) {
	var h Header
	for first, beyond := at, 0; beyond < maxBeyond; {
		inside := int64(at) < claimed // An undecided run is judged by the payload's start.
		size, result := f.parse(data[at:], &h)
		switch {
		case at == len(data):
			return at, s.inArchive && (inside || !stops)
		case result == incomplete, result == parsed && h.Length > int64(len(data)-at-size):
			// One cut explains two short records better than two cuts do.
			return len(data), inside && (s.inArchive || stops && claimed > int64(len(data)))
		case result != parsed || h.Length < 0:
			return at, inside && at > first
		}
		end = at + size + int(h.Length)
		terminator := f.cutTerminator(data[end:])
		next := end + terminator
		if terminator > 0 && f.cutTerminator(data[next:]) > 0 && (f != ARC || h.Type != Other) {
			return end, true
		}
		if next += countLineEnds(data[next:]); next < len(data) && !f.starts(data[next:]) && int64(end) > claimed {
			return end, s.inArchive && inside
		}
		if terminator == 0 && next < len(data) && !f.starts(data[next:]) {
			return at + size, s.inArchive || int64(end) < claimed-little
		}
		if at = next; s.claimed > 0 && !inside {
			beyond++
		}
	}
	return at, false
}

// holdsArchive reports whether the payload of a block starts with a record.
func (f *Format) holdsArchive(block []byte) bool {
	if hasPrefix(block, "HTTP/") {
		_, block, _ = bytes.Cut(block, []byte("\r\n\r\n"))
		if chunk := bytes.TrimLeft(block, "0123456789abcdefABCDEF"); len(chunk) < len(block) && hasPrefix(chunk, "\r\n") {
			block = chunk[2:]
		}
	}
	return f.starts(block)
}

// A skip describes the bytes that were passed over on the way to a record.
type skip struct {
	size       int64
	found      bool
	nested     bool
	hasRemains bool
	isBlank    bool
	salvaged   *Header // what they show of the first lost record
}

// skipToRecord advances to the next true record that starts before position limit,
// and otherwise to limit or to where the stream stops. Unless the search begins
// inside a damaged block, the next byte is known to start none.
func (r *Reader) skipToRecord(look search, limit int64) skip {
	skipped := skip{isBlank: true}
	for from := 1; r.s.Pos() < limit; from = 0 {
		data := r.peekWindow(2 * window)
		stops := len(data) < 2*window
		if look.claimed > 0 || r.format == ARC {
			from = 0
		}
		from = min(from, len(data))
		n, found := look.in(r.format, data[from:], r.s.Pos()+int64(from), stops)
		switch n += from; {
		case found:
		case stops:
			n = len(data)
		default:
			n = window + max(n-window-1, 0) // A header that is still incomplete starts in the second half.
		}
		if room := limit - r.s.Pos(); int64(n) >= room {
			n, found = int(room), false
		}
		if skipped.size == 0 {
			skipped.salvaged = salvage(data[:n])
		}
		skipped.size += int64(n)
		skipped.hasRemains = skipped.hasRemains || stream.HasRemains(data[:n]) ||
			r.format == ARC && bytes.Contains(data[:n], []byte("://"))
		skipped.isBlank = skipped.isBlank && countLineEnds(data[:n]) == n
		r.s.Discard(n)
		if skipped.found = found; found || stops {
			break
		}
	}
	skipped.nested = look.nested
	return skipped
}

// Follows reports whether head, the start of a file that begins with no record,
// goes on as an archive of this format. A text that quotes some records does not,
// for their run ends before it does. stops says that head is the whole file.
func (f *Format) Follows(head []byte, stops bool) bool {
	var look search
	at, found := look.in(f, head, 0, stops)
	if !found {
		return false
	}
	isDamaged := stream.HasZeroedStretch(head[:at])
	var h Header
	for records := 0; ; records++ {
		size, result := f.parse(head[at:], &h)
		if at == len(head) || isDamaged && records > 0 {
			return true
		}
		if result == incomplete || result == parsed && h.Length > int64(len(head)-at-size) {
			return isDamaged || !stops && records > 0
		}
		if result != parsed || h.Length < 0 {
			return false
		}
		at += size + int(h.Length)
		at += countLineEnds(head[at:])
	}
}
