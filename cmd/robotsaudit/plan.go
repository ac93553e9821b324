package main

import (
	"github.com/spf13/cobra"

	"github.com/robotsaudit/robotsaudit/internal/pipeline"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

func newPlanCommand() *cobra.Command {
	f := new(jobFlags)
	cmd := &cobra.Command{
		Use:   "plan INPUT... -o OUT",
		Short: "Plan a run, for a scheduler to carry out with task",
		Long: `List the inputs, write the plan into OUT, and print the number of tasks in each
stage as JSON. It takes the flags of run.`,
		Example: `  robotsaudit plan crawl/ -o audit   # {"scan":40,"resolve":1,"evaluate":64,"finish":1,...}`,
		RunE: func(cmd *cobra.Command, inputs []string) error {
			if err := f.checkInputs(plan.CommandRun, inputs); err != nil {
				return err
			}
			progress, err := f.start(cmd)
			if err != nil {
				return err
			}
			defer progress.Close()
			schedule, err := pipeline.Plan(cmd.Context(), f.request(cmd, plan.CommandRun, inputs), f.settings, false)
			if err != nil {
				return err
			}
			return plaintext.NewJSONEncoder(cmd.OutOrStdout()).Encode(schedule)
		},
	}
	f.addAuditFlags(cmd)
	f.addProcessFlags(cmd)
	return cmd
}
