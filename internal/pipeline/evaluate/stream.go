package evaluate

import (
	"bytes"
	"context"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

// A Stream reads a range of some runs a key at a time.
type Stream struct {
	*spill.Cursor
	more bool // the cursor is at a record
}

// OpenStream opens a Stream, which must be closed.
func OpenStream(ctx context.Context, job *work.Job, runs []spill.Run, keys spill.Range, memory int64) (*Stream, error) {
	cursor, err := spill.Merge(job.RunReader(ctx), runs, keys, job.Limits(memory))
	if err != nil {
		return nil, err
	}
	return &Stream{cursor, cursor.Next()}, nil
}

func (s *Stream) isAt(key []byte) bool { return s.more && bytes.Equal(s.Record().Group, key) }

// Take moves past the records that have the key, and shows visit the value of each.
func (s *Stream) Take(key []byte, visit func(value []byte)) {
	for ; s.isAt(key); s.more = s.Next() {
		visit(s.Record().Value)
	}
}

// Skip moves past the records that have the key.
func (s *Stream) Skip(key []byte) { s.Take(key, func([]byte) {}) }

// LowestKey returns the lowest of the keys that the streams are at. It reports false if all have ended.
func LowestKey(streams ...*Stream) (key []byte, found bool) {
	for _, s := range streams {
		if s.more && (!found || bytes.Compare(s.Record().Group, key) < 0) {
			key, found = s.Record().Group, true
		}
	}
	return key, found
}
