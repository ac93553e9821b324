package work

import (
	"bytes"
	"context"

	"github.com/robotsaudit/robotsaudit/internal/spill"
)

// A StreamReader reads sorted records a key at a time. Unlike a cursor, it starts at its first record.
type StreamReader struct {
	cursor *spill.Cursor
	more   bool
}

// OpenStream opens a range of some sorted files. The reader must be closed.
func (j *Job) OpenStream(
	ctx context.Context, sorted []spill.SortedFile, keys spill.Range, memory int64,
) (*StreamReader, error) {
	cursor, err := j.Merge(ctx, sorted, keys, memory)
	if err != nil {
		return nil, err
	}
	return &StreamReader{cursor, cursor.Next()}, nil
}

// More reports whether the reader is at a record. If it is not, Err tells a failure from the end.
func (s *StreamReader) More() bool { return s.more }

// Record returns the record that the reader is at, which is valid until it moves.
func (s *StreamReader) Record() *spill.Record { return s.cursor.Record() }

// Advance moves to the next record.
func (s *StreamReader) Advance() { s.more = s.cursor.Next() }

// Err returns the failure that ended the records early, if any.
func (s *StreamReader) Err() error { return s.cursor.Err() }

// Close frees the reader's memory and temporary files.
func (s *StreamReader) Close() { s.cursor.Close() }

// IsAt reports whether the reader is at a record with the key.
func (s *StreamReader) IsAt(key []byte) bool { return s.more && bytes.Equal(s.Record().Group, key) }

// SkipTo moves past the records with lower keys, and reports whether the reader is then at the key.
func (s *StreamReader) SkipTo(key []byte) bool {
	for s.more && bytes.Compare(s.Record().Group, key) < 0 {
		s.Advance()
	}
	return s.IsAt(key)
}

// Take moves past the records that have the key, and shows visit the value of each.
func (s *StreamReader) Take(key []byte, visit func(value []byte)) {
	for ; s.IsAt(key); s.Advance() {
		visit(s.Record().Value)
	}
}

// Skip moves past the records that have the key.
func (s *StreamReader) Skip(key []byte) { s.Take(key, func([]byte) {}) }

// LowestKey returns the lowest of the keys that the readers are at. It reports false if all have ended.
func LowestKey(readers ...*StreamReader) (key []byte, found bool) {
	for _, s := range readers {
		if s.more && (!found || bytes.Compare(s.Record().Group, key) < 0) {
			key, found = s.Record().Group, true
		}
	}
	return key, found
}
