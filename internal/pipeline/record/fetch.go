package record

import (
	"net/http"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
	"github.com/robotsaudit/robotsaudit/report"
)

// A Fetch is a fetch of robots.txt that has been followed to its end: what the judge needs of it,
// and where that came from. The evaluate stage fills in its ID and Rules, and makes
// the Number of its Position count from the start of the input, rather than of the piece.
type Fetch struct {
	analyze.Fetch
	Hops          []report.Hop // empty unless its records are in an archive
	UserAgent     string
	Start         Identity     // of its first hop
	RecordID      Hash         // of that hop
	Place         report.Place // of the record that gave the answer
	PayloadDigest string
	// NotModified says that the last hop was a 304, and Status is that of the answer that it stands for.
	NotModified bool

	// HasLength says that BodyBytes is known, and HasBody that Body is whole.
	HasLength, HasBody bool
	Body               []byte
	// Shared is set in place of Body, if that is stored apart.
	Shared *SharedBody
	// Imported says that it comes from an earlier audit, whose archives may be inputs too.
	Imported bool
}

// Names gives the name of each input of a plan.
type Names func(input int) string

// FileName returns the name of the file that holds the capture's record.
func (c *Capture) FileName(names Names) string {
	if c.File != "" {
		return c.File
	}
	return names(c.Input)
}

// Place returns where the capture's record is.
func (c *Capture) Place(names Names) report.Place {
	return report.Place{File: c.FileName(names), Offset: c.Offset, Length: c.Length}
}

// Position returns where the capture lies in its file, with the Number that it has in its piece.
func (c *Capture) Position(names Names) analyze.Position {
	if !c.Offset.Valid && c.Number == 0 {
		return analyze.Position{}
	}
	return analyze.Position{File: c.FileName(names), Offset: c.Offset.Value, Number: c.Number}
}

// Hop returns the capture as a link of a redirect chain.
func (c *Capture) Hop(names Names) report.Hop {
	return report.Hop{URL: c.URL, Status: c.Status, File: c.FileName(names), Offset: c.Offset, FetchTime: c.Time}
}

// longestChain is how long before its last hop a fetch is taken to have begun, at most.
const longestChain = 5 * time.Minute

// fetchBegunBy returns a fetch with all that its first request tells.
func fetchBegunBy(first *Capture, names Names) Fetch {
	return Fetch{
		Fetch: analyze.Fetch{
			Time: first.Time, TimePrecision: first.TimePrecision, Client: first.Client,
			Position: first.Position(names), RetriesDropped: first.RetriesDropped,
		},
		UserAgent: first.UserAgent, Start: first.Identity, RecordID: first.ID,
	}
}

// LoggedFetch returns the fetch that a log's line for /robots.txt shows.
func LoggedFetch(line *Capture, names Names) Fetch {
	f := fetchBegunBy(line, names)
	f.Kind, f.Status, f.Place = analyze.FetchLogged, line.Status, line.Place(names)
	f.Address = line.Address
	return f
}

// FetchOf returns the fetch that began with the first capture, went through the hops, and ended in the answer.
func FetchOf(first *Capture, hops []report.Hop, answer *Exchange, names Names) Fetch {
	last := &hops[len(hops)-1]
	f := fetchBegunBy(first, names)
	f.Hops, f.Redirected = hops, len(hops) > 1
	f.Status, f.Fault = answer.Status, answer.Fault
	f.ContentType, f.CacheMaxAge = answer.ContentType, answer.CacheMaxAge
	f.Place, f.PayloadDigest = answer.Place(names), answer.PayloadDigest
	f.NotModified = last.Status == http.StatusNotModified && HasRules(answer.Status)
	// If the last hop came much later, its rules must not judge the captures made before it.
	if begun := last.FetchTime.Add(-longestChain); f.Redirected && begun.After(f.Time) {
		f.Time = begun
	}
	f.BadTime = f.Time.IsZero()

	isError := answer.Status/100 == 4 || answer.Status/100 == 5
	switch {
	case f.Fault != "" || isError:
	case !HasRules(answer.Status):
		f.Fault = analyze.FaultBadStatus
	case answer.BodyFault != "":
		f.Fault = answer.BodyFault
		f.HasLength, f.BodyBytes = true, int64(len(answer.Body))
	case answer.InputKind() == analyze.InputHAR:
		f.SetCopy(answer.Body)
	default:
		f.SetBody(answer.Body)
	}
	return f
}

// AsFetch returns the fetch that both began and ended with the exchange.
func (e *Exchange) AsFetch(names Names) Fetch {
	return FetchOf(&e.Capture, []report.Hop{e.Hop(names)}, e, names)
}

