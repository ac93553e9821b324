package tablefile

import (
	"errors"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/logfield"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/logformat"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
)

// logLines is the syntax of a log of text lines. Its columns are the fields of package logformat.
type logLines struct {
	format    *logformat.Format
	parser    logformat.Parser
	hasOrigin bool // the user has named the site
}

func sniffLog(h *head, opts Options) (shape, bool) {
	lines := make([]string, len(h.lines))
	for i, line := range h.lines {
		lines[i] = line.text
	}
	format := logformat.Recognize(lines)
	if format == nil {
		return shape{}, false
	}
	found := shape{format: Log, syntax: &logLines{format, format.NewParser(), opts.Defaults.Origin != ""}}
	for _, field := range logformat.Fields {
		found.schema = append(found.schema, textColumns(field.Name)...)
	}
	return found, true
}

func (l *logLines) parse(s *textfile.Scanner, lineEnd int, row cells) record {
	line := strings.TrimSpace(strings.TrimPrefix(s.Text(lineEnd), textfile.ByteOrderMark))
	switch {
	case line == "":
		return record{length: lineEnd}
	case strings.IndexByte(line, 0) >= 0:
		return lostRow(lineEnd, "the line has zero bytes, which may have overwritten other lines")
	}
	err := l.parser.Parse(line, row.values)
	if err != nil && !errors.Is(err, logformat.ErrDirective) {
		return lostRow(lineEnd, err.Error())
	}
	if host := row.values[logformat.Host]; l.hasOrigin && l.format.GuessesHost && logfield.IsIP(host) {
		// With no port, this is more likely the client, followed by its proxy.
		row.values[logformat.ClientIP], row.values[logformat.Host] = host, ""
	}
	return record{length: lineEnd, isRow: err == nil}
}

// logOf returns the syntax of a source that is a log of text lines, or nil.
func logOf(src source) *logLines {
	if t, ok := src.(*Text); ok {
		l, _ := t.syntax.(*logLines)
		return l
	}
	return nil
}

// chooseLogFields gives each role the field of its name.
func (c *chooser) chooseLogFields(format *logformat.Format, opts Options) error {
	for r, name := range roleNames {
		if r == urlRole {
			name = "path"
		}
		c.chooseFirst(r, c.where(func(col column) bool { return col.name == name }))
	}
	if opts.TimeColumn == NoColumn {
		c.chosen[timeRole], c.chosen[clockRole] = absent, absent
	}
	c.isLog = !format.ByCrawler
	if c.lacksOrigin() && opts.Defaults.Origin == "" {
		return logfield.ErrNoOrigin
	}
	return nil
}
