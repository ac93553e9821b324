// Command robotsaudit judges the URLs of a crawl against the robots.txt that was
// in force when each was fetched.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/robotsaudit/robotsaudit/internal/version"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(execute(ctx, newRootCommand()))
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "robotsaudit",
		Short: "Judge every URL of a crawl against the robots.txt in force when it was fetched",
		Example: `  robotsaudit run crawl/ -o audit
  robotsaudit explain audit https://example.com/private/a
  robotsaudit check robots.txt /private/a --agent GPTBot`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.EnableCommandSorting = false
	root.AddCommand(
		newRunCommand(new(jobFlags)),
		newExplainCommand(),
		newExportCommand(),
		newVerifyCommand(),
		newTrendCommand(new(jobFlags)),
		newFilterCommand(new(jobFlags)),
		newCheckCommand(),
		newLintCommand(),
		newAgentsCommand(),
		newPlanCommand(),
		newTaskCommand(),
	)
	for _, cmd := range root.Commands() {
		cmd.SetUsageFunc(writeUsage) // Its own subcommands inherit this.
	}
	return root
}
