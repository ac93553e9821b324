package main

import (
	"github.com/spf13/cobra"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/trend"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/render"
)

func newTrendCommand(f *jobFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trend SOURCE... --agent A -o OUT",
		Short: "Count the sites that block each agent, over time",
		Long: `Count the sites that block each agent in each period, and write a table, a figure,
a report and a list of every change to OUT.

A SOURCE is whatever --robots of run takes: archives, an earlier output folder, a
table or folder of robots.txt files, or an index. The same command resumes an
unfinished OUT.`,
		Example: `  # By month, for the top sites, weighted by tokens
  robotsaudit trend snapshots.csv --agent @ai-training --sites sites.csv --weight-column tokens --by rank:1000 -o trend

  # One point for each crawl
  robotsaudit trend crawl-2023/ crawl-2024/ crawl-2025/ --every source --agent GPTBot,CCBot -o crawls`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usage.Errorf("name at least one SOURCE, such as a WARC file or a table of robots.txt files")
			}
			return nil
		},
		RunE: f.runJob,
	}
	f.addTrendFlags(cmd)
	f.addDecimalMarkFlag(cmd)
	f.addProcessFlags(cmd)
	f.addEngineFlags(cmd)
	return cmd
}

// flagsSharedWithRun say how sources are read and tables written.
var flagsSharedWithRun = []string{
	"output", "dialect", "body-column", "time-column", "column", "date-order", "base", "limit", "skim", "format",
	"keep-going", "overwrite",
}

func (f *jobFlags) addTrendFlags(cmd *cobra.Command) {
	run := new(cobra.Command)
	f.addAuditFlags(run)
	flags, o := cmd.Flags(), &f.options
	flags.SortFlags = false
	addAgentFlag(cmd, &o.Agent, "")
	_ = cmd.MarkFlagRequired("agent") // This fails only for a flag that does not exist.
	flags.StringVar(&o.Every, "every", trend.DefaultCalendar,
		"the `period`: day, week, month, quarter, year, or source for one point for each SOURCE")
	completeFlag(cmd, "every", trend.Calendars())
	flags.StringVar(&o.From, "from", "",
		"begin with the period that holds this `date` (default: that of the first fetch)")
	flags.StringVar(&o.To, "to", "", "end with the period that holds this `date` (default: that of the last fetch)")
	flags.StringVar(&o.MaxAge, "max-age", "",
		"the `duration` for which a good fetch stands for its site, such as 90d (default: until the next)")
	flags.StringVar(&o.Sites, "sites", "",
		"count the sites of this `list` of hosts or URLs (default: all in the sources)")
	flags.StringVar(&o.WeightColumn, "weight-column", "", "also total this `column` of --sites, such as tokens")
	flags.StringArrayVar(&o.By, "by", nil,
		"also count by `segments`: rank:1000,10000, tld, or a column of --sites; repeatable")
	for _, name := range flagsSharedWithRun {
		flags.AddFlag(run.Flags().Lookup(name))
	}
}

func (f *jobFlags) printTrend(cmd *cobra.Command, text []byte) error {
	summary, err := decodeSummary[render.TrendSummary](text)
	if err != nil {
		return err
	}
	summary.Out = f.settings.Out
	for _, warning := range summary.Warnings {
		warn(cmd, "warning: %s", warning)
	}
	return f.print(cmd, summary, summary.Complete)
}
