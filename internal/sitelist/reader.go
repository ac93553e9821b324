package sitelist

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// Columns says which columns to read besides the site. Each is named as the user gave it, or is empty.
type Columns struct {
	// Rank asks for the list's column of ranks, if it has one.
	Rank bool
	// Weight is a column of numbers, from --weight-column.
	Weight string
	// Labels are columns of any values, from --by.
	Labels []string
	// DecimalMark and Quoting are the values of their flags.
	DecimalMark, Quoting string
}

// A Row is one entry of a list. A list may name a site in several rows.
type Row struct {
	Site   string // is what weburl.Origin.Site returns
	Rank   int64  // is from the column of ranks, where a null is 0, or else is the row's number, from 1
	Weight float64
	Labels []string // in step with those of the Columns
}

// A Reader reads the rows of a list in order. Its memory does not depend on the list's length.
type Reader struct {
	// Skipped counts the rows so far that name no host, such as a line of totals, and FirstSkipped describes the first.
	Skipped      int64
	FirstSkipped string

	table         *tablefile.SiteTable
	rank, weight  tablefile.Field
	labels        []tablefile.Field
	reversed      bool
	more          []weburl.URL // the other sites of the current row
	rows          int64
	firstNegative string // the first site with a negative weight
}

// NewReader opens the list in r. A zip or Parquet needs r to be an io.ReaderAt and io.Seeker as well.
func NewReader(r io.Reader, columns Columns) (*Reader, error) {
	r, err := unzip(r)
	if err != nil {
		return nil, err
	}
	table, err := tablefile.OpenSiteTable(r, columns.DecimalMark, columns.Quoting)
	if err == tablefile.ErrNotTable { //nolint:errorlint // an error that wraps it gives a cause of its own
		return nil, errors.New("it is not a list of sites; write a host or a URL on each line, " +
			"or in a column of a table")
	}
	if err != nil {
		return nil, err
	}
	list := &Reader{table: table, rank: tablefile.NoField, reversed: table.HasReversedSites()}
	if columns.Rank {
		list.rank = table.PickRank()
	}
	if list.weight, err = list.pick(columns.Weight, "--weight-column"); err != nil {
		return nil, err
	}
	for _, name := range columns.Labels {
		label, err := table.PickNamed(name, "--by")
		if err != nil {
			return nil, err
		}
		list.labels = append(list.labels, label)
	}
	return list, table.Start(0, 0)
}

func (r *Reader) pick(name, flag string) (tablefile.Field, error) {
	if name == "" {
		return tablefile.NoField, nil
	}
	return r.table.PickNamed(name, flag)
}

// Next returns the next row, or io.EOF. Any error is final: a list that has lost a row would give wrong denominators.
func (r *Reader) Next() (Row, error) {
	for len(r.more) == 0 {
		err := r.table.Next()
		if fault, ok := errors.AsType[*problem.Fault](err); ok && !fault.Lost {
			continue // The row comes next, and is checked like any other.
		}
		if err != nil {
			return Row{}, err
		}
		text := r.table.Text(tablefile.SiteField)
		if sites := tablefile.SitesIn(r.inOrder(text)); len(sites) > 0 {
			r.more = sites[1:]
			return r.row(sites[0].Site())
		}
		r.skip(text)
	}
	row, err := r.row(r.more[0].Site())
	row.Weight, r.more = 0, r.more[1:] // The first site of the cell has had its weight.
	return row, err
}

// inOrder turns "com.example" round, in a list that writes hosts so.
func (r *Reader) inOrder(host string) string {
	if !r.reversed {
		return host
	}
	labels := strings.Split(strings.TrimSpace(host), ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".")
}

func (r *Reader) skip(text string) {
	if r.Skipped == 0 {
		r.FirstSkipped = fmt.Sprintf("%s: %.60q", r.table.Place(), text)
	}
	r.Skipped++
}

func (r *Reader) row(site string) (Row, error) {
	r.rows++
	row := Row{Site: site, Rank: r.rows}
	for _, label := range r.labels {
		row.Labels = append(row.Labels, strings.TrimSpace(r.table.Text(label)))
	}
	if r.rank != tablefile.NoField {
		rank, err := r.table.Number(r.rank)
		if err != nil {
			return Row{}, err
		}
		row.Rank = int64(rank)
	}
	var err error
	row.Weight, err = r.table.Number(r.weight)
	if row.Weight < 0 && r.firstNegative == "" {
		r.firstNegative = site
	}
	return row, err
}

// Warning says what was doubtful about the weights read so far, or is "".
func (r *Reader) Warning() string {
	if r.firstNegative == "" {
		return ""
	}
	return "the weight of " + r.firstNegative + " is negative, so shares by weight may be wrong"
}

// Each calls visit for each remaining row, until either fails.
func (r *Reader) Each(visit func(Row) error) error {
	for {
		row, err := r.Next()
		if err == io.EOF { //nolint:errorlint // an error that wraps it is no clean end
			return nil
		}
		if err == nil {
			err = visit(row)
		}
		if err != nil {
			return err
		}
	}
}
