package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/robotsaudit/robotsaudit/internal/pipeline"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

func newPlanCommand() *cobra.Command {
	cmd := newPlanner(newRunCommand)
	cmd.Use = "plan [run | filter | trend] INPUT... -o OUT"
	cmd.Short = "Plan a run, filter or trend, for a scheduler to carry out with task"
	cmd.Long = `List the inputs, write the plan into OUT, and print the number of tasks in each
stage as JSON. It takes the words and flags of the command that it plans, which
is run unless another comes first.`
	cmd.Example = `  robotsaudit plan crawl/ -o audit   # {"scan":40,"resolve":1,"evaluate":64,"finish":1,...}
  robotsaudit plan filter corpus/ --robots study --agent @ai-training -o filtered`
	cmd.AddCommand(newPlanner(newRunCommand), newPlanner(newFilterCommand), newPlanner(newTrendCommand))
	return cmd
}

// newPlanner returns a command that only plans what another would do. So it lacks the flags that choose an engine,
// and those that set the exit code from the result.
func newPlanner(newCommand func(*jobFlags) *cobra.Command) *cobra.Command {
	f := new(jobFlags)
	planned := newCommand(f)
	cmd := &cobra.Command{
		Use: planned.Use, Short: "Plan the command " + planned.Name(), Args: planned.Args,
		RunE: func(cmd *cobra.Command, inputs []string) error { return f.printPlan(cmd, planned.Name(), inputs) },
	}
	planned.Flags().VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains(strings.Fields(engineFlagNames+" "+exitFlagNames), flag.Name) {
			cmd.Flags().AddFlag(flag)
		}
	})
	return cmd
}

func (f *jobFlags) printPlan(cmd *cobra.Command, command string, inputs []string) error {
	if err := f.checkInputs(command, inputs); err != nil {
		return err
	}
	progress, err := f.start(cmd)
	if err != nil {
		return err
	}
	defer progress.Close()
	schedule, err := pipeline.Plan(cmd.Context(), f.request(cmd, command, inputs), f.settings, false)
	if err != nil {
		return err
	}
	return plaintext.NewJSONEncoder(cmd.OutOrStdout()).Encode(schedule)
}
