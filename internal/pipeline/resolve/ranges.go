package resolve

import (
	"cmp"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/scan"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// MinRangeCost is the least work, in captures, that is worth a range and parts of its own. Tests lower it.
var MinRangeCost int64 = 200_000

// evaluateRanges returns how many of the plan's evaluate tasks are worth having.
func evaluateRanges(samples []scan.Sample, tasks int) int {
	var total int64
	for _, sample := range samples {
		total += sample.Cost
	}
	return int(max(1, min(int64(tasks), total/MinRangeCost)))
}

// rangeAt returns the keys between two cuts.
func rangeAt(cuts []string, number int) (keys spill.Range) {
	if number > 0 {
		keys.From = []byte(cuts[number-1])
	}
	if number < len(cuts) {
		keys.To = []byte(cuts[number])
	}
	return keys
}

// cutRanges cuts the origins into at most so many ranges of about equal work.
// It returns the key at which each range but the first begins.
func cutRanges(samples []scan.Sample, ranges int) (cuts []string) {
	if ranges == 1 {
		return nil
	}
	// Each pick stands for an equal share of its sample's cost.
	type weightedPick struct {
		host string // its key
		cost float64
	}
	var picks []weightedPick
	var total int64
	for _, sample := range samples {
		total += sample.Cost
		for _, pick := range sample.Picks {
			picks = append(picks, weightedPick{hostKeyOf(pick.Origin),
				float64(sample.Cost) / float64(len(sample.Picks))})
		}
	}
	slices.SortStableFunc(picks, func(a, b weightedPick) int { return cmp.Compare(a.host, b.host) })
	var cost float64 // of the range so far
	for i, pick := range picks {
		// A host is never cut, however much of the work it is.
		if i > 0 && cost >= float64(total/int64(ranges)) && pick.host != picks[i-1].host && len(cuts) < ranges-1 {
			cuts = append(cuts, pick.host)
			cost = 0
		}
		cost += pick.cost
	}
	return cuts
}

func hostKeyOf(originKey string) string {
	if originKey == "" {
		return ""
	}
	return string(weburl.OriginOfKey(originKey).AppendHostKey(nil))
}
