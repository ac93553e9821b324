package ingest

import (
	"net/http"
	"strings"

	"github.com/robotsaudit/robotsaudit/ingest/internal/httpmsg"
	"github.com/robotsaudit/robotsaudit/ingest/internal/record"
)

// A request is the fields of a request record, end to end in a buffer that its slot in the queue reuses.
type request struct {
	text []byte
	ends [7]int
}

func (q *request) target() []byte       { return q.text[:q.ends[0]] }
func (q *request) id() []byte           { return q.text[q.ends[0]:q.ends[1]] }
func (q *request) concurrentTo() []byte { return q.text[q.ends[1]:q.ends[2]] }
func (q *request) date() []byte         { return q.text[q.ends[2]:q.ends[3]] }
func (q *request) method() []byte       { return q.text[q.ends[3]:q.ends[4]] }
func (q *request) userAgent() []byte    { return q.text[q.ends[4]:q.ends[5]] }
func (q *request) referrer() []byte     { return q.text[q.ends[5]:q.ends[6]] }

// setFields copies values into the fields from number first on.
func (q *request) setFields(first int, values ...[]byte) {
	for i, value := range values {
		q.text = append(q.text, value...)
		q.ends[first+i] = len(q.text)
	}
}

// readRequest queues a request. Nearly all are paired and never returned, so its strings are not made yet.
func (a *archive) readRequest(h *record.Header) *entry {
	e := a.queue.push(requestEntry, a.group)
	q := &e.request
	q.text, e.alsoConcurrentTo, e.Info = q.text[:0], h.AlsoConcurrentTo, a.info
	q.setFields(0, h.Target, h.ID, h.ConcurrentTo, h.Date)
	var head httpmsg.Request
	if isWebTarget(h.Target) {
		head = a.readRequestHead()
	}
	q.setFields(4, head.Method, clip(head.UserAgent, maxUserAgentSize), clip(head.Referrer, maxReferrerSize))
	a.queue.heldBytes += len(q.text)
	return e
}

func (a *archive) readRequestHead() (head httpmsg.Request) {
	data := a.records.Peek(1)
	for want := 0; ; {
		done := head.Parse(clip(data, httpmsg.MaxHeadSize))
		if done || len(data) < want || len(data) >= httpmsg.MaxHeadSize {
			return head
		}
		want = min(2*len(data)+1, httpmsg.MaxHeadSize)
		data = a.records.Peek(want)
	}
}

func clip(data []byte, size int) []byte { return data[:min(len(data), size)] }

// fillRequestCapture fills in the capture of a request that has no response.
func (a *archive) fillRequestCapture(e *entry) {
	q := &e.request
	all := string(q.text[:q.ends[2]])
	e.Capture = Capture{
		Type: Request, URL: all[:q.ends[0]], ID: all[q.ends[0]:q.ends[1]], ConcurrentTo: all[q.ends[1]:],
		File: a.opts.Name, Offset: e.Offset, Length: e.Length, Info: e.Info,
	}
	e.setTime(q.date())
	a.setRequestFields(&e.Capture, q)
}

// setRequestFields tells c how q was made. A record that holds no HTTP request tells nothing.
func (a *archive) setRequestFields(c *Capture, q *request) {
	if a.userAgent != string(q.userAgent()) {
		a.userAgent = string(q.userAgent())
	}
	c.UserAgent, c.Referrer, c.Method = a.userAgent, string(q.referrer()), http.MethodGet
	if string(q.method()) != http.MethodGet {
		c.Method = strings.ToUpper(string(q.method()))
	}
	c.HasRequest = c.Method != "" || c.UserAgent != ""
}

const (
	maxUserAgentSize = 4 << 10
	maxReferrerSize  = 64 << 10
)
