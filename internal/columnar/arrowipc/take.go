package arrowipc

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/bitutil"
	"github.com/apache/arrow/go/v15/arrow/encoded"
)

// Ranges select elements of an array, in order.
type Ranges []struct{ from, to int }

// Add selects the elements from one index up to another.
func (r *Ranges) Add(from, to int) {
	if from < 0 || to < from {
		panic("a column's offsets are corrupt")
	}
	last := len(*r) - 1
	if last >= 0 && (*r)[last].to == from {
		(*r)[last].to = to
	} else if from < to {
		*r = append(*r, Ranges{{from, to}}...)
	}
}

// Len returns the number of elements selected.
func (r Ranges) Len() (n int) {
	for _, part := range r {
		n += part.to - part.from
	}
	return n
}

func (r Ranges) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, part := range r {
			for i := part.from; i < part.to; i++ {
				if !yield(i) {
					return
				}
			}
		}
	}
}

// A batchEncoder makes the body of a record batch from selected rows. It goes by the layouts of Arrow's columnar
// format and never interprets a value. Arrays must start at offset 0, as those read from a file do. Like the
// library, it panics on corrupt data.
type batchEncoder struct {
	compress func([]byte) []byte
	// takeIndexes returns the buffer of a dictionary's indexes. It is called for each such field, in depth-first order.
	takeIndexes func(arrow.ArrayData, Ranges) []byte

	body           []byte
	nodes          []int64 // each array's length and count of nulls
	buffers        []int64 // each buffer's offset and length in the body
	variadicCounts []int64 // each array of views' number of data buffers
}

func (e *batchEncoder) addBuffer(buffer []byte) {
	stored := e.compress(buffer)
	e.buffers = append(e.buffers, int64(len(e.body)), int64(len(stored)))
	e.body = pad(append(e.body, stored...))
}

// take adds the selected elements of an array, and then what they hold of its children.
func (e *batchEncoder) take(data arrow.ArrayData, rows Ranges) {
	e.takeValidity(data, rows)
	switch kind := data.DataType().(type) {
	case *arrow.NullType:
	case *arrow.BooleanType:
		bits, _ := takeBits(buffer(data, 1), rows)
		e.addBuffer(bits)
	case *arrow.DictionaryType:
		e.addBuffer(e.takeIndexes(data, rows))
	case arrow.FixedWidthDataType:
		e.addBuffer(takeValues(buffer(data, 1), rows, kind.BitWidth()/8))
	case arrow.BinaryViewDataType:
		e.takeViews(data, rows)
	case arrow.BinaryDataType:
		e.addBuffer(takeValues(buffer(data, 2), e.takeOffsets(data, rows), 1))
	case *arrow.ListType, *arrow.LargeListType, *arrow.MapType:
		e.take(data.Children()[0], e.takeOffsets(data, rows))
	case *arrow.ListViewType, *arrow.LargeListViewType:
		e.takeListViews(data, rows)
	case *arrow.FixedSizeListType:
		var items Ranges
		for _, part := range rows {
			items.Add(part.from*int(kind.Len()), part.to*int(kind.Len()))
		}
		e.take(data.Children()[0], items)
	case *arrow.StructType:
		e.takeChildren(data, rows)
	case *arrow.SparseUnionType:
		e.addBuffer(takeValues(buffer(data, 1), rows, 1))
		e.takeChildren(data, rows)
	case *arrow.DenseUnionType:
		e.takeDenseUnion(data, rows, kind.ChildIDs())
	case *arrow.RunEndEncodedType:
		e.takeRuns(data, rows)
	default:
		panic(fmt.Sprintf("a column of type %s cannot be copied", kind))
	}
}

// takeValidity adds the array's node, and the bits that mark its nulls if its layout has them.
func (e *batchEncoder) takeValidity(data arrow.ArrayData, rows Ranges) {
	if rows.Len() > 0 && rows[len(rows)-1].to > data.Len() {
		panic("a column's offsets are corrupt")
	}
	nulls := 0
	switch data.DataType().ID() {
	case arrow.NULL:
		nulls = rows.Len()
	case arrow.SPARSE_UNION, arrow.DENSE_UNION, arrow.RUN_END_ENCODED:
	default:
		var bits []byte
		if data.NullN() > 0 {
			bits, nulls = takeBits(buffer(data, 0), rows)
		}
		e.addBuffer(bits)
	}
	e.nodes = append(e.nodes, int64(rows.Len()), int64(nulls))
}

func (e *batchEncoder) takeChildren(data arrow.ArrayData, rows Ranges) {
	for _, child := range data.Children() {
		e.take(child, rows)
	}
}

// takeOffsets adds the offsets of strings or lists, and returns the bytes or items that they span.
func (e *batchEncoder) takeOffsets(data arrow.ArrayData, rows Ranges) (items Ranges) {
	old := offsetsOf(data, 1)
	offsets, end := integers{width: old.width}, 0
	offsets.add(0)
	for row := range rows.all() {
		items.Add(old.at(row), old.at(row+1))
		end += old.at(row+1) - old.at(row)
		offsets.add(end)
	}
	e.addBuffer(offsets.data)
	return items
}

