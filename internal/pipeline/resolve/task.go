package resolve

import (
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
	Captures, Robots, Problems, Siblings, Hosts, Layout []spill.SortedFile
	// Lost tells the inputs of which records were lost.
	Lost map[int]bool
	// Cuts are the keys of the hosts at which one evaluate task ends and the next begins.
	// Tasks beyond the last range have nothing to do.
	Cuts        []string
	Agents      []string
	AgentReason string
	// Crawlers are the busiest that made audited requests, by token in lower case.
	Crawlers map[string]*scan.Crawler
	Senders  map[int][]byte // as in a scan.Result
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
func (r *Result) Range(task int) spill.Range { return rangeAt(r.Cuts, task) }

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

// Run carries out the task.
func Run(ctx context.Context, job *work.Job) error {
	scanned, err := loadScanned(ctx, job)
	if err != nil {
		return err
	}
	var p *progress
	if job.Plan.HopTasks > 0 {
		p, err = loadProgress(ctx, job, Hops+1)
	} else {
		p, err = begin(ctx, job, scanned)
	}
	if err == nil {
		err = p.finish(ctx, job)
	}
	if err != nil {
		return err
	}
	result := &Result{
		Captures: slices.Concat(p.Pages, p.Output.Captures, scanned.Sorted[scan.Listed]),
		Robots:   slices.Concat(p.Bodies, p.Output.Robots),
		Problems: scanned.Sorted[scan.Problems], LateProblems: map[int]int64{},
		Cuts:          cutRanges(scanned.Samples, evaluateRanges(scanned.Samples, job.Plan.EvaluateTasks)),
		Crawlers:      busiestCrawlers(scanned.Clients.Crawlers),
		PieceCaptures: map[int][]int64{}, Lost: p.Lost, Unanswered: p.Output.Unanswered,
		Siblings: slices.Concat(scanned.Sorted[scan.Siblings], p.Output.Siblings),
		Hosts:    scanned.Sorted[scan.Hosts], Layout: scanned.Sorted[scan.Layout],
	}
	result.NamedClient, result.Senders = scanned.NamedClient(job.Plan), scanned.Senders
	result.Agents, result.AgentReason = chooseAgents(job.Plan, &scanned.Clients, result.NamedClient)
	for _, input := range scanned.Inputs {
		if input.PieceCaptures != nil {
			result.PieceCaptures[input.Input] = input.PieceCaptures
		}
	}
	if err := result.addAltered(ctx, job, p.Output.Altered); err != nil {
		return err
	}
	return job.SaveResult(ctx, Task, result)
}
