package logformat

import (
	"regexp"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/logfield"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
)

// A pattern is a compiled format string: some text, and then variables with the text that follows each.
type pattern struct {
	start    string
	isPadded bool
	steps    []step
}

type step struct {
	variable string
	field    Field
	check    func(string) bool // may be nil
	until    string            // the text that follows the value
	ends     func(string) int  // finds its length, if the first such text may not be the end
}

var variable = regexp.MustCompile(`\$(?:(\w+)|\{(\w+)(?::(\w+))?\})`)

// forms compiles built-in formats, in which several spaces count as one.
func forms(formats ...string) (patterns []pattern) {
	for _, format := range formats {
		p := compile(format)
		p.isPadded = true
		patterns = append(patterns, p)
	}
	return patterns
}

func compile(format string) pattern {
	texts := variable.Split(format, -1)
	p := pattern{start: texts[0]}
	for i, match := range variable.FindAllStringSubmatch(format, -1) {
		s := step{variable: match[1] + match[2], check: checks[match[3]], until: texts[i+1]}
		s.field = fieldOf(s.variable)
		s.ends = s.endFinder(texts[i])
		if s.field == Status {
			s.check = isStatus
		}
		p.steps = append(p.steps, s)
	}
	return p
}

func fieldOf(variable string) Field {
	for f := range FieldCount {
		if slices.Contains(Fields[f].nginx, variable) {
			return f
		}
	}
	return ignored
}

// match reads the pattern from a place in a line into values. It returns where the pattern ends. If it does not fit,
// it returns -1, and empties the values that it had set.
func (p *pattern) match(line string, at int, values []string) int {
	if !hasAt(line, at, p.start) {
		return -1
	}
	at += len(p.start)
	for i := range p.steps {
		s := &p.steps[i]
		length := s.length(line[at:])
		if length < 0 || s.check != nil && !s.check(line[at:at+length]) {
			clearFields(p.steps[:i], values)
			return -1
		}
		switch {
		case s.field == ignored:
		case length == 0:
			values[s.field] = logfield.Absent
		default:
			values[s.field] = line[at : at+length]
		}
		at += length + len(s.until)
		if p.isPadded && at < len(line) && line[at] == ' ' && strings.HasSuffix(s.until, " ") {
			at = textfile.SkipSpaces(line, at)
		}
	}
	return at
}

func clearFields(steps []step, values []string) {
	for i := range steps {
		if field := steps[i].field; field != ignored {
			values[field] = ""
		}
	}
}

// hasAt reports whether a text of a few bytes is at a place in line. A loop is faster for those than a call.
func hasAt(line string, at int, text string) bool {
	if len(line)-at < len(text) {
		return false
	}
	for i := range len(text) {
		if line[at+i] != text[i] {
			return false
		}
	}
	return true
}

// length returns the length of the step's value at the start of text, or -1.
func (s *step) length(text string) int {
	if s.ends != nil {
		return s.ends(text)
	}
	end := strings.IndexByte(text, s.until[0])
	if end >= 0 && !hasAt(text, end, s.until) {
		return strings.Index(text, s.until)
	}
	return end
}

// endFinder returns the function that finds the end of the step's value, given the text before it. It is
// nil if the value simply ends at the text that follows it.
func (s *step) endFinder(before string) func(string) int {
	until := s.until
	switch {
	case strings.HasSuffix(before, `"`) && strings.HasPrefix(until, `"`):
		return func(text string) int { return closingQuote(text, until) }
	case until == "":
		return wordLength
	case s.variable == "time_local" && until[0] == ' ': // The value has a space before its zone.
		return func(text string) int {
			zone := min(wordLength(text)+1, len(text))
			if end := strings.Index(text[zone:], until); end >= 0 {
				return zone + end
			}
			return -1
		}
	case s.variable == userBeforeTime:
		return userLength
	case until == " " && (s.field == ForwardedFor || strings.HasPrefix(s.variable, "upstream_")):
		return func(text string) int { return len(list.FindString(text)) - 1 }
	}
	return nil
}

// list matches a list of addresses or of an upstream's results, which has spaces of its own, and the space after it.
var list = regexp.MustCompile(`^(?:\S*, |\S+ : )*\S* `)

// userLength finds the end of a user's name before a time in brackets. A client can put a bracket in its name, but
// not a bare quote, so the time is the last bracket before the request.
func userLength(text string) int {
	if hasAt(text, 0, "- [") && hasAt(text, len("- [02/Jan/2006:15:04:05 -0700"), `] "`) { // as on nearly every line
		return len("-")
	}
	if end := strings.Index(text, `] "`); end >= 0 {
		return strings.LastIndexByte(text[:end], '[') - 1
	}
	return -1
}

func wordLength(text string) int {
	if end := strings.IndexByte(text, ' '); end >= 0 {
		return end
	}
	return len(text)
}

// closingQuote finds a quote that is not escaped and is followed as the format says, so that most quotes that a
// server left bare do no harm.
func closingQuote(text, until string) int {
	for end := 0; ; end++ {
		next := strings.IndexByte(text[end:], '"')
		if next < 0 {
			return -1
		}
		end += next
		switch {
		case textfile.IsEscaped(text, end):
		case hasAt(text, end, until) && (len(until) > 1 || end+1 == len(text) || text[end+1] <= ' '):
			return end
		case opensRequest(text, end):
			return -1
		}
	}
}

// opensRequest reports whether the quote at text[at] follows a time in brackets. A server that is killed in mid-line
// leaves no line end, and the next line would otherwise be lost, or be read as a part of a field.
func opensRequest(text string, at int) bool {
	const longestTime = 40
	before, ok := strings.CutSuffix(text[max(at-longestTime, 0):at], "] ")
	return ok && isTime(before[strings.LastIndexByte(before, '[')+1:])
}

// isWhole reports whether the unread end of a line has no open quote, and no second request.
func isWhole(rest string) bool {
	isOpen := false
	for at := range len(rest) {
		if rest[at] == '"' && !textfile.IsEscaped(rest, at) {
			if opensRequest(rest, at) {
				return false
			}
			isOpen = !isOpen
		}
	}
	return !isOpen
}
