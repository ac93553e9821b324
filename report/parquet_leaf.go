package report

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/apache/arrow/go/v15/parquet/metadata"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// A leaf holds one Parquet column's share of a row group: a column of the
// table, or a member of a list's items.
type leaf struct {
	field                        field
	kind                         kind
	nullable, inList, dictionary bool

	// Parquet's levels, each kept only where it says something.
	definitions, repetitions []int16

	numbers []int64
	// The strings, end to end, and where each starts and ends. With a
	// dictionary they are its entries, and the values are indices.
	text    []byte
	offsets []int32
	indices []int32
	entries map[string]int32
	// Rows are sorted, so most repeat the last string and need no lookup.
	last      []byte
	lastIndex int32
}

func newLeaf(c column, inList bool) *leaf {
	return &leaf{
		field: c.field, kind: c.kind, nullable: c.is(nullable), inList: inList, dictionary: c.is(repetitive),
		offsets: []int32{0}, lastIndex: -1,
	}
}

func (l *leaf) reset() {
	l.definitions, l.repetitions = l.definitions[:0], l.repetitions[:0]
	l.numbers, l.indices = l.numbers[:0], l.indices[:0]
	l.text, l.offsets = l.text[:0], l.offsets[:1]
	l.lastIndex = -1
	clear(l.entries)
}

// add copies the bound field, and returns the bytes of memory that this took.
func (l *leaf) add() int {
	v := l.field.get()
	if !l.nullable {
		return l.addValue(v)
	}
	if !v.valid {
		l.definitions = append(l.definitions, 0)
		return 2
	}
	l.definitions = append(l.definitions, 1)
	return 2 + l.addValue(v)
}

func (l *leaf) addEmptyList() int {
	l.definitions, l.repetitions = append(l.definitions, 0), append(l.repetitions, 0)
	return 4
}

// addItem is add for the item at position i of a list.
func (l *leaf) addItem(i int) int {
	v := l.field.get()
	definition := int16(1)
	if l.nullable && v.valid {
		definition = 2
	}
	l.definitions, l.repetitions = append(l.definitions, definition), append(l.repetitions, int16(min(i, 1)))
	if l.nullable && !v.valid {
		return 4
	}
	return 4 + l.addValue(v)
}

func (l *leaf) addValue(v value) int {
	switch {
	case l.dictionary:
		size := 4
		if l.lastIndex < 0 || v.text != string(l.last) {
			size += l.lookUp(v.text)
		}
		l.indices = append(l.indices, l.lastIndex)
		return size
	case l.kind == kindString:
		return l.addText(plaintext.ValidUTF8(v.text))
	case l.kind == kindBinary:
		return l.addText(v.text)
	}
	l.numbers = append(l.numbers, v.number)
	return 8
}

func (l *leaf) addText(s string) int {
	l.text = append(l.text, s...)
	l.offsets = append(l.offsets, int32(len(l.text)))
	return len(s) + 4
}

// lookUp makes s the last string, and enters it in the dictionary if it is new.
func (l *leaf) lookUp(s string) (size int) {
	const mapEntryBytes = 48
	index, found := l.entries[s]
	if !found {
		// Escaping may turn s into a string that is there already.
		if escaped := plaintext.ValidUTF8(s); len(escaped) != len(s) {
			s = escaped
			index, found = l.entries[s]
		}
	}
	if !found {
		if l.entries == nil {
			l.entries = map[string]int32{}
		}
		index = int32(len(l.entries))
		l.entries[strings.Clone(s)] = index // s may be part of something large
		size = l.addText(s) + len(s) + mapEntryBytes
	}
	l.last, l.lastIndex = l.textAt(int(index)), index
	return size
}

func (l *leaf) textAt(i int) []byte { return l.text[l.offsets[i]:l.offsets[i+1]] }

func (l *leaf) properties() *parquet.WriterProperties {
	switch {
	case len(l.indices) > 0:
		return dictionaryProperties
	case l.inList:
		return onePageProperties
	}
	return pagedProperties
}

// maxBoundBytes keeps long strings out of the footer, which stays in memory.
const maxBoundBytes = 1 << 10

