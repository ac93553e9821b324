package render

import (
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
	*tally.Series
	Tally       *tally.Trend
	Problems    *tally.Audit
	ListWarning string // is about the weights of --sites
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
