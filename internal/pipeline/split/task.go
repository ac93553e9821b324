package split

import (
	"cmp"
	"context"
	"errors"

	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/corpus"
	"github.com/robotsaudit/robotsaudit/report"
)

// leastMemory is what a task needs, mostly for a table's pages.
const leastMemory = 128 << 20

// Given is what the earlier stages leave to this one.
type Given struct {
	Decisions, Layout []spill.SortedFile
	Agents            []string // those that the decisions refer to
	// Lost tells the inputs of which the scan lost rows, and has said so in the problems table.
	Lost map[int]bool
}

// A Result is what a task leaves to the finish stage.
type Result struct {
	Files   []report.File
	SHA256  string // of the input, if it was copied
	Totals  Totals
	Domains []spill.SortedFile // hold the removed rows, sorted by domain
}

// Run carries out the split tasks with those numbers, each of which copies one of the plan's tables.
func Run(ctx context.Context, job *work.Job, numbers []int, given Given) error {
	return job.RunTasks(ctx, work.Split, numbers, leastMemory,
		func(ctx context.Context, task work.Task, memory int64) (any, error) {
			table := job.Plan.Tables[task.Number]
			s := &splitter{job: job, given: given, table: table, input: &job.Plan.Inputs[table.Input], memory: memory}
			defer s.closeCursors()
			result, err := s.run(ctx, task)
			isLeftOut := job.Plan.Options.KeepGoing && given.Lost[table.Input]
			if isLeftOut && errors.As(err, new(tableError)) && ctx.Err() == nil {
				return &Result{}, nil
			}
			return result, err
		})
}

// A tableError comes from reading an input, rather than from writing its outputs.
type tableError struct{ error }

func (e tableError) Unwrap() error { return e.error }

// A splitter is the state of one task.
type splitter struct {
	job     *work.Job
	given   Given
	table   plan.Table
	input   *plan.Input
	memory  int64
	limits  compression.Limits
	cursors []*work.StreamReader
	outputs *outputs
	totals  Totals
	domains *spill.Sorter
	workErr error // is a failure of the work files, which the cursors do not keep

	// These are reused from row to row.
	tokens []string
	value  record.Encoder
}

func (s *splitter) run(ctx context.Context, task work.Task) (*Result, error) {
	source, err := s.job.Client.Open(ctx, s.input.Entry)
	if err != nil {
		return nil, tableError{err}
	}
	defer source.Close() //nolint:errcheck // only read
	if s.outputs, err = stageOutputs(ctx, s.job, s.table); err != nil {
		return nil, err
	}
	defer s.outputs.abort()
	file := s.job.NewSpillFile(ctx, task)
	defer file.Abort()
	s.domains = spill.NewSorter(file.Writer, s.memory/8)

	result := new(Result)
	result.SHA256, err = s.copyAndHash(ctx, source)
	// A failure of the outputs or of the work files is no fault of the input, so --keep-going must not drop it.
	if err := cmp.Or(s.outputs.err(), s.workFailure()); err != nil {
		return nil, err
	}
	if err := cmp.Or(source.Verify(), err); err != nil {
		return nil, tableError{s.input.Named(err)}
	}
	if result.Files, err = s.outputs.commit(&s.totals); err != nil {
		return nil, err
	}
	if result.Domains, err = s.domains.Sorted(); err != nil {
		return nil, err
	}
	result.Totals = s.totals
	return result, file.Commit()
}

// copyAndHash writes the outputs. It returns the input's SHA-256, unless only the decisions are wanted.
func (s *splitter) copyAndHash(ctx context.Context, source store.Object) (sha256 string, err error) {
	limits, release := s.job.Buffers().Claim()
	defer release()
	s.limits = limits
	split := s.splitTable
	if s.input.IsArchive {
		split = s.splitArchive
	}
	if !s.outputs.copiesRows() {
		return "", split(ctx, source)
	}
	hashed := newHashedObject(source)
	if err := split(ctx, hashed); err != nil {
		return "", err
	}
	return hashed.sum()
}

// open returns a reader of the input's records in some sorted files.
func (s *splitter) open(ctx context.Context, sorted []spill.SortedFile) (*work.StreamReader, error) {
	keys := spill.Range{From: record.InputKey(s.table.Input), To: record.InputKey(s.table.Input + 1)}
	cursor, err := s.job.OpenStream(ctx, sorted, keys, s.memory/8)
	if err != nil {
		s.workErr = err
		return nil, err
	}
	s.cursors = append(s.cursors, cursor)
	return cursor, nil
}

func (s *splitter) workFailure() error {
	err := s.workErr
	for _, cursor := range s.cursors {
		err = cmp.Or(err, cursor.Err())
	}
	return err
}

func (s *splitter) closeCursors() {
	for _, cursor := range s.cursors {
		cursor.Close()
	}
}

// addRow counts the next row and writes its decision. It returns the names of the agents that are disallowed.
func (s *splitter) addRow(d *record.Decision, url string, id tablefile.ID, weight float64) ([]string, error) {
	s.tokens = s.tokens[:0]
	for _, agent := range d.Agents {
		s.tokens = append(s.tokens, s.given.Agents[agent])
	}
	if err := s.outputs.writeDecision(d, url, id, s.tokens); err != nil {
		return nil, err
	}
	row := amountOf(weight)
	s.totals.count(d, row)
	if d.Remove {
		s.value = appendRemoval(s.value[:0], row.Weight, d.Agents)
		s.workErr = s.domains.Add([]byte(d.Domain), 0, s.value)
	}
	return s.tokens, s.workErr
}

func (s *splitter) splitTable(ctx context.Context, source store.Object) error {
	cursor, err := s.open(ctx, s.given.Decisions)
	if err != nil {
		return err
	}
	rows := &rowDecisions{cursor: cursor}
	options := corpusOptions(s.job.Plan, s.table.Input, s.limits)
	options.Begin = s.outputs.startDecisions
	err = corpus.Split(ctx, source, s.outputs.writer(keptFolder), s.outputs.writer(removedFolder), options,
		func(row *tablefile.Row) (remove bool, agents []string, err error) {
			d, url, err := rows.next(row)
			if err != nil {
				return false, nil, err
			}
			agents, err = s.addRow(d, url, row.ID, row.Weight)
			return d.Remove, agents, err
		})
	if err == nil && cursor.More() {
		return rows.mismatch()
	}
	return err
}
