package logformat

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/logfield"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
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
	hasPort := func(p pattern) bool { return p.hasVariable(clientAndPort) }
	mismatch := fmt.Errorf("the line is cut short, is joined to another, or is not in the format %s; "+
		"--log-format takes any other", f.Name)
	return &patternParser{parts: f.parts, mismatch: mismatch, isLoose: f.IsLoose,
		hasClientPort: slices.ContainsFunc(slices.Concat(f.parts...), hasPort)}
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
	parts         [][]pattern
	mismatch      error
	isLoose       bool
	hasClientPort bool
	hasEscapes    bool // in the last line
}

func (p *patternParser) Parse(line string, values []string) error {
	p.hasEscapes = strings.IndexByte(line, '\\') >= 0
	at := 0
	for _, forms := range p.parts {
		end := -1
		for i := 0; end < 0 && i < len(forms); i++ {
			end = forms[i].match(line, at, values)
		}
		if end < 0 {
			return p.mismatch
		}
		at = textfile.SkipSpaces(line, end)
	}
	if !isWhole(line[at:]) {
		return p.mismatch
	}
	if p.isLoose && isOtherField(values[UserAgent], line[at:]) {
		values[UserAgent], values[Referrer] = "", ""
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
