package arrowipc

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
)

// enumKey starts the keys under which polars lists an Enum's values in the field's metadata. Each value is written
// as its length in bytes, a semicolon, and its text.
const enumKey = "_PL_ENUM_VALUES"

// EnumValues tells, of each value that some row holds in an Enum, whether a kept row does.
type EnumValues map[enumValue]bool

type enumValue struct {
	leaf int
	text string
}

// Note records that a row holds the value.
func (v EnumValues) Note(field Dictionary, value string, isKept bool) {
	if key := (enumValue{field.Leaf, value}); !v[key] {
		key.text = strings.Clone(value)
		v[key] = isKept
	}
}

// ForKeptRows returns the schema without the values of its Enums that only removed rows hold. A list can only
// shrink, so it is rewritten where it stands.
func (s RawSchema) ForKeptRows(values EnumValues) (_ RawSchema, err error) {
	defer Catch(&err)
	s.table.data = bytes.Clone(s.table.data)
	leaf := 0
	eachField(s.table, func(field table) {
		for _, entry := range enumLists(field) {
			old := entry.text(keyValueValue)
			list := withoutValues(old, func(value string) bool {
				isKept, isHeld := values[enumValue{leaf, value}]
				return isHeld && !isKept
			})
			stored := field.data[entry.child(keyValueValue).at:]
			binary.LittleEndian.PutUint32(stored, uint32(len(list)))
			clear(stored[4:][:len(old)])
			copy(stored[4:], list)
		}
		if len(field.vector(fieldChildren, referenceSize)) == 0 {
			leaf++
		}
	})
	return s, nil
}

// enumLists returns the entries of a field's metadata that list an Enum's values.
func enumLists(field table) (entries []table) {
	for _, at := range field.vector(fieldMetadata, referenceSize) {
		if entry := field.follow(at); strings.HasPrefix(entry.text(keyValueKey), enumKey) {
			entries = append(entries, entry)
		}
	}
	return entries
}

func withoutValues(list string, drops func(value string) bool) (kept []byte) {
	for list != "" {
		digits, rest, _ := strings.Cut(list, ";")
		length, err := strconv.Atoi(digits)
		if err != nil || length < 0 || length > len(rest) {
			panic("the values of an Enum cannot be read")
		}
		if !drops(rest[:length]) {
			kept = append(kept, list[:len(list)-len(rest)+length]...)
		}
		list = rest[length:]
	}
	return kept
}

func textAt(values arrow.ArrayData, index int) string {
	return array.MakeFromData(values).ValueStr(index)
}