// statistics returns what lets a reader skip the row group. Arrow's own point
// into the caller's buffers, and overlook a dictionary that it did not build.
func (l *leaf) statistics() (s metadata.EncodedStatistics) {
	if l.inList {
		return s
	}
	var nulls int64
	for _, definition := range l.definitions {
		nulls += int64(1 - definition)
	}
	s.SetNullCount(nulls)
	switch {
	case l.kind == kindString && len(l.offsets) > 1:
		if least, most := l.textBounds(); max(len(least), len(most)) <= maxBoundBytes {
			s.SetMin(append([]byte{}, least...)).SetMax(append([]byte{}, most...))
		}
	case len(l.numbers) > 0 && (l.kind == kindInt32 || l.kind == kindInt64 || l.kind == kindTimestamp):
		width := physicalTypes[l.kind].ByteSize()
		s.SetMin(binary.LittleEndian.AppendUint64(nil, uint64(slices.Min(l.numbers)))[:width])
		s.SetMax(binary.LittleEndian.AppendUint64(nil, uint64(slices.Max(l.numbers)))[:width])
		s.Signed = true
	}
	return s
}

func (l *leaf) textBounds() (least, most []byte) {
	least, most = l.textAt(0), l.textAt(0)
	for i := range len(l.offsets) - 1 {
		if s := l.textAt(i); bytes.Compare(s, most) > 0 {
			most = s
		} else if bytes.Compare(s, least) < 0 {
			least = s
		}
	}
	return least, most
}

func (l *leaf) writeTo(w file.ColumnChunkWriter) error {
	switch w := w.(type) {
	case *file.Int64ColumnChunkWriter:
		_, err := w.WriteBatch(l.numbers, l.definitions, l.repetitions)
		return err
	case *file.Int32ColumnChunkWriter:
		return writeBatches(l, len(l.numbers), w.WriteBatch, func(i int) int32 { return int32(l.numbers[i]) })
	case *file.Float64ColumnChunkWriter:
		return writeBatches(l, len(l.numbers), w.WriteBatch, func(i int) float64 { return value{number: l.numbers[i]}.double() })
	case *file.BooleanColumnChunkWriter:
		return writeBatches(l, len(l.numbers), w.WriteBatch, func(i int) bool { return l.numbers[i] != 0 })
	case *file.ByteArrayColumnChunkWriter:
		if len(l.indices) > 0 {
			return l.writeDictionaryTo(w)
		}
		return writeBatches(l, len(l.offsets)-1, w.WriteBatch, func(i int) parquet.ByteArray { return l.textAt(i) })
	}
	return errors.ErrUnsupported
}

// writeBatches converts a leaf's values and writes them, a few at a time.
func writeBatches[T any](l *leaf, values int, write func([]T, []int16, []int16) (int64, error), at func(int) T) error {
	const batchLevels = 1024
	levels, defined := max(values, len(l.definitions)), int16(1)
	if l.nullable && l.inList {
		defined = 2
	}
	batch := make([]T, 0, min(values, batchLevels))
	for start, next := 0, 0; start < levels; start += batchLevels {
		end := min(start+batchLevels, levels)
		batch = batch[:0]
		for i := start; i < end; i++ {
			if l.definitions == nil || l.definitions[i] == defined {
				batch = append(batch, at(next))
				next++
			}
		}
		if _, err := write(batch, sliceLevels(l.definitions, start, end), sliceLevels(l.repetitions, start, end)); err != nil {
			return err
		}
	}
	return nil
}

func sliceLevels(levels []int16, start, end int) []int16 {
	if levels == nil {
		return nil
	}
	return levels[start:end]
}

// writeDictionaryTo gives Arrow's encoder the finished dictionary and indices,
// which saves it hashing every value, and then writes the levels alone.
func (l *leaf) writeDictionaryTo(w *file.ByteArrayColumnChunkWriter) error {
	encoder, ok := w.CurrentEncoder().(interface {
		PutDictionary(arrow.Array) error
		PutIndices(arrow.Array) error
	})
	if !ok {
		return errors.ErrUnsupported
	}
	entries := arrayOver(arrow.BinaryTypes.Binary, len(l.entries), arrow.Int32Traits.CastToBytes(l.offsets), l.text)
	indices := arrayOver(arrow.PrimitiveTypes.Int32, len(l.indices), arrow.Int32Traits.CastToBytes(l.indices))
	if err := errors.Join(encoder.PutDictionary(entries), encoder.PutIndices(indices)); err != nil {
		return err
	}
	levels := l.definitions
	if levels == nil {
		levels = noLevels[:len(l.indices)]
	}
	_, err := w.WriteBatch(nil, levels, l.repetitions)
	return err
}

// noLevels tells Arrow, by its length alone, the rows of a column that has no levels.
var noLevels [maxGroupRows]int16

// arrayOver makes an array with no nulls of buffers that it does not copy.
func arrayOver(t arrow.DataType, length int, contents ...[]byte) arrow.Array {
	buffers := []*memory.Buffer{nil}
	for _, content := range contents {
		buffers = append(buffers, memory.NewBufferBytes(content))
	}
	return array.MakeFromData(array.NewData(t, length, buffers, nil, 0, 0))
}
