package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/version"
)

// Finish is the last stage of every command. Its result is the output folder itself.
const Finish = "finish"

// stagesWithFinish returns the stages as a scheduler sees them.
func (c *command) stagesWithFinish() []stage {
	return append(slices.Clip(c.stages), stage{name: Finish})
}

func (c *command) stageNamed(name string) (stage, error) {
	var others []string
	for _, st := range c.stagesWithFinish() {
		if st.name == name {
			return st, nil
		}
		others = append(others, st.name)
	}
	choices := strings.Join(others[:len(c.stages)], ", ") + " or " + Finish
	return stage{}, usage.Errorf("there is no stage %q; use %s", name, choices)
}

// stageOfAnyCommand finds a stage before the plan is known. Its error lists the stages of an audit.
func stageOfAnyCommand(name string) (stage, error) {
	for _, cmd := range commands {
		if st, err := cmd.stageNamed(name); err == nil {
			return st, nil
		}
	}
	return commands[0].stageNamed(name)
}

// ParseTask reads the words that name a task: a stage of any command, and perhaps a number.
func ParseTask(words []string) (work.Task, error) {
	task := work.Task{Stage: words[0]}
	st, err := stageOfAnyCommand(task.Stage)
	switch {
	case err != nil:
		return task, err
	case st.isNumbered():
		if task.Number, err = strconv.Atoi(words[len(words)-1]); err != nil {
			return task, usage.Errorf("%s needs the task's number, from 0", task.Stage)
		}
	case len(words) > 1 && words[1] != "0": // A scheduler may number every stage's tasks, even an only one.
		return task, usage.Errorf("%s is one task, and takes no number", task.Stage)
	}
	return task, nil
}

// Task carries out one task of the plan in the output folder, unless it is done.
func Task(ctx context.Context, task work.Task, settings Settings) error {
	s, err := newSession(settings)
	if err != nil {
		return err
	}
	c, err := s.readClaim(ctx)
	switch {
	case err != nil:
		return err
	case c == nil && s.finishedHash(ctx) != "":
		return nil
	case c == nil:
		return fmt.Errorf("%s holds no plan; make one with: robotsaudit plan INPUT... -o OUT", s.Out)
	case c.Plan.Version != version.String():
		return fmt.Errorf("%s was planned by robotsaudit %s, and this is %s; plan it again",
			s.Out, c.Plan.Version, version.String())
	}
	settings.Store = c.storeConfig(settings.Store)
	if s, err = newSession(settings); err != nil {
		return err
	}
	err = s.runTask(ctx, c, task)

	// Another attempt may have finished the run meanwhile, and taken away the files that this one
	// was using. That is no failure.
	claimed, _ := s.out.Exists(ctx, plan.ClaimFile)
	switch {
	case !claimed && s.finishedHash(ctx) == c.Plan.Hash:
		_ = s.release(ctx, nil) // Nothing will read what this attempt wrote after the other tidied up.
		return nil
	case err != nil && task.Stage == Finish && s.finishedHash(ctx) == c.Plan.Hash:
		return nil
	}
	return s.explainInterruption(ctx, s.explainTakeover(ctx, c, err))
}

func (s *session) runTask(ctx context.Context, c *claim, task work.Task) error {
	cmd, err := commandNamed(c.Plan.Command)
	if err != nil {
		return err
	}
	st, err := cmd.stageNamed(task.Stage)
	if err != nil {
		return err
	}
	count := st.tasks(c.Plan)
	if task.Number < 0 || task.Number >= count {
		return usage.Errorf("there is no task %q: the plan numbers them from 0 to %d", task, count-1)
	}
	job, err := s.newJob(c)
	if err == nil && !st.findsInputs {
		err = addArchives(ctx, c, job)
	}
	if err != nil {
		return err
	}
	if task.Stage == Finish {
		return s.finish(ctx, cmd, c, job)
	}
	done, err := job.IsDone(ctx, task)
	if done || err != nil {
		return err
	}
	return s.runStage(ctx, job, st, []int{task.Number})
}
