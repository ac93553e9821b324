package explain

import (
	"fmt"
	"slices"
	"sort"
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
			p.Addf("      ... %s more", plaintext.Number(f.index-files[i-1].index-1))
		}
		p.Addf("    %s %s  %s: %s", mark(c.Robots != nil && c.Robots.row == f.row), f.FetchTime,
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
		p.Addf("    as shown above")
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
			p.Addf("    %s: %s", hop.URL, hop.Status.asStatus())
		} else {
			p.Addf("    redirects to %s: %s, %s", hop.URL, hop.Status.asStatus(), hop.FetchTime)
		}
		p.Addf("      %s", last)
	}
	if answer := (Place{File: e.File, Offset: e.Offset}); answer.String() != last.String() {
		p.Addf("    answer taken from %s", answer)
	}
	if e.BodySHA256 != "" && e.BodyBytes != nil {
		p.Addf("    body: %s, SHA-256 %s", plaintext.Count(*e.BodyBytes, "byte"), e.BodySHA256)
	}
	if e.PayloadDigest != "" {
		p.Addf("    WARC-Payload-Digest %s", e.PayloadDigest)
	}
	if len(e.Warnings) > 0 {
		p.Addf("    warnings: %s", strings.Join(e.Warnings, ", "))
	}
}

func (p page) group(e *Evidence, agent string) {
	if e.Outcome != string(analyze.OutcomeRules) {
		return
	}
	if len(e.Group) == 0 {
		p.Addf("    No group in it applies to %s.", agent)
		return
	}
	title := "The lines for " + agent
	if !e.AgentNamed && agent != "*" {
		title = "No group names " + agent + ", so it obeys the lines for *"
	}
	if len(e.Group) < e.GroupLineCount {
		title += fmt.Sprintf(" (shortened to %d of %s)", len(e.Group), plaintext.Number(e.GroupLineCount))
	}
	p.Addf("    %s:", title)
	width, left := len(fmt.Sprint(e.Group[len(e.Group)-1].Line)), e.GroupLineCount
	gap := func(lines int) {
		left -= lines + 1
		if lines > 0 {
			p.Addf("      %*s | ... %s left out", width, "", plaintext.Count(lines, "line"))
		}
	}
	for _, line := range e.Group {
		gap(line.Skipped)
		p.Addf("    %s %*d | %s", mark(line.Deciding), width, line.Line, line.Text)
	}
	gap(left)
}

// maxLoggedShown is how many of a client's requests for robots.txt the text shows. JSON has them all.
const maxLoggedShown = 50

// loggedRequests lists those of the capture's client, or the ones nearest in time if they are many.
func (p page) loggedRequests(c *Capture) {
	all := slices.DeleteFunc(slices.Clone(c.Fetches), func(f Fetch) bool { return !isLogged(f.row) })
	if len(all) == 0 {
		if c.InputKind == Text(analyze.InputServerLog) {
			p.section("The log has no request for robots.txt by %s.", c.name())
		}
		return
	}
	next := sort.Search(len(all), func(i int) bool { return all[i].FetchTime.After(c.FetchTime.Time) })
	first := max(0, min(next-maxLoggedShown/2, len(all)-maxLoggedShown))
	shown := all[first:min(len(all), first+maxLoggedShown)]
	p.section("Requests for robots.txt by %s in the log (%s in all):", c.name(), plaintext.Number(len(all)))
	for _, f := range shown {
		text := f.result()
		if f.ClientIP != "" {
			text += ", from " + string(f.ClientIP)
		}
		if f.Reason != string(analyze.OutcomeLogged) {
			text += ": " + f.short()
		}
		p.Addf("    %s %s  %s", mark(c.Robots != nil && c.Robots.row == f.row), f.FetchTime, text)
	}
	if len(shown) < len(all) {
		p.Addf("      ... %s more, earlier or later; --json has them all", plaintext.Number(len(all)-len(shown)))
	}
}
