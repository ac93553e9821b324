package scan

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
)

const (
	// leastMemory is what a worker needs for its reader and writers.
	leastMemory = 8 << 20
	// unitsPerWorker keeps the workers evenly busy until near the end.
	unitsPerWorker = 12
)

// MinPiece is the fewest bytes that are worth a unit of their own. Tests lower it.
var MinPiece int64 = 8 << 20

// Run carries out the scan tasks with those numbers. With fewer tasks than
// would keep the workers busy, it shares each among them.
func Run(ctx context.Context, job *work.Job, numbers []int) error {
	share := job.Share(leastMemory)
	cost := job.Plan.ScanCost(numbers)
	unitCost := cost + 1 // for one worker, a task is one unit
	if share.Workers > 1 {
		unitCost = max(MinPiece, cost/int64(unitsPerWorker*share.Workers))
	}
	slots := make(chan struct{}, share.Workers)
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.SetLimit(share.Workers + 1) // one more, to fill the slots that a finishing task leaves
	for _, n := range numbers {
		id := work.Task{Stage: work.Scan, Number: n}
		t := &task{job: job, id: id, memory: share.Memory, unitCost: unitCost, slots: slots}
		t.numbers = newSenderNumbers(n, len(job.Plan.ScanEnds))
		tasks.Go(func() error { return t.run(ctx) })
	}
	return tasks.Wait()
}

// A task is the state of one scan task.
type task struct {
	job      *work.Job
	id       work.Task
	memory   int64 // for each unit that is being read
	unitCost int64
	slots    chan struct{} // has room for one value for each worker, and is shared by all tasks of the process
	numbers  *senderNumbers
}

// A unit is what one worker reads in one go: whole inputs, or a piece of one.
type unit struct {
	start, end int // the range of inputs
	pieceIndex int
	piece      ingest.Piece

	result           *Result // nil if a guess at the piece's start led to an error
	readFrom, readTo int64   // where the piece's first record began and its last one ended
	failed           bool    // whether its input could not be read to the end

	startInfo, endInfo *ingest.ArchiveInfo // the warcinfo that was taken to be in force at readFrom and readTo
}

// isGuess reports whether the unit may have begun inside a record.
func (u *unit) isGuess() bool { return u.pieceIndex > 0 && !u.piece.Exact }

func (t *task) run(ctx context.Context) error {
	units := t.units()
	group, groupCtx := errgroup.WithContext(ctx)
	for _, u := range units {
		group.Go(func() error { return t.scanUnit(groupCtx, u) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	result, err := t.joinUnits(ctx, units)
	if err != nil {
		return err
	}
	return t.job.SaveResult(ctx, t.id, result)
}

// units divides the task into units that cost about unitCost each.
func (t *task) units() (units []*unit) {
	start, end := t.job.Plan.ScanInputs(t.id.Number)
	first := start
	for _, batchEnd := range plan.Batches(t.job.Plan.Inputs[start:end], t.unitCost) {
		// Only the last input of a batch can be large.
		last := start + batchEnd - 1
		pieces := t.pieces(last)
		if pieces == nil {
			units = append(units, &unit{start: first, end: last + 1})
		} else if first < last {
			units = append(units, &unit{start: first, end: last})
		}
		units = append(units, pieces...)
		first = last + 1
	}
	return units
}

// pieces cuts an archive or table into units. It returns nil for a small one, or another kind of input.
func (t *task) pieces(input int) (units []*unit) {
	in := &t.job.Plan.Inputs[input]
	size := in.Entry.Size
	count := size / t.unitCost
	if count < 2 || !in.CanBeCut() {
		return nil
	}
	for i := range count {
		piece := ingest.Piece{From: size / count * i, To: size / count * (i + 1), Exact: i == 0}
		if i == count-1 {
			piece.To = size
		}
		units = append(units, &unit{start: input, end: input + 1, pieceIndex: int(i), piece: piece})
	}
	return units
}

// joinUnits checks the pieces, and joins the results of all units in order.
func (t *task) joinUnits(ctx context.Context, units []*unit) (*Result, error) {
	result := new(Result)
	for i, u := range units {
		if u.pieceIndex > 0 {
			if err := t.verifyPieceStart(ctx, u, units[i-1]); err != nil {
				return nil, err
			}
			// An input has one entry in the result, which its first piece made.
			counts := &result.Inputs[len(result.Inputs)-1]
			if u.pieceIndex == 1 {
				counts.PieceCaptures = []int64{counts.Captures}
			}
			counts.add(u.result.Inputs[0])
			u.result.Inputs = nil
		}
		result.add(u.result)
	}
	result.Samples, result.Senders = []Sample{mergeSamples(result.Samples)}, t.numbers.records
	return result, nil
}

// verifyPieceStart makes a piece begin where the previous one ended, which is known to be a true boundary,
// and with the warcinfo that was in force there.
func (t *task) verifyPieceStart(ctx context.Context, u, previous *unit) error {
	switch {
	case previous.failed || previous.readTo >= u.piece.To:
		// Nothing is left for this piece, so whatever it found is dropped.
		u.result = &Result{Inputs: make([]InputCounts, 1)}
		u.readTo, u.endInfo, u.failed = previous.readTo, previous.endInfo, previous.failed
	case u.result == nil || u.readFrom != previous.readTo || u.startInfo != previous.endInfo:
		u.piece.From, u.piece.Info, u.piece.Exact = previous.readTo, previous.endInfo, true
		return t.scanUnit(ctx, u)
	}
	return nil
}

// scanUnit sets u.result. It commits its files after giving up its slot, since waiting for the disk needs no worker.
func (t *task) scanUnit(ctx context.Context, u *unit) (err error) {
	file := t.job.NewSpillFile(ctx, t.id)
	defer file.Abort()
	u.result, err = t.readUnit(ctx, u, file)
	if err != nil || u.result == nil {
		return err
	}
	return file.Commit()
}

func (t *task) readUnit(ctx context.Context, u *unit, file *work.SpillFile) (*Result, error) {
	select {
	case t.slots <- struct{}{}:
		defer func() { <-t.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	s := newScanner(t, u, file)
	for input := u.start; input < u.end; input++ {
		err := s.scanInput(ctx, input)
		if IsInputError(err) && u.isGuess() {
			return nil, nil // verifyPieceStart will read it again from a true boundary
		}
		if err != nil {
			return nil, err
		}
	}
	return s.finish()
}
