package report

import (
	"sync"

	"github.com/parquet-go/parquet-go/format"

	"github.com/robotsaudit/robotsaudit/internal/columnar/parquetfile"
)

const (
	// runBytes is what a run of equal values counts towards a row group's size, beside its text.
	runBytes = 16
	// maxRunText is the longest string that starts a run. A longer one is written
	// at once, so that it counts towards the row group's size every time.
	maxRunText = 256
)

// A parquetEncoder gathers a row group column by column. Rows are sorted and many columns
// are mostly null, so most cells repeat the one above. Such a cell is only counted, and
// the whole run is written when the value changes.
type parquetEncoder struct {
	file    *parquetfile.Writer
	chunks  []*parquetfile.Chunk // of every leaf, in the file's order
	texts   []leafWriter         // the columns of strings, which are most of them
	scalars []leafWriter         // the others that are not lists
	lists   []listWriter
	spare   *sync.Pool // the table's entry in spareBuffers
}

// spareBuffers has, by the name of each table, a pool of the buffers of its finished files. A run writes many
// parts, and each would otherwise grow its own.
var spareBuffers sync.Map

// A leafWriter writes a column of the table, or a member of a list's items.
type leafWriter struct {
	field   field
	text    *stringField // the same field, if it is a string
	last    value
	repeats int // rows that have the last value and are not yet written

	column *column
	leaf   *parquetfile.Leaf
	chunk  *parquetfile.Chunk
}

type listWriter struct {
	list      list
	members   []leafWriter
	emptyRows int // not yet written
}

func newParquetEncoder(s *sink, table string, columns []column) (*parquetEncoder, error) {
	file, err := parquetfile.NewWriter(s, parquetGroup("schema", columns), nil)
	if err != nil {
		return nil, err
	}
	e := &parquetEncoder{file: file}
	for i, c := range columns {
		_, isText := c.field.(*stringField)
		switch {
		case c.list != nil:
			list := listWriter{list: c.list}
			for m := range c.members {
				list.members = append(list.members, e.nextLeaf(&c.members[m]))
			}
			e.lists = append(e.lists, list)
		case isText:
			e.texts = append(e.texts, e.nextLeaf(&columns[i]))
		default:
			e.scalars = append(e.scalars, e.nextLeaf(&columns[i]))
		}
	}
	e.takeSpareBuffers(table)
	return e, nil
}

func (e *parquetEncoder) takeSpareBuffers(table string) {
	pool, _ := spareBuffers.LoadOrStore(table, new(sync.Pool))
	e.spare = pool.(*sync.Pool)
	if buffers, ok := e.spare.Get().(*[]parquetfile.Buffers); ok {
		for i := range min(len(e.chunks), len(*buffers)) { // Tables of one name may differ in their columns.
			e.chunks[i].Buffers = (*buffers)[i]
		}
	}
}

// nextLeaf binds a column to the file's first leaf that has no chunk yet.
func (e *parquetEncoder) nextLeaf(c *column) leafWriter {
	encoding := format.Plain
	if c.is(repetitive) {
		encoding = format.RLEDictionary
	} else if c.kind.isInteger() {
		encoding = format.DeltaBinaryPacked // Plain times and offsets are larger, and slow to compress.
	}
	leaf := &e.file.Leaves[len(e.chunks)]
	chunk := e.file.NewHeldChunk(leaf, encoding)
	e.chunks = append(e.chunks, chunk)
	text, _ := c.field.(*stringField)
	return leafWriter{field: c.field, text: text, column: c, leaf: leaf, chunk: chunk}
}

