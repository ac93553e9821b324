package stream

import (
	"bytes"
	"encoding/binary"
)

const (
	sizeFieldSize = 4 // ISIZE, which ends a gzip member
	// minSkim is the fewest undecoded bytes that are worth a jump.
	minSkim = 4 << 10
	// maxSkimSpan bounds the compressed bytes that are held while looking for a trailer.
	maxSkimSpan = 8 << 20
)

// CanSkim reports whether Skim may succeed for a member that should end at position end.
func (s *Stream) CanSkim(end int64) bool {
	decoded := s.pos + int64(len(s.buf))
	// A member that starts stored is quick to read, and the likeliest to hold a forgery.
	isStored := s.in.Offset()-s.member.offset >= decoded-s.member.pos
	return s.codec == Gzip && s.member.open && s.member.pos <= s.pos && end-decoded >= minSkim && !isStored
}

// Skim jumps to the end of the open gzip member, which should lie at position end,
// without decoding or checking the rest. It reports whether it did.
//
// A trailer is known by the size in it and the member after it. A page can forge
// both in a stored block, but cannot remove the true one, so the candidate must be
// alone in all the span that the member could cover. If the member is longer than
// it should be, a neighbour may have that size, so no record may start before it.
func (s *Stream) Skim(end int64) bool {
	rest := end - s.pos - int64(len(s.buf))
	span := rest + rest/4 + 1024 // Fixed codes add an eighth at worst; the rest is for flushes.
	if span > maxSkimSpan {
		return false
	}
	data := s.peek(int(span))
	if len(data) < int(span) {
		return false // The true trailer may be the file's last, with no member after it.
	}
	data = data[:span]
	base, size := s.in.Offset(), uint32(end-s.member.pos)
	places, found := s.magics.update(data, base), -1
	for i, place := range places {
		if binary.LittleEndian.Uint32(data[place-base-sizeFieldSize:]) == size {
			if found >= 0 {
				return false
			}
			found = i
		}
	}
	if found < 0 {
		return false
	}
	for _, place := range places[:found] {
		s.scoutInput.Reset(bytes.NewReader(data[place-base:min(place-base+headSpan, span)]), place)
		if isRecord, _, _ := s.scoutHead(&s.scoutInput); isRecord {
			return false
		}
	}
	s.in.Discard(int(places[found] - base))
	s.buf, s.pos = nil, end
	s.endMember()
	return true
}

// A magicIndex lists the places ahead where a gzip member may start. The spans of
// neighbours overlap several times over, and with it each byte is searched once.
type magicIndex struct {
	places   []int64
	searched int64
}

// update returns the places in data, which starts at offset base, that have room for a size before them.
func (x *magicIndex) update(data []byte, base int64) []int64 {
	from, to := base+sizeFieldSize, base+int64(len(data)-len(Gzip.magic))
	passed := 0
	for passed < len(x.places) && x.places[passed] < from {
		passed++
	}
	x.places = append(x.places[:0], x.places[passed:]...)
	// IndexByte is vectorised; Index, for so short a pattern, is not.
	for at, stop := int(max(x.searched, from)-base), int(to-base); at < stop; at++ {
		i := bytes.IndexByte(data[at:stop], Gzip.magic[0])
		if i < 0 {
			break
		}
		if at += i; data[at+1] == Gzip.magic[1] && data[at+2] == Gzip.magic[2] {
			x.places = append(x.places, base+int64(at))
		}
	}
	x.searched = max(x.searched, to)
	n := len(x.places)
	for n > 0 && x.places[n-1] >= to {
		n--
	}
	return x.places[:n]
}
