package analyze

import (
	"iter"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

// A PolicyChange is a change in how much a site forbids one agent, from one good fetch to the next.
type PolicyChange struct {
	// Agent is an index into the agents that were asked about.
	Agent         int
	From, To      robots.Policy
	Before, After *Fetch
}

// PolicyChanges yields the changes that each good fetch brought, in order of time, and skips a fetch that brought
// none. So going from a 404 to "Disallow: /" is a change, and a new comment, an outage or a challenge page is not.
func (t *Timeline) PolicyChanges(agents []string) iter.Seq[[]PolicyChange] {
	return func(yield func([]PolicyChange) bool) {
		var previous *Fetch
		policies := make([]robots.Policy, len(agents))
		for _, f := range t.files.fetches {
			if !f.showsRules(t.opts.Dialect) {
				continue
			}
			var changes []PolicyChange
			if previous == nil || !t.giveSameRules(previous, f) {
				for i, agent := range agents {
					policy := f.State(t.opts.Dialect, agent).Group.Policy()
					if previous != nil && policy != policies[i] {
						changes = append(changes, PolicyChange{i, policies[i], policy, previous, f})
					}
					policies[i] = policy
				}
			}
			if len(changes) > 0 && !yield(changes) {
				return
			}
			previous = f
		}
	}
}

func (t *Timeline) giveSameRules(a, b *Fetch) bool {
	return a.Rules == b.Rules && a.Outcome(t.opts.Dialect) == b.Outcome(t.opts.Dialect)
}
