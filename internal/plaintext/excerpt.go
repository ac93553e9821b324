package plaintext

import (
	"strings"
	"unicode/utf8"
)

const (
	// maxExcerpt is the most bytes shown of any text. With the length of its lists, it bounds the size of a report.
	maxExcerpt = 200
	// maxName is the most bytes shown of a crawler's name or address.
	maxName   = 48
	maxMarkup = 40
)

// Excerpt returns a printable copy of text from an archive, with its end cut off if it is long.
func Excerpt(text string) string { return CutTo(maxExcerpt, text) }

// ShortExcerpt is like Excerpt, for a name or an address.
func ShortExcerpt(text string) string { return CutTo(maxName, text) }

// CutTo is like Excerpt, with a limit in bytes.
func CutTo(limit int, text string) string {
	// Escaping never shortens text, so what lies well past the limit can be dropped before it is escaped.
	text = Terminal(text[:min(len(text), limit+utf8.UTFMax)])
	limit = min(limit, markupLimit(text))
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// markupLimit returns the length of the longest start of text that has no more than maxMarkup characters which
// HTML escapes. Each of those takes five bytes in the page, and more within a shell command.
func markupLimit(text string) int {
	seen := 0
	for i := range len(text) {
		if strings.IndexByte(`"'&<>+`, text[i]) >= 0 {
			seen++
		}
		if seen > maxMarkup {
			return i
		}
	}
	return len(text)
}

// PathExcerpt is like Excerpt, but keeps the end of a long path, where the file's name is.
func PathExcerpt(path string) string {
	path = Terminal(path)
	if len(path) <= maxExcerpt {
		return path
	}
	return "…" + strings.ToValidUTF8(path[len(path)-maxExcerpt:], "")
}
