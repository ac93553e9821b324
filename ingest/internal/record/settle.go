package record

import (
	"bytes"
	"fmt"
	"math"

	"github.com/robotsaudit/robotsaudit/ingest/internal/problem"
	"github.com/robotsaudit/robotsaudit/ingest/internal/stream"
)

const (
	// little is the most by which a length can be off without a record having gone missing.
	little = 256
	// window is how far round a block's stated end its true end is looked for.
	window = 1 << 20
)

// settle decides where the block ends. The stated end is near, or the stream stops before it.
func (r *Reader) settle() {
	b := &r.block
	b.settled = true
	left := int(min(b.end-r.s.Pos(), math.MaxInt32))
	if left <= 2*window && b.inFirstMember && r.fillsMember(left) {
		return
	}
	if overran := r.overrunsMember(left); overran || left > 2*window || !r.endsAsStated(left) {
		r.repair(left, overran)
	}
}

// fillsMember is the usual case: a terminator lies left bytes ahead, and ends the record's member.
func (r *Reader) fillsMember(left int) bool {
	b, terminator := &r.block, r.format.terminator
	data, whole := r.s.PeekMember(b.start, left+len(terminator)+1)
	b.after = len(terminator)
	return whole && len(data) == left+len(terminator) && hasPrefix(data[left:], terminator) && b.stated >= 0
}

// overrunsMember reports whether the record's member ends as a record does, and
// another record follows, before the stated end that lies left bytes ahead.
func (r *Reader) overrunsMember(left int) bool {
	data, whole := r.s.PeekMember(r.block.start, 0)
	n := len(data)
	return r.block.exact && whole && n < left && r.format.trimTerminator(data) > 0 && r.format.starts(r.s.Peek(n + r.format.startSize)[n:])
}

// endsAsStated reports whether a terminator lies left bytes ahead, and then another record or the end of the file.
func (r *Reader) endsAsStated(left int) bool {
	b, f := &r.block, r.format
	if b.stated < 0 {
		return false
	}
	data := r.s.Peek(left + len(f.terminator) + WARC.startSize)
	if len(data) < left {
		return false
	}
	if b.after = f.cutTerminator(data[left:]); f == ARC {
		// The specification puts the line end before a record, and writers differ on the version block's.
		b.after = countLineEnds(data[left:min(len(data), left+2)])
	} else if b.after == 0 {
		return false
	}
	next := left + b.after
	if len(data) == next || f.startsAt(data, next) {
		return true
	}
	data = r.s.Peek(next + f.startSize)
	data = data[:min(len(data), next+f.startSize)]
	if f.startsAt(data, next) {
		return true
	}
	_, result := f.parse(data[next:], new(Header))
	return result == incomplete && b.after > 0
}

// leaveFirstMember is called when the record's first member ends n bytes ahead, well inside the block.
// Either members ignore record boundaries, or the length is far too large.
func (r *Reader) leaveFirstMember(n int) {
	r.block.inFirstMember = false
	if after := r.s.Peek(n + r.format.startSize)[n:]; len(after) == 0 || r.format.starts(after) {
		r.settle()
	}
}

// repair finds the end of a block that does not end as stated. If that end is
// out of sight and nothing speaks against it, the block stays unsettled.
func (r *Reader) repair(left int, overran bool) {
	b, f := &r.block, r.format
	b.after = 0
	want := min(left, 2*window) + window
	data := r.peekWindow(want)
	if next := left + countLineEnds(data[min(left, len(data)):]); next <= len(data) && b.stated >= 0 && !overran &&
		(next == len(data) && next < want || f.startsAt(data, next)) && !r.hasSwallowed(data, left, len(data) < want) {
		r.endAmongLineEnds(data[:next], left)
		return
	}
	if _, whole := r.s.PeekMember(b.start, 0); b.inFirstMember && !whole && r.s.Broken() && len(data) < left {
		r.endWithStream(len(data), search{}) // The member's damage explains it.
		return
	}
	look := search{claimed: b.end}
	if r.s.Pos() == b.from {
		look.inArchive = f.holdsArchive(data)
	} else if r.repairEarlier(&look) {
		return
	}
	data = r.peekWindow(want)
	stops := len(data) < want
	next, found := look.in(f, data, r.s.Pos(), stops)
	switch {
	case found:
		r.endBefore(data[:next], left, look)
	case len(data) < left && !stops:
		b.settled = false
	case len(data) >= left && (!stops || r.s.Broken()):
		r.endAsStated(data[left:], false)
	case len(data) >= left, r.endsMember(len(data)) && f.trimTerminator(data) > 0:
		r.endBefore(data, left, look)
	default:
		r.endWithStream(len(data), look)
	}
}

// hasSwallowed reports whether a true record starts in the left bytes of the block,
// so that it is by chance that the stated end lies near another's.
func (r *Reader) hasSwallowed(data []byte, left int, stops bool) bool {
	f, look := r.format, search{claimed: r.block.end}
	if f.index(data[:left]) < 0 || r.s.Pos() > r.block.from || f.holdsArchive(data) {
		return false
	}
	next, found := look.in(f, data, r.s.Pos(), stops)
	return found && next < left && !look.nested && f.trimTerminator(data[:next]) > 0
}

// peekWindow returns no more than n bytes, so that no decision depends on how much was buffered.
func (r *Reader) peekWindow(n int) []byte {
	data := r.s.Peek(n)
	return data[:min(len(data), n)]
}

// endsMember reports whether the record's first member ends n bytes ahead, which vouches for all its bytes.
func (r *Reader) endsMember(n int) bool {
	data, whole := r.s.PeekMember(r.block.start, 0)
	return r.block.exact && whole && len(data) == n
}

