package ingest

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/robotsaudit/robotsaudit/ingest/internal/har"
	"github.com/robotsaudit/robotsaudit/ingest/internal/httpmsg"
	"github.com/robotsaudit/robotsaudit/ingest/internal/stream"
	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/problem"
)

// A harReader gives a capture for each entry of a HAR. It cannot be read in pieces, and its captures have no offsets.
type harReader struct {
	file    countingSource
	entries *har.Reader // nil once they have ended
	opts    Options
	counts  *Counts
	start   int64
	number  int // of the current entry, from 1
}

// A countingSource keeps a source's own error apart from the faults of its content.
type countingSource struct {
	source *stream.Source
	size   int64
	err    error
}

func (s *countingSource) Read(p []byte) (int, error) {
	n, err := s.source.Read(p)
	s.size += int64(n)
	if err != io.EOF { //nolint:errorlint // A failure that wraps io.EOF is not the end.
		s.err = cmp.Or(s.err, err)
	}
	return n, err
}

func openHAR(source *stream.Source, opts Options, counts *Counts) (_ input, err error) {
	r := &harReader{file: countingSource{source: source}, opts: opts, counts: counts}
	if opts.Piece.From > 0 {
		r.start, err = source.Size()
		r.file.size = r.start
		return r, err
	}
	if err := source.SeekTo(0); err != nil {
		return nil, err
	}
	text, _, err := compression.NewReader(bufio.NewReader(&r.file), opts.limits())
	if err != nil {
		return nil, err
	}
	r.entries = har.NewReader(text)
	return r, nil
}

func (r *harReader) span() (start, end int64) { return r.start, r.file.size }

func (r *harReader) close() error { return nil }

func (r *harReader) next() (*Capture, error) {
	for r.entries != nil {
		entry, err := r.entries.Next()
		r.number++
		if err != nil {
			return nil, r.failure(entry, err)
		}
		r.counts.Records++
		if isWebTarget([]byte(entry.Request.URL)) {
			return r.readEntry(entry), nil
		}
		r.counts.OtherTargets++
	}
	return nil, io.EOF
}

// failure returns what Next should, after err. JSON cannot be picked up again after a syntax error.
func (r *harReader) failure(entry *har.Entry, err error) error {
	damage := &Damage{File: r.opts.Name, Offset: -1, Code: problem.BadHAR, Lost: true}
	if entry != nil && isWebTarget([]byte(entry.Request.URL)) {
		damage.Suspect = r.requestOf(entry)
		damage.Suspect.Type = Response
	}
	if errors.Is(err, har.ErrBadEntry) {
		damage.Detail = fmt.Sprintf("entry %d is lost: %v", r.number, err)
		return damage
	}
	r.entries = nil
	_, _ = io.Copy(io.Discard, &r.file) // This finds the end of the span. The source keeps any error.
	switch {
	case r.file.err != nil:
		return r.file.err
	case errors.Is(err, io.EOF):
		return io.EOF
	case errors.Is(err, io.ErrUnexpectedEOF):
		damage.Code = problem.Truncated
		damage.Detail = fmt.Sprintf("the HAR is cut short after %d entries; whatever followed is lost", r.number-1)
	default:
		damage.Detail = fmt.Sprintf("the HAR cannot be read after %d entries; the rest is lost: %v", r.number-1, err)
	}
	return damage
}

// requestOf returns the capture that an entry is if it has no response.
func (r *harReader) requestOf(entry *har.Entry) *Capture {
	request := &entry.Request
	c := &Capture{
		Type: Request, Log: BrowserLog, URL: request.URL, File: r.opts.Name, Offset: -1, Length: -1,
		Method: strings.ToUpper(request.Method), Referrer: request.Headers.Get("Referer"),
		UserAgent: request.Headers.Get("User-Agent"),
	}
	// A browser lists only some fields of a request that failed or was answered from its cache.
	// So a missing User-Agent does not show that none was sent.
	c.HasRequest = c.UserAgent != ""
	c.setTime([]byte(entry.StartedDateTime))
	if r.entries.Creator != "" {
		c.Info = shareInfo(ArchiveInfo{Software: r.entries.Creator})
	}
	return c
}

func (r *harReader) readEntry(entry *har.Entry) *Capture {
	c, response := r.requestOf(entry), &entry.Response
	if entry.WasWithheld() {
		c.Type, c.NotSent = Listed, true // Whatever answered it supplies no robots.txt.
		return c
	}
	c.NotSent = entry.WasCached()
	if !response.IsAnswered() {
		return c
	}
	rawHead := response.Head()
	var head httpmsg.Head
	head.Parse(rawHead)
	c.Type, c.Status, c.CacheMaxAge = Response, head.Status, httpmsg.MaxAge(head.CacheControl)
	c.Location = cmp.Or(string(head.Location), response.RedirectURL)
	c.ContentType = cmp.Or(string(head.ContentType), response.Content.MimeType)
	body, err := response.Body(r.opts.besideHAR)
	switch {
	case c.Status/100 != 2 || err == nil:
	case errors.Is(err, har.ErrBodyCut):
		c.BodyFault = BodyCut
	default:
		c.BodyFault = BodyUndecodable
	}
	if r.opts.Keep != nil {
		c.Kept = r.opts.Keep(c, rawHead, bytes.NewReader(body))
	}
	return c
}
