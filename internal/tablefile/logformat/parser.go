package logformat

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/logfield"
)

// A Parser reads the lines of one log, in order.
type Parser interface {
	// Parse reads a line that is trimmed and not blank into values, which are indexed by Field and start empty. A
	// value stays empty only if the line has no such field. The error is ErrDirective, or says what is wrong.
	Parse(line string, values []string) error
	// Decode turns the values of the last line, which are as it has them, into what they stand for.
	Decode(values []string)
}

// ErrDirective is for a line that describes the log, and is no entry.
var ErrDirective = errors.New("the line is a directive")

// NewParser returns a Parser that has read no line. The format must be one of text.
func (f *Format) NewParser() Parser {
	if f.HasDirectives() {
		return new(w3cParser)
	}
	steps := 0
	for _, form := range slices.Concat(f.parts...) {
		steps = max(steps, len(form.steps))
	}
	mismatch := fmt.Errorf("the line is cut short, is joined to another, or is not in the format %s; "+
		"--log-format takes any other", f.Name)
	return &patternParser{parts: f.parts, found: make([]string, steps), mismatch: mismatch}
}

// Has reports whether a line in a format of text may have a field.
func (f *Format) Has(field Field) bool {
	hasField := func(p pattern) bool { return p.has(field) }
	return f.HasDirectives() || slices.ContainsFunc(slices.Concat(f.parts...), hasField)
}

// HasDirectives reports whether the meaning of a line depends on those above it.
func (f *Format) HasDirectives() bool { return f.Name == w3cName }

// Recognize returns the format of the log of text that starts with these lines, or nil. If the user has given a format
// of text, no other is tried.
//
// The first line or half the lines must be entries, which allows for a first line that is cut short. One entry is
// enough for a format that was given, and a W3C log need only declare itself.
func Recognize(lines []string, given *Format) *Format {
	candidates, enough := formats, (len(lines)+1)/2
	if given != nil && given.Keys == nil {
		candidates, enough = []*Format{given}, 1
	}
	for _, f := range candidates {
		if f.Keys == nil && f.fits(lines, enough) {
			return f
		}
	}
	return nil
}

func (f *Format) fits(lines []string, enough int) bool {
	p, entries := f.NewParser(), 0
	values := make([]string, FieldCount)
	for i, line := range lines {
		clear(values)
		if p.Parse(line, values) == nil && isEntry(values) {
			entries++
		}
		w3c, isW3C := p.(*w3cParser)
		if isW3C && w3c.hasPaths() || entries > 0 && (i == 0 || entries >= enough) {
			return true
		}
	}
	return false
}

// isEntry reports whether the values that a format found in a line are too apt for that to be chance.
func isEntry(values []string) bool {
	_, _, isRequest := logfield.SplitLine(values[Path])
	if values[Time] == "" {
		return isRequest || logfield.IsPath(values[Path])
	}
	return isTime(values[Time])
}

type patternParser struct {
	parts    [][]pattern
	found    []string // the values of the form that is being tried
	mismatch error

	hasEscapes, hasClientPort bool // of the last line
}

func (p *patternParser) Parse(line string, values []string) error {
	p.hasEscapes, p.hasClientPort = strings.IndexByte(line, '\\') >= 0, false
	for _, forms := range p.parts {
		form, rest := p.firstMatch(forms, line)
		if form == nil {
			return p.mismatch
		}
		for i := range form.steps {
			if s := &form.steps[i]; s.field != ignored {
				values[s.field] = cmp.Or(p.found[i], logfield.Absent)
				p.hasClientPort = p.hasClientPort || s.variable == clientAndPort
			}
		}
		line = skipSpaces(rest)
	}
	if !isWhole(line) {
		return p.mismatch
	}
	return nil
}

func (p *patternParser) Decode(values []string) {
	if client := values[ClientIP]; p.hasClientPort {
		values[ClientIP] = strings.Trim(client[:max(strings.LastIndexByte(client, ':'), 0)], "[]")
	}
	if p.hasEscapes {
		for f, value := range values {
			values[f] = Unescape(value)
		}
	}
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
// C's escapes for white space, and nginx can write JSON's. A backslash that starts no escape stays.
func Unescape(text string) string {
	var out []byte
	for {
		before, after, found := strings.Cut(text, `\`)
		if !found && out == nil {
			return text
		}
		out = append(out, before...)
		if !found {
			return string(out)
		}
		r, isRune, rest, err := strconv.UnquoteChar(text[len(before):], '"')
		switch {
		case err != nil:
			out, text = append(out, '\\'), after
		case isRune:
			out, text = utf8.AppendRune(out, r), rest
		default:
			out, text = append(out, byte(r)), rest
		}
	}
}
