package render

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tally"
)

// WriteHTML writes report.html.
func (f *Filter) WriteHTML(w io.Writer) error {
	shown, problems := forStrangers(f.Manifest, f.Problems)
	p := &filterPage{FilterSummary: f.Summary(), Tally: f.Tally}
	p.Audit = &page{Summary: Summarize(shown, problems), Tally: problems}
	// The options are shown as a filter takes them.
	shown.Options.Signals, shown.Options.Format, shown.Options.Match = false, "", p.Match
	p.Method = newMethod(shown)
	if !p.DropReserved {
		p.Method.Flags = append(p.Method.Flags, "--drop-reserved=false")
	}
	return execute(w, "filter.html", p)
}

// A filterPage is what the template of a filter's report is given.
type filterPage struct {
	*FilterSummary
	Tally  *tally.Filter
	Method method
	Audit  *page // has only the problems
}

// Whom names the agents in a sentence.
func (p *filterPage) Whom() string {
	const most = 3
	switch {
	case p.EachClient:
		return "the client that made each capture"
	case len(p.Agents) > most:
		return fmt.Sprintf("any of %d crawlers", len(p.Agents))
	}
	names := make([]string, len(p.Agents))
	for i, agent := range p.Agents {
		names[i] = shortExcerpt(agent)
	}
	return strings.Join(names, " or ")
}

// GroundChart shows the rows by what became of them, and why.
func (p *filterPage) GroundChart() (chart []bar) {
	add := func(name, fate string, amounts map[string]tally.Amount, g ground) {
		if rows := amounts[g.key].Rows; rows > 0 {
			chart = append(chart, newBar(g.class, name+g.key, fate+": "+g.words, rows, p.Rows))
		}
	}
	for _, g := range grounds {
		add("removed_by.", "Removed", p.RemovedBy, g)
	}
	for _, g := range slices.Backward(grounds) {
		add("kept_by.", "Kept", p.KeptBy, g)
	}
	return chart
}

// DateChart shows the rows by the month of the rules that judged them, or by the year if those are many.
func (p *filterPage) DateChart() (chart []bar) {
	const mostMonths = 24
	dates := p.Tally.Rules
	byPeriod, whole := map[string]int64{}, dates.Undated
	for month, rows := range dates.ByMonth {
		period := fmt.Sprintf("%d-%02d", month/12, month%12+1)
		if len(dates.ByMonth) > mostMonths {
			period = fmt.Sprint(month / 12)
		}
		byPeriod[period] += rows
		whole += rows
	}
	for _, period := range slices.Sorted(maps.Keys(byPeriod)) {
		chart = append(chart, newBar("neutral", "rules_of."+period, period, byPeriod[period], whole))
	}
	if dates.Undated > 0 {
		chart = append(chart, newBar("unknown", "judged_by_undated_file", "A file with no date", dates.Undated, whole))
	}
	return chart
}

// An agentRow is what was removed for one agent.
type agentRow struct {
	Agent string
	tally.Amount
}

func (a agentRow) Compare(b agentRow) int { return cmp.Compare(b.Rows, a.Rows) }

// AgentRows lists the agents, those that most rows are disallowed for first.
func (p *filterPage) AgentRows() (rows tally.Ranking[agentRow]) {
	for _, agent := range p.Agents {
		if amount := p.RemovedByAgent[agent]; amount.Rows > 0 || !p.EachClient {
			rows.Add(agentRow{agent, amount})
		}
	}
	return rows
}

// FetchCommand returns the command that fetches the missing rules.
func (p *filterPage) FetchCommand() string { return fetchCommand("OUT/" + ToFetchFile) }
