package resolve

import (
	"cmp"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/report"
)

// lateProblems are the faults that show only when a record is read again. The scan does not check
// the digest of a page whose body it skips.
type lateProblems struct {
	sorter  *spill.Sorter
	sorted  []spill.SortedFile
	records map[record.Identity]bool // those that have a row, since many fetches may lead to one
	counts  map[int]int64            // by input
}

// emitAltered gives a row to a record that was read again and does not match its digest, unless it has one.
func (r *resolver) emitAltered(c *record.Capture) error {
	late := &r.problems
	if c.Altered || late.records[c.Identity] {
		return nil
	}
	late.records[c.Identity] = true
	late.counts[c.Input]++
	fault := problem.AlteredRecord(c.URL, c.Offset.Value)
	file := cmp.Or(c.File, r.job.InputName(c.Input))
	row := report.Problem{File: file, Offset: c.Offset, Code: fault.Code, Detail: fault.Detail}
	p := record.Problem{Row: row, Identity: c.Identity}
	r.buffer = p.Append(r.buffer[:0])
	return late.sorter.Add(record.InputKey(p.Input), p.Order(), r.buffer)
}
