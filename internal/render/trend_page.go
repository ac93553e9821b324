package render

import (
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tally"
)

// maxPeriodRows bounds each of the page's tables that has a row for a period.
const maxPeriodRows = 400

// A trendPage is what the template of a trend's report is given.
type trendPage struct {
	*TrendSummary
	Trend   *Trend
	Figures []*trendFigure
	Method  method
	Audit   *page // has only the problems
}

// Lead returns the agent or set that the page opens with.
func (p *trendPage) Lead() TrendAgent { return p.Agents[slices.Index(p.Trend.Ranked, p.Trend.Lead)] }

// LeadName returns the lead as the object of "to block".
func (p *trendPage) LeadName() string {
	name := shortExcerpt(p.Trend.Agents[p.Trend.Lead])
	if p.Trend.Lead >= p.Trend.Tally.AgentCount {
		return "a member of " + name
	}
	return name
}

// A moveRow says which sites moved the lead's count in one period.
type moveRow struct {
	Period           string
	Blocking, Change int64
	Joined, Left     []movedGroup
}

// A movedGroup is the sites that moved in one direction for one cause.
type movedGroup struct {
	Cause    string
	Names    string
	Unlisted int64
}

// MoveRows returns the periods after the first in which some site joined or left those that block the lead.
func (p *trendPage) MoveRows() (rows []moveRow) {
	t := p.Trend
	for i := t.First + 1; i < len(t.Periods); i++ {
		if moves := t.Periods[i].Moves; moves != nil {
			rows = append(rows, moveRow{
				Period: t.Periods[i].Name, Blocking: int64(t.Lines[0].Sites[i].Known.Part),
				Change: moves.Joined.Total - moves.Left.Total,
				Joined: t.groupMoves(&moves.Joined), Left: t.groupMoves(&moves.Left),
			})
		}
	}
	return rows
}

// Latest returns as many of the last rows as a table may have.
func (p *trendPage) Latest(rows []moveRow) []moveRow { return rows[max(0, len(rows)-maxPeriodRows):] }

func (t *Trend) groupMoves(moved *tally.MovedSites) (groups []movedGroup) {
	for cause, total := range moved.ByCause {
		var names []string
		for _, move := range moved.Top {
			if move.Cause == tally.Cause(cause) {
				names = append(names, move.Site.Name)
			}
		}
		if total > 0 {
			words := t.describeCause(tally.Cause(cause))
			groups = append(groups, movedGroup{words, strings.Join(names, ", "), total - int64(len(names))})
		}
	}
	return groups
}

func (t *Trend) describeCause(cause tally.Cause) string {
	switch {
	case cause == tally.ChangedRules:
		return "Changed its rules"
	case cause == tally.BecameKnown:
		return "Became known"
	case cause == tally.OtherOrigin:
		return "Another origin or copy was read"
	case t.isBySource():
		return "Not known in this source"
	}
	return "Its last fetch expired"
}

// A changeList is one of the report's lists of changes.
type changeList struct {
	tally.Ranking[tally.SiteChange]
	ID, Title string
}

// ChangeLists returns the lists of changes that are not empty.
func (p *trendPage) ChangeLists() []changeList {
	return slices.DeleteFunc([]changeList{
		{p.Trend.Tally.Stricter, "began", "Who began blocking whom"},
		{p.Trend.Tally.Looser, "stopped", "Who stopped blocking whom"},
	}, func(list changeList) bool { return list.Total == 0 })
}

// PeriodOf returns the name of the period in which a change was seen.
func (p *trendPage) PeriodOf(change tally.SiteChange) string {
	return p.Trend.Periods[change.Period-p.Trend.FirstPeriod].Name
}

// An agentList names every agent of a change, so that a search finds each. Those beyond the first many are folded.
type agentList struct {
	First, Rest string
	More        int64
}

// NamesOf lists the agents with those indexes.
func (p *trendPage) NamesOf(agents []int) agentList {
	const maxUnfolded = 40 // more than any built-in set has
	var names []string
	for _, agent := range agents {
		names = append(names, shortExcerpt(p.Trend.Agents[agent]))
	}
	shown := first(names, maxUnfolded)
	rest := names[len(shown):]
	return agentList{strings.Join(shown, ", "), strings.Join(rest, ", "), int64(len(rest))}
}

// ListedAgents returns as many of the Agents as a list of the report may have.
func (p *trendPage) ListedAgents() []TrendAgent { return first(p.Agents, tally.MaxRanked) }

// ListedSources returns as many of the Sources as a list of the report may have.
func (p *trendPage) ListedSources() []string { return first(p.Sources, tally.MaxRanked) }
