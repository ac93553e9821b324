package distinct

import (
	"hash/maphash"
	"math"
	"slices"
)

// BatchSize is how many strings a Batch holds.
const BatchSize = 32

// A Batch gathers strings to add to a Set together. In a large set, finding a string misses the CPU's
// caches three times in a row. The CPU overlaps the misses of several strings if their loads come together.
type Batch struct {
	data   []byte
	ends   [BatchSize + 1]int // string i is data[ends[i]:ends[i+1]]
	count  int
	result [BatchSize]uint32
}

// Append copies a value, unless it repeats the last one, and returns its place in the batch.
// It may be called BatchSize times before the batch must be added.
func (b *Batch) Append(value []byte) (place uint32) {
	if b.count == 0 || string(b.at(b.count-1)) != string(value) {
		b.data = append(b.data, value...)
		b.count++
		b.ends[b.count] = len(b.data)
	}
	return uint32(b.count - 1)
}

func (b *Batch) at(place int) []byte { return b.data[b.ends[place]:b.ends[place+1]] }

// AddBatch adds the batch's strings in order, and empties it. It returns the index of the string
// at each place. The result is valid until the batch is added again.
func (s *Set) AddBatch(b *Batch) (indexes []uint32) {
	hashes := b.result[:b.count]
	for place := range hashes {
		hashes[place] = uint32(maphash.Bytes(seed, b.at(place)))
	}
	s.prefetch(hashes)
	indexes = hashes
	for place, hash := range hashes {
		indexes[place], _ = add(s, b.at(place), hash)
	}
	b.data, b.count = b.data[:0], 0
	return indexes
}

// AddAll adds the values in order, as batches, and appends the index of each to indexes.
// A value that the set lacks is first given to admit, and what that returns takes its place.
func (s *Set) AddAll(indexes []uint32, values []string, admit func(string) string) []uint32 {
	for batch := range slices.Chunk(values, BatchSize) {
		var hashes [BatchSize]uint32
		for i, value := range batch {
			hashes[i] = uint32(maphash.String(seed, value))
		}
		s.prefetch(hashes[:len(batch)])
		for i, value := range batch {
			index := find(s, value, hashes[i]).number - 1
			if index == math.MaxUint32 {
				admitted := admit(value)
				if admitted != value {
					hashes[i] = uint32(maphash.String(seed, admitted))
				}
				index, _ = add(s, admitted, hashes[i])
			}
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// prefetch reads the first slot of each hash, and the first two cache lines of the string in it.
func (s *Set) prefetch(hashes []uint32) {
	if s.Len() < BatchSize { // So small a set is in the cache.
		return
	}
	var numbers [BatchSize]uint32
	for i, hash := range hashes {
		numbers[i] = s.slots[hash&uint32(len(s.slots)-1)].number
	}
	const cacheLine = 64
	var sum byte
	for _, number := range numbers[:len(hashes)] {
		start := int(s.starts[max(number, 1)-1])
		sum += s.data[start] + s.data[min(start+cacheLine, len(s.data)-1)]
	}
	s.prefetchSum = sum
}
