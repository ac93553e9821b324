package evaluate

import (
	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/report"
)

// DefaultCosts count the captures that wider options would judge differently, so that
// a summary can say what the narrow defaults of --match and --at have cost.
type DefaultCosts struct {
	// ByHost and BySite count the captures with no verdict that each of those --match would judge.
	ByHost, BySite int64
	HiddenOptOuts  int64
}

// AddTo adds the counts to a manifest's totals.
func (c DefaultCosts) AddTo(totals *report.Totals) {
	totals.HiddenOptOuts += c.HiddenOptOuts
	if c.BySite == 0 {
		return
	}
	if totals.UnknownJudgedByMatch == nil {
		totals.UnknownJudgedByMatch = map[string]int64{}
	}
	totals.UnknownJudgedByMatch[plan.MatchHost] += c.ByHost
	totals.UnknownJudgedByMatch[plan.MatchSite] += c.BySite
}

// countWiderMatch counts the last capture if it has no verdict, and a wider --match would give it one.
func (o *origin) countWiderMatch(c *analyze.Capture) {
	own := o.agents.judgement(o.agents.audited)
	if own.Verdict != analyze.Unknown || o.match == plan.MatchSite || len(o.resolved.Siblings) == 0 || o.name == "" {
		return
	}
	list := o.siblings.of(o)
	if _, sibling := analyze.JudgeBySiblings(*own, list, c, o.agents.tokens[o.agents.audited]); sibling != nil {
		o.costs.BySite++
		if sibling == &list[0] {
			o.costs.ByHost++
		}
	}
}

// watchForHiddenOptOuts makes a second timeline where --at latest and --at last-good choose different fetches.
func (o *origin) watchForHiddenOptOuts() {
	o.lastGood = nil
	fetches := o.timeline.Fetches()
	if o.options.Latest && o.hasCaptures && len(fetches) > 1 && !fetches[len(fetches)-1].IsGood() {
		options := o.options
		options.LastGood = true
		o.lastGood = analyze.NewTimeline(o.Fetches, options)
	}
}

// countHiddenOptOut counts the last capture if it is disallowed for no agent,
// and would be for one under --at last-good.
func (o *origin) countHiddenOptOut(c *analyze.Capture) {
	if o.lastGood == nil {
		return
	}
	isHidden := false
	for agent := o.agents.audited; agent < o.agents.end; agent++ {
		if o.agents.judgement(agent).Verdict == analyze.Disallowed {
			return
		}
		isHidden = isHidden || o.lastGood.JudgeCapture(c, o.agents.tokens[agent]).Verdict == analyze.Disallowed
	}
	if isHidden {
		o.costs.HiddenOptOuts++
	}
}
