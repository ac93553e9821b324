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
	hasOrigin bool     // the user has named the site
	written   []string // if not nil, receives the last line's fields before they are decoded
}

func (l *logLines) parse(s *textfile.Scanner, lineEnd int, row cells) record {
	line := strings.TrimSpace(strings.TrimPrefix(s.Text(lineEnd), textfile.ByteOrderMark))
	switch {
	case line == "":
		return record{length: lineEnd}
	case strings.IndexByte(line, 0) >= 0:
		return lostRow(lineEnd, "the line has zero bytes, which may have overwritten other lines")
	}
	if err := l.parser.Parse(line, row.values); errors.Is(err, logformat.ErrDirective) {
		return record{length: lineEnd}
	} else if err != nil {
		return lostRow(lineEnd, err.Error())
	}
	if host := row.values[logformat.Host]; l.hasOrigin && l.format.IsLoose && logfield.IsIP(host) {
		// With no port, this is more likely the client, followed by its proxy.
		row.values[logformat.ClientIP], row.values[logformat.Host] = host+", "+row.values[logformat.ClientIP], ""
	}
	copy(l.written, row.values)
	l.parser.Decode(row.values)
	return record{length: lineEnd, isRow: true}
}

// wrapped is the syntax of a log whose lines a collector, such as syslog or Docker, has wrapped.
type wrapped struct{ inner syntax }

func (w wrapped) parse(s *textfile.Scanner, lineEnd int, row cells) record {
	line := []byte(logformat.Unwrap(string(trim(s.Window()[:lineEnd]))))
	r := w.inner.parse(textfile.Over(line, '\n'), len(line), row)
	r.length = lineEnd
	return r
}

// sniffLog recognises a log of text lines, or one of JSON Lines that is wrapped or is mixed with a server's messages.
func sniffLog(h *head, opts Options) (shape, bool) {
	var plain, unwrapped []headLine
	changed := 0
	for _, line := range h.lines {
		inner := headLine{logformat.Unwrap(line.text), line.end}
		if inner.text == "" || logformat.IsMessage(inner.text) {
			continue
		}
		plain, unwrapped = append(plain, line), append(unwrapped, inner)
		if inner != line {
			changed++
		}
	}
	if 2*changed >= len(plain) {
		if found, ok := sniffLogLines(unwrapped, opts); ok {
			found.syntax = wrapped{found.syntax}
			return found, true
		}
	}
	return sniffLogLines(plain, opts)
}

func sniffLogLines(lines []headLine, opts Options) (shape, bool) {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.text
	}
	format := logformat.Recognize(texts, opts.logFormat)
	if format == nil {
		found, ok := sniffJSONLines(&head{lines: lines})
		return found, ok && found.describesRequests()
	}
	log := &logLines{format: format, parser: format.NewParser(), hasOrigin: opts.Defaults.Origin != ""}
	found := shape{format: Log, syntax: log, log: log}
	for _, field := range logformat.Fields {
		found.schema = append(found.schema, textColumns(field.Name)...)
	}
	return found, true
}

// describesRequests reports whether the columns are those of a server's log, and not of a program's messages.
func (s shape) describesRequests() bool {
	found := filter([][]string{userAgentNames, methodNames, hostNames, clientIPNames},
		func(names []string) bool { return s.hasColumn(names...) })
	return formatOf(s.schema) != nil || s.hasColumn(pathNames...) && len(found) >= 2
}

// logOf returns the syntax of a source that is a log of text lines, or nil.
func logOf(src source) *logLines {
	if t, ok := src.(*Text); ok {
		return t.log
	}
	return nil
}

// A Written is a value that was read from a row of a log, as the log has it.
type Written struct{ Name, Value string }

// Written returns the number of the current row's line, and its values that were read. Options.AsWritten must be set.
func (r *Reader) Written() (line int64, values []Written) {
	log := logOf(r.file)
	for of, v := range r.vectors {
		name := r.roleNames[of]
		if v == nil || name == "" {
			continue
		}
		value := r.value(role(of), r.index-1)
		if log != nil {
			value = log.written[indexOf(r.file.columns(), v.name)]
		}
		if value != "" {
			values = append(values, Written{name, value})
		}
	}
	return r.source.place(r.index - 1).number, values
}
