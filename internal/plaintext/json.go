package plaintext

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf16"
)

// NewJSONEncoder returns an encoder whose output is safe to show in a terminal. See EscapeJSON.
func NewJSONEncoder(w io.Writer) *json.Encoder { return json.NewEncoder(jsonWriter{w}) }

// A jsonWriter escapes what it is given. An encoder writes each value at once, so no character is cut in two.
type jsonWriter struct{ out io.Writer }

func (w jsonWriter) Write(text []byte) (int, error) {
	if _, err := w.out.Write(EscapeJSON(text)); err != nil {
		return 0, err
	}
	return len(text), nil
}

// EscapeJSON rewrites as \u escapes the characters that Terminal escapes and encoding/json does not, such as C1
// controls and those that reverse the direction of text. They occur only within strings, so the value is unchanged.
func EscapeJSON(text []byte) []byte {
	needsEscape := func(r rune) bool { return r > '~' && isUnsafe(r) }
	if !bytes.ContainsFunc(text, needsEscape) {
		return text
	}
	var out bytes.Buffer
	for _, r := range string(text) {
		if !needsEscape(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.Bytes()
}
