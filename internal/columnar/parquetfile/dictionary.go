package parquetfile

import (
	"encoding/binary"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/distinct"
)

// A dictionary holds the distinct values of a chunk, which are either byte arrays or numbers.
type dictionary struct {
	texts   distinct.Set
	numbers map[int64]uint32 // gives the index of each
	plain   []byte           // the numbers in the PLAIN encoding

	first []string // the first few texts, as they were given
	byKey []uint32 // the index plus one of each text that came with a Key
}

// addNumber returns the index of a number that takes width bytes, and whether it is new.
func (d *dictionary) addNumber(number int64, width int) (index uint32, isNew bool) {
	if index, found := d.numbers[number]; found {
		return index, false
	}
	if d.numbers == nil {
		d.numbers = map[int64]uint32{}
	}
	index = uint32(len(d.numbers))
	d.numbers[number] = index
	d.plain = binary.LittleEndian.AppendUint64(d.plain, uint64(number))[:len(d.plain)+width]
	return index, true
}

// few is the size up to which it is faster to compare a text with each of a dictionary's than to hash it.
const few = 8

// recall returns the index of a run's text, if that can be told without hashing it.
func (d *dictionary) recall(run *Run) (index uint32, isKnown bool) {
	if run.Key > 0 && int(run.Key) < len(d.byKey) {
		return d.byKey[run.Key] - 1, d.byKey[run.Key] > 0
	}
	if d.texts.Len() > few {
		return 0, false
	}
	at := slices.Index(d.first, run.Text)
	return uint32(at), at >= 0
}

func (d *dictionary) remember(run *Run, index uint32) {
	if int(index) == len(d.first) && index < few {
		d.first = append(d.first, run.Text)
	}
	if run.Key > 0 {
		d.byKey = append(d.byKey, make([]uint32, max(int(run.Key)+1-len(d.byKey), 0))...)
		d.byKey[run.Key] = index + 1
	}
}

func (d *dictionary) len() int { return d.texts.Len() + len(d.numbers) }

// page returns the values in the PLAIN encoding.
func (d *dictionary) page() []byte {
	if len(d.plain) > 0 {
		return d.plain
	}
	return d.texts.Bytes()
}

func (d *dictionary) reset() {
	d.texts.Reset()
	clear(d.numbers)
	d.plain, d.first, d.byKey = d.plain[:0], nil, d.byKey[:0]
}
