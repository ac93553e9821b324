package signals

import (
	"bytes"
	"io"
	"slices"
	"sync"

	"golang.org/x/text/encoding/unicode"
)

const (
	maxHTMLBytes = 256 << 10
	// readBytes is the first read. It is small because each byte asked for may first have to be inflated.
	readBytes     = 2 << 10
	byteOrderMark = "\ufeff"
)

// A headScanner finds the meta tags that a browser would put in a document's head. It follows the
// "in head" and "after head" insertion modes of the HTML standard, section 13.2.6.4.
type headScanner struct {
	source  io.Reader // nil once it has ended
	limited io.LimitedReader
	buffer  []byte
	unread  []byte // the end of buffer

	xhtml     bool
	rawTextOf string // the element whose content comes next, if that holds no tags
	templates int    // how many are open; what they hold is inert
}

var headScanners = sync.Pool{New: func() any { return new(headScanner) }}

// openHead returns a scanner, which must be closed.
func openHead(payload io.Reader, xhtml bool) *headScanner {
	h := headScanners.Get().(*headScanner)
	*h = headScanner{limited: io.LimitedReader{R: payload, N: maxHTMLBytes}, buffer: h.buffer[:0], xhtml: xhtml}
	h.source = &h.limited
	h.readMore()
	if bytes.HasPrefix(h.unread, []byte("\xff\xfe")) || bytes.HasPrefix(h.unread, []byte("\xfe\xff")) {
		whole := io.MultiReader(bytes.NewReader(bytes.Clone(h.unread)), &h.limited)
		h.source, h.unread = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().Reader(whole), nil
	}
	return h
}

func (h *headScanner) close() {
	h.source, h.limited.R = nil, nil
	headScanners.Put(h)
}

// readMore at least doubles what is unread, so that trying a long script again costs no more than reading it.
func (h *headScanner) readMore() bool {
	if h.source == nil {
		return false
	}
	kept, wanted := len(h.unread), max(readBytes, len(h.unread))
	h.buffer = slices.Grow(append(h.buffer[:0], h.unread...), wanted)
	n, err := io.ReadFull(h.source, h.buffer[kept:kept+wanted])
	if err != nil {
		h.source = nil // A payload that fails counts as far as it went.
	}
	h.unread = h.buffer[:kept+n]
	return n > 0
}

// nextMeta returns the next meta tag, which is valid until the next call, or false once the head is over.
func (h *headScanner) nextMeta() (tag, bool) {
	for {
		t, rest, isText := h.cutNext()
		if rest == nil {
			if !h.readMore() {
				return tag{}, false
			}
			continue
		}
		h.unread, h.rawTextOf = rest, ""
		switch {
		case isText && h.templates == 0, t.name != nil && !h.goesOnAfter(&t):
			return tag{}, false
		case h.templates == 0 && !t.isEnd && isWord(t.name, "meta"):
			return t, true
		}
	}
}

// cutNext cuts off a tag, some text, or something that the head passes over.
func (h *headScanner) cutNext() (t tag, rest []byte, isText bool) {
	if h.rawTextOf != "" {
		return t, cutRawText(h.unread, h.rawTextOf), false
	}
	text := skipSpaces(h.unread)
	switch {
	case len(text) < len(byteOrderMark):
		return t, nil, false
	case text[0] == '<' && (isLetter(text[1]) || text[1] == '/' || text[1] == '!' || text[1] == '?'):
		t, rest = cutMarkup(text)
		return t, rest, false
	case bytes.HasPrefix(text, []byte(byteOrderMark)): // Included files leave these all over a head.
		return t, text[len(byteOrderMark):], false
	}
	return t, text[1:], true
}

// rawTextElements are those of a head whose content holds no tags.
var rawTextElements = []string{"script", "style", "title", "noscript", "noframes"}

// goesOnAfter notes a tag, and reports whether the head goes on.
func (h *headScanner) goesOnAfter(t *tag) bool {
	var room [len("basefont") + 1]byte // longer than any name that matters here
	name := room[:copy(room[:], t.name)]
	for i, c := range name {
		if isLetter(c) {
			name[i] = c | 0x20
		}
	}
	if t.isEnd {
		switch string(name) {
		case "template":
			h.templates = max(h.templates-1, 0)
		case "body", "html", "br":
			return h.templates > 0
		}
		return true
	}
	isEmpty := h.xhtml && t.closesItself
	switch string(name) {
	case "meta", "link", "html", "head", "base", "basefont", "bgsound":
		return true
	case "template":
		if !isEmpty {
			h.templates++
		}
		return true
	}
	for _, element := range rawTextElements {
		if string(name) == element {
			if !isEmpty {
				h.rawTextOf = element
			}
			return true
		}
	}
	return h.templates > 0
}
