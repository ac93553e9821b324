package record

import (
	"bytes"

	"github.com/robotsaudit/robotsaudit/ingest/internal/field"
	"github.com/robotsaudit/robotsaudit/ingest/internal/stream"
)

// WARC is the format of ISO 28500, from the draft 0.17 to version 1.1.
var WARC = &Format{
	parse:      parseWARC,
	index:      func(data []byte) int { return bytes.Index(data, []byte(versionPrefix)) },
	Starts:     func(data []byte) bool { return versionLineSize(data) > 0 },
	startSize:  maxVersionLineSize,
	terminator: "\r\n\r\n",
}

const (
	versionPrefix      = "WARC/"
	maxVersionLineSize = len("WARC/0.17\r\r\n")
)

// versionLineSize returns the size of the version line that data starts with, or 0.
func versionLineSize(data []byte) int {
	n := len("WARC/1.0")
	if len(data) <= n || !hasPrefix(data, versionPrefix) || !isDigit(data[5]) || data[6] != '.' || !isDigit(data[7]) {
		return 0
	}
	if isDigit(data[n]) {
		n++
	}
	for limit := min(n+2, len(data)); n < limit && data[n] == '\r'; {
		n++
	}
	if n < len(data) && data[n] == '\n' {
		return n + 1
	}
	return 0
}

// maxVersionURLs is how many fields may hold a URL that ends like a version line.
// Without a bound, a file of such lines would be parsed from each of them to its end.
const maxVersionURLs = 4

func parseWARC(data []byte, h *Header) (int, parseResult) {
	*h = Header{Length: -1}
	at := versionLineSize(data)
	if at == 0 {
		start := data[:min(len(data), len(versionPrefix))]
		if len(data) < maxVersionLineSize && string(start) == versionPrefix[:len(start)] {
			return 0, incomplete
		}
		return 0, absent
	}
	for versionURLs := 0; ; {
		line, size := field.Line(data[at:])
		if size == 0 {
			return 0, incomplete
		}
		at += size
		if len(line) == 0 {
			break
		}
		// A header that was cut runs into the next one, so one of its lines ends in a version.
		// A URL may end in the same way, but has a slash before it.
		if start := versionSuffix(line); start >= 0 {
			versionURLs++
			if start == 0 || line[start-1] != '/' || versionURLs > maxVersionURLs {
				return 0, malformed
			}
		}
		if at < len(data) && field.IsBlank(data[at]) {
			line, size = field.Unfold(line, data[at:], endsHeader)
			if size < 0 {
				return 0, incomplete
			}
			at += size
		}
		name, value := field.Split(line)
		// The last line of data may go on in a continuation line, so its value is not yet known to be bad.
		if !h.set(name, field.DecodeWords(value)) && at < len(data) {
			return 0, malformed
		}
	}
	// Readers must ignore types that they do not know. But a record of unknown type that has no date,
	// or that holds an HTTP message, is more likely a damaged one.
	isDamaged := h.Type == unknown && (h.Date == nil || hasPrefix(h.ContentType, "application/http"))
	if isDamaged || h.Type == NoType || stream.HasZeroRun(data[:at]) {
		return 0, malformed
	}
	if h.Type == unknown {
		h.Type = Other
	}
	return at, parsed
}

// parsePartialHeader reads the fields that are left of a damaged header at the start of data.
// It returns nil if they name no target.
func parsePartialHeader(data []byte) *Header {
	var h Header
	for {
		line, size := field.Line(data)
		// Zeros may have replaced the line end before a field.
		name, value := field.Split(line[bytes.LastIndexByte(line, 0)+1:])
		if len(line) == 0 || !h.set(name, value) {
			break
		}
		data = data[size:]
	}
	if h.Target == nil {
		return nil
	}
	return h.cloneIdentity()
}

func endsHeader(line []byte) bool { return versionSuffix(line) >= 0 }

// versionSuffix returns where the version starts that line ends in, or -1.
func versionSuffix(line []byte) int {
	n := len(line)
	switch {
	case n >= 8 && line[n-2] == '.' && hasPrefix(line[n-8:], versionPrefix):
		return n - 8
	case n >= 9 && line[n-3] == '.' && hasPrefix(line[n-9:], versionPrefix):
		return n - 9
	}
	return -1
}

// fieldNames holds the names that set knows, as the specification spells them.
var fieldNames = [...]string{
	"WARC-Type", "WARC-Target-URI", "WARC-Date", "Content-Length", "WARC-Record-ID", "WARC-Concurrent-To",
	"Content-Type", "WARC-Payload-Digest", "WARC-Truncated", "WARC-Profile", "WARC-Segment-Number",
	"WARC-Refers-To", "WARC-Refers-To-Target-URI", "WARC-Refers-To-Date",
	"WARC-Segment-Origin-ID", "WARC-Segment-Total-Length", "WARC-Block-Digest",
}

// maxLinks bounds the values of WARC-Concurrent-To that are kept after the first.
const maxLinks = 8

// set stores a field. It reports false for a second type or target, the sign of two headers run together.
func (h *Header) set(name, value []byte) bool {
	switch string(name) {
	case "WARC-Type":
		if h.Type != NoType {
			return false
		}
		h.Type, h.IsInfo = parseType(value), field.Is(value, "warcinfo")
	case "WARC-Target-URI":
		if h.Target != nil && !bytes.Equal(h.Target, unbracket(value)) {
			return false
		}
		h.Target = unbracket(value)
	case "WARC-Date":
		h.Date = value
	case "Content-Length":
		h.Length = field.Length(value)
	case "WARC-Record-ID":
		h.ID = unbracket(value)
	case "WARC-Concurrent-To":
		if h.ConcurrentTo == nil {
			h.ConcurrentTo = unbracket(value)
		} else if len(h.AlsoConcurrentTo) < maxLinks {
			h.AlsoConcurrentTo = append(h.AlsoConcurrentTo, string(unbracket(value)))
		}
	case "Content-Type":
		h.ContentType = value
	case "WARC-Payload-Digest":
		h.PayloadDigest = value
	case "WARC-Block-Digest":
		h.BlockDigest = value
	case "WARC-Truncated":
		h.Truncated = value
		if len(value) == 0 {
			h.Truncated = []byte("unspecified")
		}
	case "WARC-Profile":
		h.Profile = unbracket(value)
	case "WARC-Segment-Number":
		h.Segment = field.Length(value)
	case "WARC-Segment-Origin-ID":
		h.SegmentOrigin = unbracket(value)
	case "WARC-Segment-Total-Length":
		h.TotalLength = field.Length(value)
	case "WARC-Refers-To":
		h.RefersTo = unbracket(value)
	case "WARC-Refers-To-Target-URI":
		h.RefersToTarget = unbracket(value)
	case "WARC-Refers-To-Date":
		h.RefersToDate = value
	case "WARC-Warcinfo-ID", "WARC-IP-Address": // These common fields skip the slow search.
	default:
		for _, known := range &fieldNames {
			if field.Is(name, known) {
				return h.set([]byte(known), value)
			}
		}
	}
	return true
}

func parseType(value []byte) Type {
	switch {
	case field.Is(value, "response"):
		return Response
	case field.Is(value, "request"):
		return Request
	case field.Is(value, "metadata"), field.Is(value, "warcinfo"), field.Is(value, "continuation"):
		return Other
	case field.Is(value, "revisit"):
		return Revisit
	case field.Is(value, "resource"):
		return Resource
	case field.Is(value, "conversion"):
		return Conversion
	}
	return unknown
}
