package evaluate

import (
	"context"
	"fmt"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// WriteProblems stages the problems table alone, and counts its rows in the tally.
func WriteProblems(
	ctx context.Context, job *work.Job, resolved *resolve.Result, memory int64, counted *tally.Audit,
) ([]report.File, error) {
	p := new(parts)
	p.all = []anyPart{p.problems.init(partPlace{ctx, job, 0}, report.Problems)}
	defer p.abort()
	if err := writeProblems(ctx, job, resolved, memory, p, counted); err != nil {
		return nil, err
	}
	return p.commit()
}

func writeProblems(
	ctx context.Context, job *work.Job, resolved *resolve.Result, memory int64, to *parts, counted *tally.Audit,
) error {
	problems, err := job.Merge(ctx, resolved.Problems, spill.Range{}, memory/4)
	if err != nil {
		return err
	}
	defer problems.Close()
	for problems.Next() {
		p := record.DecodeProblem(problems.Record().Value)
		if p.InRow {
			p.Row.Detail = fmt.Sprintf("row %s: %s", plaintext.Number(resolved.RowNumber(p.Identity)), p.Row.Detail)
		}
		counted.AddProblem(&p.Row)
		if err := to.problems.write("", &p.Row); err != nil {
			return err
		}
	}
	return problems.Err()
}
