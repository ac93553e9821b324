package trend

import (
	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// writeChanges writes a row for each agent at the site's first step, and at each step that changes its policy.
func (e *evaluator) writeChanges(steps []step) error {
	s, row := &e.site, &e.row
	for i := range steps {
		now := &steps[i]
		if i > 0 && now.state == steps[i-1].state {
			continue
		}
		*row = report.Change{
			Site: s.Site, Time: now.Time, Origin: s.origins[now.Origin].String(), BodySHA256: digestOf(now.Fetch),
		}
		if i > 0 {
			row.PreviousTime, row.PreviousOrigin = steps[i-1].Time, s.origins[steps[i-1].Origin].String()
		}
		for column, agent := range e.columns.agents {
			treated := now.state.of(column)
			row.Agent, row.Policy, row.AgentNamed = agent, string(treated.policy()), treated.named()
			if i > 0 {
				row.PreviousPolicy = string(steps[i-1].state.of(column).policy())
			}
			if row.Policy == row.PreviousPolicy {
				continue
			}
			e.tally.Changes++
			if err := e.write(row); err != nil {
				return err
			}
		}
	}
	return nil
}

// tallyChanges tells the report whom the site began or stopped blocking, from the first period on.
//
// A site whose origins serve different files changes its state whenever another of them is fetched, though nobody
// changed anything. So each step is compared with the previous step of the same origin.
func (e *evaluator) tallyChanges(steps []step) {
	var previous [maxOrigins]*step
	changes := e.changes[:0]
	for i := range steps {
		before, now := previous[steps[i].Origin], &steps[i]
		previous[now.Origin] = now
		if before == nil || before.state == now.state || now.from < e.from {
			continue
		}
		if before.Time.IsZero() && e.calendar != sources {
			continue // An undated copy is not known to be the earlier one.
		}
		for column := range e.columns.names {
			from, to := before.state.of(column).policy(), now.state.of(column).policy()
			if from != to {
				changes = append(changes, analyze.PolicyChange{
					Agent: column, From: from, To: to, Before: before.Fetch, After: now.Fetch,
				})
			}
		}
	}
	e.changes = changes
	e.tally.AddSite(tally.TrendSite{Name: e.site.Site, Rank: e.site.Rank, Weight: e.site.weight.float()}, changes)
}
