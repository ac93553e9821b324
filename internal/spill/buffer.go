package spill

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"sync"
)

const (
	// A value's place packs its chunk and its offset there into 32 bits, which
	// bounds a buffer. Larger ones would gain little: they miss the CPU's caches.
	chunkBits      = 18
	maxBufferSize  = 256 << 20
	minChunkSize   = 4 << 10
	entriesPerPage = 1 << 10

	// What an entry and a group cost beside their bytes, the sort's copies included.
	entryCost = 32
	groupCost = 96
)

// A buffer holds unsorted records. Groups repeat a lot, so each is kept and
// compared once, and the records are then sorted by numbers alone.
type buffer struct {
	size    int64
	groupID map[string]uint32
	groups  []string
	last    uint32 // the group of the last record
	count   int
	entries [][]entry // in pages, which spares copying them as they grow
	chunks  [][]byte  // values, each after its length
}

type entry struct {
	order uint64
	group uint32
	place uint32
}

// spareChunks saves clearing fresh memory for each buffer, and faulting it in.
var spareChunks = sync.Pool{New: func() any { return new([1 << chunkBits]byte) }}

func newChunk(size int) []byte {
	if size == 1<<chunkBits {
		return spareChunks.Get().(*[1 << chunkBits]byte)[:0]
	}
	return make([]byte, 0, size)
}

func (b *buffer) add(group []byte, order uint64, value []byte) {
	if len(b.groups) == 0 || b.groups[b.last] != string(group) {
		b.last = b.intern(group)
	}
	need := len(value) + binary.MaxVarintLen32
	n := len(b.chunks) - 1
	if n < 0 || need > cap(b.chunks[n])-len(b.chunks[n]) || len(b.chunks[n]) >= 1<<chunkBits {
		size := max(need, min(max(int(b.size), minChunkSize), 1<<chunkBits))
		b.chunks = append(b.chunks, newChunk(size))
		b.size += int64(size)
		n++
	}
	if b.count%entriesPerPage == 0 {
		b.entries = append(b.entries, make([]entry, 0, entriesPerPage))
	}
	page := &b.entries[len(b.entries)-1]
	*page = append(*page, entry{order, b.last, uint32(n<<chunkBits | len(b.chunks[n]))})
	b.count++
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
	for _, page := range b.entries {
		for _, e := range page {
			next[e.group]++
		}
	}
	var total uint32
	for _, id := range ranked {
		total, next[id] = total+next[id], total
	}
	sorted := make([]entry, b.count)
	for _, page := range b.entries {
		for _, e := range page {
			sorted[next[e.group]] = e
			next[e.group]++
		}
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
	touched byte // keeps the loads of touchAhead from being optimised away
}

func (s *sortedBuffer) record() *Record { return &s.current }
func (s *sortedBuffer) err() error      { return nil }

func (s *sortedBuffer) at(e entry) []byte {
	return s.chunks[e.place>>chunkBits][e.place&(1<<chunkBits-1):]
}

func (s *sortedBuffer) next() bool {
	if len(s.entries) == 0 {
		s.release()
		return false
	}
	s.touchAhead()
	e := s.entries[0]
	s.entries = s.entries[1:]
	s.current.Group = append(s.current.Group[:0], s.groups[e.group]...)
	s.current.Order = e.order
	s.current.Value, _ = cutSized(s.at(e), 0)
	return true
}

// touchAhead loads the next values together. Each is a miss in the CPU's caches,
// and misses overlap only when nothing lies between them.
func (s *sortedBuffer) touchAhead() {
	const batch, cacheLine = 32, 64
	if len(s.entries)%batch == 0 {
		for _, e := range s.entries[:batch] {
			value := s.at(e)
			s.touched += value[0] + value[min(cacheLine, len(value)-1)]
		}
	}
}

func (s *sortedBuffer) release() {
	for _, chunk := range s.chunks {
		if cap(chunk) == 1<<chunkBits {
			spareChunks.Put((*[1 << chunkBits]byte)(chunk[:cap(chunk)]))
		}
	}
	*s = sortedBuffer{}
}
