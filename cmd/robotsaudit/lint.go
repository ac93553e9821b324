package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

type lintOptions struct {
	dialect robots.Dialect
	json    bool
}

func newLintCommand() *cobra.Command {
	var options lintOptions
	cmd := &cobra.Command{
		Use:   "lint ROBOTS...",
		Short: "Find the lines of a robots.txt that do not mean what they seem to",
		Long: `Find the lines of a robots.txt that do not mean what they seem to, and say what
crawlers will do with each. ROBOTS is a file, or - for standard input.

An error changes which URLs crawlers of the dialect may fetch. A warning is any
other line that they ignore, or one that dialects read differently.

Prints nothing for a clean file. Exits 4 if there is an error, and 1 if a file
cannot be read.`,
		Example: `  robotsaudit lint robots.txt
  robotsaudit lint sites/*/robots.txt --dialect google --json`,
		Args: needRobotsFile,
		RunE: options.run,
	}
	addDialectFlag(cmd, &options.dialect, nil)
	cmd.Flags().BoolVar(&options.json, "json", false, "print one JSON object a line")
	return cmd
}

func (o *lintOptions) run(cmd *cobra.Command, names []string) error {
	endOnSignal()
	out := bufio.NewWriter(cmd.OutOrStdout())
	var failures []error
	anyError := false
	for _, name := range names {
		body, err := readRobotsFile(name, cmd.InOrStdin())
		if err != nil {
			failures = append(failures, err) // the other files are still worth reading
			continue
		}
		for _, finding := range robots.Lint(body, o.dialect) {
			anyError = anyError || finding.Severity == robots.SeverityError
			if err := o.print(out, name, finding); err != nil {
				return err
			}
		}
	}
	if err := errors.Join(append(failures, out.Flush())...); err != nil {
		return err
	}
	if anyError {
		return exitFound
	}
	return nil
}

func (o *lintOptions) print(out io.Writer, name string, f robots.Finding) error {
	if !o.json {
		line := fmt.Sprintf("%s:%d: %s: %s [%s]", name, f.Line, f.Severity, f.Message, f.Code)
		_, err := fmt.Fprintln(out, plaintext.Terminal(line))
		return err
	}
	encoder := plaintext.NewJSONEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		File     string          `json:"file"`
		Line     int             `json:"line"`
		Severity robots.Severity `json:"severity"`
		Code     string          `json:"code"`
		Message  string          `json:"message"`
	}{plaintext.ValidUTF8(name), f.Line, f.Severity, f.Code, f.Message})
}
