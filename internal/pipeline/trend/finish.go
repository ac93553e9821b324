package trend

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/evaluate"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/render"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

const (
	csvFile          = "trend.csv"
	figureFile       = "trend.svg"
	weightFigureFile = "trend-weight.svg"
)

// A finisher writes the files that need the results of all tasks, and adds them to the manifest.
type finisher struct {
	*settings
	job      *work.Job
	manifest *report.Manifest
	trend    *render.Trend

	differences []spill.SortedFile
	// periods are those that get rows, and known reaches from the first to the last of them in which a site is known.
	periods, known span
}

// Summarize writes the trend table and all that is made from it, and returns the content of summary.json.
func Summarize(ctx context.Context, job *work.Job, resolved *resolve.Result, m *report.Manifest) (any, error) {
	s := settingsOf(job.Plan)
	f := &finisher{settings: s, job: job, manifest: m, known: knownSpan(nil), trend: &render.Trend{
		Manifest: m, Series: &tally.Series{Agents: s.columns.names, Lead: s.columns.lead},
		Tally:    tally.NewTrend(len(s.columns.agents), len(s.columns.members)),
		Problems: tally.NewAudit(m.Agents, m.Options),
	}}
	err := work.EachResult(ctx, job, work.Evaluate, resolved.Ranges(), func(r *Result) {
		m.Files = append(m.Files, r.Files...)
		f.differences = append(f.differences, r.Differences...)
		f.known = f.known.union(span{r.KnownFrom, r.KnownUntil})
		f.trend.Tally.Merge(r.Tally)
	})
	if err != nil {
		return nil, err
	}
	list, err := loadList(ctx, job)
	if err != nil {
		return nil, err
	}
	f.trend.ListWarning = list.Warning
	if err := f.choosePeriods(); err != nil {
		return nil, err
	}
	if err := f.withTotals(ctx, f.readEnds); err != nil {
		return nil, err
	}
	if err := f.writeProblems(ctx, resolved); err != nil {
		return nil, err
	}
	if err := f.withTotals(ctx, func(totals *runningTotals) error { return f.writeTrend(ctx, totals) }); err != nil {
		return nil, err
	}
	err = cmp.Or(f.stage(ctx, figureFile, f.trend.WriteSVG), f.stage(ctx, plan.PageFile, f.trend.WriteHTML))
	if err == nil && s.isWeighted {
		err = f.stage(ctx, weightFigureFile, f.trend.WriteWeightSVG)
	}
	return f.trend.Summary(), err
}

func (f *finisher) writeProblems(ctx context.Context, resolved *resolve.Result) error {
	files, err := evaluate.WriteProblems(ctx, f.job, resolved, f.job.Memory, f.trend.Problems)
	m := f.manifest
	m.Files = append(m.Files, files...)
	m.Totals = f.trend.Problems.Totals()
	m.Totals.RobotsFetches = f.trend.Tally.Fetches
	m.Complete = m.Totals.Lost == 0
	return err
}

func (f *finisher) stage(ctx context.Context, name string, write func(io.Writer) error) error {
	entry, err := f.job.StageWhole(ctx, name, write)
	f.manifest.Files = append(f.manifest.Files, entry)
	return err
}

// choosePeriods sets the periods. There are none if no fetch or option has a time.
func (f *finisher) choosePeriods() error {
	first, last := f.from, f.to
	if f.calendar == sources {
		first, last = 0, period(len(f.job.Plan.Options.Robots)-1)
	} else if times := f.trend.Tally.Times; times.IsSet {
		if first == always {
			first = min(f.calendar.periodOf(time.Unix(times.First, 0)), last)
		}
		if last == never {
			last = max(f.calendar.periodOf(time.Unix(times.Last, 0)), first)
		}
	}
	switch {
	case first == always && last == never:
		first, last = 0, -1
	case first == always:
		first = last
	case last == never:
		last = first
	}
	f.periods = span{first, last + 1}
	f.known = span{max(f.known.from, first), min(f.known.until, last+1)}
	if err := f.calendar.checkRange(first, last); err != nil {
		return work.Refuse(err)
	}
	return nil
}

// withTotals lends out running totals that are before the first period.
func (f *finisher) withTotals(ctx context.Context, use func(*runningTotals) error) error {
	differences, err := f.job.OpenStream(ctx, f.differences, spill.Range{}, f.job.Memory/4)
	if err != nil {
		return err
	}
	defer differences.Close()
	totals, err := newRunningTotals(f.settings, differences, f.known)
	if err != nil {
		return err
	}
	if err := checkRows(int(f.periods.until-f.periods.from), len(f.columns.names), len(totals.segments)); err != nil {
		return work.Refuse(err)
	}
	return use(totals)
}

// readEnds notes the totals of the first and last period in which a site is known. They tell which agents are
// drawn, so that no other's counts need be kept for each period.
func (f *finisher) readEnds(totals *runningTotals) error {
	s := f.trend.Series
	s.Sites, s.Segments = totals.segments[0].all.sites, int64(len(totals.segments))
	s.FirstPeriod, s.HasKnown = int64(f.periods.from), f.known.from < f.known.until
	if !s.HasKnown {
		return nil
	}
	s.PanelSites = totals.segments[0].panel.sites
	s.First, s.Last = int(f.known.from-f.periods.from), int(f.known.until-1-f.periods.from)
	err := totals.advanceTo(f.known.from)
	s.AtFirst = totals.agentTotals()
	err = cmp.Or(err, totals.advanceTo(f.known.until-1))
	s.AtLast = totals.agentTotals()
	s.Ranked = f.columns.rankColumns(s.AtLast)
	return err
}

// writeTrend writes the trend table and trend.csv, and keeps what the report draws.
func (f *finisher) writeTrend(ctx context.Context, totals *runningTotals) error {
	return f.stage(ctx, csvFile, func(file io.Writer) error {
		text := csv.NewWriter(file)
		fill := func(write func(*report.TrendPoint) error) error {
			return f.writePeriods(ctx, totals, func(row *report.TrendPoint) error {
				return cmp.Or(write(row), writeCSVRow(text, row))
			})
		}
		if err := text.Write(csvHeader); err != nil {
			return err
		}
		files, err := evaluate.WritePart(ctx, f.job, report.Trend, 0, fill)
		f.manifest.Files = append(f.manifest.Files, files...)
		text.Flush()
		return cmp.Or(err, text.Error())
	})
}

func (f *finisher) writePeriods(
	ctx context.Context, totals *runningTotals, write func(*report.TrendPoint) error,
) error {
	lines, all := totals.chooseLines(f.trend.Series), totals.segments[0].all
	for p := f.periods.from; p < f.periods.until; p++ {
		name := f.nameOf(p)
		if err := cmp.Or(ctx.Err(), totals.advanceTo(p), totals.writeRows(name, write)); err != nil {
			return err
		}
		f.trend.Periods = append(f.trend.Periods, tally.Period{
			Name: name, Known: all.known, Unusable: all.unusable, KnownWeight: all.knownWeight.float(),
			Moves: f.trend.Tally.Moves[int64(p)],
		})
		for _, line := range lines {
			line.addPoint()
		}
	}
	return nil
}

func (f *finisher) nameOf(p period) string {
	if f.calendar == sources {
		return f.job.Plan.Options.Robots[p]
	}
	return f.calendar.name(p)
}
