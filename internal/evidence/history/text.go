package history

import (
	"bytes"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

const maxLineBytes = 500

// SplitLines numbers lines as the parser does: CR, LF and CRLF each end one.
func SplitLines(body []byte) []string {
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(body)), "\n")
}

// Clip shortens a long line, and makes it valid UTF-8.
func Clip(line string) string {
	if len(line) > maxLineBytes {
		line = line[:maxLineBytes] + "... (" + plaintext.Count(len(line)-maxLineBytes, "more byte") + ")"
	}
	return plaintext.ValidUTF8(line)
}
