package explain

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/evidence/confirm"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/render"
	"github.com/robotsaudit/robotsaudit/report"
)

// textWidth is where prose is wrapped. URLs, paths and rules never are.
const textWidth = 88

// A page is the text that is being written.
type page struct {
	*Explanation
	*plaintext.Lines
	shown map[shownFetch]bool // the fetches that have been given in full
}

type shownFetch struct {
	origin, robotsID Text
	agent            string
}

// WriteText writes the explanation for people to read.
func (e *Explanation) WriteText(w io.Writer) error {
	p := page{e, new(plaintext.Lines), map[shownFetch]bool{}}
	if e.Site != nil {
		p.site()
	}
	p.heading()
	for i := range e.Captures {
		p.capture(&e.Captures[i], i > 0 && e.Captures[i].isLike(&e.Captures[i-1]))
	}
	return p.Print(w)
}

func (p page) prose(indent, text string) {
	var line string
	for word := range strings.SplitSeq(text, " ") {
		if line != "" && len(indent)+len(line)+len(word) > textWidth {
			p.Addf("%s%s", indent, strings.TrimSuffix(line, " "))
			line = ""
		}
		line += word + " "
	}
	p.Addf("%s%s", indent, strings.TrimSuffix(line, " "))
}

func (p page) section(format string, args ...any) {
	p.Addf("")
	p.Addf("  "+format, args...)
}

func (p page) heading() {
	p.Addf("%s", p.URL)
	by := "the robots.txt in force when it was fetched (max-age " + p.MaxAge + ")"
	switch {
	case p.At == report.AtLastGood:
		by = "the latest robots.txt that was not an error or an HTML page"
	case p.At == report.AtEver:
		by = "every robots.txt that the site has had"
	case p.At != report.AtFetch && p.At != report.AtLatest:
		by = "the robots.txt as of " + p.At
	case p.At == report.AtLatest || !p.InAudit:
		by = "the latest robots.txt"
	}
	whom := "agent " + p.Agent
	if slices.ContainsFunc(p.Captures, func(c Capture) bool { return c.Agent != p.Agent }) {
		whom = "each capture's own crawler"
	}
	if p.Captures[0].Decision != nil && !p.Hypothetical {
		whom = "the filter's agents"
	}
	p.prose("", fmt.Sprintf("Judged for %s in dialect %s, by %s.", whom, p.Dialect, by))
	switch {
	case !p.InAudit:
		p.prose("", "HYPOTHETICAL: this URL is not in the audit. "+
			"The verdict is what a crawler would have been told, and does not show that any fetched it.")
	case p.Hypothetical:
		p.prose("", "HYPOTHETICAL: the audit was made with other options, so these verdicts are not its own.")
	}
	if slices.ContainsFunc(p.Captures, func(c Capture) bool { return c.Confirmation == confirm.Contradicted }) {
		p.prose("", "WARNING: the evidence CONTRADICTS the audit. Do not rely on a verdict that is marked so below.")
	}
	for _, note := range p.Notes {
		p.prose("", "Note: "+note)
	}
	if p.CaptureCount > 1 {
		p.Addf("")
		p.Addf("The audit has %s of it:", plaintext.Count(p.CaptureCount, "capture"))
		for _, total := range p.Totals {
			p.Addf("  %*s  %s (%s)", len(plaintext.Number(p.CaptureCount)), plaintext.Number(total.Captures),
				total.Verdict, total.Reason)
		}
	}
	if int64(len(p.Captures)) < p.CaptureCount {
		p.prose("", fmt.Sprintf("This shows %d of them, chosen to cover the different verdicts; --limit 0 shows all.",
			len(p.Captures)))
	}
}

// isLike reports whether two captures have the same verdicts on the same evidence.
func (c *Capture) isLike(other *Capture) bool {
	sameFetch := func(a, b *Evidence) bool { return a.row == b.row }
	return c.Agent == other.Agent && c.client == other.client &&
		c.Answer == other.Answer && c.Explanation == other.Explanation &&
		slices.EqualFunc(c.evidence(), other.evidence(), sameFetch) &&
		slices.Equal(c.OtherAgents, other.OtherAgents) && slices.Equal(c.Statements, other.Statements)
}

func (p page) capture(c *Capture, likeLast bool) {
	p.Addf("")
	title := strings.ToUpper(c.Verdict) + " (" + c.Reason + ")"
	switch {
	case p.Hypothetical:
		title += ", hypothetically"
	case c.WhatIf:
		title += ", as a what-if"
	case c.is(analyze.FindingOwnParser):
		title += ", but allowed by the crawler's own parser"
	case c.Finding != "" && !c.is(analyze.FindingBreach):
		title += ", but " + strings.ToLower(render.DescribeFinding(analyze.Finding(c.Finding)).Label)
	}
	if c.Decision != nil && c.Decision.Removed && c.Verdict != analyze.Disallowed.String() && !p.Hypothetical {
		title += ", but removed"
	}
	p.Addf("%s", title)
	if likeLast {
		p.Addf("  On the same evidence as the capture above.")
		p.record(c)
		p.checks(c, func(r Record) bool { return r.Role == roleCapture || r.Confirmation == confirm.Contradicted })
		return
	}
	p.prose("  ", c.Explanation)
	if c.RuleLine != 0 {
		p.Addf("  Line %d: %s", c.RuleLine, history.Clip(string(c.Rule)))
	}
	p.record(c)
	p.fetches(c)
	p.loggedRequests(c)
	for _, e := range c.evidence() {
		p.evidence(c, e)
	}
	p.otherAgents(c)
	p.statements(c)
	p.checks(c, func(Record) bool { return true })
}

