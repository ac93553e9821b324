package resolve

import (
	"context"
	"fmt"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/scan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
)

// A plan with very many robots.txt files does its rounds in stages of their own, with a task for each step, so that
// a cluster can share them. They are "pair", then a hop for each redirect that is followed, then "bodies". The
// resolve task is left with the rare fetches that take more rounds, which pass through revisits.

// Hops is how many rounds are stages. The next is that of the bodies.
const Hops = maxRedirects

// StageName returns the name of the stage of a round, from 1 to Hops+1.
func StageName(round int) string {
	if round > Hops {
		return work.Bodies
	}
	return fmt.Sprint("hop", round)
}

// StepFetches is about how many pending fetches a step should have. Tests lower it.
var StepFetches int64 = 4000

// stepsFor returns how many steps each round has. It follows from the inputs alone, so that no result can depend
// on the workers.
func stepsFor(p *plan.Plan, pending int64) int {
	const inOneProcess = 16
	most := inOneProcess
	if p.HopTasks > 0 {
		most = p.HopTasks
	}
	// Every step reads at least a block from each file of the scan, and should have enough to do to make up for that.
	each := StepFetches * int64(1+len(p.ScanEnds)/100)
	if pending < each/2 {
		return 1
	}
	pairs := 1 + pending/(2*each) // An even number keeps two workers busy to the end.
	return int(min(int64(most), 2*pairs))
}

// Pair carries out the one task of the pair stage.
func Pair(ctx context.Context, job *work.Job, _ []int) error {
	scanned, err := loadScanned(ctx, job)
	if err != nil {
		return err
	}
	p, err := begin(ctx, job, scanned)
	if err != nil {
		return err
	}
	return job.SaveResult(ctx, work.Task{Stage: work.Pair}, p)
}

func loadScanned(ctx context.Context, job *work.Job) (*scan.Result, error) {
	scanned, err := scan.LoadResults(ctx, job)
	if err != nil {
		return nil, err
	}
	return scanned, scanned.CheckSelection(job.Plan)
}

// RunRound carries out some tasks of the stage of a round. Those beyond the last step have nothing to do.
func RunRound(ctx context.Context, job *work.Job, round int, numbers []int) error {
	p, err := loadProgress(ctx, job, round-1)
	if err != nil {
		return err
	}
	fetches := p.Output.Pending
	if round > Hops {
		fetches = p.Output.Waiting
	}
	return job.RunTasks(ctx, StageName(round), numbers, stepMemory,
		func(ctx context.Context, task work.Task, memory int64) (any, error) {
			if task.Number >= p.steps() {
				return new(output), nil
			}
			return p.step(ctx, job, fetches, task.Number, memory)
		})
}

// loadProgress returns the state after so many rounds, and fails if a task of theirs is not done.
func loadProgress(ctx context.Context, job *work.Job, rounds int) (*progress, error) {
	p := new(progress)
	err := job.LoadResult(ctx, work.Task{Stage: work.Pair}, p)
	for round := 1; err == nil && round <= rounds; round++ {
		if round > Hops {
			p.Output.Waiting = nil
		} else {
			p.Output.Pending = nil
		}
		err = work.EachResult(ctx, job, StageName(round), p.steps(), p.Output.add)
	}
	return p, err
}
