package arrowipc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// endMarker ends a stream, and precedes the footer of a file.
const endMarker = continuation + "\x00\x00\x00\x00"

// A Copier writes some of the rows that a Reader reads, in the same format and compression. The schema is copied
// as it is, and each dictionary with the entries that those rows use. The library's writer cannot do that for a type
// that it does not know, and would copy the text of other rows along with a dictionary or a column of views.
type Copier struct {
	source *Reader
	schema RawSchema
	fields []Dictionary // of that schema
	used   *UsedEntries
	// written gives the version of each dictionary that the copy has.
	written map[int64]int
	out     io.Writer
	offset  int64
	err     error // the first failure to write

	dictionaries, batches []Block
	zstd                  *zstd.Encoder
}

// NewCopier starts a copy of source with the given schema, for rows that use those entries of dictionaries.
func NewCopier(out io.Writer, source *Reader, schema RawSchema, used *UsedEntries) (*Copier, error) {
	if schema.table.byte(schemaEndianness) != 0 {
		return nil, errors.New("a big-endian Arrow file cannot be copied; save it again on a little-endian machine")
	}
	message, err := schema.Message()
	if err != nil {
		return nil, err
	}
	c := &Copier{source: source, schema: schema, used: used, written: map[int64]int{}, out: out}
	written, err := ParseSchema(message)
	if err == nil {
		c.fields, _, err = written.Dictionaries()
	}
	if err != nil {
		return nil, err
	}
	c.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	if source.IsFile {
		c.write([]byte(paddedMagic))
	}
	c.write(message)
	return c, c.err
}

func (c *Copier) write(data []byte) {
	if c.err == nil {
		_, c.err = c.out.Write(data)
		c.offset += int64(len(data))
	}
}

func (c *Copier) writeMessage(head, body []byte) Block {
	block := Block{c.offset, int64(len(head)), int64(len(body))}
	c.write(head)
	c.write(body)
	return block
}

// Copy must be called for each of the source's batches that has rows. It writes those rows of the columns, which
// may be none. If the schema has an added field, added holds its values for just those rows.
func (c *Copier) Copy(columns []arrow.Array, rows Ranges, added arrow.Array) (err error) {
	defer Catch(&err)
	if rows.Len() == 0 {
		return c.err
	}
	fields := c.fields
	batch := &batchEncoder{compress: c.compress}
	batch.takeIndexes = func(data arrow.ArrayData, rows Ranges) []byte {
		key := dictionaryKey{fields[0].ID, c.source.dictionaryVersion}
		fields = fields[1:]
		c.writeDictionary(key, data.Dictionary())
		return c.used.newIndexes(key, data, rows)
	}
	for _, column := range columns {
		batch.take(column.Data(), rows)
	}
	if added != nil {
		batch.take(added.Data(), Ranges{{0, added.Len()}})
	}
	b := flatbuffers.NewBuilder(0)
	head := finishMessage(b, batchMessage, c.buildBatch(b, batch, rows.Len()), len(batch.body))
	c.batches = append(c.batches, c.writeMessage(head, batch.body))
	return c.err
}

// writeDictionary writes the used entries of a dictionary, unless the copy has them already.
func (c *Copier) writeDictionary(key dictionaryKey, values arrow.ArrayData) {
	if version, isWritten := c.written[key.id]; isWritten && version == key.version {
		return
	}
	c.written[key.id] = key.version
	entries, batch := c.used.renumber(key), &batchEncoder{compress: c.compress}
	batch.take(values, entries)
	b := flatbuffers.NewBuilder(0)
	data := c.buildBatch(b, batch, entries.Len())
	b.StartObject(dictionaryData + 1)
	b.PrependInt64Slot(dictionaryID, key.id, 0)
	b.PrependUOffsetTSlot(dictionaryData, data, 0)
	head := finishMessage(b, dictionaryMessage, b.EndObject(), len(batch.body))
	c.dictionaries = append(c.dictionaries, c.writeMessage(head, batch.body))
}

