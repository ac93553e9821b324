package scan

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/crawlclock"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/signals"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// keep returns what is needed of a record's content, which the reader offers only once.
func (s *scanner) keep(c *ingest.Capture, head []byte, content io.Reader) any {
	kept := payloads.Get().(*payload)
	if s.wantsBody(c) {
		kept.readBody(content)
	}
	if s.job.Plan.Options.Signals && (s.input.Role == plan.RoleAudit || s.joinsPages) {
		switch {
		case s.robotsSubset || strings.HasSuffix(c.URL, weburl.RobotsPath) && pathOf(c.URL) == weburl.RobotsPath:
			content = nil // HTML that answers a request for robots.txt is no page of the site.
		case kept.body != nil:
			content = bytes.NewReader(kept.body)
		default:
			if page, ok := content.(interface{ Unchecked() io.Reader }); ok {
				content = page.Unchecked()
			}
		}
		kept.statements = signals.FromPage(c.URL, head, c.ContentType, content)
	}
	if kept.body == nil && kept.statements == nil {
		kept.release()
		return nil
	}
	return kept
}

// wantsBody reports whether the record is likely to be a robots.txt or a tdmrep.json.
// If another turns out to be the target of a redirect, the resolve stage reads it again.
func (s *scanner) wantsBody(c *ingest.Capture) bool {
	switch {
	case c.Type == ingest.Revisit || !record.HasRules(c.Status):
		return false
	case s.robotsSubset, s.input.Role == plan.RoleRobots && strings.HasPrefix(c.ContentType, "text/plain"):
		return true
	case !strings.Contains(c.URL, weburl.RobotsPath) && !strings.Contains(c.URL, signals.TDMRepPath):
		return false
	}
	return s.isSiteFile(pathOf(c.URL))
}

func pathOf(url string) string {
	u, _ := weburl.Parse(url)
	return u.Path
}

// correctClock dates a record of robots.txt by the hours of its file, if its own date cannot be right.
func (s *scanner) correctClock(c *record.Capture) {
	if c.Type == ingest.Listed {
		return
	}
	if file := cmp.Or(c.File, s.input.Name); file != s.hoursFile { // A WACZ, such as a bundle, holds several.
		s.hoursFile, s.hours = file, crawlclock.HoursOf(file)
	}
	if s.hours.Exclude(c.Time) && (s.hours.OnlyRobots || c.IsRobots()) {
		c.Time, c.TimePrecision, c.BadTime = s.hours.Start, s.hours.Length, false
	}
}

// isSiteFile reports whether a path holds statements about a whole origin.
func (s *scanner) isSiteFile(path string) bool {
	return path == weburl.RobotsPath || (path == signals.TDMRepPath && s.job.Plan.Options.Signals)
}

// needsExchange reports whether a capture goes into the robots stream, with its headers and any body.
func (s *scanner) needsExchange(c *record.Capture) bool {
	if !c.CanBeHop() || c.Path == "" {
		return false
	}
	if s.isSiteFile(c.Path) || s.robotsSubset || s.input.Role != plan.RoleAudit {
		return true
	}
	// The resolve stage looks for /robots.txt only in that stream, and ignores how a path is escaped.
	var key [3 * len(weburl.RobotsPath)]byte
	return len(c.Path) <= len(key) && string(weburl.AppendPathKey(key[:0], c.Path)) == weburl.RobotsPath
}

