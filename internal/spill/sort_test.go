package spill

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/distinct"
)

func randomEntries(count int, order func() uint64) []entry {
	entries := make([]entry, count)
	for i := range entries {
		entries[i] = entry{order: order(), position: uint32(i)}
	}
	return entries
}

func byOrder(a, b entry) int {
	if a.order != b.order {
		return cmp.Compare(a.order, b.order)
	}
	return cmp.Compare(a.position, b.position)
}

func TestEntriesOfAnySpreadAreSortedWithTiesInSequence(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var sorter entrySorter
	for range 300 {
		shift := random.IntN(64)
		got := randomEntries(random.IntN(1000), func() uint64 { return random.Uint64() >> shift >> random.IntN(20) })
		want := slices.SortedFunc(slices.Values(got), byOrder)
		if sorter.sort(got); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestGroupsThatDifferLateOrOnlyInLengthAreSorted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var groups distinct.Set
	var entries []entry
	for range 2000 {
		group := make([]byte, random.IntN(30))
		if len(group) > 0 {
			group[random.IntN(len(group))] = byte(random.IntN(3) * 127)
		}
		if index, isNew := groups.Add(group); isNew {
			entries = append(entries, entry{group: index})
		}
	}
	new(entrySorter).sortGroups(entries, &groups, 0)
	if !slices.IsSortedFunc(entries, func(a, b entry) int { return bytes.Compare(groups.At(a.group), groups.At(b.group)) }) {
		t.Error("the groups are out of order")
	}
}

// BenchmarkSortEntries sorts the captures of one origin, which are spread over a day.
func BenchmarkSortEntries(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	unsorted := randomEntries(10_000, func() uint64 { return random.Uint64N(86400) * 1e6 })
	for name, sort := range map[string]func([]entry){
		"ours": new(entrySorter).sort, "library": func(entries []entry) { slices.SortFunc(entries, byOrder) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				sort(slices.Clone(unsorted))
			}
		})
	}
}
