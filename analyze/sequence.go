package analyze

import (
	"sort"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

// A sequence is the fetches that one crawler may have gone by, in order of time.
type sequence struct {
	dialect robots.Dialect
	entries []entry
	site    siteChoice // made on demand

	lastAgent *agentState
	agents    map[string]*agentState // made when there is a second agent
}

// An entry is what a crawler went by after one fetch.
type entry struct {
	fetch   *Fetch
	cited   *Fetch // the fetch itself, or the copy that stays in force during an outage
	second  int64
	verdict Verdict
	reason  Reason // ReasonRule where the cited fetch's rules decide

	// These give the nearest entry of a kind, counting this one, or none.
	lastKnown, nextKnown        int32 // with a verdict other than Unknown
	lastUnresolved, lastDamaged int32
	// stretchStart is the index at which this entry's stretch begins. A stretch is consecutive entries
	// of one second whose order is known, so that countBefore can search it by halving.
	stretchStart int32
}

// none is the index of no entry.
const none = -1

// newSequence takes fetches that are in order of time.
func newSequence(fetches []*Fetch, dialect robots.Dialect) sequence {
	s := sequence{dialect: dialect, entries: make([]entry, len(fetches))}
	for i, f := range fetches {
		verdict, reason := answerOf(f.Outcome(dialect))
		s.entries[i] = entry{fetch: f, cited: f, second: f.Time.Unix(), verdict: verdict, reason: reason}
	}
	s.applyOutageRules()
	s.linkEntries()
	return s
}

// answerOf returns what an outcome says of a URL, before any rule is matched.
func answerOf(outcome Outcome) (Verdict, Reason) {
	switch outcome {
	case OutcomeRules:
		return Allowed, ReasonRule
	case OutcomeUnavailable, OutcomeTooManyRedirects:
		return Allowed, Reason(outcome)
	case OutcomeUnreachable, OutcomeForbidden:
		return Disallowed, Reason(outcome)
	}
	return Unknown, Reason(outcome)
}

// applyOutageRules gives each fetch that met an outage the answer that the dialect has for it.
// That depends on how long the outage has lasted, and on the last answer before it.
//
// It takes one second at a time. The order within a second is uncertain, so an answer in the
// same second neither ends an outage nor serves as its copy until the next second.
func (s *sequence) applyOutageRules() {
	settings := httpSettingsOf(s.dialect)
	var lastAnswer, answerThisSecond, outageStart *entry
	for i := range s.entries {
		e := &s.entries[i]
		if answerThisSecond != nil && answerThisSecond.second != e.second {
			lastAnswer = answerThisSecond
			answerThisSecond, outageStart = nil, nil
		}
		if e.reason != ReasonUnreachable {
			answerThisSecond = e
			continue
		}
		if outageStart == nil {
			outageStart = e
		}
		length := time.Unix(e.second, 0).Sub(time.Unix(outageStart.second, 0))
		switch {
		case length > settings.allowRegardless, lastAnswer == nil && length > settings.allowNoCopy:
			e.verdict, e.reason = Allowed, ReasonLongOutage
		case lastAnswer != nil && length > settings.useCopyAfter:
			e.cited, e.verdict, e.reason = lastAnswer.cited, lastAnswer.verdict, lastAnswer.reason
		}
	}
}

// linkEntries fills in the indexes that save judging from searching.
func (s *sequence) linkEntries() {
	var known, unresolved, damaged int32 = none, none, none
	for i := range s.entries {
		e := &s.entries[i]
		switch e.reason {
		case ReasonUnresolved:
			unresolved = int32(i)
		case ReasonDamaged:
			damaged = int32(i)
		default:
			known = int32(i)
		}
		e.lastKnown, e.lastUnresolved, e.lastDamaged = known, unresolved, damaged
		e.stretchStart = int32(i)
		if i > 0 && e.fetch.follows(s.entries[i-1].fetch) {
			e.stretchStart = s.entries[i-1].stretchStart
		}
	}
	known = none
	for i := len(s.entries) - 1; i >= 0; i-- {
		if s.entries[i].verdict != Unknown {
			known = int32(i)
		}
		s.entries[i].nextKnown = known
	}
}

// countUpTo returns how many entries lie at or before the second.
func (s *sequence) countUpTo(second int64) int {
	return sort.Search(len(s.entries), func(i int) bool { return s.entries[i].second > second })
}

// nearestKnown returns the entry with a verdict that is nearest to the second, or none.
// Of two that are equally near, it is the earlier.
func (s *sequence) nearestKnown(second int64) int {
	end := s.countUpTo(second)
	before, after := none, none
	if end > 0 {
		before = int(s.entries[end-1].lastKnown)
	}
	if end < len(s.entries) {
		after = int(s.entries[end].nextKnown)
	}
	if before == none || (after != none && s.entries[after].second-second < second-s.entries[before].second) {
		return after
	}
	return before
}

// An agentState remembers, for one agent, what would be costly to find again for each URL.
type agentState struct {
	token string
	rules Rules         // those that were asked last
	group *robots.Group // the agent's group in them

	searched int           // entries that were asked one by one in searches
	index    *versionIndex // made once those searches have been costly
}

// maxAgentStates bounds the memory for a log with any number of names.
const maxAgentStates = 1 << 15

func (s *sequence) agent(token string) *agentState {
	last := s.lastAgent
	if last != nil && last.token == token {
		return last
	}
	if last != nil && s.agents == nil {
		s.agents = map[string]*agentState{last.token: last}
	}
	if len(s.agents) == maxAgentStates {
		clear(s.agents)
	}
	s.lastAgent = s.agents[token]
	if s.lastAgent == nil {
		s.lastAgent = &agentState{token: token}
		if s.agents != nil {
			s.agents[token] = s.lastAgent
		}
	}
	return s.lastAgent
}

// groupOf returns the agent's group in an entry whose rules decide.
func (a *agentState) groupOf(e *entry) *robots.Group {
	rules := e.cited.Rules
	if rules == nil {
		return noRules
	}
	if a.rules != rules {
		a.rules, a.group = rules, rules.Agent(a.token)
	}
	return a.group
}

// noRules is the group of a site with an empty robots.txt, or none.
var noRules = robots.Parse(nil, robots.RFC9309).Agent("*")

// ask returns what one entry, taken alone, says of the path.
func (s *sequence) ask(index int, a *agentState, path string) Judgement {
	e := &s.entries[index]
	j := Judgement{Verdict: e.verdict, Reason: e.reason, Fetch: e.cited, InOutage: e.cited != e.fetch}
	if e.reason == ReasonRule {
		j.group = a.groupOf(e)
		match := j.group.Match(path)
		j.Line, j.Rule = match.Line, match.Rule
		if !match.Allowed {
			j.Verdict = Disallowed
		} else if match.Line == 0 {
			j.Reason = ReasonNoRule
		}
	}
	if j.Verdict != Unknown {
		j.Nearest, j.NearestFetch = j.Verdict, j.Fetch
	}
	return j
}
