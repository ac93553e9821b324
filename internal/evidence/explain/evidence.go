package explain

import (
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/report"
)

const (
	// fetchesBefore and fetchesAfter are listed round a capture.
	fetchesBefore, fetchesAfter = 4, 2
	// maxGroupLines are shown whole. Of a longer group, the first lines are shown and
	// those round the deciding one, groupMargin each way.
	maxGroupLines = 30
	groupMargin   = 5
)

func answerOf(j analyze.Judgement) Answer {
	return Answer{j.Verdict.String(), string(j.Reason), Text(plaintext.ValidUTF8(j.Rule)), Number(j.Line)}
}

// An evidenceFinder describes the fetches that bear on one capture and agent.
type evidenceFinder struct {
	*history.History
	capture *analyze.Capture
	agent   string
}

// addTo gives the capture the fetches behind its judgement.
func (f evidenceFinder) addTo(c *Capture, j *analyze.Judgement) {
	c.Robots = f.evidence(j.Fetch)
	switch {
	case j.Reason == analyze.ReasonExempt:
		c.Robots = f.evidence(f.fetchWithHop(c))
	case j.ConflictingFetch != nil:
		c.NearestRobots, c.ConflictingRobots = c.Robots, f.evidence(j.ConflictingFetch)
	case j.Verdict == analyze.Unknown:
		c.NearestRobots = f.evidence(j.NearestFetch)
	}
	f.addFetches(c)
}

// fetchWithHop returns the fetch that the capture is part of, or nil.
func (f evidenceFinder) fetchWithHop(c *Capture) *analyze.Fetch {
	isCapture := func(hop report.Hop) bool { return hop.URL == c.URL && hop.FetchTime.Equal(c.FetchTime.Time) }
	for _, row := range f.Rows {
		if slices.ContainsFunc(row.RedirectChain, isCapture) {
			return f.Judging[row]
		}
	}
	return nil
}

// evidence returns the distinct fetches that the capture shows in full.
func (c *Capture) evidence() (list []*Evidence) {
	for _, e := range []*Evidence{c.Robots, c.NearestRobots, c.ConflictingRobots} {
		if e != nil && !slices.ContainsFunc(list, func(other *Evidence) bool { return other.row == e.row }) {
			list = append(list, e)
		}
	}
	return list
}

func (f evidenceFinder) fetch(row *report.Fetch) Fetch {
	answer := Answer{Verdict: analyze.Unknown.String(), Reason: string(analyze.OutcomeLogged)}
	if fetch := f.Judging[row]; fetch != nil {
		answer = answerOf(f.JudgeAfter(fetch, f.capture.URL, f.agent))
	}
	return Fetch{
		RobotsID: row.RobotsID, FetchTime: Time{row.FetchTime}, FetchStatus: Number(row.FetchStatus),
		Outcome: row.Outcome, Fault: Text(row.Fault), BodySHA256: Text(row.BodySHA256),
		FetchKind: Text(row.FetchKind), Client: clientOf(&row.Request, row.ClientIP), Answer: answer, row: row,
	}
}

// addFetches lists the fetches near the capture, those that its evidence names, and its client's logged requests.
func (f evidenceFinder) addFetches(c *Capture) {
	upTo := f.CountUpTo(f.capture)
	files := slices.DeleteFunc(slices.Clone(f.Rows[:upTo]), isLogged)
	end := len(files)
	files = append(files, slices.DeleteFunc(slices.Clone(f.Rows[upTo:]), isLogged)...)
	evidence := c.evidence()
	for i, row := range files {
		isEvidence := slices.ContainsFunc(evidence, func(e *Evidence) bool { return e.row == row })
		if isEvidence || end-fetchesBefore <= i && i < end+fetchesAfter {
			c.Fetches = append(c.Fetches, f.fetch(row))
			c.Fetches[len(c.Fetches)-1].index = i
		}
	}
	c.Fetches, c.fileCount = append(c.Fetches, f.loggedRequests()...), len(files)
	slices.SortStableFunc(c.Fetches, func(a, b Fetch) int { return a.FetchTime.Compare(b.FetchTime.Time) })
}

// evidence returns nil for no fetch.
func (f evidenceFinder) evidence(fetch *analyze.Fetch) *Evidence {
	if fetch == nil {
		return nil
	}
	row := f.ByID[fetch.ID]
	e := &Evidence{
		Fetch: f.fetch(row), BodyBytes: orNull(row.BodyBytes), PayloadDigest: Text(row.PayloadDigest),
		Place: placeOf(row.Place), Warnings: append([]string{}, row.Warnings...), RedirectChain: []Hop{},
		Group: []history.Line{},
	}
	for _, hop := range row.RedirectChain {
		link := Hop{hop.URL, Number(hop.Status), Time{hop.FetchTime}, Text(hop.File), orNull(hop.Offset)}
		e.RedirectChain = append(e.RedirectChain, link)
	}
	if v := bodies.VersionOf(fetch.Rules); v != nil && row.Outcome == string(analyze.OutcomeRules) {
		group, first := history.GroupOf(v, f.agent), groupMargin
		e.AgentNamed, e.GroupLineCount = f.agent != "*" && v.Names(f.agent), len(group.Numbers)
		if e.GroupLineCount <= maxGroupLines {
			first = e.GroupLineCount
		}
		e.Group = group.Excerpt(int(e.RuleLine), first, groupMargin)
	}
	return e
}
