package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestEveryFlagIsInOneGroup(t *testing.T) {
	for _, cmd := range newRootCommand().Commands() {
		shown := map[string]int{}
		for _, group := range groupFlags(cmd) {
			if group.title == otherFlagsTitle {
				t.Errorf("%s has flags that flagPurposes lacks:\n%s", cmd.Name(), group.flags.FlagUsages())
			}
			group.flags.VisitAll(func(flag *pflag.Flag) { shown[flag.Name]++ })
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if shown[flag.Name] != 1 {
				t.Errorf("%s shows --%s %d times", cmd.Name(), flag.Name, shown[flag.Name])
			}
		})
	}
}

func TestHelpShowsOnlyTheCommandsOwnGroups(t *testing.T) {
	for command, want := range map[string][]string{
		"check": {"Flags"},
		"filter": {
			firstFlagsTitle, "Output", "The rules that apply", "What is removed", "What is read", "Tables and logs",
			"When to exit with 4", "HTTP and S3", "Machines and clusters", "Other flags",
		},
	} {
		var help strings.Builder
		root := newRootCommand()
		root.SetOut(&help)
		root.SetArgs([]string{command, "--help"})
		if err := root.Execute(); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, heading := range regexp.MustCompile(`(?m)^(\S.*):\n +-`).FindAllStringSubmatch(help.String(), -1) {
			got = append(got, heading[1])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s --help has the groups %q, want %q", command, got, want)
		}
	}
}
