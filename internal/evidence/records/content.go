package records

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"net/textproto"
	"regexp"
	"strconv"
	"strings"
)

// maxPayloadBytes is enough for the largest robots.txt in any coding.
const maxPayloadBytes = 8 << 20

// ReadOptions say what to do with a record's bytes.
type ReadOptions struct {
	// Copy, if set, is given the record as it is in the uncompressed file, up to the start of the next.
	// An error from it ends the reading.
	Copy io.Writer
	// KeepPayload asks for the start of the payload, for Content.Decodings.
	KeepPayload bool
}

// Content is what a record's block holds.
type Content struct {
	// Err says why the block could not be read to its end.
	Err    error
	Status int    // of a response; 0 if the block has no readable status line
	Method string // of a request
	Fields textproto.MIMEHeader
	// HeadErr says why Fields may lack some.
	HeadErr error
	// Digests is the outcome of checking those that the record states.
	Digests Digests

	size            int64 // of the block, as far as it was read
	hasStatedLength bool
	payload         []byte // still coded
	payloadErr      error  // why payload may not be what the crawler received

	trailer             []byte // the fields after the last chunk
	afterChunks         int64  // how far they start from the block's end
	digestCoversTrailer bool   // the payload's digest is of its bytes as stored
	isTrailerMasked     bool
}

// PlainContent returns the content of a file that is a robots.txt itself.
func PlainContent(body []byte) *Content { return &Content{payload: body} }

// Read reads the rest of the record, in bounded memory. It can be called once, before the reader
// moves on. It sets the record's Content.
func (r *Record) Read(options ReadOptions) {
	c := new(Content)
	r.Content = c
	copied := &stickyWriter{w: options.Copy}
	_, _ = copied.Write(r.storedHeader) // The error comes again with the next write.
	digests := newDigester(&r.Header)
	block := r.reader.block(io.MultiWriter(copied, digests.block))
	length := block.N

	message := &io.LimitedReader{R: block, N: maxHeaderBytes}
	text := &r.reader.message
	text.Reset(message)
	c.readHead(&r.Header, text)
	message.N = r.Length
	kept := &prefixWriter{}
	if options.KeepPayload {
		kept.limit = maxPayloadBytes
	}
	digests.readPayload(io.TeeReader(text, kept), c)
	endsWell, err := r.reader.readRest(block, copied)

	c.payload, c.size, c.hasStatedLength = kept.data, length-block.N, endsWell && length == r.Length
	switch {
	case kept.isCut:
		c.payloadErr = errTooLong
	case !c.hasStatedLength:
		c.payloadErr = errors.New("the record does not end at its stated length")
	case r.Get("WARC-Segment-Number") != "":
		c.payloadErr = errors.New("the record is only one segment")
	}
	if copied.err != nil {
		c.Err = copied.err
		return
	}
	c.Digests = digests.outcome()
	if err != nil {
		c.Err = damaged(err)
	}
}

var (
	statusLine  = regexp.MustCompile(`^HTTP/[\d.]+ +(\d{3})(?: |$)`)
	requestLine = regexp.MustCompile(`^([A-Za-z-]+) `)
)

// readHead reads the HTTP head, if there is one. http.ReadResponse would go by the
// Content-Length, and refuse chunks that a crawler has already joined.
func (c *Content) readHead(h *Header, block *bufio.Reader) {
	start, _ := block.Peek(len("HTTP/"))
	isFTP := strings.HasPrefix(strings.ToLower(h.Target()), "ftp:")
	head := textproto.NewReader(block)
	switch {
	case h.IsRequest():
		c.Method = strings.ToUpper(c.readFields(head, requestLine, "request"))
	case h.Type() == "resource", h.IsAnswer() && isFTP && string(start) != "HTTP/":
		c.Status = http.StatusOK
	case h.IsAnswer():
		for c.Status < http.StatusOK && c.HeadErr == nil { // Interim responses come first.
			c.Status, _ = strconv.Atoi(c.readFields(head, statusLine, "status"))
		}
	}
}

// readFields reads one head, and returns what the pattern picks from its first line.
func (c *Content) readFields(head *textproto.Reader, firstLine *regexp.Regexp, lineName string) string {
	line, _ := head.ReadLine()
	match := firstLine.FindStringSubmatch(line)
	if match == nil {
		c.HeadErr = errors.New("its " + lineName + " line is missing or malformed")
		return ""
	}
	c.Fields, c.HeadErr = head.ReadMIMEHeader()
	for name := range c.Fields {
		if strings.HasSuffix(name, " ") {
			c.HeadErr = errors.New("a field has a space before its colon")
		}
	}
	return match[1]
}

// A stickyWriter fails for good once it has failed. It discards everything if w is nil.
type stickyWriter struct {
	w   io.Writer
	err error
}

func (s *stickyWriter) Write(p []byte) (int, error) {
	if s.w != nil && s.err == nil {
		_, s.err = s.w.Write(p)
	}
	return len(p), s.err
}

// A prefixWriter keeps the first bytes that it is given.
type prefixWriter struct {
	limit int
	data  []byte
	isCut bool
}

func (w *prefixWriter) Write(p []byte) (int, error) {
	room := w.limit - len(w.data)
	w.data = append(w.data, p[:min(len(p), room)]...)
	w.isCut = w.isCut || len(p) > room
	return len(p), nil
}
