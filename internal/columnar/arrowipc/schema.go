package arrowipc

import (
	"bytes"
	"encoding/binary"

	flatbuffers "github.com/google/flatbuffers/go"
)

// A RawSchema is a schema as a file stores it. It is copied without its types being decoded, so those that the
// library does not know survive, and so does all metadata.
type RawSchema struct {
	table table
	added string // the name of a list of strings that is to come last, if any
}

// ParseSchema reads a schema message, such as Parquet files keep in their metadata.
func ParseSchema(message []byte) (_ RawSchema, err error) {
	defer Catch(&err)
	metadata := metadataOf(message)
	checkMessage(metadata)
	if root(metadata).byte(messageKind) != schemaMessage {
		panic(corrupt)
	}
	return RawSchema{table: root(metadata).child(messageHeader)}, nil
}

// WithStringList returns the schema with a list of strings as its last field, in place of any field of that name.
func (s RawSchema) WithStringList(name string) RawSchema { return RawSchema{s.table, name} }

// Message encodes the schema as a message.
func (s RawSchema) Message() (_ []byte, err error) {
	defer Catch(&err)
	b := flatbuffers.NewBuilder(len(s.table.data))
	return finishMessage(b, schemaMessage, s.build(b), 0), nil
}

// build adds the schema to b. References in FlatBuffers are relative, so the old buffer is embedded whole, and the
// new schema refers to the fields and the metadata within it.
func (s RawSchema) build(b *flatbuffers.Builder) flatbuffers.UOffsetT {
	data := s.table.data
	b.Prep(alignment, len(data))
	for i := len(data) - 1; i >= 0; i-- {
		b.PlaceByte(data[i])
	}
	start := b.Offset() // A builder counts from the end of its buffer.
	embedded := func(t table) flatbuffers.UOffsetT { return start - flatbuffers.UOffsetT(t.at) }
	if s.added == "" {
		return embedded(s.table)
	}
	var fields []flatbuffers.UOffsetT
	for _, at := range s.table.vector(schemaFields, referenceSize) {
		field := s.table.follow(at)
		if field.text(fieldName) != s.added {
			fields = append(fields, embedded(field))
		}
	}
	fields = append(fields, buildField(b, s.added, listType, buildField(b, "element", utf8Type)))
	list := b.CreateVectorOfTables(fields)
	b.StartObject(schemaMetadata + 1)
	b.PrependUOffsetTSlot(schemaFields, list, 0)
	if s.table.field(schemaMetadata) != 0 {
		b.PrependUOffsetTSlot(schemaMetadata, embedded(s.table.child(schemaMetadata)), 0)
	}
	return b.EndObject()
}

// buildField adds a nullable field, of a type that has no parameters.
func buildField(b *flatbuffers.Builder, name string, kind byte, children ...flatbuffers.UOffsetT) flatbuffers.UOffsetT {
	text, list := b.CreateString(name), b.CreateVectorOfTables(children)
	b.StartObject(0)
	parameters := b.EndObject()
	b.StartObject(fieldChildren + 1)
	b.PrependUOffsetTSlot(fieldName, text, 0)
	b.PrependBoolSlot(fieldNullable, true, false)
	b.PrependByteSlot(fieldKind, kind, 0)
	b.PrependUOffsetTSlot(fieldType, parameters, 0)
	b.PrependUOffsetTSlot(fieldChildren, list, 0)
	return b.EndObject()
}

// maskUnknownTypes returns a copy of a schema's buffer for the library, which refuses a whole table for one column
// of 128-bit integers, or of 32-bit or 64-bit decimals. In the copy these are binary values of the same fixed size,
// which are laid out alike. The first parameter of all three types is a 32-bit number, so it changes in place.
func maskUnknownTypes(schema table) []byte {
	masked := bytes.Clone(schema.data)
	eachField(schema, func(field table) {
		bits := unknownWidth(field)
		if bits == 0 {
			return
		}
		size := field.child(fieldType).field(fixedBinaryWidth)
		if size == 0 || bits%8 != 0 || bits > 256 {
			panic(corrupt)
		}
		masked[field.field(fieldKind)] = fixedBinaryType
		binary.LittleEndian.PutUint32(masked[size:], uint32(bits/8))
	})
	return masked
}

// unknownWidth returns the bits in a value, if the field holds numbers of a width that the library lacks, or else 0.
func unknownWidth(field table) int {
	switch field.byte(fieldKind) {
	case intType:
		at := field.child(fieldType).field(intWidth)
		if at > 0 && field.uint32(at) > 64 {
			return field.uint32(at)
		}
	case decimalType:
		at := field.child(fieldType).field(decimalWidth)
		if at > 0 && field.uint32(at) < 128 {
			return field.uint32(at)
		}
	}
	return 0
}
