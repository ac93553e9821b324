package record

import (
	"net/http"
	"slices"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/ingest"
)

// A Request is what is known of how a capture was made. Most rows of tables have the zero value,
// which takes no room in a run.
type Request struct {
	Client                      analyze.Client
	UserAgent, Method, Referrer string
	CrawlerKind                 analyze.CrawlerKind
	Address                     analyze.Address
	// StartedBefore and NotSent are as in an analyze.Capture.
	StartedBefore time.Duration
	NotSent       bool
	// Software is what the archive's warcinfo names. It is kept only for a known client.
	Software string
	Log      ingest.LogKind
	// Number counts the captures of the piece from 1. It is kept only for a record that has no offset,
	// or a known client's row, because it then gives the order of the file.
	Number int64
}

// IsGet reports whether the request is a GET, or may be one. The answer to any other is not the file.
func (r *Request) IsGet() bool { return r.Method == "" || r.Method == http.MethodGet }

func (e Encoder) request(r *Request) Encoder {
	e = e.Text(string(r.Client)).Text(r.UserAgent).Text(r.Method).Text(r.Software)
	e = e.Uint(uint64(slices.Index(crawlerKinds, r.CrawlerKind))).address(r.Address).Int(int64(r.StartedBefore))
	return e.Flags(r.NotSent).Text(r.Referrer).Uint(uint64(r.Log)).Uint(uint64(r.Number))
}

func (d *textDecoder) request(r *Request) {
	r.Client, r.UserAgent, r.Method, r.Software = analyze.Client(d.Text()), d.Text(), d.Text(), d.Text()
	r.CrawlerKind, r.Address.IP, r.Address.Check = crawlerKinds[d.Uint()], d.Text(), addressChecks[d.Uint()]
	r.StartedBefore = time.Duration(d.Int())
	d.Flags(&r.NotSent)
	r.Referrer, r.Log, r.Number = d.Text(), ingest.LogKind(d.Uint()), int64(d.Uint())
}

var (
	crawlerKinds  = []analyze.CrawlerKind{"", analyze.CrawlerBuiltIn, analyze.CrawlerTool, analyze.CrawlerMonitor}
	addressChecks = []analyze.AddressCheck{
		"", analyze.AddressUnchecked, analyze.AddressInRange, analyze.AddressOutsideRange, analyze.AddressMissing,
	}
)

// address writes a check that this release does not know, as from a later one's folder, as none.
func (e Encoder) address(a analyze.Address) Encoder {
	return e.Text(a.IP).Uint(uint64(max(slices.Index(addressChecks, a.Check), 0)))
}
