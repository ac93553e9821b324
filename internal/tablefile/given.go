package tablefile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/logformat"
)

// This file gives roles to the columns that are stated rather than guessed: by a log's format, or by the user.

// ColumnRoles are the keys of Options.Columns. The URL and the time have options of their own.
var ColumnRoles = []string{
	"host", "path", "query", "status", "method", "user_agent", "client_ip", "forwarded_for", "referrer",
}

func indexOf(columns []column, name string) int {
	return slices.IndexFunc(columns, func(c column) bool { return c.name == name && c.form != unreadable })
}

// formatOf returns the format of log that has these columns, or nil.
func formatOf(columns []column) *logformat.Format {
	return logformat.OfColumns(func(key string) bool { return indexOf(columns, key) != absent })
}

// state gives a role to a column, or to none, and keeps any guess from changing that.
func (c *chooser) state(r role, column int) { c.chosen[r], c.isStated[r] = column, true }

// chooseLogFields gives each role the field of its name, in a log of text lines.
func (c *chooser) chooseLogFields(format *logformat.Format) {
	for r := range roleCount {
		c.state(r, absent)
	}
	for f := range logformat.FieldCount {
		if format.Has(f) {
			c.state(roleOf(logformat.Fields[f].Name), int(f))
		}
	}
	c.isLog = !format.ByCrawler
}

// chooseFormatKeys gives roles to the columns of a log that is a table in a known format.
func (c *chooser) chooseFormatKeys(given *logformat.Format) {
	firstOf := func(keys []string) int {
		for _, key := range keys {
			if i := indexOf(c.columns, key); i != absent {
				return i
			}
		}
		return absent
	}
	format := formatOf(c.columns)
	if given != nil && firstOf(given.Keys[logformat.Path]) != absent {
		format = given
	}
	if format == nil {
		return
	}
	for field, keys := range format.Keys {
		c.state(roleOf(logformat.Fields[field].Name), firstOf(keys))
	}
	c.isLog = true
}

// chooseStated gives roles to the columns that a log's format or the user names. The user has the last word.
func (c *chooser) chooseStated(opts Options) error {
	if log := logOf(c.source); log != nil {
		c.chooseLogFields(log.format)
		return nil
	}
	c.chooseFormatKeys(opts.logFormat)
	for _, name := range ColumnRoles {
		if column := opts.Columns[name]; column != "" {
			if err := c.chooseNamed(roleOf(name), column, "--column "+name); err != nil {
				return err
			}
			c.isLog = c.isLog || name == "path"
		}
	}
	if opts.URLColumn != "" {
		return c.chooseNamed(urlRole, opts.URLColumn, "--url-column")
	}
	return nil
}

// urlName returns the name that the user has given to the column of URLs or of paths, or "".
func (o Options) urlName() string { return cmp.Or(o.URLColumn, o.Columns["path"]) }

// namedColumns returns the names that the user has given to columns, leaving out numbers.
func (o Options) namedColumns() []string {
	names := slices.Concat([]string{o.URLColumn, o.TimeColumn, o.WeightColumn, o.IDColumn, o.siteColumn},
		o.MoreURLColumns, o.otherNames)
	for _, role := range slices.Sorted(maps.Keys(o.Columns)) {
		if slices.Contains(ColumnRoles, role) {
			names = append(names, o.Columns[role])
		}
	}
	return filter(names, func(name string) bool {
		_, err := strconv.Atoi(name)
		return name != "" && name != NoColumn && err != nil
	})
}

// lacks reports whether no column has a name that the user gave.
func lacks(columns []column, name string) bool {
	return !slices.ContainsFunc(columns, func(c column) bool { return fold(c.name) == fold(name) })
}

// seenColumns returns the columns that the first rows have.
func seenColumns(columns []column) []column {
	return filter(columns, func(c column) bool { return !c.isLate })
}

// prepared checks the options, and sets those that follow from them.
func (o Options) prepared() (_ Options, err error) {
	if _, ok := DateOrders[o.DateOrder]; !ok {
		return o, fmt.Errorf("--date-order is %s, but must be dmy or mdy", quote(o.DateOrder))
	}
	if o.LogFormat != "" {
		if o.logFormat, err = logformat.Find(o.LogFormat); err != nil {
			return o, fmt.Errorf("--log-format: %w", err)
		}
	}
	return o, nil
}
