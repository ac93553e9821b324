package httpmsg

import (
	"bytes"

	"github.com/robotsaudit/robotsaudit/ingest/internal/field"
)

// A Request holds views of the fields of a request's head.
type Request struct {
	Method, UserAgent, Referrer []byte // Method is empty if the head has no request line
}

// Parse reads the head that data starts with, and reports whether more bytes would make no difference.
func (r *Request) Parse(data []byte) (done bool) {
	*r = Request{}
	for len(data) > 0 && (data[0] == '\r' || data[0] == '\n') {
		data = data[1:]
	}
	for at := 0; at < len(data); {
		line, size := field.Line(data[at:])
		if size == 0 { // Some writers leave out the last line end.
			line, size = data[at:], len(data)-at
		} else if len(line) == 0 {
			return true
		}
		if at == 0 {
			r.Method = parseMethod(line)
		}
		at += size
		if len(line) == 0 || line[0]|0x20 != 'u' && line[0]|0x20 != 'r' {
			continue // Both fields start with one of these letters.
		}
		if at < len(data) && field.IsBlank(data[at]) {
			line, _ = field.Unfold(line, data[at:], nil)
		}
		name, value := field.Split(line)
		switch {
		case r.UserAgent == nil && field.Is(name, "User-Agent"):
			r.UserAgent = value
		case r.Referrer == nil && field.Is(name, "Referer"):
			r.Referrer = value
		}
	}
	return false
}

// parseMethod returns the first word of a request line, or nil if line is not one.
func parseMethod(line []byte) []byte {
	const maxSize = 32
	method, _, ok := bytes.Cut(line[:min(len(line), maxSize)], []byte(" "))
	if !ok {
		return nil
	}
	for _, c := range method {
		if (c|0x20)-'a' > 'z'-'a' && c != '-' {
			return nil
		}
	}
	return method
}
