package trend

import (
	"cmp"
	"context"
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/evaluate"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/render"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/report"
)

// A Result is what an evaluate task leaves to the finish stage.
type Result struct {
	Files       []report.File
	Differences []spill.SortedFile
	Tally       *render.TrendTally
}

// An evaluator is the state of one evaluate task.
type evaluator struct {
	stateCache
	job           *work.Job
	resolved      *resolve.Result
	fetches, list *work.StreamReader
	bodies        *bodies.Store
	differences   *differences
	tally         *render.TrendTally
	write         func(*report.Change) error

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
	e := newEvaluator(job, resolved, file.Writer, memory)
	defer e.bodies.Close()
	keys := resolved.Range(number)
	if e.fetches, err = job.OpenStream(ctx, resolved.Siblings, keys, memory/4); err != nil {
		return nil, err
	}
	defer e.fetches.Close()
	if e.list, err = job.OpenStream(ctx, list.Sorted, keys, memory/16); err != nil {
		return nil, err
	}
	defer e.list.Close()

	result := &Result{Tally: e.tally}
	fill := func(write func(*report.Change) error) error {
		e.write = write
		return e.walk(ctx)
	}
	if result.Files, err = evaluate.WritePart(ctx, job, report.Changes, number, fill); err != nil {
		return nil, err
	}
	if result.Differences, err = e.differences.sorted(); err != nil {
		return nil, err
	}
	return result, file.Commit()
}

func newEvaluator(job *work.Job, resolved *resolve.Result, sorted *spill.Writer, memory int64) *evaluator {
	s := settingsOf(job.Plan)
	return &evaluator{
		stateCache: stateCache{s, map[string]state{}}, job: job, resolved: resolved,
		bodies:      bodies.NewStore(s.dialect, job.Limits(memory/16)),
		differences: newDifferences(sorted, len(s.columns.names), memory/8),
		tally:       render.NewTrendTally(len(s.columns.agents), len(s.columns.members)),
		site:        site{fetches: make([]fetchesByOrigin, len(job.Plan.Options.Robots))},
	}
}

// walk reads the fetches and the list side by side, a site at a time.
func (e *evaluator) walk(ctx context.Context) error {
	hasList := ListTasks(e.job.Plan) > 0
	var key []byte
	for {
		next, more := work.LowestKey(e.fetches, e.list)
		if err := cmp.Or(ctx.Err(), e.fetches.Err(), e.list.Err(), e.bodies.Err()); err != nil || !more {
			return err
		}
		key = append(key[:0], next...)
		e.site.reset(key)
		e.bodies.NextOrigin()
		e.list.Take(key, e.site.addListRow)
		if hasList && !e.site.isListed {
			e.fetches.Skip(key)
			continue
		}
		e.fetches.Take(key, e.addFetch)
		if !hasList && len(e.site.fetched) == 0 {
			continue
		}
		if err := e.addSite(); err != nil {
			return err
		}
	}
}

// addFetch takes in one record of the siblings stream.
func (e *evaluator) addFetch(value []byte) {
	origin, f := record.DecodeSibling(value)
	index := slices.Index(e.site.origins, origin)
	if index < 0 || f.BadTime || f.Kind == analyze.FetchLogged {
		e.tally.FetchesLeftOut++
		return
	}
	if f.Position.Number > 0 {
		f.Position.Number += e.resolved.CapturesBefore(f.Start)
	}
	if f.HasBody {
		f.Rules, _ = e.bodies.Add(f.Body)
	}
	source := 0
	if e.calendar == sources {
		source = e.job.Plan.Inputs[f.Start.Input].Source
	}
	e.tally.AddFetch(f.Time)
	e.site.addFetch(source, index, &f.Fetch)
}

func (e *evaluator) addSite() error {
	s := &e.site
	s.bucket = e.by.bucketOf(&s.Row)
	states := e.historyOf(s)
	e.differences.addSite(s, states.steps, states.unusable)
	e.tallyChanges(states.compared)
	return cmp.Or(e.writeChanges(states.steps), e.differences.spillIfFull())
}
