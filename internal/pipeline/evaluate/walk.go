package evaluate

import (
	"cmp"
	"context"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

// LeastMemory is what a task needs, mostly for its table writers.
const LeastMemory = 96 << 20

// A Visitor is shown each key of a range in turn. The keys of run and filter are origins, and their rows are
// captures. The keys of trend are sites, and its rows are those of --sites.
type Visitor interface {
	// Begin moves on to a key, and reports whether that is wanted. It may read some of the key's rows.
	Begin(key []byte, rows *work.StreamReader) bool
	// Load is given each of the key's records of robots.txt, in order of time.
	Load(value []byte) error
	// End reads the rest of the key's rows.
	End(ctx context.Context, key []byte, rows *work.StreamReader) error
}

// A Walk reads the records of robots.txt and the rows of one range side by side.
type Walk struct {
	Keys          spill.Range
	Fetches, Rows []spill.SortedFile
	// Loader is the one that the visitor loads fetches with. The walk empties it for each key.
	Loader *Loader
	Memory int64
}

// Visit shows the visitor every key of the range.
func (w Walk) Visit(ctx context.Context, job *work.Job, v Visitor) error {
	fetches, err := job.OpenStream(ctx, w.Fetches, w.Keys, w.Memory/8)
	if err != nil {
		return err
	}
	defer fetches.Close()
	rows, err := job.OpenStream(ctx, w.Rows, w.Keys, w.Memory/4)
	if err != nil {
		return err
	}
	defer rows.Close()
	var key []byte
	for {
		next, more := work.LowestKey(fetches, rows)
		if err := cmp.Or(ctx.Err(), fetches.Err(), rows.Err(), w.Loader.err()); err != nil || !more {
			return err
		}
		key = append(key[:0], next...)
		w.Loader.ForgetBodies()
		if err := visitKey(ctx, key, fetches, rows, v); err != nil {
			return err
		}
	}
}

func visitKey(ctx context.Context, key []byte, fetches, rows *work.StreamReader, v Visitor) error {
	if !v.Begin(key, rows) {
		fetches.Skip(key)
		rows.Skip(key)
		return nil
	}
	for ; fetches.IsAt(key); fetches.Advance() {
		if err := v.Load(fetches.Record().Value); err != nil {
			return err
		}
	}
	return v.End(ctx, key, rows)
}
