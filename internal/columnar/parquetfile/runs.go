package parquetfile

import (
	"encoding/binary"
	"math/bits"

	"github.com/parquet-go/parquet-go/format"
)

// A Run is a series of equal entries. It has a value only if its Definition is the leaf's highest.
type Run struct {
	Text   string // of a byte array
	Number int64  // an integer, the bits of a double, or 0 or 1 for a boolean
	Count  int32
	// Key is 0, or a small number that no other Text has. A dictionary then finds the text without reading it.
	Key int32

	Repetition, Definition uint8
}

// AppendRuns adds entries, all to one page, and returns how many bytes their strings added before compression.
// In a leaf of text, bytes that are not UTF-8 are percent-escaped.
func (c *Chunk) AppendRuns(runs ...Run) (bytes int) {
	if len(runs) == 0 {
		return 0
	}
	c.makeRoom(runs[0].Repetition)
	c.appendRunLevels(runs)
	present := c.leaf.MaxDefinition
	switch {
	case c.leaf.Type.V != format.ByteArray:
		c.appendNumbers(runs)
	case c.encoding == format.RLEDictionary:
		return c.appendIndexes(runs)
	default:
		for i := range runs {
			if run := &runs[i]; run.Definition == present {
				bytes += c.appendText(c.escape(run.Text), int(run.Count))
			}
		}
	}
	return bytes
}

// appendRunLevels takes the runs that have the same levels together, as most do.
func (c *Chunk) appendRunLevels(runs []Run) {
	for len(runs) > 0 {
		repetition, definition, count := runs[0].Repetition, runs[0].Definition, 0
		for ; len(runs) > 0 && runs[0].Repetition == repetition && runs[0].Definition == definition; runs = runs[1:] {
			count += int(runs[0].Count)
		}
		c.appendLevels(repetition, definition, count)
	}
}

func (c *Chunk) appendNumbers(runs []Run) {
	for i := range runs {
		switch run := &runs[i]; {
		case run.Definition < c.leaf.MaxDefinition:
		case c.encoding == format.RLEDictionary:
			index, isNew := c.dictionary.addNumber(run.Number, c.leaf.Width)
			if isNew {
				c.integers.include(run.Number)
			}
			c.indexes.add(index, int(run.Count))
		case c.encoding == format.DeltaBinaryPacked:
			c.integers.include(run.Number)
			for range run.Count {
				c.numbers = append(c.numbers, run.Number)
			}
		default: // a boolean
			c.indexes.add(uint32(run.Number), int(run.Count))
		}
	}
}

// appendText adds a string that has no dictionary, and returns how many bytes that took.
func (c *Chunk) appendText(text string, count int) int {
	c.texts.include(text)
	before := len(c.plain)
	for range count {
		if c.encoding == format.Plain {
			c.plain = appendByteArray(c.plain, text)
			continue
		}
		shared := commonPrefix(c.lastText, text)
		c.numbers, c.suffixLengths = append(c.numbers, int64(shared)), append(c.suffixLengths, int32(len(text)-shared))
		c.plain, c.lastText = append(grow(c.plain, len(text)), text[shared:]...), text
	}
	return len(c.plain) - before
}

func commonPrefix(a, b string) (n int) {
	const word = 8
	limit := min(len(a), len(b))
	for ; n+word <= limit; n += word {
		x, y := binary.LittleEndian.Uint64([]byte(a[n:])), binary.LittleEndian.Uint64([]byte(b[n:]))
		if x != y {
			return n + bits.TrailingZeros64(x^y)/8
		}
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}

// appendIndexes returns how many bytes it added to the dictionary.
func (c *Chunk) appendIndexes(runs []Run) int {
	w, d, present := c.writer, &c.dictionary, c.leaf.MaxDefinition
	for ; len(runs) > 0; runs = runs[1:] {
		if run := &runs[0]; run.Definition == present {
			index, isKnown := d.recall(run)
			if !isKnown {
				break
			}
			c.indexes.add(index, int(run.Count))
		}
	}
	if len(runs) == 0 {
		return 0
	}
	texts := w.runTexts[:0]
	for i := range runs {
		if runs[i].Definition == present {
			texts = append(texts, runs[i].Text)
		}
	}
	// The dictionary holds only escaped strings, so one that is found there needs no check.
	admit := func(text string) string {
		text = c.escape(text)
		c.texts.include(text)
		return text
	}
	before := d.texts.Size()
	if c.IsSorted {
		w.runIndexes = d.texts.AddSorted(w.runIndexes[:0], texts, admit)
	} else {
		w.runIndexes = d.texts.AddAll(w.runIndexes[:0], texts, admit)
	}
	indexes := w.runIndexes
	for i := range runs {
		if run := &runs[i]; run.Definition == present {
			d.remember(run, indexes[0])
			c.indexes.add(indexes[0], int(run.Count))
			indexes = indexes[1:]
		}
	}
	w.runTexts = texts
	return d.texts.Size() - before
}
