package resolve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

const (
	// directBatch is how many records are read again at once, each at its offset.
	directBatch = 16
	// searchBatch is how many are looked for in one pass over an input without offsets.
	searchBatch = 4096
)

func (r *resolver) askToReread(t *trail) error {
	r.scratch = t.append(r.scratch[:0])
	return r.asking.rereads.Add(record.InputKey(t.at.Input), uint64(t.at.Offset.Value), r.scratch)
}

// rereadAll gives each trail the whole of the record that it is at.
func (r *resolver) rereadAll(ctx context.Context, rereads *spill.Scratch) error {
	waiting, err := spill.Sorted(rereads)
	if err != nil {
		return err
	}
	defer waiting.Close()
	var direct, search []*trail
	for err == nil && waiting.Next() {
		switch t := decodeTrail(waiting.Record().Value); {
		case t.at.Offset.Valid && t.at.File == "":
			if direct = append(direct, t); len(direct) == directBatch {
				direct, err = nil, r.rereadDirect(ctx, direct)
			}
		case len(search) == searchBatch || (len(search) > 0 && search[0].at.Input != t.at.Input):
			search, err = []*trail{t}, r.rereadBySearch(ctx, search)
		default:
			search = append(search, t)
		}
	}
	if err = cmp.Or(err, waiting.Err()); err != nil {
		return err
	}
	if err := r.rereadDirect(ctx, direct); err != nil || len(search) == 0 {
		return err
	}
	return r.rereadBySearch(ctx, search)
}

func (r *resolver) rereadDirect(ctx context.Context, trails []*trail) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, t := range trails {
		piece := ingest.Piece{From: t.at.Offset.Value, To: t.at.Offset.Value + 1, Exact: true}
		group.Go(func() error { return r.reread(ctx, []*trail{t}, piece, func(*trail) error { return nil }) })
	}
	err := group.Wait()
	for i := 0; err == nil && i < len(trails); i++ {
		err = r.advance(trails[i])
	}
	return err
}

// rereadBySearch is for records with no offset of their own, all in one input.
func (r *resolver) rereadBySearch(ctx context.Context, trails []*trail) error {
	return r.reread(ctx, trails, ingest.Piece{}, func(t *trail) error {
		err := r.advance(t)
		t.at.Body = nil // the batch's bodies might not fit in memory together
		return err
	})
}

// A likeness is what tells a record from the others of its input.
type likeness struct {
	url    string
	order  uint64
	id     record.Hash
	kind   ingest.RecordType
	digest record.Hash
	status int
}

func likenessOf(c *record.Capture) likeness {
	return likeness{c.URL, record.OrderOf(c.Time), c.ID, c.Type, c.Digest, c.Status}
}

// reread reads a piece of one input until it has met the records of all the
// trails, and calls then for each. A record that it does not meet is lost.
func (r *resolver) reread(ctx context.Context, trails []*trail, piece ingest.Piece, then func(*trail) error) error {
	wanted, likes := map[likeness][]*trail{}, make([]likeness, len(trails))
	for i, t := range trails {
		likes[i] = likenessOf(&t.at.Capture)
		wanted[likes[i]] = append(wanted[likes[i]], t)
	}
	var failure error
	err := r.readWanted(ctx, trails[0].at.Input, piece, wanted, func(t *trail, c *ingest.Capture, body []byte) {
		t.at = record.ExchangeOf(t.at.Capture, c, body)
		t.at.HasBody = true
		failure = cmp.Or(failure, then(t))
	})
	if err != nil && (ctx.Err() != nil || !r.job.Plan.Options.KeepGoing) {
		return fmt.Errorf("reading %s again for the target of a redirect or revisit: %w", r.job.InputName(trails[0].at.Input), err)
	}
	for i, t := range trails {
		if wanted[likes[i]] != nil {
			t.at.Unread, t.at.Fault = false, analyze.FaultLostRecord
			failure = cmp.Or(failure, then(t))
		}
	}
	return failure
}

func (r *resolver) readWanted(ctx context.Context, input int, piece ingest.Piece, wanted map[likeness][]*trail, found func(*trail, *ingest.Capture, []byte)) error {
	in := &r.job.Plan.Inputs[input]
	object, err := r.job.Client.Open(ctx, in.Entry)
	if err != nil {
		return err
	}
	defer object.Close() //nolint:errcheck // only read
	likenessOfRead := func(c *ingest.Capture) likeness {
		kept, _ := record.CaptureOf(c, record.Identity{}, in.Name)
		return likenessOf(&kept)
	}
	reader := ingest.NewReader(object, ingest.Options{Name: in.Name, Piece: piece, Keep: func(c *ingest.Capture, _ []byte, payload io.Reader) any {
		if wanted[likenessOfRead(c)] == nil {
			return nil
		}
		return record.ReadBody(payload)
	}})
	defer reader.Close() //nolint:errcheck // only read
	for len(wanted) > 0 && ctx.Err() == nil {
		switch c, err := reader.Next(); {
		case err == nil:
			like := likenessOfRead(c)
			body, _ := c.Kept.([]byte)
			for _, t := range wanted[like] {
				found(t, c, body)
			}
			delete(wanted, like)
		case err == io.EOF: //nolint:errorlint // an error that wraps it is no clean end
			return nil
		case !errors.As(err, new(*ingest.Damage)): // the scan has reported any damage
			return err
		}
	}
	return ctx.Err()
}
