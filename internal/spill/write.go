package spill

import (
	"bytes"
	"encoding/binary"
	"io"
)

// blockSize is the size at which a block is ended. Merging holds a block of each file.
const blockSize = 64 << 10

// A SortedFile locates one sorted file in an object.
type SortedFile struct {
	Object string `json:"object"`
	Start  int64  `json:"start"`
	Footer int64  `json:"footer"`
	End    int64  `json:"end"`
}

// A Record is one item of a file. Those of a Cursor are valid until it moves.
type Record struct {
	Group []byte
	Order uint64
	Value []byte
}

// writeSize is how much a Writer gathers before it writes.
const writeSize = 256 << 10

// A Writer appends files to an object, one at a time.
type Writer struct {
	dst     io.Writer
	object  string
	offset  int64
	framer  framer
	pending []byte // frames that are not yet written to dst
	footer  []byte // the open file's footer so far

	// These describe the open block: its records, its first group, and its last record's key.
	block      []byte
	firstGroup []byte
	group      []byte
	order      uint64
}

// NewWriter returns a Writer to dst, which is the empty object of that name.
func NewWriter(dst io.Writer, object string) *Writer {
	return &Writer{dst: dst, object: object}
}

// add appends a record, which must not sort before the last, to the open file.
func (w *Writer) add(r Record) error {
	if len(w.block) == 0 {
		w.firstGroup = append(w.firstGroup[:0], r.Group...)
	}
	if len(w.block) > 0 && bytes.Equal(r.Group, w.group) {
		w.block = append(w.block, 0)
	} else {
		w.block = append(binary.AppendUvarint(w.block, uint64(len(r.Group))+1), r.Group...)
		w.group = append(w.group[:0], r.Group...)
		w.order = 0
	}
	w.block = binary.AppendUvarint(w.block, r.Order-w.order)
	w.block = appendLengthPrefixed(w.block, r.Value)
	w.order = r.Order
	if len(w.block) < blockSize {
		return nil
	}
	w.endBlock()
	if len(w.pending) < writeSize {
		return nil
	}
	return w.flush()
}

func appendLengthPrefixed(dst, field []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(field))), field...)
}

func (w *Writer) endBlock() {
	if len(w.block) == 0 {
		return
	}
	size := w.appendFrame(w.block)
	w.footer = binary.AppendUvarint(w.footer, uint64(size))
	w.footer = appendLengthPrefixed(w.footer, w.firstGroup)
	w.block = w.block[:0]
}

func (w *Writer) appendFrame(data []byte) (size int) {
	before := len(w.pending)
	w.pending = w.framer.appendFrame(w.pending, data)
	size = len(w.pending) - before
	w.offset += int64(size)
	return size
}

func (w *Writer) flush() error {
	_, err := w.dst.Write(w.pending)
	w.pending = w.pending[:0]
	return err
}

// copyFile writes the source's remaining records as one file. It returns that file, or no file if there
// were no records.
func (w *Writer) copyFile(from source) ([]SortedFile, error) {
	sortedFile := SortedFile{Object: w.object, Start: w.offset}
	for from.next() {
		if err := w.add(*from.record()); err != nil {
			return nil, err
		}
	}
	w.endBlock()
	if err := from.err(); err != nil || w.offset == sortedFile.Start {
		return nil, err
	}
	sortedFile.Footer = w.offset
	w.framer = framer{} // Every reader of the file reads its footer.
	w.appendFrame(w.footer)
	sortedFile.End = w.offset
	w.footer, w.framer = w.footer[:0], framer{}
	return []SortedFile{sortedFile}, w.flush()
}

// WriteValue writes a file whose only record has that value, and no group or order.
func (w *Writer) WriteValue(value []byte) (SortedFile, error) {
	var only buffer
	only.add(nil, 0, value)
	sorted, err := w.copyFile(only.drain())
	if err != nil {
		return SortedFile{}, err
	}
	return sorted[0], nil
}
