package tablefile

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
)

// A SiteTable reads any columns of a table whose rows each name a site, as a URL or as a bare host. Lists of sites
// and tables of robots.txt files are such tables. The caller first picks its columns, then calls Start, and then
// calls Next for each row.
type SiteTable struct {
	reader  *Reader
	chooser *chooser
	picked  []int           // the source's column for each Field
	vectors []*vector       // for each Field
	numbers []*numberColumn // for each Field, once Number has read it
}

// A Field is a column that was picked for reading.
type Field int

const (
	// SiteField is the column of sites, which is always read.
	SiteField Field = 0
	// NoField is a column that the table lacks. Its values are all null.
	NoField Field = -1
)

// OpenSiteTable opens the list in r, as NewReader does, and finds its column of sites.
func OpenSiteTable(r io.Reader, decimalMark, quoting string) (*SiteTable, error) {
	return openSiteTable(r, Options{DecimalMark: decimalMark, Quoting: quoting})
}

func openSiteTable(r io.Reader, opts Options) (*SiteTable, error) {
	opts.bySite = true
	in, err := newInput(r)
	if err != nil {
		return nil, err
	}
	reader := &Reader{in: in}
	if err := reader.openSource(opts); err != nil {
		return nil, in.rootCause(err)
	}
	t := &SiteTable{reader: reader, chooser: newChooser(reader.source)}
	site, err := t.findSites()
	if err := cmp.Or(t.chooser.err, err); err != nil {
		return nil, in.rootCause(err)
	}
	t.chooser.chosen[urlRole] = site
	t.pick(site)
	for key := range t.chooser.columns {
		if err := reader.checkLateKey(t.chooser, key); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// findSites prefers a column with a usual name that holds sites, then the first of any name that holds mostly sites,
// and then one with a usual name and no values. It samples no column that it need not.
func (t *SiteTable) findSites() (int, error) {
	c := t.chooser
	if name := t.reader.opened.siteColumn; name != "" {
		err := c.chooseNamed(urlRole, name, "--column robots.site")
		return c.chosen[urlRole], err
	}
	usual := t.named(siteNames)
	if len(usual) > 0 && c.columns[usual[0]].name == "url" && t.reader.format == Parquet {
		return usual[0], nil
	}
	for _, i := range usual {
		if len(c.holding([]int{i}, 0, namesSite)) > 0 {
			return i, nil
		}
	}
	found := c.holding(c.where(func(col column) bool { return col.form == text }), mostly, namesSite)
	found = append(found, filter(usual, func(i int) bool { return len(c.values(i)) == 0 })...)
	if len(found) == 0 {
		return absent, notTableError{fmt.Errorf("no column holds hosts or URLs; the columns are %s", t.ColumnNames())}
	}
	return found[0], nil
}

// named returns the readable columns that have one of the names: the least nested first, then in the names' order.
func (t *SiteTable) named(names []string) []int {
	found := t.chooser.named(names...)
	slices.SortStableFunc(found, t.chooser.compareDepth)
	return found
}

func (t *SiteTable) pick(column int) Field {
	if !slices.Contains(t.picked, column) {
		t.picked = append(t.picked, column)
	}
	return Field(slices.Index(t.picked, column))
}

// ColumnNames lists the columns for a message.
func (t *SiteTable) ColumnNames() string { return listNames(t.chooser.columns) }

// Pick picks the column that has the earliest of the names, or returns NoField.
func (t *SiteTable) Pick(names ...string) Field {
	if found := t.named(names); len(found) > 0 {
		return t.pick(found[0])
	}
	return NoField
}

// PickNamed picks the column that the user named or numbered with a flag.
func (t *SiteTable) PickNamed(name, flag string) (Field, error) {
	if err := t.chooser.chooseNamed(weightRole, name, flag); err != nil {
		return NoField, err
	}
	return t.pick(t.chooser.chosen[weightRole]), nil
}

// HasReversedSites reports whether the hosts are written as "com.example".
func (t *SiteTable) HasReversedSites() bool {
	return t.chooser.columns[t.picked[SiteField]].hasName(reversedSiteNames...)
}

// PickRank picks the column named "rank". In a table with no header, it picks a first column of rising whole numbers.
func (t *SiteTable) PickRank() Field {
	table := t.reader.Text()
	if table == nil || !table.headerless {
		return t.Pick("rank", "global_rank", "tranco_rank", "harmonicc_pos")
	}
	previous := 0
	for _, value := range table.samples[0] {
		rank, err := strconv.Atoi(value)
		if err != nil || rank < previous {
			return NoField
		}
		previous = rank
	}
	return t.pick(0)
}

// Start begins to read the rows that start in a range of bytes, as Options.From and Options.To describe.
func (t *SiteTable) Start(from, to int64) (err error) {
	if to <= 0 {
		to = math.MaxInt64
	}
	t.numbers = make([]*numberColumn, len(t.picked))
	t.vectors, err = t.reader.source.start(t.picked, from, to)
	return t.reader.in.rootCause(err)
}

// Next moves to the next row. It may be called again after a *problem.Fault, and the row that a fault is about, if
// any, then comes next. Any other error, io.EOF included, is final.
func (t *SiteTable) Next() error { return t.reader.advance() }

// Span returns the range of bytes that was read, once Next has returned io.EOF.
func (t *SiteTable) Span() (start, end int64) { return t.reader.Span() }

// Place names the current row: "line 7".
func (t *SiteTable) Place() string { return t.reader.source.place(t.reader.index - 1).String() }

// Text returns a value of the current row as a CSV file would have it. A null is "".
func (t *SiteTable) Text(f Field) string {
	if f == NoField {
		return ""
	}
	v, i := t.vectors[f], t.reader.index-1
	if v.form == float && math.IsNaN(v.floats[i]) {
		return ""
	}
	return v.text(i)
}

// IsNull reports whether a value of the current row is missing, or is how some tool writes a missing value.
func (t *SiteTable) IsNull(f Field) bool { return timetext.IsNull(strings.TrimSpace(t.Text(f))) }

// Number returns a value of the current row as a number, with 0 for one that is missing. Its separators are
// inferred from the whole column.
func (t *SiteTable) Number(f Field) (float64, error) {
	if f == NoField {
		return 0, nil
	}
	if t.numbers[f] == nil {
		t.numbers[f] = &numberColumn{index: t.picked[f], values: t.vectors[f]}
	}
	return t.reader.numberAt(t.numbers[f], t.reader.index-1)
}

// Count returns a value of the current row that is a whole number from 0 up, or else -1.
func (t *SiteTable) Count(f Field) int64 {
	if f == NoField {
		return -1
	}
	return t.vectors[f].count(t.reader.index - 1)
}
