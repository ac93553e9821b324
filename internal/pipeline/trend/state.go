package trend

import (
	"crypto/sha256"
	"maps"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
)

// A treatment is how a robots.txt treats one agent, as a set of facts.
type treatment byte

const (
	blocksSome treatment = 1 << iota // it forbids at least some URLs
	blocksMost                       // it forbids all but listed exceptions, if there are any
	blocksAll
	blocksAllByName
	namesAgent
	reservesHome // it reserves the home page from training
)

func treatmentOf(f *analyze.Fetch, dialect robots.Dialect, agent string) (t treatment) {
	state := f.State(dialect, agent)
	switch policy := state.Group.Policy(); {
	case policy == robots.PolicyAll && state.Named:
		t = blocksSome | blocksMost | blocksAll | blocksAllByName
	case policy == robots.PolicyAll:
		t = blocksSome | blocksMost | blocksAll
	case policy == robots.PolicySome && !state.Group.AllowsByDefault():
		t = blocksSome | blocksMost
	case policy == robots.PolicySome:
		t = blocksSome
	}
	if state.Named {
		t |= namesAgent
	}
	if version := bodies.VersionOf(f.Rules); version != nil && state.Outcome == analyze.OutcomeRules {
		inForce := analyze.OptOut{Robots: version.Statements(agent, "/", state.Group.Match("/").Allowed)}
		if inForce.AITraining(agent) == analyze.Reserved {
			t |= reservesHome
		}
	}
	return t
}

func (t treatment) has(fact treatment) bool { return t&fact != 0 }

func (t treatment) policy() robots.Policy {
	switch {
	case t.has(blocksAll):
		return robots.PolicyAll
	case t.has(blocksSome):
		return robots.PolicySome
	}
	return robots.PolicyNone
}

// A state has a treatment for each of the agentColumns. It is a string so that two can be compared at once.
type state string

// unknown is the state of a site with no good fetch in force.
const unknown state = ""

func (s state) of(column int) treatment { return treatment(s[column]) }

// blocksFully is false for a site that is not known.
func (s state) blocksFully(column int) bool { return s != unknown && s.of(column).has(blocksAll) }

// stricter returns the state that has the facts of both, and so the stricter policy for each agent.
func (s state) stricter(other state) state {
	both := []byte(s)
	for i := range both {
		both[i] |= other[i]
	}
	return state(both)
}

// agentColumns are the values of the trend's agent column: the agents, and then the sets.
type agentColumns struct {
	names   []string
	agents  []string // the start of names
	members [][]int  // of each set, as indexes into agents
	// lead is the column that the report opens with: the first set, or else the first agent.
	lead int
}

func newAgentColumns(agents []string, sets map[string][]string) agentColumns {
	c := agentColumns{names: slices.Clone(agents), agents: agents}
	indexes := map[string]int{}
	for i, agent := range agents {
		indexes[strings.ToLower(agent)] = i
	}
	for _, set := range slices.Sorted(maps.Keys(sets)) {
		var members []int
		for _, member := range sets[set] {
			members = append(members, indexes[strings.ToLower(member)])
		}
		c.names, c.members, c.lead = append(c.names, set), append(c.members, members), len(agents)
	}
	return c
}

// maxCachedStates bounds the memory of a stateCache.
const maxCachedStates = 1 << 14

// A stateCache remembers the states of recent files, since many fetches give the same one.
type stateCache struct {
	*settings
	byDigest map[digest]state // has the zero digest for a site with no rules
}

// A digest is the SHA-256 of a body, or is zero if there is none.
type digest [sha256.Size]byte

func digestOf(f *analyze.Fetch) digest {
	if version := bodies.VersionOf(f.Rules); version != nil {
		return version.Digest
	}
	return digest{}
}

// stateOf returns the state that a good fetch gives. A set has every fact that one of its members has.
func (c *stateCache) stateOf(f *analyze.Fetch) state {
	var key digest
	if f.Outcome(c.dialect) == analyze.OutcomeRules {
		key = digestOf(f)
	}
	if known, found := c.byDigest[key]; found {
		return known
	}
	treatments := make([]treatment, 0, len(c.columns.names))
	for _, agent := range c.columns.agents {
		treatments = append(treatments, treatmentOf(f, c.dialect, agent))
	}
	for _, members := range c.columns.members {
		var ofAny treatment
		for _, member := range members {
			ofAny |= treatments[member]
		}
		treatments = append(treatments, ofAny)
	}
	if len(c.byDigest) == maxCachedStates {
		clear(c.byDigest)
	}
	c.byDigest[key] = state(treatments)
	return c.byDigest[key]
}
