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
	// Lists and bytes cannot wait for the end of the batch, since the caller may change them after Write.
	lists    []listWriter
	binaries []binaryWriter
	spare    *sync.Pool // the table's entry in spareBuffers
}

// spareBuffers has, by the name of each table, a pool of the buffers of its finished files. A run writes many
// parts, and each would otherwise grow its own.
var spareBuffers sync.Map

// A leafWriter writes a column of the table, or a member of a list's items.
type leafWriter struct {
	chunk *parquetfile.Chunk
	// present and absent are the definition levels of a valid value, and of one that is not.
	present, absent uint8
	cells           cells // of the batch, unless it is a list's member
	// waiting are the runs that the chunk has not been given. A column that never changes has one for a row group.
	waiting []parquetfile.Run
	// keepsRuns says that a run of values takes no more room than one, as a run of nulls never does.
	keepsRuns bool
}

type listWriter struct {
	list    list
	members []column
	leaves  []leafWriter // of the members
	empty   int32        // how many of the last rows have no item, and are not yet written
}

type binaryWriter struct {
	chunk *parquetfile.Chunk
	cells *binaryCells
}

func newParquetEncoder(s *sink, table string, columns []column) (*parquetEncoder, error) {
	file, err := parquetfile.NewWriter(s, parquetGroup("schema", columns), nil)
	if err != nil {
		return nil, err
	}
	e := &parquetEncoder{file: file, leaves: make([]leafWriter, 0, len(file.Leaves))}
	for _, c := range columns {
		if c.list == nil {
			e.addLeaf(&c)
			continue
		}
		first := len(e.leaves)
		for _, member := range c.members {
			e.addLeaf(&member)
		}
		e.lists = append(e.lists, listWriter{list: c.list, members: c.members, leaves: e.leaves[first:]})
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
	l.keepsRuns = encoding == format.RLEDictionary || c.kind == kindBool
	l.chunk.IsSorted = c.is(sorted)
	if c.is(nullable) {
		l.absent--
	}
	if leaf.MaxRepetition == 0 {
		l.cells = c.field.newCells()
	}
	if cells, ok := l.cells.(*binaryCells); ok {
		e.binaries = append(e.binaries, binaryWriter{l.chunk, cells})
	}
	e.leaves = append(e.leaves, l)
}

func (e *parquetEncoder) bind(columns []column) {
	leaves, lists := e.leaves, e.lists
	for i := range columns {
		if c := &columns[i]; c.list != nil {
			lists[0].list.bind(c.list)
			leaves, lists = leaves[len(c.members):], lists[1:]
		} else {
			leaves[0].cells.bind(c)
			leaves = leaves[1:]
		}
	}
}

func (e *parquetEncoder) add(place int) (bytes int) {
	for i := range e.lists {
		w := &e.lists[i]
		if items := w.list.moveTo(place); items > 0 {
			bytes += w.addItems(items)
		} else {
			w.empty++
		}
	}
	for _, w := range e.binaries {
		bytes += w.chunk.AppendBytes(*(*w.cells)[place])
	}
	return bytes
}

// addItems returns how many bytes it added to the row group, as do the methods below.
func (w *listWriter) addItems(items int) (bytes int) {
	w.addEmptyRows()
	for i := range items {
		w.list.load(i)
		for m := range w.leaves {
			l := &w.leaves[m]
			l.addRun(w.members[m].field.get(), 1).Repetition = uint8(min(i, 1)) // The first item starts the row.
			if len(l.waiting) >= batchRows {
				bytes += l.write()
			}
		}
	}
	return bytes
}

func (w *listWriter) addEmptyRows() {
	for m := 0; m < len(w.leaves) && w.empty > 0; m++ {
		w.leaves[m].waiting = append(w.leaves[m].waiting, parquetfile.Run{Count: w.empty})
	}
	w.empty = 0
}

// addRun fills the run where it lies, which is faster than to copy it there.
func (l *leafWriter) addRun(v value, count int) *parquetfile.Run {
	l.waiting = append(l.waiting, parquetfile.Run{})
	run := &l.waiting[len(l.waiting)-1]
	run.Text, run.Number, run.Count, run.Definition = v.text, v.number, int32(count), l.absent
	if v.valid {
		run.Definition = l.present
	}
	return run
}

// write gives the chunk the runs that wait.
func (l *leafWriter) write() int {
	bytes := runBytes*len(l.waiting) + l.chunk.AppendRuns(l.waiting...)
	l.waiting = l.waiting[:0]
	return bytes
}

func (e *parquetEncoder) endBatch(rows int) (bytes int) {
	for i := range e.leaves {
		l := &e.leaves[i]
		if l.cells != nil {
			l.cells.addRuns(l, rows)
		}
		if mayGrow := len(l.waiting) == 1 && (l.keepsRuns || l.waiting[0].Definition < l.present); !mayGrow {
			bytes += l.write()
		}
	}
	return bytes
}

func (e *parquetEncoder) flush(rows int) error {
	for i := range e.lists {
		e.lists[i].addEmptyRows()
	}
	for i := range e.leaves {
		e.leaves[i].write()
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
