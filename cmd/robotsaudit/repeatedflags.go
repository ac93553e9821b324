package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
)

// A singleValue counts how often a flag for one value is given. Of two, pflag would quietly keep the last.
type singleValue struct {
	pflag.Value
	given int
}

func (v *singleValue) Set(text string) error {
	v.given++
	return v.Value.Set(text)
}

// countSingleValues prepares a command, and those below it, for refuseRepeatedFlags.
func countSingleValues(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		_, isList := flag.Value.(pflag.SliceValue)
		if !isList && flag.NoOptDefVal == "" && !strings.Contains(flag.Usage, "repeatable") {
			flag.Value = &singleValue{Value: flag.Value}
		}
	})
	for _, below := range cmd.Commands() {
		countSingleValues(below)
	}
}

func refuseRepeatedFlags(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if v, ok := flag.Value.(*singleValue); ok && v.given > 1 {
			err = usage.Errorf("--%s takes one value, and is given %d times; keep one", flag.Name, v.given)
		}
	})
	return err
}
