package robots

// IsUsable reports whether a body reads as a robots.txt: it is empty, holds only comments, or has a line with a
// known field. An error message, JSON or base64 is not usable, though a crawler would take it to allow everything.
func IsUsable(body []byte) bool {
	// Google's matcher knows the most spellings of the fields.
	lines := newLineReader(&File{dialect: &dialects[Google]}, string(body))
	hasText := false
	for lines.next() {
		if lines.key != keyNone && lines.key != keyUnknown {
			return true
		}
		hasText = hasText || lines.text != ""
	}
	return !hasText
}

// IsRobotsTxt reports whether the body is usable, and is no HTML page.
func (f *File) IsRobotsTxt() bool { return f.isRobotsTxt }
