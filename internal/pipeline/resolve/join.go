package resolve

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

// windowSide is how many candidates are held on each side of a wanted time. It is
// more than the hops of a chain, so those that a fetch has used cannot fill a side.
const windowSide = maxRedirects + 3

// join merges the lookups with the candidates, and moves each fetch on.
func (r *resolver) join(ctx context.Context, lookups *spill.Scratch, candidates *spill.Cursor) error {
	fetches, err := spill.Sorted(lookups)
	if err != nil {
		return err
	}
	defer fetches.Close()
	w := window{candidates: candidates}
	w.more = candidates.Next()
	for ctx.Err() == nil && fetches.Next() {
		wanted := fetches.Record()
		near := w.moveTo(wanted.Group, wanted.Order)
		if err := candidates.Err(); err != nil {
			return err
		}
		r.fetch.decode(wanted.Value)
		if err := r.choose(&r.fetch, wanted.Order, near); err != nil {
			return err
		}
	}
	return cmp.Or(ctx.Err(), fetches.Err())
}

// A window slides over the sorted candidates. It holds only a few, because one
// key can have millions: every site that serves the same robots.txt shares a digest.
type window struct {
	candidates *spill.Cursor
	more       bool // whether the cursor is at a candidate, which is then not yet held
	key        []byte
	held       []record.Exchange
	body       []byte // is that of the last one held. Only the one candidate for ownBody has any.
}

// moveTo returns the candidates with the key that are nearest to the order.
// Calls must come sorted by key and then by order.
func (w *window) moveTo(key []byte, order uint64) []record.Exchange {
	if !bytes.Equal(key, w.key) {
		w.key = append(w.key[:0], key...)
		w.held = w.held[:0]
	}
	for w.more && bytes.Compare(w.nextKey(), key) < 0 {
		w.more = w.candidates.Next()
	}
	for w.more && bytes.Equal(w.nextKey(), key) && !w.holdsEnoughAfter(order) {
		if len(w.held) == 2*windowSide {
			w.held = slices.Delete(w.held, 0, 1)
		}
		w.held = append(w.held, record.Exchange{})
		next := &w.held[len(w.held)-1]
		next.DecodeWhole(w.candidates.Record().Value)
		w.body = append(w.body[:0], next.Body...)
		next.Body = w.body[:len(next.Body)]
		w.more = w.candidates.Next()
	}
	return w.held
}

func (w *window) nextKey() []byte { return trimTieBreak(w.candidates.Record().Group) }

func (w *window) holdsEnoughAfter(order uint64) bool {
	first := len(w.held) - windowSide
	return first >= 0 && record.OrderOf(w.held[first].Time) > order
}
