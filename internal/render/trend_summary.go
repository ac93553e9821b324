package render

import (
	"fmt"
	"io"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// A TrendSummary is the content of a trend's summary.json.
type TrendSummary struct {
	Out      string   `json:"out,omitempty"`
	Sources  []string `json:"sources"`
	Dialect  string   `json:"dialect"`
	Every    string   `json:"every"`
	Periods  int64    `json:"periods"`
	Segments int64    `json:"segments"`
	Sites    int64    `json:"sites"`
	// PanelSites counts those that are known in both the First and the Last period.
	PanelSites int64 `json:"panel_sites"`
	// First and Last are the first and last period in which some site is known. They are nil if there is none.
	First *TrendPeriod `json:"first"`
	Last  *TrendPeriod `json:"last"`
	// Agents has the sets and then the agents, each with the most blocked first.
	Agents       []TrendAgent `json:"agents"`
	WeightColumn string       `json:"weight_column,omitempty"`

	Changes        int64 `json:"changes"`
	SitesChanged   int64 `json:"sites_changed"`
	RobotsFetches  int64 `json:"robots_fetches"`
	FetchesLeftOut int64 `json:"robots_fetches_left_out"`
	CopyCounts
	Problems int64    `json:"problems"`
	Lost     int64    `json:"lost"`
	Complete bool     `json:"complete"`
	Warnings []string `json:"warnings"`
}

// A TrendPeriod holds the denominators of one period.
type TrendPeriod struct {
	Period     string `json:"period"`
	SitesKnown int64  `json:"sites_known"`
	// SitesUnusable counts the sites that had given only HTML, refusals or errors.
	SitesUnusable int64   `json:"sites_unusable"`
	WeightKnown   float64 `json:"weight_known,omitempty"`
}

// A TrendAgent says how many sites blocked an agent or a set in the summary's Last period.
type TrendAgent struct {
	Agent                  string  `json:"agent"`
	SitesBlockingAll       int64   `json:"sites_blocking_all"`
	SitesBlockingAllByName int64   `json:"sites_blocking_all_by_name"`
	SitesBlockingSome      int64   `json:"sites_blocking_some"`
	WeightBlockingAll      float64 `json:"weight_blocking_all,omitempty"`
	FirstSitesBlockingAll  int64   `json:"first_sites_blocking_all"` // in the First period
	SitesNaming            int64   `json:"sites_naming"`
	SitesBlockingMost      int64   `json:"sites_blocking_most"`
	SitesReserving         int64   `json:"sites_reserving"`
	PanelBlockingAll       int64   `json:"panel_blocking_all"`
	FirstPanelBlockingAll  int64   `json:"first_panel_blocking_all"`
	SitesBegan             int64   `json:"sites_began"`
	SitesStopped           int64   `json:"sites_stopped"`
}

// Summary returns the trend's summary.
func (t *Trend) Summary() *TrendSummary {
	m := t.Manifest
	s := &TrendSummary{
		Sources: m.Options.Robots, Dialect: m.Options.Dialect, Every: m.Options.Every,
		Periods: int64(len(t.Periods)), Segments: t.Segments, Sites: t.Sites, PanelSites: t.PanelSites,
		Agents: []TrendAgent{}, WeightColumn: m.Options.WeightColumn,
		Changes: t.Tally.Rows.Total(), SitesChanged: t.Tally.SitesChanged,
		RobotsFetches: t.Tally.Fetches, FetchesLeftOut: t.Tally.FetchesLeftOut,
		Problems: m.Totals.Problems, Lost: m.Totals.Lost, Complete: m.Complete, Warnings: t.warnings(),
	}
	s.CopyCounts = copyCountsOf(m.Inputs)
	if !t.HasKnown {
		return s
	}
	s.First, s.Last = t.periodAt(t.First), t.periodAt(t.Last)
	for _, agent := range t.Ranked {
		then, now := &t.AtFirst[agent], &t.AtLast[agent]
		s.Agents = append(s.Agents, TrendAgent{
			Agent: t.Agents[agent], SitesBlockingAll: now.All, SitesBlockingAllByName: now.AllByName,
			SitesBlockingSome: now.Some, WeightBlockingAll: now.AllWeight, FirstSitesBlockingAll: then.All,
			SitesNaming: now.Naming, SitesBlockingMost: now.Most, SitesReserving: now.Reserving,
			PanelBlockingAll: now.PanelAll, FirstPanelBlockingAll: then.PanelAll,
			SitesBegan: t.Tally.Began[agent], SitesStopped: t.Tally.Stopped[agent],
		})
	}
	return s
}

func (t *Trend) periodAt(i int) *TrendPeriod {
	p := &t.Periods[i]
	return &TrendPeriod{p.Name, p.Known, p.Unusable, p.KnownWeight}
}

// warnings say where the output may be emptier than the user expects.
func (t *Trend) warnings() []string {
	warnings := []string{}
	if t.ListWarning != "" {
		warnings = append(warnings, t.ListWarning)
	}
	switch {
	case t.Tally.Fetches == 0:
		return append(warnings, "the sources hold no robots.txt of any site that is counted")
	case len(t.Periods) == 0:
		return append(warnings, "no robots.txt has a time, so there are no periods; "+
			"name a column of times with --time-column, or compare the sources with --every source")
	case !t.HasKnown:
		return append(warnings, "no site has a good fetch in force in any period")
	}
	for _, period := range t.Periods {
		if t.isBySource() && period.Known == 0 {
			warnings = append(warnings, period.Name+" adds no good fetch of any site that is counted")
		}
	}
	return warnings
}

// WeightShare returns the share of the known weight that blocks an agent fully.
func (s *TrendSummary) WeightShare(agent TrendAgent) string {
	return shareText(agent.WeightBlockingAll, s.Last.WeightKnown)
}

// shareText formats a share of two weights as percent does one of two counts.
func shareText(part, whole float64) string {
	const scale = 1e12
	if whole == 0 {
		return "–"
	}
	return percent(int64(part/whole*scale), scale)
}

// WriteText writes the summary for a terminal.
func (s *TrendSummary) WriteText(w io.Writer) error {
	lines := []string{fmt.Sprintf("Followed %s through %s and %s of robots.txt (dialect %s).",
		plaintext.Count(s.Sites, "site"), plaintext.Count(s.Periods, s.Every),
		counted(s.RobotsFetches, "fetch", "fetches"), s.Dialect)}
	if s.Last != nil {
		lines = append(lines, "", "Sites that block the agent fully, of those whose robots.txt is known:")
		lines = append(append(lines, s.agentLines()...), "")
	}
	if s.hasPanel() {
		lines = append(lines, "The panel is the "+plaintext.Count(s.PanelSites, "site")+
			" known in both periods, so sites that become known do not move its share.")
	}
	lines = append(lines, s.Notes()...)
	if s.Problems > 0 {
		lines = append(lines, fmt.Sprintf("The inputs have %s, of which %s lost records; see the problems table.",
			plaintext.Count(s.Problems, "fault"), plaintext.Number(s.Lost)))
	}
	lines = append(lines, "Open "+pathIn(s.Out, "report.html")+". Beside it are trend.svg and trend.csv.")
	return plaintext.Lines(lines).Print(w)
}

func (s *TrendSummary) agentLines() []string {
	const maxAgents = 12
	share := func(n int64, of *TrendPeriod) string {
		known := of.SitesKnown
		return fmt.Sprintf("%s of %s %6s", plaintext.Number(n), plaintext.Number(known), percent(n, known))
	}
	names := shortNames([]string{s.First.Period, s.Last.Period})
	rows := [][]string{{"", names[0], names[1], "in the panel", "by name", "began", "stopped", "of " + s.WeightColumn}}
	for _, a := range first(s.Agents, maxAgents) {
		inPanel := fmt.Sprintf("%s to %6s",
			percent(a.FirstPanelBlockingAll, s.PanelSites), percent(a.PanelBlockingAll, s.PanelSites))
		rows = append(rows, []string{
			a.Agent, share(a.FirstSitesBlockingAll, s.First), share(a.SitesBlockingAll, s.Last), inPanel,
			number(a.SitesBlockingAllByName), number(a.SitesBegan), number(a.SitesStopped), s.WeightShare(a),
		})
	}
	isShown := []bool{true, s.First.Period != s.Last.Period, true, s.hasPanel(), true, true, true, s.WeightColumn != ""}
	for i, row := range rows {
		rows[i] = nil
		for column, cell := range row {
			if isShown[column] {
				rows[i] = append(rows[i], cell)
			}
		}
	}
	lines := columns("lrrrrrrr"[:len(rows[0])], rows)
	if more := len(s.Agents) - maxAgents; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return lines
}

// hasPanel reports whether there are two periods, and sites that are known in both.
func (s *TrendSummary) hasPanel() bool { return s.PanelSites > 0 && s.First.Period != s.Last.Period }

// Notes say what the denominators leave out.
func (s *TrendSummary) Notes() (notes []string) {
	if s.Last != nil && s.Last.SitesUnusable > 0 {
		notes = append(notes, fmt.Sprintf("Not among the known in %s: %s that gave only HTML, refusals or errors.",
			s.Last.Period, plaintext.Count(s.Last.SitesUnusable, "site")))
	}
	if n := s.FetchesLeftOut; n > 0 {
		notes = append(notes, "Left out "+counted(n, "fetch", "fetches")+
			" of another port or scheme, with an unreadable time, or from a log.")
	}
	return append(notes, s.CopyLines()...)
}
