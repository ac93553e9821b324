package bodies

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

// CopyLimit is how many bytes of a copy DecodeCopy needs. Each of its encodings may double a file's size.
var CopyLimit = 2*robots.RFC9309.SizeLimit() + 16

// misreadMark is the byte order mark of UTF-8, in a file that was taken for Latin-1 and saved as UTF-8 again.
var misreadMark = []byte("ï»¿")

// DecodeCopy returns the robots.txt that a copy was made of, up to one byte more than counts. A copy is a body
// from a table, a folder, a HAR or a file given by name. The program that saved it may have changed its encoding,
// which the byte order mark then shows.
func DecodeCopy(saved []byte) []byte {
	body := saved
	if bytes.HasPrefix(saved, []byte("\xFF\xFE")) || bytes.HasPrefix(saved, []byte("\xFE\xFF")) {
		// The decoder replaces what it cannot read, and does not fail.
		body, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(saved)
	}
	// The program that misread one mark may have written its own before it.
	if rest, ok := bytes.CutPrefix(bytes.TrimPrefix(body, []byte("\uFEFF")), misreadMark); ok {
		body = rest
		if served, err := charmap.ISO8859_1.NewEncoder().Bytes(body); err == nil && utf8.Valid(served) {
			body = served
		}
	}
	return body[:min(len(body), robots.RFC9309.SizeLimit()+1)]
}
