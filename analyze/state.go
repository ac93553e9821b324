package analyze

import (
	"slices"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

// A State is how one fetch of a site's robots.txt treats one agent.
type State struct {
	// Outcome is that of the fetch that was chosen. It is empty if the site has none.
	Outcome Outcome
	Status  int // of that fetch
	// Group holds the agent's rules, and is empty for a site with no robots.txt to give. It comes from a good
	// fetch, and is nil if there is none. An outage or a refusal does not show what the site wants.
	Group *robots.Group
	// Named says that the file has a group for the agent itself. The group for "*" names nobody.
	// It needs Rules that have the Names method of a robots.File.
	Named bool
}

// State describes the fetch that the options choose for the site as a whole. Where they choose a fetch for each
// capture, it describes the newest that the agent made, or else the newest of all. If that fetch is not
// good, the rules are those of the last one before it that is.
func (t *Timeline) State(agent string) State {
	when := t.fileMoment(t.opts.moment(time.Time{}))
	judgesEachCapture := t.opts.moment(time.Unix(1, 0)).isOwn
	state := t.stateBy(&t.files.all, when, agent)
	if judgesEachCapture && t.files.hasSeveral {
		if own := t.stateBy(t.files.own(Client(agent)), when, agent); own.Group != nil {
			state = own
		} else if own.Outcome != "" {
			state.Outcome, state.Status = own.Outcome, own.Status
		}
	}
	asksForNewest := when.second == endOfTime && !judgesEachCapture
	if t.undated != nil && (state.Group == nil || asksForNewest) {
		return t.undated.strictestState(state, agent)
	}
	return state
}

// stateBy returns the state that the fetches of a sequence give at a moment.
func (t *Timeline) stateBy(s *sequence, when moment, agent string) State {
	if t.opts.Ever {
		return s.strictestState(State{}, agent)
	}
	if !s.site.isChosen {
		s.site = s.chooseForSite(when)
	}
	state := State{Outcome: s.site.outcome, Status: s.site.status}
	if s.site.isKnown {
		state.setRules(s.site.rules, agent)
	}
	return state
}

// A siteChoice is the part of a state that is the same for every agent.
type siteChoice struct {
	isChosen, isKnown bool
	outcome           Outcome
	status            int
	rules             Rules // of the last good fetch
}

func (s *sequence) chooseForSite(when moment) siteChoice {
	choice, end := siteChoice{isChosen: true}, s.countUpTo(when.second)
	if end == 0 {
		return choice
	}
	chosen := s.entries[end-1].fetch
	if when.second != endOfTime {
		chosen = s.entries[end-1].cited
	}
	choice.outcome, choice.status = chosen.Outcome(s.dialect), chosen.Status
	for i := end - 1; i >= 0 && !choice.isKnown; i-- {
		choice.rules, choice.isKnown = s.entries[i].fetch.shownRules(s.dialect)
	}
	return choice
}

// strictestState returns the last that forbids most, of a state and those of the sequence's fetches.
func (s *sequence) strictestState(strictest State, agent string) State {
	for _, e := range s.entries {
		strictest = stricterState(strictest, e.fetch.State(s.dialect, agent))
	}
	return strictest
}

// stricterState returns b, unless a forbids more, or as much and by name.
func stricterState(a, b State) State {
	rank := func(state State) int {
		if state.Group == nil {
			return -1
		}
		return slices.Index([]robots.Policy{robots.PolicyNone, robots.PolicySome, robots.PolicyAll}, state.Group.Policy())
	}
	if rank(a) > rank(b) || rank(a) == rank(b) && a.Named && !b.Named {
		return a
	}
	return b
}

// Requests returns how often the agent itself asked for robots.txt. It reports false
// if no such request is recorded, but one by an unknown client is, which may be the agent's.
func (t *Timeline) Requests(agent string) (count int64, known bool) {
	if len(t.given) == 1 { // the usual case, which needs no map
		f := &t.given[0]
		if f.isRequest() && strings.EqualFold(f.Client.Agent(), agent) {
			return 1, true
		}
		return 0, !f.isRequest() || f.Client != ""
	}
	if t.requests == nil && len(t.given) > 0 {
		t.requests = map[string]int64{}
		for i := range t.given {
			if f := &t.given[i]; f.isRequest() {
				t.requests[strings.ToLower(f.Client.Agent())]++
			}
		}
	}
	count = t.requests[strings.ToLower(agent)]
	return count, count > 0 || t.requests[""] == 0
}

func (f *Fetch) isRequest() bool { return f.Kind != FetchSupplied && f.Kind != FetchSnapshot }

// State returns how the fetch, taken alone, treats the agent.
func (f *Fetch) State(dialect robots.Dialect, agent string) State {
	state := State{Outcome: f.Outcome(dialect), Status: f.Status}
	if rules, isShown := f.shownRules(dialect); isShown {
		state.setRules(rules, agent)
	}
	return state
}

func (s *State) setRules(rules Rules, agent string) {
	if rules == nil {
		s.Group = noRules
		return
	}
	s.Group = rules.Agent(agent)
	if file, ok := rules.(interface{ Names(token string) bool }); ok && agent != "*" {
		s.Named = file.Names(agent)
	}
}

// shownRules reports whether the fetch is good, and the dialect can tell from it what the site wants.
// The rules are nil for a site that has none.
func (f *Fetch) shownRules(dialect robots.Dialect) (_ Rules, isShown bool) {
	if !f.IsGood() {
		return nil, false
	}
	outcome := f.Outcome(dialect)
	if outcome == OutcomeRules {
		return f.Rules, true
	}
	return nil, outcome != OutcomeDamaged
}

func (f *Fetch) showsRules(dialect robots.Dialect) bool {
	_, isShown := f.shownRules(dialect)
	return isShown
}
