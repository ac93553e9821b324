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
	if err := a.parts.urls.open(); err != nil {
		return err
	}
	audited := o.agents.audited
	j, row := o.agents.judgement(audited), a.parts.urls.writer.Spare()
	disallowedAgents := row.DisallowedAgents[:0]
	*row = report.URL{}
	row.DisallowedAgents = disallowedAgents
	fillCapture(row, o, c)
	fillJudgement(row, o, c)
	if j.Verdict == analyze.Disallowed && row.RobotsOrigin == o.name {
		a.parsers.fill(row, o, c)
	}
	row.RefusedElsewhere = j.Verdict == analyze.Disallowed && o.timeline.WasRefusedElsewhere(&c.judged, a.isProxy)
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
	if o.signals && o.mayHaveStatements(c) {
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
	a.tally.AddURL(row, tally.Circumstances{
		Capture: &c.judged, Judgement: j, Client: c.from.countedAs, CameTooSoon: cameTooSoon,
	})
	return a.parts.urls.write(o.name, row)
}

// fillCapture sets the columns that say what was fetched, and by whom. Setting the fields
// one by one spares copying a literal, which is slow for so large a struct.
func fillCapture(row *report.URL, o *origin, c *capture) {
	row.URL, row.Origin, row.Host = c.URL, o.name, o.Host
	row.FetchTime, row.BadTime, row.FetchStatus, row.FetchRedirect = c.Time, c.BadTime, c.Status, c.Redirect
	row.RecordType, row.InputKind, row.IsHop = string(c.Type), string(c.judged.Input), c.judged.IsHop
	row.File, row.Offset, row.Length = c.FileName(o.names), c.Offset, c.Length
	fillRequest(&row.Request, c.from.UserAgent, c.judged.Client, c.TimePrecision, c.judged.Position.Number)
	row.SetUserAgentKey(c.SenderNumber)
	row.Method, row.Referrer, row.NotSent = c.Method, c.Referrer, c.NotSent
	row.CrawlerKind, row.ClientIP, row.AddressCheck = string(c.from.CrawlerKind), c.Address.IP, string(c.Address.Check)
}

// fillJudgement sets the columns that say what the rules make of the capture, for the audited agent.
func fillJudgement(row *report.URL, o *origin, c *capture) {
	audited := o.agents.audited
	j := o.agents.judgement(audited)
	row.Agent, row.Reason = o.agents.tokens[audited], string(j.Reason)
	row.Verdict, row.NearestVerdict = j.Verdict.String(), j.Nearest.String()
	row.Rule, row.RuleLine, row.CleanURL = j.Rule, j.Line, cleanURL(o, c, j)
	if cited := j.Fetch; cited != nil {
		row.RobotsID, row.RobotsOrigin = cited.ID, o.robotsOrigin(audited)
		row.RobotsAgeSeconds = report.RobotsAge(c.Time, cited.Time)
	}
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
