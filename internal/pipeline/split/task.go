package split

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/corpus"
	"github.com/robotsaudit/robotsaudit/report"
)

// leastMemory is what a task needs, mostly for a table's pages.
const leastMemory = 128 << 20

// A Result is what a task leaves to the finish stage.
type Result struct {
	Files   []report.File
	Totals  Totals
	Domains []spill.SortedFile // hold the removed rows, sorted by domain
	Warning string             `json:",omitempty"`
}

// Run carries out the split tasks with those numbers, each of which copies one of the plan's tables.
// lost tells the inputs of which the scan lost rows, and has said so in the problems table.
func Run(ctx context.Context, job *work.Job, numbers []int, decisions []spill.SortedFile, lost map[int]bool) error {
	return job.RunTasks(ctx, work.Split, numbers, leastMemory,
		func(ctx context.Context, task work.Task, memory int64) (any, error) {
			result, err := runTask(ctx, job, task, decisions, memory)
			isLeftOut := job.Plan.Options.KeepGoing && lost[job.Plan.Tables[task.Number].Input]
			if isLeftOut && errors.As(err, new(tableError)) && ctx.Err() == nil {
				return &Result{}, nil
			}
			return result, err
		})
}

// A tableError comes from reading a table, rather than from writing its outputs.
type tableError struct{ error }

func (e tableError) Unwrap() error { return e.error }

func runTask(
	ctx context.Context, job *work.Job, task work.Task, decisions []spill.SortedFile, memory int64,
) (*Result, error) {
	table := job.Plan.Tables[task.Number]
	keys := spill.Range{From: record.InputKey(table.Input), To: record.InputKey(table.Input + 1)}
	cursor, err := job.Merge(ctx, decisions, keys, memory/8)
	if err != nil {
		return nil, err
	}
	defer cursor.Close()
	file := job.NewSpillFile(ctx, task)
	defer file.Abort()
	s := &splitter{
		name: job.InputName(table.Input), agents: job.Plan.Agents, decisions: cursor,
		totals: Totals{Agents: make([]Amount, len(job.Plan.Agents))}, domains: spill.NewSorter(file.Writer, memory/8),
	}
	files, err := s.copyRows(ctx, job, table)
	if err != nil {
		return nil, err
	}
	domains, err := s.domains.Sorted()
	if err != nil {
		return nil, err
	}
	return &Result{files, s.totals, domains, s.warning}, file.Commit()
}

// A splitter pairs each row of one table with its decision, and counts what is kept and removed.
type splitter struct {
	name      string
	agents    []string
	decisions *spill.Cursor
	totals    Totals
	domains   *spill.Sorter
	outputs   *outputs
	warning   string
	sortErr   error // of adding to domains

	rows uint64 // counts the rows so far

	// These are reused from row to row.
	decision record.Decision
	tokens   []string
	value    record.Encoder
}

func (s *splitter) copyRows(ctx context.Context, job *work.Job, table plan.Table) ([]report.File, error) {
	source, err := job.Client.Open(ctx, job.Plan.Inputs[table.Input].Entry)
	if err != nil {
		return nil, tableError{err}
	}
	defer source.Close() //nolint:errcheck // only read
	if s.outputs, err = stageOutputs(ctx, job, table); err != nil {
		return nil, err
	}
	defer s.outputs.abort()

	limits, release := job.Buffers().Claim()
	defer release()
	options := corpusOptions(job.Plan, table.Input, limits)
	options.Begin = s.outputs.startDecisions
	err = corpus.Split(ctx, source, s.outputs.writer(keptFolder), s.outputs.writer(removedFolder), options, s.decide)
	// A failure of the outputs or of the work files is no fault of the table, so --keep-going must not drop it.
	if err := cmp.Or(s.outputs.err(), s.decisions.Err(), s.sortErr); err != nil {
		return nil, err
	}
	if err := cmp.Or(source.Verify(), err); err != nil {
		return nil, tableError{job.Plan.Inputs[table.Input].Named(err)}
	}
	leftOver := s.decisions.Next()
	if leftOver || s.decisions.Err() != nil {
		return nil, s.mismatchError()
	}
	return s.outputs.commit(&s.totals)
}

// mismatchError explains why the rows and the decisions do not pair up.
func (s *splitter) mismatchError() error {
	return cmp.Or(s.decisions.Err(),
		fmt.Errorf("%s did not give the same rows when read again, at row %d", s.name, s.rows))
}

// decide gives the decision for the table's next row.
func (s *splitter) decide(from *tablefile.Row) (remove bool, disallowedAgents []string, err error) {
	s.rows++
	decided := s.decisions.Next()
	if !decided || s.decisions.Record().Order != s.rows {
		return false, nil, s.mismatchError()
	}
	d := &s.decision
	d.Decode(s.decisions.Record().Value)
	s.tokens = s.tokens[:0]
	for _, agent := range d.Agents {
		s.tokens = append(s.tokens, s.agents[agent])
	}
	if err := s.outputs.writeDecision(s.rows-1, from, d, s.tokens); err != nil {
		return false, nil, err
	}
	row := amountOf(from.Weight)
	s.totals.count(d, row)
	if !d.Remove {
		return false, nil, nil
	}
	s.value = appendRemoval(s.value[:0], row.Weight, d.Agents)
	s.sortErr = s.domains.Add([]byte(d.Domain), 0, s.value)
	return true, s.tokens, s.sortErr
}
