package bundle

import (
	"errors"

	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

// sortMemory is what each of the few sorts may hold before it uses the disk.
const sortMemory = 32 << 20

// A sorter sorts any number of values by group, and then by order.
type sorter[T any] struct {
	*spill.Scratch
	codec *history.Codec[T]
}

func newSorter[T any](tempDir string) sorter[T] {
	return sorter[T]{spill.NewScratch(spill.Limits{Bytes: sortMemory, TempDir: tempDir}), history.NewCodec[T]()}
}

func (s sorter[T]) add(group string, order uint64, value T) error {
	encoded, err := s.codec.Encode(&value)
	if err != nil {
		return err
	}
	return s.Add([]byte(group), order, encoded)
}

// sorted returns a cursor at the first value.
func (s sorter[T]) sorted() (*cursor[T], error) {
	records, err := spill.Sorted(s.Scratch)
	if err != nil {
		return nil, err
	}
	c := &cursor[T]{records: records, codec: s.codec}
	c.next()
	return c, nil
}

// A cursor is at a value while valid is set.
type cursor[T any] struct {
	valid bool
	group string
	order uint64
	value *T

	records *spill.Cursor
	codec   *history.Codec[T]
	err     error
}

func (c *cursor[T]) next() {
	c.valid = c.records.Next()
	if c.valid {
		r := c.records.Record()
		c.group, c.order = string(r.Group), r.Order
		c.value, c.err = c.codec.Decode(r.Value)
		c.valid = c.err == nil
	}
}

// isIn reports whether the cursor is at a value of the group.
func (c *cursor[T]) isIn(group string) bool { return c.valid && c.group == group }

// Close returns the error, if any, that ended the values early.
func (c *cursor[T]) Close() error {
	defer c.records.Close()
	return errors.Join(c.err, c.records.Err())
}
