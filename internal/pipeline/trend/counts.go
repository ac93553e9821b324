package trend

import (
	"encoding/binary"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/tally"
)

// counts are the totals of some sites, or the difference between two periods' totals.
type counts struct {
	sites, known int64
	// unusable counts the sites that were asked for robots.txt, and have given no good answer.
	unusable            int64
	weight, knownWeight weight
	columns             []blockingCounts // in step with agentColumns
}

type blockingCounts struct {
	tally.Blocking
	allWeight weight
}

func newCounts(columns int) *counts { return &counts{columns: make([]blockingCounts, columns)} }

// addState counts a site that is in a state. With n = -1 and a negated weight, it takes the site out again.
func (c *counts) addState(s state, n int64, w weight) {
	if s == unknown {
		return
	}
	c.known += n
	c.knownWeight.add(w)
	for i := range c.columns {
		column, treated := &c.columns[i], s.of(i)
		column.Add(treated.policy(), treated.named(), n)
		if treated.policy() == robots.PolicyAll {
			column.allWeight.add(w)
		}
	}
}

func (c *counts) append(e record.Encoder) record.Encoder {
	e = c.knownWeight.append(c.weight.append(e.Int(c.sites).Int(c.known).Int(c.unusable)))
	for _, column := range c.columns {
		e = column.allWeight.append(e.Int(column.All).Int(column.AllByName).Int(column.Some))
	}
	return e
}

// addEncoded adds the counts that append wrote.
func (c *counts) addEncoded(d record.Decoder) {
	c.sites += d.Int()
	c.known += d.Int()
	c.unusable += d.Int()
	c.weight.add(decodeWeight(&d))
	c.knownWeight.add(decodeWeight(&d))
	for i := range c.columns {
		column := &c.columns[i]
		column.Merge(tally.Blocking{All: d.Int(), AllByName: d.Int(), Some: d.Int()})
		column.allWeight.add(decodeWeight(&d))
	}
}

// differences gathers, for each bucket and period, how the counts differ from those of the period before.
// Its records have the period as their group, and the bucket and the counts as their value.
type differences struct {
	held    map[bucketPeriod]*counts
	maxHeld int
	columns int
	sorter  *spill.Sorter
}

type bucketPeriod struct {
	bucket string
	period period
}

func newDifferences(to *spill.Writer, columns int, memory int64) *differences {
	const entryBytes, columnBytes = 200, 40
	return &differences{
		held: map[bucketPeriod]*counts{}, maxHeld: int(memory / 2 / int64(entryBytes+columns*columnBytes)),
		columns: columns, sorter: spill.NewSorter(to, memory/2),
	}
}

func (d *differences) at(bucket string, p period) *counts {
	key := bucketPeriod{bucket, p}
	c := d.held[key]
	if c == nil {
		c = newCounts(d.columns)
		d.held[key] = c
	}
	return c
}

// spillIfFull keeps the differences within their memory.
func (d *differences) spillIfFull() error {
	if len(d.held) <= d.maxHeld {
		return nil
	}
	return d.spill()
}

func (d *differences) spill() error {
	var value record.Encoder
	for key, c := range d.held {
		value = c.append(value[:0].Text(key.bucket))
		if err := d.sorter.Add(key.period.key(), 0, value); err != nil {
			return err
		}
	}
	clear(d.held)
	return nil
}

// sorted writes out all that is held.
func (d *differences) sorted() ([]spill.SortedFile, error) {
	if err := d.spill(); err != nil {
		return nil, err
	}
	return d.sorter.Sorted()
}

// key returns bytes that sort as the periods do.
func (p period) key() []byte { return binary.BigEndian.AppendUint64(nil, uint64(p)^1<<63) }
