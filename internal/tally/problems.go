package tally

import (
	"cmp"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/report"
)

// Problems counts the rows of a problems table.
type Problems struct {
	Ranking[Problem]
	// Codes counts them by code, and LostCodes those that lost records.
	Codes, LostCodes Counts
	// Altered lists those of records that do not match their own digest.
	Altered Ranking[Problem]
}

// A Problem is a row whose text is printable, and whose detail is cut short.
type Problem report.Problem

// Compare ranks first those that lost records.
func (a Problem) Compare(b Problem) int {
	switch {
	case a.Lost && !b.Lost:
		return -1
	case b.Lost && !a.Lost:
		return 1
	}
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Offset.Value, b.Offset.Value),
		cmp.Compare(a.Code, b.Code), cmp.Compare(a.Detail, b.Detail))
}

// AddProblem counts a row of the problems table. It may be called at any time.
func (t *Audit) AddProblem(row *report.Problem) {
	t.Problems.Codes.Add(row.Code, 1)
	if row.Lost {
		t.Problems.LostCodes.Add(row.Code, 1)
	}
	p := Problem(*row)
	p.File, p.Detail = plaintext.Terminal(p.File), plaintext.Excerpt(p.Detail)
	t.Problems.Add(p)
	if row.Code == problem.BadDigest {
		t.Problems.Altered.Add(p)
	}
}

func (p *Problems) merge(other *Problems) {
	p.Merge(other.Ranking)
	p.Altered.Merge(other.Altered)
	p.Codes.Merge(other.Codes)
	p.LostCodes.Merge(other.LostCodes)
}
