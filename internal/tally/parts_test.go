package tally

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

func TestHistogramCountsEachTimeInItsBucket(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for bits := range 55 {
		var h Histogram
		var times []int64
		for range 200 {
			times = append(times, random.Int64N(2<<bits)-1<<bits)
			h.add(times[len(times)-1], Verdicts{Allowed: 1})
		}
		want := make([]Verdicts, len(h.Buckets))
		for i := range want {
			for _, at := range times {
				if from := h.Start + int64(i)*h.Width; from <= at && at < from+h.Width {
					want[i].Allowed++
				}
			}
		}
		if !slices.Equal(h.Buckets, want) || len(want) > maxBuckets || h.First != slices.Min(times) ||
			h.Last != slices.Max(times) {
			t.Fatalf("times of %d bits: got %+v, want %v", bits, h, want)
		}
	}
}

func TestRankingKeepsTheFirst(t *testing.T) {
	var all []UnjudgedSite
	var ranked Ranking[UnjudgedSite]
	for _, n := range rand.New(rand.NewPCG(1, 1)).Perm(3 * MaxRanked) {
		all = append(all, UnjudgedSite{Unknown: int64(n / 7), Origin: strings.Repeat("a", n%7)})
		ranked.Add(all[len(all)-1])
	}
	slices.SortFunc(all, UnjudgedSite.Compare)
	if !slices.Equal(ranked.Top, all[:MaxRanked]) || ranked.Total != 3*MaxRanked {
		t.Errorf("got %v", ranked)
	}
}

func TestBlockingTakesSitesOutAgain(t *testing.T) {
	var b Blocking
	b.Add(robots.PolicyAll, true, 3)
	b.Add(robots.PolicyAll, false, 1)
	b.Add(robots.PolicySome, true, 2)
	b.Add(robots.PolicyNone, true, 1)
	b.Add(robots.PolicyAll, true, -1)
	if want := (Blocking{Sites: 6, All: 3, Some: 2, AllByName: 2, SomeByName: 2}); b != want {
		t.Errorf("got %+v, want %+v", b, want)
	}
}