func (e *batchEncoder) takeListViews(data arrow.ArrayData, rows Ranges) {
	old, sizes := offsetsOf(data, 1), offsetsOf(data, 2)
	offsets, end := integers{width: old.width}, 0
	var items Ranges
	for row := range rows.all() {
		items.Add(old.at(row), old.at(row)+sizes.at(row))
		offsets.add(end)
		end += sizes.at(row)
	}
	e.addBuffer(offsets.data)
	e.addBuffer(takeValues(sizes.data, rows, sizes.width))
	e.take(data.Children()[0], items)
}

// takeViews adds strings in the view layout. A view is four 32-bit words. The first is the length, and a short
// value fills the rest. For a longer one, the last two are the number of a data buffer and an offset in it.
func (e *batchEncoder) takeViews(data arrow.ArrayData, rows Ranges) {
	const viewSize, longestInline, firstDataBuffer = 16, 12, 2
	views := takeValues(buffer(data, 1), rows, viewSize)
	texts := [][]byte{nil}
	rest := views
	for row := range rows.all() {
		view := integers{rest[:viewSize], 4}
		rest = rest[viewSize:]
		if data.NullN() > 0 && !bitutil.BitIsSet(buffer(data, 0), row) {
			clear(view.data) // The view of a null may point anywhere.
		}
		if view.at(0) <= longestInline {
			continue
		}
		text := buffer(data, firstDataBuffer+view.at(2))[view.at(3):][:view.at(0)]
		if len(texts[len(texts)-1])+len(text) > math.MaxInt32 {
			texts = append(texts, nil)
		}
		last := len(texts) - 1
		binary.LittleEndian.PutUint32(view.data[8:], uint32(last))
		binary.LittleEndian.PutUint32(view.data[12:], uint32(len(texts[last])))
		texts[last] = append(texts[last], text...)
	}
	if len(texts[0]) == 0 {
		texts = nil
	}
	e.addBuffer(views)
	for _, text := range texts {
		e.addBuffer(text)
	}
	e.variadicCounts = append(e.variadicCounts, int64(len(texts)))
}

// takeDenseUnion adds a union in which each row has a type code, and an offset in the child of that code.
func (e *batchEncoder) takeDenseUnion(data arrow.ArrayData, rows Ranges, childOfCode []int) {
	codes, old, offsets := buffer(data, 1), integers{buffer(data, 2), 4}, integers{width: 4}
	items, counts := make([]Ranges, len(data.Children())), make([]int, len(data.Children()))
	for row := range rows.all() {
		child := childOfCode[codes[row]]
		items[child].Add(old.at(row), old.at(row)+1)
		offsets.add(counts[child])
		counts[child]++
	}
	e.addBuffer(takeValues(codes, rows, 1))
	e.addBuffer(offsets.data)
	for i, child := range data.Children() {
		e.take(child, items[i])
	}
}

// takeRuns adds a run-end encoded array, whose children are the row at which each run ends, and its value.
func (e *batchEncoder) takeRuns(data arrow.ArrayData, rows Ranges) {
	ends := integers{width: data.Children()[0].DataType().(arrow.FixedWidthDataType).Bytes()}
	var runs Ranges
	taken, previous := 0, -1
	for row := range rows.all() {
		run := encoded.FindPhysicalIndex(data, row)
		if run == previous {
			ends.data = ends.data[:len(ends.data)-ends.width]
		} else {
			runs.Add(run, run+1)
		}
		taken++
		ends.add(taken)
		previous = run
	}
	e.nodes = append(e.nodes, int64(runs.Len()), 0)
	e.addBuffer(nil)
	e.addBuffer(ends.data)
	e.take(data.Children()[1], runs)
}

func buffer(data arrow.ArrayData, index int) []byte {
	if data.Buffers()[index] == nil {
		return nil
	}
	return data.Buffers()[index].Bytes()
}

func takeValues(values []byte, rows Ranges, width int) (taken []byte) {
	for _, part := range rows {
		taken = append(taken, values[part.from*width:part.to*width:len(values)]...)
	}
	return taken
}

func takeBits(bits []byte, rows Ranges) (taken []byte, zeros int) {
	taken = make([]byte, (rows.Len()+7)/8)
	count := 0
	for row := range rows.all() {
		if bitutil.BitIsSet(bits, row) {
			bitutil.SetBit(taken, count)
		} else {
			zeros++
		}
		count++
	}
	return taken, zeros
}

// integers is a buffer of little-endian numbers from 0 up, each of the same width in bytes.
type integers struct {
	data  []byte
	width int
}

// offsetsOf returns a buffer of an array that has offsets, whose width depends on the array's type.
func offsetsOf(data arrow.ArrayData, index int) integers {
	return integers{buffer(data, index), data.DataType().Layout().Buffers[1].ByteWidth}
}

func (n integers) at(i int) int {
	var word [8]byte
	copy(word[:], n.data[i*n.width:][:n.width])
	return int(binary.LittleEndian.Uint64(word[:]))
}

func (n *integers) add(value int) {
	n.data = binary.LittleEndian.AppendUint64(n.data, uint64(value))[:len(n.data)+n.width]
}
