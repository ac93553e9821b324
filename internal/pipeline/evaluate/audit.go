package evaluate

import (
	"context"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// A Result is what an evaluate task leaves to the finish stage.
type Result struct {
	Files []report.File
	Tally *tally.Audit
	Named NamedFiles
	Filtered
}

// Audit carries out an evaluate task of an audit.
func Audit(ctx context.Context, job *work.Job, resolved *resolve.Result, number int, memory int64) (*Result, error) {
	a := &auditor{
		sourceTables: newSourceTables(job, resolved, newParts(partPlace{ctx, job, number})), options: &job.Plan.Options,
		current: originTotals{counts: make([]agentCounts, len(resolved.Agents))}, isProxy: job.Addresses().IsProxy,
	}
	defer a.parts.abort()
	if number == 0 {
		if err := writeProblems(ctx, job, resolved, memory, a.parts, a.tally); err != nil {
			return nil, err
		}
	}
	named := NamedFilesOf(job.Plan)
	if err := judgeRange(ctx, job, resolved, number, memory, a, named); err != nil {
		return nil, err
	}
	files, err := a.parts.commit()
	return &Result{Files: files, Tally: a.tally, Named: named}, err
}

// An auditor is the output that writes the tables.
type auditor struct {
	sourceTables
	options *report.Options
	isProxy func(ip string) bool
	parsers parserJudge
	current originTotals
}

// originTotals are what an auditor gathers of the current origin.
type originTotals struct {
	counts []agentCounts // by class of agents
}

func (a *auditor) judging(options analyze.Options) analyze.Options { return options }
