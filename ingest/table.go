package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
)

// detectTable tells from the start of r whether it is a Table, an Index or a Log.
func detectTable(r io.Reader, opts Options) (Kind, error) {
	format, err := tablefile.Detect(r, opts.table())
	switch {
	case err != nil:
		return 0, tableError(err)
	case format == tablefile.CDX || format == tablefile.CDXJ:
		return Index, nil
	case format == tablefile.Log:
		return Log, nil
	}
	return Table, nil
}

// tableError turns tablefile's ErrNotTable into ErrNotInput, keeping any advice.
func tableError(err error) error {
	switch {
	case !errors.Is(err, tablefile.ErrNotTable):
		return err
	case err.Error() == tablefile.ErrNotTable.Error():
		return ErrNotInput
	}
	return fmt.Errorf("%w: %w", ErrNotInput, err)
}

// A tableReader gives a Listed capture for each row of a URL table, or line of a log.
type tableReader struct {
	table    *tablefile.Reader
	opts     Options
	counts   *Counts
	capture  Capture
	moreURLs []string // of the current row, which have yet to give their captures
}

func newTableReader(r io.Reader, opts Options, counts *Counts) (*tableReader, error) {
	table, err := tablefile.NewReader(r, opts.table())
	if err != nil {
		return nil, tableError(err)
	}
	counts.Columns = table.Columns()
	return &tableReader{table: table, opts: opts, counts: counts}, nil
}

func (t *tableReader) next() (*Capture, error) {
	if len(t.moreURLs) > 0 {
		t.capture.URL, t.capture.SameRow, t.moreURLs = t.moreURLs[0], true, t.moreURLs[1:]
		return &t.capture, nil
	}
	for {
		row, err := t.table.Next()
		if err != nil {
			if fault, ok := errors.AsType[*problem.Fault](err); ok {
				err = newDamage(t.opts.Name, *fault)
			}
			return nil, err
		}
		t.counts.Records++
		switch {
		case row.NoRequest && !t.opts.EveryRow:
			t.counts.NoRequest++
		case t.table.IsCrawlerLog() && !isWebTarget([]byte(row.URL)):
			t.counts.OtherTargets++
		default:
			return t.captureOf(row), nil
		}
	}
}

func (t *tableReader) captureOf(row *tablefile.Row) *Capture {
	c := &t.capture
	c.SameRow, t.moreURLs = false, row.MoreURLs
	c.Type, c.URL, c.Status, c.ContentType = Listed, row.URL, row.Status, row.ContentType
	c.Time, c.TimePrecision, c.BadTime = row.Time, row.Precision, row.BadTime
	c.File, c.Offset, c.Length = cmp.Or(row.File, t.opts.Name), row.Offset, row.Length
	c.HasRequest, c.UserAgent, c.ClientIP = row.HasClient, row.UserAgent, row.ClientIP
	c.Method, c.Referrer, c.Location = row.Method, row.Referrer, row.Redirect
	c.Peer, c.ForwardedFor, c.StartOffset, c.URLFault = row.Peer, row.ForwardedFor, row.StartOffset, row.URLFault
	c.NotSent = row.NotSent
	if t.opts.AsWritten {
		number, values := t.table.Written()
		c.Written = &WrittenLine{Number: number, Fields: map[string]string{}}
		for _, value := range values {
			c.Written.Fields[value.Name] = value.Value
		}
	}
	switch {
	case row.FromServer:
		c.Log = ServerLog
	case t.table.IsCrawlerLog():
		c.Log, c.NotSent = CrawlerLog, row.Status == 0 // Heritrix gives that status to a URL that it never tried.
	default:
		c.Log = 0
	}
	return c
}

func (t *tableReader) span() (start, end int64) { return t.table.Span() }

// close has nothing to release: a table holds only memory.
func (t *tableReader) close() error { return nil }
