package parquetfile

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/robotsaudit/robotsaudit/internal/distinct"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

const (
	// A page ends where the first row past pageBytes or pageEntries starts. It ends
	// within a row only when it has grown to pagesInOneRow times the limit.
	pageBytes     = 1 << 20
	pageEntries   = 1 << 13
	pagesInOneRow = 8

	// maxBoundBytes keeps long strings out of the footer, which stays in memory.
	maxBoundBytes = 1 << 10
)

// A Chunk takes the entries of one leaf in one row group. Its values come either
// all from Append, or all from AppendStrings or AppendNumbers. Only the latter two
// record the least and the greatest value, by which readers skip row groups.
type Chunk struct {
	writer   *Writer
	leaf     *Leaf
	codec    format.CompressionCodec
	encoding format.Encoding
	isHeld   bool

	Buffers
	entries int // in the page being filled

	// These are the chunk so far.
	meta      format.ColumnMetaData
	pages     int32
	lastIndex uint32 // of the last string, in the dictionary
	texts     bounds[string]
	integers  bounds[int64]
}

// Buffers are a Chunk's memory. A new chunk may take over those of a closed one that is no longer used.
type Buffers struct {
	// These are the page being filled.
	repetitions, definitions []uint8 // Each is empty if its highest level is 0.
	plain                    []byte  // values in the PLAIN encoding
	numbers                  []int64 // values or dictionary indexes, not yet encoded

	// These are the chunk so far.
	held       []byte
	dictionary distinct.Set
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
// closed. Integers from AppendNumbers need the DeltaBinaryPacked encoding. Strings
// may have RLEDictionary or Plain, and all other values need Plain.
func (w *Writer) NewHeldChunk(leaf *Leaf, encoding format.Encoding) *Chunk {
	return &Chunk{writer: w, leaf: leaf, codec: format.Zstd, encoding: encoding, isHeld: true}
}

// Append adds an entry, as Column.Next gives it.
func (c *Chunk) Append(entry Entry) error {
	c.appendLevels(entry.Repetition, entry.Definition, 1)
	switch {
	case entry.Definition < c.leaf.MaxDefinition:
		c.meta.Statistics.NullCount++
	case c.leaf.Type.V == format.Boolean:
		c.numbers = append(c.numbers, entry.Number())
	case c.encoding == format.RLEDictionary:
		index, _ := c.dictionary.Add(entry.Value)
		c.numbers = append(c.numbers, int64(index))
	case c.leaf.Width == 0:
		c.plain = appendByteArray(c.plain, entry.Value)
	default:
		c.plain = append(c.plain, entry.Value...)
	}
	return c.writer.err
}

// AppendNulls adds count equal entries that have no value: nulls or empty lists.
func (c *Chunk) AppendNulls(repetition, definition uint8, count int) {
	c.meta.Statistics.NullCount += int64(count)
	for count > 0 {
		count -= c.appendLevels(repetition, definition, count)
	}
}

// AppendNumbers adds count entries of an integer, the bits of a double, or 0 or 1 for a boolean.
func (c *Chunk) AppendNumbers(repetition uint8, number int64, count int) {
	c.integers.include(number)
	for count > 0 {
		added := c.appendLevels(repetition, c.leaf.MaxDefinition, count)
		appendRepeated(&c.numbers, number, added)
		count -= added
	}
}

// AppendStrings adds count entries of a byte array. In a leaf of text, bytes that are
// not UTF-8 are percent-escaped. It returns how many bytes the entries take before
// compression, which is 0 if the dictionary has the value already.
func (c *Chunk) AppendStrings(repetition uint8, text string, count int) int {
	if c.encoding == format.RLEDictionary {
		size := c.lookUp(text)
		c.AppendNumbers(repetition, int64(c.lastIndex), count)
		return size
	}
	text = c.escape(text)
	c.texts.include(text)
	for range count {
		c.appendLevels(repetition, c.leaf.MaxDefinition, 1)
		c.plain = appendByteArray(c.plain, text)
	}
	return count * (4 + len(text))
}

// lookUp sets c.lastIndex to that of the text. It returns how many bytes it added to the dictionary.
func (c *Chunk) lookUp(text string) (size int) {
	// Lists of agents come again and again in the same order, so the next entry is tried before hashing.
	c.lastIndex++
	if int(c.lastIndex) < c.dictionary.Len() && string(c.dictionary.At(c.lastIndex)) == text {
		return 0
	}
	text = c.escape(text)
	index, isNew := c.dictionary.AddString(text)
	c.lastIndex = index
	if !isNew {
		return 0
	}
	c.texts.include(text)
	return distinct.EntryBytes + len(text)
}

// AppendBytes adds one entry of a byte array that is not text, to a Plain chunk. It returns the entry's size.
func (c *Chunk) AppendBytes(value []byte) int {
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

// appendLevels adds as many of count entries as fit in one page, and returns how many.
func (c *Chunk) appendLevels(repetition, definition uint8, count int) int {
	if c.entries >= pageEntries || len(c.plain) >= pageBytes {
		isHuge := c.entries >= pagesInOneRow*pageEntries || len(c.plain) >= pagesInOneRow*pageBytes
		if repetition == 0 || isHuge {
			c.flushPage()
		}
	}
	count = min(count, max(1, pageEntries-c.entries))
	c.entries += count
	if c.leaf.MaxDefinition > 0 {
		appendRepeated(&c.definitions, definition, count)
	}
	if c.leaf.MaxRepetition > 0 {
		appendRepeated(&c.repetitions, repetition, count)
	}
	return count
}

// appendRepeated takes a pointer so that, unless the list must grow, only its length is stored.
func appendRepeated[T uint8 | int64](list *[]T, value T, count int) {
	start := len(*list)
	if start+count > cap(*list) {
		*list = slices.Grow(*list, max(count, start)) // append would grow a long list by only a quarter.
	}
	*list = (*list)[:start+count]
	added := (*list)[start:]
	for i := range added {
		added[i] = value
	}
}

func appendByteArray[T string | []byte](plain []byte, value T) []byte {
	if size := 4 + len(value); len(plain)+size > cap(plain) {
		plain = slices.Grow(plain, max(size, min(len(plain), pageBytes)))
	}
	plain = binary.LittleEndian.AppendUint32(plain, uint32(len(value)))
	return append(plain, value...)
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
	c.dictionary.Reset()
}

// encodeBounds returns nil unless the leaf is a string or an integer outside any list.
func (c *Chunk) encodeBounds() (least, most []byte) {
	switch {
	case c.leaf.MaxRepetition > 0:
	case c.leaf.isText() && c.texts.isSet && max(len(c.texts.least), len(c.texts.most)) <= maxBoundBytes:
		least, most = []byte(c.texts.least), []byte(c.texts.most)
	case c.encoding == format.DeltaBinaryPacked && c.integers.isSet:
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
