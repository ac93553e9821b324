package scan

import (
	"cmp"
	"slices"
)

// sampleSize is how many records stand for all those of a task.
const sampleSize = 512

// These are the rough costs of evaluating a record, in captures.
const (
	captureCost = 1
	fetchCost   = 16
)

// A Sample shows how the work of evaluating a task's records is spread over origins.
//
// It holds the records with the lowest ranks, which are hashes. So it is the same however
// the task was divided among workers, and so are the ranges and the parts of the output.
type Sample struct {
	Cost  int64
	Picks []Pick
}

// A Pick is one record of a Sample.
type Pick struct {
	Origin string // its key
	Rank   uint64
}

// offer adds a record to the cost, and picks it if its rank may be among the lowest.
func (s *Sample) offer(origin []byte, hash uint64, cost int64) {
	s.Cost += cost
	// The division makes a record's chance of being picked proportional to its cost.
	rank := hash / uint64(cost)
	// The first sampleSize picks are sorted, and later ones wait behind them for the next trim.
	if len(s.Picks) >= sampleSize && rank > s.Picks[sampleSize-1].Rank {
		return
	}
	s.Picks = append(s.Picks, Pick{string(origin), rank})
	if len(s.Picks) == sampleSize || len(s.Picks) == 2*sampleSize {
		s.trim()
	}
}

// trim sorts the picks, and keeps those with the lowest ranks.
func (s *Sample) trim() {
	slices.SortFunc(s.Picks, func(a, b Pick) int {
		if a.Rank != b.Rank {
			return cmp.Compare(a.Rank, b.Rank)
		}
		return cmp.Compare(a.Origin, b.Origin)
	})
	s.Picks = s.Picks[:min(len(s.Picks), sampleSize)]
}

func mergeSamples(samples []Sample) (merged Sample) {
	for _, s := range samples {
		merged.Cost += s.Cost
		merged.Picks = append(merged.Picks, s.Picks...)
		merged.trim()
	}
	return merged
}
