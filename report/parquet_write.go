package report

import (
	"sync"

	"github.com/parquet-go/parquet-go/format"

	"github.com/robotsaudit/robotsaudit/internal/columnar/parquetfile"
)

// runBytes is what a run of equal values counts towards a row group's size, beside its text.
const runBytes = 16

// A parquetEncoder gathers a row group column by column, a batch of rows at a time. Rows are sorted and many
// columns are mostly null, so most cells repeat the one above. Only runs of equal cells are passed on.
type parquetEncoder struct {
	file   *parquetfile.Writer
	leaves []leafWriter // in the file's order
	runs   []parquetfile.Run
	// copied holds the lists and the bytes, which the caller may change after Write, and so cannot wait.
	copied []copiedColumn
	spare  *sync.Pool // the table's entry in spareBuffers
}

// spareBuffers has, by the name of each table, a pool of the buffers of its finished files. A run writes many
// parts, and each would otherwise grow its own.
var spareBuffers sync.Map

// A leafWriter writes a column of the table, or a member of a list's items.
type leafWriter struct {
	chunk *parquetfile.Chunk
	// present and absent are the definition levels of a valid value, and of one that is not.
	present, absent uint8
	cells           cells             // of the batch, unless the column is copied
	waiting         []parquetfile.Run // of a list's member
}

type copiedColumn struct {
	index  int
	bound  []column // to each row of the batch
	leaves []leafWriter
}

func newParquetEncoder(s *sink, table string, columns []column) (*parquetEncoder, error) {
	file, err := parquetfile.NewWriter(s, parquetGroup("schema", columns), nil)
	if err != nil {
		return nil, err
	}
	e := &parquetEncoder{file: file, leaves: make([]leafWriter, 0, len(file.Leaves))}
	for i, c := range columns {
		first := len(e.leaves)
		for _, member := range c.members {
			e.addLeaf(&member)
		}
		if c.list == nil {
			e.addLeaf(&c)
		}
		if c.list != nil || c.kind == kindBinary {
			e.copied = append(e.copied, copiedColumn{index: i, leaves: e.leaves[first:]})
		}
	}
	e.takeSpareBuffers(table)
	return e, nil
}

func (e *parquetEncoder) takeSpareBuffers(table string) {
	pool, _ := spareBuffers.LoadOrStore(table, new(sync.Pool))
	e.spare = pool.(*sync.Pool)
	if buffers, ok := e.spare.Get().(*[]parquetfile.Buffers); ok {
		for i := range min(len(e.leaves), len(*buffers)) { // Tables of one name may differ in their columns.
			e.leaves[i].chunk.Buffers = (*buffers)[i]
		}
	}
}

// addLeaf gives a column the file's first leaf that has no chunk yet.
func (e *parquetEncoder) addLeaf(c *column) {
	encoding := format.Plain
	switch {
	case c.is(repetitive | sorted):
		encoding = format.RLEDictionary
	case c.is(prefixed):
		encoding = format.DeltaByteArray
	case c.kind.isInteger():
		encoding = format.DeltaBinaryPacked // Plain times and offsets are larger, and slow to compress.
	}
	leaf := &e.file.Leaves[len(e.leaves)]
	l := leafWriter{chunk: e.file.NewHeldChunk(leaf, encoding), present: leaf.MaxDefinition, absent: leaf.MaxDefinition}
	l.chunk.IsSorted = c.is(sorted)
	if c.is(nullable) {
		l.absent--
	}
	if leaf.MaxRepetition == 0 {
		l.cells = c.field.newCells()
	}
	e.leaves = append(e.leaves, l)
}

func (e *parquetEncoder) bind(columns []column) {
	leaves := e.leaves
	for i := range columns {
		if cells := leaves[0].cells; cells != nil {
			cells.bind(columns[i].field)
		}
		leaves = leaves[max(1, len(columns[i].members)):]
	}
	for i := range e.copied {
		c := &e.copied[i]
		c.bound = append(c.bound, columns[c.index])
	}
}