// emitCapture puts a capture into the streams that need it.
func (s *scanner) emitCapture(read *ingest.Capture, from sender) error {
	switch {
	case read.SameRow: // Rows are counted, and not their URLs.
		s.next.Ordinal--
		s.counts.Captures--
	case s.input.IsArchive:
		s.next.Ordinal = read.RecordNumber
	}
	var c record.Capture
	origin := c.Keep(read, s.next, s.input.Name, &s.urls)
	if s.joinsPages && c.Type == ingest.Listed && s.input.Role == plan.RoleAudit {
		origin = plan.HomeOf(origin, s.job.Plan.Options.Match)
	}
	s.correctClock(&c)
	s.setOrigin(origin)
	audited := s.describeRequest(&c, read, from)
	if c.Type == ingest.Listed && (c.Path == "" || c.BadTime) {
		if err := s.emitBadRow(&c, read.URLFault); err != nil {
			return err
		}
	}
	s.next.Ordinal++
	if audited {
		s.result.Selection.HasCapture = s.result.Selection.HasCapture || c.Client != ""
	} else if s.input.Role == plan.RoleAudit {
		s.result.Selection.leaveOut(c.Client.Crawler(), 1)
	}
	if audited && s.notesHosts {
		if err := s.noteHost(); err != nil {
			return err
		}
	}
	if c.Type == ingest.Request {
		return s.addRequest(&c)
	}
	s.counts.Captures++
	var kept payload
	if p, ok := read.Kept.(*payload); ok {
		defer p.release()
		kept.body, kept.statements = p.body, p.statements
	}
	if c.Path == signals.TDMRepPath {
		// In the signals table, this response's own TDMRep headers would pass for rules of the file.
		kept.statements = slices.DeleteFunc(kept.statements, signals.IsFromTDMRep)
	}
	c.HasExchange = s.needsExchange(&c)
	if c.HasExchange {
		exchange := record.ExchangeOf(c, read, kept.body)
		if err := s.addExchange(&exchange); err != nil {
			return err
		}
		if c.InputKind() == analyze.InputHAR && c.IsRobots() && exchange.IsFinal() {
			s.countDamage(new(exchange.AsFetch(s.job.InputName)))
		}
	}
	if c.Log != 0 && c.Type == ingest.Listed && c.IsRobots() && c.IsGet() && c.Status > 0 && !c.Time.IsZero() {
		if err := s.addFetch(new(record.LoggedFetch(&c, s.job.InputName))); err != nil {
			return err
		}
	}
	if kept.statements != nil && s.joinsPages {
		if err := s.addPage(&record.Page{URL: c.URL, Time: c.Time, Statements: kept.statements}, c.Path); err != nil {
			return err
		}
	}
	switch {
	case !audited:
		return nil
	case s.joinsPages && (c.Type == ingest.Listed || c.Type == ingest.Conversion): // These have no page of their own.
		return s.addCapture(&c, record.RowOrder(c.Path))
	}
	c.Statements = kept.statements
	return s.addCapture(&c, record.OrderOf(c.Time))
}

// addRequest adds a request whose response was not found near it. If the resolve stage finds one, the request gives
// no capture, so a filter has it judged by itself.
func (s *scanner) addRequest(c *record.Capture) error {
	err := s.add(Requests, record.OrderOf(c.Time), c.Append(s.value[:0], record.Key{}))
	if err != nil || !s.input.IsArchive {
		return err
	}
	return s.addAsRow(*c)
}

// emitBadRow reports a table's row whose URL or time cannot be read. Its row of urls
// gives the reason but, unlike that of an archive's record, not the place.
func (s *scanner) emitBadRow(c *record.Capture, urlFault string) error {
	if s.input.LacksURLs { // One problem says it for all the rows.
		if c.Piece > 0 || c.Ordinal > 0 {
			return nil
		}
		const detail = "it has no column of URLs, so none of its rows has a verdict"
		return s.emitProblem(record.Problem{Row: report.Problem{File: s.input.Name, Code: problem.BadURL,
			Detail: detail}})
	}
	code, detail := problem.BadTime, "the time of %.200q cannot be read"
	if c.Path == "" {
		code, detail = problem.BadURL, "%.200q is not an absolute http, https or ftp URL of at most 64 KiB"
	}
	row := report.Problem{File: s.input.Name, Code: code, Detail: fmt.Sprintf(detail, c.URL)}
	if urlFault != "" && strings.HasPrefix(c.URL, `"`) { // The fault may be of another of the row's URLs.
		row.Detail = c.URL[:min(len(c.URL)-1, 200)] + `" ` + urlFault
	}
	return s.emitProblem(record.Problem{Row: row, InRow: true})
}

// emitDamage reports damage, and emits a faulty exchange for the record that was lost, if its URL is
// known. Should it be a robots.txt or the target of one, an older copy must not quietly take its place.
func (s *scanner) emitDamage(d *ingest.Damage) error {
	row := report.Problem{File: d.File, Offset: record.Known(d.Offset), Code: d.Code, Detail: d.Detail, Lost: d.Lost}
	if err := s.emitProblem(record.Problem{Row: row}); err != nil || d.Suspect == nil {
		return err
	}
	var suspect record.Capture
	origin := suspect.Keep(d.Suspect, s.next, s.input.Name, &s.urls)
	if suspect.Path == "" || !suspect.CanBeHop() || suspect.Type == ingest.Request {
		return nil
	}
	s.next.Ordinal++
	s.correctClock(&suspect)
	// Only the URL and time are trusted, so no lookup by ID or digest may find it.
	suspect.Status, suspect.ID, suspect.ConcurrentTo, suspect.Digest = 0, 0, 0, 0
	s.setOrigin(origin)
	return s.addExchange(&record.Exchange{Capture: suspect, Fault: analyze.FaultLostRecord})
}
