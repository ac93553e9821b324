package resolve

import (
	"cmp"
	"context"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/report"
)

// noteAltered notes a record that was read again and does not match its digest. The scan does not check the digest
// of a page whose body it skips.
func (r *resolver) noteAltered(c *record.Capture) {
	if c.Altered || r.altered[c.Identity] {
		return
	}
	r.altered[c.Identity] = true
	fault := problem.AlteredRecord(c.URL, c.Offset.Value)
	file := cmp.Or(c.File, r.job.InputName(c.Input))
	row := report.Problem{File: file, Offset: c.Offset, Code: fault.Code, Detail: fault.Detail}
	p := record.Problem{Row: row, Identity: c.Identity}
	r.written.Altered = append(r.written.Altered, p.Append(nil))
}

// addAltered gives each altered record one row, however many steps have read it.
func (r *Result) addAltered(ctx context.Context, job *work.Job, altered [][]byte) error {
	file := job.NewSpillFile(ctx, Task)
	defer file.Abort()
	rows, hasRow := spill.NewSorter(file.Writer, job.Memory/memoryShares), map[record.Identity]bool{}
	for _, value := range altered {
		if p := record.DecodeProblem(value); !hasRow[p.Identity] {
			hasRow[p.Identity] = true
			r.LateProblems[p.Input]++
			if err := rows.Add(record.InputKey(p.Input), p.Order(), value); err != nil {
				return err
			}
		}
	}
	sorted, err := rows.Sorted()
	if err != nil {
		return err
	}
	r.Problems = append(r.Problems, sorted...)
	return file.Commit()
}
