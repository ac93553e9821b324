package evaluate

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/report"
)

// end writes the rows of rules and sites, and makes ready for the next origin.
func (a *auditor) end(s *site) (err error) {
	if a.signals {
		err = a.writeSiteStatements(s, math.MaxUint64)
	}
	if s.name != "" {
		err = cmp.Or(err, a.writeRules(s), a.writeSites(s))
	}
	a.tally.EndOrigin()
	clear(a.counts)
	a.span, a.reserved, a.granted, a.stated = captureSpan{}, 0, 0, statedUpTo{}
	return err
}

func (a *auditor) writeRules(s *site) error {
	for agent, spokesman := range s.spokesman {
		rules := a.counts[spokesman].rules
		if len(rules) == 0 {
			continue
		}
		for _, count := range slices.SortedFunc(maps.Values(rules), func(x, y *ruleCount) int {
			return cmp.Or(cmp.Compare(x.version.sha256, y.version.sha256), cmp.Compare(x.line, y.line))
		}) {
			row := report.Rule{
				Origin: s.name, BodySHA256: count.version.sha256, Agent: s.agents[agent],
				RuleLine: count.line, Rule: count.rule, Captures: count.captures,
			}
			a.tally.AddRule(&row)
			if err := a.parts.rules.write(s.name, &row); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *auditor) writeSites(s *site) error {
	common := report.Site{
		Origin: s.name, Host: s.origin.Host, RegisteredDomain: s.origin.RegisteredDomain(),
		FirstFetchTime: a.span.first, LastFetchTime: a.span.last,
		RobotsFetches: int64(len(s.fetches)), RobotsVersions: int64(len(s.bodies.versions)),
	}
	var row report.Site
	for agent, spokesman := range s.spokesman {
		row = common
		row.Agent = s.agents[agent]
		a.counts[spokesman].fill(&row)
		if latest := s.latest(); latest != nil {
			row.CrawlDelayBreaches = report.Some(a.counts[spokesman].breaches)
			fillPolicy(&row, latest, agent)
		}
		if a.signals && agent == 0 { // ai_training is settled for the audited agent only
			row.AITrainingReserved, row.AITrainingGranted = report.Some(a.reserved), report.Some(a.granted)
		}
		a.tally.AddSite(&row)
		if err := a.parts.sites.write(s.name, &row); err != nil {
			return err
		}
	}
	return nil
}

func (c *siteCounts) fill(row *report.Site) {
	row.Allowed, row.Disallowed, row.Unknown = c.verdicts[analyze.Allowed], c.verdicts[analyze.Disallowed], c.verdicts[analyze.Unknown]
	row.Captures = row.Allowed + row.Disallowed + row.Unknown
	row.Unreachable, row.NearestDisallowed = c.unreachable, c.nearestDisallowed
	if known := row.Allowed + row.Disallowed; known > 0 {
		row.DisallowedShare = report.Some(float64(row.Disallowed) / float64(known))
	}
}

// noRules is what a site with no robots.txt says.
var noRules = robots.Parse(nil, robots.RFC9309).Agent("*")

// fillPolicy leaves the policy null where the site's rules were not seen: an
// outage disallows every URL, but is no statement of what the site wants.
func fillPolicy(row *report.Site, latest *fetch, agent int) {
	row.RobotsOutcome = string(latest.outcome)
	group, named := noRules, false
	switch latest.outcome {
	case analyze.OutcomeUnavailable, analyze.OutcomeTooManyRedirects:
	case analyze.OutcomeRules:
		if latest.version != nil {
			body := latest.version.parsed()
			group, named = body.groups[agent], body.file.Names(row.Agent)
		}
	default:
		return
	}
	allow, disallow := group.RuleCounts()
	row.Policy, row.AgentNamed, row.CrawlDelay = string(group.Policy()), report.Some(named), crawlDelay(group)
	row.AllowRules, row.DisallowRules = report.Some(int64(allow)), report.Some(int64(disallow))
}
