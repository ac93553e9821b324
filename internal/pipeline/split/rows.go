package split

import (
	"fmt"
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
)

// rowDecisions gives the decision for each row of a table, from those for its URLs.
type rowDecisions struct {
	cursor *work.StreamReader
	rows   uint64 // counts the rows so far

	// These are reused from row to row.
	decision, other record.Decision
	places          map[record.Hash]int // of the row's URLs
}

// next returns the decision for the table's next row, and the URL that decided. That is the first with the
// strongest outcome. The agents are those for which any URL is disallowed, and the row is reserved if any URL is.
func (r *rowDecisions) next(row *tablefile.Row) (*record.Decision, string, error) {
	r.rows++
	if !r.take(&r.decision) {
		return nil, "", r.mismatch()
	}
	if len(row.MoreURLs) == 0 {
		return &r.decision, row.URL, nil
	}
	urls := append([]string{row.URL}, row.MoreURLs...)
	r.places = make(map[record.Hash]int, len(urls))
	for i, url := range slices.Backward(urls) {
		r.places[record.HashOf(url)] = i
	}
	for range row.MoreURLs {
		if !r.take(&r.other) {
			return nil, "", r.mismatch()
		}
		r.mergeOther()
	}
	return &r.decision, urls[r.places[r.decision.URL]], nil
}

func (r *rowDecisions) take(d *record.Decision) bool {
	if !r.cursor.More() || r.cursor.Record().Order != r.rows {
		return false
	}
	d.Decode(r.cursor.Record().Value)
	r.cursor.Advance()
	return true
}

func (r *rowDecisions) mergeOther() {
	d, other := &r.decision, &r.other
	if other.Outranks(d.Outcome) || other.Outcome == d.Outcome && r.places[other.URL] < r.places[d.URL] {
		*d, *other = *other, *d
	}
	if other.AITraining == analyze.Reserved && d.AITraining != analyze.Reserved {
		d.AITraining, d.Statement = other.AITraining, other.Statement
	}
	d.Agents = append(d.Agents, other.Agents...)
	slices.Sort(d.Agents)
	d.Agents = slices.Compact(d.Agents)
}

func (r *rowDecisions) mismatch() error {
	return fmt.Errorf("it did not give the same rows when read again, at row %d", r.rows)
}
