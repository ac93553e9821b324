package tablefile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/logfield"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
)

// absent is the index of a column that the table does not have.
const absent = -1

// A chooser finds the column for each role.
//
// A flag always decides. Without one, the chooser goes by the usual names in names.go, and samples a column's first
// values only where the names are not enough, since for a remote file each sample is a request. If two columns are
// equally good it does not guess: the error lists them and names the flag. The other columns must lie at the top
// level or beside the URL, so that the date of a nested image is not taken for the date of its page.
type chooser struct {
	source     source
	columns    []column
	chosen     [roleCount]int
	moreURLs   []int           // the columns of Options.MoreURLColumns
	takesLists bool            // a column that is named for URLs may hold lists of them
	isStated   [roleCount]bool // the role is not to be guessed
	excluded   *regexp.Regexp  // the values of exclusionRole that no client asked for
	isLog      bool            // the table is a server's log, whose URLs are put together from several columns
	err        error           // the first failure to sample a column
}

func newChooser(src source) *chooser {
	c := &chooser{source: src, columns: src.columns()}
	for r := range c.chosen {
		c.chosen[r] = absent
	}
	return c
}

var errNoSuchColumn = errors.New("there is no column")

var errNoURLColumn = errors.New("no column has a usual name for URLs, or is full of them")

// chooseColumns returns a chooser that holds the index of each role's column, or absent.
func chooseColumns(src source, opts Options) (*chooser, error) {
	c := newChooser(src)
	c.takesLists = opts.IsCorpus
	err := c.chooseStated(opts)
	if err == nil {
		err = c.chooseURL(opts)
	}
	if err == nil && len(opts.MoreURLColumns) > 0 {
		err = c.chooseMoreURLs(opts.MoreURLColumns)
	}
	if err == nil {
		c.chooseIndexColumns()
		err = c.chooseTime(opts.TimeColumn)
	}
	if err == nil && opts.Requests {
		c.chooseRequestColumns()
		if c.lacksOrigin() && opts.Defaults.Origin == "" {
			err = logfield.ErrNoOrigin
		}
	}
	if !opts.Requests {
		c.dropRequestColumns()
	}
	if err == nil && opts.WeightColumn != "" {
		err = c.chooseNamed(weightRole, opts.WeightColumn, "--weight-column")
	}
	if err == nil && opts.IDColumn != "" {
		err = c.chooseNamed(idRole, opts.IDColumn, "--id-column")
	}
	// Text with no URLs counts as no table at all, because reports and manifests lie beside archives, and must not
	// fail a run.
	if _, isText := src.(*Text); isText && errors.Is(err, errNoURLColumn) {
		err = notTableError{err}
	}
	return c, cmp.Or(c.err, err)
}

// chooseWithoutURL chooses for a table that has no URLs, for the reason given. The weight and the ID are
// taken if it has them, since such a table is often of another kind than the rest of its corpus.
func chooseWithoutURL(src source, opts Options, reason error) (*chooser, error) {
	c := newChooser(src)
	hasWeight := opts.WeightColumn != "" && c.chooseNamed(weightRole, opts.WeightColumn, "") == nil
	hasID := opts.IDColumn != "" && c.chooseNamed(idRole, opts.IDColumn, "") == nil
	if hasWeight || hasID {
		return c, nil
	}
	c.chosen[anyRole] = slices.IndexFunc(c.columns, func(col column) bool { return col.form != unreadable })
	if c.chosen[anyRole] == absent {
		return c, reason
	}
	return c, nil
}

// chooseIndexColumns finds the status, the place in an archive and the time's precision, which have one name each.
func (c *chooser) chooseIndexColumns() {
	names := map[role]string{
		statusRole: statusName, fileRole: fileName, offsetRole: offsetName, lengthRole: lengthName,
		precisionRole: precisionName,
	}
	for r, name := range names {
		c.chooseFirst(r, c.besideURL(name))
	}
}

// chooseNamed gives a role to the column that the user named with flag. It tries the exact name, then the name
// without regard to case or punctuation, and then a number counted from 1.
func (c *chooser) chooseNamed(r role, name, flag string) error {
	found := c.where(func(col column) bool { return col.name == name })
	if len(found) == 0 {
		found = c.where(func(col column) bool { return fold(col.name) == fold(name) })
	}
	if n, err := strconv.Atoi(name); err == nil && len(found) == 0 && n >= 1 && n <= len(c.columns) {
		found = []int{n - 1}
	}
	switch {
	case len(found) == 0:
		return fmt.Errorf("%s: %w %s; the columns are %s", flag, errNoSuchColumn, quote(name), listNames(c.columns))
	case len(found) > 1:
		return fmt.Errorf("%s: columns %d and %d are both called %s; give the number of one",
			flag, found[0]+1, found[1]+1, quote(name))
	case c.columns[found[0]].form == unreadable && (!c.columns[found[0]].isList || !c.takesLists || r != urlRole):
		return fmt.Errorf("%s: column %s does not hold one text, number or time in each row", flag, quote(name))
	}
	c.state(r, found[0])
	return nil
}

// where returns the indexes of the columns that pass a test.
func (c *chooser) where(test func(column) bool) (found []int) {
	for i, col := range c.columns {
		if test(col) {
			found = append(found, i)
		}
	}
	return found
}

