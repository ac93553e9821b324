package resolve

import (
	"cmp"
	"context"
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/scan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

// Task is the stage's one task.
var Task = work.Task{Stage: work.Resolve}

// A Result is all that the evaluate stage needs of the stages before it.
type Result struct {
	Captures, Robots, Problems, Siblings, Hosts []spill.SortedFile
	// Lost tells the inputs of which records were lost.
	Lost map[int]bool
	// FetchesPassedOver is as in scan.Result.
	FetchesPassedOver int64
	// Cuts are the keys of the hosts at which one evaluate task ends and the next begins.
	// Tasks beyond the last range have nothing to do.
	Cuts        []string
	Agents      []string
	AgentReason string
	// Crawlers are those that made audited requests, by token in lower case.
	Crawlers map[string]*scan.Crawler
	// NamedClient is the one that --crawler names for inputs that show no client. It is otherwise unknown.
	NamedClient analyze.Client `json:",omitempty"`
	// PieceCaptures tells, for each input read in pieces, how many captures each held.
	PieceCaptures map[int][]int64
	// Unanswered counts each input's requests that have no response.
	Unanswered map[int]int64
	// LateProblems counts each input's problems that the scan did not see.
	LateProblems map[int]int64
}

// LoadResult reads the stage's result, and fails if it is not done.
func LoadResult(ctx context.Context, job *work.Job) (*Result, error) {
	result := new(Result)
	return result, job.LoadResult(ctx, Task, result)
}

// Ranges returns how many evaluate tasks have work.
func (r *Result) Ranges() int { return len(r.Cuts) + 1 }

// Range returns the origins of an evaluate task.
func (r *Result) Range(task int) (keys spill.Range) {
	if task > 0 {
		keys.From = []byte(r.Cuts[task-1])
	}
	if task < len(r.Cuts) {
		keys.To = []byte(r.Cuts[task])
	}
	return keys
}

// RowNumber returns the number, from 1, of a table's row. Each piece of a table counted its rows from 0.
func (r *Result) RowNumber(id record.Identity) int64 { return r.CapturesBefore(id) + id.Ordinal + 1 }

// CapturesBefore counts the captures in the pieces of an input before the one that holds a record.
func (r *Result) CapturesBefore(id record.Identity) (count int64) {
	if id.Piece > 0 {
		for _, captures := range r.PieceCaptures[id.Input][:id.Piece] {
			count += captures
		}
	}
	return count
}

// A resolver is the state of the task.
type resolver struct {
	job    *work.Job
	memory int64  // for each of the sorts that run at once
	maxAge uint64 // in microseconds
	inputs []scan.InputCounts

	// These are the sorted files that lookups search.
	robots     []spill.SortedFile
	pages      []spill.SortedFile // the captures stream, without the rows of tables
	prefetched prefetchedPages

	next                   *lookupBatch // of the next round
	newCaptures, newRobots *spill.Sorter
	newSiblings            *record.SiblingWriter               // nil if the plan needs none
	bodies                 *record.BodySharer[record.Identity] // by the record that holds each
	siblings               []spill.SortedFile
	unanswered             map[int]int64 // by input
	problems               lateProblems
	buffer                 record.Encoder
}

// memoryShares is about how many sorts run at once, doubled to leave room for the garbage collector.
const memoryShares = 14

// Run carries out the task.
func Run(ctx context.Context, job *work.Job) error {
	scanned, err := scan.LoadResults(ctx, job)
	if err == nil {
		err = scanned.CheckSelection(job.Plan)
	}
	if err != nil {
		return err
	}
	r := &resolver{
		job: job, memory: job.Memory / memoryShares, maxAge: uint64(job.Plan.MaxAge().Microseconds()),
		inputs: scanned.Inputs, robots: scanned.Sorted[scan.Robots], pages: scanned.Sorted[scan.Captures],
		siblings: scanned.Sorted[scan.Siblings], unanswered: map[int]int64{},
		problems: lateProblems{records: map[record.Identity]bool{}, counts: map[int]int64{}},
	}
	// A request with no response may be the target of a redirect, so those are found first.
	if err := r.follow(ctx, scanned.Sorted[scan.Requests], r.startRequest); err != nil {
		return err
	}
	if len(scanned.Sorted[scan.Pending]) > 0 && len(r.pages) > 0 {
		redirects := slices.Concat(scanned.Sorted[scan.Pending], scanned.Sorted[scan.Redirects])
		if err := r.prefetchTargets(ctx, redirects); err != nil {
			return err
		}
	}
	if err := r.follow(ctx, scanned.Sorted[scan.Pending], r.startFetch); err != nil {
		return err
	}
	result := &Result{
		Captures: slices.Concat(r.pages, scanned.Sorted[scan.Listed]), Robots: r.robots,
		Problems: slices.Concat(scanned.Sorted[scan.Problems], r.problems.sorted), LateProblems: r.problems.counts,
		Cuts: cutRanges(scanned.Samples, job.Plan.EvaluateTasks), Crawlers: scanned.Clients.Crawlers,
		PieceCaptures: map[int][]int64{}, Lost: map[int]bool{}, Unanswered: r.unanswered,
		Siblings: r.siblings, Hosts: scanned.Sorted[scan.Hosts], FetchesPassedOver: scanned.FetchesPassedOver,
	}
	result.NamedClient = scanned.NamedClient(job.Plan)
	result.Agents, result.AgentReason = chooseAgents(job.Plan, &scanned.Clients, result.NamedClient)
	for _, input := range scanned.Inputs {
		if input.Lost {
			result.Lost[input.Input] = true
		}
		if input.PieceCaptures != nil {
			result.PieceCaptures[input.Input] = input.PieceCaptures
		}
	}
	return job.SaveResult(ctx, Task, result)
}

// follow starts a pending fetch at each record of the sorted files, and does rounds until
// all have ended. What they emit is then added to r.pages and r.robots.
func (r *resolver) follow(ctx context.Context, sorted []spill.SortedFile, start func(value []byte) error) error {
	file := r.job.NewSpillFile(ctx, Task)
	defer file.Abort()
	r.newCaptures = spill.NewSorter(file.Writer, r.memory/2)
	r.newRobots = spill.NewSorter(file.Writer, r.memory)
	r.bodies = record.NewBodySharer[record.Identity](file.Writer)
	siblingSorter := spill.NewSorter(file.Writer, r.memory/2)
	r.newSiblings = r.job.NewSiblingWriter(siblingSorter)
	r.problems.sorter = spill.NewSorter(file.Writer, r.memory/8)
	r.next = r.newBatch(sorted)
	defer func() { r.next.close() }()

	if err := r.startAll(ctx, sorted, start); err != nil {
		return err
	}
	for !r.next.lookups.IsEmpty() || !r.next.rereads.IsEmpty() {
		batch := r.next
		r.next = r.newBatch(sorted)
		if err := r.round(ctx, batch); err != nil {
			return err
		}
	}
	captures, capturesErr := r.newCaptures.Sorted()
	robots, robotsErr := r.newRobots.Sorted()
	siblings, siblingsErr := siblingSorter.Sorted()
	problems, problemsErr := r.problems.sorter.Sorted()
	if err := cmp.Or(capturesErr, robotsErr, siblingsErr, problemsErr); err != nil {
		return err
	}
	r.pages = append(r.pages, captures...)
	r.robots = append(r.robots, robots...)
	r.siblings = append(r.siblings, siblings...)
	r.problems.sorted = append(r.problems.sorted, problems...)
	return file.Commit()
}

func (r *resolver) startAll(ctx context.Context, sorted []spill.SortedFile, start func(value []byte) error) error {
	records, err := r.job.Merge(ctx, sorted, spill.Range{}, r.memory)
	if err != nil {
		return err
	}
	defer records.Close()
	for records.Next() {
		if err := start(records.Record().Value); err != nil {
			return err
		}
	}
	return records.Err()
}

// round takes each fetch of the batch one step further, which ends it or puts it into r.next.
func (r *resolver) round(ctx context.Context, batch *lookupBatch) error {
	defer batch.close()
	if err := r.rereadAll(ctx, batch.rereads); err != nil || batch.lookups.IsEmpty() {
		return err
	}
	candidates, err := r.search(ctx, batch)
	if err != nil {
		return err
	}
	defer candidates.Close()
	return r.join(ctx, batch.lookups, candidates)
}
