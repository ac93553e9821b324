package tablefile

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
)

// An Edit replaces Raw()[From:To] with Text.
type Edit struct {
	From, To int
	Text     string
}

// SetColumn returns the edit that gives the current row a column with a list of
// values, or in the case of the header, its name. A column of that name is
// replaced. A malformed row, and a line of a plain list, stay as they are.
func (t *Text) SetColumn(name string, values []string) Edit {
	if t.malformed {
		return Edit{}
	}
	switch syntax := t.syntax.(type) {
	case *delimited:
		column := slices.IndexFunc(t.schema, func(c column) bool { return c.name == name })
		if t.header > 0 { // Skipped is being called with the header, which is not yet split
			syntax.splitAnyWidth(textfile.Over(t.Raw(), t.scanner.LineEnd))
			values = []string{name}
		}
		return syntax.setField(t.Raw(), column, values)
	case *jsonLines:
		return setMember(t.Raw(), name, values)
	}
	return Edit{}
}

// setField returns the edit that sets a field of the record last split, or adds
// one after the last column if column is -1.
func (d *delimited) setField(data []byte, column int, values []string) Edit {
	separator := string(d.separator)
	if d.separator == noSeparator {
		separator = ","
	}
	escape := func(value string) string {
		if strings.ContainsAny(value, separator+"\"\r\n") {
			return `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
		}
		return value
	}
	value := escape(strings.Join(values, ","))
	if column >= 0 && column < len(d.fields) {
		return Edit{d.fields[column].start, d.fields[column].end, value}
	}
	if column < 0 {
		column = d.width
	}
	// A short row needs separators for the fields that it lacks.
	before := min(column, len(d.fields))
	last := d.fields[before-1]
	edit := Edit{last.end, last.end, strings.Repeat(separator, column-before+1) + value}
	if d.separator == noSeparator && !last.quoted {
		// A table of one column gains a second, so any comma in its value now needs quotes.
		edit.From = last.start
		edit.Text = escape(string(data[last.start:last.end])) + edit.Text
	}
	return edit
}

// setMember returns the edit that sets a member of the object in line to a list of values, or adds it at the end.
func setMember(line []byte, name string, values []string) Edit {
	list, _ := json.Marshal(append([]string{}, values...)) // marshalling strings cannot fail
	var edit Edit
	comma := ""
	w := jsonWalker{data: line, at: bytes.IndexByte(line, '{')}
	w.visit = func(path []byte, start int) {
		comma = "," // the object is not empty
		if string(path) == name {
			edit = Edit{start, w.at, string(list)}
		}
	}
	wellFormed := w.value(0, true)
	if wellFormed && edit.Text != "" {
		return edit
	}
	key, _ := json.Marshal(name)
	end := bytes.LastIndexByte(line, '}')
	return Edit{end, end, comma + string(key) + ":" + string(list)}
}
