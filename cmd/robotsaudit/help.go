package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const (
	// mostUngroupedFlags is the longest list of flags that is shown without groups.
	mostUngroupedFlags = 12
	helpWidth          = 100
	// plainFlagsTitle heads a list with no groups, and otherFlagsTitle the flags that no group names.
	plainFlagsTitle = "Flags"
	otherFlagsTitle = "Other flags"
	firstFlagsTitle = "What most people need"
)

// firstFlags gives the flags that open the help of each command whose flags are grouped.
var firstFlags = map[string]string{
	"run":    "output agent robots origin at overwrite",
	"plan":   "output agent robots origin at overwrite",
	"filter": "output agent robots url-column weight-column overwrite",
	"trend":  "output agent sites weight-column every overwrite",
}

const (
	exitFlagNames   = "fail-on-disallowed fail-on-unknown max-unknown"
	engineFlagNames = "engine dry-run max-jobs"
)

type flagPurpose struct{ title, flags string }

// flagPurposes gives the groups of every command's flags, in the order in which they are shown.
var flagPurposes = []flagPurpose{
	{"Output", "output write id-column format overwrite json quiet"},
	{"The rules that apply", "agent robots dialect at match max-age signals"},
	{"What is removed", "unknown unreachable drop-reserved"},
	{"Periods and segments", "every from to by"},
	{"What is read", "sites crawler base subset limit skim keep-going"},
	{"Tables and logs", "url-column time-column body-column weight-column column date-order decimal-mark quoting " +
		"log-format origin scheme addresses proxies"},
	{"When to exit with 4", exitFlagNames},
	{"HTTP and S3", "retries anonymous requester-pays"},
	{"Machines and clusters", "workers memory temp-dir " + engineFlagNames},
}

type flagGroup struct {
	title string
	flags *pflag.FlagSet
}

// groupFlags returns a command's flags as its help shows them. No group is empty.
func groupFlags(cmd *cobra.Command) []flagGroup {
	var rest []*pflag.Flag
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { rest = append(rest, flag) })
	if len(rest) <= mostUngroupedFlags {
		return appendFlagGroup(nil, plainFlagsTitle, rest)
	}
	var groups []flagGroup
	first := flagPurpose{firstFlagsTitle, firstFlags[cmd.Name()]}
	for _, purpose := range slices.Insert(slices.Clone(flagPurposes), 0, first) {
		var members []*pflag.Flag
		for name := range strings.FieldsSeq(purpose.flags) {
			if flag := cmd.Flags().Lookup(name); slices.Contains(rest, flag) {
				members = append(members, flag)
			}
		}
		rest = slices.DeleteFunc(rest, func(flag *pflag.Flag) bool { return slices.Contains(members, flag) })
		groups = appendFlagGroup(groups, purpose.title, members)
	}
	return appendFlagGroup(groups, otherFlagsTitle, rest)
}

func appendFlagGroup(groups []flagGroup, title string, members []*pflag.Flag) []flagGroup {
	if len(members) == 0 {
		return groups
	}
	flags := pflag.NewFlagSet(title, pflag.ContinueOnError)
	flags.SortFlags = false
	for _, flag := range members {
		flags.AddFlag(flag)
	}
	return append(groups, flagGroup{title, flags})
}

// writeUsage writes the part of a command's help that follows its description.
func writeUsage(cmd *cobra.Command) error {
	var text strings.Builder
	fmt.Fprintf(&text, "Usage:\n  %s\n", cmd.UseLine())
	if cmd.HasExample() {
		fmt.Fprintf(&text, "\nExamples:\n%s\n", cmd.Example)
	}
	for _, group := range groupFlags(cmd) {
		fmt.Fprintf(&text, "\n%s:\n%s", group.title, group.flags.FlagUsagesWrapped(helpWidth))
	}
	_, err := fmt.Fprint(cmd.OutOrStderr(), text.String())
	return err
}
