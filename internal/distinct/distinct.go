// Package distinct numbers byte strings in the order in which they first come.
//
// It does the job of a map[string]uint32 for sorting and for Parquet's dictionaries, where most strings may
// be new. A map allocates each key, which the garbage collector must then trace. This keeps all in one buffer.
package distinct

import (
	"encoding/binary"
	"hash/maphash"
	"slices"
)

// A Set holds less than 4 GiB of strings. The zero value is empty.
type Set struct {
	data   []byte
	starts []uint32 // where each string's length begins in data
	slots  []slot   // searched in turn from a string's hash; a power of two of them, at most half in use

	prefetchSum byte // keeps the loads of prefetch from being optimised away
}

type slot struct {
	hash   uint32
	number uint32 // the string's index plus one, or 0 in a free slot
}

// seed differs from run to run, so that no input can be made to collide. It changes no index.
var seed = maphash.MakeSeed()

// Add returns the index of a value, and whether it is new.
func (s *Set) Add(value []byte) (index uint32, isNew bool) {
	return add(s, value, uint32(maphash.Bytes(seed, value)))
}

func add[T string | []byte](s *Set, value T, hash uint32) (index uint32, isNew bool) {
	found := find(s, value, hash)
	if isNew = found.number == 0; isNew {
		push(s, value)
		*found = slot{hash, uint32(s.Len())}
	}
	return found.number - 1, isNew
}

// find returns the value's slot, or else the free one that it is to get.
func find[T string | []byte](s *Set, value T, hash uint32) *slot {
	if 2*s.Len() >= len(s.slots) {
		s.grow()
	}
	for i, mask := hash, uint32(len(s.slots)-1); ; i++ {
		at := &s.slots[i&mask]
		if at.number == 0 || at.hash == hash && string(s.At(at.number-1)) == string(value) {
			return at
		}
	}
}

// AddSorted is AddAll for a set whose equal strings all come together, so that each is compared only with the
// last. It spares the hashing, and so the set must not be added to in any other way.
func (s *Set) AddSorted(indexes []uint32, values []string, admit func(string) string) []uint32 {
	isLast := func(value string) bool { return s.Len() > 0 && string(s.At(uint32(s.Len()-1))) == value }
	for _, value := range values {
		if !isLast(value) {
			if admitted := admit(value); admitted == value || !isLast(admitted) {
				push(s, admitted)
			}
		}
		indexes = append(indexes, uint32(s.Len()-1))
	}
	return indexes
}

// push stores a new string.
func push[T string | []byte](s *Set, value T) {
	if size := 4 + len(value); len(s.data)+size > cap(s.data) {
		s.data = slices.Grow(s.data, max(size, len(s.data))) // append would grow a long buffer by only a quarter.
	}
	s.starts = append(s.starts, uint32(len(s.data)))
	s.data = append(binary.LittleEndian.AppendUint32(s.data, uint32(len(value))), value...)
}

func (s *Set) grow() {
	old := s.slots
	s.slots = make([]slot, max(2*len(old), 16))
	s.starts = slices.Grow(s.starts, len(s.slots)/2-s.Len())
	mask := uint32(len(s.slots) - 1)
	for _, used := range old {
		if used.number == 0 {
			continue
		}
		i := used.hash & mask
		for s.slots[i].number != 0 {
			i = (i + 1) & mask
		}
		s.slots[i] = used
	}
}

// Len returns how many strings the set holds.
func (s *Set) Len() int { return len(s.starts) }

// Size returns about how many bytes the set takes.
func (s *Set) Size() int {
	const startAndSlots = 28
	return len(s.data) + startAndSlots*s.Len()
}

// At returns the string with that index, which must not be changed.
func (s *Set) At(index uint32) []byte {
	entry := s.data[s.starts[index]:]
	return entry[4 : 4+binary.LittleEndian.Uint32(entry)]
}

// Bytes returns all the strings in order, each after its length in four little-endian bytes.
// That is Parquet's PLAIN encoding.
func (s *Set) Bytes() []byte { return s.data }

// Reset empties the set, and keeps its memory.
func (s *Set) Reset() {
	s.data, s.starts = s.data[:0], s.starts[:0]
	clear(s.slots)
}
