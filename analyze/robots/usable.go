package robots

import "strings"

// IsUsable reports whether a body reads as a robots.txt: it is empty, holds only comments, or has a line with a
// known field. An error message, JSON or base64 is not usable, though a crawler would take it to allow everything.
func IsUsable(body []byte) bool {
	// Google's matcher knows the most spellings of the fields.
	lines := newLineReader(&File{dialect: &dialects[Google]}, string(body))
	hasText := false
	for lines.next() {
		if lines.hasKnownField() {
			return true
		}
		hasText = hasText || lines.text != ""
	}
	return !hasText
}

// hasKnownField is false for a message that only begins like a field, such as "Disallowed host".
func (l *line) hasKnownField() bool {
	if l.key == keyNone || l.key == keyUnknown {
		return false
	}
	isWordAndColon := !strings.Contains(l.name, " ") && strings.Contains(l.text, ":")
	return isWordAndColon || l.key == keyUserAgent || strings.HasPrefix(l.value, "/")
}

// IsRobotsTxt reports whether the body is usable, and is no HTML page.
func (f *File) IsRobotsTxt() bool { return f.isRobotsTxt }
