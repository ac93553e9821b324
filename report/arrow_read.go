package report

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

// An arrowDecoder reads the record batches of an Arrow IPC file.
type arrowDecoder struct {
	window  *window
	file    *ipc.FileReader
	blocks  []arrowBlock
	columns []arrowColumn // those that the file has
	batch   arrow.Record
	row     int
}

type arrowColumn struct {
	*column
	index   int           // among the fields of the file, or of its list's items
	members []arrowColumn // those that the file has
}

func newArrowDecoder(w *window, columns []column) (*arrowDecoder, error) {
	blocks, err := readArrowBlocks(w)
	if err != nil {
		return nil, err
	}
	allocator := boundedAllocator{memory.DefaultAllocator, max(w.size, maxWindowBytes)}
	file, err := ipc.NewFileReader(io.NewSectionReader(w, 0, w.size), ipc.WithAllocator(allocator))
	if err != nil {
		return nil, err
	}
	d := &arrowDecoder{window: w, file: file, blocks: blocks}
	if d.columns, err = bindArrow(columns, file.Schema().Fields()); err == nil && len(d.columns) == 0 {
		err = errNoColumns
	}
	return d, err
}

func bindArrow(columns []column, fields []arrow.Field) (bound []arrowColumn, err error) {
	for i := range columns {
		c := arrowColumn{column: &columns[i]}
		if c.index = slices.IndexFunc(fields, func(f arrow.Field) bool { return f.Name == c.name }); c.index < 0 {
			continue
		}
		found := fields[c.index].Type
		var item arrow.DataType = arrow.Null
		if list, ok := found.(*arrow.ListType); ok {
			item = list.Elem()
		}
		switch {
		case c.kind == kindStrings && item.ID() == arrow.STRING:
		case c.kind == kindStructs && item.ID() == arrow.STRUCT:
			if c.members, err = bindArrow(c.column.members, item.(*arrow.StructType).Fields()); err != nil {
				return nil, err
			}
		case c.list != nil || !arrow.TypeEqual(found, arrowScalarTypes[c.kind]):
			return nil, wrongType(c.column, found)
		}
		bound = append(bound, c)
	}
	return bound, nil
}

func (d *arrowDecoder) groups() int { return len(d.blocks) }

// mayMatch has no statistics to go by, so it searches the column's text, in
// which the values lie end to end.
func (d *arrowDecoder) mayMatch(group int, c condition) (bool, error) {
	i := slices.IndexFunc(d.columns, func(a arrowColumn) bool { return a.column == c.column })
	if i < 0 {
		return false, nil
	}
	preceding, known := countArrowBuffers(d.file.Schema().Fields()[:d.columns[i].index])
	header, err := d.blocks[group].readHeader(d.window)
	if err != nil || !known || header.compressed() {
		return true, err
	}
	offset, length := header.buffer(preceding + 2) // after the validity bits and the offsets
	text, err := d.window.load(d.blocks[group].bodyOffset()+offset, length)
	return bytes.Contains(text, []byte(c.value)), err
}

func (d *arrowDecoder) open(group int) (_ int64, err error) {
	block := d.blocks[group]
	if _, err := d.window.load(block.offset, block.headerBytes+block.bodyBytes); err != nil {
		return 0, err
	}
	if d.batch, err = d.file.RecordAt(group); err != nil {
		return 0, err
	}
	d.row = 0
	for _, c := range d.batch.Columns() {
		if int64(c.Len()) != d.batch.NumRows() || c.Len() < 0 {
			return 0, damaged("a column has %d rows, not %d", c.Len(), d.batch.NumRows())
		}
	}
	return d.batch.NumRows(), nil
}

func (d *arrowDecoder) next() error {
	for _, c := range d.columns {
		c.read(d.batch.Column(c.index), d.row)
	}
	d.row++
	return nil
}

// read fills the column's field, or its list, from one row.
func (c arrowColumn) read(values arrow.Array, row int) {
	if c.list == nil {
		c.field.set(arrowValue(values, row))
		return
	}
	if values.IsNull(row) {
		return
	}
	lists := values.(*array.List)
	start, end := lists.ValueOffsets(row)
	for i := int(start); i < int(end); i++ {
		if c.kind == kindStrings {
			c.column.members[0].field.set(arrowValue(lists.ListValues(), i))
		}
		for _, member := range c.members {
			member.read(lists.ListValues().(*array.Struct).Field(member.index), i)
		}
		c.list.push()
	}
}

func arrowValue(values arrow.Array, row int) value {
	v := value{valid: values.IsValid(row)}
	if !v.valid {
		return v
	}
	switch values := values.(type) {
	case *array.String:
		v.text = strings.Clone(values.Value(row)) // or one row would keep its whole batch alive
	case *array.Binary:
		v.text = values.ValueString(row) // the field copies it
	case *array.Int32:
		v.number = int64(values.Value(row))
	case *array.Int64:
		v.number = values.Value(row)
	case *array.Timestamp:
		v.number = int64(values.Value(row))
	case *array.Float64:
		v = doubleValue(values.Value(row), true)
	case *array.Boolean:
		v = boolValue(values.Value(row), true)
	}
	return v
}

// A boundedAllocator panics, which can be recovered from, where a damaged
// length would have the runtime die for want of memory.
type boundedAllocator struct {
	memory.Allocator
	limit int64
}

func (a boundedAllocator) Allocate(size int) []byte { return a.Reallocate(size, nil) }

func (a boundedAllocator) Reallocate(size int, b []byte) []byte {
	if int64(size) > a.limit+arrowPadding {
		panic("a buffer is larger than the file")
	}
	return a.Allocator.Reallocate(size, b)
}
