package trend

import (
	"encoding/binary"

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
	columns             []agentCounts // in step with agentColumns
}

type agentCounts struct {
	tally.Blocking
	most, naming, reserving int64
	allWeight               weight
}

func newCounts(columns int) *counts { return &counts{columns: make([]agentCounts, columns)} }

// addState counts a site that is in a state. With n = -1 and a negated weight, it takes the site out again.
func (c *counts) addState(s state, n int64, w weight) {
	if s == unknown {
		return
	}
	c.known += n
	c.knownWeight.add(w)
	for i := range c.columns {
		column, treated := &c.columns[i], s.of(i)
		column.Add(treated.policy(), treated.has(blocksAllByName), n)
		if treated.has(blocksAll) {
			column.allWeight.add(w)
		} else if treated.has(blocksMost) {
			column.most += n
		}
		if treated.has(namesAgent) {
			column.naming += n
		}
		if treated.has(reservesHome) {
			column.reserving += n
		}
	}
}

// numbers returns the counts that a trend shows, in the order in which they are stored.
func (c *agentCounts) numbers() [6]*int64 {
	return [...]*int64{&c.All, &c.AllByName, &c.Some, &c.most, &c.naming, &c.reserving}
}

func (c *counts) append(e record.Encoder) record.Encoder {
	e = c.knownWeight.append(c.weight.append(e.Int(c.sites).Int(c.known).Int(c.unusable)))
	for i := range c.columns {
		for _, n := range c.columns[i].numbers() {
			e = e.Int(*n)
		}
		e = c.columns[i].allWeight.append(e)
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
		for _, n := range c.columns[i].numbers() {
			*n += d.Int()
		}
		c.columns[i].allWeight.add(decodeWeight(&d))
	}
}

// A cohort is the sites of a bucket that are known from and until the same periods. No task can tell which sites
// are in the panel, since that depends on the periods of all the others. The finish stage tells it by cohort.
type cohort struct {
	bucket bucket
	known  span
}

func (c cohort) append(e record.Encoder) record.Encoder {
	return e.Int(int64(c.bucket.by)).Text(c.bucket.value).Int(int64(c.known.from)).Int(int64(c.known.until))
}

func decodeCohort(d *record.Decoder) cohort {
	return cohort{bucket{int(d.Int()), d.Text()}, span{period(d.Int()), period(d.Int())}}
}

// differences gathers, for each cohort and period, how the counts differ from those of the period before.
// Its records have the period as their group, and the cohort and the counts as their value.
type differences struct {
	held    map[cohortPeriod]*counts
	maxHeld int
	columns int
	sorter  *spill.Sorter
}

type cohortPeriod struct {
	cohort
	period period
}

func newDifferences(to *spill.Writer, columns int, memory int64) *differences {
	const entryBytes, columnBytes = 240, 80
	return &differences{
		held: map[cohortPeriod]*counts{}, maxHeld: int(memory / 2 / int64(entryBytes+columns*columnBytes)),
		columns: columns, sorter: spill.NewSorter(to, memory/2),
	}
}

func (d *differences) at(of cohort, p period) *counts {
	key := cohortPeriod{of, p}
	c := d.held[key]
	if c == nil {
		c = newCounts(d.columns)
		d.held[key] = c
	}
	return c
}

// addSite counts a site in every period.
func (d *differences) addSite(of cohort, w weight, transitions []transition, unusable []span) error {
	population := d.at(of, always)
	population.sites++
	population.weight.add(w)
	for _, periods := range unusable {
		d.at(of, periods.from).unusable++
		d.at(of, periods.until).unusable--
	}
	current := unknown
	for _, t := range transitions {
		difference := d.at(of, t.period)
		difference.addState(current, -1, w.negated())
		difference.addState(t.state, 1, w)
		current = t.state
		if err := d.spillOver(d.maxHeld); err != nil {
			return err
		}
	}
	return d.spillOver(d.maxHeld)
}

// spillOver empties the map if it holds more entries than that.
func (d *differences) spillOver(entries int) error {
	if len(d.held) <= entries {
		return nil
	}
	var value record.Encoder
	for key, c := range d.held {
		value = c.append(key.append(value[:0]))
		if err := d.sorter.Add(key.period.key(), 0, value); err != nil {
			return err
		}
	}
	clear(d.held)
	return nil
}

// sorted writes out all that is held.
func (d *differences) sorted() ([]spill.SortedFile, error) {
	if err := d.spillOver(0); err != nil {
		return nil, err
	}
	return d.sorter.Sorted()
}

// key returns bytes that sort as the periods do.
func (p period) key() []byte { return binary.BigEndian.AppendUint64(nil, uint64(p)^1<<63) }
