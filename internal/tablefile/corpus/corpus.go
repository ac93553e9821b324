package corpus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
)

// agentsColumn is the column that removed rows gain.
const agentsColumn = "disallowed_agents"

// checkedRows is how many rows Check reads.
const checkedRows = 1000

// Options say how to read a table.
type Options struct {
	tablefile.Options
	Name string // is for errors
	// Begin, if set, is told before Split's first row what IDColumn holds.
	Begin func(tablefile.IDKind)
}

// A Description is what Check finds of a table.
type Description struct {
	// Extension is the usual one of such a file: ".parquet", ".jsonl.gz".
	Extension string
	// LacksURLs says why no column holds URLs, if none does. Every row then has an empty one.
	LacksURLs error
}

// Check finds out from the start of a table whether Split can work on it.
func Check(src io.Reader, opts Options) (Description, error) {
	table, err := open(src, opts)
	for i := 0; i < checkedRows && err == nil; i++ {
		_, err = nextRow(table)
	}
	if err != nil && err != io.EOF { //nolint:errorlint // A wrapped EOF means a cut file.
		return Description{}, fmt.Errorf("%s: %w", opts.Name, err)
	}
	found := Description{Extension: ".parquet", LacksURLs: table.LacksURLs()}
	if table.Samples() != nil {
		found.Extension = ".tar"
	} else if text := table.Text(); text != nil {
		found.Extension = text.Extension()
	} else if table.Format() == tablefile.Arrow {
		found.Extension = ".arrow"
	}
	return found, nil
}

// A Decide says whether to remove a row, and for which agents it is disallowed.
type Decide func(row *tablefile.Row) (remove bool, disallowedAgents []string, err error)

// Split copies each row of src to kept or to removed. It calls decide once for each row that
// ingest reads from src, in the same order. A row's weight is 0 for null, or with no weight column.
// Either output may be nil, and if both are, only the columns that decide is given are read.
// A table that has lost rows to damage is an error, and after any error the outputs are incomplete.
func Split(ctx context.Context, src io.Reader, kept, removed io.Writer, opts Options, decide Decide) error {
	copiesNothing := kept == nil && removed == nil
	kept, removed = cmp.Or(kept, io.Discard), cmp.Or(removed, io.Discard)
	table, err := open(src, opts)
	if err == nil && opts.Begin != nil {
		opts.Begin(table.IDKind())
	}
	if err == nil {
		rows := &decider{ctx: ctx, table: table, decide: decide}
		switch format := table.Format(); {
		case copiesNothing:
			err = rows.each(nil)
		case table.Samples() != nil:
			err = splitSamples(rows, src, kept, removed, opts.Limits)
		case format == tablefile.Parquet:
			err = splitParquet(rows, table.Parquet(), kept, removed)
		case format == tablefile.Arrow:
			err = splitArrow(rows, func() (*tablefile.Reader, error) { return reopen(src, opts) }, kept, removed)
		default:
			err = splitText(rows, table.Text(), kept, removed)
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", opts.Name, err)
	}
	return nil
}

func open(src io.Reader, opts Options) (*tablefile.Reader, error) {
	opts.IsCorpus = true
	table, err := tablefile.NewReader(src, opts.Options)
	if err != nil {
		return nil, err
	}
	switch table.Format() {
	case tablefile.Parquet, tablefile.Arrow, tablefile.JSONLines, tablefile.Delimited, tablefile.List:
		return table, nil
	}
	return nil, errors.New("filter takes WARC, WebDataset, Parquet, Arrow, JSON Lines, CSV, TSV and lists of URLs; " +
		"convert this table to one of those, or audit it with run")
}

// reopen opens the table for a second pass.
func reopen(src io.Reader, opts Options) (*tablefile.Reader, error) {
	if err := rewind(src); err != nil {
		return nil, err
	}
	return open(src, opts)
}

func rewind(src io.Reader) error {
	file, ok := src.(io.Seeker)
	if !ok {
		return errors.New("it must be read twice, so it cannot come from a stream; save it, and name the file")
	}
	_, err := file.Seek(0, io.SeekStart)
	return err
}

// nextRow passes over the faults of single rows, which are copied as they are.
func nextRow(table *tablefile.Reader) (*tablefile.Row, error) {
	for {
		row, err := table.Next()
		fault, isFault := errors.AsType[*problem.Fault](err)
		if !isFault {
			return row, err
		}
		if fault.Code == problem.BadTableData {
			return nil, fmt.Errorf("%w; a damaged table cannot be filtered, so replace or repair it", fault)
		}
	}
}

// A decider pairs each row of a table with its decision.
type decider struct {
	ctx    context.Context
	table  *tablefile.Reader
	decide Decide
}

// next returns io.EOF after the last row.
func (d *decider) next() (remove bool, agents []string, err error) {
	if err := d.ctx.Err(); err != nil {
		return false, nil, err
	}
	row, err := nextRow(d.table)
	if err != nil {
		return false, nil, err
	}
	remove, agents, err = d.decide(row)
	if err != nil {
		// It is wrapped so that even an io.EOF of decide's is not taken for the table's end.
		return false, nil, fmt.Errorf("deciding on a row: %w", err)
	}
	return remove, agents, nil
}

// each decides the remaining rows, and gives each decision to visit unless that is nil.
func (d *decider) each(visit func(remove bool, agents []string) error) error {
	for {
		remove, agents, err := d.next()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is a failure.
			return nil
		}
		if err == nil && visit != nil {
			err = visit(remove, agents)
		}
		if err != nil {
			return err
		}
	}
}
