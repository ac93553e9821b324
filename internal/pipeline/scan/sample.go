package scan

import (
	"cmp"
	"slices"
)

// sampleSize is how many records stand for all those of a task.
const sampleSize = 512

// What evaluating a record costs, roughly, in captures.
const (
	captureCost = 1
	fetchCost   = 16
)

// A Sample shows how the work of evaluating a task's records is spread over origins.
//
// It holds the records with the lowest hashes. So it is the same however the
// task was shared out or spilled, and so are the parts of the output.
type Sample struct {
	Cost  int64
	Picks []Pick
}

// A Pick is one record of a Sample.
type Pick struct {
	Origin string // its key
	Rank   uint64
}

func (s *Sample) offer(origin []byte, hash uint64, cost int64) {
	s.Cost += cost
	// After a trim, the last of the first sampleSize picks is the one to beat.
	rank := hash / uint64(cost)
	if len(s.Picks) >= sampleSize && rank > s.Picks[sampleSize-1].Rank {
		return
	}
	s.Picks = append(s.Picks, Pick{string(origin), rank})
	if len(s.Picks) == sampleSize || len(s.Picks) == 2*sampleSize {
		s.trim()
	}
}

func (s *Sample) trim() {
	slices.SortFunc(s.Picks, func(a, b Pick) int { return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Origin, b.Origin)) })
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
