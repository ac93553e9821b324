package report

import (
	"math"
	"time"
)

// A kind is the type of a column.
type kind uint8

const (
	kindString kind = iota
	kindBinary
	kindInt32
	kindInt64
	kindUint64 // is only in a filter's decisions, which are always Parquet
	kindTimestamp
	kindDouble
	kindBool
	kindStrings
	kindStructs
)

var kindNames = [...]string{
	kindString: "string", kindBinary: "binary", kindInt32: "int32", kindInt64: "int64", kindUint64: "uint64",
	kindTimestamp: "timestamp[us, UTC]", kindDouble: "double", kindBool: "bool",
	kindStrings: "list<string>", kindStructs: "list<struct>",
}

func (k kind) String() string { return kindNames[k] }

func (k kind) isInteger() bool { return k >= kindInt32 && k <= kindTimestamp }

// These are the traits of a column.
const (
	required = 0
	nullable = 1 << iota
	// repetitive marks values that many rows share. Parquet stores them in a dictionary.
	repetitive
	// sorted is repetitive for strings that the table is sorted by, which need no search of the dictionary.
	sorted
	// prefixed marks strings that mostly repeat the one above, or its start. Parquet stores only the rest.
	prefixed
)

// A column describes one column and is bound to its field in one row, so that
// writers and readers, which move all rows through a few, need no reflection.
type column struct {
	name    string
	kind    kind
	traits  int
	meaning string

	field   field    // unless a list
	key     *int     // of a string that may have one, as in a parquetfile.Run
	list    list     // if a list
	members []column // of a list's item; a list of strings has one
}

func (c *column) is(trait int) bool { return c.traits&trait != 0 }

// A value is one cell on its way between a field and a file. A column that
// cannot be null stores it whether it is valid or not.
type value struct {
	text   string
	number int64 // an integer, microseconds, the bits of a double, or 1 for true
	valid  bool
}

// A field is a pointer into a row.
type field interface {
	get() value
	set(value)
	newCells() cells
}

func stringColumn(name string, p *string, traits int, meaning string) column {
	return column{name: name, kind: kindString, traits: traits, meaning: meaning, field: (*stringField)(p)}
}

func (c column) keyedBy(key *int) column {
	c.key = key
	return c
}

type stringField string

func (f *stringField) get() value      { return value{text: string(*f), valid: *f != ""} }
func (f *stringField) set(v value)     { *f = stringField(v.text) }
func (f *stringField) newCells() cells { return new(textCells) }

func binaryColumn(name string, p *[]byte, meaning string) column {
	return column{name: name, kind: kindBinary, meaning: meaning, field: (*binaryField)(p)}
}

type binaryField []byte

func (f *binaryField) get() value      { return value{text: string(*f), valid: true} }
func (f *binaryField) set(v value)     { *f = binaryField(v.text) }
func (f *binaryField) newCells() cells { return new(binaryCells) }

func statusColumn(name string, p *int, meaning string) column {
	return column{name: name, kind: kindInt32, traits: nullable | repetitive, meaning: meaning, field: (*nonzeroField)(p)}
}

func lineColumn(name string, p *int, traits int, meaning string) column {
	return column{name: name, kind: kindInt64, traits: traits | repetitive, meaning: meaning, field: (*nonzeroField)(p)}
}

type nonzeroField int

func (f *nonzeroField) get() value      { return value{number: int64(*f), valid: *f != 0} }
func (f *nonzeroField) set(v value)     { *f = nonzeroField(v.number) }
func (f *nonzeroField) newCells() cells { return new(cellsOf[nonzeroField, *nonzeroField]) }

func countColumn(name string, p *int64, meaning string) column {
	return column{name: name, kind: kindInt64, traits: repetitive, meaning: meaning, field: (*countField)(p)}
}

// varied returns a column of integers that few rows share, such as offsets, and so needs no dictionary.
func (c column) varied() column {
	c.traits &^= repetitive
	return c
}

type countField int64

func (f *countField) get() value      { return value{number: int64(*f), valid: true} }
func (f *countField) set(v value)     { *f = countField(v.number) }
func (f *countField) newCells() cells { return new(cellsOf[countField, *countField]) }

func optionalIntColumn(name string, p *Optional[int64], meaning string) column {
	return column{
		name: name, kind: kindInt64, traits: nullable | repetitive, meaning: meaning, field: (*optionalIntField)(p),
	}
}

