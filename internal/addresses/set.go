package addresses

import (
	"encoding/binary"
	"net/netip"
	"sort"
)

// A Set holds addresses. An IPv4 address is the same as its form in IPv6, such as ::ffff:192.0.2.1.
type Set struct {
	spans []span // in order, and none within another
}

// A span is the addresses from first to last.
type span struct{ first, last number }

// A number is an address as 128 bits, which is quicker to compare than a netip.Addr.
type number struct{ high, low uint64 }

func numberOf(address netip.Addr) number {
	bytes := address.As16()
	return number{binary.BigEndian.Uint64(bytes[:8]), binary.BigEndian.Uint64(bytes[8:])}
}

func (a number) less(b number) bool { return a.high < b.high || (a.high == b.high && a.low < b.low) }

func spanOf(prefix netip.Prefix) span {
	first, freeBits := numberOf(prefix.Masked().Addr()), prefix.Addr().BitLen()-prefix.Bits()
	// A shift by 64 or more gives 0, and so a mask of all ones.
	return span{first, number{first.high | (1<<max(freeBits-64, 0) - 1), first.low | (1<<freeBits - 1)}}
}

// NewSet returns the set of the addresses that have any of the prefixes.
func NewSet(prefixes []netip.Prefix) *Set {
	spans := make([]span, 0, len(prefixes))
	for _, prefix := range prefixes {
		if prefix.IsValid() {
			spans = append(spans, spanOf(prefix))
		}
	}
	sort.Slice(spans, func(i, j int) bool { return spans[i].first.less(spans[j].first) })
	s := new(Set)
	for _, next := range spans {
		if end := len(s.spans) - 1; end < 0 || s.spans[end].last.less(next.first) {
			s.spans = append(s.spans, next)
		} else if s.spans[end].last.less(next.last) {
			s.spans[end].last = next.last
		}
	}
	return s
}

// Contains reports whether the set has the address.
func (s *Set) Contains(address netip.Addr) bool {
	n := numberOf(address)
	i := sort.Search(len(s.spans), func(i int) bool { return !s.spans[i].last.less(n) })
	return i < len(s.spans) && !n.less(s.spans[i].first)
}
