package tablefile

import (
	"math"
	"strings"
	"time"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
)

func arrowColumn(name string, kind arrow.DataType) column {
	if dictionary, ok := kind.(*arrow.DictionaryType); ok {
		kind = dictionary.ValueType
	}
	c := column{name: name, isUint64: kind.ID() == arrow.UINT64, isDecimal: kind.ID() == arrow.DECIMAL128}
	c.form, c.unit = arrowForm(kind)
	if list, ok := kind.(arrow.ListLikeType); ok {
		c.isList = arrowColumn(name, list.Elem()).form == text
	}
	return c
}

func arrowForm(kind arrow.DataType) (form, time.Duration) {
	switch kind := kind.(type) {
	case arrow.BinaryDataType, *arrow.NullType:
		return text, 0
	case *arrow.Float32Type, *arrow.Float64Type, *arrow.Decimal128Type:
		return float, 0
	case *arrow.TimestampType:
		return instant, kind.Unit.Multiplier()
	case *arrow.Date32Type:
		return instant, timetext.Day
	case *arrow.Date64Type:
		return instant, time.Millisecond
	case *arrow.Time32Type:
		return clock, kind.Unit.Multiplier()
	case *arrow.Time64Type:
		return clock, kind.Unit.Multiplier()
	}
	if arrow.IsInteger(kind.ID()) {
		return integer, 0
	}
	return unreadable, 0
}

// fillFromArrow copies rows of the column at path into v, from row start on.
func fillFromArrow(v *vector, record arrow.Record, path []int, start, rows int) {
	fillFromArray(v, record.Column(path[0]), path[1:], start, rows)
}

func fillFromArray(v *vector, values arrow.Array, path []int, start, rows int) {
	nullable := []arrow.Array{values}
	for _, field := range path {
		values = values.(*array.Struct).Field(field)
		nullable = append(nullable, values)
	}
	dictionary, _ := values.(*array.Dictionary)
	if dictionary != nil {
		values = dictionary.Dictionary()
	}
	store := arrowStore(v, values)
	for i := range rows {
		at, null := start+i, values.DataType().ID() == arrow.NULL
		for _, level := range nullable {
			null = null || level.IsNull(at)
		}
		if dictionary != nil && !null {
			at = dictionary.GetValueIndex(at)
			null = values.IsNull(at)
		}
		switch {
		case !null:
			store(i, at)
		case v.form == text:
			v.texts[i] = ""
		case v.form == float:
			v.floats[i] = math.NaN()
		default:
			v.null[i] = true
		}
	}
}

// arrowStore returns a function that sets row i of v to the value at a place in values.
func arrowStore(v *vector, values arrow.Array) func(i, at int) {
	switch a := values.(type) {
	case array.ListLike:
		return func(i, at int) { v.texts[i] = joinItems(a, at) }
	case interface{ Value(int) string }:
		return func(i, at int) { v.texts[i] = a.Value(at) }
	case interface{ Value(int) []byte }:
		return func(i, at int) { v.texts[i] = string(a.Value(at)) }
	case *array.Float32:
		return func(i, at int) { v.floats[i] = float64(a.Value(at)) }
	case *array.Float64:
		return func(i, at int) { v.floats[i] = a.Value(at) }
	case *array.Decimal128:
		scale := a.DataType().(*arrow.Decimal128Type).Scale
		return func(i, at int) { v.setDecimal(i, a.Value(at).BigInt(), int(scale)) }
	case *array.Null:
		return nil
	}
	// The rest are little-endian integers of some width.
	data, width := values.Data(), values.DataType().(arrow.FixedWidthDataType).Bytes()
	signed := !arrow.IsUnsignedInteger(data.DataType().ID())
	return func(i, at int) {
		var word uint64
		for k, b := range data.Buffers()[1].Bytes()[(data.Offset()+at)*width:][:width] {
			word |= uint64(b) << (8 * k)
		}
		v.integers[i], v.null[i] = int64(word), false
		if signed {
			v.integers[i] = int64(word<<(64-8*width)) >> (64 - 8*width)
		}
	}
}

// joinItems returns the texts of one row's list.
func joinItems(lists array.ListLike, row int) string {
	start, end := lists.ValueOffsets(row)
	items := &vector{column: column{form: text}, texts: make([]string, min(end-start, int64(lists.ListValues().Len())))}
	fillFromArray(items, lists.ListValues(), nil, int(start), len(items.texts))
	return strings.Join(items.texts, itemSeparator)
}
