package spill

import (
	"encoding/binary"
	"sync"

	"github.com/robotsaudit/robotsaudit/internal/distinct"
)

const (
	// An entry's position packs a chunk's index and an offset in that chunk into 32 bits, which
	// limits the size of a buffer. A larger buffer would gain little, as it misses the CPU's
	// caches.
	chunkBits      = 18
	maxBufferSize  = 256 << 20
	minChunkSize   = 4 << 10
	entriesPerPage = 32 * distinct.BatchSize // so that no batch spans two pages

	// These are the bytes that an entry and a group cost beyond their data, sorting included.
	entryCost = 32
	groupCost = 96
)

// A buffer holds unsorted records. Groups repeat a lot, so each is kept and
// compared once, and the records are then sorted by numbers alone.
type buffer struct {
	size    int64
	groups  distinct.Set
	count   int
	entries [][]entry // in pages, so that growing does not copy them
	chunks  [][]byte  // the values, each preceded by its length

	// The groups of the last count%BatchSize entries wait in a batch. Those entries have places in it, not indexes.
	batch distinct.Batch
}

type entry struct {
	order    uint64
	group    uint32
	position uint32 // where the value is
}

// chunkPool reuses full-size chunks, which saves zeroing and paging in new memory for each buffer.
var chunkPool = sync.Pool{New: func() any { return new([1 << chunkBits]byte) }}

func newChunk(size int) []byte {
	if size == 1<<chunkBits {
		return chunkPool.Get().(*[1 << chunkBits]byte)[:0]
	}
	return make([]byte, 0, size)
}

func (b *buffer) add(group []byte, order uint64, value []byte) {
	need := len(value) + binary.MaxVarintLen32
	// Chunks grow with the buffer, up to the largest that a position can address. A value larger
	// than that gets a chunk of its own.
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
	*page = append(*page, entry{order, b.batch.Append(group), uint32(n<<chunkBits | len(b.chunks[n]))})
	b.count++
	b.chunks[n] = appendLengthPrefixed(b.chunks[n], value)
	b.size += entryCost
	if b.count%distinct.BatchSize == 0 {
		b.addWaitingGroups(distinct.BatchSize)
	}
}

// addWaitingGroups gives the last entries, of which that many wait, the indexes of their groups in b.groups.
func (b *buffer) addWaitingGroups(waiting int) {
	if waiting == 0 {
		return
	}
	before := b.groupsSize()
	ids := b.groups.AddBatch(&b.batch)
	b.size += b.groupsSize() - before
	page := b.entries[len(b.entries)-1]
	for i := len(page) - waiting; i < len(page); i++ {
		page[i].group = ids[page[i].group]
	}
}

func (b *buffer) groupsSize() int64 { return int64(len(b.groups.Bytes()) + groupCost*b.groups.Len()) }

// drain returns the records in order, and leaves the buffer empty.
func (b *buffer) drain() source {
	b.addWaitingGroups(b.count % distinct.BatchSize)
	var sorter entrySorter
	groupOrder := make([]entry, b.groups.Len())
	for id := range groupOrder {
		groupOrder[id].group = uint32(id)
	}
	sorter.sortGroups(groupOrder, &b.groups, 0)

	// A counting sort by group: next is where each group's next entry goes.
	next := make([]uint32, b.groups.Len())
	for _, page := range b.entries {
		for _, e := range page {
			next[e.group]++
		}
	}
	var total uint32
	for _, e := range groupOrder {
		next[e.group], total = total, total+next[e.group]
	}
	sorted := make([]entry, b.count)
	for _, page := range b.entries {
		for _, e := range page {
			sorted[next[e.group]] = e
			next[e.group]++
		}
	}
	drained := &sortedBuffer{groups: b.groups, chunks: b.chunks, entries: sorted}
	*b = buffer{}
	// Each group's entries now end at its next, and remain to be sorted among themselves.
	var start uint32
	for _, e := range groupOrder {
		sorter.sort(sorted[start:next[e.group]])
		start = next[e.group]
	}
	return drained
}

type sortedBuffer struct {
	groups      distinct.Set
	chunks      [][]byte
	entries     []entry
	current     Record
	prefetchSum byte // keeps the loads of prefetch from being optimised away
}

func (s *sortedBuffer) record() *Record { return &s.current }
func (s *sortedBuffer) err() error      { return nil }

func (s *sortedBuffer) at(e entry) []byte {
	return s.chunks[e.position>>chunkBits][e.position&(1<<chunkBits-1):]
}

func (s *sortedBuffer) next() bool {
	if len(s.entries) == 0 {
		s.release()
		return false
	}
	s.prefetch()
	e := s.entries[0]
	s.entries = s.entries[1:]
	s.current.Group = s.groups.At(e.group)
	s.current.Order = e.order
	s.current.Value, _ = cutLengthPrefixed(s.at(e), 0)
	return true
}

// prefetch reads a byte from the first two cache lines of each of the next values, and its group. Sorted values
// are scattered in memory, so each is a cache miss. The CPU overlaps the misses if the loads come
// together, but not if a record is processed between them.
func (s *sortedBuffer) prefetch() {
	const batch, cacheLine = 32, 64
	if len(s.entries)%batch != 0 {
		return
	}
	// The fewer instructions lie between the loads, the more of them overlap.
	var first, second [batch]*byte
	for i, e := range s.entries[:batch] {
		value := s.at(e)
		first[i], second[i] = &value[0], &value[min(cacheLine, len(value)-1)]
	}
	var sum byte
	for i := range batch {
		sum += *first[i] + *second[i]
	}
	for _, e := range s.entries[:batch] {
		sum += byte(len(s.groups.At(e.group)))
	}
	s.prefetchSum = sum
}

func (s *sortedBuffer) release() {
	for _, chunk := range s.chunks {
		if cap(chunk) == 1<<chunkBits {
			chunkPool.Put((*[1 << chunkBits]byte)(chunk[:cap(chunk)]))
		}
	}
	*s = sortedBuffer{}
}
