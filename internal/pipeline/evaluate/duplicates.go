package evaluate

import (
	"github.com/cespare/xxhash/v2"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
)

// duplicates finds the archive records that an earlier input holds too, by URL, time and WARC-Record-ID.
// The copies of a record have the same order in the stream, so only the records of one order are remembered.
type duplicates struct {
	order uint64
	seen  []seenRecord
	// index holds the first of seen. Most orders have records of one input alone, and never need it.
	index   map[recordKey]*seenRecord
	indexed int
}

type recordKey struct {
	id        record.Hash
	url, time uint64
}

type seenRecord struct {
	key      recordKey
	input    int
	position analyze.Position
}

func (d *duplicates) reset() { *d = duplicates{seen: d.seen[:0]} }

// mark sets the capture's isDuplicate. It gives a duplicate the position of the first copy, so that both are
// judged alike: of the copies of a fetch too, only the first counts.
func (d *duplicates) mark(c *capture) {
	c.isDuplicate = false
	if c.ID == 0 {
		return
	}
	if c.order != d.order {
		d.reset()
		d.order = c.order
	}
	key := recordKey{c.ID, xxhash.Sum64String(c.URL), record.OrderOf(c.Time)}
	if len(d.seen) > 0 && d.seen[0].input != c.Input {
		if first := d.find(key); first != nil && first.input != c.Input {
			c.isDuplicate, c.judged.Position = true, first.position
			return
		}
	}
	d.seen = append(d.seen, seenRecord{key, c.Input, c.judged.Position})
}

func (d *duplicates) find(key recordKey) *seenRecord {
	if d.index == nil {
		d.index = map[recordKey]*seenRecord{}
	}
	for ; d.indexed < len(d.seen); d.indexed++ {
		if seen := &d.seen[d.indexed]; d.index[seen.key] == nil {
			d.index[seen.key] = seen
		}
	}
	return d.index[key]
}