type optionalIntField Optional[int64]

func (f *optionalIntField) get() value      { return value{number: f.Value, valid: f.Valid} }
func (f *optionalIntField) set(v value)     { *f = optionalIntField{v.number, v.valid} }
func (f *optionalIntField) newCells() cells { return new(cellsOf[optionalIntField, *optionalIntField]) }

func doubleColumn(name string, p *Optional[float64], meaning string) column {
	return column{name: name, kind: kindDouble, traits: nullable | repetitive, meaning: meaning, field: (*doubleField)(p)}
}

type doubleField Optional[float64]

func (f *doubleField) get() value      { return doubleValue(f.Value, f.Valid) }
func (f *doubleField) set(v value)     { *f = doubleField{v.double(), v.valid} }
func (f *doubleField) newCells() cells { return new(cellsOf[doubleField, *doubleField]) }

func doubleValue(f float64, valid bool) value {
	return value{number: int64(math.Float64bits(f)), valid: valid}
}

func (v value) double() float64 { return math.Float64frombits(uint64(v.number)) }

func boolColumn(name string, p *bool, meaning string) column {
	return column{name: name, kind: kindBool, meaning: meaning, field: (*boolField)(p)}
}

type boolField bool

func (f *boolField) get() value      { return boolValue(bool(*f), true) }
func (f *boolField) set(v value)     { *f = v.number != 0 }
func (f *boolField) newCells() cells { return new(cellsOf[boolField, *boolField]) }

func optionalBoolColumn(name string, p *Optional[bool], meaning string) column {
	return column{name: name, kind: kindBool, traits: nullable, meaning: meaning, field: (*optionalBoolField)(p)}
}

type optionalBoolField Optional[bool]

func (f *optionalBoolField) get() value  { return boolValue(f.Value, f.Valid) }
func (f *optionalBoolField) set(v value) { *f = optionalBoolField{v.number != 0, v.valid} }
func (f *optionalBoolField) newCells() cells {
	return new(cellsOf[optionalBoolField, *optionalBoolField])
}

func boolValue(b, valid bool) value {
	if b {
		return value{number: 1, valid: valid}
	}
	return value{valid: valid}
}

func timeColumn(name string, p *time.Time, meaning string) column {
	return column{name: name, kind: kindTimestamp, traits: nullable, meaning: meaning, field: (*timeField)(p)}
}

type timeField time.Time

func (f *timeField) get() value {
	if time.Time(*f).IsZero() {
		return value{}
	}
	return value{number: time.Time(*f).UnixMicro(), valid: true}
}

func (f *timeField) set(v value) {
	*f = timeField{}
	if v.valid {
		*f = timeField(time.UnixMicro(v.number).UTC())
	}
}

func (f *timeField) newCells() cells { return new(cellsOf[timeField, *timeField]) }

// A list is a slice in a row. Its items pass, one at a time, through the
// item that the column's members are bound to.
type list interface {
	len() int
	load(i int) // makes item i the bound one
	push()      // appends the bound item
	// bind adds the same list in the next row of a batch, and moveTo makes this list the one in a row that was added.
	bind(list)
	moveTo(place int) (length int)
}

type boundList[Item any] struct {
	items *[]Item
	item  Item
	batch []*[]Item
}

func (l *boundList[Item]) len() int   { return len(*l.items) }
func (l *boundList[Item]) load(i int) { l.item = (*l.items)[i] }
func (l *boundList[Item]) push()      { *l.items = append(*l.items, l.item) }

func (l *boundList[Item]) bind(next list) { l.batch = append(l.batch, next.(*boundList[Item]).items) }

func (l *boundList[Item]) moveTo(place int) int {
	l.items = l.batch[place]
	return len(*l.items)
}

func stringsColumn(name string, p *[]string, meaning string) column {
	l := &boundList[string]{items: p}
	element := stringColumn("element", &l.item, repetitive, "")
	return column{name: name, kind: kindStrings, meaning: meaning, list: l, members: []column{element}}
}

func structsColumn[Item any](name string, p *[]Item, members func(*Item) []column, meaning string) column {
	l := &boundList[Item]{items: p}
	return column{name: name, kind: kindStructs, meaning: meaning, list: l, members: members(&l.item)}
}
