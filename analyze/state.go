package analyze

import (
	"slices"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

// A State is how one fetch of a site's robots.txt treats one agent.
type State struct {
	// Fetch is nil if the site has no fetch to describe.
	Fetch   *Fetch
	Outcome Outcome
	// Group holds the agent's rules, and is empty for a site with no robots.txt to give. It is nil
	// where the rules were not seen. An outage disallows every URL, but does not show what the site wants.
	Group *robots.Group
	// Named says that the file has a group for the agent itself. The group for "*" names nobody.
	// It needs Rules that have the Names method of a robots.File.
	Named bool
}

// State describes the fetch that the options choose for the site as a whole. Where they choose
// a fetch for each capture, it describes the newest that the agent made, or else the newest of all.
func (t *Timeline) State(agent string) State {
	s := &t.files.all
	judgesEachCapture := t.opts.moment(time.Unix(1, 0)).isOwn
	if judgesEachCapture && t.files.hasSeveral {
		if own := t.files.own(Client(agent)); len(own.entries) > 0 {
			s = own
		}
	}
	end := s.countUpTo(t.fileMoment(time.Time{}).second)
	switch {
	case end == 0:
		return State{}
	case t.opts.Ever:
		return t.strictestState(agent)
	case !t.opts.Latest && !t.opts.At.IsZero():
		return s.entries[end-1].cited.State(t.opts.Dialect, agent)
	}
	return s.entries[end-1].fetch.State(t.opts.Dialect, agent)
}

// strictestState returns the newest of the states that forbid most.
func (t *Timeline) strictestState(agent string) (strictest State) {
	policies := []robots.Policy{robots.PolicyNone, robots.PolicySome, robots.PolicyAll}
	highest := -1
	for _, f := range t.files.fetches {
		state, rank := f.State(t.opts.Dialect, agent), -1
		if state.Group != nil {
			rank = slices.Index(policies, state.Group.Policy())
		}
		if rank >= highest {
			strictest, highest = state, rank
		}
	}
	return strictest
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
	state := State{Fetch: f, Outcome: f.Outcome(dialect)}
	switch {
	case state.Outcome == OutcomeRules && f.Rules != nil:
		state.Group = f.Rules.Agent(agent)
		if file, ok := f.Rules.(interface{ Names(token string) bool }); ok {
			state.Named = agent != "*" && file.Names(agent)
		}
	case state.Outcome == OutcomeRules, state.Outcome == OutcomeUnavailable, state.Outcome == OutcomeTooManyRedirects:
		state.Group = noRules
	}
	return state
}
