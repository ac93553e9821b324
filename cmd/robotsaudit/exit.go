package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/robotsaudit/robotsaudit/internal/pipeline"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// An exitCode is an error that only sets the exit status. A command returns one when it has already
// printed its messages.
type exitCode int

const (
	exitFailed exitCode = 1
	exitUsage  exitCode = 2
	exitLost   exitCode = 3 // done, but records were or may have been lost
	exitFound  exitCode = 4 // done, and found what the user asked to fail on
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// execute runs the command line, and is the one place where errors become exit codes.
func execute(ctx context.Context, root *cobra.Command) int {
	// Whatever cobra refuses before a command starts is wrong usage.
	started := false
	countSingleValues(root)
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmp.Or(cmd.ValidateRequiredFlags(), refuseRepeatedFlags(cmd))
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	lines := strings.Split(strings.TrimSpace(describe(ctx, err)), "\n")
	for i := range lines {
		lines[i] = plaintext.Terminal(lines[i])
	}
	root.PrintErrln("robotsaudit:", strings.Join(lines, "\n"))
	if !started || usage.Is(err) {
		root.PrintErrf("See '%s --help'.\n", cmd.CommandPath())
		return int(exitUsage)
	}
	return int(exitFailed)
}

// warn prints one line to standard error.
func warn(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrln("robotsaudit:", plaintext.Terminal(fmt.Sprintf(format, args...)))
}

// describe returns an error's message, without the words that Go's libraries address to programmers.
func describe(ctx context.Context, err error) string {
	text := err.Error()
	if ctx.Err() != nil && !errors.Is(err, pipeline.ErrInterrupted) { // Whatever failed, the signal is the cause.
		return "interrupted before the command was done"
	}
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		text = strings.Replace(text, path.Op+" "+path.Path+":", path.Path+":", 1)
	}
	if number, ok := errors.AsType[*strconv.NumError](err); ok {
		advice := "write a whole number, of at most 18 digits"
		if number.Func == "ParseBool" {
			advice = "write true or false"
		}
		text = strings.Replace(text, number.Error(), advice, 1)
	}
	return text
}
