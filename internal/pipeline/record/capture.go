package record

import (
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// A Hash stands for a record's ID or digest, which would double a run's size. 0 is none.
type Hash uint64

// HashOf returns the hash of an ID or digest.
func HashOf(s string) Hash {
	if s == "" {
		return 0
	}
	return Hash(xxhash.Sum64String(s) | 1)
}

// An Identity tells a capture from all others of a plan. It depends on how the
// input was cut into pieces, so nothing in the output may.
type Identity struct {
	Input   int
	Piece   int
	Ordinal int64 // among the piece's captures
}

// Identity appends an identity.
func (e Encoder) Identity(id Identity) Encoder {
	return e.Uint(uint64(id.Input)).Uint(uint64(id.Piece)).Uint(uint64(id.Ordinal))
}

// Identity reads an identity.
func (d *Decoder) Identity() Identity {
	return Identity{int(d.Uint()), int(d.Uint()), int64(d.Uint())}
}

// A Capture is what is kept of every capture. A row of a table mostly has only the first of its fields, and
// each of the parts after those takes no room in a record, and no time, unless something in it is set.
type Capture struct {
	Identity
	Type          ingest.RecordType
	URL           string
	Path          string // with the query; empty if the URL cannot be read
	Time          time.Time
	TimePrecision time.Duration
	BadTime       bool
	Status        int

	Request
	Archived
	Statements []analyze.Statement
}

// Archived is what is known of a capture's record in an archive, and of its response beyond the status.
type Archived struct {
	Redirect string // the absolute URL that the response redirects to
	// File is empty when it is the input's name.
	File           string
	Offset, Length report.Optional[int64]

	ID, ConcurrentTo, Digest Hash

	Cut            bool // its body is known not to be whole
	Altered        bool // the scan found that it does not match its digest
	NotModified    bool
	AtFileEdge     bool
	RetriesDropped bool // it is from Common Crawl
	HasExchange    bool // it is in the robots stream too
}

var (
	noRequest   Request
	notArchived Archived
)

var recordTypes = []ingest.RecordType{
	ingest.Listed, ingest.Response, ingest.Revisit, ingest.Resource, ingest.Conversion, ingest.Request,
}

// Keep sets what is kept of a capture that was read from the input of that name, but for its Request.
// It returns the capture's origin, which is zero if the URL cannot be read.
func (c *Capture) Keep(read *ingest.Capture, id Identity, inputName string, urls *weburl.Parser) weburl.Origin {
	u, _ := urls.Parse(read.URL)
	c.Identity, c.Type, c.URL, c.Path, c.Status = id, read.Type, read.URL, u.Path, read.Status
	c.Time, c.TimePrecision, c.BadTime = read.Time, read.TimePrecision, read.BadTime
	c.Offset, c.Length = Known(read.Offset), Known(read.Length)
	c.ID, c.ConcurrentTo, c.Digest = HashOf(read.ID), HashOf(read.ConcurrentTo), HashOf(read.PayloadDigest)
	c.Cut, c.Altered = read.BodyFault != 0, read.BodyFault == ingest.RecordAltered
	c.NotModified, c.AtFileEdge = read.NotModified, read.AtFileEdge
	c.RetriesDropped = read.Info != nil && strings.HasPrefix(read.Info.IsPartOf, "CC-")
	if read.Status/100 == 3 && read.Location != "" && u.Host != "" {
		if target, ok := u.Resolve(read.Location); ok {
			c.Redirect = target.String()
		}
	}
	if read.File != inputName {
		c.File = read.File
	}
	return u.Origin
}

// Known returns an offset or length, which is null if negative.
func Known(n int64) report.Optional[int64] {
	return report.Optional[int64]{Value: max(n, 0), Valid: n >= 0}
}

// CanBeHop reports whether the capture can be part of a fetch. It must be
// an exchange with a server, rather than a mention of one, and a GET.
func (c *Capture) CanBeHop() bool {
	return c.Type != ingest.Listed && c.Type != ingest.Conversion && c.IsGet()
}

// InputKind returns the kind of file that the capture is from.
func (c *Capture) InputKind() analyze.InputKind {
	switch {
	case c.Log == ingest.ServerLog:
		return analyze.InputServerLog
	case c.Log == ingest.CrawlerLog:
		return analyze.InputCrawlLog
	case c.Log == ingest.BrowserLog:
		return analyze.InputHAR
	case c.Type == ingest.Listed:
		return analyze.InputTable
	}
	return analyze.InputArchive
}

// IsRobots reports whether the capture is of exactly /robots.txt.
func (c *Capture) IsRobots() bool { return c.Path == weburl.RobotsPath }

// A Key is what a record's place in its run tells, and its value need not repeat.
// The zero Key tells nothing.
type Key struct {
	Origin string
	Order  uint64
}

// Append appends the capture as a record with that key.
func (c *Capture) Append(e Encoder, key Key) Encoder {
	return c.appendFields(append(e, byte(KindCapture)), key)
}

// Decode reads a record into c: that of a capture, or the capture in that of an exchange.
func (c *Capture) Decode(value []byte, key Key) { new(CaptureDecoder).Decode(c, value, key) }

// A CaptureDecoder decodes a series of captures, and lets the strings of a few share an allocation.
type CaptureDecoder struct{ text textDecoder }

// Decode is [Capture.Decode].
func (d *CaptureDecoder) Decode(c *Capture, value []byte, key Key) {
	d.text.Decoder = NewDecoder(value[1:])
	if KindOf(value) == KindExchange {
		d.text.Bytes() // This skips the body.
	}
	d.text.capture(c, key)
}

// appendFields leaves out the time and the start of the URL where the key gives them. The path is the
// first string, so that it directly follows the origin when the decoder joins that and the record.
func (c *Capture) appendFields(e Encoder, key Key) Encoder {
	rest, startsWithOrigin := strings.CutPrefix(c.URL, key.Origin)
	ownURL := key.Origin == "" || !startsWithOrigin || rest != c.Path
	ownTime := key.Order == 0 || OrderOf(c.Time) != key.Order
	hasRequest, isArchived, hasStatements := c.Request != noRequest, c.Archived != notArchived, c.Statements != nil
	e = e.Flags(ownURL, ownTime, hasRequest, isArchived, hasStatements, c.BadTime).Text(c.Path)
	e = e.Uint(uint64(slices.Index(recordTypes, c.Type))).Uint(uint64(c.TimePrecision)).Int(int64(c.Status))
	if ownURL {
		e = e.Text(c.URL)
	}
	if ownTime {
		e = e.time(c.Time)
	}
	if hasRequest {
		e = e.request(&c.Request)
	}
	if isArchived {
		e = e.archived(&c.Archived)
	}
	if hasStatements {
		e = e.statements(c.Statements)
	}
	return e.Identity(c.Identity)
}

func (d *textDecoder) capture(c *Capture, key Key) {
	var ownURL, ownTime, hasRequest, isArchived, hasStatements bool
	d.Flags(&ownURL, &ownTime, &hasRequest, &isArchived, &hasStatements, &c.BadTime)
	pathSize := int(d.Uint())
	c.URL = d.copyAfter(key.Origin)[:len(key.Origin)+pathSize]
	c.Path = c.URL[len(key.Origin):]
	d.at += pathSize
	c.Type, c.TimePrecision, c.Status = recordTypes[d.Uint()], time.Duration(d.Uint()), int(d.Int())
	c.Time, c.Statements = timeOf(key.Order), nil
	c.Request = Request{}
	c.Archived = Archived{}
	if ownURL {
		c.URL = d.Text()
	}
	if ownTime {
		c.Time = d.time()
	}
	if hasRequest {
		d.request(&c.Request)
	}
	if isArchived {
		d.archived(&c.Archived)
	}
	if hasStatements {
		c.Statements = d.statements()
	}
	c.Identity = d.Identity()
}

func (e Encoder) archived(a *Archived) Encoder {
	e = e.Flags(a.HasExchange, a.Cut, a.Altered, a.NotModified, a.AtFileEdge, a.RetriesDropped)
	e = e.Text(a.Redirect).Text(a.File).optional(a.Offset).optional(a.Length)
	return e.hash(a.ID).hash(a.Digest).hash(a.ConcurrentTo)
}

func (d *textDecoder) archived(a *Archived) {
	d.Flags(&a.HasExchange, &a.Cut, &a.Altered, &a.NotModified, &a.AtFileEdge, &a.RetriesDropped)
	a.Redirect, a.File, a.Offset, a.Length = d.Text(), d.Text(), d.optional(), d.optional()
	a.ID, a.Digest, a.ConcurrentTo = d.hash(), d.hash(), d.hash()
}

func (e Encoder) statements(list []analyze.Statement) Encoder {
	e = e.Uint(uint64(len(list)))
	for _, s := range list {
		e = e.Text(s.Source).Text(s.Agent).Text(s.Key).Text(s.Value)
	}
	return e
}

func (d *Decoder) statements() (list []analyze.Statement) {
	for range d.Uint() {
		list = append(list, analyze.Statement{Source: d.Text(), Agent: d.Text(), Key: d.Text(), Value: d.Text()})
	}
	return list
}
