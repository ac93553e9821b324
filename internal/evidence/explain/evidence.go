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
	c.Fetches = f.fetchesAround(c.evidence())
}

// fetchWithHop returns the fetch that the capture is part of, or nil.
func (f evidenceFinder) fetchWithHop(c *Capture) *analyze.Fetch {
	isCapture := func(hop report.Hop) bool { return hop.URL == c.URL && hop.FetchTime.Equal(c.FetchTime.Time) }
	for i, row := range f.Rows {
		if slices.ContainsFunc(row.RedirectChain, isCapture) {
			return f.Fetches()[i]
		}
	}
	return nil
}

// evidence returns the distinct fetches that the capture shows in full.
func (c *Capture) evidence() (list []*Evidence) {
	for _, e := range []*Evidence{c.Robots, c.NearestRobots, c.ConflictingRobots} {
		if e != nil && !slices.ContainsFunc(list, func(other *Evidence) bool { return other.index == e.index }) {
			list = append(list, e)
		}
	}
	return list
}

func (f evidenceFinder) fetch(index int) Fetch {
	row := f.Rows[index]
	return Fetch{
		RobotsID: row.RobotsID, FetchTime: Time{row.FetchTime}, FetchStatus: Number(row.FetchStatus),
		Outcome: row.Outcome, Fault: Text(row.Fault), BodySHA256: Text(row.BodySHA256),
		FetchKind: Text(row.FetchKind), Client: clientOf(&row.Request),
		Answer: answerOf(f.JudgeAfter(f.Fetches()[index], f.capture.URL, f.agent)), index: index,
	}
}

// fetchesAround lists the fetches near the capture, and those that the evidence names.
func (f evidenceFinder) fetchesAround(evidence []*Evidence) []Fetch {
	var indexes []int
	end := f.CountUpTo(f.capture)
	for i := max(0, end-fetchesBefore); i < min(len(f.Rows), end+fetchesAfter); i++ {
		indexes = append(indexes, i)
	}
	for _, e := range evidence {
		indexes = append(indexes, e.index)
	}
	slices.Sort(indexes)
	fetches := []Fetch{}
	for _, i := range slices.Compact(indexes) {
		fetches = append(fetches, f.fetch(i))
	}
	return fetches
}

// evidence returns nil for no fetch.
func (f evidenceFinder) evidence(fetch *analyze.Fetch) *Evidence {
	if fetch == nil {
		return nil
	}
	index := f.Indexes[fetch]
	row := f.Rows[index]
	e := &Evidence{
		Fetch: f.fetch(index), BodyBytes: orNull(row.BodyBytes), PayloadDigest: Text(row.PayloadDigest),
		Place: placeOf(row.Place), Warnings: append([]string{}, row.Warnings...), RedirectChain: []Hop{},
		Group: []history.Line{},
	}
	for _, hop := range row.RedirectChain {
		link := Hop{hop.URL, Number(hop.Status), Time{hop.FetchTime}, Text(hop.File), orNull(hop.Offset)}
		e.RedirectChain = append(e.RedirectChain, link)
	}
	if v := bodies.VersionOf(fetch.Rules); v != nil && row.Outcome == string(analyze.OutcomeRules) {
		numbers := v.Agent(f.agent).Lines()
		e.AgentNamed = f.agent != "*" && v.Names(f.agent)
		e.GroupLineCount = len(numbers)
		first := groupMargin
		if len(numbers) <= maxGroupLines {
			first = len(numbers)
		}
		e.Group = history.Excerpt(history.SplitLines(v.Body()), numbers, int(e.RuleLine), first, groupMargin)
	}
	return e
}
