package ingest

import (
	"bytes"
	"cmp"
	"net/http"
	"strings"

	"github.com/robotsaudit/robotsaudit/ingest/internal/field"
	"github.com/robotsaudit/robotsaudit/ingest/internal/httpmsg"
	"github.com/robotsaudit/robotsaudit/ingest/internal/record"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

var recordTypes = [...]RecordType{
	record.NoType:     Response,
	record.Response:   Response,
	record.Revisit:    Revisit,
	record.Resource:   Resource,
	record.Conversion: Conversion,
	record.Request:    Request,
}

// readCapture queues the capture of a record that is no request, and lets Keep read its payload.
func (a *archive) readCapture(h *record.Header) (*entry, messageCheck) {
	e := a.queue.push(captureEntry, a.group)
	c := &e.Capture
	*c = Capture{Type: recordTypes[h.Type], File: a.opts.Name, Info: a.info}
	c.setTime(h.Date)
	c.BodyFault = statedTruncation(h)
	a.digest.Reset(h)
	if h.Type == record.Revisit {
		date, _ := timetext.ParseDate(string(h.RefersToDate)) // An error leaves the zero time.
		c.RefersToTime = date.Instant()
		c.NotModified = bytes.HasSuffix(h.Profile, []byte("server-not-modified"))
	}

	// All the strings share one allocation. Those of the header are copied first, because reading
	// the block overwrites it.
	var ends [7]int
	text := a.text[:0]
	for i, value := range [...][]byte{h.Target, h.ID, h.ConcurrentTo, h.RefersTo, h.RefersToTarget} {
		text = append(text, value...)
		ends[i] = len(text)
	}
	text = record.AppendDigest(text, h.PayloadDigest)
	ends[5] = len(text)
	text = append(text, h.ContentType...)
	isFTP := isWebTarget(h.Target) && h.Target[0]|0x20 == 'f'

	e.alsoConcurrentTo = h.AlsoConcurrentTo
	if h.Segment != 0 && c.Type != Revisit && !a.records.JoinSegments(text[ends[0]:ends[1]]) {
		c.BodyFault = cmp.Or(c.BodyFault, BodyCut)
	}

	check := a.readHead(c, isFTP)
	if a.head.Size > 0 || c.Type == Revisit || c.Type == Response && !isFTP && a.format == record.WARC {
		text = append(text[:ends[5]], a.head.ContentType...)
	}
	ends[6] = len(text)
	a.text = append(text, a.head.Location...)
	all := string(a.text)
	c.URL, c.ID, c.ConcurrentTo = all[:ends[0]], all[ends[0]:ends[1]], all[ends[1]:ends[2]]
	c.RefersTo, c.RefersToURL, c.PayloadDigest = all[ends[2]:ends[3]], all[ends[3]:ends[4]], all[ends[4]:ends[5]]
	c.ContentType, c.Location = all[ends[5]:ends[6]], all[ends[6]:]

	a.queue.heldBytes += len(all)
	a.isHashing = false
	if c.Type == Conversion {
		return e, check
	}
	check.isRobots = isRobotsURL(c.URL)
	if check.isRobots {
		a.startHashing()
	}
	if a.opts.Keep != nil {
		a.keep(c, &check)
	}
	return e, check
}

func (c *Capture) setTime(date []byte) {
	t, err := timetext.ParseDate(string(date))
	c.Time, c.TimePrecision, c.BadTime = t.Instant(), t.Precision, err != nil
}

// statedTruncation returns the fault that WARC-Truncated states. It ignores the field in a revisit,
// because Heritrix marks every revisit as truncated.
func statedTruncation(h *record.Header) BodyFault {
	switch {
	case h.Type == record.Revisit:
		return 0
	case field.Is(h.Truncated, "time"), field.Is(h.Truncated, "disconnect"):
		return BodyInterrupted
	case len(h.Truncated) > 0:
		return BodyCut
	}
	return 0
}

// readHead consumes the block's HTTP head, if it has one, and sets c's status.
func (a *archive) readHead(c *Capture, isFTP bool) (check messageCheck) {
	a.head, a.rawHead = httpmsg.Head{}, a.rawHead[:0]
	check = messageCheck{bodySize: -1}
	if c.Type == Resource {
		c.Status = http.StatusOK
	}
	if c.Type == Resource || c.Type == Conversion {
		return check
	}
	data := a.records.Peek(1)
	for want := 0; ; {
		// The loop peeks one byte past the head, so that a block that ends with the head has had its end checked.
		done := a.head.Parse(data[:min(len(data), httpmsg.MaxHeadSize)])
		if done && len(data) > a.head.Start+a.head.Size || len(data) < want || len(data) > httpmsg.MaxHeadSize {
			break
		}
		want = min(2*len(data), httpmsg.MaxHeadSize) + 1
		data = a.records.Peek(want)
	}
	size := a.head.Start + a.head.Size
	a.rawHead = append(a.rawHead, data[:size]...)
	a.records.Discard(size)
	c.Status, c.CacheMaxAge = a.head.Status, httpmsg.MaxAge(a.head.CacheControl)
	switch {
	case size == 0 && isFTP && c.Type == Response:
		c.Status = http.StatusOK
	case size == 0 || a.head.Ended || c.Type == Revisit:
	case size == httpmsg.MaxHeadSize:
		c.BodyFault, check.headTooLong = BodyUndecodable, true
	case c.Status/100 == 2 && c.BodyFault == 0:
		c.BodyFault = BodyCut
	}
	check.headSize = int64(size)
	if n := a.head.ContentLength; n >= 0 && size > 0 && c.Type != Revisit {
		check.bodySize = n
		// A repair cannot tell line ends that close the body from those that close the record.
		// The HTTP Content-Length can.
		left, confidence := a.records.Left()
		if confidence == record.Likely && left > n && left-n <= int64(len("\r\n\r\n")) {
			a.records.Shorten(int(left - n))
		}
	}
	return check
}

func isRobotsURL(raw string) bool {
	if !strings.Contains(raw, weburl.RobotsPath) { // This spares nearly every page the parsing.
		return false
	}
	u, ok := weburl.Parse(raw)
	return ok && u.IsRobots()
}
