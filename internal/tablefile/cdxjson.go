package tablefile

import (
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
)

// With output=json, the Wayback Machine's API sends one array. Its first element lists the names of the fields, and
// each other one is a capture. A search that finds nothing gives an empty array.
var cdxJSONStart = regexp.MustCompile(`^\s*\[\s*(\]\s*$|\[(\s*"\w+"\s*,)*\s*"(original|url)")`)

// cdxJSON is the syntax of such an array, once a rowBreaker has put each element on its own line.
type cdxJSON struct {
	names   []string
	columns []int // the column that each field holds, or absent
	walker  jsonWalker
}

func sniffCDXJSON(h *head) shape {
	c := new(cdxJSON)
	if len(h.lines) > 0 {
		c.names = c.fields([]byte(h.lines[0].text))
	}
	for _, name := range c.names {
		c.columns = append(c.columns, indexColumnOf(name))
	}
	return indexShape(CDX, c)
}

// fields returns the values in an array, or nil if the line is not an array.
func (c *cdxJSON) fields(line []byte) []string {
	var values []json.RawMessage
	if json.Unmarshal(line, &values) != nil {
		return nil
	}
	fields := make([]string, len(values))
	for i, value := range values {
		fields[i] = c.walker.textOf(value)
	}
	return fields
}

func (c *cdxJSON) parse(s *textfile.Scanner, lineEnd int, row cells) record {
	line := trim(s.Window()[:lineEnd])
	fields := c.fields(line)
	switch {
	case len(line) > 0 && fields == nil:
		return lostRow(lineEnd, "the row is not a whole JSON array, or the file is cut short")
	case len(fields) == 0, slices.Equal(fields, c.names), len(fields) == 1 && resumeKey.MatchString(fields[0]):
		return record{length: lineEnd}
	case len(fields) != len(c.columns):
		return wrongWidth(lineEnd, len(fields), len(c.columns))
	}
	return record{length: lineEnd, isRow: setIndexRow(row, c.columns, fields)}
}

// A rowBreaker reads a JSON array as a line for each element, however it was indented. It replaces one byte with
// one byte, so offsets hold. If the array is not closed, it adds a last line that is malformed.
type rowBreaker struct {
	in                io.Reader
	depth             int
	inString, escaped bool
}

func (b *rowBreaker) Read(p []byte) (int, error) {
	n, err := b.in.Read(p)
	for i, c := range p[:n] {
		p[i] = b.replace(c)
	}
	// If the text ends within an element, that line is malformed already.
	if err != io.EOF || b.depth != 1 { //nolint:errorlint // a wrapped EOF is a cut stream
		return n, err
	}
	b.in, b.inString, b.escaped = strings.NewReader("]cut"), false, false
	return n, nil
}

func (b *rowBreaker) replace(c byte) byte {
	switch {
	case b.escaped:
		b.escaped = false
	case b.inString:
		b.escaped, b.inString = c == '\\', c != '"'
	case c == '"':
		b.inString = true
	case c == '\n', c == '\r':
		return ' '
	case c == '[':
		b.depth++
		if b.depth == 1 {
			return ' '
		}
	case c == ']' && b.depth > 0:
		b.depth--
		if b.depth == 0 {
			return '\n'
		}
	case c == ',' && b.depth == 1:
		return '\n'
	}
	return c
}
