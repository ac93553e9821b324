package split

import (
	"math"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/tally"
)

// amountOf returns the amount of one row. A weight that is not finite counts as 0, as a null does.
func amountOf(weight float64) tally.Amount {
	if math.IsNaN(weight) || math.IsInf(weight, 0) {
		weight = 0
	}
	return tally.Amount{Rows: 1, Weight: weight}
}

// Totals count a filter's rows.
type Totals struct {
	Kept, Removed byGround
	// Agents counts, for each agent, the removed rows that are disallowed for it. It ends at the last that has any.
	Agents         []tally.Amount
	KeptReserved   int64
	UnknownReasons tally.Counts
	Rules          tally.RuleDates
}

type byGround = [record.GroundCount]tally.Amount

func sum(amounts byGround) (total tally.Amount) {
	for _, amount := range amounts {
		total.Add(amount)
	}
	return total
}

// count adds one row.
func (t *Totals) count(d *record.Decision, row tally.Amount) {
	if d.Ground == record.GroundUnknown {
		t.UnknownReasons.Add(d.Reason, 1)
	}
	if d.Verdict != analyze.Unknown && d.RobotsOrigin != "" {
		t.Rules.Add(d.RobotsTime)
	}
	if !d.Remove {
		t.Kept[d.Ground].Add(row)
		if d.AITraining == analyze.Reserved {
			t.KeptReserved++
		}
		return
	}
	t.Removed[d.Ground].Add(row)
	for _, agent := range d.Agents {
		t.addToAgent(agent, row)
	}
}

func (t *Totals) addToAgent(agent int, amount tally.Amount) {
	for len(t.Agents) <= agent {
		t.Agents = append(t.Agents, tally.Amount{})
	}
	t.Agents[agent].Add(amount)
}

func (t *Totals) add(other *Totals) {
	t.UnknownReasons.Merge(other.UnknownReasons)
	for ground := range record.GroundCount {
		t.Kept[ground].Add(other.Kept[ground])
		t.Removed[ground].Add(other.Removed[ground])
	}
	for agent, amount := range other.Agents {
		t.addToAgent(agent, amount)
	}
	t.KeptReserved += other.KeptReserved
	t.Rules.Merge(other.Rules)
}
