package main

import (
	"github.com/spf13/cobra"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/render"
)

func newRunCommand(f *jobFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run INPUT... -o OUT",
		Short: "Audit archives, logs or tables of URLs",
		Long: `Judge every captured URL against the robots.txt in force when it was fetched, and
write tables and a report to OUT.

An INPUT holds web archives, logs or tables of URLs. It is a file, a folder,
a glob, - for stdin, an http(s):// or s3:// address, or a Common Crawl
*.paths.gz listing. With --robots and no INPUT, the run is a study of those
robots.txt files alone. The same command resumes an unfinished OUT.

Exit codes: 0 done, 1 failed, 2 wrong usage, 3 done but records were lost,
4 done and a --fail-on flag or --max-unknown found what it looks for.`,
		Example: `  # Did this crawl obey robots.txt?
  robotsaudit run crawl/ -o audit

  # Who ignores my robots.txt?
  robotsaudit run access.log --origin https://example.com \
      --robots https://example.com@2025-01-01=robots.txt \
      --addresses GPTBot=https://openai.com/gptbot.json -o visitors

  # Which sites block which AI crawlers?
  robotsaudit run robotstxt.paths.gz --base https://data.commoncrawl.org/ --limit 10 \
      --agent CCBot,@ai-training -o study

  # Judge a table of URLs by the robots.txt files of that study
  robotsaudit run urls.parquet --robots study --agent GPTBot --at latest -o judged

  # On a cluster
  robotsaudit run /data/crawl -o /data/audit --engine slurm -- --cpus-per-task=4 --mem=4G`,
		RunE: f.runJob,
	}
	f.addAuditFlags(cmd)
	f.addProcessFlags(cmd)
	f.addEngineFlags(cmd)
	cmd.Flags().BoolVar(&f.failOnDisallowed, "fail-on-disallowed", false,
		"exit with 4 if a URL is disallowed for the audited agent, or no page could be judged")
	cmd.Flags().Var(&f.maxUnknown, "max-unknown",
		"exit with 4 if more pages than this have no verdict: a share like 5%, or a number")
	cmd.Flags().BoolVar(&f.failOnUnknown, "fail-on-unknown", false,
		"exit with 4 if a URL could not be judged, or there is none")
	return cmd
}

func (f *jobFlags) printAudit(cmd *cobra.Command, text []byte) error {
	summary, err := decodeSummary[render.Summary](text)
	if err != nil {
		return err
	}
	summary.Out = f.settings.Out
	if err := f.print(cmd, summary, summary.Complete); err != nil {
		return err
	}
	if f.failOnDisallowed && summary.Disallowed > 0 {
		return exitFound
	}
	pages, unknown := summary.Pages(), summary.Unknown
	judgedNone := pages > 0 && unknown == pages
	if f.failOnDisallowed && judgedNone || f.maxUnknown.isExceededBy(unknown, pages) ||
		f.failOnUnknown && (unknown > 0 || summary.Captures == 0) {
		warn(cmd, "the gate failed: no verdict for %s of %s",
			plaintext.Number(unknown), plaintext.Count(pages, "page"))
		return exitFound
	}
	return nil
}