// compress returns a buffer as the body stores it: if there is a codec, its length and then one compressed frame.
func (c *Copier) compress(buffer []byte) []byte {
	if c.source.codec == noCodec || len(buffer) == 0 {
		return buffer
	}
	stored := binary.LittleEndian.AppendUint64(nil, uint64(len(buffer)))
	if c.source.codec == zstdCodec {
		return c.zstd.EncodeAll(buffer, stored)
	}
	out := bytes.NewBuffer(stored)
	frame := lz4.NewWriter(out)
	_, err := frame.Write(buffer)
	c.err = errors.Join(c.err, err, frame.Close())
	return out.Bytes()
}

func (c *Copier) buildBatch(b *flatbuffers.Builder, batch *batchEncoder, rows int) flatbuffers.UOffsetT {
	var compression, counts flatbuffers.UOffsetT
	if c.source.codec != noCodec {
		b.StartObject(compressionCodec + 1)
		b.PrependInt8Slot(compressionCodec, c.source.codec, lz4Codec)
		compression = b.EndObject()
	}
	if len(batch.variadicCounts) > 0 {
		counts = buildVector(b, batch.variadicCounts, countSize)
	}
	nodes, buffers := buildVector(b, batch.nodes, nodeSize), buildVector(b, batch.buffers, bufferSize)
	b.StartObject(batchVariadicCounts + 1)
	b.PrependInt64Slot(batchLength, int64(rows), 0)
	b.PrependUOffsetTSlot(batchNodes, nodes, 0)
	b.PrependUOffsetTSlot(batchBuffers, buffers, 0)
	b.PrependUOffsetTSlot(batchCompression, compression, 0)
	b.PrependUOffsetTSlot(batchVariadicCounts, counts, 0)
	return b.EndObject()
}

// Close ends the copy, once the source has returned io.EOF. It does not close the output.
func (c *Copier) Close() (err error) {
	defer Catch(&err)
	c.write([]byte(endMarker))
	if !c.source.IsFile {
		return c.err
	}
	b := flatbuffers.NewBuilder(0)
	schema, dictionaries, batches := c.schema.build(b), buildBlocks(b, c.dictionaries), buildBlocks(b, c.batches)
	b.StartObject(footerBatches + 1)
	b.PrependInt16Slot(footerVersion, metadataV5, 0)
	b.PrependUOffsetTSlot(footerSchema, schema, 0)
	b.PrependUOffsetTSlot(footerDictionaries, dictionaries, 0)
	b.PrependUOffsetTSlot(footerBatches, batches, 0)
	b.Finish(b.EndObject())
	c.write(b.FinishedBytes())
	c.write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(b.FinishedBytes()))), Magic...))
	return c.err
}

func buildBlocks(b *flatbuffers.Builder, blocks []Block) flatbuffers.UOffsetT {
	var words []int64
	for _, block := range blocks {
		words = append(words, block.Offset, block.MetadataLength, block.BodyLength)
	}
	return buildVector(b, words, blockSize)
}

// buildVector adds a vector whose elements consist of 64-bit words.
func buildVector(b *flatbuffers.Builder, words []int64, elementSize int) flatbuffers.UOffsetT {
	count := 8 * len(words) / elementSize
	b.StartVector(elementSize, count, alignment)
	for _, word := range slices.Backward(words) {
		b.PrependInt64(word)
	}
	return b.EndVector(count)
}

// finishMessage returns all of a message but its body.
func finishMessage(b *flatbuffers.Builder, kind byte, header flatbuffers.UOffsetT, bodyLength int) []byte {
	b.StartObject(messageBodyLength + 1)
	b.PrependInt16Slot(messageVersion, metadataV5, 0)
	b.PrependByteSlot(messageKind, kind, 0)
	b.PrependUOffsetTSlot(messageHeader, header, 0)
	b.PrependInt64Slot(messageBodyLength, int64(bodyLength), 0)
	b.Finish(b.EndObject())
	return encapsulate(b.FinishedBytes())
}

// encapsulate gives a message's metadata its prefix and its padding.
func encapsulate(metadata []byte) []byte {
	message := pad(append([]byte(endMarker), metadata...))
	binary.LittleEndian.PutUint32(message[len(continuation):], uint32(len(message)-prefixSize))
	return message
}

func pad(data []byte) []byte { return append(data, make([]byte, -len(data)&(alignment-1))...) }
