package tablefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/columnar/arrowipc"
	"github.com/robotsaudit/robotsaudit/internal/columnar/parquetfile"
	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
)

const (
	headSize       = 64 << 10 // the bytes that are read first to tell the format
	enoughLines    = 16       // the head grows until it has this many lines,
	maxHeadSize    = 2 << 20  // or this many bytes
	maxSampleCells = 1 << 20  // limits the sample of a very wide table
	maxColumns     = 20_000   // is more than a spreadsheet can have
	maxTitle       = 50       // the header is looked for in this many rows
)

const needsJSONLines = "a table needs JSON Lines, with one object on each line"

// ErrJSONArray is the ErrNotTable for a JSON array, which unlike other JSON documents is likely to hold rows.
var ErrJSONArray error = notTableError{errors.New("it is one JSON array; " +
	needsJSONLines + ", as jq -c '.[]' writes")}

// A shape is what the start of a text table says about all of it.
type shape struct {
	format        Format
	syntax        syntax
	schema        []column
	title, header int // the lengths in bytes of what precedes the header, and of the header
	headerless    bool
	log           *logLines  // the syntax, or the one inside it, of a log of text lines
	keys          *jsonLines // the same for JSON Lines
}

// hasColumn reports whether some column has one of the names.
func (s shape) hasColumn(names ...string) bool {
	return slices.ContainsFunc(s.schema, func(c column) bool { return c.hasName(names...) })
}

func textColumns(names ...string) []column {
	columns := make([]column, len(names))
	for i, name := range names {
		columns[i] = column{name: name, form: text}
	}
	return columns
}

// A head is the first whole lines of a text.
type head struct {
	text      []byte
	lineEnd   byte
	quoting   string     // as in Options
	isCDXJSON bool       // the text was the JSON of the Wayback Machine, and now has a line for each row
	lines     []headLine // the first sampleRows lines that are not blank or other filler
}

type headLine struct {
	text string // trimmed
	end  int    // in the head's text
}

// openText reads the head of a text, tells its format, and samples its columns.
func openText(in *input, opts Options) (*Text, error) {
	scanner, err := textfile.NewScanner(in, opts.Limits)
	if errors.As(err, new(*compression.WindowError)) {
		return nil, err
	}
	if err != nil {
		return nil, brokenStart(err)
	}
	isArray := cdxJSONStart.Match(scanner.Peek(headSize))
	if isArray {
		scanner.Rewrite(func(text io.Reader) io.Reader { return &rowBreaker{in: text} })
	}
	size := headSize
	if opts.bySite {
		size = maxHeadSize // One row may hold a robots.txt of many lines.
	}
	h := readHead(scanner, size)
	h.isCDXJSON, h.quoting = isArray, opts.Quoting
	t := &Text{in: in, scanner: scanner}
	if t.shape, err = h.sniff(opts); err != nil {
		cause := scanner.Err()
		if cause != nil && len(h.lines) <= 1 && cause != io.EOF { //nolint:errorlint // a wrapped EOF is a cut stream
			return nil, brokenStart(cause)
		}
		return nil, err
	}
	if len(t.schema) > maxColumns {
		return nil, fmt.Errorf("the table has over %s columns or keys; keep only those that are needed",
			plaintext.Number(maxColumns))
	}
	t.addLateKeys(opts.namedColumns())
	t.preamble = bytes.Clone(h.text[:t.title+t.header])
	t.cuttable = in.file != nil && scanner.Layout.IsPlain() && !isArray
	t.takeSamples(h)
	if log := t.log; log != nil && log.format.HasDirectives() {
		t.cuttable, log.parser = false, log.format.NewParser()
	}
	if t.format == JSONLines && opts.urlName() == "" && isLogOrManifest(t) {
		return nil, ErrNotTable
	}
	return t, nil
}

// brokenStart is the error for compressed data that fails before its format can be told. It is an ErrNotTable,
// since the file may not have been a table.
func brokenStart(cause error) error {
	const format = "its compressed data is corrupt or cut short at the very start (%w); fetch the file again"
	return notTableError{fmt.Errorf(format, cause)}
}

