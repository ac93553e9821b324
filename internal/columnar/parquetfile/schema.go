package parquetfile

import (
	"slices"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// maxDepth limits the nesting of groups, so that a level fits in a byte.
const maxDepth = 200

// A Leaf is a column that holds values, at whatever depth of the schema.
type Leaf struct {
	format.SchemaElement
	Path                         []string
	MaxRepetition, MaxDefinition uint8
	// ItemDefinition is the definition level from which the innermost list has an item.
	ItemDefinition uint8
	// Width is the size of a value in bytes. It is 0 for a byte array, and 1 for a boolean.
	Width int
}

// TimestampUnit returns 0 unless the leaf's integers are timestamps. It goes by
// the logical type, or else by the converted type that older writers use.
func (l *Leaf) TimestampUnit() time.Duration {
	timestamp, _ := l.LogicalType.Value.(*format.TimestampType)
	switch {
	case timestamp != nil && timestamp.Unit.Value != nil:
		return timestamp.Unit.Value.Duration()
	case l.ConvertedType.V == deprecated.TimestampMillis:
		return time.Millisecond
	case l.ConvertedType.V == deprecated.TimestampMicros:
		return time.Microsecond
	}
	return 0
}

func (l *Leaf) isText() bool {
	_, isString := l.LogicalType.Value.(*format.StringType)
	return isString
}

func (l *Leaf) isUnsigned() bool {
	integer, _ := l.LogicalType.Value.(*format.IntType)
	return integer != nil && !integer.IsSigned
}

// listLeaves returns the leaves of a schema, in the order of their chunks.
func listLeaves(schema Field) (leaves []Leaf, err error) {
	defer catch(&err)
	if len(schema) == 0 {
		fail("it has no schema")
	}
	rest := schema[1:]
	var walk func(parent Leaf)
	walk = func(parent Leaf) {
		for range parent.NumChildren.V {
			if len(rest) == 0 || len(parent.Path) > maxDepth {
				fail("its schema is malformed")
			}
			node := childOf(parent, rest[0])
			rest = rest[1:]
			if node.NumChildren.V > 0 || !node.Type.Valid {
				walk(node)
			} else {
				node.Width = valueWidth(&node.SchemaElement)
				leaves = append(leaves, node)
			}
		}
	}
	walk(Leaf{SchemaElement: schema[0]})
	return leaves, nil
}

func childOf(parent Leaf, element format.SchemaElement) Leaf {
	node := parent
	node.SchemaElement = element
	node.Path = append(slices.Clip(parent.Path), element.Name)
	if element.RepetitionType.V != format.Required {
		node.MaxDefinition++
	}
	if element.RepetitionType.V == format.Repeated {
		node.MaxRepetition++
		node.ItemDefinition = node.MaxDefinition
	}
	return node
}

func valueWidth(element *format.SchemaElement) int {
	switch element.Type.V {
	case format.ByteArray:
		return 0
	case format.Boolean:
		return 1
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	case format.Int96:
		return 12
	}
	if element.Type.V != format.FixedLenByteArray || element.TypeLength.V <= 0 {
		fail("column %q has no valid type", element.Name)
	}
	return int(element.TypeLength.V)
}

// A Field is a node of a schema followed by all the nodes below it, depth first.
// A whole schema is a Field too.
type Field = []format.SchemaElement

// PlainField returns a leaf whose values mean no more than their physical type.
func PlainField(name string, repetition format.FieldRepetitionType, physical format.Type) Field {
	return Field{{Name: name, RepetitionType: thrift.New(repetition), Type: thrift.New(physical)}}
}

// StringField returns a leaf of UTF-8 text.
func StringField(name string, repetition format.FieldRepetitionType) Field {
	return annotate(PlainField(name, repetition, format.ByteArray), new(format.StringType), deprecated.UTF8)
}

// TimestampField returns a leaf of microseconds since 1970, in UTC.
func TimestampField(name string, repetition format.FieldRepetitionType) Field {
	logical := &format.TimestampType{IsAdjustedToUTC: true, Unit: format.TimeUnit{Value: new(format.MicroSeconds)}}
	return annotate(PlainField(name, repetition, format.Int64), logical, deprecated.TimestampMicros)
}

// Uint64Field returns a leaf of unsigned integers.
func Uint64Field(name string, repetition format.FieldRepetitionType) Field {
	return annotate(PlainField(name, repetition, format.Int64), &format.IntType{BitWidth: 64}, deprecated.Uint64)
}

// GroupField returns a struct, or the root of a schema.
func GroupField(name string, repetition format.FieldRepetitionType, members ...Field) Field {
	group := Field{{Name: name, RepetitionType: thrift.New(repetition), NumChildren: thrift.New(int32(len(members)))}}
	return append(group, slices.Concat(members...)...)
}

// ListField returns a list in the three levels that the format asks for. The item is to be named "element".
func ListField(name string, repetition format.FieldRepetitionType, item Field) Field {
	list := GroupField(name, repetition, GroupField("list", format.Repeated, item))
	return annotate(list, new(format.ListType), deprecated.List)
}

func annotate(field Field, logical format.LogicalTypeValue, converted deprecated.ConvertedType) Field {
	field[0].LogicalType.Value = logical
	field[0].ConvertedType = thrift.New(converted)
	return field
}
