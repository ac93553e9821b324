package resolve

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

// reach is how many candidates are held on each side of a wanted time: more
// than a chain can have used already.
const reach = maxRedirects + 3

// join gives each waiting trail the candidates with its key that are nearest in time.
func (r *resolver) join(ctx context.Context, lookups *spill.Scratch, candidates *spill.Cursor) error {
	waiting, err := spill.Sorted(lookups)
	if err != nil {
		return err
	}
	defer waiting.Close()
	w := window{from: candidates, more: candidates.Next()}
	for ctx.Err() == nil && waiting.Next() {
		question := waiting.Record()
		near := w.around(question.Group, question.Order)
		if err := cmp.Or(candidates.Err(), r.answer(decodeTrail(question.Value), question.Order, near)); err != nil {
			return err
		}
	}
	return cmp.Or(ctx.Err(), waiting.Err())
}

// A window slides over the sorted candidates, however many one key has.
type window struct {
	from *spill.Cursor
	more bool // from is at a record that is not yet held
	key  []byte
	held []record.Exchange
}

// around returns the key's candidates next to the order. Neither may ever go back.
func (w *window) around(key []byte, order uint64) []record.Exchange {
	if !bytes.Equal(key, w.key) {
		w.key, w.held = append(w.key[:0], key...), w.held[:0]
	}
	for w.more && bytes.Compare(w.from.Record().Group, key) < 0 {
		w.more = w.from.Next()
	}
	isLater := func(i int) bool { return record.OrderOf(w.held[i].Time) > order }
	for w.more && bytes.Equal(w.from.Record().Group, key) && (len(w.held) < reach || !isLater(len(w.held)-reach)) {
		if len(w.held) == 2*reach {
			w.held = slices.Delete(w.held, 0, 1)
		}
		w.held = append(w.held, record.DecodeExchange(slices.Clone(w.from.Record().Value)))
		w.more = w.from.Next()
	}
	return w.held
}
