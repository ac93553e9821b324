package parquetfile

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

const (
	// A page ends where the first row starts after it has pageBytes of plain values, pageNumbers of
	// numbers and runs, or pageEntries. It ends within a row only when it has pagesInOneRow times as many.
	pageBytes     = 1 << 20
	pageNumbers   = 1 << 13
	pageEntries   = 1 << 17
	pagesInOneRow = 8

	// maxBoundBytes keeps long strings out of the footer, which stays in memory.
	maxBoundBytes = 1 << 10
)

// A Chunk takes the entries of one leaf in one row group. Its values come either all from Append, or all from
// AppendRuns. Only the latter records the least and the greatest value, by which readers skip row groups.
type Chunk struct {
	// IsSorted promises that equal strings come together, so that a string need not be looked up in the dictionary.
	IsSorted bool

	writer   *Writer
	leaf     *Leaf
	codec    format.CompressionCodec
	encoding format.Encoding
	isHeld   bool

	Buffers
	entries  int    // in the page being filled
	lastText string // of that page, in the DeltaByteArray encoding

	// These are the chunk so far.
	meta     format.ColumnMetaData
	pages    int32
	texts    bounds[string]
	integers bounds[int64]
}

// Buffers are a Chunk's memory. A new chunk may take over those of a closed one that is no longer used.
type Buffers struct {
	// These are the page being filled. A list of levels is empty if its highest level is 0.
	repetitions, definitions runLengths
	indexes                  runLengths // into the dictionary, or else booleans
	plain                    []byte     // values in the PLAIN encoding
	numbers                  []int64    // values that are not yet encoded
	// In the DeltaByteArray encoding, numbers says how many bytes each string shares with
	// the one before it, plain holds the bytes after those, and suffixLengths says how many they are.
	suffixLengths []int32

	// These are the chunk so far.
	held       []byte
	dictionary dictionary
}

// NewChunk starts the next chunk of the row group. Its pages are PLAIN, and
// each is written as soon as it is full.
func (w *Writer) NewChunk(leaf *Leaf, codec format.CompressionCodec) *Chunk {
	if codec == format.Lz4 { // It is deprecated, because tools frame it differently.
		codec = format.Lz4Raw
	}
	return &Chunk{writer: w, leaf: leaf, codec: codec, encoding: format.Plain}
}

// NewDictionaryChunk is like NewChunk for a leaf of byte arrays, but gives the chunk a dictionary of the values
// that it takes. The dictionary comes first in the file, so the pages of indexes stay in memory until Close.
func (w *Writer) NewDictionaryChunk(leaf *Leaf, codec format.CompressionCodec) *Chunk {
	c := w.NewChunk(leaf, codec)
	c.encoding, c.isHeld = format.RLEDictionary, true
	return c
}

// NewHeldChunk starts a chunk that can be filled before its turn: it stays in
// memory, compressed with zstd, and takes its place in the row group when it is
// closed. Integers from AppendRuns need the RLEDictionary or DeltaBinaryPacked encoding, and doubles
// RLEDictionary. Strings may have RLEDictionary, DeltaByteArray or Plain. Booleans need Plain.
func (w *Writer) NewHeldChunk(leaf *Leaf, encoding format.Encoding) *Chunk {
	return &Chunk{writer: w, leaf: leaf, codec: format.Zstd, encoding: encoding, isHeld: true}
}

// Append adds an entry, as Column.Next gives it.
func (c *Chunk) Append(entry Entry) error {
	c.makeRoom(entry.Repetition)
	c.appendLevels(entry.Repetition, entry.Definition, 1)
	switch {
	case entry.Definition < c.leaf.MaxDefinition:
	case c.leaf.Type.V == format.Boolean:
		c.indexes.add(uint32(entry.Number()&1), 1)
	case c.encoding == format.RLEDictionary:
		index, _ := c.dictionary.texts.Add(entry.Value)
		c.indexes.add(index, 1)
	case c.leaf.Width == 0:
		c.plain = appendByteArray(c.plain, entry.Value)
	default:
		c.plain = append(c.plain, entry.Value...)
	}
	return c.writer.err
}

// AppendBytes adds one entry of a byte array that is not text, to a Plain chunk. It returns the entry's size.
func (c *Chunk) AppendBytes(value []byte) int {
	c.makeRoom(0)
	c.appendLevels(0, c.leaf.MaxDefinition, 1)
	c.plain = appendByteArray(c.plain, value)
	return 4 + len(value)
}

