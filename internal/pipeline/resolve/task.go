package resolve

import (
	"cmp"
	"context"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/scan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

// Task is the stage's one task.
var Task = work.Task{Stage: work.Resolve}

// A Result is all that the evaluate stage needs of the stages before it.
type Result struct {
	Captures, Robots, Problems []spill.Run
	// Cuts are the origin keys at which one evaluate task ends and the next begins.
	// Tasks beyond the last range have nothing to do.
	Cuts        []string
	Agents      []string
	AgentReason string
	// PieceCaptures tells, for each input read in pieces, how many captures each held.
	PieceCaptures map[int][]int64
	// Unanswered counts each input's requests that have no response.
	Unanswered map[int]int64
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

// RowNumber returns the number, from 1, of a table's row.
func (r *Result) RowNumber(id record.Identity) int64 {
	number := id.Ordinal + 1
	if id.Piece > 0 {
		for _, captures := range r.PieceCaptures[id.Input][:id.Piece] {
			number += captures
		}
	}
	return number
}

// A resolver is the state of the task.
type resolver struct {
	job    *work.Job
	read   spill.ReadFunc
	memory int64 // for each of the sorts that run at once
	maxAge uint64
	pages  []spill.Run // the captures that are records
	robots []spill.Run
	inputs []scan.InputCounts

	gathered     []spill.Run // of the pages with
	gatheredKeys keyFilter   // these keys

	asking  *questions // for the next round
	out     output
	scratch record.Encoder
}

// sorts is about how many sorts run at once, doubled for the garbage collector.
const sorts = 14

// Run carries out the task.
func Run(ctx context.Context, job *work.Job) error {
	scanned, err := scan.LoadResults(ctx, job)
	if err != nil {
		return err
	}
	r := &resolver{
		job: job, read: job.RunReader(ctx), memory: job.Memory / sorts,
		maxAge: uint64(job.Plan.Judging().MaxAge.Microseconds()),
		pages:  scanned.Runs.Captures, robots: scanned.Runs.Robots, inputs: scanned.Inputs,
	}
	r.out.unanswered = map[int]int64{}
	// A request with no response may be the target of a redirect, so those are found first.
	if err := r.follow(ctx, scanned.Runs.Requests, r.startRequest); err != nil {
		return err
	}
	if len(scanned.Runs.Pending) > 0 {
		if err := r.gatherTargets(ctx); err != nil {
			return err
		}
	}
	if err := r.follow(ctx, scanned.Runs.Pending, r.startFetch); err != nil {
		return err
	}
	result := &Result{
		Captures: slices.Concat(r.pages, scanned.Runs.Listed), Robots: r.robots, Problems: scanned.Runs.Problems,
		Cuts:          cutRanges(scanned.Samples, job.Plan.EvaluateTasks),
		PieceCaptures: map[int][]int64{}, Unanswered: r.out.unanswered,
	}
	result.Agents, result.AgentReason = chooseAgents(job.Plan, scanned.Crawlers)
	for _, input := range scanned.Inputs {
		if input.PieceCaptures != nil {
			result.PieceCaptures[input.Input] = input.PieceCaptures
		}
	}
	return job.SaveResult(ctx, Task, result)
}

// follow starts a trail at each record of the runs, follows them all to their
// ends, and adds what comes of them to the resolver's runs.
func (r *resolver) follow(ctx context.Context, runs []spill.Run, start func(value []byte) error) error {
	file := r.job.NewRunFile(ctx, Task)
	defer file.Abort()
	r.out.captures, r.out.robots = spill.NewSorter(file.Writer, r.memory/2), spill.NewSorter(file.Writer, r.memory)
	r.asking = r.newQuestions()
	defer func() { r.asking.close() }()

	if err := r.startAll(runs, start); err != nil {
		return err
	}
	for !r.asking.isEmpty() {
		if err := r.round(ctx); err != nil {
			return err
		}
	}
	captures, capturesErr := r.out.captures.Runs()
	robots, robotsErr := r.out.robots.Runs()
	if err := cmp.Or(capturesErr, robotsErr); err != nil {
		return err
	}
	r.pages, r.robots = append(r.pages, captures...), append(r.robots, robots...)
	return file.Commit()
}

func (r *resolver) startAll(runs []spill.Run, start func(value []byte) error) error {
	records, err := spill.Merge(r.read, runs, spill.Range{}, r.job.Limits(r.memory))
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

// round answers all open questions, which may raise new ones.
func (r *resolver) round(ctx context.Context) error {
	asked := r.asking
	defer asked.close()
	r.asking = r.newQuestions()
	if err := r.rereadAll(ctx, asked.rereads); err != nil || asked.lookups.IsEmpty() {
		return err
	}
	candidates, err := r.probe(ctx, asked)
	if err != nil {
		return err
	}
	defer candidates.Close()
	return r.join(ctx, asked.lookups, candidates)
}
