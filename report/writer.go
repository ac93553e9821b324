package report

import (
	"bufio"
	"errors"
	"fmt"
	"io"
)

// A Format is a file format for tables. Its value is also the files' extension.
type Format string

// The formats that tables are written in.
const (
	Parquet Format = "parquet" // compressed with zstd
	Arrow   Format = "arrow"   // the IPC file format, not compressed, so that it can be mapped
)

// A Table writes and reads the files of one of an audit's tables.
type Table[Row any] struct {
	name string
	per  string // what it has one row per
	// groupBytes is how much a writer gathers before it writes a row group or
	// record batch. Their sum bounds the memory of a task that writes all tables.
	groupBytes int
	columns    func(*Row) []column
}

// Name returns the table's name, which is also that of its folder.
func (t Table[Row]) Name() string { return t.name }

// maxGroupRows keeps row groups of narrow rows small enough to be worth skipping.
const maxGroupRows = 1 << 17

// batchRows is how many rows a Writer takes before it encodes them. So many stay in the CPU's first cache.
const batchRows = 32

// An encoder gathers rows and writes them in one format.
type encoder interface {
	// bind gives it the columns of the batch's next place, before that is first used.
	bind([]column)
	// add copies the row at that place, or at least its slices, and endBatch copies what add left of the first
	// rows. Both say how many bytes that took.
	add(place int) int
	endBatch(rows int) int
	// flush writes the rows added since the last call.
	flush(rows int) error
	finish() error
}

// A Writer writes one file of a table. The same rows always give the same
// bytes. It is not safe for concurrent use.
type Writer[Row any] struct {
	table       Table[Row]
	batch       [batchRows]Row
	bound       int // the places of the batch that the encoder knows
	encoder     encoder
	sink        *sink
	rows, bytes int // not yet flushed
	err         error
}

var errClosed = errors.New("the writer is closed")

// NewWriter starts a file in w. Any error, an unknown format included, is
// returned by the Writer's methods.
func (t Table[Row]) NewWriter(w io.Writer, f Format) *Writer[Row] {
	return t.newWriter(w, f, 32<<10)
}

func (t Table[Row]) newWriter(w io.Writer, f Format, bufferBytes int) *Writer[Row] {
	writer := &Writer[Row]{table: t, sink: &sink{w: bufio.NewWriterSize(w, bufferBytes)}}
	columns := t.columns(new(Row))
	var err error
	switch f {
	case Parquet:
		writer.encoder, err = newParquetEncoder(writer.sink, t.name, columns)
	case Arrow:
		writer.encoder, err = newArrowEncoder(writer.sink, columns)
	default:
		err = fmt.Errorf("unknown format %q: use %s or %s", f, Parquet, Arrow)
	}
	writer.keepError(err)
	return writer
}

// Spare returns the place where the next row will be kept. A row that is made there need not be copied by Write.
// It holds an earlier row, whose slices may be reused if all rows are made so.
func (w *Writer[Row]) Spare() *Row { return &w.batch[w.rows%batchRows] }

// Write adds the next row in the table's order, which the caller is then free to reuse. Bytes of strings
// that are not UTF-8 are percent-escaped, and times are cut to microseconds.
// After an error every call returns it again.
func (w *Writer[Row]) Write(row *Row) error {
	if w.err != nil {
		return w.err
	}
	place := w.rows % batchRows
	if place == w.bound {
		w.encoder.bind(w.table.columns(&w.batch[place]))
		w.bound++
	}
	if row != &w.batch[place] {
		w.batch[place] = *row
	}
	w.bytes += w.encoder.add(place)
	if w.rows++; w.rows%batchRows == 0 {
		w.bytes += w.encoder.endBatch(batchRows)
	}
	if w.bytes >= w.table.groupBytes || w.rows == maxGroupRows {
		w.flush()
	}
	return w.err
}

// Close ends the file, which is whole only if Close returns nil. It does not
// close the underlying writer.
func (w *Writer[Row]) Close() error {
	if errors.Is(w.err, errClosed) {
		return nil
	}
	if w.err == nil && w.rows > 0 {
		w.flush()
	}
	if w.err == nil {
		w.keepError(w.encoder.finish())
	}
	if w.err == nil {
		w.keepError(w.sink.w.Flush())
	}
	err := w.err
	w.keepError(errClosed)
	w.encoder = nil
	return err
}

func (w *Writer[Row]) flush() {
	w.encoder.endBatch(w.rows % batchRows)
	w.keepError(w.encoder.flush(w.rows))
	w.rows, w.bytes = 0, 0
}

// keepError records the first error. The sink's comes first, since Arrow drops some
// write errors and rewords others.
func (w *Writer[Row]) keepError(err error) {
	if w.sink.err != nil {
		err = w.sink.err
	}
	if w.err == nil && err != nil {
		w.err = fmt.Errorf("writing the %s table: %w", w.table.name, err)
	}
}

// A sink counts what is written and remembers a failure.
type sink struct {
	w      *bufio.Writer
	offset int64
	err    error
}

func (s *sink) Write(p []byte) (int, error) {
	n, err := s.w.Write(p)
	s.offset += int64(n)
	s.err = err // A bufio.Writer repeats its first error.
	return n, err
}

// Seek only tells the position, which is all that Arrow's IPC writer asks of it.
func (s *sink) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekCurrent {
		return 0, errors.ErrUnsupported
	}
	return s.offset, nil
}
