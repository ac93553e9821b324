package logformat

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/logfield"
)

const w3cName = "w3c"

// A w3cParser reads the W3C extended format, which IIS and CloudFront write. Lines that start with "#" are
// directives. "#Fields:" names the fields of the lines below it, until the next such directive.
type w3cParser struct {
	fields       []Field // of each place in a line
	isCloudFront bool
	date         string // from the last "#Date:", for lines that have only a time of day
}

var (
	errNoPathField = errors.New("no #Fields directive above the line names cs-uri-stem or cs-uri")
	errBadStatus   = errors.New("the status is not a number")
)

func (p *w3cParser) hasPaths() bool { return slices.Contains(p.fields, Path) }

func (p *w3cParser) readDirective(line string) {
	name, value, _ := strings.Cut(line, ":")
	switch strings.ToLower(name) {
	case "#fields":
		p.setFields(strings.Fields(strings.ToLower(value)))
	case "#date":
		p.date, _, _ = strings.Cut(strings.TrimSpace(value), " ")
	}
}

func (p *w3cParser) setFields(names []string) {
	p.isCloudFront = slices.Contains(names, "x-host-header") || slices.Contains(names, "x-edge-location")
	p.fields = slices.Repeat([]Field{ignored}, len(names))
	for f := range FieldCount {
		for _, name := range Fields[f].w3c {
			// CloudFront's cs(Host) is the name of the distribution, and not of the site.
			if i := slices.Index(names, name); i >= 0 && (name != "cs(host)" || !p.isCloudFront) {
				p.fields[i] = f
				break
			}
		}
	}
}

func (p *w3cParser) Parse(line string, values []string) error {
	if line[0] == '#' {
		p.readDirective(line)
		return ErrDirective
	}
	if !p.hasPaths() {
		return errNoPathField
	}
	if count := p.split(line, values); count < len(p.fields) {
		return fmt.Errorf("the line has %d of the %d fields that #Fields names", count, len(p.fields))
	}
	if values[Status] != "" && !isStatus(values[Status]) {
		return errBadStatus
	}
	return nil
}

func (p *w3cParser) Decode(values []string) {
	if values[Clock] != "" {
		values[Time] = cmp.Or(logfield.Value(values[Time]), p.date, logfield.Absent)
	}
	values[UserAgent] = logfield.W3CHeader(values[UserAgent])
	values[ForwardedFor] = logfield.W3CHeader(values[ForwardedFor])
	if p.isCloudFront {
		for _, f := range [...]Field{Path, Query, Referrer} {
			values[f] = logfield.CloudFrontURL(values[f])
		}
	}
	// The standard's duration is in seconds, but IIS writes whole milliseconds.
	if !strings.Contains(values[Seconds], ".") {
		values[Millis], values[Seconds] = values[Seconds], ""
	}
	// Imperva's cs-uri starts with the host.
	if slash := strings.IndexByte(values[Path], '/'); slash > 0 && checks["domain"](values[Path][:slash]) {
		values[Host], values[Path] = values[Path][:slash], values[Path][slash:]
	}
}

// split cuts a line into values, at tabs if it has any and otherwise at spaces, and returns how many it found. A
// value may be in quotes, within which a quote is doubled.
func (p *w3cParser) split(line string, values []string) (count int) {
	separator := " "
	if strings.Contains(line, "\t") {
		separator = "\t"
	}
	for more := true; more && count < len(p.fields); {
		quoted := quotedLength(line, separator[0])
		var value, rest string
		value, rest, more = strings.Cut(line[quoted:], separator)
		if quoted > 0 {
			value = strings.ReplaceAll(line[1:quoted-1], `""`, `"`)
		}
		if quoted > 0 || value != "" || separator == "\t" {
			if f := p.fields[count]; f != ignored {
				values[f] = cmp.Or(value, logfield.Absent)
			}
			count++
		}
		line = rest
	}
	return count
}

// quotedLength returns the length, with its quotes, of the quoted value that starts text, or 0 if there is none.
func quotedLength(text string, separator byte) int {
	if !strings.HasPrefix(text, `"`) {
		return 0
	}
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] != '"':
		case i+1 == len(text) || text[i+1] == separator:
			return i + 1
		case text[i+1] == '"':
			i++
		default:
			return 0
		}
	}
	return 0
}
