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

// A Capture is what is kept of every capture.
type Capture struct {
	Identity
	Request
	Type          ingest.RecordType
	URL           string
	Path          string // with the query; empty if the URL cannot be read
	Time          time.Time
	TimePrecision time.Duration
	Status        int
	Redirect      string // the absolute URL that the response redirects to
	// File is empty when it is the input's name.
	File           string
	Offset, Length report.Optional[int64]

	BadTime        bool
	Cut            bool // its body is known not to be whole
	Altered        bool // the scan found that it does not match its digest
	NotModified    bool
	AtFileEdge     bool
	RetriesDropped bool // it is from Common Crawl
	HasExchange    bool // it is in the robots stream too

	ID, ConcurrentTo, Digest Hash
	Statements               []analyze.Statement
}

var recordTypes = []ingest.RecordType{
	ingest.Listed, ingest.Response, ingest.Revisit, ingest.Resource, ingest.Conversion, ingest.Request,
}

// CaptureOf returns what is kept of a capture read from the input of that name, without its Request,
// and its origin, which is zero if the URL cannot be read.
func CaptureOf(c *ingest.Capture, id Identity, inputName string) (Capture, weburl.Origin) {
	u, _ := weburl.Parse(c.URL)
	kept := Capture{
		Identity: id, Type: c.Type, URL: c.URL, Path: u.Path,
		Time: c.Time, TimePrecision: c.TimePrecision, Status: c.Status,
		Offset: Known(c.Offset), Length: Known(c.Length),
		BadTime: c.BadTime, Cut: c.BodyFault != 0, NotModified: c.NotModified, AtFileEdge: c.AtFileEdge,
		ID: HashOf(c.ID), ConcurrentTo: HashOf(c.ConcurrentTo), Digest: HashOf(c.PayloadDigest),
	}
	kept.Altered = c.BodyFault == ingest.RecordAltered
	kept.RetriesDropped = c.Info != nil && strings.HasPrefix(c.Info.IsPartOf, "CC-")
	if c.Status/100 == 3 && c.Location != "" && u.Host != "" {
		if target, ok := u.Resolve(c.Location); ok {
			kept.Redirect = target.String()
		}
	}
	if c.File != inputName {
		kept.File = c.File
	}
	return kept, u.Origin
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

// Decode reads a record into c. It may be given the last capture, whose strings it reuses.
func (c *Capture) Decode(value []byte, key Key) {
	d := Decoder(value[1:])
	c.decodeFields(&d, key)
}

// appendFields leaves out the time and the start of the URL where the key gives them.
func (c *Capture) appendFields(e Encoder, key Key) Encoder {
	rest, startsWithOrigin := strings.CutPrefix(c.URL, key.Origin)
	plainURL := key.Origin != "" && startsWithOrigin && rest == c.Path
	ownTime := key.Order == 0 || OrderOf(c.Time) != key.Order
	hasRequest := c.Request != Request{}
	e = e.Flags(plainURL, ownTime, c.ID != 0, c.Digest != 0, c.ConcurrentTo != 0, hasRequest, c.Redirect != "",
		c.HasExchange, c.BadTime, c.NotModified, c.AtFileEdge, c.Cut, c.RetriesDropped, c.Altered)
	if hasRequest {
		e = e.request(&c.Request)
	}
	if c.Redirect != "" {
		e = e.Text(c.Redirect)
	}
	e = e.Uint(uint64(slices.Index(recordTypes, c.Type)))
	e = e.Uint(uint64(c.TimePrecision)).Int(int64(c.Status)).Text(c.File)
	e = e.statements(c.Statements).Identity(c.Identity).optional(c.Offset).optional(c.Length)
	e = e.hash(c.ID).hash(c.Digest).hash(c.ConcurrentTo)
	if ownTime {
		e = e.time(c.Time)
	}
	if !plainURL {
		e = e.Text(c.URL)
	}
	return e.Text(c.Path)
}

func (c *Capture) decodeFields(d *Decoder, key Key) {
	var plainURL, ownTime, hasID, hasDigest, hasConcurrentTo, hasRequest, hasRedirect bool
	d.Flags(&plainURL, &ownTime, &hasID, &hasDigest, &hasConcurrentTo, &hasRequest, &hasRedirect,
		&c.HasExchange, &c.BadTime, &c.NotModified, &c.AtFileEdge, &c.Cut, &c.RetriesDropped, &c.Altered)
	if hasRequest {
		d.request(&c.Request)
	} else {
		c.Request = Request{}
	}
	c.Redirect = ""
	if hasRedirect {
		c.Redirect = d.Text()
	}
	c.Type = recordTypes[d.Uint()]
	c.TimePrecision = time.Duration(d.Uint())
	c.Status = int(d.Int())
	c.File = d.textLike(c.File)
	c.Statements = d.statements()
	c.Identity = d.Identity()
	c.Offset, c.Length = d.optional(), d.optional()
	c.ID, c.Digest, c.ConcurrentTo = d.hash(hasID), d.hash(hasDigest), d.hash(hasConcurrentTo)
	if ownTime {
		c.Time = d.time()
	} else {
		c.Time = timeOf(key.Order)
	}
	if plainURL {
		c.URL = key.Origin + string(d.Bytes())
		c.Path = c.URL[len(key.Origin):]
	} else {
		c.URL, c.Path = d.Text(), d.Text()
	}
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
