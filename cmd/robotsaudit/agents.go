package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/robotsaudit/robotsaudit/internal/crawlers"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

func newAgentsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "agents [@SET]",
		Short: "List the built-in crawlers",
		Long: "List the built-in crawlers, with operator and purpose, and where their addresses are published.\n\n" +
			"--agent takes any product token, listed here or not, and these sets:\n" +
			strings.Join(crawlers.Sets(), ", ") + ".\n" +
			"--agent @FILE reads names from a file: one a line, or the User-agent lines of a robots.txt.",
		Example: `  robotsaudit agents
  robotsaudit agents @ai-training --json`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: crawlers.Sets(),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			list := crawlers.All()
			if len(args) == 1 {
				if list, err = crawlers.Members("@" + strings.TrimPrefix(args[0], "@")); err != nil {
					return usage.Wrap(err)
				}
			}
			if asJSON {
				return printCrawlersJSON(cmd.OutOrStdout(), list)
			}
			return printCrawlers(cmd.OutOrStdout(), list)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object per crawler")
	return cmd
}

func printCrawlers(w io.Writer, list []crawlers.Crawler) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TOKEN\tOPERATOR\tPURPOSE\tADDRESSES")
	for _, c := range list {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", c.Token, c.Operator, c.Purpose, cmp.Or(crawlers.AddressList(c.Token), "-"))
	}
	return table.Flush()
}

func printCrawlersJSON(w io.Writer, list []crawlers.Crawler) error {
	lines := plaintext.NewJSONEncoder(w)
	for _, c := range list {
		entry := struct {
			crawlers.Crawler
			Addresses string `json:"addresses,omitempty"`
		}{c, crawlers.AddressList(c.Token)}
		if err := lines.Encode(entry); err != nil {
			return err
		}
	}
	return nil
}
