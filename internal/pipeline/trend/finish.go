package trend

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"io"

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
	csvFile    = "trend.csv"
	figureFile = "trend.svg"
	// maxPeriods is over fifty years of days. More come only from a wrong time.
	maxPeriods = 20_000
)

// A finisher writes the files that need the results of all tasks, and adds them to the manifest.
type finisher struct {
	*settings
	job      *work.Job
	manifest *report.Manifest
	trend    *render.Trend
}

// Summarize writes the trend table and all that is made from it, and returns the content of summary.json.
func Summarize(ctx context.Context, job *work.Job, resolved *resolve.Result, m *report.Manifest) (any, error) {
	s := settingsOf(job.Plan)
	f := &finisher{s, job, m, &render.Trend{
		Manifest: m, Series: &tally.Series{Agents: s.columns.names}, Problems: tally.NewAudit(m.Agents, m.Options),
		Tally: tally.NewTrend(len(s.columns.agents), len(s.columns.members)),
	}}
	var differences []spill.SortedFile
	err := work.EachResult(ctx, job, work.Evaluate, resolved.Ranges(), func(r *Result) {
		m.Files = append(m.Files, r.Files...)
		differences = append(differences, r.Differences...)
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
	if err := f.writeProblems(ctx, resolved); err != nil {
		return nil, err
	}
	if err := f.writeTrend(ctx, differences); err != nil {
		return nil, err
	}
	err = cmp.Or(f.stage(ctx, figureFile, f.trend.WriteSVG), f.stage(ctx, plan.PageFile, f.trend.WriteHTML))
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
	file, err := f.job.Stage(ctx, name)
	if err != nil {
		return err
	}
	defer file.Abort()
	if err := write(file); err != nil {
		return err
	}
	entry, err := file.Commit()
	f.manifest.Files = append(f.manifest.Files, entry)
	return err
}

// periods returns the first period and the names of all. There are none if no fetch or option has a time.
func (f *finisher) periods() (first period, names []string, err error) {
	if f.calendar == sources {
		return 0, f.job.Plan.Options.Robots, nil
	}
	first, last := f.from, f.to
	if counted := f.trend.Tally; !counted.FirstFetch.IsZero() {
		if first == always {
			first = min(f.calendar.periodOf(counted.FirstFetch), last)
		}
		if last == never {
			last = max(f.calendar.periodOf(counted.LastFetch), first)
		}
	}
	switch {
	case first == always && last == never:
		return 0, nil, nil
	case first == always:
		first = last
	case last == never:
		last = first
	}
	if err := f.calendar.checkRange(first, last); err != nil {
		return 0, nil, fmt.Errorf("%w, and give --overwrite", err)
	}
	for p := first; p <= last; p++ {
		names = append(names, f.calendar.name(p))
	}
	return first, names, nil
}

// writeTrend writes the trend table and trend.csv, and keeps what the report draws.
func (f *finisher) writeTrend(ctx context.Context, sorted []spill.SortedFile) error {
	differences, err := f.job.OpenStream(ctx, sorted, spill.Range{}, f.job.Memory/4)
	if err != nil {
		return err
	}
	defer differences.Close()
	totals, err := newRunningTotals(f.settings, differences, f.job.Plan.Options.WeightColumn != "")
	if err != nil {
		return err
	}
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
	first, names, err := f.periods()
	if err != nil {
		return err
	}
	f.trend.Periods, f.trend.Segments, f.trend.AllSegments = names, totals.chartedSegments(), len(totals.segments)
	for i, name := range names {
		if err := cmp.Or(ctx.Err(), totals.advanceTo(first+period(i))); err != nil {
			return err
		}
		totals.chart(f.trend.Segments)
		if err := totals.writeRows(name, write); err != nil {
			return err
		}
	}
	return nil
}
