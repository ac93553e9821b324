package trend

import (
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
	// KnownFrom is the first period in which one of the sites is known, and KnownUntil the one after the last.
	KnownFrom, KnownUntil period
}

// An evaluator is the visitor of one evaluate task.
type evaluator struct {
	stateCache
	plan        *plan.Plan
	loader      *evaluate.Loader
	differences *differences
	tally       *tally.Trend
	known       span // from the first to the last period in which one of the sites so far is known
	// firstDated is the first period in which a dated fetch made one of them known.
	firstDated period
	write      func(*report.Change) error

	// These are reused for every site.
	site        site
	hexadecimal lastDigest
	row         report.Change
	steps       []step
	transitions []transition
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
		stateCache: stateCache{s, map[digest]state{}}, plan: job.Plan, known: knownSpan(nil), firstDated: never,
		loader:      evaluate.NewLoader(ctx, job, resolved, memory/16),
		differences: newDifferences(file.Writer, len(s.columns.names), memory/8),
		tally:       tally.NewTrend(len(s.columns.agents), len(s.columns.members)),
		site:        site{sources: make([]source, len(job.Plan.Options.Robots))},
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
	result.KnownFrom, result.KnownUntil = e.known.from, e.known.until
	return result, file.Commit()
}

// Begin reports false for a site that --sites leaves out.
func (e *evaluator) Begin(key []byte, list *work.StreamReader) bool {
	e.site.reset(key)
	list.Take(key, e.site.addListRow)
	return e.site.isListed || ListTasks(e.plan) == 0
}

// fetchesPerBatch is how many fetches wait to be observed. So few stay parsed until then, and a site's memory does
// not grow with its bodies.
const fetchesPerBatch = 64

// Load takes in one record of the siblings stream.
func (e *evaluator) Load(value []byte) error {
	origin, f := record.DecodeSibling(value)
	s := &e.site
	if s.waiting >= fetchesPerBatch && !f.Time.Equal(s.lastTime) { // Ties and repeats must be in one batch.
		s.observe(&e.stateCache)
		e.loader.ForgetBodies()
	}
	s.waiting, s.lastTime = s.waiting+1, f.Time
	index := slices.Index(s.origins, origin)
	isCounted := index >= 0 && !f.BadTime && f.Kind != analyze.FetchLogged
	history, name := &s.leftOut, origin.String()
	if isCounted {
		s.names[index] = name
		history = s.historyFor(e.sourceOf(&f), index, f.Time)
	}
	switch isAdded, _ := e.loader.Add(history, name, &f); {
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
	s.observe(&e.stateCache)
	e.steps = e.appendSteps(e.steps[:0], s.observations)
	if err := e.writeChanges(e.steps); err != nil {
		return err
	}
	e.transitions = e.appendTransitions(e.transitions[:0], e.steps)
	e.tallyMoves(e.transitions)
	known, unusable := knownSpan(e.transitions), e.unusableSpans(s, e.steps)
	e.known = e.known.union(known)
	known = e.panelSpan(known)
	for by := range max(1, len(e.by.names)) {
		of := cohort{e.by.bucketOf(by, &s.Row), known}
		if err := e.differences.addSite(of, s.weight, e.transitions, unusable); err != nil {
			return err
		}
	}
	return nil
}

// panelSpan returns a site's known span, or the empty one if an earlier site already shows that it cannot be in the
// panel. That keeps the cohorts few. A site that is known from the start is there in whichever period comes first.
func (e *evaluator) panelSpan(known span) span {
	if known.from != always {
		e.firstDated = min(e.firstDated, known.from)
	}
	if known.from > e.firstDated {
		return knownSpan(nil)
	}
	return known
}
