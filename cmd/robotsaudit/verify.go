package main

import (
	"github.com/spf13/cobra"

	"github.com/robotsaudit/robotsaudit/internal/evidence/bundle"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/store"
)

func newVerifyCommand() *cobra.Command {
	var config store.Config
	cmd := &cobra.Command{
		Use:   "verify BUNDLE",
		Short: "Check a bundle that export wrote",
		Long: `Check every hash of a bundle and every digest that its records state, read the records
with the independent reader, judge each finding again, and make the report and the index again.
It needs only the bundle, which may be unzipped.

Exit codes: 0 all holds, 1 failed, 2 wrong usage, 4 something differs.`,
		Example: `  robotsaudit verify findings.wacz`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return usage.Errorf("give one bundle")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			outcome, err := bundle.Verify(cmd.Context(), newStoreClient(cmd, config), args[0])
			if err != nil {
				return err
			}
			if err := outcome.WriteText(cmd.OutOrStdout(), store.Redact(args[0])); err != nil {
				return err
			}
			if outcome.DifferenceCount > 0 {
				return exitFound
			}
			return nil
		},
	}
	addStoreFlags(cmd, &config)
	return cmd
}
