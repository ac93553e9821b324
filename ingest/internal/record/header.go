package record

import (
	"bytes"

	"github.com/robotsaudit/robotsaudit/ingest/internal/field"
)

// MaxHeaderSize is the longest header that is read.
const MaxHeaderSize = 1 << 20

// A Type is a value of WARC-Type.
type Type uint8

// The types that can be captures. An ARC record is a Response.
const (
	NoType Type = iota // only in what is left of a lost header
	Other
	Response
	Revisit
	Resource
	Conversion
	Request
	unknown // while a header is parsed
)

// A Header holds the fields that an audit needs, as views that are valid until the block is read.
type Header struct {
	Type   Type
	Target []byte // less one enclosing pair of angle brackets, as are all URIs
	Date   []byte
	Length int64 // of the block; -1 if none can be read

	// Segment counts from 1, and is 0 in a whole record. Only the last segment states TotalLength.
	Segment, TotalLength int64
	SegmentOrigin        []byte

	ID, ConcurrentTo           []byte
	ContentType, PayloadDigest []byte
	Truncated, Profile         []byte

	RefersTo, RefersToTarget, RefersToDate []byte

	// AlsoConcurrentTo holds the values after the first, as this field alone may be repeated.
	AlsoConcurrentTo []string
}

// keep returns a copy of what identifies a lost record.
func (h *Header) keep() *Header {
	kept := &Header{Target: bytes.Clone(h.Target), Date: bytes.Clone(h.Date), ID: bytes.Clone(h.ID)}
	if h.Type != unknown {
		kept.Type = h.Type
	}
	return kept
}

// A parseResult says what became of parsing a header.
type parseResult uint8

const (
	parsed     parseResult = iota
	incomplete             // the bytes end first
	malformed              // it starts as a header, and is none
	absent
)

// A Format is the syntax of one kind of archive.
type Format struct {
	// parse reads the header that data starts with, and returns its size.
	parse func(data []byte, h *Header) (int, parseResult)
	// index returns the first place in data where a header may start, or -1.
	index func(data []byte) int
	// starts reports whether data begins as a header does.
	starts func(data []byte) bool
	// startSize is how many bytes starts may need.
	startSize int
	// terminator follows each block.
	terminator string
}

// FormatOf returns the format of the record that head starts with, or nil.
func FormatOf(head []byte) *Format {
	for _, f := range Formats {
		if f.starts(head) {
			return f
		}
	}
	return nil
}

// Formats lists the formats.
var Formats = [...]*Format{WARC, ARC}

// Starts reports whether data begins as a record does.
func (f *Format) Starts(data []byte) bool { return f.starts(data) }

// Opens reports whether a file that starts with head is of this format, which one line does not prove.
func (f *Format) Opens(head []byte) bool {
	_, size := field.Line(head)
	next, ends := field.Line(head[size:])
	if f == ARC {
		return f.starts(head) && (hasPrefix(head, versionBlockScheme) || hasPrefix(next, "HTTP"))
	}
	return f.starts(head) && (ends == 0 || bytes.IndexByte(next, ':') > 0)
}

// startsAt reports whether a record starts at data[i]. The rest of an ARC's URL
// record would pass for one ("tp://..."), so it must start a line or have a usual scheme.
func (f *Format) startsAt(data []byte, i int) bool {
	return f.starts(data[i:]) && (f != ARC || i == 0 || data[i-1] == '\n' || hasPrefix(data[i:], "http") || hasPrefix(data[i:], "dns:"))
}

// cutTerminator returns the size of the terminator that data starts with, or 0. Its lines may end in LF alone.
func (f *Format) cutTerminator(data []byte) int {
	switch {
	case hasPrefix(data, f.terminator):
		return len(f.terminator)
	case hasPrefix(data, "\n\n"):
		return 2
	}
	return 0
}

// trimTerminator returns the size of the terminator that data ends with, or 0.
func (f *Format) trimTerminator(data []byte) int {
	switch {
	case bytes.HasSuffix(data, []byte(f.terminator)):
		return len(f.terminator)
	case bytes.HasSuffix(data, []byte("\n\n")):
		return 2
	}
	return 0
}

func hasPrefix(data []byte, prefix string) bool {
	return len(data) >= len(prefix) && string(data[:len(prefix)]) == prefix
}

// countLineEnds returns how many CR and LF bytes data starts with.
func countLineEnds(data []byte) int {
	n := 0
	for n < len(data) && (data[n] == '\r' || data[n] == '\n') {
		n++
	}
	return n
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func unbracket(uri []byte) []byte {
	if n := len(uri); n >= 2 && uri[0] == '<' && uri[n-1] == '>' {
		return uri[1 : n-1]
	}
	return uri
}
