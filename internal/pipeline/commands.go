package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/evaluate"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/index"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/scan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/split"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/trend"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/report"
)

// A command is one way of turning inputs into an output folder.
type command struct {
	plan.Command
	// stages run in order. They include scan and resolve, and the finish stage follows them.
	stages []stage
	// summarize adds the files and totals of the stages after resolve to the manifest,
	// and returns the content of summary.json.
	summarize func(context.Context, *work.Job, *resolve.Result, *report.Manifest) (any, error)
}

// A stage is a set of tasks that may run at the same time.
type stage struct {
	name string
	// count says how many tasks a plan has. It is nil for a stage that is one task with no number.
	count func(*plan.Plan) int
	// optional says that a plan with no task of this stage does not list it.
	optional bool
	// findsInputs says that the stage runs before the plan has the archives that its indexes lead to.
	findsInputs bool
	// cost measures some tasks in the unit that they report progress in. It is nil if that unit is the task.
	cost func(p *plan.Plan, numbers []int) int64
	// run carries out the tasks with those numbers, and saves their results.
	run func(ctx context.Context, job *work.Job, numbers []int) error
}

// commands is the only list of stages. Run, Plan, Task and through them the engines all read it.
var commands = []command{
	{
		Command:   plan.Command{Name: plan.CommandRun},
		stages:    throughResolve(evaluateStage(evaluate.Audit)),
		summarize: summarizeAudit,
	},
	{
		Command: plan.Command{
			Name: plan.CommandFilter, Needs: plan.Needs{EveryRow: true},
			SetDefaults: split.SetDefaults, CheckOptions: split.CheckOptions, Complete: split.PlanTables,
		},
		stages:    throughResolve(evaluateStage(evaluate.Filter), splitStage),
		summarize: summarizeFilter,
	},
	{
		Command: plan.Command{
			Name: plan.CommandTrend, Needs: plan.Needs{BySite: true},
			CheckOptions: trend.CheckOptions, Complete: trend.CheckList,
		},
		stages:    throughResolve(listStage, evaluateStage(trend.Evaluate)),
		summarize: trend.Summarize,
	},
}

func commandNamed(name string) (*command, error) {
	i := slices.IndexFunc(commands, func(c command) bool { return c.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("this robotsaudit has no command %q", name)
	}
	return &commands[i], nil
}

func (s stage) isNumbered() bool { return s.count != nil }

func (s stage) tasks(p *plan.Plan) int {
	if !s.isNumbered() {
		return 1
	}
	return s.count(p)
}

var indexStage = stage{
	name: work.Index, count: func(p *plan.Plan) int { return len(p.Indexes) }, run: index.Search,
	optional: true, findsInputs: true,
}

var locateStage = stage{
	name: work.Locate, count: func(p *plan.Plan) int { return min(len(p.Indexes), 1) }, run: index.Locate,
	optional: true, findsInputs: true,
}

var scanStage = stage{
	name:  work.Scan,
	count: func(p *plan.Plan) int { return len(p.ScanEnds) },
	cost:  (*plan.Plan).ScanCost,
	run: func(ctx context.Context, job *work.Job, numbers []int) error {
		err := scan.Run(ctx, job, numbers)
		if scan.IsInputError(err) && len(job.Plan.Inputs) > 1 && !store.IsFatal(err) {
			return fmt.Errorf("%w\nThe same command resumes the run; add --keep-going to go on without this input", err)
		}
		return err
	},
}

var importStage = stage{
	name:     work.Import,
	count:    func(p *plan.Plan) int { return len(p.Imports) },
	run:      scan.Import,
	optional: true,
}

// resolveStages returns the resolve stage, and before it those that do most of its work in a very large plan.
func resolveStages() []stage {
	hopTasks := func(p *plan.Plan) int { return p.HopTasks }
	stages := []stage{{
		name: work.Pair, count: func(p *plan.Plan) int { return min(p.HopTasks, 1) }, run: resolve.Pair, optional: true,
	}}
	for round := 1; round <= resolve.Hops+1; round++ {
		run := func(ctx context.Context, job *work.Job, numbers []int) error {
			return resolve.RunRound(ctx, job, round, numbers)
		}
		stages = append(stages, stage{name: resolve.StageName(round), count: hopTasks, run: run, optional: true})
	}
	run := func(ctx context.Context, job *work.Job, _ []int) error { return resolve.Run(ctx, job) }
	return append(stages, stage{name: work.Resolve, run: run})
}

// throughResolve returns the stages that every command begins with, and then its own.
func throughResolve(own ...stage) []stage {
	return slices.Concat([]stage{indexStage, locateStage, scanStage, importStage}, resolveStages(), own)
}

var listStage = stage{name: work.List, count: trend.ListTasks, run: trend.SortList, optional: true}

// A rangeTask evaluates the range of origins with that number.
type rangeTask[Result any] func(
	ctx context.Context, job *work.Job, resolved *resolve.Result, number int, memory int64,
) (*Result, error)

func evaluateStage[Result any](evaluateRange rangeTask[Result]) stage {
	run := func(ctx context.Context, job *work.Job, numbers []int) error {
		resolved, err := resolve.LoadResult(ctx, job)
		if err != nil {
			return err
		}
		// The plan counts its tasks before the ranges are cut. A task beyond the last range has
		// nothing to do, and nothing waits for its result.
		needed := slices.DeleteFunc(slices.Clone(numbers), func(n int) bool { return n >= resolved.Ranges() })
		job.Advance(int64(len(numbers) - len(needed)))
		return job.RunTasks(ctx, work.Evaluate, needed, evaluate.LeastMemory,
			func(ctx context.Context, task work.Task, memory int64) (any, error) {
				return evaluateRange(ctx, job, resolved, task.Number, memory)
			})
	}
	return stage{name: work.Evaluate, count: func(p *plan.Plan) int { return p.EvaluateTasks }, run: run}
}

var splitStage = stage{
	name:  work.Split,
	count: func(p *plan.Plan) int { return len(p.Tables) },
	run: func(ctx context.Context, job *work.Job, numbers []int) error {
		resolved, err := resolve.LoadResult(ctx, job)
		if err != nil {
			return err
		}
		filtered, err := loadFiltered(ctx, job, resolved)
		if err != nil {
			return err
		}
		return split.Run(ctx, job, numbers, split.Given{
			Decisions: filtered.Decisions, Layout: resolved.Layout,
			Agents: evaluate.FilterAgents(job.Plan, resolved), Lost: resolved.Lost,
		})
	},
}

func loadFiltered(ctx context.Context, job *work.Job, resolved *resolve.Result) (*evaluate.Filtered, error) {
	all := new(evaluate.Filtered)
	return all, work.EachResult(ctx, job, work.Evaluate, resolved.Ranges(), func(r *evaluate.Result) {
		all.Add(&r.Filtered)
	})
}
