package evaluate

import (
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
)

// judge settles the capture's verdict for every agent. Agents that share a
// group in every version share one judgement.
func (s *site) judge(c *record.Capture, marks []record.Mark) {
	var forAll analyze.Judgement
	switch {
	case c.Path == "":
		forAll.Reason = analyze.ReasonBadURL
	case c.BadTime:
		forAll.Reason = analyze.ReasonBadTime
	case len(marks) > 0 && isHop(c, marks):
		forAll = analyze.Judgement{Verdict: analyze.Allowed, Reason: analyze.ReasonExempt, Nearest: analyze.Allowed}
	}
	for agent, spokesman := range s.spokesman {
		switch {
		case spokesman != agent:
		case forAll.Reason != "":
			s.judgements[agent] = forAll
		default:
			s.judgements[agent] = s.timeline.Judge(c.Path, c.Time, s.agents[agent])
		}
	}
}

func isHop(c *record.Capture, marks []record.Mark) bool {
	return c.CanBeHop() && slices.ContainsFunc(marks, func(m record.Mark) bool { return m.URL == c.URL && m.Time.Equal(c.Time) })
}

// judgement returns the agent's judgement of the last capture.
func (s *site) judgement(agent int) *analyze.Judgement { return &s.judgements[s.spokesman[agent]] }

// inForce returns the body that was in force for a judgement, or nil.
func inForce(j *analyze.Judgement) *parsed {
	if j.Reason != analyze.ReasonRule && j.Reason != analyze.ReasonNoRule && j.Reason != analyze.ReasonRulesChanged {
		return nil
	}
	if v, ok := j.Fetch.Rules.(*version); ok {
		return v.parsed()
	}
	return nil
}
