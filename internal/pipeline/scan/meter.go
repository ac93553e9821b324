package scan

import (
	"context"

	"github.com/robotsaudit/robotsaudit/internal/store"
)

// A meter reports progress through an input, and stops reading when its context ends.
type meter struct {
	store.Object
	ctx     context.Context
	advance func(int64)
	left    int64 // of the cost that the plan expects
}

func (s *scanner) meter(ctx context.Context, object store.Object) *meter {
	m := &meter{Object: object, ctx: ctx, advance: s.job.Advance, left: s.input.Cost()}
	if piece := s.unit.piece; piece.To > 0 {
		m.left = piece.To - piece.From
	}
	return m
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.Object.Read(p)
	m.count(int64(n))
	return n, err
}

// ReadAt is not counted: tables read ahead of their work, and on several goroutines.
func (m *meter) ReadAt(p []byte, offset int64) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	return m.Object.ReadAt(p, offset)
}

func (m *meter) count(n int64) {
	n = min(n, m.left)
	m.left -= n
	m.advance(n)
}

func (m *meter) complete() { m.count(m.left) }
