package analyze

import (
	"cmp"
	"sort"
	"time"
)

// A Position is where a record lies in its file. It tells which of two records in the same second
// came first. The zero value tells nothing.
type Position struct {
	File   string
	Offset int64
	// Number counts the file's captures from 1. It is set, and Offset is not, for a record that has no offset.
	Number int64
}

// isAfter reports whether p is known to lie after other.
func (p *Position) isAfter(other *Position) bool {
	if p.File == "" || p.File != other.File || (p.Number == 0) != (other.Number == 0) {
		return false
	}
	return p.Number > other.Number || p.Offset > other.Offset
}

func compareFetches(a, b *Fetch) int {
	p, q := &a.Position, &b.Position
	return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.span(), b.span()),
		cmp.Compare(p.File, q.File), cmp.Compare(p.Number, q.Number), cmp.Compare(p.Offset, q.Offset))
}

func hasFraction(t time.Time, precision time.Duration) bool {
	return t.Nanosecond() != 0 || (0 < precision && precision < time.Second)
}

// isAfter reports whether the fetch is known to have come after a capture of the same second.
// Fractions of the second decide if both have them, and else the order of one client's records in one file.
func (f *Fetch) isAfter(c *Capture) bool {
	bothHaveFractions := hasFraction(f.Time, f.TimePrecision) && hasFraction(c.Time, c.TimePrecision)
	if bothHaveFractions && !f.Time.Equal(c.Time) {
		return f.Time.After(c.Time)
	}
	return f.Client.is(c.Client) && f.Position.isAfter(&c.Position)
}

// follows reports whether the fetch is after every capture that the previous one is after.
// A stretch of such fetches can be searched by halving.
func (f *Fetch) follows(previous *Fetch) bool {
	if f.Time.Unix() != previous.Time.Unix() ||
		hasFraction(f.Time, f.TimePrecision) != hasFraction(previous.Time, previous.TimePrecision) {
		return false
	}
	if f.Client == "" && previous.Client == "" {
		return true
	}
	return f.Client.is(previous.Client) && f.Position.isAfter(&previous.Position)
}

// countBefore returns how many entries may have come before the capture's moment. Of those in the
// capture's own second, it leaves out the last ones, for as long as they are known to have come after it.
func (s *sequence) countBefore(c *Capture, when moment) int {
	end := s.countUpTo(when.second)
	if when.onlyEarlier {
		end = s.withoutLater(end, when.second)
	}
	for when.isOwn && end > 0 && s.entries[end-1].second == when.second {
		start := int(s.entries[end-1].stretchStart)
		before := sort.Search(end-start, func(i int) bool { return s.entries[start+i].fetch.isAfter(c) })
		if before > 0 {
			return start + before
		}
		end = start
	}
	return end
}
