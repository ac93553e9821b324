package render

import (
	"io"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// A Trend is all that a trend's summary, figures and report are made from.
type Trend struct {
	Manifest *report.Manifest
	*tally.Series
	Tally       *tally.Trend
	Problems    *tally.Audit
	ListWarning string // is about the weights of --sites
}

// WriteSVG writes trend.svg, which needs no other file.
func (t *Trend) WriteSVG(w io.Writer) error {
	return execute(w, "trend.svg", t.forStrangers().agentFigure(bySites))
}

// WriteWeightSVG writes the same figure for the sites' weights.
func (t *Trend) WriteWeightSVG(w io.Writer) error {
	return execute(w, "trend.svg", t.forStrangers().agentFigure(byWeight))
}

// WriteHTML writes report.html.
func (t *Trend) WriteHTML(w io.Writer) error {
	t = t.forStrangers()
	p := &trendPage{TrendSummary: t.Summary(), Trend: t, Figures: []*trendFigure{t.agentFigure(bySites)}}
	if t.Manifest.Options.WeightColumn != "" {
		p.Figures = append(p.Figures, t.agentFigure(byWeight))
	}
	for i := range t.BySegment {
		p.Figures = append(p.Figures, t.segmentFigure(i))
	}
	p.Audit = &page{Summary: Summarize(t.Manifest, t.Problems), Tally: t.Problems}
	withoutSources := *t.Manifest
	withoutSources.Options.Robots = nil
	p.Method = newMethod(&withoutSources)
	return execute(w, "trend.html", p)
}

// forStrangers returns a copy that does not name the folders above the inputs, in its sources or its sets.
func (t *Trend) forStrangers() *Trend {
	shown, series := *t, *t.Series
	shown.Manifest, shown.Problems = forStrangers(t.Manifest, t.Problems)
	shown.Series, series.Periods = &series, slices.Clone(t.Periods)
	series.Agents = t.Manifest.LocalNames().Options(report.Options{Agent: t.Agents}).Agent
	series.Lines = nil
	for _, line := range t.Lines {
		name := series.Agents[slices.Index(t.Agents, line.Name)]
		series.Lines = append(series.Lines, &tally.Line{Name: name, Sites: line.Sites, Weights: line.Weights})
	}
	if t.isBySource() {
		for i, source := range shown.Manifest.Options.Robots {
			series.Periods[i].Name = source
		}
	}
	return &shown
}

func (t *Trend) isBySource() bool { return t.Manifest.Options.Every == "source" }
