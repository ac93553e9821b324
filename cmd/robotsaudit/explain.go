package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/robotsaudit/robotsaudit/internal/evidence/explain"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

type explainOptions struct {
	request explain.Request
	store   store.Config
	json    bool
}

func newExplainCommand() *cobra.Command {
	var options explainOptions
	cmd := &cobra.Command{
		Use:   "explain OUT URL",
		Short: "Show why one URL got its verdict",
		Long: `Show the evidence for one URL of a finished audit or filter: each capture's verdict in plain
words, the site's fetches of robots.txt, the deciding line, and where the records are.

If the archives are at hand, an independent parser re-reads those records and says
whether they confirm the audit. A URL that is not in the audit is judged hypothetically.

Exits 0 whatever the verdict or the confirmation.`,
		Example: `  robotsaudit explain audit https://example.com/private/a
  robotsaudit explain audit https://example.com/new --agent GPTBot --at 2025-03-14
  robotsaudit explain s3://bucket/audit https://example.com/a --archives crawl/ --json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 || args[0] == "" || strings.TrimSpace(args[1]) == "" {
				return usage.Errorf("give the output folder of a run or a filter, and one URL")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return options.run(cmd, args[0], args[1]) },
	}
	addAgentFlag(cmd, &options.request.Agents, "the audit's")
	cmd.Flags().StringVar(&options.request.At, "at", "",
		"`when` the robots.txt that judges is from: fetch, latest, last-good, ever or a time (default the audit's)")
	cmd.Flags().StringVar(&options.request.Match, "match", "",
		"`whose` robots.txt may judge a URL whose origin has none: origin, host or site (default the audit's)")
	addArchivesFlag(cmd, &options.request.Archives)
	cmd.Flags().IntVar(&options.request.Limit, "limit", 10, "explain at most this `number` of captures; 0 for all")
	cmd.Flags().BoolVar(&options.json, "json", false, "print one JSON object")
	addStoreFlags(cmd, &options.store)
	return cmd
}

func (o *explainOptions) run(cmd *cobra.Command, out, url string) (err error) {
	request := o.request
	request.Out, request.URL = out, url
	if _, isURL := weburl.Parse(out); isURL {
		return usage.Errorf("give the output folder first, and then the URL")
	}
	if request.Limit < 0 {
		return usage.Errorf("--limit is %d; give a number of captures, or 0 for all", request.Limit)
	}
	if err := checkArchivesFolder(request.Archives); err != nil {
		return err
	}
	if request.Agents, err = expandAgents(cmd, request.Agents); err != nil {
		return err
	}
	explanation, err := explain.Explain(cmd.Context(), newStoreClient(cmd, o.store), request)
	switch {
	case err != nil:
		return err
	case o.json:
		return explanation.WriteJSON(cmd.OutOrStdout())
	}
	return explanation.WriteText(cmd.OutOrStdout())
}
