package record

import (
	"math"
)

const (
	// little is the most by which a length can be off without a record having gone missing.
	little = 256
	// slip is the most by which a length can be too large without a part of the block being missed.
	slip = 32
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
		r.doubtRun(data, next, left, len(data) < want)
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
