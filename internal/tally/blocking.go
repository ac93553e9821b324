package tally

import (
	"cmp"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/report"
)

// Blocking counts sites by how they treat one agent. Audits and trends both count with it.
type Blocking struct {
	// Sites counts those whose policy is known.
	Sites int64 `json:"sites"`
	// All and Some count those that forbid every URL, and only some URLs.
	All  int64 `json:"sites_blocking_all"`
	Some int64 `json:"sites_blocking_some"`
	// AllByName and SomeByName count those among them that name the agent. The rest block it through "*".
	AllByName  int64 `json:"sites_blocking_all_by_name"`
	SomeByName int64 `json:"sites_blocking_some_by_name"`
}

// Add counts n sites that have the policy, and that do or do not name the agent. A negative n takes them out again.
func (b *Blocking) Add(policy robots.Policy, named bool, n int64) {
	var byName int64
	if named {
		byName = n
	}
	b.Sites += n
	switch policy {
	case robots.PolicyNone:
	case robots.PolicyAll:
		b.All += n
		b.AllByName += byName
	case robots.PolicySome:
		b.Some += n
		b.SomeByName += byName
	}
}

// Merge adds the other counts.
func (b *Blocking) Merge(other Blocking) {
	b.Sites += other.Sites
	b.All += other.All
	b.Some += other.Some
	b.AllByName += other.AllByName
	b.SomeByName += other.SomeByName
}

// An Agent holds the totals of one agent that has a row of sites for every origin.
type Agent struct {
	Agent      string `json:"agent"`
	Disallowed int64  `json:"disallowed"` // captures
	Blocking
}

func (a *Agent) addSite(site *report.Site) {
	a.Disallowed += site.Disallowed
	if site.Policy != "" {
		a.Add(robots.Policy(site.Policy), site.AgentNamed.Value, 1)
	}
}

// A Blocker is an origin that forbids every URL to some agents, either by name or through "*".
type Blocker struct {
	Origin         string
	ByName, ByStar []int // indexes into Audit.Agents
}

// add notes the agent if the row blocks it fully.
func (a *Blocker) add(site *report.Site, agent int) {
	switch {
	case site.Policy != string(robots.PolicyAll):
	case site.AgentNamed.Value:
		a.ByName = append(a.ByName, agent)
	default:
		a.ByStar = append(a.ByStar, agent)
	}
}

// Blocked returns the number of agents to which every URL is forbidden.
func (a Blocker) Blocked() int { return len(a.ByName) + len(a.ByStar) }

// Compare ranks sites that block agents by name before those that block them through "*".
func (a Blocker) Compare(b Blocker) int {
	return cmp.Or(cmp.Compare(len(b.ByName), len(a.ByName)), cmp.Compare(len(b.ByStar), len(a.ByStar)),
		cmp.Compare(a.Origin, b.Origin))
}
