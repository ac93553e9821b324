package record

import (
	"bytes"
	"io"
	"net/http"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/ingest"
)

// BodyLimit is how much of a robots.txt counts in the dialect that reads most of it. One
// byte more is kept, which tells whether the limit cuts a line.
var BodyLimit = robots.RFC9309.SizeLimit()

// ReadBody reads as much of a payload as is kept. The reader notes any fault in the capture.
func ReadBody(payload io.Reader) []byte { return ReadBodyInto(new(bytes.Buffer), payload) }

// ReadBodyInto is ReadBody with an empty buffer to hold the body, which is never nil.
func ReadBodyInto(buffer *bytes.Buffer, payload io.Reader) []byte {
	_, _ = buffer.ReadFrom(io.LimitReader(payload, int64(BodyLimit)+1))
	return buffer.Bytes()
}

// An Exchange is a capture with all that is needed to follow it as part of a fetch.
type Exchange struct {
	Capture
	// Unread says that only the Capture is known: the rest needs the record read again.
	Unread bool

	Location      string
	ContentType   string
	PayloadDigest string
	CacheMaxAge   time.Duration
	RefersTo      Hash
	RefersToURL   string
	RefersToTime  time.Time

	// Fault is of the record as a whole, and BodyFault matters only where the body does.
	Fault, BodyFault analyze.Fault
	HasBody          bool
	// BodyApart says that Body was left out, and is in the same record of the robots stream.
	BodyApart bool
	Body      []byte
}

var bodyFaults = [...]analyze.Fault{
	ingest.BodyCut:         analyze.FaultCut,
	ingest.BodyInterrupted: analyze.FaultInterrupted,
	ingest.BodyUndecodable: analyze.FaultUndecodable,
	ingest.RecordAltered:   "", // It is a fault of the whole record.
}

// ExchangeOf returns the exchange of a capture. body is from ReadBody, or nil if it was not read.
func ExchangeOf(kept Capture, c *ingest.Capture, body []byte) Exchange {
	e := Exchange{
		Capture: kept, Location: c.Location, ContentType: c.ContentType, PayloadDigest: c.PayloadDigest,
		RefersTo: HashOf(c.RefersTo), RefersToURL: c.RefersToURL, RefersToTime: c.RefersToTime,
		CacheMaxAge: c.CacheMaxAge,
		BodyFault:   bodyFaults[c.BodyFault], HasBody: body != nil, Body: body,
	}
	e.Statements = nil
	if c.BodyFault == ingest.RecordAltered {
		e.Fault = analyze.FaultAltered
	}
	if e.BodyFault != "" && len(body) >= BodyLimit {
		// All that counts is here. But a crawler that stops just at the limit leaves
		// no byte to show that the last line is cut, so that line goes now.
		e.BodyFault = ""
		if len(body) == BodyLimit {
			e.Body = body[:bytes.LastIndexAny(body, "\r\n")+1]
		}
	}
	return e
}

// HasRules reports whether a response with that status carries a robots.txt.
func HasRules(status int) bool { return status/100 == 2 && status != http.StatusPartialContent }

// IsRedirect reports whether the exchange sends the crawler elsewhere.
func (e *Exchange) IsRedirect() bool {
	return e.Status/100 == 3 && e.Status != http.StatusNotModified && e.Location != "" && e.Fault == ""
}

// NeedsOriginal reports whether the exchange is a revisit whose answer lies in another record.
func (e *Exchange) NeedsOriginal() bool {
	needsBody := e.Status == 0 || e.Status == http.StatusNotModified || HasRules(e.Status)
	return e.Type == ingest.Revisit && e.Fault == "" && needsBody
}

// IsFinal reports whether a fetch that reaches the exchange ends there.
func (e *Exchange) IsFinal() bool { return !e.IsRedirect() && !e.NeedsOriginal() }

// Append appends the exchange as a record. The body comes first, since all that follows is copied when it is read.
func (e *Exchange) Append(to Encoder) Encoder {
	to = e.appendFields(append(to, byte(KindExchange)).Bytes(e.Body), Key{}).Flags(e.Unread, e.HasBody)
	to = to.Text(e.Location).Text(e.ContentType).Text(e.PayloadDigest).Int(int64(e.CacheMaxAge))
	to = to.Uint(uint64(e.RefersTo)).Text(e.RefersToURL).time(e.RefersToTime)
	return to.Text(string(e.Fault)).Text(string(e.BodyFault)).Flags(e.BodyApart)
}

// WithoutBody returns the record of an exchange with its body apart. It overwrites value.
func WithoutBody(value []byte) []byte {
	rest := NewDecoder(value[1:])
	if len(rest.Bytes()) == 0 {
		return value
	}
	const headSize = 2 // of the kind and an empty body
	value = value[len(value)-len(rest.Rest())-headSize:]
	value[0], value[1] = byte(KindExchange), 0
	return Encoder(value[:len(value)-1]).Flags(true) // BodyApart comes last.
}

// DecodeWhole reads a record into e, which may be the last exchange, whose strings it reuses. Body is part of value.
func (e *Exchange) DecodeWhole(value []byte) {
	d := textDecoder{Decoder: NewDecoder(value[1:])}
	e.Body = d.Bytes()
	d.capture(&e.Capture, Key{})
	d.Flags(&e.Unread, &e.HasBody)
	e.Location, e.ContentType, e.PayloadDigest = d.Text(), d.textLike(e.ContentType), d.Text()
	e.CacheMaxAge = time.Duration(d.Int())
	e.RefersTo, e.RefersToURL, e.RefersToTime = Hash(d.Uint()), d.Text(), d.time()
	e.Fault, e.BodyFault = analyze.Fault(d.Text()), analyze.Fault(d.Text())
	d.Flags(&e.BodyApart)
}
