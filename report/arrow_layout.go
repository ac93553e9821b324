package report

import (
	"encoding/binary"

	"github.com/apache/arrow/go/v15/arrow"
	flatbuffers "github.com/google/flatbuffers/go"
)

// This file reads where things lie in an Arrow IPC file. Arrow's reader keeps
// that to itself, reads only whole batches, and trusts every length. A
// reference that leads outside a flatbuffer panics, which the scanner reports.

const (
	arrowMagic   = "ARROW1"
	arrowPadding = 64
)

// Positions of fields in the tables of Arrow's File.fbs, Schema.fbs and Message.fbs.
const (
	footerSchema, footerBatches   = 1, 3
	schemaFields, schemaMetadata  = 1, 2
	fieldChildren, fieldMetadata  = 5, 6
	messageHeader                 = 2
	batchBuffers, batchCompressed = 2, 3
)

// Sizes of the elements of vectors.
const (
	referenceBytes = 4
	bufferBytes    = 16
	blockBytes     = 24
)

// An arrowBlock is the place of a record batch.
type arrowBlock struct{ offset, headerBytes, bodyBytes int64 }

func (b arrowBlock) bodyOffset() int64 { return b.offset + b.headerBytes }

// readArrowBlocks reads the footer, and checks it before Arrow's reader sees it.
func readArrowBlocks(w *window) ([]arrowBlock, error) {
	const endOfStreamBytes = 8
	footerEnd := w.size - int64(len(arrowMagic)) - 4
	tail, err := w.load(footerEnd, 4)
	if err != nil {
		return nil, err
	}
	length := int64(binary.LittleEndian.Uint32(tail))
	content, err := w.load(footerEnd-length, w.size-(footerEnd-length))
	if err != nil {
		return nil, err
	}
	footer := flatRoot(content)
	budget := len(content)
	footer.table(footerSchema).checkFields(schemaFields, schemaMetadata, &budget)

	start, count := footer.vector(footerBatches, blockBytes)
	blocks := make([]arrowBlock, count)
	for i := range blocks {
		at := start + flatbuffers.UOffsetT(i*blockBytes)
		blocks[i] = arrowBlock{footer.GetInt64(at), int64(footer.GetInt32(at + 8)), footer.GetInt64(at + 16)}
	}
	// The footer does not count rows, so a batch missing from it shows only as a gap.
	var head [16]byte // the magic number, and the schema message's marker and length
	if _, err := w.ReadAt(head[:], 0); err != nil {
		return nil, err
	}
	end := int64(len(head)) + int64(binary.LittleEndian.Uint32(head[12:]))
	for _, block := range blocks {
		if block.offset != end || block.headerBytes < 8 || block.bodyBytes < 0 {
			return nil, damaged("the footer lists no record batch at byte %d", end)
		}
		end = block.bodyOffset() + block.bodyBytes
	}
	if gap := footerEnd - length - end; gap < 0 || gap > endOfStreamBytes {
		return nil, damaged("the footer lists no record batch at byte %d", end)
	}
	return blocks, nil
}

// A batchHeader describes the buffers of a record batch.
type batchHeader struct{ flatTable }

// readHeader returns a header that is good until the window moves.
func (b arrowBlock) readHeader(w *window) (batchHeader, error) {
	content, err := w.load(b.offset, b.headerBytes)
	if err != nil {
		return batchHeader{}, err
	}
	return batchHeader{flatRoot(content[8:]).table(messageHeader)}, nil // after a marker and a length
}

func (h batchHeader) compressed() bool { return h.field(batchCompressed) != 0 }

// buffer returns a buffer's place within the batch's body.
func (h batchHeader) buffer(i int) (offset, length int64) {
	start, count := h.vector(batchBuffers, bufferBytes)
	if i >= count {
		panic("a record batch lacks a buffer")
	}
	at := start + flatbuffers.UOffsetT(i*bufferBytes)
	return h.GetInt64(at), h.GetInt64(at + 8)
}

// countArrowBuffers says how many buffers fields take, if they have types that tables use.
func countArrowBuffers(fields []arrow.Field) (count int, known bool) {
	for _, f := range fields {
		switch f.Type.ID() {
		case arrow.STRUCT:
			count++
		case arrow.LIST, arrow.INT32, arrow.INT64, arrow.TIMESTAMP, arrow.FLOAT64, arrow.BOOL:
			count += 2
		case arrow.STRING, arrow.BINARY:
			count += 3
		default:
			return 0, false
		}
		if nested, ok := f.Type.(arrow.NestedType); ok {
			inner, known := countArrowBuffers(nested.Fields())
			if !known {
				return 0, false
			}
			count += inner
		}
	}
	return count, true
}

type flatTable struct{ flatbuffers.Table }

func flatRoot(content []byte) flatTable {
	return flatTable{flatbuffers.Table{Bytes: content, Pos: flatbuffers.GetUOffsetT(content)}}
}

// field returns a field's offset in the table, or 0 if it is absent.
func (t flatTable) field(position int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(flatbuffers.VOffsetT(4 + 2*position)))
}

func (t flatTable) table(position int) flatTable { return t.follow(t.Pos + t.field(position)) }

func (t flatTable) follow(reference flatbuffers.UOffsetT) flatTable {
	return flatTable{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(reference)}}
}

func (t flatTable) vector(position, elementBytes int) (start flatbuffers.UOffsetT, count int) {
	field := t.field(position)
	if field == 0 {
		return 0, 0
	}
	if count = t.VectorLen(field); count > len(t.Bytes)/elementBytes {
		panic("a list is longer than the metadata that holds it")
	}
	return t.Vector(field), count
}

// checkFields visits the vectors that Arrow would allocate room for unseen.
// The budget stops it in a cycle.
func (t flatTable) checkFields(children, metadata int, budget *int) {
	if *budget -= referenceBytes; *budget < 0 {
		panic("the schema contains itself")
	}
	t.vector(metadata, referenceBytes)
	start, count := t.vector(children, referenceBytes)
	for i := range count {
		t.follow(start+flatbuffers.UOffsetT(i*referenceBytes)).checkFields(fieldChildren, fieldMetadata, budget)
	}
}
