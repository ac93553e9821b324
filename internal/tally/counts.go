package tally

import (
	"cmp"
	"slices"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
)

// Verdicts counts captures by verdict.
type Verdicts struct {
	Allowed    int64 `json:"allowed"`
	Disallowed int64 `json:"disallowed"`
	Unknown    int64 `json:"unknown"`
}

// oneVerdict returns the counts for a single capture.
func oneVerdict(verdict string) Verdicts {
	switch verdict {
	case analyze.Allowed.String():
		return Verdicts{Allowed: 1}
	case analyze.Disallowed.String():
		return Verdicts{Disallowed: 1}
	}
	return Verdicts{Unknown: 1}
}

// Add adds the other counts.
func (v *Verdicts) Add(other Verdicts) {
	v.Allowed += other.Allowed
	v.Disallowed += other.Disallowed
	v.Unknown += other.Unknown
}

// Total counts the captures of all verdicts.
func (v Verdicts) Total() int64 { return v.Allowed + v.Disallowed + v.Unknown }

// Counts holds a number for each of some codes. The zero value is ready for use.
type Counts map[string]int64

// Add adds n to the number of the code.
func (c *Counts) Add(code string, n int64) {
	if *c == nil {
		*c = Counts{}
	}
	(*c)[code] += n
}

// Merge adds the other counts.
func (c *Counts) Merge(other Counts) {
	for code, n := range other {
		c.Add(code, n)
	}
}

// Total adds up the numbers of all codes.
func (c Counts) Total() (sum int64) {
	for _, n := range c {
		sum += n
	}
	return sum
}

// A Count is one entry of Counts.
type Count struct {
	Code string
	N    int64
}

// LargestFirst lists the counts, and breaks ties by code.
func (c Counts) LargestFirst() (list []Count) {
	for code, n := range c {
		list = append(list, Count{code, n})
	}
	slices.SortFunc(list, func(a, b Count) int { return cmp.Or(cmp.Compare(b.N, a.N), cmp.Compare(a.Code, b.Code)) })
	return list
}

// A TimeSpan holds the first and last of some times, in Unix seconds.
type TimeSpan struct {
	First, Last int64
	IsSet       bool
}

// add ignores the zero time.
func (s *TimeSpan) add(at time.Time) {
	if !at.IsZero() {
		s.merge(TimeSpan{at.Unix(), at.Unix(), true})
	}
}

func (s *TimeSpan) merge(other TimeSpan) {
	switch {
	case !s.IsSet:
		*s = other
	case other.IsSet:
		s.First, s.Last = min(s.First, other.First), max(s.Last, other.Last)
	}
}
