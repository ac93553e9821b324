package pipeline

import (
	"context"
	"fmt"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/store"
)

// Run does all the work that is left of the request, and returns its summary.json.
func Run(ctx context.Context, request plan.Request, settings Settings) (summary []byte, err error) {
	s, err := newSession(settings)
	if err != nil {
		return nil, err
	}
	defer s.removePipes(ctx)
	cmd, p, err := s.makePlan(ctx, request)
	if err != nil {
		return nil, err
	}
	unlock, err := s.out.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	c, err := s.claim(ctx, p, false)
	if err != nil {
		return nil, err
	}
	if c != nil {
		if err := s.explainTakeover(ctx, c, s.runStages(ctx, cmd, c)); err != nil {
			if work.IsRefusal(err) {
				_ = s.release(ctx, c) // If the work stays, the corrected command only needs --overwrite.
			}
			return nil, s.explainInterruption(ctx, err)
		}
	}
	return store.ReadFile(ctx, s.out, plan.SummaryFile)
}

// runStages does every task that is not yet done, and then finishes the run.
func (s *session) runStages(ctx context.Context, cmd *command, c *claim) error {
	job, err := s.newJob(c)
	if err != nil {
		return err
	}
	undone := make([][]int, len(cmd.stages))
	var all, kept int
	for i, st := range cmd.stages {
		tasks := st.tasks(c.Plan)
		if undone[i], err = job.Undone(ctx, st.name, tasks); err != nil {
			return err
		}
		all += tasks
		kept += tasks - len(undone[i])
	}
	if kept > 0 {
		s.Progress.Notice(fmt.Sprintf("resuming %s: kept %d of %d tasks", s.Out, kept, all))
	}
	for i, st := range cmd.stages {
		if !st.findsInputs {
			if err := addArchives(ctx, c, job); err != nil {
				return err
			}
		}
		if err := s.runStage(ctx, job, st, undone[i]); err != nil {
			return err
		}
	}
	return s.finish(ctx, cmd, c, job)
}

// Summary returns the summary.json of a finished folder, and the name of the command that wrote it.
func Summary(ctx context.Context, settings Settings) (command string, summary []byte, err error) {
	s, err := newSession(settings)
	if err != nil {
		return "", nil, err
	}
	folder, err := s.open(ctx)
	if err != nil {
		return "", nil, fmt.Errorf("%s is not finished: %w", s.Out, err)
	}
	summary, err = store.ReadFile(ctx, s.out, plan.SummaryFile)
	return folder.Manifest.Command, summary, err
}
