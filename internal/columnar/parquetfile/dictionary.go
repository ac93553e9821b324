package parquetfile

import (
	"encoding/binary"

	"github.com/robotsaudit/robotsaudit/internal/distinct"
)

// A dictionary holds the distinct values of a chunk, which are either byte arrays or numbers.
type dictionary struct {
	texts   distinct.Set
	numbers map[int64]uint32 // gives the index of each
	plain   []byte           // the numbers in the PLAIN encoding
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
	d.plain = d.plain[:0]
}
