package evaluate

import (
	"cmp"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
)

// An agentList holds the agents of the current origin, and their judgements of its current capture.
//
// With --agent, the list is the same for every origin, and each capture is judged for all of it. To save
// work, agents that obey the same group in every version of the origin's robots.txt are one class, and
// only the first of a class is judged.
//
// Without --agent, each capture is judged for its own crawler alone. The list then starts with the
// summary's agent, and grows as others appear. Each agent is a class of its own. The crawlers that are
// counted together share one place, which has the token of the latest of them until nameOthers is called.
type agentList struct {
	tokens   []string
	classOf  []int                   // for each agent, the first agent of its class
	siblings []analyze.SiblingOrigin // whose rules judge where the origin's own give no verdict
	// The current capture is judged for the agents from audited up to end.
	audited, end int
	judgements   []judgement // are that capture's own

	origin    int // counts the origins so far
	areGiven  bool
	firstWith map[classAndGroup]int // is used by split
	ofUnknown string                // the agent of an unknown client
	indexes   map[string]int        // of the tokens after the first, where agents are not given
}

type judgement struct {
	analyze.Judgement
	sibling *analyze.SiblingOrigin // nil if it is by the origin's own rules
}

type classAndGroup struct {
	class int
	group *robots.Group
}

func newAgentList(resolved *resolve.Result, areGiven bool) agentList {
	count := len(resolved.Agents)
	return agentList{
		tokens: append([]string{}, resolved.Agents...), classOf: make([]int, count),
		end:      count,
		areGiven: areGiven, firstWith: map[classAndGroup]int{},
		ofUnknown: resolved.AgentOfUnknown(),
	}
}

// reset makes ready for the next origin.
func (a *agentList) reset() {
	a.origin++
	if !a.areGiven {
		a.tokens, a.classOf, a.indexes = a.tokens[:1], a.classOf[:1], nil
	}
	clear(a.classOf)
}

// split divides each class whose agents obey different groups in this version.
func (a *agentList) split(version analyze.Rules) {
	if len(a.tokens) == 1 {
		return
	}
	clear(a.firstWith)
	var previous classAndGroup
	for agent, token := range a.tokens {
		key := classAndGroup{a.classOf[agent], version.Agent(token)}
		if key == previous { // This is usual, and saves the lookup.
			a.classOf[agent] = a.classOf[agent-1]
			continue
		}
		previous = key
		first, found := a.firstWith[key]
		if !found {
			first = agent
			a.firstWith[key] = agent
		}
		a.classOf[agent] = first
	}
}

// identify gives a sender its agent at the current origin.
func (a *agentList) identify(s *sender) {
	if !a.areGiven && s.origin != a.origin {
		s.agent, s.origin = a.indexOf(cmp.Or(s.countedAs.Agent(), a.ofUnknown)), a.origin
	}
}

// turnTo makes an identified capture the current one.
func (a *agentList) turnTo(c *capture) {
	if !a.areGiven {
		a.audited, a.end = c.from.agent, c.from.agent+1
		if c.from.countedAs == analyze.OtherCrawlers {
			a.tokens[a.audited] = c.judged.Client.Agent()
		}
	}
	if c.judgements == nil {
		c.judgements = make([]judgement, a.end-a.audited)
	}
	a.judgements = c.judgements
}

// judge judges the current capture for the agents that it concerns.
func (a *agentList) judge(timeline *analyze.Timeline, c *analyze.Capture) {
	for agent := a.audited; agent < a.end; agent++ {
		if a.classOf[agent] == agent {
			j := &a.judgements[agent-a.audited]
			j.Judgement, j.sibling = timeline.JudgeCapture(c, a.tokens[agent]), nil
			if a.siblings != nil {
				j.Judgement, j.sibling = analyze.JudgeBySiblings(j.Judgement, a.siblings, c, a.tokens[agent])
			}
		}
	}
}

// nameOthers is called once the origin's captures have been judged.
func (a *agentList) nameOthers() {
	if index, found := a.indexes[string(analyze.OtherCrawlers)]; found {
		a.tokens[index] = string(analyze.OtherCrawlers)
	}
}

// indexOf adds the agent to the list if it is new.
func (a *agentList) indexOf(token string) int {
	index, found := a.indexes[token]
	if found || token == a.tokens[0] {
		return index
	}
	if a.indexes == nil {
		a.indexes = map[string]int{}
	}
	index = len(a.tokens)
	a.indexes[token] = index
	a.tokens = append(a.tokens, token)
	a.classOf = append(a.classOf, index)
	return index
}

// judgement returns the agent's judgement of the current capture.
func (a *agentList) judgement(agent int) *analyze.Judgement { return &a.judgementOf(agent).Judgement }

func (a *agentList) judgementOf(agent int) *judgement {
	return &a.judgements[a.classOf[agent]-a.audited]
}