// compareDepth puts the less nested of two columns first.
func (c *chooser) compareDepth(a, b int) int {
	return strings.Count(c.columns[a].name, ".") - strings.Count(c.columns[b].name, ".")
}

// filter returns a new slice of the elements that pass a test.
func filter[T any](list []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(element T) bool { return !test(element) })
}

// values returns those of a column's first values that are not null.
func (c *chooser) values(column int) []string {
	values, err := c.source.sample(column)
	c.err = cmp.Or(c.err, err)
	return filter(values, func(value string) bool { return !timetext.IsNull(strings.TrimSpace(value)) })
}

// holding returns the columns in which more than the given share of values pass a test. With a share of 0, one
// value is enough.
func (c *chooser) holding(columns []int, share float64, test func(string) bool) []int {
	return filter(columns, func(i int) bool {
		values := c.values(i)
		return float64(len(filter(values, test))) > share*float64(len(values))
	})
}

// chooseOnly gives a role to the only candidate, if there is one. Several candidates are an error.
func (c *chooser) chooseOnly(r role, candidates []int, what, flag string) error {
	if len(candidates) > 1 {
		var likely []column
		for _, i := range candidates {
			likely = append(likely, c.columns[i])
		}
		return fmt.Errorf("more than one column could be the %s: %s; name one with %s", what, listNames(likely), flag)
	}
	if len(candidates) == 1 {
		c.chosen[r] = candidates[0]
	}
	return nil
}

func (c *chooser) chooseURL(opts Options) error {
	c.chooseLogURL(opts)
	if c.chosen[urlRole] != absent {
		return nil
	}
	candidates := c.urlCandidates()
	if c.seemsUnknownLog(candidates) {
		return notTableError{errors.New("it seems to be a log of an unknown format; give that with --log-format, " +
			"or name a column with --column path=NAME or --url-column")}
	}
	if len(candidates) == 0 {
		flags := "--url-column"
		if !opts.IsCorpus {
			flags += ", or for a log with --column path=NAME or --log-format"
		}
		return fmt.Errorf("%w; the columns are %s; name one with %s", errNoURLColumn, listNames(c.columns), flags)
	}
	return c.chooseOnly(urlRole, candidates, "URL", "--url-column")
}

// urlCandidates returns the columns that could be the URL, by the first of these rules that gives any:
//
//  1. The only column with a usual name, if that name is "url" or "uri". This needs no sample.
//  2. The least nested of the columns that have a usual name and hold some URL. A nested column describes only a
//     part of the row. "url" is not preferred to "link", since either may be the page and the other its target.
//  3. The first column named "url" or "uri", whatever it holds.
//  4. In a corpus, the typed lists that have a usual name.
//  5. The text columns of any name that hold mostly URLs.
//  6. The first column with a usual name and no values. An "address" that has values but no URL holds streets.
//
// A column for a referrer, a redirect or a parent is never a candidate.
func (c *chooser) urlCandidates() []int {
	usual := c.where(func(col column) bool {
		return col.hasName(urlNames...) && col.form != unreadable && !c.isOtherURL(col)
	})
	certain := filter(usual, func(i int) bool { return c.columns[i].hasName("url", "uri") })
	if len(usual) == 1 && len(certain) == 1 {
		return usual
	}
	if found := c.holding(usual, 0, isURL); len(found) > 0 {
		top := slices.MinFunc(found, c.compareDepth)
		return filter(found, func(i int) bool { return c.compareDepth(i, top) == 0 })
	}
	if len(certain) > 0 {
		return certain[:1]
	}
	lists := c.where(func(col column) bool { return col.isList && col.hasName(urlNames...) && !c.isOtherURL(col) })
	if c.takesLists && len(lists) > 0 {
		return lists
	}
	texts := c.where(func(col column) bool { return col.form == text && !c.isOtherURL(col) })
	if found := c.holding(texts, mostly, isURL); len(found) > 0 {
		return found
	}
	empty := filter(usual, func(i int) bool { return len(c.values(i)) == 0 })
	return empty[:min(1, len(empty))]
}

// mostly is the share of its values that a column must exceed to count as a column of such values.
const mostly = 0.5

// besideURL finds the columns with one of the names that lie at the top level, or in a structure that holds the URL.
func (c *chooser) besideURL(names ...string) []int {
	url := c.columns[c.chosen[urlRole]].name
	return c.where(func(col column) bool {
		parent, ok := parentOf(col.name, names...)
		return ok && strings.HasPrefix(url, parent) && col.form != unreadable
	})
}

// roleNames returns the name of each role that says something of a request, for this table.
func (c *chooser) roleNames() [roleCount]string {
	names := roleNames
	names[requestIDRole], names[levelRole] = "", ""
	if c.isLog {
		names[urlRole] = "path"
	}
	return names
}

// names returns the name of each chosen column, under the name of its role.
func (c *chooser) names() map[string]string {
	names := map[string]string{}
	for r, roleName := range c.roleNames() {
		if roleName != "" && c.chosen[r] != absent {
			names[roleName] = c.columns[c.chosen[r]].name
		}
	}
	for _, column := range c.moreURLs {
		names["url"] += ", " + c.columns[column].name
	}
	return names
}
