package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/pipeline"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/logformat"
	"github.com/robotsaudit/robotsaudit/report"
)

// jobFlags are the flags of the commands that work on an output folder. Each
// command adds the groups that it has.
type jobFlags struct {
	engineFlags
	options  report.Options
	dialect  robots.Dialect
	settings pipeline.Settings
	memory   byteSize
	quiet    bool
	json     bool

	failOnDisallowed, failOnUnknown bool
	maxUnknown                      unknownLimit
}

// addRequestFlags adds the flags that every plan is made from.
func (f *jobFlags) addRequestFlags(cmd *cobra.Command, defaultAgent, defaultAt, defaultMatch string) {
	flags, o := cmd.Flags(), &f.options
	flags.SortFlags = false
	flags.StringVarP(&f.settings.Out, "output", "o", "", "the output `folder`, or an s3:// prefix")
	_ = cmd.MarkFlagRequired("output") // This fails only for a flag that does not exist.
	addAgentFlag(cmd, &o.Agent, defaultAgent)
	flags.StringArrayVar(&o.Robots, "robots", nil,
		"take robots.txt from this `source` too: archives, an earlier output folder, a table or folder of files, "+
			"an index, ORIGIN[@TIME]=FILE, ORIGIN=git:FILE or git:FOLDER; repeatable")
	flags.StringVar(&o.BodyColumn, "body-column", "",
		"the `column` that holds the files in a table of robots.txt files (default: found by name)")
	addDialectFlag(cmd, &f.dialect, nil)
	flags.StringVar(&o.At, "at", defaultAt,
		"which robots.txt judges a URL: fetch, latest, last-good, ever, or that of a `time`")
	completeFlag(cmd, "at", []string{report.AtFetch, report.AtLatest, report.AtLastGood, report.AtEver})
	flags.StringVar(&o.Match, "match", defaultMatch,
		"`whose` robots.txt judges a URL when its own origin's gives no verdict: origin (no other), host or site")
	completeFlag(cmd, "match", []string{plan.MatchOrigin, plan.MatchHost, plan.MatchSite})
	flags.StringVar(&o.MaxAge, "max-age", "",
		"the `duration` for which a copy of robots.txt stays in force, such as 12h or 7d (default 24h; draft-1996: 7d)")
	flags.StringVar(&o.URLColumn, "url-column", "", "a table's `column` of URLs (default: found by name)")
	flags.StringVar(&o.TimeColumn, "time-column", "",
		"a table's `column` of fetch times, or none (default: found by name)")
	addColumnFlag(cmd, &o.Columns)
	flags.StringVar(&o.DateOrder, "date-order", "", "the `order` of a table's dates like 03/04/2025: dmy or mdy")
	completeFlag(cmd, "date-order", []string{"dmy", "mdy"})
	flags.StringVar(&o.Quoting, "quoting", "", "the `style` of a TSV file that can be read both ways: standard or none")
	completeFlag(cmd, "quoting", []string{"standard", "none"})
	flags.StringVar(&o.Base, "base", "",
		"the `address` that the paths of a *.paths.gz listing or an index are relative to")
	flags.IntVar(&o.Limit, "limit", 0, "read only the first `N` files of each listing, folder or glob")
	flags.StringVar(&o.Subset, "subset", "",
		"of a listing such as cc-index-table.paths.gz, read only the folder subset=`NAME`")
	flags.BoolVar(&o.Skim, "skim", false, "skip the bodies of pages, and their checksums: for intact archives")
	flags.BoolVar(&o.KeepGoing, "keep-going", false, "make a problem, not a failure, of an input that cannot be read")
	flags.BoolVar(&f.settings.Overwrite, "overwrite", false,
		"replace the result in the output folder, once the new one is whole")
}

