package tablefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/logformat"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
)

// A syntax is a text format's way of writing a row.
type syntax interface {
	// parse reads the record at the start of the scanner's window, whose first
	// line is whole and ends at lineEnd. It sets the cells that are wanted.
	parse(s *textfile.Scanner, lineEnd int, row cells) record
}

// cells receive the values of a row, by column.
type cells struct {
	values []string
	wanted []bool
}

// A record is one or more lines of a text table.
type record struct {
	length      int
	isRow       bool
	problem     string // what is wrong with it
	lost        bool   // its values could not be read
	isAmbiguous bool   // it can be read in two ways, so reading must stop
}

// lostRow returns the record of a row whose values cannot be read.
func lostRow(length int, problem string) record {
	return record{length: length, isRow: true, problem: problem, lost: true}
}

// zeroedBlock is a run of zero bytes too long to be padding. A failed disk or download leaves such runs.
var zeroedBlock = make([]byte, 128)

// A LineKind says what a stretch of text is, if it is not the start of a row.
type LineKind uint8

// The kinds of line.
const (
	Title     LineKind = iota // what lies above the header
	Header                    // the names of the columns
	Filler                    // blank lines, comments and repeated headers
	RestOfRow                 // more of a row that is too long to hold
)

// A Text is a table in a text format. Each row is one line, or in CSV possibly several.
type Text struct {
	// Skipped, if set, is called for each stretch of text that is not the start of a row, and Raw returns that stretch
	// during the call. With the rows, these stretches make up the whole text, in order.
	Skipped func(kind LineKind) error

	shape
	in       *input
	scanner  *textfile.Scanner
	samples  [][]string // the first values of each column
	row      cells
	preamble []byte // the title and the header

	cuttable     bool  // the file can be read in pieces, each starting at a line end
	from, to     int64 // the range of bytes in which this piece's rows start
	done         bool  // no more rows will be read
	length       int   // the length of the current record, which starts the scanner's window
	unfinished   bool  // the current record goes on beyond the window
	malformed    bool  // the current record's values could not be read
	isServerLog  bool  // a line may be a message of the server's, or still be being written
	isMessage    bool  // the current record is such a message, and has no values
	lines        int64 // the line ends passed since from
	linesCounted bool  // lines also includes those before from
}

func (t *Text) columns() []column { return t.schema }

func (t *Text) sample(column int) ([]string, error) { return t.samples[column], nil }

func (t *Text) start(columns []int, from, to int64) (vectors []*vector, _ error) {
	t.row = cells{make([]string, len(t.schema)), make([]bool, len(t.schema))}
	for _, i := range columns {
		t.row.wanted[i] = true
		vectors = append(vectors, &vector{column: t.schema[i], texts: t.row.values[i : i+1]})
	}
	t.linesCounted = from <= 0
	t.to = to
	if !t.cuttable {
		t.to = math.MaxInt64
	}
	if from <= 0 {
		return vectors, nil
	}
	if !t.cuttable || from >= t.in.size {
		t.done = true
		t.from = t.in.size
		return vectors, nil
	}
	// Start one byte early and skip the rest of that line, so that a line that starts exactly at from is kept.
	from = max(from, t.scanner.Offset()+int64(t.title+t.header)) - 1
	t.title, t.header = 0, 0
	if err := t.in.seek(from); err != nil {
		return nil, err
	}
	t.scanner.Restart(t.in, from)
	t.unfinished = true
	err := t.finishRecord()
	t.from = t.scanner.Offset()
	t.lines = 0
	return vectors, err
}

// finishRecord moves past the current record, including any part of it that did not fit in the window.
func (t *Text) finishRecord() error {
	for {
		if t.format == Log && t.length > 0 && t.Raw()[t.length-1] == t.scanner.LineEnd {
			t.lines++ // A log's record is one line, so it need not be searched again.
		} else {
			t.lines += int64(bytes.Count(t.Raw(), []byte{t.scanner.LineEnd}))
		}
		t.scanner.Advance(t.length)
		t.length = 0
		if !t.unfinished {
			return nil
		}
		end, whole := t.scanner.EndOfLine(0)
		t.unfinished = !whole && end > 0
		if err := t.skip(RestOfRow, end); err != nil {
			return err
		}
	}
}

// skip makes the next length bytes the current record, and reports them to Skipped.
func (t *Text) skip(kind LineKind, length int) error {
	t.length = length
	if t.Skipped == nil || length == 0 {
		return nil
	}
	return t.Skipped(kind)
}

