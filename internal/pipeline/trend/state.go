package trend

import (
	"maps"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
)

// A treatment is how a robots.txt treats one agent. Its lowest bit is isNamed, and the others are the index of its
// policy in policies. So the greatest of several is the strictest, and names its agent if any of the strictest does.
type treatment byte

const isNamed treatment = 1

var policies = []robots.Policy{robots.PolicyNone, robots.PolicySome, robots.PolicyAll}

func treatmentOf(state analyze.State) treatment {
	t := treatment(slices.Index(policies, state.Group.Policy())) << 1
	if state.Named {
		t |= isNamed
	}
	return t
}

func (t treatment) policy() robots.Policy { return policies[t>>1] }
func (t treatment) named() bool           { return t&isNamed != 0 }

// A state has a treatment for each of the agentColumns. It is a string so that two can be compared at once.
type state string

// unknown is the state of a site with no good fetch in force.
const unknown state = ""

func (s state) of(column int) treatment { return treatment(s[column]) }

// agentColumns are the values of the trend's agent column: the agents, and then the sets.
type agentColumns struct {
	names   []string
	agents  []string // the start of names
	members [][]int  // of each set, as indexes into agents
}

func newAgentColumns(agents []string, sets map[string][]string) agentColumns {
	c := agentColumns{names: slices.Clone(agents), agents: agents}
	for _, set := range slices.Sorted(maps.Keys(sets)) {
		var members []int
		for _, member := range sets[set] {
			isMember := func(agent string) bool { return strings.EqualFold(agent, member) }
			members = append(members, slices.IndexFunc(agents, isMember))
		}
		c.names = append(c.names, set)
		c.members = append(c.members, members)
	}
	return c
}

// maxCachedStates bounds the memory of a stateCache.
const maxCachedStates = 1 << 14

// A stateCache remembers the states of recent files, since many fetches give the same one.
type stateCache struct {
	*settings
	byDigest map[string]state // has "" for a site with no rules
}

// stateOf returns the state that a fetch of a site's history gives.
func (c *stateCache) stateOf(f analyze.SiteFetch) state {
	digest := ""
	if f.Outcome(c.dialect) == analyze.OutcomeRules {
		digest = digestOf(f.Fetch)
	}
	for _, rival := range f.Rivals {
		digest += " " + digestOf(rival)
	}
	if known, found := c.byDigest[digest]; found {
		return known
	}
	treatments := make([]treatment, 0, len(c.columns.names))
	for _, agent := range c.columns.agents {
		treatments = append(treatments, treatmentOf(f.State(c.dialect, agent)))
	}
	for _, members := range c.columns.members {
		var strictest treatment
		for _, member := range members {
			strictest = max(strictest, treatments[member])
		}
		treatments = append(treatments, strictest)
	}
	if len(c.byDigest) == maxCachedStates {
		clear(c.byDigest)
	}
	c.byDigest[digest] = state(treatments)
	return c.byDigest[digest]
}

func digestOf(f *analyze.Fetch) string {
	if version := bodies.VersionOf(f.Rules); version != nil {
		return version.SHA256
	}
	return ""
}
