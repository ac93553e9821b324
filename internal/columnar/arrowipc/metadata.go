package arrowipc

import (
	"bytes"
	"encoding/binary"
)

// These are the places of fields in Arrow's Message.fbs, Schema.fbs and File.fbs.
const (
	messageVersion, messageKind, messageHeader, messageBodyLength  = 0, 1, 2, 3
	schemaEndianness, schemaFields, schemaMetadata                 = 0, 1, 2
	fieldName, fieldNullable, fieldKind, fieldType                 = 0, 1, 2, 3
	fieldDictionary, fieldChildren, fieldMetadata                  = 4, 5, 6
	intWidth, fixedBinaryWidth, decimalWidth                       = 0, 0, 2
	dictionaryID, dictionaryData, encodingID                       = 0, 1, 0
	keyValueKey, keyValueValue                                     = 0, 1
	batchLength, batchNodes                                        = 0, 1
	batchBuffers, batchCompression, batchVariadicCounts            = 2, 3, 4
	compressionCodec                                               = 0
	footerVersion, footerSchema, footerDictionaries, footerBatches = 0, 1, 2, 3
)

// These are members of the unions MessageHeader and Type, and of the enums MetadataVersion and CompressionType.
const (
	schemaMessage, dictionaryMessage, batchMessage            = 1, 2, 3
	intType, utf8Type, decimalType, listType, fixedBinaryType = 2, 5, 7, 12, 15
	metadataV5                                                = 4
	noCodec, lz4Codec, zstdCodec                              = -1, 0, 1
)

// These are the sizes of the elements of vectors, in bytes.
const referenceSize, countSize, nodeSize, bufferSize, blockSize = 4, 8, 16, 16, 24

// alignment divides the length of every message's metadata, and the offset of every buffer.
const alignment = 8

const (
	maxDepth = 64
	corrupt  = "its metadata is corrupt"
)

// A table is a FlatBuffers table. Reading outside data panics, as a failed check does.
type table struct {
	data []byte
	at   int
}

func root(data []byte) table { return table{data: data}.follow(0) }

func (t table) uint32(at int) int { return int(binary.LittleEndian.Uint32(t.data[at:])) }

func (t table) int64(at int) int64 { return int64(binary.LittleEndian.Uint64(t.data[at:])) }

func (t table) follow(at int) table { return table{t.data, at + t.uint32(at)} }

// field returns the place of a field's value, or 0 if it is absent. A table starts with
// the distance back to its vtable, which holds two sizes and then each field's offset.
func (t table) field(index int) int {
	vtable := t.data[t.at-int(int32(t.uint32(t.at))):]
	slot := 4 + 2*index
	if slot >= int(binary.LittleEndian.Uint16(vtable)) {
		return 0
	}
	offset := int(binary.LittleEndian.Uint16(vtable[slot:]))
	if offset == 0 {
		return 0
	}
	return t.at + offset
}

func (t table) byte(index int) byte {
	if at := t.field(index); at > 0 {
		return t.data[at]
	}
	return 0
}

func (t table) child(index int) table {
	if t.field(index) == 0 {
		panic(corrupt)
	}
	return t.follow(t.field(index))
}

// vector returns the places of a vector's elements, having checked that they exist.
func (t table) vector(index, elementSize int) (places []int) {
	if t.field(index) == 0 {
		return nil
	}
	start := t.child(index).at
	count := t.uint32(start)
	if count > (len(t.data)-start-4)/elementSize {
		panic(corrupt)
	}
	for i := range count {
		places = append(places, start+4+i*elementSize)
	}
	return places
}

func (t table) text(index int) string {
	places := t.vector(index, 1)
	if len(places) == 0 {
		return ""
	}
	return string(t.data[places[0]:][:len(places)])
}

// eachField visits the fields of a schema, each before its children.
func eachField(schema table, visit func(field table)) {
	budget := len(schema.data) // It ends the walk if fields contain each other.
	var walk func(parent table, children, depth int)
	walk = func(parent table, children, depth int) {
		for _, at := range parent.vector(children, referenceSize) {
			budget--
			if budget < 0 || depth > maxDepth {
				panic(corrupt)
			}
			visit(parent.follow(at))
			walk(parent.follow(at), fieldChildren, depth+1)
		}
	}
	walk(schema, schemaFields, 0)
}

// checkSchema visits every vector of a schema that the library would allocate room for.
func checkSchema(schema table) {
	schema.vector(schemaMetadata, referenceSize)
	eachField(schema, func(field table) { field.vector(fieldMetadata, referenceSize) })
}

// metadataOf drops the prefix of a message. Before Arrow 0.15 there was no continuation before the length.
func metadataOf(message []byte) []byte { return bytes.TrimPrefix(message, []byte(continuation))[4:] }

// codecOf returns how the buffers of a record batch are compressed.
func codecOf(batch table) int8 {
	if batch.field(batchCompression) == 0 {
		return noCodec
	}
	return int8(batch.child(batchCompression).byte(compressionCodec))
}

// checkMessage returns the length of the body that follows the metadata.
func checkMessage(metadata []byte) (bodyLength int64) {
	message := root(metadata)
	if at := message.field(messageBodyLength); at > 0 {
		bodyLength = message.int64(at)
	}
	header := message.child(messageHeader)
	switch message.byte(messageKind) {
	case schemaMessage:
		checkSchema(header)
	case dictionaryMessage:
		checkBatch(header.child(dictionaryData), bodyLength)
	case batchMessage:
		checkBatch(header, bodyLength)
	default:
		panic(corrupt)
	}
	return bodyLength
}

func checkBatch(batch table, bodyLength int64) {
	for _, at := range batch.vector(batchBuffers, bufferSize) {
		offset, length := batch.int64(at), batch.int64(at+8)
		if offset < 0 || length < 0 || length > bodyLength-offset {
			panic(corrupt)
		}
	}
	for _, at := range batch.vector(batchVariadicCounts, countSize) {
		if uint64(batch.int64(at)) > uint64(len(batch.data)) {
			panic(corrupt)
		}
	}
}
