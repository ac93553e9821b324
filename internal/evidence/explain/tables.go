package explain

import (
	"cmp"
	"context"
	"iter"

	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// tables is the audit that is being explained. After a failure to read it, it yields no more rows, and nothing that was
// made of its rows may be trusted.
type tables struct {
	ctx context.Context
	history.Tables
	err error // the first such failure
}

// rowsOf yields a table's rows for an origin that meet the conditions.
func rowsOf[Row any](t *tables, table report.Table[Row], origin weburl.Origin, where ...report.Equal) iter.Seq[*Row] {
	return untilFailure(t, history.RowsOf(t.Tables, table, origin, where...))
}

func untilFailure[Row any](t *tables, rows iter.Seq2[Row, error]) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for row, err := range rows {
			if t.err = cmp.Or(t.err, err, t.ctx.Err()); t.err != nil || !yield(row) {
				return
			}
		}
	}
}

func hasAny[Row any](rows iter.Seq[Row]) bool {
	for range rows {
		return true
	}
	return false
}

// A judgedRow is a row of urls, or a filter's decision in that form.
type judgedRow struct {
	*report.URL
	decision *Decision
}

// captures yields an origin's rows, or only those that spell a URL as given if that is not empty.
func (t *tables) captures(origin weburl.Origin, url string) iter.Seq[judgedRow] {
	if t.isFilter() {
		return t.decisions(func(other string) bool {
			return url == other || url == "" && history.OriginOf(other) == origin
		})
	}
	var where []report.Equal
	if url != "" {
		where = []report.Equal{{Column: "url", Value: url}}
	}
	return func(yield func(judgedRow) bool) {
		for row := range rowsOf(t, report.URLs, origin, where...) {
			if !yield(judgedRow{URL: row}) {
				return
			}
		}
	}
}
