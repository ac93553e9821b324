package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/columnar/arrowipc"
	"github.com/robotsaudit/robotsaudit/internal/columnar/parquetfile"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// An Equal selects the rows in which a string column has a value. The value is
// escaped as the writer escapes it, and the empty string selects nulls too.
type Equal struct{ Column, Value string }

// A condition is an Equal bound to its column.
type condition struct {
	column *column
	value  string
}

// fails tests the row that the column is bound to.
func (c condition) fails() bool { return c.column.field.get().text != c.value }

// A decoder reads a file of one format, by row groups or record batches.
type decoder interface {
	groups() int
	// mayMatch reports false only if no row of the group meets the condition.
	mayMatch(group int, c condition) (bool, error)
	// open starts on a group and returns how many rows it has.
	open(group int) (int64, error)
	// next reads the group's next row into the one that the columns are bound to.
	next() error
	// skip passes over that many of the group's rows.
	skip(rows int) error
}

// Read yields the rows of one file, in either format, that meet every
// condition. Each row is the caller's to keep. An error ends the sequence.
//
// It holds one row group at a time, reads it in one piece, and passes over
// those that cannot match. Columns that the file lacks read as null, and those
// that the table lacks are ignored. An Arrow file has no checksums, so changed
// values in one go unnoticed unless it is checked against the manifest.
func (t Table[Row]) Read(r io.ReaderAt, size int64, where ...Equal) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		var row, blank Row
		scan := scanner{columns: t.columns(&row), blank: func() { row = blank }}
		err := scan.start(&window{r: r, size: size}, where)
		for err == nil {
			err = scan.next()
			if err != nil {
				break
			}
			fresh := row
			if !yield(&fresh, nil) {
				return
			}
		}
		if !errors.Is(err, errNoMoreRows) {
			yield(nil, fmt.Errorf("reading the %s table: %w", t.name, err))
		}
	}
}

// errNoMoreRows is not io.EOF, which a library may return for a damaged file.
var errNoMoreRows = errors.New("no more rows")

// A scanner walks the matching rows of a file.
type scanner struct {
	columns    []column
	blank      func() // zeroes the row that they are bound to
	conditions []condition
	decoder    decoder
	nextGroup  int
	rowsLeft   int64
}

func (s *scanner) start(file *window, where []Equal) (err error) {
	defer recoverDamage(&err)
	for _, equal := range where {
		i := slices.IndexFunc(s.columns, func(c column) bool { return c.name == equal.Column })
		if i < 0 || s.columns[i].kind != kindString {
			return fmt.Errorf("it has no string column %q to select by", equal.Column)
		}
		s.conditions = append(s.conditions, condition{&s.columns[i], plaintext.ValidUTF8(equal.Value)})
	}
	// Both formats end in a footer and their magic number.
	const footerGuess = 64 << 10
	if err := file.load(max(0, file.size-footerGuess), file.size); err != nil {
		return err
	}
	switch {
	case bytes.HasSuffix(file.content, []byte(arrowipc.Magic)):
		s.decoder, err = newArrowDecoder(file, s.columns)
	case bytes.HasSuffix(file.content, []byte(parquetfile.Magic)):
		s.decoder, err = newParquetDecoder(file, s.columns)
	default:
		err = errors.New("the file is cut short, or is neither Parquet nor Arrow")
	}
	return err
}

func (s *scanner) next() (err error) {
	defer recoverDamage(&err)
	for {
		for s.rowsLeft == 0 {
			if s.nextGroup == s.decoder.groups() {
				return errNoMoreRows
			}
			s.nextGroup++
			s.rowsLeft, err = s.openGroup(s.nextGroup - 1)
			if err != nil {
				return fmt.Errorf("row group %d: %w", s.nextGroup, err)
			}
		}
		s.rowsLeft--
		s.blank()
		if err := s.decoder.next(); err != nil {
			return fmt.Errorf("row group %d: %w", s.nextGroup, err)
		}
		if !slices.ContainsFunc(s.conditions, condition.fails) {
			return nil
		}
	}
}

// openGroup returns how many rows of a group are to be read, which is none if it cannot match.
func (s *scanner) openGroup(group int) (int64, error) {
	for _, c := range s.conditions {
		if c.value == "" {
			continue // It selects nulls too, which a decoder does not search for.
		}
		wanted, err := s.decoder.mayMatch(group, c)
		if !wanted || err != nil {
			return 0, err
		}
	}
	return s.decoder.open(group)
}

var errNoColumns = errors.New("the file has none of the table's columns")

func damaged(format string, args ...any) error {
	return fmt.Errorf("the file is damaged: "+format, args...)
}

func wrongType(c *column, found any) error {
	return fmt.Errorf("column %s has type %v, not %s", c.name, found, c.kind)
}

// recoverDamage makes an error of a panic. Arrow's arrays panic when damaged values are read.
func recoverDamage(err *error) {
	cause := recover()
	if cause != nil {
		*err = damaged("%v", cause)
	}
}

// A window is a file with one stretch of it in memory, so that a decoder's
// many small reads cost a remote file one request.
type window struct {
	r       io.ReaderAt
	size    int64
	start   int64
	content []byte
}

// load moves the window to the bytes from start to end, unless it holds them already.
func (w *window) load(start, end int64) error {
	if start < 0 || end < start || end > w.size {
		return damaged("it has %d bytes, but refers to %d at byte %d", w.size, end-start, start)
	}
	length := end - start
	if w.holds(start, length) {
		return nil
	}
	content := slices.Grow(w.content[:0], int(length))[:length]
	w.content = content[:0]
	if _, err := io.ReadFull(io.NewSectionReader(w.r, start, length), content); err != nil {
		return fmt.Errorf("at byte %d: %w", start, err)
	}
	w.start, w.content = start, content
	return nil
}

func (w *window) holds(offset, length int64) bool {
	return offset >= w.start && offset+length <= w.start+int64(len(w.content))
}

func (w *window) ReadAt(p []byte, offset int64) (int, error) {
	if w.holds(offset, int64(len(p))) {
		return copy(p, w.content[offset-w.start:]), nil
	}
	return w.r.ReadAt(p, offset)
}
