package resolve

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// probeMemory is what a worker needs to probe one run at a time.
const probeMemory = 32 << 20

// probe returns the records that may answer the round's lookups, sorted as those are.
func (r *resolver) probe(ctx context.Context, asked *questions) (*spill.Cursor, error) {
	type search struct {
		run     spill.Run
		origins [][]byte
	}
	var searches []search
	for _, stream := range []struct {
		runs    []spill.Run
		origins [][]byte
	}{{slices.Concat(r.robots, r.gathered), asked.inRobots.sorted()}, {r.pages, asked.inPage.sorted()}} {
		for _, run := range stream.runs {
			if stream.origins == nil || len(stream.origins) > 0 {
				searches = append(searches, search{run, stream.origins})
			}
		}
	}

	// Each worker takes a stretch of the runs, so that ties keep the runs' order.
	workers := min(r.job.Share(probeMemory).Workers, max(len(searches), 1))
	found := make([]*spill.Scratch, workers)
	group, ctx := errgroup.WithContext(ctx)
	for w := range workers {
		found[w] = spill.NewScratch(r.job.Limits(2 * r.memory / int64(workers)))
		defer found[w].Close()
		group.Go(func() error {
			p := prober{asked: asked, found: found[w]}
			for _, s := range searches[len(searches)*w/workers : len(searches)*(w+1)/workers] {
				if err := spill.Probe(r.job.RunReader(ctx), s.run, s.origins, p.visit); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return spill.Sorted(found...)
}

type prober struct {
	asked    *questions
	found    *spill.Scratch
	exchange record.Exchange
	key      []byte
	value    record.Encoder
}

// visit files a record under each key that is asked for and that it has.
func (p *prober) visit(r *spill.Record) error {
	kind, c := record.KindOf(r.Value), &p.exchange.Capture
	if kind != record.KindCapture && kind != record.KindExchange {
		return nil
	}
	// An exchange begins as a capture does. The URL can do without its origin for now.
	if c.Decode(r.Value, record.Key{Order: r.Order}); !c.CanBeHop() || (kind == record.KindCapture && c.HasExchange) {
		return nil
	}
	for l := range lookupCount {
		if !p.asked.used[l] {
			continue
		}
		s, ok := l.offeredBy(r.Group, c)
		if !ok {
			continue
		}
		if p.key = l.appendKey(p.key[:0], s); !p.asked.keys.mayHave(p.key) {
			continue
		}
		value := r.Value
		if kind == record.KindCapture {
			c.Decode(r.Value, record.Key{Origin: weburl.OriginOfKey(string(r.Group)).String(), Order: r.Order})
			p.exchange.Unread = true
			p.value = p.exchange.Append(p.value[:0])
			value = p.value
		}
		if err := p.found.Add(p.key, record.OrderOf(c.Time), value); err != nil {
			return err
		}
	}
	return nil
}