func (c *Chunk) escape(text string) string {
	if c.leaf.isText() {
		return plaintext.ValidUTF8(text)
	}
	return text
}

// makeRoom ends a page that is full, if it may end before an entry with that level.
func (c *Chunk) makeRoom(repetition uint8) {
	numbers := len(c.numbers) + len(c.indexes) + len(c.definitions)
	fullness := max(uint(len(c.plain))/pageBytes, uint(numbers)/pageNumbers, uint(c.entries)/pageEntries)
	if fullness > 0 && (repetition == 0 || fullness >= pagesInOneRow) {
		c.flushPage()
	}
}

func (c *Chunk) appendLevels(repetition, definition uint8, count int) {
	c.entries += count
	if definition < c.leaf.MaxDefinition {
		c.meta.Statistics.NullCount += int64(count)
	}
	if c.leaf.MaxDefinition > 0 {
		c.definitions.add(uint32(definition), count)
	}
	if c.leaf.MaxRepetition > 0 {
		c.repetitions.add(uint32(repetition), count)
	}
}

func appendByteArray[T string | []byte](plain []byte, value T) []byte {
	return append(binary.LittleEndian.AppendUint32(grow(plain, 4+len(value)), uint32(len(value))), value...)
}

// grow makes room in a page's values by doubling, where append would grow a long list by only a quarter.
func grow(plain []byte, size int) []byte {
	if len(plain)+size > cap(plain) {
		return slices.Grow(plain, max(size, min(len(plain), pageBytes)))
	}
	return plain
}

// Close ends the chunk, which can then be filled again for the next row group.
// EndRowGroup reports any error.
func (c *Chunk) Close() {
	if c.entries > 0 {
		c.flushPage()
	}
	w, meta := c.writer, &c.meta
	meta.Type, meta.PathInSchema, meta.Codec = c.leaf.Type.V, c.leaf.Path, c.codec
	meta.Encoding = slices.Compact([]format.Encoding{format.RLE, format.Plain, c.encoding})
	// These counts tell a reader whether the dictionary alone can rule out a value.
	meta.EncodingStats = []format.PageEncodingStats{{PageType: format.DataPage, Encoding: c.encoding, Count: c.pages}}
	dataBytes := meta.TotalCompressedSize
	if c.encoding == format.RLEDictionary {
		meta.DictionaryPageOffset = w.offset
		onePage := format.PageEncodingStats{PageType: format.DictionaryPage, Encoding: format.Plain, Count: 1}
		meta.EncodingStats = append(meta.EncodingStats, onePage)
		c.writeDictionary()
	}
	if c.isHeld {
		w.write(c.held)
	}
	meta.DataPageOffset = w.offset - dataBytes
	meta.Statistics.MinValue, meta.Statistics.MaxValue = c.encodeBounds()
	w.columns = append(w.columns, format.ColumnChunk{MetaData: *meta})

	c.meta, c.pages = format.ColumnMetaData{}, 0
	c.held = c.held[:0]
	c.texts, c.integers = bounds[string]{}, bounds[int64]{}
	c.dictionary.reset()
}

// encodeBounds returns nil unless the leaf is a string or a signed integer outside any list.
func (c *Chunk) encodeBounds() (least, most []byte) {
	switch {
	case c.leaf.MaxRepetition > 0:
	case c.leaf.isText() && c.texts.isSet && max(len(c.texts.least), len(c.texts.most)) <= maxBoundBytes:
		least, most = []byte(c.texts.least), []byte(c.texts.most)
	case c.integers.isSet && c.leaf.Type.V != format.Double && !c.leaf.isUnsigned():
		least = binary.LittleEndian.AppendUint64(nil, uint64(c.integers.least))[:c.leaf.Width]
		most = binary.LittleEndian.AppendUint64(nil, uint64(c.integers.most))[:c.leaf.Width]
	}
	return least, most
}

// bounds are the least and the greatest of some values.
type bounds[T string | int64] struct {
	least, most T
	isSet       bool
}

func (b *bounds[T]) include(value T) {
	switch {
	case !b.isSet:
		*b = bounds[T]{value, value, true}
	case value > b.most:
		b.most = value
	case value < b.least:
		b.least = value
	}
}
