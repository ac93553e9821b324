package main

import (
	"github.com/spf13/cobra"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/split"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/render"
	"github.com/robotsaudit/robotsaudit/report"
)

func newFilterCommand(f *jobFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "filter CORPUS... --robots SRC --agent A -o OUT",
		Short: "Take the opted-out rows out of a corpus",
		Long: `Copy each row of a corpus to OUT/removed if its URL is disallowed or reserved for any
of the agents, and else to OUT/kept. OUT also gets a record of why: the decisions,
the rules that they rest on, and a report.

A CORPUS is tables (Parquet, Arrow, JSON Lines, CSV), WebDataset shards, or WARC and
WET files. With no --agent, an archive loses exactly what run calls disallowed.

Exit codes: 0 done, 1 failed, 2 wrong usage, 3 done but rows were lost,
4 done, but there is no row, or more have no verdict than --max-unknown allows.`,
		Example: `  # Honour the opt-outs that a study found
  robotsaudit filter corpus/ --robots study --agent @ai-training --weight-column tokens -o filtered

  # Judge both the image and the page that it came from
  robotsaudit filter shards/ --url-column url --url-column page_url --robots study --agent @ai-training -o images

  # Take out of a crawl what its crawler should not have fetched
  robotsaudit filter crawl/ -o publishable`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.runJob,
	}
	f.addRequestFlags(cmd, "each capture's own crawler, with --at fetch and --match origin",
		report.AtLastGood, plan.MatchSite)
	flags, o := cmd.Flags(), &f.options
	urlColumn := flags.Lookup("url-column")
	urlColumn.Value = urlColumns{o}
	urlColumn.Usage = "a `column` of URLs or of lists of them; repeatable, and a row goes if any URL does " +
		"(default: found by name)"
	flags.StringVar(&o.Unknown, "unknown", plan.Keep, "the `action` for a row with no verdict: keep or drop")
	flags.StringVar(&o.Unreachable, "unreachable", plan.Drop,
		"the `action` for a row whose site's robots.txt was unreachable: keep or drop")
	flags.BoolVar(&o.DropReserved, "drop-reserved", false,
		"remove rows that a statement reserves from AI training "+
			"(default true, unless every agent is a built-in crawler with another purpose)")
	flags.StringVar(&o.WeightColumn, "weight-column", "", "total this `column`, such as tokens, over the removed rows")
	flags.StringSliceVar(&o.Write, "write", split.Outputs, "the `outputs` to write, of kept, removed and decisions")
	completeFlag(cmd, "write", split.Outputs)
	flags.StringVar(&o.IDColumn, "id-column", "", "copy this `column` into the decisions, as id")
	f.maxUnknown = unknownLimit{text: "50%", amount: 50, isPercent: true}
	flags.Var(&f.maxUnknown, "max-unknown",
		"exit with 4 if more rows than this have no verdict, or there is no row: a share like 5%, or a number")
	flags.BoolVar(&f.failOnUnknown, "fail-on-unknown", false, "exit with 4 if a row has no verdict, or there is no row")
	f.addDecimalMarkFlag(cmd)
	f.addProcessFlags(cmd)
	f.addEngineFlags(cmd)
	for _, name := range []string{"unknown", "unreachable"} {
		completeFlag(cmd, name, []string{plan.Keep, plan.Drop})
	}
	return cmd
}

// urlColumns is the value of a filter's --url-column.
type urlColumns struct{ *report.Options }

func (urlColumns) Type() string     { return "string" }
func (c urlColumns) String() string { return c.URLColumn }

func (c urlColumns) Set(name string) error {
	if c.URLColumn == "" {
		c.URLColumn = name
	} else {
		c.MoreURLColumns = append(c.MoreURLColumns, name)
	}
	return nil
}

func (f *jobFlags) printFilter(cmd *cobra.Command, text []byte) error {
	summary, err := decodeSummary[render.FilterSummary](text)
	if err != nil {
		return err
	}
	summary.Out = f.settings.Out
	if summary.JudgedNothing() { // This is said even under --quiet, because the output only looks filtered.
		warn(cmd, "no row could be judged; --robots must hold the robots.txt of the rows' sites")
	}
	if err := f.print(cmd, summary, summary.Complete); err != nil {
		return err
	}
	return f.checkFilterGate(cmd, summary.Unknown(), summary.Rows)
}

// checkFilterGate fails a corpus that was hardly judged. Only --max-unknown 100% lets an empty one pass.
func (f *jobFlags) checkFilterGate(cmd *cobra.Command, unknown, rows int64) error {
	switch allowsAll := f.maxUnknown.isPercent && f.maxUnknown.amount == 100; {
	case rows == 0 && (f.failOnUnknown || (f.maxUnknown.text != "" && !allowsAll)):
		warn(cmd, "the gate failed: there is no row; --max-unknown 100%% allows that")
	case f.maxUnknown.isExceededBy(unknown, rows) || (f.failOnUnknown && unknown > 0):
		warn(cmd, "the gate failed: no verdict for %s of %s; give more rules with --robots, "+
			"or allow that with --max-unknown", plaintext.Number(unknown), plaintext.Count(rows, "row"))
	default:
		return nil
	}
	return exitFound
}
