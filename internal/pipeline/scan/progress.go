package scan

import (
	"context"

	"github.com/robotsaudit/robotsaudit/internal/store"
)

// A progressReader reports progress through an input, and stops reading when its context ends.
type progressReader struct {
	store.Object
	ctx     context.Context
	advance func(int64)
	left    int64 // how much of the cost that the plan expects has not been reported
}

// openInput opens the current input, or the unit's piece of it. The caller must call finish.
func (s *scanner) openInput(ctx context.Context) (*progressReader, error) {
	object, err := s.input.Open(ctx, s.job.Client, s.unit.piece)
	if err != nil {
		return nil, err
	}
	s.counts.Size = object.Size()
	r := &progressReader{Object: object, ctx: ctx, advance: s.job.Advance, left: s.input.Cost()}
	if piece := s.unit.piece; piece.To > 0 {
		r.left = piece.To - piece.From
	}
	return r, nil
}

func (r *progressReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.Object.Read(p)
	r.count(int64(n))
	return n, err
}

// ReadAt is not counted: tables read ahead of their work, and on several goroutines.
func (r *progressReader) ReadAt(p []byte, offset int64) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Object.ReadAt(p, offset)
}

// HasGrown lets the reader of a log leave out a last line that was still being written.
func (r *progressReader) HasGrown() bool { return store.HasGrown(r.Object) }

func (r *progressReader) count(n int64) {
	n = min(n, r.left)
	r.left -= n
	r.advance(n)
}

// finish closes the input. It reports what was not read through Read, so that the progress reaches its total.
func (r *progressReader) finish() {
	r.count(r.left)
	r.Close() //nolint:errcheck // only read
}
