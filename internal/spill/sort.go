package spill

import (
	"encoding/binary"
	"math/bits"

	"github.com/robotsaudit/robotsaudit/internal/distinct"
)

// An entrySorter sorts entries by their orders, and keeps ties in sequence. It distributes them by the highest
// bits in which they differ, which is several times as fast as slices.SortFunc: see BenchmarkSortEntries.
type entrySorter struct{ scratch []entry }

// fewEntries is the most that are sorted by insertion.
const fewEntries = 24

func (s *entrySorter) sort(entries []entry) {
	if len(entries) <= fewEntries {
		for i, e := range entries {
			for ; i > 0 && entries[i-1].order > e.order; i-- {
				entries[i] = entries[i-1]
			}
			entries[i] = e
		}
		return
	}
	least, most, isSorted := entries[0].order, entries[0].order, true
	for _, e := range entries {
		isSorted = isSorted && e.order >= most
		least, most = min(least, e.order), max(most, e.order)
	}
	if isSorted {
		return
	}
	shift := max(bits.Len64(most-least)-8, 0)
	var next [256]uint32 // where the next entry of each bucket goes
	for _, e := range entries {
		next[uint8((e.order-least)>>shift)]++
	}
	var total uint32
	for bucket, count := range next {
		next[bucket], total = total, total+count
	}
	s.scratch = append(s.scratch[:0], entries...)
	for _, e := range s.scratch {
		bucket := uint8((e.order - least) >> shift)
		entries[next[bucket]] = e
		next[bucket]++
	}
	var start uint32
	for _, end := range next {
		if end-start > 1 {
			s.sort(entries[start:end])
		}
		start = end
	}
}

// sortGroups sorts entries that each stand for another group, and whose groups are equal up to that byte.
// It takes a few bytes of each at a time as its order, since comparing groups where they lie would miss the cache.
func (s *entrySorter) sortGroups(entries []entry, groups *distinct.Set, from int) {
	const step = 7
	for i := range entries {
		var word [step + 1]byte
		// The last byte puts a group that has ended before one that goes on.
		word[step] = byte(copy(word[:], groups.At(entries[i].group)[from:]))
		entries[i].order = binary.BigEndian.Uint64(word[:])
	}
	s.sort(entries)
	for len(entries) > 0 {
		ties := 1
		for ties < len(entries) && entries[ties].order == entries[0].order {
			ties++
		}
		if ties > 1 {
			s.sortGroups(entries[:ties], groups, from+step)
		}
		entries = entries[ties:]
	}
}
