package report

import (
	"bytes"
	"sync"

	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/apache/arrow/go/v15/parquet/metadata"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A pageWriter compresses and frames the pages of one column chunk. Arrow's
// builds a new zstd encoder for every page, with tables for every CPU, and its
// codec cannot be replaced.
type pageWriter struct {
	file.PageWriter // nil: only for Reset, which is never called and names internal types

	sink      *sink
	chunk     *metadata.ColumnChunkMetaDataBuilder
	chunkInfo metadata.ChunkMetaInfo
	encodings metadata.EncodingStats
}

// Parquet's page headers, less the fields that are not written.
type (
	pageHeader struct {
		Type             int32                 `thrift:"1,required"`
		UncompressedSize int32                 `thrift:"2,required"`
		CompressedSize   int32                 `thrift:"3,required"`
		Data             *dataPageHeader       `thrift:"5,optional"`
		Dictionary       *dictionaryPageHeader `thrift:"7,optional"`
	}
	dataPageHeader struct {
		Values             int32 `thrift:"1,required"`
		Encoding           int32 `thrift:"2,required"`
		DefinitionEncoding int32 `thrift:"3,required"`
		RepetitionEncoding int32 `thrift:"4,required"`
	}
	dictionaryPageHeader struct {
		Values   int32 `thrift:"1,required"`
		Encoding int32 `thrift:"2,required"`
	}
)

// compressors hold zstd encoders. Their frames end in a checksum, by which a
// reader notices a damaged page.
var compressors = sync.Pool{New: func() any {
	encoder, _ := zstd.NewWriter(nil, // fails only on bad options
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(2*pageBytes), zstd.WithZeroFrames(true))
	return encoder
}}

func newPageWriter(s *sink, chunk *metadata.ColumnChunkMetaDataBuilder) *pageWriter {
	return &pageWriter{
		sink: s, chunk: chunk, chunkInfo: metadata.ChunkMetaInfo{IndexPageOffset: -1},
		encodings: metadata.EncodingStats{
			DictEncodingStats: map[parquet.Encoding]int32{},
			DataEncodingStats: map[parquet.Encoding]int32{},
		},
	}
}

func (w *pageWriter) HasCompressor() bool { return true }

func (w *pageWriter) Compress(scratch *bytes.Buffer, page []byte) []byte {
	encoder := compressors.Get().(*zstd.Encoder)
	defer compressors.Put(encoder)
	scratch.Grow(len(page) / 2)
	return encoder.EncodeAll(page, scratch.AvailableBuffer())
}

// WriteDictionaryPage gets its page as it is, and WriteDataPage compressed.
func (w *pageWriter) WriteDictionaryPage(page *file.DictionaryPage) (int64, error) {
	w.chunkInfo.DictPageOffset = w.sink.offset
	w.encodings.DictEncodingStats[parquet.Encoding(page.Encoding())]++
	return w.write(pageHeader{
		Type: int32(format.DictionaryPage), UncompressedSize: int32(len(page.Data())),
		Dictionary: &dictionaryPageHeader{page.NumValues(), int32(page.Encoding())},
	}, w.Compress(new(bytes.Buffer), page.Data()))
}

func (w *pageWriter) WriteDataPage(page file.DataPage) (int64, error) {
	if w.chunkInfo.DataPageOffset == 0 {
		w.chunkInfo.DataPageOffset = w.sink.offset
	}
	w.chunkInfo.NumValues += int64(page.NumValues())
	w.encodings.DataEncodingStats[parquet.Encoding(page.Encoding())]++
	return w.write(pageHeader{
		Type: int32(format.DataPage), UncompressedSize: page.UncompressedSize(),
		Data: &dataPageHeader{page.NumValues(), int32(page.Encoding()), int32(format.RLE), int32(format.RLE)},
	}, page.Data())
}

func (w *pageWriter) write(header pageHeader, compressed []byte) (int64, error) {
	header.CompressedSize = int32(len(compressed))
	head, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	if err != nil {
		return 0, err
	}
	size := int64(len(head) + len(compressed))
	w.chunkInfo.CompressedSize += size
	w.chunkInfo.UncompressedSize += int64(len(head)) + int64(header.UncompressedSize)
	_, _ = w.sink.Write(head) // the next write repeats the error
	_, err = w.sink.Write(compressed)
	return size, err
}

func (w *pageWriter) Close(hasDictionary, fallback bool) error {
	return w.chunk.Finish(w.chunkInfo, hasDictionary, fallback, w.encodings, nil)
}
