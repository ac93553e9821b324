package parquetfile

import (
	"hash/crc32"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// pageHeader is format.PageHeader without the statistics, which that type
// always writes, claiming that the page has no nulls.
type pageHeader struct {
	Type             format.PageType              `thrift:"1,required"`
	UncompressedSize int32                        `thrift:"2,required"`
	CompressedSize   int32                        `thrift:"3,required"`
	CRC              int32                        `thrift:"4,required"`
	Data             *dataPageHeader              `thrift:"5,optional"`
	Dictionary       *format.DictionaryPageHeader `thrift:"7,optional"`
}

type dataPageHeader struct {
	Entries            int32           `thrift:"1,required"`
	Encoding           format.Encoding `thrift:"2,required"`
	DefinitionEncoding format.Encoding `thrift:"3,required"`
	RepetitionEncoding format.Encoding `thrift:"4,required"`
}

// A pageEncoder is the compressor and the scratch space for making one page.
type pageEncoder struct {
	zstd                      *zstd.Encoder
	int32s                    []int32
	encoded, page, compressed []byte
}

// pageEncoders are shared by all writers, since a chunk needs one only when a page is full.
var pageEncoders = sync.Pool{New: func() any {
	// Each frame ends in a checksum, which even readers that ignore a page's CRC verify.
	encoder, _ := zstd.NewWriter(nil, // It fails only on bad options.
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(512<<10), zstd.WithZeroFrames(true))
	return &pageEncoder{zstd: encoder}
}}

// flushPage makes a data page of version 1: the repetition levels, the
// definition levels and the values, compressed together.
func (c *Chunk) flushPage() {
	e := pageEncoders.Get().(*pageEncoder)
	defer pageEncoders.Put(e)
	e.page = e.page[:0]
	e.addLevels(c.repetitions, c.leaf.MaxRepetition)
	e.addLevels(c.definitions, c.leaf.MaxDefinition)
	e.encoded = c.writer.keepError(c.encodeNumbers(e))
	e.page = append(e.page, e.encoded...)
	if c.encoding == format.DeltaByteArray {
		e.encoded = c.writer.keepError(parquet.DeltaBinaryPacked.EncodeInt32(e.encoded, c.suffixLengths))
		e.page = append(e.page, e.encoded...)
	}
	page := c.plain // It need not be copied if it is all that the page holds.
	if len(e.page) > 0 {
		e.page = append(e.page, c.plain...)
		page = e.page
	}
	data := &dataPageHeader{int32(c.entries), c.encoding, format.RLE, format.RLE}
	c.writePage(e, pageHeader{Type: format.DataPage, Data: data}, page)

	c.pages++
	c.meta.NumValues += int64(c.entries)
	c.entries, c.lastText, c.suffixLengths = 0, "", c.suffixLengths[:0]
	c.repetitions, c.definitions = c.repetitions[:0], c.definitions[:0]
	c.indexes, c.plain, c.numbers = c.indexes[:0], c.plain[:0], c.numbers[:0]
}

func (e *pageEncoder) addLevels(levels runLengths, maximum uint8) {
	if maximum > 0 {
		e.encoded = levels.appendEncoded(e.encoded[:0], widthOf(int(maximum)))
		e.page = appendByteArray(e.page, e.encoded)
	}
}

func (c *Chunk) encodeNumbers(e *pageEncoder) ([]byte, error) {
	switch {
	case c.encoding == format.RLEDictionary:
		width := widthOf(c.dictionary.len() - 1)
		return c.indexes.appendEncoded(append(e.encoded[:0], byte(width)), width), nil
	case c.encoding == format.DeltaBinaryPacked && c.leaf.Width == 4, c.encoding == format.DeltaByteArray:
		return parquet.DeltaBinaryPacked.EncodeInt32(e.encoded, e.narrow(c.numbers))
	case c.encoding == format.DeltaBinaryPacked:
		return parquet.DeltaBinaryPacked.EncodeInt64(e.encoded, c.numbers)
	case c.leaf.Type.V == format.Boolean:
		return c.indexes.appendPacked(e.encoded[:0], 1, (c.indexes.count()+7)&^7), nil
	}
	return e.encoded[:0], nil
}

func (e *pageEncoder) narrow(numbers []int64) []int32 {
	narrowed := slices.Grow(e.int32s[:0], len(numbers))[:len(numbers)]
	for i, number := range numbers {
		narrowed[i] = int32(number)
	}
	e.int32s = narrowed
	return narrowed
}

func (c *Chunk) writeDictionary() {
	e := pageEncoders.Get().(*pageEncoder)
	defer pageEncoders.Put(e)
	dictionary := &format.DictionaryPageHeader{NumValues: int32(c.dictionary.len()), Encoding: format.Plain}
	c.writePage(e, pageHeader{Type: format.DictionaryPage, Dictionary: dictionary}, c.dictionary.page())
}

// writePage compresses a page and completes its header. A dictionary is never
// held: it is made when its chunk closes, and must precede the held pages.
func (c *Chunk) writePage(e *pageEncoder, header pageHeader, page []byte) {
	w := c.writer
	if c.codec == format.Zstd {
		e.compressed = e.zstd.EncodeAll(page, e.compressed[:0])
	} else {
		e.compressed = w.keepError(parquet.LookupCompressionCodec(c.codec).Encode(e.compressed[:0], page))
	}
	header.UncompressedSize, header.CompressedSize = int32(len(page)), int32(len(e.compressed))
	header.CRC = int32(crc32.ChecksumIEEE(e.compressed))
	head := w.keepError(thrift.Marshal(new(thrift.CompactProtocol), &header))
	if c.isHeld && header.Type == format.DataPage {
		c.held = append(c.held, head...)
		c.held = append(c.held, e.compressed...)
	} else {
		w.write(head)
		w.write(e.compressed)
	}
	c.meta.TotalUncompressedSize += int64(len(head) + len(page))
	c.meta.TotalCompressedSize += int64(len(head) + len(e.compressed))
}
