package report

import (
	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// An arrowEncoder writes record batches to an Arrow IPC file.
type arrowEncoder struct {
	bound [][]column // to each row of the Writer's batch
	batch *array.RecordBuilder
	file  *ipc.FileWriter
}

func newArrowEncoder(s *sink, columns []column) (*arrowEncoder, error) {
	schema := arrow.NewSchema(arrowFields(columns), nil)
	file, err := ipc.NewFileWriter(s, ipc.WithSchema(schema))
	return &arrowEncoder{batch: array.NewRecordBuilder(memory.DefaultAllocator, schema), file: file}, err
}

func (e *arrowEncoder) bind(columns []column) { e.bound = append(e.bound, columns) }

func (e *arrowEncoder) endBatch(int) int { return 0 }

func (e *arrowEncoder) add(place int) (bytes int) {
	for i := range e.bound[place] {
		bytes += appendArrow(e.batch.Field(i), &e.bound[place][i])
	}
	return 2 * bytes // Builders grow by doubling.
}

func (e *arrowEncoder) flush(int) error {
	batch := e.batch.NewRecord()
	defer batch.Release()
	return e.file.Write(batch)
}

func (e *arrowEncoder) finish() error { return e.file.Close() }

// appendArrow appends the field that c is bound to, and returns about how many bytes that took.
func appendArrow(b array.Builder, c *column) int {
	if c.list != nil {
		return appendArrowList(b.(*array.ListBuilder), c)
	}
	v := c.field.get()
	if !v.valid && c.is(nullable) {
		b.AppendNull()
		return 8
	}
	switch b := b.(type) {
	case *array.StringBuilder:
		v.text = plaintext.ValidUTF8(v.text)
		b.Append(v.text)
	case *array.BinaryBuilder:
		b.AppendString(v.text)
	case *array.Int32Builder:
		b.Append(int32(v.number))
	case *array.Int64Builder:
		b.Append(v.number)
	case *array.TimestampBuilder:
		b.Append(arrow.Timestamp(v.number))
	case *array.Float64Builder:
		b.Append(v.double())
	case *array.BooleanBuilder:
		b.Append(v.number != 0)
	}
	return 8 + len(v.text)
}

func appendArrowList(b *array.ListBuilder, c *column) int {
	bytes := 4
	b.Append(true)
	for i := range c.list.len() {
		c.list.load(i)
		if c.kind == kindStrings {
			bytes += appendArrow(b.ValueBuilder(), &c.members[0])
			continue
		}
		item := b.ValueBuilder().(*array.StructBuilder)
		item.Append(true)
		for m := range c.members {
			bytes += appendArrow(item.FieldBuilder(m), &c.members[m])
		}
	}
	return bytes
}

func arrowFields(columns []column) []arrow.Field {
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		fields[i] = arrow.Field{Name: c.name, Type: arrowType(c), Nullable: c.is(nullable)}
	}
	return fields
}

func arrowType(c column) arrow.DataType {
	switch c.kind {
	case kindStrings:
		return arrow.ListOfNonNullable(arrow.BinaryTypes.String)
	case kindStructs:
		return arrow.ListOfNonNullable(arrow.StructOf(arrowFields(c.members)...))
	}
	return arrowScalarTypes[c.kind]
}

var arrowScalarTypes = [...]arrow.DataType{
	kindString:    arrow.BinaryTypes.String,
	kindBinary:    arrow.BinaryTypes.Binary,
	kindInt32:     arrow.PrimitiveTypes.Int32,
	kindInt64:     arrow.PrimitiveTypes.Int64,
	kindTimestamp: &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"},
	kindDouble:    arrow.PrimitiveTypes.Float64,
	kindBool:      arrow.FixedWidthTypes.Boolean,
}
