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
func (t *Timeline) stateBy(s *sequence, when moment, agent string) (state State) {
	end := s.countUpTo(when.second)
	switch {
	case end == 0:
		return State{}
	case t.opts.Ever:
		return s.strictestState(State{}, agent)
	}
	if good := s.lastGood(end); good != nil {
		state = good.State(s.dialect, agent)
	}
	chosen := s.entries[end-1].fetch
	if when.second != endOfTime {
		chosen = s.entries[end-1].cited
	}
	state.Outcome, state.Status = chosen.Outcome(s.dialect), chosen.Status
	return state
}

// lastGood returns the last good fetch among the first end entries, or nil.
func (s *sequence) lastGood(end int) *Fetch {
	for _, e := range slices.Backward(s.entries[:end]) {
		if e.fetch.showsRules(s.dialect) {
			return e.fetch
		}
	}
	return nil
}

// strictestState returns the last that forbids most, of a state and those of the sequence's fetches.
func (s *sequence) strictestState(strictest State, agent string) State {
	for _, e := range s.entries {
		strictest = stricterState(strictest, e.fetch.State(s.dialect, agent))
	}
	return strictest
}

// stricterState returns b, unless a forbids more.
func stricterState(a, b State) State {
	rank := func(state State) int {
		if state.Group == nil {
			return -1
		}
		return slices.Index([]robots.Policy{robots.PolicyNone, robots.PolicySome, robots.PolicyAll}, state.Group.Policy())
	}
	if rank(a) > rank(b) {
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
	switch {
	case !f.showsRules(dialect):
	case state.Outcome == OutcomeRules && f.Rules != nil:
		state.Group = f.Rules.Agent(agent)
		if file, ok := f.Rules.(interface{ Names(token string) bool }); ok {
			state.Named = agent != "*" && file.Names(agent)
		}
	default:
		state.Group = noRules
	}
	return state
}

// showsRules reports whether the fetch is good, and the dialect can tell from it what the site wants.
func (f *Fetch) showsRules(dialect robots.Dialect) bool {
	return f.IsGood() && f.Outcome(dialect) != OutcomeDamaged
}
