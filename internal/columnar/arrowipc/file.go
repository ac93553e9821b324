package arrowipc

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"
)

// trailerSize covers the footer's length and the magic number.
const trailerSize = int64(4 + len(Magic))

// A File is an open file in the IPC file format. Its record batches can be read
// in any order by number, or in turn through the Reader.
type File struct {
	Reader
	Blocks []Block // one for each record batch

	in          *io.SectionReader
	library     *ipc.FileReader
	allocator   boundedAllocator
	footerStart int64
	nextBatch   int
}

// A Block is the place of a message, as the footer states it. The body follows the metadata.
type Block struct{ Offset, MetadataLength, BodyLength int64 }

// End returns the offset of the first byte after the block.
func (b Block) End() int64 { return b.Offset + b.MetadataLength + b.BodyLength }

// OpenFile reads a file's footer and its dictionaries.
func OpenFile(in *io.SectionReader) (_ *File, err error) {
	defer Catch(&err)
	f := &File{in: in}
	footer := f.readFooter()
	schema := footer.child(footerSchema)
	f.Reader = Reader{RawSchema: RawSchema{table: schema}, IsFile: true, next: f.readNext}
	for _, block := range listBlocks(footer, footerDictionaries) {
		f.checkBlock(block)
	}
	masked := overlay{in, f.footerStart, maskUnknownTypes(schema)}
	f.library, err = ipc.NewFileReader(io.NewSectionReader(masked, 0, in.Size()), ipc.WithAllocator(&f.allocator))
	if err != nil {
		return nil, plainError(err)
	}
	f.Blocks = listBlocks(footer, footerBatches)
	f.Schema = f.library.Schema()
	return f, nil
}

// An overlay reads a file as if data stood in it from start on.
type overlay struct {
	file  io.ReaderAt
	start int64
	data  []byte
}

func (o overlay) ReadAt(p []byte, offset int64) (int, error) {
	n, err := o.file.ReadAt(p, offset)
	from, to := max(offset, o.start), min(offset+int64(n), o.start+int64(len(o.data)))
	if from < to {
		copy(p[from-offset:to-offset], o.data[from-o.start:])
	}
	return n, err
}

func (f *File) read(offset, length int64) []byte {
	return readExactly(io.NewSectionReader(f.in, offset, length), length)
}

func (f *File) readFooter() table {
	end := f.in.Size() - trailerSize
	trailer := f.read(end, trailerSize)
	length := int64(binary.LittleEndian.Uint32(trailer))
	if string(trailer[4:]) != Magic || length > end {
		panic("it has no footer")
	}
	f.footerStart = end - length
	footer := root(f.read(f.footerStart, length))
	checkSchema(footer.child(footerSchema))
	return footer
}

func listBlocks(footer table, field int) (blocks []Block) {
	for _, at := range footer.vector(field, blockSize) {
		blocks = append(blocks, Block{footer.int64(at), int64(footer.uint32(at + 8)), footer.int64(at + 16)})
	}
	return blocks
}

// checkBlock makes a block safe for the library to read, and returns its message.
func (f *File) checkBlock(b Block) table {
	if min(b.Offset, b.BodyLength) < 0 || max(b.Offset, b.BodyLength, b.End()) > f.in.Size() {
		panic(corrupt)
	}
	metadata := metadataOf(f.read(b.Offset, b.MetadataLength))
	if checkMessage(metadata) > b.BodyLength {
		panic(corrupt)
	}
	f.allocator.allow(b.MetadataLength + b.BodyLength)
	return root(metadata)
}

// Batch reads a record batch.
func (f *File) Batch(batch int) (_ arrow.Record, err error) {
	defer Catch(&err)
	f.codec = codecOf(f.checkBlock(f.Blocks[batch]).child(messageHeader))
	record, err := f.library.RecordAt(batch)
	if err != nil {
		return nil, fmt.Errorf("record batch %d: %w", batch+1, plainError(err))
	}
	return record, nil
}

func (f *File) readNext() (arrow.Record, error) {
	if f.nextBatch == len(f.Blocks) {
		return nil, io.EOF
	}
	f.nextBatch++
	return f.Batch(f.nextBatch - 1)
}

// CheckNoGaps returns an error unless the record batches fill the file from its schema to
// its footer, as they do in an audit's tables. The footer does not count rows, so a batch
// that is missing from it shows only as a gap.
func (f *File) CheckNoGaps() (err error) {
	defer Catch(&err)
	const schemaStart = int64(len(paddedMagic))
	prefix := f.read(schemaStart, prefixSize)
	end := schemaStart + prefixSize + int64(binary.LittleEndian.Uint32(prefix[4:]))
	for _, block := range f.Blocks {
		if block.Offset != end {
			return fmt.Errorf("the footer lists no record batch at byte %d", end)
		}
		end = block.End()
	}
	// The marker that ends a stream may precede the footer.
	if end > f.footerStart || end+prefixSize < f.footerStart {
		return fmt.Errorf("the footer lists no record batch at byte %d", end)
	}
	return nil
}

// MayContain reports false only if no row of a batch has the value in a top-level string
// field. Arrow has no statistics and the library reads only whole batches, so this reads
// just the buffer in which the field's values lie end to end, and searches it.
func (f *File) MayContain(batch, field int, value string) (_ bool, err error) {
	defer Catch(&err)
	block := f.Blocks[batch]
	header := f.checkBlock(block).child(messageHeader)
	preceding, known := countBuffers(f.Schema.Fields()[:field])
	if !known || header.field(batchCompression) != 0 {
		return true, nil
	}
	// The text follows the field's validity bits and its offsets.
	at := header.vector(batchBuffers, bufferSize)[preceding+2]
	text := f.read(block.Offset+block.MetadataLength+header.int64(at), header.int64(at+8))
	return bytes.Contains(text, []byte(value)), nil
}

// countBuffers says how many buffers fields take, if they have the types of an audit's tables.
func countBuffers(fields []arrow.Field) (count int, known bool) {
	for _, field := range fields {
		switch field.Type.ID() {
		case arrow.STRUCT:
			count++
		case arrow.LIST, arrow.INT32, arrow.INT64, arrow.TIMESTAMP, arrow.FLOAT64, arrow.BOOL:
			count += 2
		case arrow.STRING, arrow.BINARY:
			count += 3
		default:
			return 0, false
		}
		if nested, ok := field.Type.(arrow.NestedType); ok {
			inner, known := countBuffers(nested.Fields())
			if !known {
				return 0, false
			}
			count += inner
		}
	}
	return count, true
}
