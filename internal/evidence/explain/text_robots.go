package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// fetches lists the origin's fetches round a capture, and marks the cited one.
func (p page) fetches(c *Capture) {
	files := slices.DeleteFunc(slices.Clone(c.Fetches), func(f Fetch) bool { return isLogged(f.row) })
	if len(files) == 0 || len(files) == 1 && files[0].FetchTime.IsZero() {
		return
	}
	count := plaintext.Number(c.fileCount) + " in all"
	if len(files) < c.fileCount {
		count = fmt.Sprintf("%d of %s", len(files), plaintext.Number(c.fileCount))
	}
	p.section("The site's fetches of robots.txt (%s), and what each says of this URL:", count)
	for i, f := range files {
		if i > 0 && f.index > files[i-1].index+1 {
			p.line("      ... %s more", plaintext.Number(f.index-files[i-1].index-1))
		}
		p.line("    %s %s  %s: %s", mark(c.Robots != nil && c.Robots.row == f.row), f.FetchTime,
			f.resultWithClient(), f.short())
	}
}

func (f Fetch) resultWithClient() string {
	if f.ClientKind == "" {
		return f.result()
	}
	return f.result() + " for " + f.name()
}

func mark(marked bool) string {
	if marked {
		return ">"
	}
	return " "
}

func (p page) evidence(c *Capture, e *Evidence) {
	title := "The nearest usable fetch"
	switch {
	case e == c.ConflictingRobots:
		title = "The fetch that leaves doubt"
	case e == c.Robots && c.Reason == string(analyze.ReasonExempt):
		title = "The fetch that this capture is part of"
	case e == c.Robots:
		title = "The cited fetch"
	}
	when := e.FetchTime.String()
	switch seconds := c.FetchTime.Unix() - e.FetchTime.Unix(); {
	case e.FetchTime.IsZero() && e.FetchKind == Text(analyze.FetchSnapshot):
		title, when = "The robots.txt", "a copy with no date"
	case e.FetchTime.IsZero():
		title, when = "The robots.txt", "a file given with --robots, in force at all times"
	case c.FetchTime.IsZero() || seconds == 0:
	case seconds > 0:
		when += ", " + span(seconds) + " before the capture"
	default:
		when += ", " + span(-seconds) + " after the capture"
	}
	p.section("%s: %s", title, when)
	fetch := shownFetch{c.RobotsOrigin, Text(e.RobotsID), c.Agent}
	if p.shown[fetch] {
		p.line("    as shown above")
		return
	}
	p.shown[fetch] = true
	p.chain(e)
	p.group(e, c.Agent)
}

func (p page) chain(e *Evidence) {
	var last Place
	for i, hop := range e.RedirectChain {
		last = Place{File: hop.File, Offset: hop.Offset}
		if i == 0 {
			p.line("    %s: %s", hop.URL, hop.Status.asStatus())
		} else {
			p.line("    redirects to %s: %s, %s", hop.URL, hop.Status.asStatus(), hop.FetchTime)
		}
		p.line("      %s", last)
	}
	if answer := (Place{File: e.File, Offset: e.Offset}); answer.String() != last.String() {
		p.line("    answer taken from %s", answer)
	}
	if e.BodySHA256 != "" && e.BodyBytes != nil {
		p.line("    body: %s, SHA-256 %s", plaintext.Count(*e.BodyBytes, "byte"), e.BodySHA256)
	}
	if e.PayloadDigest != "" {
		p.line("    WARC-Payload-Digest %s", e.PayloadDigest)
	}
	if len(e.Warnings) > 0 {
		p.line("    warnings: %s", strings.Join(e.Warnings, ", "))
	}
}

func (p page) group(e *Evidence, agent string) {
	if e.Outcome != string(analyze.OutcomeRules) {
		return
	}
	if len(e.Group) == 0 {
		p.line("    No group in it applies to %s.", agent)
		return
	}
	title := "The lines for " + agent
	if !e.AgentNamed && agent != "*" {
		title = "No group names " + agent + ", so it obeys the lines for *"
	}
	if len(e.Group) < e.GroupLineCount {
		title += fmt.Sprintf(" (shortened to %d of %s)", len(e.Group), plaintext.Number(e.GroupLineCount))
	}
	p.line("    %s:", title)
	width, left := len(fmt.Sprint(e.Group[len(e.Group)-1].Line)), e.GroupLineCount
	gap := func(lines int) {
		left -= lines + 1
		if lines > 0 {
			p.line("      %*s | ... %s left out", width, "", plaintext.Count(lines, "line"))
		}
	}
	for _, line := range e.Group {
		gap(line.Skipped)
		p.line("    %s %*d | %s", mark(line.Deciding), width, line.Line, line.Text)
	}
	gap(left)
}
