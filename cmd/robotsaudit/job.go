package main

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/robotsaudit/robotsaudit/internal/pipeline"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// runJob is the body of every command that fills an output folder. The pipeline knows the command by its name.
func (f *jobFlags) runJob(cmd *cobra.Command, args []string) error {
	inputs, err := f.cutEngineArgs(cmd, args)
	if err != nil {
		return err
	}
	if err := f.checkInputs(cmd.Name(), inputs); err != nil {
		return err
	}
	progress, err := f.start(cmd)
	if err != nil {
		return err
	}
	request := f.request(cmd, cmd.Name(), inputs)
	var summary []byte
	if f.isLocal() {
		summary, err = pipeline.Run(cmd.Context(), request, f.settings)
	} else {
		summary, err = f.runOnEngine(cmd, request)
	}
	progress.Close()
	if err != nil || f.dryRun {
		return err
	}
	return f.printSummary(cmd, request.Command, summary)
}

// checkInputs refuses a command that has nothing to read. A run may study the robots.txt of --robots alone.
func (f *jobFlags) checkInputs(command string, inputs []string) error {
	if len(inputs) > 0 || command == plan.CommandRun && len(f.options.Robots) > 0 {
		return nil
	}
	return usage.Errorf("name at least one INPUT, such as a WARC file or a folder of them")
}

// printSummary prints the summary.json that the named command wrote. Its error gives the exit code.
func (f *jobFlags) printSummary(cmd *cobra.Command, command string, summary []byte) error {
	switch command {
	case plan.CommandRun:
		return f.printAudit(cmd, summary)
	case plan.CommandFilter:
		return f.printFilter(cmd, summary)
	case plan.CommandTrend:
		return f.printTrend(cmd, summary)
	}
	return fmt.Errorf("%s was written by %q, which this robotsaudit does not have", f.settings.Out, command)
}

func decodeSummary[Summary any](text []byte) (*Summary, error) {
	summary := new(Summary)
	if err := json.Unmarshal(text, summary); err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); --overwrite makes the result again", plan.SummaryFile, err)
	}
	return summary, nil
}

// A textSummary says what a command did. It can also be written as JSON.
type textSummary interface{ WriteText(io.Writer) error }

// print prints a summary as --json and --quiet ask, and fails with exitLost unless it is complete.
func (f *jobFlags) print(cmd *cobra.Command, s textSummary, complete bool) (err error) {
	if f.json {
		err = plaintext.NewJSONEncoder(cmd.OutOrStdout()).Encode(s)
	} else if !f.quiet {
		err = s.WriteText(cmd.OutOrStdout())
	}
	if err != nil || complete {
		return err
	}
	if f.json || f.quiet {
		warn(cmd, "records were or may have been lost; see the problems table")
	}
	return exitLost
}