func (e *parquetEncoder) add(place int) (bytes int) {
	for i := range e.copied {
		c := &e.copied[i]
		if column := &c.bound[place]; column.list != nil {
			bytes += addList(column, c.leaves)
		} else {
			bytes += c.leaves[0].chunk.AppendBytes(*column.field.(*binaryField))
		}
	}
	return bytes
}

// addList returns how many bytes it added to the row group, as do the methods below.
func addList(c *column, members []leafWriter) (bytes int) {
	items := c.list.len()
	if items == 0 {
		for m := range members {
			members[m].addEmptyList()
		}
	}
	for i := range items {
		c.list.load(i)
		for m := range members {
			l := &members[m]
			run := l.runOf(c.members[m].field.get(), 1)
			run.Repetition = uint8(min(i, 1)) // The first item starts the row.
			if l.waiting = append(l.waiting, run); len(l.waiting) >= batchRows {
				bytes += l.write(&l.waiting)
			}
		}
	}
	return bytes
}

func (l *leafWriter) addEmptyList() {
	if last := len(l.waiting) - 1; last >= 0 && l.waiting[last].Definition == 0 {
		l.waiting[last].Count++
	} else {
		l.waiting = append(l.waiting, parquetfile.Run{Count: 1})
	}
}

func (l *leafWriter) runOf(v value, count int) parquetfile.Run {
	run := parquetfile.Run{Text: v.text, Number: v.number, Count: int32(count), Definition: l.absent}
	if v.valid {
		run.Definition = l.present
	}
	return run
}

// write empties a list of runs into the chunk.
func (l *leafWriter) write(runs *[]parquetfile.Run) int {
	bytes := runBytes*len(*runs) + l.chunk.AppendRuns(*runs...)
	*runs = (*runs)[:0]
	return bytes
}

func (e *parquetEncoder) endBatch(rows int) (bytes int) {
	for i := range e.leaves {
		if l := &e.leaves[i]; l.cells != nil {
			e.runs = l.cells.appendRuns(e.runs, rows, l)
			bytes += l.write(&e.runs)
		} else {
			bytes += l.write(&l.waiting)
		}
	}
	return bytes
}

// cells are one column's fields in the rows of a batch.
type cells interface {
	bind(field) // adds that of the next row
	appendRuns(runs []parquetfile.Run, rows int, l *leafWriter) []parquetfile.Run
}

// cellsOf knows the type of its fields, so that it compares them without a call.
type cellsOf[Field comparable, Pointer interface {
	*Field
	field
}] []*Field

func (c *cellsOf[Field, Pointer]) bind(f field) { *c = append(*c, f.(Pointer)) }

func (c *cellsOf[Field, Pointer]) appendRuns(runs []parquetfile.Run, rows int, l *leafWriter) []parquetfile.Run {
	for rest := (*c)[:rows]; len(rest) > 0; {
		first, count := *rest[0], 1
		for count < len(rest) && *rest[count] == first {
			count++
		}
		runs = append(runs, l.runOf(Pointer(rest[0]).get(), count))
		rest = rest[count:]
	}
	return runs
}

func (e *parquetEncoder) flush(rows int) error {
	for i := range e.leaves {
		e.leaves[i].chunk.Close()
	}
	return e.file.EndRowGroup(int64(rows))
}

func (e *parquetEncoder) finish() error {
	buffers := make([]parquetfile.Buffers, len(e.leaves))
	for i := range e.leaves {
		buffers[i] = e.leaves[i].chunk.Buffers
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
	case kindUint64:
		return parquetfile.Uint64Field(c.name, repetition)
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
	kindUint64:    format.Int64,
	kindTimestamp: format.Int64,
	kindDouble:    format.Double,
	kindBool:      format.Boolean,
}
