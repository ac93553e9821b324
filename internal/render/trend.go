package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// MaxTrendLines is how many lines of one figure can be told apart without colour.
const MaxTrendLines = 6

// A Trend is all that a trend's summary, figure and report are made from.
type Trend struct {
	Manifest *report.Manifest
	Agents   []string // the agents, and then the sets
	Periods  []string
	// Segments starts with that of all sites, and has at most MaxTrendLines of the AllSegments.
	Segments    []TrendSegment
	AllSegments int
	Tally       *tally.Trend
	Problems    *tally.Audit
	ListWarning string // is about the weights of --sites
}

// A TrendSegment is some of a trend's sites.
type TrendSegment struct {
	Name    string
	Sites   int64
	Periods []TrendTotals // in step with the Trend's
}

// TrendTotals are those of one segment at the end of one period.
type TrendTotals struct {
	Known int64
	// Unusable counts the sites that have given only HTML, refusals or errors.
	Unusable    int64
	KnownWeight float64
	Agents      []TrendBlocking // in step with the Trend's
}

// TrendBlocking counts the sites that block one agent.
type TrendBlocking struct {
	All, AllByName, Some int64
	AllWeight            float64
}

// knownRange returns the first and last period in which some site is known. It reports false if there is none.
func (t *Trend) knownRange() (first, last int, found bool) {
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

// rankedAgents returns the indexes of the sets and then of the agents, each with the most blocked first.
func (t *Trend) rankedAgents() []int {
	indexes := make([]int, len(t.Agents))
	for i := range indexes {
		indexes[i] = i
	}
	blocking := make([]TrendBlocking, len(t.Agents))
	if _, last, found := t.knownRange(); found {
		blocking = t.Segments[0].Periods[last].Agents
	}
	mostBlockedFirst := func(a, b int) int { return cmp.Compare(blocking[b].All, blocking[a].All) }
	agents, sets := indexes[:t.Tally.AgentCount], indexes[t.Tally.AgentCount:]
	slices.SortStableFunc(agents, mostBlockedFirst)
	slices.SortStableFunc(sets, mostBlockedFirst)
	return slices.Concat(sets, agents)
}

// WriteSVG writes trend.svg, which needs no other file.
func (t *Trend) WriteSVG(w io.Writer) error {
	return execute(w, "trend-figure", t.agentFigure(bySites))
}

// WriteHTML writes report.html.
func (t *Trend) WriteHTML(w io.Writer) error {
	p := &trendPage{TrendSummary: t.Summary(), Trend: t, Figures: []*trendFigure{t.agentFigure(bySites)}}
	if t.Manifest.Options.WeightColumn != "" {
		p.Figures = append(p.Figures, t.agentFigure(byWeight))
	}
	if len(t.Segments) > 1 {
		p.Figures = append(p.Figures, t.segmentFigure())
	}
	p.Audit = &page{Summary: Summarize(t.Manifest, t.Problems), Tally: t.Problems}
	withoutSources := *t.Manifest
	withoutSources.Options.Robots = nil
	p.Method = newMethod(&withoutSources)
	return execute(w, "trend.html", p)
}

// A trendPage is what the template of a trend's report is given.
type trendPage struct {
	*TrendSummary
	Trend   *Trend
	Figures []*trendFigure
	Method  method
	Audit   *page // has only the problems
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

// NamesOf lists the first few of the agents with those indexes.
func (p *trendPage) NamesOf(agents []int) string {
	const maxNames = 6
	if len(agents) == p.Trend.Tally.AgentCount && len(agents) > maxNames {
		return fmt.Sprintf("all %d agents", len(agents))
	}
	var names []string
	for _, agent := range first(agents, maxNames) {
		names = append(names, shortExcerpt(p.Trend.Agents[agent]))
	}
	if more := len(agents) - maxNames; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}

// ListedAgents returns as many of the Agents as a list of the report may have.
func (p *trendPage) ListedAgents() []TrendAgent { return first(p.Agents, tally.MaxRanked) }

// ListedSources returns as many of the Sources as a list of the report may have.
func (p *trendPage) ListedSources() []string { return first(p.Sources, tally.MaxRanked) }
