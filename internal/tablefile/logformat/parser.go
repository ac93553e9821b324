package logformat

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/logfield"
)

// A Parser reads the lines of one log, in order.
type Parser interface {
	// Parse reads a line that is trimmed and not blank into values, which are indexed by Field and start empty. The
	// User-Agent stays empty only if the line has no such field. The error is ErrDirective, or says what is wrong.
	Parse(line string, values []string) error
}

// ErrDirective is for a line that describes the log, and is no entry.
var ErrDirective = errors.New("the line is a directive")

// NewParser returns a Parser that has read no line.
func (f *Format) NewParser() Parser {
	if f.HasDirectives() {
		return new(w3cParser)
	}
	p := &patternParser{parts: compiled()[f]}
	p.mismatch = fmt.Errorf("the line is cut short, is joined to another, or is not in the format %s", f.Name)
	for _, form := range slices.Concat(p.parts...) {
		p.found = slices.Grow(p.found, len(form.steps))
	}
	p.found = p.found[:cap(p.found)]
	return p
}

// HasDirectives reports whether the meaning of a line depends on those above it.
func (f *Format) HasDirectives() bool { return f.parts == nil }

var compiled = sync.OnceValue(func() map[*Format][][]pattern {
	all := map[*Format][][]pattern{}
	for _, f := range formats {
		for _, forms := range f.parts {
			var part []pattern
			for _, form := range forms {
				part = append(part, compile(form))
			}
			all[f] = append(all[f], part)
		}
	}
	return all
})

// Recognize returns the format of the log that starts with these lines, or nil.
//
// The first line or half the lines must be entries. That allows for a first line that is cut short, and for error
// messages among the requests. A W3C log need only declare itself.
func Recognize(lines []string) *Format {
	values := make([]string, FieldCount)
	for _, f := range formats {
		p, entries := f.NewParser(), 0
		for i, line := range lines {
			clear(values)
			if p.Parse(line, values) == nil && isTime(values[Time]) {
				entries++
			}
			w3c, isW3C := p.(*w3cParser)
			if isW3C && w3c.hasPaths() || entries > 0 && (i == 0 || 2*entries >= len(lines)) {
				return f
			}
		}
	}
	return nil
}

type patternParser struct {
	parts    [][]pattern
	found    []string // the values of the form that is being tried
	mismatch error
}

func (p *patternParser) Parse(line string, values []string) error {
	hasEscapes := strings.IndexByte(line, '\\') >= 0
	for _, forms := range p.parts {
		form, rest := p.firstMatch(forms, line)
		if form == nil {
			return p.mismatch
		}
		for i := range form.steps {
			if field := form.steps[i].field; field != ignored {
				values[field] = cmp.Or(p.found[i], logfield.Absent)
				if hasEscapes {
					values[field] = Unescape(values[field])
				}
			}
		}
		line = skipSpaces(rest)
	}
	if !isWhole(line) {
		return p.mismatch
	}
	return nil
}

func (p *patternParser) firstMatch(forms []pattern, text string) (form *pattern, rest string) {
	for i := range forms {
		if rest, ok := forms[i].match(text, p.found); ok {
			return &forms[i], rest
		}
	}
	return nil, ""
}

// Unescape restores the bytes that a server escaped. Both Apache and nginx write \xHH. Apache also writes \", \\ and
// C's escapes for white space. A backslash that starts no escape stays.
func Unescape(text string) string {
	if strings.IndexByte(text, '\\') < 0 {
		return text
	}
	out := make([]byte, 0, len(text))
	for text != "" {
		if text[0] == '\\' {
			if r, isRune, rest, err := strconv.UnquoteChar(text, '"'); err == nil && isRune {
				out, text = append(out, string(r)...), rest
				continue
			} else if err == nil {
				out, text = append(out, byte(r)), rest
				continue
			}
		}
		out, text = append(out, text[0]), text[1:]
	}
	return string(out)
}
