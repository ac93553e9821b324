package records

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/slyrz/warc"

	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// maxHeaderBytes bounds a record's header, and its HTTP head, as an audit does.
const maxHeaderBytes = 1 << 20

var errTooLong = errors.New("it is too long")

// A format is WARC or ARC.
type format int

const (
	warcFormat format = iota
	arcFormat
)

var (
	warcStart = regexp.MustCompile(`^WARC/\d+\.\d+[ \t]*\r?\n`)
	// arcHeader matches the target, the date and the length, in either version of the format. A target
	// may hold spaces, so it is taken to end at the first word that a date follows.
	arcHeader = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*:[^\n]*?) \S+ (\d{8,18}) (?:[^\n]* )?(\d+) *\r?\n`)
)

// starts reports whether data starts with a record.
func (f format) starts(data []byte) bool {
	if f == arcFormat {
		return arcHeader.Match(data[:bytes.IndexByte(data, '\n')+1])
	}
	return warcStart.Match(data[:min(len(data), 32)])
}

// isEnd reports whether text is just what should lie between a block and the next record.
func (f format) isEnd(text string) bool {
	if f == arcFormat {
		return text == "\n" || text == "" || text == "\n\n"
	}
	return text == "\r\n\r\n" || text == "\n\n"
}

// A Header is what a record says of itself. That of an ARC record is given in the terms of WARC.
type Header struct {
	IsARC bool
	// Err says why the header could not be read. The record then has no block.
	Err error
	// Misread says that the header has something that the library is known to get wrong.
	Misread bool
	Length  int64 // of the block, as stated

	fields warc.Header
	links  []string // every WARC-Concurrent-To, of which the library keeps only the last

	recordType, target, id string
}

func (h *Header) noteCommonFields() {
	h.recordType = strings.ToLower(h.Get("warc-type"))
	h.target = strings.TrimSpace(weburl.Unbracket(h.Get("warc-target-uri")))
	h.id = weburl.Unbracket(h.Get("warc-record-id"))
}

// Get returns the value of a field.
func (h *Header) Get(name string) string { return h.fields.Get(name) }

// Type returns the WARC-Type, in lower case.
func (h *Header) Type() string { return h.recordType }

// Target returns the WARC-Target-URI, without angle brackets.
func (h *Header) Target() string { return h.target }

var dateLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly,
}

// Time returns the WARC-Date, or the zero time if that cannot be read.
func (h *Header) Time() time.Time {
	for _, layout := range dateLayouts {
		if at, err := time.Parse(layout, h.Get("WARC-Date")); err == nil {
			return at.UTC()
		}
	}
	return time.Time{}
}

// IsRequest reports whether the record is a request.
func (h *Header) IsRequest() bool { return h.Type() == "request" }

// IsAnswer reports whether the record is of a type that answers a request.
func (h *Header) IsAnswer() bool {
	recordType := h.Type()
	return recordType == "response" || recordType == "revisit" || recordType == "resource" || recordType == ""
}

// IsWebRecord reports whether the record is a capture or a request, with an http, https or ftp target.
func (h *Header) IsWebRecord() bool {
	scheme, _, _ := strings.Cut(strings.ToLower(h.Target()), ":")
	isWeb := scheme == "https" || scheme == "http" || scheme == "ftp"
	return isWeb && (h.IsAnswer() || h.IsRequest() || h.Type() == "conversion")
}

// OriginalDigest returns the DigestKey of the payload, or "" if the record does not hold that whole.
func (h *Header) OriginalDigest() string {
	if !h.IsAnswer() || h.Type() == "revisit" || h.Get("WARC-Truncated") != "" {
		return ""
	}
	return DigestKey(h.Get(payloadDigest))
}

// names reports whether WARC-Concurrent-To names the other record.
func (h *Header) names(other *Header) bool {
	return other.id != "" && slices.Contains(h.links, other.id)
}

// A headerParser gives the library one header at a time. It keeps the library's reader, whose buffers
// are ten times the size of a header.
type headerParser struct {
	input   bytes.Buffer
	library *warc.Reader
}

// read consumes the header that text starts with, and returns its bytes too.
func (p *headerParser) read(f format, text *buffer) (Header, []byte) {
	stored := make([]byte, 0, 512)
	for {
		line, _ := text.ReadSlice('\n')
		stored = append(stored, line...)
		switch {
		case f == arcFormat:
			return parseARC(stored), stored
		case len(line) == 0, bytes.HasSuffix(stored, []byte("\n\r\n")), bytes.HasSuffix(stored, []byte("\n\n")):
			return p.parseWARC(stored), stored
		case len(stored) > maxHeaderBytes:
			return Header{Err: errTooLong}, stored
		}
	}
}

func (p *headerParser) parseWARC(stored []byte) (h Header) {
	p.input.Reset()
	if p.library != nil { // It expects the end of the last record first.
		p.input.WriteString("\r\n\r\n")
	}
	p.input.Write(stored)
	if p.library == nil {
		if p.library, h.Err = warc.NewReaderMode(&p.input, warc.SequentialMode); h.Err != nil {
			return h
		}
	}
	record, err := p.library.ReadRecord()
	if err != nil {
		p.library = nil
		return Header{Err: err}
	}
	record.Content = strings.NewReader("") // The library is given no block, and must not skip one.
	h.fields = record.Header
	h.Length, _ = strconv.ParseInt(h.Get("Content-Length"), 10, 64) // The library has read it as a number.
	h.Length = max(h.Length, 0)

	// The library silently drops a folded line, and takes the last of a repeated field.
	seen := map[string]bool{}
	for line := range strings.Lines(strings.TrimSpace(string(stored))) {
		name, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), ":")
		name = strings.ToLower(name)
		h.Misread = h.Misread || seen[name] || name != strings.TrimSpace(name)
		seen[name] = name != "warc-concurrent-to" && name != "warc-protocol" // These may repeat.
		if name == "warc-concurrent-to" {
			h.links = append(h.links, weburl.Unbracket(strings.TrimSpace(value)))
		}
	}
	return h
}

func parseARC(line []byte) Header {
	match := arcHeader.FindStringSubmatch(string(line))
	target, date := match[1], match[2]
	h := Header{IsARC: true, fields: warc.Header{"warc-type": "response", "warc-target-uri": target, "warc-date": date}}
	if strings.HasPrefix(target, "filedesc:") {
		h.fields.Set("WARC-Type", "warcinfo")
	}
	const layout = "20060102150405"
	digits := min(len(date), len(layout))
	if at, err := time.Parse(layout[:digits], date[:digits]); err == nil {
		h.fields.Set("WARC-Date", at.Format(time.RFC3339))
	}
	length, err := strconv.ParseInt(match[3], 10, 64)
	if err != nil {
		return Header{IsARC: true, Err: fmt.Errorf("its length: %w", err)}
	}
	h.Length = length
	return h
}
