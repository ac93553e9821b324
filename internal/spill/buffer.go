package spill

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
)

const (
	// A value's place packs its chunk and its offset there into 32 bits, which
	// bounds a buffer. Larger ones would gain little: they miss the CPU's caches.
	chunkBits     = 18
	maxBufferSize = 256 << 20
	minChunkSize  = 4 << 10

	// What an entry and a group cost beside their bytes, the sort's copies included.
	entryCost = 40
	groupCost = 96
)

// A buffer holds unsorted records. Groups repeat a lot, so each is kept and
// compared once, and the records are then sorted by numbers alone.
type buffer struct {
	size    int64
	groupID map[string]uint32
	groups  []string
	last    uint32 // the group of the last record
	entries []entry
	chunks  [][]byte // values, each after its length
}

type entry struct {
	order uint64
	group uint32
	place uint32
}

func (b *buffer) add(group []byte, order uint64, value []byte) {
	if len(b.groups) == 0 || b.groups[b.last] != string(group) {
		b.last = b.intern(group)
	}
	need := len(value) + binary.MaxVarintLen32
	n := len(b.chunks) - 1
	if n < 0 || need > cap(b.chunks[n])-len(b.chunks[n]) || len(b.chunks[n]) >= 1<<chunkBits {
		size := max(need, min(max(int(b.size), minChunkSize), 1<<chunkBits))
		b.chunks = append(b.chunks, make([]byte, 0, size))
		b.size += int64(size)
		n++
	}
	b.entries = append(b.entries, entry{order, b.last, uint32(n<<chunkBits | len(b.chunks[n]))})
	b.chunks[n] = append(binary.AppendUvarint(b.chunks[n], uint64(len(value))), value...)
	b.size += entryCost
}

func (b *buffer) intern(group []byte) uint32 {
	id, ok := b.groupID[string(group)]
	if !ok {
		if b.groupID == nil {
			b.groupID = map[string]uint32{}
		}
		id = uint32(len(b.groups))
		b.groups = append(b.groups, string(group))
		b.groupID[b.groups[id]] = id
		b.size += int64(len(group)) + groupCost
	}
	return id
}

// drain returns the records in order, and leaves the buffer empty.
func (b *buffer) drain() source {
	ranked := make([]uint32, len(b.groups))
	for id := range ranked {
		ranked[id] = uint32(id)
	}
	slices.SortFunc(ranked, func(x, y uint32) int { return strings.Compare(b.groups[x], b.groups[y]) })

	// A counting sort by group: next is where each group's next entry goes.
	next := make([]uint32, len(b.groups))
	for _, e := range b.entries {
		next[e.group]++
	}
	var total uint32
	for _, id := range ranked {
		total, next[id] = total+next[id], total
	}
	sorted := make([]entry, len(b.entries))
	for _, e := range b.entries {
		sorted[next[e.group]] = e
		next[e.group]++
	}
	var start uint32
	for _, id := range ranked {
		slices.SortFunc(sorted[start:next[id]], func(x, y entry) int {
			if x.order != y.order {
				return cmp.Compare(x.order, y.order)
			}
			return cmp.Compare(x.place, y.place)
		})
		start = next[id]
	}
	drained := &sortedBuffer{groups: b.groups, chunks: b.chunks, entries: sorted}
	*b = buffer{}
	return drained
}

type sortedBuffer struct {
	groups  []string
	chunks  [][]byte
	entries []entry
	current Record
}

func (s *sortedBuffer) record() *Record { return &s.current }
func (s *sortedBuffer) err() error      { return nil }

func (s *sortedBuffer) next() bool {
	if len(s.entries) == 0 {
		return false
	}
	e := s.entries[0]
	s.entries = s.entries[1:]
	s.current.Group = append(s.current.Group[:0], s.groups[e.group]...)
	s.current.Order = e.order
	s.current.Value, _ = cutSized(s.chunks[e.place>>chunkBits][e.place&(1<<chunkBits-1):], 0)
	return true
}
