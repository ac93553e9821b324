package record

import (
	"net/http"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/report"
)

// A Fetch is the part of a row of the robots table that no dialect changes, and its body.
type Fetch struct {
	Row     report.Fetch
	HasBody bool
	Body    []byte
	// Imported says that it comes from an earlier audit, whose archives may be inputs too.
	Imported bool
}

// Names gives the name of each input of a plan.
type Names func(input int) string

// Place returns where the capture's record is.
func (c *Capture) Place(names Names) report.Place {
	place := report.Place{File: c.File, Offset: c.Offset, Length: c.Length}
	if place.File == "" {
		place.File = names(c.Input)
	}
	return place
}

// Hop returns the capture as a link of a redirect chain.
func (c *Capture) Hop(names Names) report.Hop {
	return report.Hop{URL: c.URL, Status: c.Status, File: c.Place(names).File, Offset: c.Offset, FetchTime: c.Time}
}

// longestChain is how long before its last hop a fetch is taken to have begun, at most.
const longestChain = 5 * time.Minute

// FetchOf returns the fetch that went through the hops, and ended in the answer.
func FetchOf(hops []report.Hop, answer *Exchange, names Names) Fetch {
	f := Fetch{Row: report.Fetch{
		FetchTime: hops[0].FetchTime, FetchStatus: answer.Status, RedirectChain: hops, Place: answer.Place(names),
		ContentType: answer.ContentType, PayloadDigest: answer.PayloadDigest,
	}}
	// No rule may come from the future.
	if begun := hops[len(hops)-1].FetchTime.Add(-longestChain); len(hops) > 1 && begun.After(f.Row.FetchTime) {
		f.Row.FetchTime = begun
	}
	fault := answer.Fault
	switch class := answer.Status / 100; {
	case fault != "", class == 4, class == 5:
	case HasRules(answer.Status):
		fault, f.Row.BodyBytes = answer.BodyFault, report.Some(int64(len(answer.Body)))
		if f.HasBody = fault == ""; f.HasBody {
			f.Body = answer.Body
		}
	default:
		fault = analyze.FaultBadStatus
	}
	f.Row.Fault = string(fault)
	if last := hops[len(hops)-1].Status; last == http.StatusNotModified && HasRules(answer.Status) {
		f.Row.FetchStatus = last
	}
	return f
}

// Append appends the fetch as a record.
func (f *Fetch) Append(e Encoder) Encoder {
	r := &f.Row
	e = append(e, byte(KindFetch)).Flags(f.HasBody, f.Imported).time(r.FetchTime).Int(int64(r.FetchStatus)).Hops(r.RedirectChain)
	e = e.Text(r.File).optional(r.Offset).optional(r.Length).Text(r.ContentType).Text(r.Fault).Text(r.PayloadDigest)
	return e.optional(r.BodyBytes).Bytes(f.Body)
}

// DecodeFetch reads a record. The Body is part of value.
func DecodeFetch(value []byte) (f Fetch) {
	d, r := Decoder(value[1:]), &f.Row
	d.Flags(&f.HasBody, &f.Imported)
	r.FetchTime, r.FetchStatus, r.RedirectChain = d.time(), int(d.Int()), d.Hops()
	r.File, r.Offset, r.Length, r.ContentType, r.Fault, r.PayloadDigest = d.Text(), d.optional(), d.optional(), d.Text(), d.Text(), d.Text()
	r.BodyBytes, f.Body = d.optional(), d.Bytes()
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
		hops = append(hops, report.Hop{URL: d.Text(), Status: int(d.Int()), File: d.Text(), Offset: d.optional(), FetchTime: d.time()})
	}
	return hops
}
