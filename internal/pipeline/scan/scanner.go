package scan

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/crawlclock"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/report"
)

// An inputError comes from reading an input, rather than from writing sorted files.
type inputError struct{ error }

func (e inputError) Unwrap() error { return e.error }

// IsInputError reports whether an input could not be read, which --keep-going would make a problem.
func IsInputError(err error) bool { return errors.As(err, new(inputError)) }

// A scanner reads the inputs of one unit into its streams.
type scanner struct {
	streams
	job  *work.Job
	unit *unit
	// joinsPages says that archived pages speak for the rows with their URLs, so both are sorted by path.
	joinsPages bool
	result     Result
	bodies     *record.BodySharer[string] // of imported fetches, by SHA-256
	rows       rowBatch
	senders    senders
	// notesHosts says that the plan needs the Hosts stream. wantedHosts is that stream, in an import task.
	notesHosts  bool
	hostsNoted  map[string]bool
	wantedHosts *HostSet

	// These are about the input being read.
	input        *plan.Input
	limits       compression.Limits
	robotsSubset bool
	hours        crawlclock.Hours // of hoursFile
	hoursFile    string
	next         record.Identity // of its next capture
	counts       InputCounts
}

func newScanner(t *task, u *unit, file *work.SpillFile) *scanner {
	s := &scanner{job: t.job, unit: u, joinsPages: t.job.Plan.Needs.EveryRow}
	for stream, divisor := range memoryDivisors {
		s.sorters[stream] = spill.NewSorter(file.Writer, t.memory/divisor)
	}
	if t.job.Plan.GroupsBySite() { // There are no captures, and the copies are all that is evaluated.
		s.sorters[Siblings], s.sorters[Captures] = s.sorters[Captures], s.sorters[Siblings]
	}
	s.names, s.siblings = t.job.InputName, t.job.NewSiblingWriter(s.sorters[Siblings])
	s.bodies = record.NewBodySharer[string](file.Writer)
	s.notesHosts, s.senders.numbers = t.job.Plan.NeedsHosts(), t.numbers
	return s
}

// finish writes out what the sorters still hold, and returns the unit's result.
func (s *scanner) finish() (_ *Result, err error) {
	for stream, sorter := range s.sorters {
		if s.result.Sorted[stream], err = sorter.Sorted(); err != nil {
			return nil, err
		}
	}
	s.result.Samples, s.result.Selection.HasListedSite = []Sample{s.sample}, s.hasListedSite
	s.result.PendingFetches = s.pendingFetches
	return &s.result, nil
}

// scanInput reads one input, or the unit's piece of it. With --keep-going, an input that fails becomes a problem.
func (s *scanner) scanInput(ctx context.Context, index int) error {
	s.input = &s.job.Plan.Inputs[index]
	s.robotsSubset = s.input.InRobotsSubset()
	s.next = record.Identity{Input: index, Piece: s.unit.pieceIndex}
	s.counts = InputCounts{Input: index, Size: s.input.Entry.Size}
	limits, release := s.job.Buffers().Claim()
	defer release()
	s.limits = limits

	err := s.readInput(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if IsInputError(err) && s.job.Plan.Options.KeepGoing && !s.unit.isGuess() {
		err = s.skipInput(ctx, err)
	}
	s.result.Inputs = append(s.result.Inputs, s.counts)
	return err
}

func (s *scanner) readInput(ctx context.Context) (err error) {
	if s.sites, err = s.job.Sites(ctx); err != nil {
		return err
	}
	if s.input.Unreadable != "" {
		return s.emitUnreadable(s.input.Unreadable)
	}
	switch s.input.Kind {
	case plan.KindCaptures:
		return s.readCaptures(ctx)
	case plan.KindRecords:
		return s.readRecords(ctx)
	case plan.KindFileTable:
		return s.importFileTable(ctx)
	case plan.KindSiteFiles:
		return s.importCopies(ctx, s.input.SiteFiles())
	case plan.KindCopies:
		return s.importCopies(ctx, s.input.Copies)
	case plan.KindGit:
		return s.importHistory(ctx)
	case plan.KindEarlier:
		defer s.job.Advance(s.input.Cost())
		return s.importEarlierPart(ctx)
	case plan.KindDeferred:
		if s.wantedHosts != nil { // This is its import task.
			return s.importEarlierPart(ctx)
		}
	}
	s.job.Advance(s.input.Cost()) // Another stage reads it.
	return nil
}

// skipInput makes a problem of the input's failure, unless that failure must end the run.
func (s *scanner) skipInput(ctx context.Context, failure error) error {
	if err := s.job.Plan.CheckSkippable(ctx, s.job.Client, s.input, failure); err != nil {
		return err
	}
	s.unit.failed = true
	return s.emitUnreadable(failure.Error())
}

func (s *scanner) emitUnreadable(cause string) error {
	detail := strings.TrimPrefix(cause, s.input.Name+": ")
	row := report.Problem{File: s.input.Name, Code: problem.Unreadable, Detail: detail, Lost: true}
	return s.emitProblem(record.Problem{Row: row})
}

func (s *scanner) emitProblem(p record.Problem) error {
	p.Identity = s.next
	s.counts.Problems++
	s.counts.Lost = s.counts.Lost || p.Row.Lost
	s.value = p.Append(s.value[:0])
	return s.sorters[Problems].Add(record.InputKey(p.Input), p.Order(), s.value)
}

// inputFailed returns an inputError that names the input.
func (s *scanner) inputFailed(err error) error { return inputError{s.input.Named(err)} }

func (s *scanner) readCaptures(ctx context.Context) error {
	if s.input.Earlier != nil {
		if err := s.input.Earlier.Verify(ctx, s.job.Client); err != nil {
			return inputError{err}
		}
	}
	source, err := s.openInput(ctx)
	if err != nil {
		return s.inputFailed(err)
	}
	defer source.finish()

	opts := s.job.Plan.ReaderOptions(s.input.Name, s.limits)
	opts.Piece, opts.Keep = s.unit.piece, s.keep
	layout := newLayoutWriter(s)
	if s.input.IsArchive {
		opts.Watcher = layout
	}
	reader := ingest.NewReader(source, opts)
	defer reader.Close() //nolint:errcheck // only read
	err = cmp.Or(s.emitAll(reader), layout.err)
	if err := source.Verify(); err != nil {
		return s.inputFailed(err)
	}

	s.unit.readFrom, s.unit.readTo = reader.Span()
	s.unit.startInfo, s.unit.endInfo = reader.SpanInfo()
	counts := reader.Counts()
	s.counts.Records, s.counts.OtherTargets = counts.Records, counts.OtherTargets
	s.counts.NoRequest, s.counts.Columns = counts.NoRequest, counts.Columns
	return err
}

func (s *scanner) emitAll(reader *ingest.Reader) error {
	for {
		capture, err := reader.Next()
		if err == nil && capture.Type == ingest.Listed {
			if err := s.addRow(capture); err != nil {
				return err
			}
			continue
		}
		if err := s.emitRows(); err != nil {
			return err
		}
		damage, isDamage := errors.AsType[*ingest.Damage](err)
		switch {
		case err == nil:
			err = s.emitCapture(capture, s.senderOf(capture))
		case isDamage:
			err = s.emitDamage(damage)
		case err == io.EOF: //nolint:errorlint // an error that wraps it is no clean end
			return nil
		default:
			return s.inputFailed(err)
		}
		if err != nil {
			return err
		}
	}
}
