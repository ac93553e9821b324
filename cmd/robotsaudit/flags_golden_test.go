package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/robotsaudit/robotsaudit/internal/testkit/goldentest"
)

var documentedExitCodes = []struct {
	code          exitCode
	name, meaning string
}{
	{0, "done", "Done, also when faults in the input were repaired with nothing lost"},
	{exitFailed, "failed", "Failed or interrupted; no `_SUCCESS` was written"},
	{exitUsage, "usage", "Wrong usage"},
	{exitLost, "lost", "Done, but records were or may have been lost: see the `problems` table"},
	{exitFound, "found", "Done, and `--fail-on-disallowed` found a disallowed URL or judged no page, `--fail-on-unknown` or " +
		"`--max-unknown` unknown ones, `lint` an error, or `verify` a difference. 3 outranks 4"},
}

func TestCommandsAndFlagsArePromised(t *testing.T) {
	var lines []string
	for _, cmd := range newRootCommand().Commands() {
		lines = append(lines, cmd.Name())
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			line := fmt.Sprintf("%s --%s %s default %q", cmd.Name(), flag.Name, flag.Value.Type(), flag.DefValue)
			if isRequiredFlag(flag) {
				line += " required"
			}
			if lines = append(lines, line); flag.Shorthand != "" {
				lines = append(lines, fmt.Sprintf("%s -%s is --%s", cmd.Name(), flag.Shorthand, flag.Name))
			}
		})
	}
	for _, exit := range documentedExitCodes {
		lines = append(lines, fmt.Sprintf("exit code %d is %s", int(exit.code), exit.name))
	}
	goldentest.Promises(t, "testdata/flags.golden", lines)
}

func isRequiredFlag(flag *pflag.Flag) bool {
	return flag.Annotations[cobra.BashCompOneRequiredFlag] != nil
}

// tools/dist makes the man page from this one.
func TestCommandReferenceIsCurrent(t *testing.T) {
	root := newRootCommand()
	var page strings.Builder
	page.WriteString("# Commands\n\n<!-- Generated from cmd/robotsaudit by: UPDATE_GOLDEN=1 go test ./cmd/robotsaudit -run CommandReference -->\n\n")
	fmt.Fprintf(&page, "%s.\n\n| Command | Purpose |\n|---|---|\n", root.Short)
	for _, cmd := range root.Commands() {
		fmt.Fprintf(&page, "| [`%s`](#%[1]s) | %s |\n", cmd.Name(), helpAsMarkdown(cmd.Short))
	}
	page.WriteString(`
Results go to standard output, and progress and warnings to standard error. Every command takes ` + "`--help`" + `.
` + "`robotsaudit --version`" + ` prints the version, and ` + "`robotsaudit completion SHELL`" + ` a completion script for
bash, zsh, fish or powershell.
`)
	for _, cmd := range root.Commands() {
		writeCommandSection(&page, cmd)
	}
	page.WriteString("\n## Exit codes\n\n| Code | Meaning |\n|---|---|\n")
	for _, exit := range documentedExitCodes {
		fmt.Fprintf(&page, "| %d | %s |\n", int(exit.code), exit.meaning)
	}
	goldentest.Generated(t, "../../docs/commands.md", page.String())
}

func writeCommandSection(page *strings.Builder, cmd *cobra.Command) {
	fmt.Fprintf(page, "\n## %s\n\n```text\nrobotsaudit %s\n```\n", cmd.Name(), cmd.Use)
	if cmd.Long != "" {
		fmt.Fprintf(page, "\n%s\n", helpAsMarkdown(cmd.Long))
	}
	for _, group := range groupFlags(cmd) {
		if group.title != plainFlagsTitle {
			fmt.Fprintf(page, "\n**%s**\n", group.title)
		}
		page.WriteString("\n| Flag | Meaning |\n|---|---|\n")
		group.flags.VisitAll(func(flag *pflag.Flag) { page.WriteString(flagAsTableRow(flag)) })
	}
	if cmd.HasExample() {
		fmt.Fprintf(page, "\n```console%s\n```\n", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n"))
	}
}

func flagAsTableRow(flag *pflag.Flag) string {
	value, usage := pflag.UnquoteUsage(flag)
	name := strings.TrimSpace("--" + flag.Name + " " + strings.ToUpper(value))
	if flag.Shorthand != "" {
		name = "-" + flag.Shorthand + ", " + name
	}
	if isRequiredFlag(flag) {
		usage += " (required)"
	} else if !slices.Contains([]string{"", "[]", "false", "0"}, flag.DefValue) {
		usage += " (default " + flag.DefValue + ")"
	}
	return fmt.Sprintf("| `%s` | %s |\n", name, strings.ReplaceAll(helpAsMarkdown(usage), "|", `\|`))
}

var helpAsMarkdown = strings.NewReplacer("*", `\*`, "<", `\<`, "`", "\\`").Replace
