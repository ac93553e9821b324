package tablefile

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/logformat"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
)

// A jsonWalker finds the members of a JSON object without decoding the others.
// Documents are most of a corpus, and skipping them is many times faster than
// any decoder. It checks structure, but not what strings and numbers hold, so
// it also takes the NaN that Python writes.
type jsonWalker struct {
	data   []byte
	at     int    // the next byte of data to read
	path   []byte // the dotted name of the current member
	values textfile.Strings
	// visit is called for each member at any depth, except within arrays. The member's value is data[start:at].
	visit func(path []byte, start int)
}

const maxJSONDepth = 200

// walk reports whether data is exactly one object.
func (w *jsonWalker) walk(data []byte) bool {
	w.data = bytes.TrimPrefix(data, []byte(textfile.ByteOrderMark))
	w.at = 0
	w.path = w.path[:0]
	return w.peek() == '{' && w.value(0, true) && w.peek() == 0 && w.at == len(w.data)
}

// peek skips white space, and returns the next byte or 0.
func (w *jsonWalker) peek() byte {
	for ; w.at < len(w.data); w.at++ {
		if c := w.data[w.at]; c != ' ' && c != '\t' && c != '\r' && c != '\n' {
			return c
		}
	}
	return 0
}

// take reads c if it is next, and reports whether it was.
func (w *jsonWalker) take(c byte) bool {
	if w.peek() != c {
		return false
	}
	w.at++
	return true
}

// value reads any value, and reports whether it is well formed, as do the methods below. visiting is false within an
// array.
func (w *jsonWalker) value(depth int, visiting bool) bool {
	switch w.peek() {
	case '"':
		return w.text()
	case '{':
		return depth < maxJSONDepth && w.sequence('}', func() bool { return w.member(depth, visiting) })
	case '[':
		return depth < maxJSONDepth && w.sequence(']', func() bool { return w.value(depth+1, false) })
	}
	start := w.at
	for w.at < len(w.data) && isLiteralByte(w.data[w.at]) {
		w.at++
	}
	return w.at > start
}

func isLiteralByte(c byte) bool {
	return c-'0' < 10 || (c|0x20)-'a' < 26 || c == '.' || c == '-' || c == '+'
}

// sequence reads an object or array, from its opening bracket to closer. item reads one of its elements.
func (w *jsonWalker) sequence(closer byte, item func() bool) bool {
	w.at++
	if w.take(closer) {
		return true
	}
	for item() {
		if !w.take(',') {
			return w.take(closer)
		}
	}
	return false
}

func (w *jsonWalker) member(depth int, visiting bool) bool {
	if w.peek() != '"' {
		return false
	}
	parent := len(w.path)
	start := w.at
	if !w.text() {
		return false
	}
	if depth > 0 {
		w.path = append(w.path, '.')
	}
	if key := w.data[start:w.at]; bytes.IndexByte(key, '\\') < 0 {
		w.path = append(w.path, key[1:len(key)-1]...)
	} else {
		w.path = append(w.path, w.textOf(key)...)
	}
	if !w.take(':') {
		return false
	}
	w.peek()
	start = w.at
	if !w.value(depth+1, visiting) {
		return false
	}
	if visiting {
		w.visit(w.path, start)
	}
	w.path = w.path[:parent]
	return true
}

// text reads a string, from its opening quote.
func (w *jsonWalker) text() bool {
	w.at++
	for {
		i := bytes.IndexByte(w.data[w.at:], '"')
		if i < 0 {
			return false
		}
		w.at += i + 1
		if !textfile.IsEscaped(w.data, w.at-1) {
			return true
		}
	}
}

// textOf returns a value as a CSV file would have it: a string decoded, null
// as "", and anything else as it is written.
func (w *jsonWalker) textOf(value []byte) string {
	switch {
	case string(value) == "null":
		return ""
	case value[0] != '"':
		return w.values.Of(value)
	case bytes.IndexByte(value, '\\') < 0:
		return w.values.Of(value[1 : len(value)-1])
	}
	// pandas and PHP escape every slash, and most URLs have no other escape.
	if text := strings.ReplaceAll(string(value[1:len(value)-1]), `\/`, "/"); !strings.Contains(text, `\`) {
		return text
	}
	var text string
	if json.Unmarshal(value, &text) != nil { // nginx writes \xHH unless it is told to write JSON.
		return logformat.Unescape(string(value[1 : len(value)-1]))
	}
	return text
}
