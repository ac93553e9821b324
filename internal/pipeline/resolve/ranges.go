package resolve

import (
	"cmp"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/scan"
)

// MinRangeCost is the least work, in captures, that gets parts of its own. Tests lower it.
var MinRangeCost int64 = 200_000

// cutRanges cuts the origins into at most that many ranges of about equal work.
func cutRanges(samples []scan.Sample, most int) (cuts []string) {
	type weighted struct {
		origin string
		cost   float64
	}
	var picks []weighted
	var total int64
	for _, sample := range samples {
		total += sample.Cost
		for _, pick := range sample.Picks {
			picks = append(picks, weighted{pick.Origin, float64(sample.Cost) / float64(len(sample.Picks))})
		}
	}
	slices.SortStableFunc(picks, func(a, b weighted) int { return cmp.Compare(a.origin, b.origin) })
	ranges := max(1, min(int64(most), total/MinRangeCost))
	var sum float64
	for i, pick := range picks {
		// An origin is never cut, however much of the work it is.
		if sum >= float64(total/ranges) && pick.origin != picks[i-1].origin && int64(len(cuts)) < ranges-1 {
			cuts, sum = append(cuts, pick.origin), 0
		}
		sum += pick.cost
	}
	return cuts
}
