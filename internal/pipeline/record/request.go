package record

import (
	"net/http"
	"slices"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/ingest"
)

// A Sender is the program that made a request. It is zero if the input does not show that.
type Sender struct {
	Client      analyze.Client
	UserAgent   string
	CrawlerKind analyze.CrawlerKind
	Software    string // as the archive's warcinfo names it
}

// Append appends the sender as a record.
func (s *Sender) Append(e Encoder) Encoder {
	e = e.Text(string(s.Client)).Text(s.UserAgent).Text(s.Software)
	return e.Uint(uint64(slices.Index(crawlerKinds, s.CrawlerKind)))
}

// DecodeSender reads a record.
func DecodeSender(value []byte) (s Sender) {
	d := textDecoder{Decoder: NewDecoder(value), whole: string(value)}
	d.sender(&s)
	return s
}

func (d *textDecoder) sender(s *Sender) {
	s.Client, s.UserAgent, s.Software = analyze.Client(d.Text()), d.Text(), d.Text()
	s.CrawlerKind = crawlerKinds[d.Uint()]
}

// A Request is what is known of how a capture was made. Most rows of tables have the zero value,
// which takes no room in a run.
type Request struct {
	Sender
	// SenderNumber, unless it is 0, takes the place of Sender in a record: see scan.Result.Senders.
	SenderNumber     int
	Method, Referrer string
	Address          analyze.Address
	// StartedBefore and NotSent are as in an analyze.Capture.
	StartedBefore time.Duration
	NotSent       bool
	Log           ingest.LogKind
	// Number counts the captures of the piece from 1. It is kept only for a record that has no offset,
	// or a known client's row, because it then gives the order of the file.
	Number int64
}

// IsGet reports whether the request is a GET, or may be one. The answer to any other is not the file.
func (r *Request) IsGet() bool { return r.Method == "" || r.Method == http.MethodGet }

func (e Encoder) request(r *Request) Encoder {
	if e = e.Uint(uint64(r.SenderNumber)); r.SenderNumber == 0 {
		e = r.Append(e)
	}
	e = e.Text(r.Method).address(r.Address).Int(int64(r.StartedBefore))
	return e.Flags(r.NotSent).Text(r.Referrer).Uint(uint64(r.Log)).Uint(uint64(r.Number))
}

func (d *textDecoder) request(r *Request) {
	if r.SenderNumber = int(d.Uint()); r.SenderNumber == 0 {
		d.sender(&r.Sender)
	}
	r.Method, r.Address.IP, r.Address.Check = d.Text(), d.Text(), addressChecks[d.Uint()]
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
