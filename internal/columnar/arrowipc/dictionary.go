package arrowipc

import (
	"errors"
	"maps"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/bitutil"
)

// A Dictionary is a field whose rows are indexes into a list of values.
type Dictionary struct {
	ID   int64
	Leaf int // is its place among the fields that have no children, in depth-first order
	// IsEnum says that the field's metadata lists its values too, as that of polars' Enum does.
	IsEnum bool
}

// Dictionaries returns the fields that have a dictionary, in depth-first order, and counts the schema's leaves.
func (s RawSchema) Dictionaries() (found []Dictionary, leaves int, err error) {
	defer Catch(&err)
	eachField(s.table, func(field table) {
		if field.field(fieldDictionary) != 0 {
			d := Dictionary{Leaf: leaves, IsEnum: len(enumLists(field)) > 0}
			if at := field.child(fieldDictionary).field(encodingID); at > 0 {
				d.ID = field.int64(at)
			}
			found = append(found, d)
		}
		if len(field.vector(fieldChildren, referenceSize)) == 0 {
			leaves++
		}
	})
	return found, leaves, nil
}

// UsedEntries are the entries of dictionaries that some rows refer to. A copy of those rows gets only these entries.
// A dictionary precedes its rows, so they must be gathered in a pass over the table before it is copied.
type UsedEntries struct {
	fields []Dictionary
	// numbers gives each used entry its index in the copy, once the dictionary has been written.
	numbers map[dictionaryKey]map[int]int
}

// A dictionaryKey names one state of a dictionary, since a stream may replace or extend it.
type dictionaryKey struct {
	id      int64
	version int
}

// NewUsedEntries returns an empty set for a schema with those dictionaries.
func NewUsedEntries(fields []Dictionary) *UsedEntries {
	return &UsedEntries{fields, map[dictionaryKey]map[int]int{}}
}

// Add notes the entries that some rows of the source's current batch refer to. It tells noteEnum of each new one
// that belongs to an Enum.
func (u *UsedEntries) Add(source *Reader, rows Ranges, noteEnum func(Dictionary, string)) (err error) {
	defer Catch(&err)
	next := 0
	batch := &batchEncoder{compress: func([]byte) []byte { return nil }}
	batch.takeIndexes = func(data arrow.ArrayData, rows Ranges) []byte {
		field := u.fields[next]
		next++
		key := dictionaryKey{field.ID, source.dictionaryVersion}
		if u.numbers[key] == nil {
			u.numbers[key] = map[int]int{}
		}
		eachIndex(data, rows, func(index int, isNull bool) {
			if _, isKnown := u.numbers[key][index]; isNull || isKnown {
				return
			}
			u.numbers[key][index] = 0
			if field.IsEnum {
				noteEnum(field, textAt(data.Dictionary(), index))
			}
		})
		return nil
	}
	for _, column := range source.Current.Columns() {
		if hasDictionary(column.DataType()) {
			batch.take(column.Data(), rows)
		}
	}
	return nil
}

// renumber gives the used entries of a dictionary their new indexes, which keep their order, and selects them.
func (u *UsedEntries) renumber(key dictionaryKey) (entries Ranges) {
	for number, index := range slices.Sorted(maps.Keys(u.numbers[key])) {
		u.numbers[key][index] = number
		entries.Add(index, index+1)
	}
	return entries
}

// newIndexes returns the buffer of indexes that the rows have in the copy.
func (u *UsedEntries) newIndexes(key dictionaryKey, data arrow.ArrayData, rows Ranges) []byte {
	indexes := integers{width: indexWidth(data)}
	eachIndex(data, rows, func(index int, isNull bool) {
		if isNull {
			index = -1 // It is in no dictionary, and so becomes 0.
		}
		indexes.add(u.numbers[key][index])
	})
	return indexes.data
}

func indexWidth(data arrow.ArrayData) int {
	return data.DataType().(*arrow.DictionaryType).IndexType.(arrow.FixedWidthDataType).Bytes()
}

func eachIndex(data arrow.ArrayData, rows Ranges, visit func(index int, isNull bool)) {
	indexes := integers{buffer(data, 1), indexWidth(data)}
	for row := range rows.all() {
		visit(indexes.at(row), data.NullN() > 0 && !bitutil.BitIsSet(buffer(data, 0), row))
	}
}

func hasDictionary(kind arrow.DataType) bool {
	switch kind := kind.(type) {
	case *arrow.DictionaryType:
		if hasDictionary(kind.ValueType) {
			panic(errors.New("a dictionary whose values have a dictionary cannot be copied; decode one of them"))
		}
		return true
	case arrow.ExtensionType:
		return hasDictionary(kind.StorageType())
	case arrow.NestedType:
		return slices.ContainsFunc(kind.Fields(), func(field arrow.Field) bool { return hasDictionary(field.Type) })
	}
	return false
}
