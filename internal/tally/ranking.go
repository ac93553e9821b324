package tally

import (
	"slices"
	"sort"
)

// MaxRanked is the length of every list in a report.
const MaxRanked = 100

// A Ranking keeps the MaxRanked entries that come first, and counts them all.
// Of equal entries, the one added earlier comes first.
type Ranking[T interface{ Compare(T) int }] struct {
	Top   []T
	Total int64
}

// Add counts the entry. It returns the copy that it keeps, which is valid until the next
// call, or nil if the entry ranks too low. So what is costly to fill in can wait until then.
func (r *Ranking[T]) Add(entry T) *T {
	r.Total++
	return r.insert(entry)
}

// Shown is the number of entries kept.
func (r Ranking[T]) Shown() int64 { return int64(len(r.Top)) }

// Merge adds the entries of the other ranking.
func (r *Ranking[T]) Merge(other Ranking[T]) {
	r.Total += other.Total
	for _, entry := range other.Top {
		r.insert(entry)
	}
}

func (r *Ranking[T]) insert(entry T) *T {
	if len(r.Top) == MaxRanked && entry.Compare(r.Top[MaxRanked-1]) >= 0 {
		return nil
	}
	at := sort.Search(len(r.Top), func(i int) bool { return entry.Compare(r.Top[i]) < 0 })
	r.Top = slices.Insert(r.Top[:min(len(r.Top), MaxRanked-1)], at, entry)
	return &r.Top[at]
}