// SetBody gives the fetch a whole body.
func (f *Fetch) SetBody(body []byte) {
	f.HasBody, f.Body = true, body
	f.HasLength, f.BodyBytes = true, int64(len(body))
}

// SetCopy gives the fetch a body from a table, a folder, a HAR or a file given by name. Unlike an archive,
// those do not show what a crawler got, so a body that is no robots.txt and no HTML page is taken for damage.
func (f *Fetch) SetCopy(saved []byte) {
	f.SetBody(bodies.DecodeCopy(saved))
	if !robots.IsUsable(f.Body) && !robots.Parse(f.Body, robots.RFC9309).IsHTMLPage() {
		f.Fault = analyze.FaultNotRobots
	}
}

// ImportedFetch returns the fetch behind a row of an earlier audit's robots table, without its Body.
func ImportedFetch(row *report.Fetch) Fetch {
	f := Fetch{
		Fetch: row.ForJudging(), Hops: row.RedirectChain, Place: row.Place, PayloadDigest: row.PayloadDigest,
		UserAgent: row.UserAgent,
		HasLength: row.BodyBytes.Valid, HasBody: row.BodySHA256 != "", Imported: true,
	}
	f.NotModified = f.Status != row.FetchStatus
	return f
}

// Order returns where the fetch sorts among those of its origin. Of several files with no time the
// judge takes the first, so one that is given now sorts before one that an earlier audit was given.
func (f *Fetch) Order() uint64 {
	if f.Imported && f.Time.IsZero() {
		return 1
	}
	return OrderOf(f.Time)
}

// Append appends the fetch as a record.
func (f *Fetch) Append(e Encoder) Encoder {
	e = append(e, byte(KindFetch)).Flags(f.BadTime, f.NotModified, f.HasLength, f.HasBody, f.Imported,
		f.RetriesDropped, f.AnyScheme, f.Shared != nil)
	e = e.Text(string(f.Kind)).Text(string(f.Client)).Text(f.UserAgent).Identity(f.Start).Uint(uint64(f.RecordID))
	e = e.address(f.Address).Text(f.Position.File).Int(f.Position.Offset).Int(f.Position.Number)
	e = e.Int(int64(f.TimePrecision)).Int(int64(f.CacheMaxAge))
	e = e.time(f.Time).Int(int64(f.Status)).Text(f.ContentType).Text(string(f.Fault)).Int(f.BodyBytes)
	e = e.Hops(f.Hops).Text(f.Place.File).optional(f.Place.Offset).optional(f.Place.Length)
	e = e.Text(f.PayloadDigest)
	if f.Shared != nil {
		return e.sharedBody(f.Shared)
	}
	return e.Bytes(f.Body)
}

// DecodeFetch reads a record. The Body is part of value.
func DecodeFetch(value []byte) (f Fetch) {
	d := NewDecoder(value[1:])
	var isShared bool
	d.Flags(&f.BadTime, &f.NotModified, &f.HasLength, &f.HasBody, &f.Imported, &f.RetriesDropped, &f.AnyScheme,
		&isShared)
	f.Kind = analyze.FetchKind(d.Text())
	f.Client, f.UserAgent = analyze.Client(d.Text()), d.Text()
	f.Start, f.RecordID = d.Identity(), Hash(d.Uint())
	f.Address = analyze.Address{IP: d.Text(), Check: addressChecks[d.Uint()]}
	f.Position = analyze.Position{File: d.Text(), Offset: d.Int(), Number: d.Int()}
	f.TimePrecision = time.Duration(d.Int())
	f.CacheMaxAge = time.Duration(d.Int())
	f.Time = d.time()
	f.Status = int(d.Int())
	f.ContentType = d.Text()
	f.Fault = analyze.Fault(d.Text())
	f.BodyBytes = d.Int()
	f.Hops = d.Hops()
	f.Redirected = len(f.Hops) > 1
	f.Place = report.Place{File: d.Text(), Offset: d.optional(), Length: d.optional()}
	f.PayloadDigest = d.Text()
	if isShared {
		f.Shared = d.sharedBody()
	} else {
		f.Body = d.Bytes()
	}
	return f
}

// Hops appends a redirect chain.
func (e Encoder) Hops(hops []report.Hop) Encoder {
	e = e.Uint(uint64(len(hops)))
	for _, hop := range hops {
		e = e.Text(hop.URL).Int(int64(hop.Status)).Text(hop.File).optional(hop.Offset).time(hop.FetchTime)
	}
	return e
}

// Hops reads a redirect chain.
func (d *Decoder) Hops() (hops []report.Hop) {
	for range d.Uint() {
		hops = append(hops, report.Hop{
			URL: d.Text(), Status: int(d.Int()), File: d.Text(), Offset: d.optional(), FetchTime: d.time(),
		})
	}
	return hops
}
