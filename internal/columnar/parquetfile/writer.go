package parquetfile

import (
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A Writer writes a Parquet file. The caller fills and closes a Chunk for each
// leaf, in the schema's order, and then ends the row group. The Writer keeps
// its first error, and writes nothing after it.
type Writer struct {
	Leaves []Leaf

	out     io.Writer
	offset  int64
	meta    format.FileMetaData
	columns []format.ColumnChunk // of the row group being written
	err     error

	// These are the strings that a chunk is adding, and their indexes in its dictionary.
	runTexts   []string
	runIndexes []uint32
}

// NewWriter starts a file with exactly the given schema and key-value metadata.
func NewWriter(out io.Writer, schema []format.SchemaElement, metadata []format.KeyValue) (*Writer, error) {
	leaves, err := listLeaves(schema)
	if err != nil {
		return nil, err
	}
	// Readers ignore the bounds of a column whose order is not stated.
	orders := slices.Repeat([]format.ColumnOrder{{Value: new(format.TypeDefinedOrder)}}, len(leaves))
	w := &Writer{Leaves: leaves, out: out, meta: format.FileMetaData{
		Version: 1, Schema: schema, KeyValueMetadata: metadata, CreatedBy: "robotsaudit", ColumnOrders: orders,
	}}
	w.write([]byte(Magic))
	return w, w.err
}

func (w *Writer) write(data []byte) {
	if w.err == nil {
		_, w.err = w.out.Write(data)
		w.offset += int64(len(data))
	}
}

// keepError returns an encoder's result, and records its error.
func (w *Writer) keepError(data []byte, err error) []byte {
	if w.err == nil {
		w.err = err
	}
	return data
}

// EndRowGroup makes a row group of the chunks closed since the last one.
func (w *Writer) EndRowGroup(rows int64) error {
	if rows > 0 {
		ordinal := min(len(w.meta.RowGroups), math.MaxInt16) // Only encryption depends on it.
		group := format.RowGroup{Columns: w.columns, NumRows: rows, Ordinal: int16(ordinal)}
		for i := range w.columns {
			group.TotalByteSize += w.columns[i].MetaData.TotalUncompressedSize
			group.TotalCompressedSize += w.columns[i].MetaData.TotalCompressedSize
		}
		group.FileOffset = w.offset - group.TotalCompressedSize
		w.meta.RowGroups = append(w.meta.RowGroups, group)
		w.meta.NumRows += rows
	}
	w.columns = nil
	return w.err
}

// SetMetadata replaces the key-value metadata, which the footer holds.
func (w *Writer) SetMetadata(metadata []format.KeyValue) { w.meta.KeyValueMetadata = metadata }

// Close writes the footer.
func (w *Writer) Close() error {
	footer := w.keepError(thrift.Marshal(new(thrift.CompactProtocol), &w.meta))
	footer = binary.LittleEndian.AppendUint32(footer, uint32(len(footer)))
	w.write(append(footer, Magic...))
	return w.err
}
