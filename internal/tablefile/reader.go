package tablefile

import (
	"errors"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/robotsaudit/robotsaudit/internal/columnar/parquetfile"
	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// A Reader reads the rows of a table, in order.
type Reader struct {
	in       *input
	source   source
	file     source  // the format's own source, which source may wrap
	opened   Options // what it was opened with
	format   Format
	vectors  [roleCount]*vector // nil for a column that the table lacks
	moreURLs []*vector
	urls     []string // is the memory of the row's URLs
	samples  *Samples
	dates    dateOrder

	requests  requestColumns
	cells     [roleCount]string // the current row's values of requests.roles
	chosen    map[string]string // the result of Columns
	roleNames [roleCount]string
	lacksURLs error

	weights     numberColumn
	weightSum   float64 // of the rows so far,
	weighedRows int64   // and how many of them had a weight

	index, count int // the next row of the vectors, and how many they hold
	row          Row
	err          error
}

// Format returns how the table is stored.
func (r *Reader) Format() Format { return r.format }

// IsCrawlerLog reports whether the table is the log that a crawler kept of its own requests.
func (r *Reader) IsCrawlerLog() bool { return r.format == Log && !r.requests.isLog }

// LacksURLs returns the error that Options.IsCorpus has spared the table, or nil.
func (r *Reader) LacksURLs() error { return r.lacksURLs }

// IDKind returns the type of Options.IDColumn.
func (r *Reader) IDKind() IDKind {
	switch ids := r.vectors[idRole]; {
	case ids == nil || ids.form != integer:
		return TextIDs
	case ids.isUint64:
		return UnsignedIDs
	}
	return SignedIDs
}

// Columns returns the names of the columns that were chosen, by what each is read for: "url", "time" and so on. It
// is nil for a format whose columns are fixed.
func (r *Reader) Columns() map[string]string { return r.chosen }

// Text returns the text under the table, or nil for Parquet and Arrow.
func (r *Reader) Text() *Text {
	table, _ := r.file.(*Text)
	return table
}

// Parquet returns the file under the table, or nil for other formats.
func (r *Reader) Parquet() *parquetfile.File {
	if table, ok := r.file.(*parquetSource); ok {
		return table.file
	}
	return nil
}

// Samples returns the WebDataset under the table, or nil for other formats.
func (r *Reader) Samples() *Samples { return r.samples }

// Span returns the range of bytes that was read, once Next has returned io.EOF.
func (r *Reader) Span() (start, end int64) { return r.source.span() }

// Next returns the next row. The next call overwrites the Row, but its strings stay valid. Next may be called again
// after a *problem.Fault. Any other error, io.EOF included, is final.
func (r *Reader) Next() (*Row, error) {
	if r.index < r.count {
		r.index++
	} else if err := r.advance(); err != nil {
		return nil, err
	}
	err := r.readRow(r.index - 1)
	if err == nil {
		return &r.row, nil
	}
	if !errors.As(err, new(*problem.Fault)) {
		r.err = err
		r.index = r.count // drops the rest of the batch, so that the next call returns r.err
	}
	return nil, err
}

// advance moves to the next row, which is then at r.index-1 in the vectors. It refills them when they are used up.
func (r *Reader) advance() (err error) {
	for r.index == r.count {
		if r.err != nil {
			return r.err
		}
		r.index = 0
		r.count, err = r.source.next()
		err = r.in.rootCause(err)
		if fault, ok := errors.AsType[*problem.Fault](err); ok {
			return fault
		}
		if err != nil {
			r.err = err
			r.count = 0
		}
	}
	r.index++
	return nil
}

// readRow sets only the fields that the table has columns for. The rest never change.
func (r *Reader) readRow(i int) error {
	v := &r.vectors
	row := &r.row
	if v[urlRole] != nil {
		row.URL = weburl.Unbracket(v[urlRole].text(i))
	}
	if v[idRole] != nil {
		row.ID = v[idRole].id(i)
	}
	if v[statusRole] != nil {
		row.Status = v[statusRole].status(i)
	}
	if r.requests.present {
		if err := r.readRequest(i); err != nil {
			return err
		}
	}
	if r.opened.IsCorpus && v[urlRole] != nil {
		r.readAllURLs(i)
	}
	if r.format == Delimited || r.format == List {
		r.checkEncoding()
	}
	if v[fileRole] != nil {
		row.File = v[fileRole].text(i)
		row.Offset, row.Length = -1, -1
		// An offset with no file would be mistaken for an offset in the table itself.
		if row.File != "" {
			row.Offset, row.Length = v[offsetRole].count(i), v[lengthRole].count(i)
		}
	}
	if v[weightRole] != nil {
		if err := r.readWeight(i); err != nil {
			return err
		}
	}
	if v[timeRole] == nil {
		return nil
	}
	return r.readTime(i)
}

// checkEncoding keeps a URL from being judged if a program saved it in another encoding than the file is read in. Its
// bytes are then not those that were requested, and would match no rule.
func (r *Reader) checkEncoding() {
	row := &r.row
	row.URLFault = ""
	check := func(url *string) {
		// A decoder has already replaced what was invalid in UTF-16.
		if !utf8.ValidString(*url) || r.Text().Layout().IsDecoded() && strings.ContainsRune(*url, utf8.RuneError) {
			*url, row.URLFault = strconv.QuoteToASCII(*url), "has bytes that are not text; save the file as UTF-8"
		}
	}
	check(&row.URL)
	for i := range row.MoreURLs {
		check(&row.MoreURLs[i])
	}
}

func (r *Reader) readTime(i int) error {
	dates, clocks := r.vectors[timeRole], r.vectors[clockRole]
	t, err := timeAt(dates, clocks, i, r.dates.order)
	if err != nil && errors.Is(err, timetext.ErrAmbiguous) {
		if err := r.inferDateOrder(i); err != nil {
			return err
		}
		t, err = timeAt(dates, clocks, i, r.dates.order)
	}
	r.dates.seen |= t.Order
	r.row.Time, r.row.Precision = t.Instant(), t.Precision
	r.row.BadTime = err != nil
	micros := r.vectors[precisionRole].count(i)
	if micros > 0 && micros <= timetext.Day.Microseconds() && t.Precision != 0 {
		r.row.Precision = time.Duration(micros) * time.Microsecond
	}
	return nil
}

// timeAt reads the time of row i. clocks is nil unless the time of day has a column of its own.
func timeAt(dates, clocks *vector, i int, order timetext.Order) (timetext.Time, error) {
	if clocks == nil || timetext.IsNull(clocks.text(i)) {
		return dates.time(i, order)
	}
	return dates.times.Parse(dates.text(i)+" "+clocks.text(i), order)
}
