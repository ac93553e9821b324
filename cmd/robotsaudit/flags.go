package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/crawlers"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
)

// addAgentFlag adds --agent, whose values are for expandAgents. byDefault says
// which agent the command takes when there are none.
func addAgentFlag(cmd *cobra.Command, names *[]string, byDefault string) {
	help := "crawler `name`, set or @FILE, such as GPTBot or @ai-training; repeat it or use commas"
	if byDefault != "" {
		help += " (default " + byDefault + ")"
	}
	// Not a StringSlice: that would split a whole User-Agent string at its commas.
	cmd.Flags().StringArrayVar(names, "agent", nil, help)
	choices := crawlers.Sets()
	for _, crawler := range crawlers.All() {
		choices = append(choices, crawler.Token)
	}
	completeFlag(cmd, "agent", choices)
}

// expandAgents turns the values of --agent into product tokens, with each set replaced by its members.
func expandAgents(cmd *cobra.Command, names []string) ([]string, error) {
	agents, _, err := crawlers.Expand(names)
	if err != nil {
		return nil, usage.Wrap(err)
	}
	for _, question := range crawlers.Suggestions(agents) {
		warn(cmd, "%s", question)
	}
	return agents, nil
}

// The sets of dialects that check shows side by side.
const (
	allDialects     = "all"
	crawlerDialects = "crawlers"
)

var dialectSets = map[string]func() []robots.Dialect{
	allDialects:     robots.Dialects,
	crawlerDialects: robots.CrawlerDialects,
}

// addDialectFlag adds --dialect. If set is not nil, the flag also takes the name of a set of dialects,
// and stores its members there.
func addDialectFlag(cmd *cobra.Command, dialect *robots.Dialect, set *[]robots.Dialect) {
	var choices []string
	for _, d := range append(robots.Dialects(), robots.CrawlerDialects()...) {
		choices = append(choices, d.String())
	}
	if set != nil {
		choices = append(choices, allDialects, crawlerDialects)
	}
	cmd.Flags().Var(dialectValue{dialect, set}, "dialect", "how to read robots.txt: "+strings.Join(choices, ", "))
	completeFlag(cmd, "dialect", choices)
}

type dialectValue struct {
	dialect *robots.Dialect
	set     *[]robots.Dialect
}

func (v dialectValue) Type() string   { return "name" }
func (v dialectValue) String() string { return v.dialect.String() }

func (v dialectValue) Set(name string) (err error) {
	if v.set != nil {
		*v.set = nil
		if members, ok := dialectSets[strings.ToLower(name)]; ok {
			*v.set = members()
			return nil
		}
	}
	*v.dialect, err = robots.ParseDialect(name)
	if err != nil && v.set != nil {
		return fmt.Errorf("%w, %s, %s", err, allDialects, crawlerDialects)
	}
	return err
}

// completeFlag makes shell completion offer these values for a flag.
func completeFlag(cmd *cobra.Command, flag string, choices []string) {
	// It fails only for a flag that does not exist or has choices already.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}
