package resolve

import (
	"bytes"
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

const (
	// batchFetches is how many fetches are completed by one reading of an input.
	batchFetches = 4096
	// concurrentBatches is how many inputs are read at once, since each may be on a server.
	concurrentBatches = 16
	// waitingFetches is how far the reading of a batch may run ahead. Each of them holds a body in memory.
	waitingFetches = 8
)

// A rereadBatch is some fetches whose current records lie in one input.
type rereadBatch struct {
	fetches []*pendingFetch
	done    chan *pendingFetch // gets each fetch once its record is complete or known to be lost
	turn    chan struct{}      // is closed once all earlier batches have been advanced
}

// addReread sets the fetch aside, to read its current record again at the end of the step.
func (r *resolver) addReread(f *pendingFetch) error {
	r.buffer = f.append(r.buffer[:0])
	return r.rereads.Add(record.InputKey(f.current.Input), uint64(f.current.Offset.Value), r.buffer)
}

// rereadAll reads the current record of each fetch from its input, and advances the fetch. Batches
// are read concurrently, but advanced one after another, so that the result does not depend on timing.
func (r *resolver) rereadAll(ctx context.Context) error {
	if r.rereads.IsEmpty() {
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	started := make(chan *rereadBatch, concurrentBatches)
	group.Go(func() error {
		defer close(started)
		return forEachBatch(r.rereads, func(batch *rereadBatch) error {
			group.Go(func() error { return r.reread(ctx, batch) })
			return send(ctx, started, batch)
		})
	})
	group.Go(func() error {
		for batch := range started {
			close(batch.turn)
			for f := range batch.done {
				if err := r.advanceReread(f); err != nil {
					return err
				}
				f.current.Body = nil // The batch's bodies might not fit in memory together.
			}
		}
		return nil
	})
	return group.Wait()
}

// advanceReread advances a fetch whose current record has been read again.
func (r *resolver) advanceReread(f *pendingFetch) error {
	if f.current.Fault == analyze.FaultAltered {
		r.noteAltered(&f.current.Capture)
	}
	return r.advance(f)
}

func forEachBatch(rereads *spill.Scratch, visit func(*rereadBatch) error) error {
	sorted, err := spill.Sorted(rereads)
	if err != nil {
		return err
	}
	defer sorted.Close()
	var fetches []*pendingFetch
	flush := func() error {
		batch := &rereadBatch{fetches: fetches, done: make(chan *pendingFetch, waitingFetches)}
		batch.turn = make(chan struct{})
		fetches = nil
		return visit(batch)
	}
	for sorted.Next() {
		f := new(pendingFetch)
		f.decode(bytes.Clone(sorted.Record().Value))
		if len(fetches) == batchFetches || len(fetches) > 0 && f.current.Input != fetches[0].current.Input {
			if err := flush(); err != nil {
				return err
			}
		}
		fetches = append(fetches, f)
	}
	if err := sorted.Err(); err != nil || len(fetches) == 0 {
		return err
	}
	return flush()
}

// reread reads the batch's records, and sends every fetch to batch.done.
func (r *resolver) reread(ctx context.Context, batch *rereadBatch) error {
	defer close(batch.done)
	input := &r.job.Plan.Inputs[batch.fetches[0].current.Input]
	reader := newTargetReader(r.job.Client, input, batch)
	// A batch waits for the earlier ones, so it must hold none of the job's budget until its turn.
	limits, release := r.job.Buffers().Claim()
	defer release()
	reader.limits.MaxWindow = limits.MaxWindow
	reader.limits.Reserve = func(total int64) {
		select {
		case <-batch.turn:
			limits.Reserve(total)
		case <-ctx.Done():
		}
	}
	err := reader.readAll(ctx)
	if err != nil && ctx.Err() == nil && r.job.Plan.Options.KeepGoing {
		err = r.job.Plan.CheckSkippable(ctx, r.job.Client, input, err)
	}
	if err != nil {
		return fmt.Errorf("reading %s again for the target of a redirect or revisit: %w", input.Name, err)
	}
	for _, f := range reader.unmet() {
		f.current.Unread, f.current.Fault = false, analyze.FaultLostRecord
		if err := send(ctx, batch.done, f); err != nil {
			return err
		}
	}
	return nil
}

func send[T any](ctx context.Context, channel chan<- T, value T) error {
	select {
	case channel <- value:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
