package evaluate

import (
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// capture writes the row of urls, and counts it.
func (a *auditor) capture(o *origin, c *capture) error {
	if c.isDuplicate {
		a.tally.Duplicates++
		return nil
	}
	audited := o.agents.audited
	j, row := o.agents.judgement(audited), &a.url
	*row = report.URL{
		URL: c.URL, Origin: o.name, Host: o.Host, FetchTime: c.Time, FetchStatus: c.Status, RecordType: string(c.Type),
		Agent: o.agents.tokens[audited], Verdict: j.Verdict.String(), Reason: string(j.Reason),
		NearestVerdict: j.Nearest.String(), Rule: j.Rule, RuleLine: j.Line,
		DisallowedAgents: row.DisallowedAgents[:0], CleanURL: cleanURL(o, c, j), Place: c.Place(o.names),
		Request: requestColumns(c.UserAgent, c.judged.Client, c.TimePrecision, c.judged.Position),
		Method:  c.Method, Referrer: c.Referrer, ClientIP: c.Address.IP, FetchRedirect: c.Redirect,
		InputKind: string(c.judged.Input), IsHop: c.judged.IsHop, BadTime: c.BadTime, NotSent: c.NotSent,
		CrawlerKind: string(c.CrawlerKind), AddressCheck: string(c.Address.Check),
		RefusedElsewhere: j.Verdict == analyze.Disallowed && o.timeline.WasRefusedElsewhere(&c.judged),
	}
	if cited := j.Fetch; cited != nil {
		row.RobotsID, row.RobotsOrigin = cited.ID, o.robotsOrigin(audited)
		if !c.Time.IsZero() && !cited.Time.IsZero() {
			row.RobotsAgeSeconds = report.Some(c.Time.Unix() - cited.Time.Unix())
		}
	}
	if j.Verdict == analyze.Disallowed && row.RobotsOrigin == o.name {
		a.parsers.fill(row, o, c)
	}
	row.SetFinding(a.options)
	for len(a.current.counts) < o.agents.end {
		a.current.counts = append(a.current.counts, agentCounts{})
	}
	delayBreaches := a.current.counts[audited].CrawlDelayBreaches
	for agent := audited; agent < o.agents.end; agent++ {
		judgement := o.agents.judgement(agent)
		if judgement.Verdict == analyze.Disallowed {
			row.DisallowedAgents = append(row.DisallowedAgents, o.agents.tokens[agent])
		}
		if o.agents.classOf[agent] == agent {
			a.current.counts[agent].add(&c.judged, judgement)
		}
	}
	if o.signals {
		preference := o.optOut(c, audited).AITraining(row.Agent)
		row.AITraining = string(preference)
		if j.Reason.Counts() {
			a.current.counts[audited].countPreference(preference)
		}
		if err := a.writePageStatements(o, c); err != nil {
			return err
		}
	}
	cameTooSoon := a.current.counts[audited].CrawlDelayBreaches > delayBreaches
	a.tally.AddURL(row, tally.Circumstances{Capture: &c.judged, Judgement: j, CameTooSoon: cameTooSoon})
	return a.parts.urls.write(o.name, row)
}

// cleanURL returns the URL without the parameters that Clean-param names, or "" if it has none.
func cleanURL(o *origin, c *capture, j *analyze.Judgement) string {
	version := bodies.VersionOf(j.RulesInForce())
	if version == nil {
		return ""
	}
	path, changed := version.File().Clean(c.Path)
	if !changed {
		return ""
	}
	if asArchived, ok := strings.CutSuffix(c.URL, c.Path); ok {
		return asArchived + path
	}
	return o.name + path
}