// repairEarlier looks for the next record among the bytes of the block that are
// already consumed, and reports whether it is there.
func (r *Reader) repairEarlier(look *search) bool {
	b, pos := &r.block, r.s.Pos()
	if !r.s.Return(b.from) {
		return false
	}
	look.inArchive = r.format.holdsArchive(r.peekWindow(window))
	skipped := r.skipToRecord(*look, pos)
	if look.nested = skipped.nested; skipped.found {
		r.cutShort(nil, *look)
	}
	return skipped.found
}

// endAmongLineEnds settles a block that is followed by too few line ends, or too many, which is no fault.
// data runs to the next record, and the stated end lies left bytes ahead.
func (r *Reader) endAmongLineEnds(data []byte, left int) {
	b, f, gap := &r.block, r.format, data[left:]
	stops := len(r.s.Peek(0)) == len(data)
	b.after = len(gap)
	switch {
	case hasPrefix(gap, f.terminator):
	case bytes.HasSuffix(gap, []byte(f.terminator)): // The length leaves out the block's last line end.
		b.after = len(f.terminator)
		b.end += int64(len(gap) - b.after)
	case len(gap)%2 == 1 && bytes.HasSuffix(data, []byte(f.terminator)): // The length splits a CRLF.
		b.after = len(f.terminator)
		r.moveEnd(b.end+int64(len(gap)-b.after), Likely)
	case bytes.Count(gap, []byte("\n")) >= 2:
	case stops && r.s.Broken(): // The stream's own fault says it all.
	case stops && bytes.HasSuffix(gap, []byte("\r")):
		r.report(problem.Truncated, true, "the file ends just after this record's block; whatever followed is lost")
	default:
		b.trust = Likely
		r.report(problem.NoBlankLines, false, "the record is not followed by two line ends; nothing was lost")
	}
}

// endBefore settles a block whose rest, and whatever parts it from the next record, is data.
// The stated end lies left bytes ahead.
func (r *Reader) endBefore(data []byte, left int, look search) {
	b, f := &r.block, r.format
	terminator := f.trimTerminator(data)
	excess := len(data) - terminator - left
	vouched := r.endsMember(len(data))
	switch {
	case len(data) >= left && b.stated >= 0 && (terminator == 0 || f.cutTerminator(data[left:]) > 0 && (f != ARC || excess > little)):
		r.endAsStated(data[left:], true)
		return
	case terminator == 0 || excess < -little:
		r.cutShort(data, look)
		return
	case !vouched && excess > 0 && stream.HasRemains(data[left:]) && b.stated >= 0:
		r.endAsStated(data[left:], true)
		return
	}
	b.after = terminator
	trust := Likely
	if !vouched && (excess < -len(f.terminator) || excess > little) {
		trust = Doubtful // Bytes may be missing from the middle.
	}
	r.moveEnd(b.end+int64(excess), trust)
	if !vouched && excess > little {
		r.report(problem.WrongLength, true, "the record is %d bytes longer than it states; it may have swallowed the end of another", excess)
	}
}

// endAsStated keeps the stated length although gap follows, which Next will pass over.
func (r *Reader) endAsStated(gap []byte, isWholeGap bool) {
	b, f := &r.block, r.format
	if b.after = f.cutTerminator(gap); b.after > 0 && b.stated >= 0 {
		// Junk that ends as a record does may be the rest of this one.
		if !isWholeGap || len(gap) > b.after && f.trimTerminator(gap) > 0 {
			b.trust = Doubtful
		}
		return
	}
	b.trust = Doubtful
	if !r.s.Broken() || isWholeGap {
		r.report(problem.WrongLength, false, "the record is not followed by two line ends at its stated length, which was kept")
	}
}

func (r *Reader) moveEnd(end int64, trust Trust) {
	b := &r.block
	b.end, b.trust = end, trust
	if b.stated < 0 {
		r.report(problem.WrongLength, false, "the record states no length, and has %d bytes; nothing was lost", end-b.from)
		return
	}
	r.report(problem.WrongLength, false, "the record states a length of %d, and has %d bytes; nothing was lost", b.stated, end-b.from)
}

// cutShort ends the block with data, where another record starts.
func (r *Reader) cutShort(data []byte, look search) {
	b := &r.block
	claimed := b.end
	b.end, b.trust = r.s.Pos()+int64(len(data)), Cut
	r.report(problem.ShortRecord, true, "another record starts after %d of the %d bytes that this one states; the rest is lost", b.end-b.from, b.stated)
	if r.s.Codec() == nil {
		b.fault.Detail += fmt.Sprintf("; bytes %d to %d are in doubt: they were read as records, but could be an archive inside the payload", b.end, claimed)
	}
	r.noteNested(look)
}

// endWithStream ends the block n bytes ahead, where the stream stops.
func (r *Reader) endWithStream(n int, look search) {
	b := &r.block
	b.end, b.trust = r.s.Pos()+int64(n), Cut
	if !r.s.Broken() {
		r.report(problem.Truncated, true, "the file ends after %d of the record's %d bytes; whatever followed is lost", b.end-b.from, b.stated)
		r.noteNested(look)
	}
}

func (r *Reader) noteNested(look search) {
	if b := &r.block; look.nested {
		b.fault.Detail += "; records inside it seem to belong to an archive in its payload, and were left out"
	}
}

func (r *Reader) report(code string, lost bool, format string, args ...any) {
	r.block.fault = problem.Fault{Offset: r.block.offset, Code: code, Detail: fmt.Sprintf(format, args...), Lost: lost}
}
