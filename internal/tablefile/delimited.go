package tablefile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
)

// delimited is the syntax of CSV (RFC 4180) and its relatives. encoding/csv
// cannot give a record's own bytes, bound its size, or go on after a stray quote.
type delimited struct {
	separator byte   // noSeparator for a table of one column
	width     int    // the number of columns
	header    string // the header line, trimmed, so that a repeat of it can be skipped
	stated    string // the value of Options.Quoting

	fields  []field // of the record last split
	quoting quoting
	values  textfile.Strings
}

// noSeparator is a line end, which no line contains, so splitting by it gives one field.
const noSeparator = '\n'

// A field is a range of a record, with any quotes and spaces.
type field struct {
	start, end int
	quoted     bool
}

// A quoting is a way to put a quote within quotes.
type quoting uint8

const (
	standardQuotes  quoting = iota // doubled
	backslashQuotes                // as Spark writes them
	noQuotes                       // a quote is a character like any other
)

func (d *delimited) parse(s *textfile.Scanner, lineEnd int, row cells) record {
	if line := trim(s.Window()[:lineEnd]); isFiller(line) || string(line) == d.header {
		return record{length: lineEnd}
	}
	r := d.splitToWidth(s)
	data := s.Window()
	r.isRow = d.usedWidth(data) > 0
	if !r.isRow || r.lost {
		return r
	}
	for i, wanted := range row.wanted {
		switch {
		case wanted && i < len(d.fields):
			row.values[i] = d.value(data, d.fields[i])
		case wanted && r.problem == "":
			r.problem = fmt.Sprintf("the row has %d of %d fields; the rest count as empty", len(d.fields), d.width)
		}
	}
	return r
}

// splitToWidth splits the record at the start of the window, trying each way of quoting until the record has as
// many fields as the table has columns. If none fits, a record whose standard quotes all close is taken as it is.
// Otherwise a quote is a stray one, and only the first line is taken, so that the quote cannot swallow later rows.
func (d *delimited) splitToWidth(s *textfile.Scanner) record {
	length, closed := d.split(s, d.firstQuoting())
	if closed && len(d.fields) == d.width {
		if d.separator == '\t' && d.stated == "" && d.spansRows(s.Window()[:length], s.LineEnd) {
			return record{length: length, isAmbiguous: true, problem: "a quote opens a field that spans lines, but " +
				"each of them is also a whole row; give --quoting none if quotes are text, or else --quoting standard"}
		}
		return record{length: length}
	}
	if d.stated != QuotingNone && bytes.Contains(s.Window()[:length], []byte(`\"`)) {
		length, closed := d.split(s, backslashQuotes)
		if closed && len(d.fields) == d.width {
			return record{length: length}
		}
		d.split(s, standardQuotes) // restores d.fields
	}
	if closed {
		if used := d.usedWidth(s.Window()); used > d.width {
			// The extra separator may lie within the URL, so no field can be trusted.
			return lostRow(length, fmt.Sprintf("the row has %d fields for %d columns; "+
				"put quotes round a value that holds the separator", used, d.width))
		}
		return record{length: length}
	}
	const strayQuote = "a quote is not closed, or is followed by more text"
	length, _ = d.split(s, noQuotes)
	switch {
	case len(d.fields) != d.width:
		return lostRow(length, strayQuote)
	case d.separator == '\t': // TSV often has no quoting at all
		return record{length: length}
	}
	return record{length: length, problem: strayQuote + "; the line was read as it stands"}
}

func (d *delimited) firstQuoting() quoting {
	if d.stated == QuotingNone {
		return noQuotes
	}
	return standardQuotes
}

// spansRows reports whether the lines of a record could be several rows: they have the table's width, and name a site.
// Many programs write TSV with no quoting, and one stray quote would then hide the rows up to the next. One line in
// ten may be something else, as it may among any rows.
func (d *delimited) spansRows(record []byte, lineEnd byte) bool {
	record = textfile.TrimLineEnd(record)
	if bytes.IndexByte(record, lineEnd) < 0 {
		return false
	}
	lines, rows := 0, 0
	for line := range strings.SplitSeq(string(record), string(lineEnd)) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		lines++
		fields := strings.Split(strings.TrimSuffix(line, "\r"), string(d.separator))
		if len(fields) == d.width && slices.ContainsFunc(fields, isSite) {
			rows++
		}
	}
	return 10*rows >= 9*lines
}

// splitAnyWidth splits a record whose width is not known, by the first way of quoting in which its quotes close.
func (d *delimited) splitAnyWidth(s *textfile.Scanner) (length int) {
	for q, closed := d.firstQuoting(), false; !closed; q++ { // noQuotes always closes.
		length, closed = d.split(s, q)
	}
	return length
}

// split finds the fields of the record at the start of the window. closed is
// false if some quoted field does not end where a field can.
func (d *delimited) split(s *textfile.Scanner, q quoting) (length int, closed bool) {
	d.fields = d.fields[:0]
	d.quoting = q
	length, _ = s.EndOfLine(0)
	data := textfile.TrimLineEnd(s.Window()[:length])
	for at := 0; ; at++ {
		f := field{start: at}
		at = textfile.SkipSpaces(data, at)
		f.quoted = q != noQuotes && at < len(data) && data[at] == '"'
		if f.quoted {
			at, length, closed = closingQuote(s, at+1, length, q)
			if !closed {
				return length, false
			}
			data = textfile.TrimLineEnd(s.Window()[:length]) // the field may have taken in more lines
			at++
			if d.separator != ' ' {
				at = textfile.SkipSpaces(data, at)
			}
			if at < len(data) && data[at] != d.separator {
				return length, false
			}
		} else if i := bytes.IndexByte(data[at:], d.separator); i >= 0 {
			at += i
		} else {
			at = len(data)
		}
		f.end = at
		d.fields = append(d.fields, f)
		if at == len(data) {
			return length, true
		}
	}
}

// closingQuote finds the end of a quoted field. It searches the window from at, in the line that ends at lineEnd
// and then in later ones, and returns the place of the quote and the end of its line.
func closingQuote(s *textfile.Scanner, at, lineEnd int, q quoting) (quote, end int, ok bool) {
	for {
		data := s.Window()[:lineEnd]
		i := bytes.IndexByte(data[at:], '"')
		if i < 0 {
			next, whole := s.EndOfLine(lineEnd)
			if !whole || next == lineEnd {
				return 0, lineEnd, false
			}
			at, lineEnd = lineEnd, next
			continue
		}
		at += i
		switch {
		case q == backslashQuotes && textfile.IsEscaped(data, at):
			at++
		case q == standardQuotes && at+1 < lineEnd && data[at+1] == '"':
			at += 2
		default:
			return at, lineEnd, true
		}
	}
}

// usedWidth counts the fields up to the last that is not empty. Spreadsheets pad rows with empty fields.
func (d *delimited) usedWidth(data []byte) int {
	for n := len(d.fields); n > 0; n-- {
		f := d.fields[n-1]
		if value := bytes.TrimSpace(data[f.start:f.end]); len(value) > 0 && string(value) != `""` {
			return n
		}
	}
	return 0
}

var unescapeBackslashes = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

// value returns the text of a field of the record last split, without quotes or surrounding spaces.
func (d *delimited) value(data []byte, f field) string {
	value := trim(data[f.start:f.end])
	if !f.quoted {
		return d.values.Of(value)
	}
	inner := d.values.Of(bytes.TrimSpace(value[1 : len(value)-1]))
	if d.quoting == backslashQuotes {
		return unescapeBackslashes.Replace(inner)
	}
	return strings.ReplaceAll(inner, `""`, `"`)
}
