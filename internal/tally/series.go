package tally

import (
	"cmp"
	"slices"
)

// A Series holds the counts that a trend's summary and figures show for each period.
type Series struct {
	Agents  []string // the agents, and then the sets
	Periods []string
	// Segments starts with that of all sites, and has some of the AllSegments.
	Segments    []TrendSegment
	AllSegments int
}

// A TrendSegment is some of a trend's sites.
type TrendSegment struct {
	Name    string
	Sites   int64
	Periods []TrendTotals // in step with the Series'
}

// TrendTotals are those of one segment at the end of one period.
type TrendTotals struct {
	Known int64
	// Unusable counts the sites that have given only HTML, refusals or errors.
	Unusable    int64
	KnownWeight float64
	Agents      []TrendBlocking // in step with the Series'
}

// TrendBlocking counts the sites that block one agent.
type TrendBlocking struct {
	Blocking
	AllWeight float64
}

// KnownRange returns the first and last period in which some site is known. It reports false if there is none.
func (t *Series) KnownRange() (first, last int, found bool) {
	for i, totals := range t.Segments[0].Periods {
		if totals.Known == 0 {
			continue
		}
		if !found {
			first, found = i, true
		}
		last = i
	}
	return first, last, found
}

// RankedAgents returns the indexes of the sets and then of the agents, each with the most blocked first.
func (t *Series) RankedAgents(agentCount int) []int {
	indexes := make([]int, len(t.Agents))
	for i := range indexes {
		indexes[i] = i
	}
	blocking := make([]TrendBlocking, len(t.Agents))
	if _, last, found := t.KnownRange(); found {
		blocking = t.Segments[0].Periods[last].Agents
	}
	mostBlockedFirst := func(a, b int) int { return cmp.Compare(blocking[b].All, blocking[a].All) }
	agents, sets := indexes[:agentCount], indexes[agentCount:]
	slices.SortStableFunc(agents, mostBlockedFirst)
	slices.SortStableFunc(sets, mostBlockedFirst)
	return slices.Concat(sets, agents)
}
