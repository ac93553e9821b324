package evaluate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/report"
)

// agentCounts are the statistics of one agent over one origin's captures.
type agentCounts struct {
	analyze.SiteCounts
	rules             []report.Rule // the lines that decided captures
	ruleAt            map[ruleID]int
	reserved, granted int64
	// madeRequests says that some capture, even an exempt one, is a crawler's request.
	madeRequests bool
}

// A ruleID names its file by digest, since the origin and a sibling may both serve it.
type ruleID struct {
	bodySHA256 string
	line       int
}

func (c *agentCounts) add(capture *analyze.Capture, j *analyze.Judgement) {
	c.Add(capture, j)
	c.madeRequests = c.madeRequests || j.Reason.Counts() || j.Reason == analyze.ReasonExempt
	if j.Reason != analyze.ReasonRule {
		return
	}
	id := ruleID{bodyDigestOf(j.Fetch.Rules), j.Line}
	at, found := c.ruleAt[id]
	if !found {
		if c.ruleAt == nil {
			c.ruleAt = map[ruleID]int{}
		}
		at, c.ruleAt[id] = len(c.rules), len(c.rules)
		// The rule is copied, so that the body that it is part of can be freed.
		c.rules = append(c.rules, report.Rule{BodySHA256: id.bodySHA256, RuleLine: j.Line, Rule: strings.Clone(j.Rule)})
	}
	c.rules[at].Captures++
}

// reset keeps the room for a usual origin's rules. Clearing a large map would cost every later origin its size.
func (c *agentCounts) reset() {
	const usualRules = 64
	if len(c.rules) > usualRules {
		c.rules, c.ruleAt = nil, nil
	}
	clear(c.ruleAt)
	*c = agentCounts{rules: c.rules[:0], ruleAt: c.ruleAt}
}

func (c *agentCounts) countPreference(preference analyze.Preference) {
	switch preference {
	case analyze.Reserved:
		c.reserved++
	case analyze.Granted:
		c.granted++
	}
}

// end writes the rows of rules and sites, and makes ready for the next origin.
func (a *auditor) end(o *origin) (err error) {
	o.agents.nameOthers()
	if o.signals {
		err = a.writeSiteStatements(o, afterAll)
	}
	if o.name != "" {
		err = cmp.Or(err, a.writeRules(o), a.writeSites(o))
		a.tally.AddTimeline(o.timeline, homePreference(o))
	}
	a.tally.EndOrigin()
	a.parsers.timelines, a.listed = nil, filesListed{}
	for i := range a.current.counts {
		a.current.counts[i].reset()
	}
	a.current = originTotals{counts: a.current.counts[:len(o.resolved.Agents)]}
	return err
}

func (a *auditor) writeRules(o *origin) error {
	byBodyAndLine := func(x, y report.Rule) int {
		return cmp.Or(cmp.Compare(x.BodySHA256, y.BodySHA256), cmp.Compare(x.RuleLine, y.RuleLine))
	}
	for agent, class := range o.agents.classOf {
		rules := a.current.counts[class].rules
		slices.SortFunc(rules, byBodyAndLine)
		for i := range rules {
			row := &rules[i]
			row.Origin, row.Agent = o.name, o.agents.tokens[agent]
			if err := a.parts.rules.write(o.name, row); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *auditor) writeSites(o *origin) error {
	row := report.Site{
		Origin: o.name, Host: o.Host, RegisteredDomain: o.RegisteredDomain(),
		RobotsFetches: int64(len(o.Fetches)), RobotsVersions: int64(o.loader.bodies.Count()),
	}
	// Most agents share their class and their state with the one before, whose columns then stay.
	lastClass, lastState := -1, analyze.State{}
	for agent, class := range o.agents.classOf {
		counts := &a.current.counts[class]
		if agent > 0 && !o.agents.areGiven && !counts.madeRequests {
			continue
		}
		row.Agent = o.agents.tokens[agent]
		if class != lastClass {
			lastClass = class
			fillCounts(&row, &counts.SiteCounts)
			row.CrawlDelayBreaches = someIf(len(o.timeline.Fetches()) > 0, counts.CrawlDelayBreaches)
		}
		state := o.timeline.State(row.Agent)
		if state != lastState {
			lastState = state
			fillState(&row, state)
		}
		// Of several agents that were given, ai_training is found for the first only.
		hasPreferences := o.signals && (agent == 0 || !o.agents.areGiven)
		row.AITrainingReserved = someIf(hasPreferences, counts.reserved)
		row.AITrainingGranted = someIf(hasPreferences, counts.granted)
		requests, known := o.timeline.Requests(row.Agent)
		row.RobotsRequests = someIf(known && o.knowsClients, requests)
		a.tally.AddSite(&row, state.Status)
		if err := a.parts.sites.write(o.name, &row); err != nil {
			return err
		}
	}
	return nil
}

func someIf[T int64 | float64](isKnown bool, value T) report.Optional[T] {
	if !isKnown {
		return report.Optional[T]{}
	}
	return report.Some(value)
}

func fillCounts(row *report.Site, c *analyze.SiteCounts) {
	row.Captures = c.Allowed + c.Disallowed + c.Unknown
	row.Allowed, row.Disallowed, row.Unknown = c.Allowed, c.Disallowed, c.Unknown
	row.Unreachable, row.NearestDisallowed = c.Unreachable, c.NearestDisallowed
	row.FirstFetchTime, row.LastFetchTime = c.First, c.Last
	known := c.Allowed + c.Disallowed
	row.DisallowedShare = someIf(known > 0, float64(c.Disallowed)/float64(known))
}

func fillState(row *report.Site, state analyze.State) {
	row.RobotsOutcome = string(state.Outcome)
	if state.Group == nil {
		row.Policy, row.AgentNamed, row.CrawlDelay = "", report.Optional[bool]{}, report.Optional[float64]{}
		row.AllowRules, row.DisallowRules = report.Optional[int64]{}, report.Optional[int64]{}
		return
	}
	allow, disallow := state.Group.RuleCounts()
	row.Policy = string(state.Group.Policy())
	row.AgentNamed = report.Some(state.Named)
	row.AllowRules, row.DisallowRules = report.Some(int64(allow)), report.Some(int64(disallow))
	row.CrawlDelay = crawlDelay(state.Group)
}
