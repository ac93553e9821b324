package work

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/robotsaudit/robotsaudit/internal/store"
)

// A Task names one unit of work.
type Task struct {
	Stage  string
	Number int
}

// The stages that have results.
const (
	Index    = "index" // of a plan with indexes, as is Locate
	Locate   = "locate"
	Scan     = "scan"
	Import   = "import" // of a plan that reads earlier audits selectively
	Pair     = "pair"   // of a plan with very many robots.txt files, as is Bodies
	Bodies   = "bodies"
	Resolve  = "resolve"
	List     = "list" // of a trend with --sites
	Evaluate = "evaluate"
	Split    = "split"
)

// String returns the words that name the task on the command line.
func (t Task) String() string {
	if t.Stage == Resolve {
		return t.Stage
	}
	return fmt.Sprintf("%s %d", t.Stage, t.Number)
}

func (t Task) file(suffix string) string { return fmt.Sprintf("%s/%05d%s", t.Stage, t.Number, suffix) }

// A savedResult is the file that marks a task as done.
type savedResult struct {
	PlanHash string `json:"plan_hash"`
	Result   any    `json:"result"`
}

// SaveResult marks the task as done.
func (j *Job) SaveResult(ctx context.Context, task Task, result any) error {
	text, err := json.Marshal(savedResult{j.Plan.Hash, result})
	if err != nil {
		return err
	}
	return store.WriteFile(ctx, j.Work, task.file(".json"), text)
}

// RunTasks carries out some of a stage's tasks, and saves their results. It runs as many at once
// as can each have the least memory that they need, and tells each how much it has.
func (j *Job) RunTasks(ctx context.Context, stage string, numbers []int, leastMemory int64,
	run func(ctx context.Context, task Task, memory int64) (result any, err error),
) error {
	workers := max(1, min(j.Share(leastMemory).Workers, len(numbers)))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for _, n := range numbers {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			task := Task{stage, n}
			result, err := run(ctx, task, j.Memory/int64(workers))
			if err != nil {
				return err
			}
			j.Advance(1)
			return j.SaveResult(ctx, task, result)
		})
	}
	return group.Wait()
}

// IsDone reports whether the task has a result.
func (j *Job) IsDone(ctx context.Context, task Task) (bool, error) {
	return j.Work.Exists(ctx, task.file(".json"))
}

// Undone returns the numbers of a stage's tasks that have no result.
func (j *Job) Undone(ctx context.Context, stage string, tasks int) (numbers []int, err error) {
	names, err := j.Work.List(ctx, stage)
	for n := range tasks {
		_, done := slices.BinarySearch(names, Task{stage, n}.file(".json"))
		if !done {
			numbers = append(numbers, n)
		}
	}
	return numbers, err
}

// LoadResult reads a task's result, and fails if the task is not done.
func (j *Job) LoadResult(ctx context.Context, task Task, result any) error {
	text, err := store.ReadFile(ctx, j.Work, task.file(".json"))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the %s stage is not complete: run task %q first", task.Stage, task)
	}
	if err != nil {
		return err
	}
	saved := savedResult{Result: result}
	if err := json.Unmarshal(text, &saved); err != nil || saved.PlanHash != j.Plan.Hash {
		return j.Unusable(fmt.Errorf("the result of task %q is damaged, or of another plan", task))
	}
	return nil
}

// concurrentLoads is how many results are read at once.
const concurrentLoads = 16

// EachResult visits the results of a stage's tasks in order, and fails if one is not done.
func EachResult[Result any](ctx context.Context, j *Job, stage string, tasks int, visit func(*Result)) error {
	for first := 0; first < tasks; first += concurrentLoads {
		results := make([]Result, min(concurrentLoads, tasks-first))
		errs := make([]error, len(results))
		var loading sync.WaitGroup
		for i := range results {
			loading.Go(func() { errs[i] = j.LoadResult(ctx, Task{stage, first + i}, &results[i]) })
		}
		loading.Wait()
		if err := cmp.Or(errs...); err != nil {
			return err
		}
		for i := range results {
			visit(&results[i])
		}
	}
	return nil
}

// Unusable adds the remedy to an error about the work that was kept.
func (j *Job) Unusable(err error) error {
	return fmt.Errorf("%w; delete %s and repeat the command", err, j.Work.Address(""))
}

type refusal struct{ error }

// Refuse marks a fault that shows only once the inputs are read, and that no repeat of the same command can mend.
// The work is then not kept, so that it does not stand in the way of the corrected command.
func Refuse(err error) error { return refusal{err} }

// IsRefusal reports whether err is, or wraps, an error of Refuse.
func IsRefusal(err error) bool { return errors.As(err, new(refusal)) }
