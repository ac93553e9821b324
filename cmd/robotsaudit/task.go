package main

import (
	"github.com/spf13/cobra"

	"github.com/robotsaudit/robotsaudit/internal/pipeline"
)

func newTaskCommand() *cobra.Command {
	f := new(jobFlags)
	cmd := &cobra.Command{
		Use:   "task OUT STAGE [N]",
		Short: "Carry out one task of a plan",
		Long: `Carry out one task of the plan in OUT. N counts from 0, and resolve and finish need none.
Run the stages that plan prints, in that order: a task refuses to start before the
stage that it needs is complete. A task is safe to run twice, also at the same time.

finish prints the summary, and exits with 3 if records were lost.`,
		Example: `  robotsaudit task audit scan 0 --workers 4
  robotsaudit task audit finish`,
		Args: cobra.RangeArgs(2, 3),
		RunE: f.runTask,
	}
	f.addProcessFlags(cmd)
	return cmd
}

func (f *jobFlags) runTask(cmd *cobra.Command, args []string) error {
	task, err := pipeline.ParseTask(args[1:])
	if err != nil {
		return err
	}
	f.settings.Out = args[0]
	progress, err := f.start(cmd)
	if err != nil {
		return err
	}
	err = pipeline.Task(cmd.Context(), task, f.settings)
	progress.Close()
	if err != nil || task.Stage != pipeline.Finish {
		return err
	}
	command, summary, err := pipeline.Summary(cmd.Context(), f.settings)
	if err != nil {
		return err
	}
	return f.printSummary(cmd, command, summary)
}
