package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
)

func addColumnFlag(cmd *cobra.Command, columns *map[string]string) {
	cmd.Flags().Var((*columnNames)(columns), "column", "as `ROLE=NAME`, a column that was not found or was found "+
		"wrongly; repeatable. The roles are "+strings.Join(plan.ColumnRoles, ", "))
}

// columnNames is the value of --column. pflag's own maps would split a name at its commas, and keep the last of two.
type columnNames map[string]string

func (c *columnNames) Type() string   { return "pair" }
func (c *columnNames) String() string { return "" }

func (c *columnNames) Set(text string) error {
	role, name, _ := strings.Cut(text, "=")
	role = strings.ReplaceAll(strings.ToLower(role), "-", "_")
	switch {
	case name == "":
		return errors.New("write it like user_agent=ua")
	case (*c)[role] != "":
		return fmt.Errorf("the column for %s is named twice; keep one", role)
	case *c == nil:
		*c = columnNames{}
	}
	(*c)[role] = name
	return nil
}
