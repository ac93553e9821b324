package evaluate

import (
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
)

// siteCounts are one agent's statistics over an origin's captures, other than exempt ones.
type siteCounts struct {
	verdicts          [3]int64 // by analyze.Verdict
	unreachable       int64
	nearestDisallowed int64
	breaches          int64
	rules             map[ruleID]*ruleCount
}

type ruleID struct {
	version *version
	line    int
}

type ruleCount struct {
	ruleID
	rule     string
	captures int64
}

// A captureSpan follows the times of an origin's captures, which come in order.
type captureSpan struct {
	first, last time.Time
	precision   time.Duration // of last
}

// count adds the capture that was last judged.
func (a *auditor) count(s *site, c *record.Capture) {
	// The longest that the crawler can have waited, given how coarse its clock was.
	longestWait := time.Duration(-1)
	if !c.Time.IsZero() {
		if a.span.first.IsZero() {
			a.span.first = c.Time
		} else {
			longestWait = c.Time.Sub(a.span.last) + max(c.TimePrecision, a.span.precision)
		}
		a.span.last, a.span.precision = c.Time, c.TimePrecision
	}
	for agent, spokesman := range s.spokesman {
		if spokesman == agent {
			a.counts[agent].add(s.judgement(agent), agent, longestWait)
		}
	}
}

func (c *siteCounts) add(j *analyze.Judgement, agent int, longestWait time.Duration) {
	c.verdicts[j.Verdict]++
	if j.Reason == analyze.ReasonUnreachable {
		c.unreachable++
	}
	if j.Nearest == analyze.Disallowed {
		c.nearestDisallowed++
	}
	if body := inForce(j); body != nil && longestWait >= 0 {
		if delay, ok := body.groups[agent].CrawlDelay(); ok && longestWait < delay {
			c.breaches++
		}
	}
	if j.Reason == analyze.ReasonRule {
		c.countRule(ruleID{j.Fetch.Rules.(*version), j.Line}, j.Rule)
	}
}

func (c *siteCounts) countRule(id ruleID, rule string) {
	count := c.rules[id]
	if count == nil {
		if c.rules == nil {
			c.rules = map[ruleID]*ruleCount{}
		}
		// The copy lets go of the body that the rule is part of.
		count = &ruleCount{ruleID: id, rule: strings.Clone(rule)}
		c.rules[id] = count
	}
	count.captures++
}
