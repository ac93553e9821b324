package main

import (
	"github.com/spf13/cobra"

	"github.com/robotsaudit/robotsaudit/internal/evidence/bundle"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/store"
)

func newExportCommand() *cobra.Command {
	var request bundle.Request
	var config store.Config
	cmd := &cobra.Command{
		Use:   "export OUT -o FILE.wacz",
		Short: "Pack findings and their records into a bundle that others can verify",
		Long: `Pack the disallowed captures of a finished audit into one WACZ, with their requests, every
fetch of their sites' robots.txt, a list and a report. With --site or --url, it packs all
the captures of those instead, whatever their verdicts.

Cookies and credentials are masked, and the lines of a log that may be people's are only counted.
The archives must be at hand. The bundle is verified before it is written.`,
		Example: `  robotsaudit export audit -o findings.wacz
  robotsaudit export audit -o gptbot.wacz --crawler GPTBot
  robotsaudit export audit -o example.wacz --site example.com --archives crawl/`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return usage.Errorf("give the output folder of a run")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			request.Out = args[0]
			if err := checkArchivesFolder(request.Archives); err != nil {
				return err
			}
			if request.Crawlers, err = expandAgents(cmd, request.Crawlers); err != nil {
				return err
			}
			outcome, err := bundle.Export(cmd.Context(), newStoreClient(cmd, config), request)
			if err != nil {
				return err
			}
			return outcome.WriteSummary(cmd.OutOrStdout(), store.Redact(request.File))
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&request.File, "output", "o", "",
		"the bundle to write: a local or s3:// `file` that ends in .wacz")
	flags.StringArrayVar(&request.Sites, "site", nil,
		"pack all the captures of this `site`, a host or an origin; repeatable")
	flags.StringArrayVar(&request.URLs, "url", nil, "pack all the captures of this `URL`; repeatable")
	flags.StringArrayVar(&request.Crawlers, "crawler", nil,
		"keep to the captures that the crawler with this `token`, or those of an @set, made; repeatable")
	flags.BoolVar(&request.KeepSecrets, "keep-secrets", false,
		"leave cookies and credentials in the records, which are otherwise masked")
	addArchivesFlag(cmd, &request.Archives)
	addStoreFlags(cmd, &config)
	_ = cmd.MarkFlagRequired("output") // It fails only for a flag that does not exist.
	return cmd
}
