package trend

import (
	"encoding/hex"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// writeChanges writes a row for each agent at the site's first step, and at each step that changes its policy.
// It tells the tally of the same rows, and of what the sets would have.
func (e *evaluator) writeChanges(steps []step) error {
	e.tally.BeginSite(tally.TrendSite{Name: e.site.Site, Rank: e.site.Rank, Weight: e.site.weight.float()})
	for i := range steps {
		if i > 0 {
			steps[i].leadIsConfirmed = steps[i-1].leadIsConfirmed
			if steps[i].state == steps[i-1].state {
				continue
			}
		}
		for column := range e.columns.names {
			if err := e.writeChange(steps, i, column); err != nil {
				return err
			}
		}
		e.tally.EndFetch(int64(steps[i].from))
	}
	return nil
}

func (e *evaluator) writeChange(steps []step, i, column int) error {
	now := &steps[i]
	change := tally.TrendChange{Agent: column, To: now.state.of(column).policy()}
	if i > 0 {
		change.From = steps[i-1].state.of(column).policy()
	}
	if change.From == change.To {
		return nil
	}
	cited, row := now.cited(column), &e.row
	*row = report.Change{
		Site: e.site.Site, Agent: e.columns.names[column], Time: cited.time, Origin: e.site.names[cited.origin],
		PreviousPolicy: string(change.From), Policy: string(change.To),
		AgentNamed: cited.state.of(column).has(namesAgent), BodySHA256: e.hexadecimal.of(cited.digest),
	}
	if i > 0 {
		previous := steps[i-1].cited(column)
		row.PreviousTime, row.PreviousOrigin = previous.time, e.site.names[previous.origin]
		row.SameOrigin = isConfirmed(steps[i:], column, change.From)
	}
	if column == e.columns.lead && (change.From == robots.PolicyAll || change.To == robots.PolicyAll) {
		now.leadIsConfirmed = row.SameOrigin
	}
	change.Before, change.After = row.PreviousTime, row.Time
	change.SameOrigin, change.IsEarly = row.SameOrigin, now.from < e.from
	e.tally.AddChange(change)
	if column >= len(e.columns.agents) {
		return nil
	}
	return e.write(row)
}

// A lastDigest spares the rows of one fetch from each spelling its digest.
type lastDigest struct {
	digest digest
	text   string
}

func (l *lastDigest) of(d digest) string {
	if d == (digest{}) {
		return ""
	}
	if d != l.digest {
		l.digest, l.text = d, hex.EncodeToString(d[:])
	}
	return l.text
}

// isConfirmed reports whether one origin was seen to make the change that the first of the steps brings.
//
// A site whose origins serve different files changes its state whenever another of them is fetched, though nobody
// changed anything. So a change counts only if, before the site undoes it, some origin's own fetches show it too.
// For a change to or from a full block, they need to agree only on that.
func isConfirmed(steps []step, column int, from robots.Policy) bool {
	facts, before := blocksSome|blocksAll, steps[0].state.of(column)^blocksSome
	if from == robots.PolicyAll || steps[0].state.blocksFully(column) {
		facts, before = blocksAll, steps[0].state.of(column)^blocksAll
	}
	is := func(s state, like treatment) bool { return s != unknown && s.of(column)&facts == like&facts }
	after := steps[0].state.of(column)
	for i := 0; i < len(steps) && is(steps[i].state, after); i++ {
		for _, o := range steps[i].observations {
			if is(o.before, before) && is(o.state, after) {
				return true
			}
		}
	}
	return false
}

// tallyMoves tells the tally in which periods, and why, the site joined or left those that block the lead fully.
func (e *evaluator) tallyMoves(transitions []transition) {
	current := unknown
	for _, t := range transitions {
		if blocks := t.state.blocksFully(e.columns.lead); blocks != current.blocksFully(e.columns.lead) {
			e.tally.AddMove(int64(t.period), blocks, t.cause(current))
		}
		current = t.state
	}
}

func (t *transition) cause(previous state) tally.Cause {
	switch {
	case t.step == nil:
		return tally.Expired
	case previous == unknown:
		return tally.BecameKnown
	case t.step.leadIsConfirmed:
		return tally.ChangedRules
	}
	return tally.OtherOrigin
}