func (e *parquetEncoder) add() (bytes int) {
	for i := range e.texts {
		l := &e.texts[i]
		if text := string(*l.text); len(text) == len(l.last.text) && (text == "" || text == l.last.text) {
			l.repeats++
		} else {
			bytes += l.startRun(l.text.get())
		}
	}
	for i := range e.scalars {
		l := &e.scalars[i]
		// This runs for every cell, so the commonest fields are compared without a call.
		var isRepeat bool
		switch field := l.field.(type) {
		case *countField:
			isRepeat = l.last.valid && int64(*field) == l.last.number
		case *optionalIntField:
			isRepeat = field.Valid == l.last.valid && field.Value == l.last.number
		case *optionalBoolField:
			isRepeat = boolValue(field.Value, field.Valid) == l.last
		case *doubleField:
			isRepeat = doubleValue(field.Value, field.Valid) == l.last
		case *timeField:
			isRepeat = field.get() == l.last
		case *binaryField:
			bytes += l.chunk.AppendBytes(*field) // As a value it would be copied, and bodies do not repeat.
			continue
		default:
			isRepeat = field.get() == l.last
		}
		if isRepeat {
			l.repeats++
		} else {
			bytes += l.startRun(l.field.get())
		}
	}
	for i := range e.lists {
		bytes += e.lists[i].add()
	}
	return bytes
}

// startRun returns how many bytes it added to the row group, as do the methods below.
func (l *leafWriter) startRun(v value) int {
	bytes := l.flushRepeats()
	if len(v.text) > maxRunText {
		return bytes + l.write(v, 0, 1)
	}
	l.last, l.repeats = v, 1
	return bytes
}

func (l *leafWriter) flushRepeats() (bytes int) {
	if l.repeats > 0 {
		bytes = l.write(l.last, 0, l.repeats)
		l.repeats = 0
	}
	return bytes
}

func (l *leafWriter) write(v value, repetition uint8, count int) int {
	switch {
	case !v.valid && l.column.is(nullable):
		l.chunk.AppendNulls(repetition, l.leaf.MaxDefinition-1, count)
	case l.leaf.Type.V == format.ByteArray:
		return runBytes + l.chunk.AppendStrings(repetition, v.text, count)
	default:
		l.chunk.AppendNumbers(repetition, v.number, count)
	}
	return runBytes
}

func (w *listWriter) add() (bytes int) {
	items := w.list.len()
	if items == 0 {
		w.emptyRows++
		return 0
	}
	w.flushEmptyRows()
	for i := range items {
		w.list.load(i)
		repetition := uint8(min(i, 1)) // The first item starts the row.
		for m := range w.members {
			member := &w.members[m]
			bytes += member.write(member.field.get(), repetition, 1)
		}
	}
	return bytes
}

func (w *listWriter) flushEmptyRows() {
	for m := range w.members {
		w.members[m].chunk.AppendNulls(0, 0, w.emptyRows)
	}
	w.emptyRows = 0
}

func (e *parquetEncoder) flush(rows int) error {
	for i := range e.texts {
		e.texts[i].flushRepeats()
	}
	for i := range e.scalars {
		e.scalars[i].flushRepeats()
	}
	for i := range e.lists {
		e.lists[i].flushEmptyRows()
	}
	for _, chunk := range e.chunks {
		chunk.Close()
	}
	return e.file.EndRowGroup(int64(rows))
}

func (e *parquetEncoder) finish() error {
	buffers := make([]parquetfile.Buffers, len(e.chunks))
	for i, chunk := range e.chunks {
		buffers[i] = chunk.Buffers
	}
	e.spare.Put(&buffers)
	return e.file.Close()
}

func parquetGroup(name string, columns []column) parquetfile.Field {
	fields := make([]parquetfile.Field, len(columns))
	for i, c := range columns {
		fields[i] = parquetField(c)
	}
	return parquetfile.GroupField(name, format.Required, fields...)
}

func parquetField(c column) parquetfile.Field {
	repetition := format.Required
	if c.is(nullable) {
		repetition = format.Optional
	}
	switch c.kind {
	case kindStrings:
		return parquetfile.ListField(c.name, repetition, parquetField(c.members[0]))
	case kindStructs:
		return parquetfile.ListField(c.name, repetition, parquetGroup("element", c.members))
	case kindString:
		return parquetfile.StringField(c.name, repetition)
	case kindTimestamp:
		return parquetfile.TimestampField(c.name, repetition)
	}
	return parquetfile.PlainField(c.name, repetition, physicalTypes[c.kind])
}

var physicalTypes = [...]format.Type{
	kindString:    format.ByteArray,
	kindBinary:    format.ByteArray,
	kindInt32:     format.Int32,
	kindInt64:     format.Int64,
	kindTimestamp: format.Int64,
	kindDouble:    format.Double,
	kindBool:      format.Boolean,
}
