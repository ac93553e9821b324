package plan

import (
	"maps"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
	"github.com/robotsaudit/robotsaudit/report"
)

// The roles of --column that are about a table of robots.txt files.
const (
	robotsSite   = "robots.site"
	robotsBody   = "robots.body"
	robotsTime   = "robots.time"
	robotsStatus = "robots.status"
)

// ColumnRoles are the roles that --column takes.
var ColumnRoles = slices.Concat(
	[]string{"url", "time"}, tablefile.ColumnRoles, []string{robotsSite, robotsBody, robotsTime, robotsStatus})

// normalizeColumns checks the roles, and moves those that have flags of their own to those flags' options.
func normalizeColumns(o *report.Options) error {
	own := map[string]*string{"url": &o.URLColumn, "time": &o.TimeColumn, robotsBody: &o.BodyColumn}
	o.Columns = maps.Clone(o.Columns)
	for _, role := range slices.Sorted(maps.Keys(o.Columns)) {
		if err := OneOf("the --column role", role, ColumnRoles...); err != nil {
			return err
		}
		option := own[role]
		if option == nil {
			continue
		}
		if *option != "" {
			return usage.Errorf("the column for %s is named twice; keep one", role)
		}
		*option = o.Columns[role]
		delete(o.Columns, role)
	}
	return nil
}
