// Package plaintext makes bytes from an archive safe to store, print or paste.
package plaintext

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ValidUTF8 percent-escapes the bytes of s that are not valid UTF-8.
func ValidUTF8(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return escape(s, func(rune) bool { return false })
}

// Terminal percent-escapes what a terminal would act on or hide: invalid
// bytes, control characters other than tab, and format characters such as
// those that reverse the direction of text.
func Terminal(s string) string { return escape(s, isUnsafe) }

func isUnsafe(r rune) bool {
	return r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

func escape(s string, unsafe func(rune) bool) string {
	var out strings.Builder
	copied := 0
	for at := 0; at < len(s); {
		if ' ' <= s[at] && s[at] <= '~' { // Printable ASCII is always safe.
			at++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[at:])
		if (r == utf8.RuneError && size == 1) || unsafe(r) {
			out.WriteString(s[copied:at])
			for i := range size {
				fmt.Fprintf(&out, "%%%02X", s[at+i])
			}
			copied = at + size
		}
		at += size
	}
	out.WriteString(s[copied:])
	return out.String()
}

// ShellWord quotes s, where needed, so that a POSIX shell reads it as one word.
func ShellWord(s string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:@,+"
	if s != "" && strings.Trim(s, bare) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Number writes n with commas between thousands.
func Number[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count writes n and a noun that takes "s" in the plural: "1 file", "2,000 files".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// SpreadsheetCell is Terminal for a value of a CSV file, with an apostrophe before what a spreadsheet could take for a
// formula. A value that starts with an apostrophe gets one too, so that removing it always gives the value back.
func SpreadsheetCell(s string) string {
	if s = Terminal(s); s != "" && strings.Contains("=+-@\t '", s[:1]) {
		return "'" + s
	}
	return s
}