// readHead returns the start of the text, without advancing s. It doubles the size until it has enough lines, and
// goes past maxHeadSize only to complete a first line of JSON. The size depends on the text alone, and not on how
// much each read returned, so that every piece of a file finds the same shape.
func readHead(s *textfile.Scanner, size int) *head {
	for ; size < textfile.MaxWindow && len(s.Peek(size+1)) > size; size *= 2 {
		text := s.Window()[:size]
		lines := bytes.Count(text, []byte{s.LineEnd})
		if lines >= enoughLines || isBinary(text) || size >= maxHeadSize && (lines > 0 || text[0] != '{') {
			break
		}
	}
	h := &head{text: s.Window(), lineEnd: s.LineEnd}
	if len(h.text) > size || s.Err() != io.EOF { //nolint:errorlint // a wrapped EOF is a cut stream
		// The text goes on, so its last line here may be incomplete.
		h.text = h.text[:min(size, len(h.text))]
		h.text = h.text[:bytes.LastIndexByte(h.text, s.LineEnd)+1]
	}
	start := 0
	for line := range bytes.SplitAfterSeq(h.text, []byte{s.LineEnd}) {
		if text := trim(line); !isFiller(text) && len(h.lines) < sampleRows {
			h.lines = append(h.lines, headLine{string(text), start + len(line)})
		}
		start += len(line)
	}
	return h
}

// isBinary reports whether text starts with more control characters than the few that real tables have.
func isBinary(text []byte) bool {
	text = text[:min(len(text), 512)]
	controls := 0
	for _, b := range text {
		if b < ' ' && b != '\t' && b != '\n' && b != '\r' {
			controls++
		}
	}
	return controls > 4+len(text)/32
}

// trim drops the spaces round a line, and the byte order mark that joining two files can leave at its start.
func trim(line []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte(textfile.ByteOrderMark)))
}

// isFiller reports whether a trimmed line is blank, a Markdown code fence, or
// DOS's end-of-file mark.
func isFiller(line []byte) bool {
	return len(line) == 0 || len(line) < 16 && bytes.HasPrefix(line, []byte("```")) || string(line) == "\x1a"
}

// sniff tells the format of a text. A log comes first, since its referrers could pass for a column of URLs. Next it
// rules out what is clearly no table: binary data, a JSON document, HTML and XML. It then tries the formats from the
// strictest to the loosest: JSON Lines, CDXJ, CDX, a delimited table with URLs, and a plain list. Last comes a
// delimited table with no URLs, so that the error can name its columns.
func (h *head) sniff(opts Options) (shape, error) {
	if bytes.HasPrefix(h.text, []byte(parquetfile.Magic+"\x15")) || arrowipc.IsFile(h.text) {
		return shape{}, notTableError{errors.New("it is a compressed Parquet or Arrow file; decompress it first")}
	}
	if h.isCDXJSON {
		return sniffCDXJSON(h), nil
	}
	if found, ok := sniffLog(h, opts); ok {
		return found, nil
	}
	if len(h.lines) == 0 || isBinary(h.text) {
		return shape{}, ErrNotTable
	}
	first := h.lines[0].text
	switch {
	case first == "[" || strings.HasPrefix(first, "[{"):
		return shape{}, ErrJSONArray
	case first == "{":
		return shape{}, notTableError{errors.New("it is one JSON document; " + needsJSONLines)}
	case first[0] == '<' && !isURL(first):
		return shape{}, ErrNotTable
	}
	for _, sniff := range []func(*head) (shape, bool){sniffJSONLines, sniffCDXJ, sniffCDX} {
		if found, ok := sniff(h); ok {
			return found, nil
		}
	}
	if opts.bySite {
		return sniffSites(h, opts.siteColumn)
	}
	found, hasURLs := sniffDelimited(h, opts.urlName())
	if !hasURLs {
		if list, ok := sniffList(h); ok {
			return asNamedColumn(h, list, opts.URLColumn), nil
		}
	}
	if found.syntax == nil {
		return shape{}, ErrNotTable
	}
	return found, nil
}

// asNamedColumn makes a table of a list whose title is one word, if the user has named a column. A name that is not
// that word is then refused, as in a wider table.
func asNamedColumn(h *head, list shape, urlColumn string) shape {
	if title := strings.Fields(string(h.text[:list.title])); urlColumn != "" && len(title) == 1 {
		if table, hasURLs := sniffDelimited(h, title[0]); hasURLs {
			return table
		}
	}
	return list
}

// takeSamples reads the rows in the head into t.samples, by column.
func (t *Text) takeSamples(h *head) {
	row := cells{make([]string, len(t.schema)), slices.Repeat([]bool{true}, len(t.schema))}
	t.samples = make([][]string, len(t.schema))
	s := textfile.Over(h.text[t.title+t.header:], h.lineEnd)
	for rows := 0; rows < sampleRows && rows*len(t.schema) < maxSampleCells && len(s.Window()) > 0; {
		clear(row.values)
		end, _ := s.EndOfLine(0)
		r := t.syntax.parse(s, end, row)
		s.Advance(r.length)
		// A piece starts at a line end, which is often the wrong place if rows span several lines.
		t.cuttable = t.cuttable && r.length == end
		if r.isRow && !r.lost {
			rows++
			for i, value := range row.values {
				t.samples[i] = append(t.samples[i], value)
			}
		}
	}
}