func (t *Text) next() (rows int, err error) {
	for rows == 0 && err == nil {
		if err = t.finishRecord(); err != nil {
			break
		}
		switch {
		case t.title > 0:
			err = t.skip(Title, t.title)
			t.title = 0
		case t.header > 0:
			err = t.skip(Header, t.header)
			t.header = 0
		case t.done || t.scanner.Offset() >= t.to:
			err = io.EOF
		default:
			rows, err = t.readRecord()
		}
	}
	return rows, err
}

// readRecord parses the record at the start of the window, and returns 1 if it is a row.
func (t *Text) readRecord() (rows int, err error) {
	end, whole := t.scanner.EndOfLine(0)
	clear(t.row.values)
	t.isMessage = false
	switch {
	case whole && end == 0:
		return 0, io.EOF
	case !whole && end < textfile.MaxWindow:
		t.done = true
		return 0, t.fault(problem.BadTableData, true, fmt.Sprintf("the compressed data is corrupt or cut short (%v); "+
			"any rows from here on are lost, and no checksum vouches for the rows just before", t.scanner.Err()))
	case !whole:
		t.unfinished = true
		return t.take(lostRow(end, "the row is over 64 MiB, and was not read"), problem.RowTooLong)
	}
	if t.isServerLog && t.scanner.Window()[end-1] != t.scanner.LineEnd && t.in.hasGrown() {
		return 0, t.skip(Filler, end) // The server had not finished this line.
	}
	r := t.syntax.parse(t.scanner, end, t.row)
	switch {
	case r.isAmbiguous:
		return 0, fmt.Errorf("%s: %s", t.place(0), r.problem)
	case r.lost && t.isServerLog && logformat.IsMessage(logformat.Unwrap(string(trim(t.scanner.Window()[:end])))):
		clear(t.row.values)
		r, t.isMessage = record{length: end, isRow: true}, true
	case t.format != Log && bytes.Contains(t.scanner.Window()[:r.length], zeroedBlock):
		r = lostRow(r.length, "the row has a run of zero bytes, which may have overwritten other rows")
	}
	return t.take(r, problem.BadRow)
}

// take makes r the current record. A row that is lost still counts, but in a log such a line need not be a request.
func (t *Text) take(r record, code string) (rows int, err error) {
	if !r.isRow {
		return 0, t.skip(Filler, r.length)
	}
	t.length, t.malformed = r.length, r.lost
	if r.problem != "" {
		err = t.fault(code, r.lost, r.problem)
	}
	if r.lost {
		clear(t.row.values)
	}
	if r.lost && t.format == Log {
		return 0, err
	}
	return 1, err
}

func (t *Text) fault(code string, lost bool, detail string) *problem.Fault {
	fault := &problem.Fault{Code: code, Offset: -1, Detail: t.place(0).String() + ": " + detail, Lost: lost}
	if t.scanner.Layout.IsPlain() {
		fault.Offset = t.scanner.Offset()
	}
	return fault
}

// place names the current line. The lines before this piece are counted only when a message first needs them. The
// number is then the same however the file was cut.
func (t *Text) place(int) place {
	if !t.linesCounted {
		t.linesCounted = true
		earlier := io.NewSectionReader(t.in, 0, t.from)
		buffer := make([]byte, 4<<20)
		for err := error(nil); err == nil; { // a failure is kept in t.in
			var n int
			n, err = earlier.Read(buffer)
			t.lines += int64(bytes.Count(buffer[:n], []byte{t.scanner.LineEnd}))
		}
	}
	return place{"line", t.lines + 1}
}

func (t *Text) span() (start, end int64) {
	if t.done || !t.cuttable {
		return t.from, t.in.size
	}
	return t.from, t.scanner.Offset()
}

// lookAhead returns a table of the header and as many rows, from the current
// one on, as can be held.
func (t *Text) lookAhead() io.Reader {
	rows := t.scanner.Peek(textfile.MaxWindow)
	if !errors.Is(t.scanner.Err(), io.EOF) {
		rows = rows[:bytes.LastIndexByte(rows, t.scanner.LineEnd)+1]
	}
	return io.MultiReader(bytes.NewReader(t.preamble), bytes.NewReader(rows))
}

// Layout returns how the text is stored.
func (t *Text) Layout() textfile.Layout { return t.scanner.Layout }

// Extension returns the usual ending of such a file's name: ".jsonl.gz".
func (t *Text) Extension() string {
	names := map[Format]string{Delimited: ".csv", JSONLines: ".jsonl", List: ".txt", CDX: ".cdx", CDXJ: ".cdxj"}
	name := names[t.format]
	if d, ok := t.syntax.(*delimited); ok && d.separator == '\t' {
		name = ".tsv"
	}
	return name + string(t.Layout().Compression)
}

// Raw returns the text of the current row, with its line end.
func (t *Text) Raw() []byte { return t.scanner.Window()[:t.length] }
