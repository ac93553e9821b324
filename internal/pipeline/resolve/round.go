package resolve

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/scan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

// A progress is the state of the stage between two rounds.
type progress struct {
	// Cuts divide each round's fetches among its steps, by the hosts that they look in.
	Cuts []string
	// These are the scan's files that lookups search. Bodies is its robots stream.
	Answers, Pages, Bodies []spill.SortedFile
	Lost                   map[int]bool // tells the inputs of which records were lost
	Output                 output       // of all rounds so far
}

// An output is what a step has written, or several in sequence.
type output struct {
	// Pending are the fetches of the next round, and Waiting those that lack only their bodies. Both are sorted
	// by the origin to look in.
	Pending, Waiting []spill.SortedFile
	// These add to the scan's streams.
	Answers, Captures, Robots, Siblings []spill.SortedFile
	Altered                             [][]byte      // has a record.Problem for each altered record
	Unanswered                          map[int]int64 // by input
}

func (o *output) add(next *output) {
	o.Pending, o.Waiting = append(o.Pending, next.Pending...), append(o.Waiting, next.Waiting...)
	o.Answers, o.Captures = append(o.Answers, next.Answers...), append(o.Captures, next.Captures...)
	o.Robots, o.Siblings = append(o.Robots, next.Robots...), append(o.Siblings, next.Siblings...)
	o.Altered = append(o.Altered, next.Altered...)
	for input, requests := range next.Unanswered {
		o.Unanswered[input] += requests
	}
}

func (p *progress) steps() int { return len(p.Cuts) + 1 }

// begin finds the requests that have no response, since such a request can be the target of a redirect.
// The scan's pending fetches are then ready for their first round.
func begin(ctx context.Context, job *work.Job, scanned *scan.Result) (*progress, error) {
	p := &progress{
		Cuts:    cutRanges(scanned.Samples, stepsFor(job.Plan, scanned.PendingFetches)),
		Answers: scanned.Sorted[scan.Answers], Pages: scanned.Sorted[scan.Captures],
		Bodies: scanned.Sorted[scan.Robots], Lost: map[int]bool{},
		Output: output{Pending: scanned.Sorted[scan.Requests], Unanswered: map[int]int64{}},
	}
	for _, input := range scanned.Inputs {
		if input.Lost {
			p.Lost[input.Input] = true
		}
	}
	if err := p.finish(ctx, job); err != nil {
		return nil, err
	}
	p.Answers = slices.Concat(p.Answers, p.Output.Answers)
	p.Output.Pending = scanned.Sorted[scan.Pending]
	return p, nil
}

// finish does rounds until no fetch is pending, and then one for the bodies.
func (p *progress) finish(ctx context.Context, job *work.Job) error {
	for len(p.Output.Pending) > 0 {
		if err := p.round(ctx, job, &p.Output.Pending); err != nil {
			return err
		}
	}
	return p.round(ctx, job, &p.Output.Waiting)
}

// stepMemory is what a step needs to read one sorted file at a time, and to sort.
const stepMemory = 16 << 20

// round takes some fetches out of the output, and moves each one further.
func (p *progress) round(ctx context.Context, job *work.Job, from *[]spill.SortedFile) error {
	fetches := *from
	if *from = nil; len(fetches) == 0 {
		return nil
	}
	workers := min(job.Share(stepMemory).Workers, p.steps())
	outputs := make([]*output, p.steps())
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for n := range outputs {
		group.Go(func() (err error) {
			outputs[n], err = p.step(ctx, job, fetches, n, job.Memory/int64(workers))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, o := range outputs {
		p.Output.add(o)
	}
	return nil
}

// A resolver is the state of one step.
type resolver struct {
	*progress
	job    *work.Job
	memory int64  // for each of the sorts that run at once
	maxAge uint64 // in microseconds

	batch   *lookupBatch   // takes the lookups while the step's fetches are read, and is nil afterwards
	rereads *spill.Scratch // has the fetches whose record must be read again, by its input and offset

	written                                     output
	pending, waiting, answers, captures, robots *spill.Sorter
	siblings                                    *record.SiblingWriter               // nil if the plan needs none
	bodies                                      *record.BodySharer[record.Identity] // by the record that holds each
	altered                                     map[record.Identity]bool

	// These are buffers.
	fetch  pendingFetch
	buffer record.Encoder
	key    []byte
	origin []byte
}

// memoryShares is about how many sorts run at once, doubled to leave room for the garbage collector.
const memoryShares = 14

// step moves on those of the fetches that lie in the range with that number.
func (p *progress) step(
	ctx context.Context, job *work.Job, fetches []spill.SortedFile, number int, memory int64,
) (*output, error) {
	file := job.NewSpillFile(ctx, Task)
	defer file.Abort()
	memory /= memoryShares
	sorter := func(share int64) *spill.Sorter { return spill.NewSorter(file.Writer, memory/share) }
	siblings := sorter(2)
	r := &resolver{
		progress: p, job: job, memory: memory, maxAge: uint64(job.Plan.MaxAge().Microseconds()),
		rereads: spill.NewScratch(job.Limits(memory / 4)), written: output{Unanswered: map[int]int64{}},
		pending: sorter(2), waiting: sorter(2), answers: sorter(4), captures: sorter(4), robots: sorter(1),
		siblings: job.NewSiblingWriter(siblings), bodies: record.NewBodySharer[record.Identity](file.Writer),
		altered: map[record.Identity]bool{},
	}
	defer r.rereads.Close()
	if err := r.lookUp(ctx, fetches, rangeAt(p.Cuts, number)); err != nil {
		return nil, err
	}
	if err := r.rereadAll(ctx); err != nil {
		return nil, err
	}
	var errs [6]error
	o := &r.written
	o.Pending, errs[0] = r.pending.Sorted()
	o.Waiting, errs[1] = r.waiting.Sorted()
	o.Answers, errs[2] = r.answers.Sorted()
	o.Captures, errs[3] = r.captures.Sorted()
	o.Robots, errs[4] = r.robots.Sorted()
	o.Siblings, errs[5] = siblings.Sorted()
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	return o, file.Commit()
}

// lookUp joins the fetches in a range to the records that they look for.
func (r *resolver) lookUp(ctx context.Context, fetches []spill.SortedFile, keys spill.Range) error {
	batch := r.newBatch(fetches)
	defer batch.lookups.Close()
	r.batch = batch
	err := r.readFetches(ctx, fetches, keys)
	if r.batch = nil; err != nil || batch.lookups.IsEmpty() {
		return err
	}
	candidates, err := r.search(ctx, batch)
	if err != nil {
		return err
	}
	defer candidates.Close()
	return r.join(ctx, batch.lookups, candidates)
}

func (r *resolver) readFetches(ctx context.Context, fetches []spill.SortedFile, keys spill.Range) error {
	records, err := r.job.Merge(ctx, fetches, keys, r.memory)
	if err != nil {
		return err
	}
	defer records.Close()
	for err == nil && records.Next() {
		switch next := records.Record(); record.KindOf(next.Value) {
		case record.KindCapture:
			err = r.startRequest(next.Value)
		case record.KindExchange:
			err = r.startFetch(next.Value)
		default:
			err = r.batch.add(next)
		}
	}
	return cmp.Or(err, records.Err())
}
