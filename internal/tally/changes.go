package tally

import (
	"cmp"
	"slices"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

// Changes count the sites that began or stopped blocking an agent.
type Changes struct {
	Sites int64
	List  Ranking[PolicyChange]
	// SitesWithVersions counts the sites that served several files, which may differ only in a comment.
	SitesWithVersions int64
}

// A PolicyChange is a change from one policy to another, for some agents, between two good fetches of an origin.
type PolicyChange struct {
	Origin string
	Before time.Time
	After  time.Time
	From   robots.Policy
	To     robots.Policy
	Agents []int // indexes into Audit.Agents
	// Earlier counts the origin's earlier fetches that brought a change.
	Earlier int
}

// Compare ranks every site's first change before any second one, so that a site which
// keeps switching between two files cannot fill the list. Changes to or from a full block come next.
func (a PolicyChange) Compare(b PolicyChange) int {
	return cmp.Or(cmp.Compare(a.Earlier, b.Earlier), cmp.Compare(a.rank(), b.rank()),
		cmp.Compare(len(b.Agents), len(a.Agents)), cmp.Compare(a.Origin, b.Origin), slices.Compare(a.Agents, b.Agents))
}

func (a PolicyChange) rank() int {
	if a.From == robots.PolicyAll || a.To == robots.PolicyAll {
		return 0
	}
	return 1
}

func (t *Changes) addOrigin(origin string, timeline *analyze.Timeline, agents []Agent) {
	if len(timeline.Fetches()) < 2 {
		return
	}
	tokens := make([]string, len(agents))
	for i := range agents {
		tokens[i] = agents[i].Agent
	}
	earlier := 0
	for changes := range timeline.PolicyChanges(tokens) {
		var ofFetch fetchChanges
		for _, c := range changes {
			ofFetch.add(c.Agent, PolicyChange{Before: c.Before.Time, After: c.After.Time, From: c.From, To: c.To})
		}
		for _, entry := range ofFetch {
			entry.Origin, entry.Earlier = origin, earlier
			t.List.Add(entry)
		}
		earlier++
	}
	if earlier > 0 {
		t.Sites++
	}
}

// fetchChanges are the changes that one fetch brought, with the agents that it treats alike joined.
type fetchChanges []PolicyChange

func (list *fetchChanges) add(agent int, c PolicyChange) {
	at := slices.IndexFunc(*list, func(g PolicyChange) bool { return g.From == c.From && g.To == c.To })
	if at < 0 {
		at = len(*list)
		*list = append(*list, c)
	}
	(*list)[at].Agents = append((*list)[at].Agents, agent)
}

func (t *Changes) merge(other *Changes) {
	t.Sites += other.Sites
	t.SitesWithVersions += other.SitesWithVersions
	t.List.Merge(other.List)
}
