package report

import (
	"net/http"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/crawlers"
)

// The values of the client_kind column.
const (
	kindOfCrawler = "crawler"
	kindOfBrowser = "browser"
	kindOfUnnamed = "unnamed"
)

// SetClient sets Crawler and ClientKind.
func (r *Request) SetClient(client analyze.Client) {
	r.Crawler = client.Crawler()
	switch client {
	case "":
		r.ClientKind = ""
	case analyze.Browser:
		r.ClientKind = kindOfBrowser
	case analyze.Unnamed:
		r.ClientKind = kindOfUnnamed
	default:
		r.ClientKind = kindOfCrawler
	}
}

// Client undoes SetClient.
func (r *Request) Client() analyze.Client {
	switch r.ClientKind {
	case kindOfBrowser:
		return analyze.Browser
	case kindOfUnnamed:
		return analyze.Unnamed
	}
	return analyze.Client(r.Crawler)
}

func (r *Request) precision() time.Duration {
	return time.Duration(r.TimePrecisionMicros.Value) * time.Microsecond
}

func (r *Request) position(file string, offset Optional[int64]) analyze.Position {
	if !offset.Valid && !r.RecordNumber.Valid {
		return analyze.Position{}
	}
	return analyze.Position{File: file, Offset: offset.Value, Number: r.RecordNumber.Value}
}

// ForJudging returns the row as package analyze takes a capture, without its Statements.
func (u *URL) ForJudging() analyze.Capture {
	row := *u
	row.inferFacts()
	c := row.asShown()
	if c.Address.Check == "" {
		// These bear only on the verdicts of a server's log, and the older folders were judged without them.
		c.Method, c.CrawlerKind = "", ""
	}
	return c
}

// asShown returns all that the row shows of its capture.
func (u *URL) asShown() analyze.Capture {
	return analyze.Capture{
		URL: u.URL, Time: u.FetchTime, TimePrecision: u.precision(), BadTime: u.BadTime,
		Client: u.Client(), Position: u.position(u.File, u.Offset), Status: u.FetchStatus,
		Input: analyze.InputKind(u.InputKind), IsHop: u.IsHop, Method: u.Method, NotSent: u.NotSent,
		CrawlerKind: analyze.CrawlerKind(u.CrawlerKind), Address: addressOf(u.ClientIP, u.AddressCheck),
	}
}

func addressOf(ip, check string) analyze.Address {
	return analyze.Address{IP: ip, Check: analyze.AddressCheck(check)}
}

// inferFacts fills in the columns that hold a capture's facts, if the folder is older than they are.
func (u *URL) inferFacts() {
	if u.InputKind != "" {
		return
	}
	reason := analyze.Reason(u.Reason)
	u.InputKind, u.CrawlerKind = string(u.likelyInput()), string(crawlers.KindOf(u.Crawler, u.UserAgent))
	u.BadTime, u.IsHop = reason == analyze.ReasonBadTime, reason == analyze.ReasonExempt
}

func (u *URL) likelyInput() analyze.InputKind {
	switch {
	case u.RecordType != "listed":
		return analyze.InputArchive
	case u.ClientIP != "" || u.Reason == string(analyze.ReasonNotACrawler):
		return analyze.InputServerLog
	}
	return analyze.InputTable
}

// RobotsAge returns the RobotsAgeSeconds of a capture that cites a fetch. It is null if either has no time.
func RobotsAge(capture, fetch time.Time) Optional[int64] {
	if capture.IsZero() || fetch.IsZero() {
		return Optional[int64]{}
	}
	return Some(capture.Unix() - fetch.Unix())
}

// SetFinding sets Finding from the row's other columns and the options of its audit.
// For a row of an older folder, it first infers the columns that the row lacks.
func (u *URL) SetFinding(options *Options) {
	u.inferFacts()
	u.Finding = ""
	if u.Verdict != analyze.Disallowed.String() {
		return
	}
	grounds := analyze.Grounds{
		Agent: u.Agent, AgentIsChosen: len(options.Agent) > 0, TimeIsChosen: options.At != AtFetch,
		OtherOrigin: u.RobotsOrigin != "" && u.RobotsOrigin != u.Origin, RefusedElsewhere: u.RefusedElsewhere,
	}
	if age := u.RobotsAgeSeconds; age.Valid {
		grounds.RulesTime = time.Unix(u.FetchTime.Unix()-age.Value, 0)
	}
	if u.CrawlerVerdict == analyze.Allowed.String() {
		grounds.OwnParser = analyze.Allowed
	}
	u.Finding = string(analyze.FindingOf(new(u.asShown()), &grounds))
}

// ForJudging returns the row as package analyze takes a fetch, in any dialect.
// The caller sets its Rules, from the row of the bodies table that BodySHA256 names.
func (f *Fetch) ForJudging() analyze.Fetch {
	fetch := analyze.Fetch{
		ID:             f.RobotsID,
		Time:           f.FetchTime,
		BadTime:        f.hasBadTime(),
		TimePrecision:  f.precision(),
		Kind:           analyze.FetchKind(f.FetchKind),
		Client:         f.Client(),
		Position:       f.position(f.File, f.Offset),
		Status:         f.FetchStatus,
		Redirected:     len(f.RedirectChain) > 1,
		ContentType:    f.ContentType,
		Fault:          analyze.Fault(f.Fault),
		BodyBytes:      f.BodyBytes.Value,
		CacheMaxAge:    time.Duration(f.CacheMaxAgeSeconds.Value) * time.Second,
		RetriesDropped: f.RetriesDropped,
		AnyScheme:      f.AnyScheme,
		Address:        addressOf(f.ClientIP, f.AddressCheck),
	}
	if len(f.RedirectChain) > 0 {
		fetch.Position = f.position(f.RedirectChain[0].File, f.RedirectChain[0].Offset)
	} else if fetch.Kind == "" { // The folder is older than that column.
		fetch.Kind = analyze.FetchSupplied
	}
	if fetch.Kind == analyze.FetchSupplied && f.AnyScheme && f.FetchTime.IsZero() {
		fetch.Kind = analyze.FetchSnapshot // Older folders call a folder's undated file supplied.
	}
	// The row of a revisit keeps its 304, and has the body of the answer that it stands for.
	if fetch.Status == http.StatusNotModified && fetch.Fault != analyze.FaultBadStatus && fetch.Kind == "" {
		fetch.Status = http.StatusOK
	}
	return fetch
}

// hasBadTime tells a time that could not be read from none, since fetch_time is null for both.
// Every record of an archive has a time, and a row of a table that has one says so in its outcome.
func (f *Fetch) hasBadTime() bool {
	return f.FetchTime.IsZero() && (len(f.RedirectChain) > 0 || f.Outcome == string(analyze.OutcomeBadTime))
}