var addressWords = map[analyze.AddressCheck]string{
	analyze.AddressInRange:      ", which is among the addresses given for that crawler",
	analyze.AddressOutsideRange: ", which is not among the addresses given for that crawler",
	analyze.AddressMissing:      ", which could not be checked, since the log shows only proxies",
}

func (p page) record(c *Capture) {
	if c.Decision != nil {
		p.decision(c.Decision)
	}
	if !p.InAudit || c.Decision != nil {
		return
	}
	p.section("Capture: %s, %s, %s", c.FetchTime, c.RecordType, c.FetchStatus.asStatus())
	if c.ClientKind != "" {
		p.Addf("    %s by %s", cmp.Or(c.Method, "made"), c.name())
	}
	if c.ClientIP != "" {
		p.Addf("    from %s%s", c.ClientIP, addressWords[analyze.AddressCheck(c.AddressCheck)])
	}
	if c.UserAgent != "" {
		p.Addf("    User-Agent: %s", history.Clip(string(c.UserAgent)))
	}
	if c.URL != p.URL {
		p.Addf("    archived as %s", c.URL)
	}
	p.Addf("    %s", c.Place)
	p.logLine(c)
	if c.CleanURL != "" {
		p.Addf("    by Clean-param, the same page as %s", c.CleanURL)
	}
}

func (p page) logLine(c *Capture) {
	if c.LogLine == nil {
		return
	}
	p.Addf("    line %d, with these fields as written:", c.LogLine.Number)
	for _, name := range slices.Sorted(maps.Keys(c.LogLine.Fields)) {
		p.Addf("      %s: %s", name, history.Clip(c.LogLine.Fields[name]))
	}
}

var groundWords = map[Text]string{
	"rule":        "a rule disallows it",
	"reserved":    "its site reserves it from AI training",
	"unreachable": "robots.txt could not be reached",
	"unknown":     "it has no verdict",
}

func (p page) decision(d *Decision) {
	outcome := "KEPT"
	if d.Removed {
		outcome = strings.TrimSuffix("REMOVED, since "+groundWords[d.RemovedBy], ", since ")
	}
	p.section("Row %d in %s: %s", d.Row, d.File, outcome)
	if len(d.DisallowedAgents) > 0 {
		p.Addf("    disallowed for %s", strings.Join(d.DisallowedAgents, ", "))
	}
	if d.Statement != "" {
		p.Addf("    reserved by %s", history.Clip(string(d.Statement)))
	}
}

func (p page) otherAgents(c *Capture) {
	width := 0
	for _, other := range c.OtherAgents {
		width = max(width, len(other.Agent))
	}
	if width > 0 {
		p.section("Other agents, had they fetched it:")
	}
	for _, other := range c.OtherAgents {
		p.Addf("    %-*s  %s", width, other.Agent, other.short())
	}
}

func (p page) statements(c *Capture) {
	if !p.Signals {
		return
	}
	answer := map[analyze.Preference]string{
		analyze.Reserved: "reserved (the site opts out)",
		analyze.Granted:  "granted (the site opts in)",
	}[analyze.Preference(c.AITraining)]
	p.section("Use for AI training: %s. This never changes the verdict.", cmp.Or(answer, "nothing is stated"))
	for _, s := range c.Statements {
		statement, place := s.Key, s.URL
		if s.Value != "" {
			statement += "=" + string(s.Value)
		}
		if place == c.URL {
			place = "this capture"
		}
		p.Addf("    %s: %s, in %s", s.Source, statement, place)
	}
}

var resultWords = map[confirm.Result]string{
	confirm.Confirmed: "confirmed", confirm.NotConfirmed: "not confirmed", confirm.Contradicted: "CONTRADICTED",
}

var roleWords = map[string]string{history.RoleRobots: "robots.txt", history.RoleOriginal: "original of the revisit"}

func (p page) checks(c *Capture, show func(Record) bool) {
	if len(c.Records) == 0 {
		p.section("Independent check: not confirmed, since no record is cited.")
		return
	}
	p.section("Independent check (slyrz/warc): %s", resultWords[c.Confirmation])
	for _, r := range c.Records {
		if !show(r) {
			continue
		}
		if name := cmp.Or(roleWords[r.Role], r.Role); r.File == "" {
			p.Addf("    %s", name)
		} else {
			p.Addf("    %s, %s", name, Place{File: cmp.Or(r.ReadFrom, r.File), Offset: r.Offset})
		}
		p.prose("      ", resultWords[r.Confirmation]+": "+r.Detail)
		if r.Role == roleCapture && r.PayloadDigest != "" {
			p.Addf("      WARC-Payload-Digest %s", r.PayloadDigest)
		}
	}
}

// String gives offsets without commas, for tools to take.
func (p Place) String() string {
	text := cmp.Or(string(p.File), "no file")
	if p.Offset != nil {
		text += fmt.Sprintf(" at byte %d", *p.Offset)
	}
	if p.Length != nil {
		text += fmt.Sprintf(", length %d", *p.Length)
	}
	return text
}
