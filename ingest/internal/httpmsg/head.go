package httpmsg

import (
	"bytes"
	"strconv"
	"time"

	"github.com/robotsaudit/robotsaudit/ingest/internal/field"
)

// MaxHeadSize is the longest head that is read.
const MaxHeadSize = 1 << 20

// A Head holds views of the fields of a response's head.
type Head struct {
	Start, Size int  // its place in the block; Size is 0 if there is none
	Ended       bool // by a blank line
	Status      int

	ContentLength int64 // -1 if none can be read

	Location, ContentType           []byte
	ContentCodings, TransferCodings []byte // separated by commas
	CacheControl                    []byte
}

const (
	protocol = "HTTP"
	// sniffSize is enough to see whether a head starts.
	sniffSize = 16
)

// Parse reads the final head in data, the start of a block, and reports whether
// more bytes would make no difference. Interim 1xx heads are passed over.
func (h *Head) Parse(data []byte) (done bool) {
	*h = Head{}
	for at := 0; ; at = h.Start + h.Size {
		for skipped := 0; skipped < 4 && at < len(data) && (data[at] == '\r' || data[at] == '\n'); skipped++ {
			at++
		}
		if !startsHead(data[at:]) {
			return len(data)-at >= sniffSize
		}
		*h = Head{Start: at, ContentLength: -1}
		h.parseLines(data[at:])
		if !h.Ended || h.Status/100 != 1 {
			return h.Ended
		}
	}
}

func startsHead(data []byte) bool {
	n := len(protocol)
	return len(data) > n && field.Is(data[:n], protocol) && (data[n] == '/' || data[n] == ' ')
}

func (h *Head) parseLines(data []byte) {
	line, at := field.Line(data)
	h.Size = len(data)
	if at == 0 {
		line = data
	}
	h.Status = parseStatus(line)
	for at > 0 {
		line, size := field.Line(data[at:])
		if size == 0 {
			return
		}
		at += size
		if len(line) == 0 {
			h.Size, h.Ended = at, true
			return
		}
		if first := line[0] | 0x20; first != 'c' && first != 'l' && first != 't' {
			continue // Every field that set knows starts with one of these letters.
		}
		if at < len(data) && field.IsBlank(data[at]) {
			line, size = field.Unfold(line, data[at:], nil)
			if size < 0 {
				return
			}
			at += size
		}
		h.set(field.Split(line))
	}
}

// parseStatus returns the three digits after the version, or 0.
func parseStatus(line []byte) int {
	_, code, _ := bytes.Cut(line, []byte(" "))
	code = field.Trim(code)
	digits := 0
	for digits < len(code) && code[digits]-'0' <= 9 {
		digits++
	}
	if digits != 3 {
		return 0
	}
	return int(field.Length(code[:digits]))
}

func (h *Head) set(name, value []byte) {
	switch {
	case field.Is(name, "Content-Type"):
		h.ContentType = value
	case field.Is(name, "Content-Length"):
		h.ContentLength = field.Length(value)
	case field.Is(name, "Location"):
		if len(h.Location) == 0 {
			h.Location = value
		}
	case field.Is(name, "Cache-Control"):
		h.CacheControl = addToList(h.CacheControl, value)
	case field.Is(name, "Content-Encoding"):
		h.ContentCodings = addToList(h.ContentCodings, value)
	case field.Is(name, "Transfer-Encoding"):
		h.TransferCodings = addToList(h.TransferCodings, value)
	}
}

// maxListSize stops a head of repeated fields from being copied over and over.
const maxListSize = 256

// addToList joins the values of a repeated field, as RFC 9110 section 5.3 says.
func addToList(list, value []byte) []byte {
	switch {
	case len(list) == 0:
		return value
	case len(list) > maxListSize:
		return list
	}
	return bytes.Join([][]byte{list, value}, []byte(","))
}

// MaxAge returns the first max-age in the value of Cache-Control, or 0.
func MaxAge(cacheControl []byte) time.Duration {
	const maxSeconds = 1 << 31 // RFC 9111 section 1.2.2 takes any greater number as this one.
	for directive := range bytes.SplitSeq(cacheControl, []byte(",")) {
		name, value, _ := bytes.Cut(directive, []byte("="))
		if field.Is(field.Trim(name), "max-age") {
			// ParseUint gives 0 for what is no number, and its largest value for one that is too large.
			seconds, _ := strconv.ParseUint(string(bytes.Trim(value, "\" \t")), 10, 64)
			return time.Duration(min(seconds, maxSeconds)) * time.Second
		}
	}
	return 0
}
