package report

import (
	"encoding/binary"
	"math/bits"
	"sync"

	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/metadata"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A pageEncoder turns a leaf into a column chunk: a dictionary page if it has
// one, and one data page of version 1.
//
// It stands in for Arrow v15's column and page writers, which cost several
// times as much: they build a zstd encoder for every page, hash or box every
// value, and copy the levels again for each few that they add.
type pageEncoder struct {
	// Frames end in a checksum, by which a reader notices a damaged page.
	zstd *zstd.Encoder

	// Scratch space.
	levels               []uint8
	int32s               []int32
	int64s               []int64
	encoded, page, frame []byte
}

// pageEncoders are shared, since a writer needs one only while it flushes.
var pageEncoders = sync.Pool{New: func() any {
	encoder, _ := zstd.NewWriter(nil, // fails only on bad options
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(512<<10), zstd.WithZeroFrames(true))
	return &pageEncoder{zstd: encoder}
}}

// Parquet's page headers, less the fields that are not written.
type (
	pageHeader struct {
		Type             format.PageType       `thrift:"1,required"`
		UncompressedSize int32                 `thrift:"2,required"`
		CompressedSize   int32                 `thrift:"3,required"`
		Data             *dataPageHeader       `thrift:"5,optional"`
		Dictionary       *dictionaryPageHeader `thrift:"7,optional"`
	}
	dataPageHeader struct {
		Values             int32           `thrift:"1,required"`
		Encoding           format.Encoding `thrift:"2,required"`
		DefinitionEncoding format.Encoding `thrift:"3,required"`
		RepetitionEncoding format.Encoding `thrift:"4,required"`
	}
	dictionaryPageHeader struct {
		Values   int32           `thrift:"1,required"`
		Encoding format.Encoding `thrift:"2,required"`
	}
)

// writeChunk writes the leaf's pages, and returns their place and sizes for the footer.
func (e *pageEncoder) writeChunk(s *sink, l *leaf) (metadata.ChunkMetaInfo, error) {
	info := metadata.ChunkMetaInfo{IndexPageOffset: -1}
	for _, streak := range l.streaks {
		info.NumValues += int64(streak.count)
	}
	if len(l.entries) > 0 {
		info.DictPageOffset = s.offset
		header := pageHeader{Type: format.DictionaryPage, Dictionary: &dictionaryPageHeader{int32(len(l.entries)), format.Plain}}
		if err := e.writePage(s, header, l.text, &info); err != nil {
			return info, err
		}
	}
	page, err := e.dataPage(l)
	if err != nil {
		return info, err
	}
	info.DataPageOffset = s.offset
	header := pageHeader{Type: format.DataPage, Data: &dataPageHeader{int32(info.NumValues), format.Encoding(l.encoding()), format.RLE, format.RLE}}
	err = e.writePage(s, header, page, &info)
	return info, err
}

func (e *pageEncoder) writePage(s *sink, header pageHeader, page []byte, info *metadata.ChunkMetaInfo) error {
	e.frame = e.zstd.EncodeAll(page, e.frame[:0])
	header.UncompressedSize, header.CompressedSize = int32(len(page)), int32(len(e.frame))
	head, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	if err != nil {
		return err
	}
	info.UncompressedSize += int64(len(head) + len(page))
	info.CompressedSize += int64(len(head) + len(e.frame))
	_, _ = s.Write(head) // the next write repeats the error
	_, err = s.Write(e.frame)
	return err
}

// encoding returns that of the values in the leaf's data page.
func (l *leaf) encoding() parquet.Encoding {
	switch {
	case len(l.entries) > 0:
		return parquet.Encodings.RLEDict
	case l.kind.isInteger():
		// Plain times and offsets are larger, and slow to compress.
		return parquet.Encodings.DeltaBinaryPacked
	}
	return parquet.Encodings.Plain
}

// dataPage returns the repetition levels, the definition levels and the values.
func (e *pageEncoder) dataPage(l *leaf) ([]byte, error) {
	e.page = e.page[:0]
	if l.inList {
		e.levels = e.levels[:0]
		for _, s := range l.streaks {
			e.levels = appendRepeated(e.levels, s.repetition, s.count)
		}
		if err := e.appendLevels(1); err != nil {
			return nil, err
		}
	}
	if l.defined > 0 {
		e.levels = e.levels[:0]
		for _, s := range l.streaks {
			e.levels = appendRepeated(e.levels, s.definition, s.count)
		}
		if err := e.appendLevels(l.defined); err != nil {
			return nil, err
		}
	}
	values, err := e.values(l)
	if len(e.page) == 0 {
		return values, err
	}
	e.page = append(e.page, values...)
	return e.page, err
}

func (e *pageEncoder) appendLevels(highest uint8) (err error) {
	e.encoded, err = (&rle.Encoding{BitWidth: bits.Len8(highest)}).EncodeLevels(e.encoded, e.levels)
	e.page = append(binary.LittleEndian.AppendUint32(e.page, uint32(len(e.encoded))), e.encoded...)
	return err
}

// values encodes the cells that are not null.
func (e *pageEncoder) values(l *leaf) (_ []byte, err error) {
	switch {
	case len(l.entries) > 0:
		e.int32s = expand(e.int32s, l)
		e.encoded, err = new(rle.DictionaryEncoding).EncodeInt32(e.encoded, e.int32s)
	case l.kind == kindString || l.kind == kindBinary:
		return l.text, nil
	case l.kind == kindInt32:
		e.int32s = expand(e.int32s, l)
		e.encoded, err = new(delta.BinaryPackedEncoding).EncodeInt32(e.encoded, e.int32s)
	case l.kind.isInteger():
		e.int64s = expand(e.int64s, l)
		e.encoded, err = new(delta.BinaryPackedEncoding).EncodeInt64(e.encoded, e.int64s)
	case l.kind == kindDouble:
		e.int64s = expand(e.int64s, l)
		e.encoded, err = binary.Append(e.encoded[:0], binary.LittleEndian, e.int64s)
	case l.kind == kindBool:
		e.int32s = expand(e.int32s, l)
		e.encoded = append(e.encoded[:0], make([]byte, (len(e.int32s)+7)/8)...)
		for i, bit := range e.int32s {
			e.encoded[i/8] |= byte(bit) << (i % 8)
		}
	}
	return e.encoded, err
}

// expand lists the numbers of the cells that are not null, reusing scratch.
func expand[T int32 | int64](scratch []T, l *leaf) []T {
	numbers := scratch[:0]
	for _, s := range l.streaks {
		if s.definition == l.defined {
			numbers = appendRepeated(numbers, T(s.number), s.count)
		}
	}
	return numbers
}

func appendRepeated[T uint8 | int32 | int64](s []T, v T, count int32) []T {
	for range count {
		s = append(s, v)
	}
	return s
}
