package history

import (
	"bytes"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

const maxLineBytes = 500

// SplitLines numbers lines as the parser does: CR, LF and CRLF each end one.
func SplitLines(body []byte) []string {
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(body)), "\n")
}

// A Line is one line of a robots.txt.
type Line struct {
	Line     int    `json:"line"`
	Text     string `json:"text"`
	Deciding bool   `json:"deciding"`
	// Skipped counts the group's lines that were left out just before it.
	Skipped int `json:"-"`
}

// Excerpt returns some of a group's lines, given their numbers: the first few, and those within a margin of
// the deciding one.
func Excerpt(text []string, group []int, deciding, first, margin int) []Line {
	lines, skipped := []Line{}, 0
	centre := max(slices.Index(group, deciding), margin)
	for i, number := range group {
		if i >= first && max(i-centre, centre-i) > margin || number > len(text) {
			skipped++
			continue
		}
		lines = append(lines, Line{number, Clip(text[number-1]), number == deciding, skipped})
		skipped = 0
	}
	return lines
}

// Clip shortens a long line, and makes it valid UTF-8.
func Clip(line string) string {
	if len(line) > maxLineBytes {
		line = line[:maxLineBytes] + "... (" + plaintext.Count(len(line)-maxLineBytes, "more byte") + ")"
	}
	return plaintext.ValidUTF8(line)
}