// addAuditFlags adds the flags of an audit's plan.
func (f *jobFlags) addAuditFlags(cmd *cobra.Command) {
	f.addRequestFlags(cmd, "each capture's own crawler", report.AtFetch, plan.MatchOrigin)
	flags, o := cmd.Flags(), &f.options
	flags.StringVar(&o.Sites, "sites", "",
		"keep to the sites of this `list` of hosts or URLs, with or without www.; @inputs for those that have captures")
	flags.StringSliceVar(&o.Crawler, "crawler", nil,
		"audit only the captures of the crawler or @set of this `name`; if the inputs show no client, "+
			"say that this crawler made them; repeatable")
	flags.StringArrayVar(&o.Addresses, "addresses", nil,
		"check a server's log against a crawler's addresses: `NAME=SOURCE`, where SOURCE is a file or web address "+
			"with the operator's JSON, or a prefix on each line; repeatable")
	flags.StringArrayVar(&o.Proxies, "proxies", nil,
		"the addresses of the site's own proxies, such as a CDN, in a `source` as for --addresses; repeatable")
	flags.StringVar(&o.Origin, "origin", "", "the `origin` of a log that names no host, such as https://example.com")
	flags.StringVar(&o.Scheme, "scheme", "",
		"the `scheme` of a log that names none: http or https (default: https, or http on port 80)")
	completeFlag(cmd, "scheme", []string{"http", "https"})
	flags.StringVar(&o.LogFormat, "log-format", "",
		"a log's `format`: a name, or the string of nginx's log_format or Apache's LogFormat (default: recognised)")
	completeFlag(cmd, "log-format", logformat.Names())
	flags.BoolVar(&o.Signals, "signals", true, "read opt-out statements from headers, HTML and robots.txt")
	flags.StringVar(&o.Format, "format", string(report.Parquet), "the tables' `format`: parquet or arrow")
	completeFlag(cmd, "format", []string{string(report.Parquet), string(report.Arrow)})
}

// addDecimalMarkFlag adds the flag that settles how a command's weights are read.
func (f *jobFlags) addDecimalMarkFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.options.DecimalMark, "decimal-mark", "",
		"the `sign` before the fraction in weights like 1.200: point or comma (default: as the other weights show)")
	completeFlag(cmd, "decimal-mark", []string{"point", "comma"})
}

// addProcessFlags adds the flags that never change a result.
func (f *jobFlags) addProcessFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.memory = defaultMemory
	addStoreFlags(cmd, &f.settings.Store)
	flags.IntVar(&f.settings.Workers, "workers", 0,
		"work on `N` things at once (default: the CPUs allowed to the process)")
	flags.Var(&f.memory, "memory",
		"sort within about this much memory, and on disk beyond it; the default grows with over 4 workers")
	flags.StringVar(&f.settings.TempDir, "temp-dir", "",
		"the `folder` for what is sorted on disk (default: the output folder)")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print no progress, notices or summary")
	flags.BoolVar(&f.json, "json", false, "print the summary as one JSON object")
}

func (f *jobFlags) request(cmd *cobra.Command, command string, inputs []string) plan.Request {
	f.options.Dialect = f.dialect.String()
	request := plan.Request{Command: command, Inputs: inputs, Options: f.options, Stdin: cmd.InOrStdin()}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Changed {
			request.UnsetFlags = append(request.UnsetFlags, flag.Name)
		}
	})
	return request
}

// start checks the process flags and applies them. The progress must be closed.
func (f *jobFlags) start(cmd *cobra.Command) (*progress, error) {
	s := &f.settings
	switch {
	case s.Out == "" || s.Out == "-":
		return nil, usage.Errorf("the output must be a folder or an s3:// prefix")
	case s.Workers < 0 || (s.Workers == 0 && cmd.Flags().Changed("workers")):
		return nil, usage.Errorf("--workers is %d; give 1 or more", s.Workers)
	case s.Workers == 0:
		s.Workers = runtime.GOMAXPROCS(0)
	}
	s.Memory = int64(f.memory)
	if !cmd.Flags().Changed("memory") {
		s.Memory = memoryFor(s.Workers, availableMemory)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(max(s.Memory, leastHeap))
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200) // Evaluating holds little and makes much garbage. The limit above still binds.
	}
	p := newProgress(cmd.ErrOrStderr(), f.quiet)
	s.Progress = p
	return p, nil
}
