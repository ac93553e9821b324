package trend

import (
	"cmp"
	"context"
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/evaluate"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// A Result is what an evaluate task leaves to the finish stage.
type Result struct {
	Files       []report.File
	Differences []spill.SortedFile
	Tally       *tally.Trend
}

// An evaluator is the visitor of one evaluate task.
type evaluator struct {
	stateCache
	plan        *plan.Plan
	loader      *evaluate.Loader
	differences *differences
	tally       *tally.Trend
	write       func(*report.Change) error

	// These are reused for every site.
	site    site
	row     report.Change
	changes []analyze.PolicyChange
}

// Evaluate carries out the evaluate task for one range of sites.
func Evaluate(ctx context.Context, job *work.Job, resolved *resolve.Result, number int, memory int64) (*Result, error) {
	list, err := loadList(ctx, job)
	if err != nil {
		return nil, err
	}
	file := job.NewSpillFile(ctx, work.Task{Stage: work.Evaluate, Number: number})
	defer file.Abort()
	s := settingsOf(job.Plan)
	e := &evaluator{
		stateCache: stateCache{s, map[string]state{}}, plan: job.Plan,
		loader:      evaluate.NewLoader(ctx, job, resolved, memory/16),
		differences: newDifferences(file.Writer, len(s.columns.names), memory/8),
		tally:       tally.NewTrend(len(s.columns.agents), len(s.columns.members)),
		site:        site{fetches: make([]histories, len(job.Plan.Options.Robots))},
	}
	defer e.loader.Close()
	walk := evaluate.Walk{
		Keys: resolved.Range(number), Fetches: resolved.Siblings, Rows: list.Sorted, Loader: e.loader, Memory: memory,
	}
	result := &Result{Tally: e.tally}
	fill := func(write func(*report.Change) error) error {
		e.write = write
		return walk.Visit(ctx, job, e)
	}
	if result.Files, err = evaluate.WritePart(ctx, job, report.Changes, number, fill); err != nil {
		return nil, err
	}
	if result.Differences, err = e.differences.sorted(); err != nil {
		return nil, err
	}
	return result, file.Commit()
}

// Begin reports false for a site that --sites leaves out.
func (e *evaluator) Begin(key []byte, list *work.StreamReader) bool {
	e.site.reset(key)
	list.Take(key, e.site.addListRow)
	return e.site.isListed || ListTasks(e.plan) == 0
}

// Load takes in one record of the siblings stream.
func (e *evaluator) Load(value []byte) error {
	origin, f := record.DecodeSibling(value)
	index := slices.Index(e.site.origins, origin)
	isCounted := index >= 0 && !f.BadTime && f.Kind != analyze.FetchLogged
	history := &e.site.leftOut
	if isCounted {
		history = &e.site.historiesOf(e.sourceOf(&f))[index]
	}
	switch isAdded, _ := e.loader.Add(history, origin.String(), &f); {
	case isAdded && isCounted:
		e.tally.AddFetch(f.Time)
	case isAdded:
		e.tally.FetchesLeftOut++
	}
	return nil
}

// sourceOf returns 0 unless each source is a period, and so is taken whole.
func (e *evaluator) sourceOf(f *record.Fetch) int {
	if e.calendar != sources {
		return 0
	}
	return e.plan.Inputs[f.Start.Input].Source
}

// End counts the site, and writes its changes.
func (e *evaluator) End(context.Context, []byte, *work.StreamReader) error {
	s := &e.site
	if !s.isListed && len(s.fetched) == 0 {
		return nil
	}
	s.bucket = e.by.bucketOf(&s.Row)
	states := e.historyOf(s)
	e.differences.addSite(s, states.steps, states.unusable)
	e.tallyChanges(states.compared)
	return cmp.Or(e.writeChanges(states.steps), e.differences.spillIfFull())
}
