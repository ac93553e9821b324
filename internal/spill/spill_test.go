package spill

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

func randomRecords(rng *rand.Rand, n int) []Record {
	records := make([]Record, n)
	for i := range records {
		size := rng.IntN(200)
		if rng.IntN(2000) == 0 {
			size = 600 << 10
		}
		records[i] = Record{
			Group: []byte(strings.TrimLeft(fmt.Sprint(rng.IntN(1+rng.IntN(300))), "0")), // "" too
			Order: []uint64{0, 1, 1 << 63, rng.Uint64()}[rng.IntN(4)],
			Value: fmt.Appendf(nil, "%*d", size, i),
		}
	}
	return records
}

func stablySorted(records []Record, keep func(group []byte) bool) []Record {
	records = slices.DeleteFunc(slices.Clone(records), func(r Record) bool { return !keep(r.Group) })
	slices.SortStableFunc(records, func(a, b Record) int {
		return cmp.Or(bytes.Compare(a.Group, b.Group), cmp.Compare(a.Order, b.Order))
	})
	return records
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func clone(r *Record) Record { return Record{bytes.Clone(r.Group), r.Order, bytes.Clone(r.Value)} }

func drain(c *Cursor) (records []Record, err error) {
	defer c.Close()
	for c.Next() {
		records = append(records, clone(c.Record()))
	}
	return records, c.Err()
}

func checkSame(t *testing.T, got, want []Record) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b Record) bool {
		return bytes.Equal(a.Group, b.Group) && a.Order == b.Order && bytes.Equal(a.Value, b.Value)
	}) {
		t.Fatalf("got %d records that differ from the %d wanted", len(got), len(want))
	}
}

func writeRuns(records []Record, budget int64) ([]byte, []SortedFile) {
	var object bytes.Buffer
	sorter := NewSorter(NewWriter(&object, "object"), budget)
	for _, r := range records {
		must(0, sorter.Add(r.Group, r.Order, r.Value))
	}
	sorted := must(sorter.Sorted())
	return object.Bytes(), sorted
}

func readerOf(object []byte) ReadFunc {
	return func(_ string, offset int64, p []byte) error {
		_, err := bytes.NewReader(object).ReadAt(p, offset)
		return err
	}
}

func TestMergeIsAStableSortWhateverTheBudget(t *testing.T) {
	records := randomRecords(rand.New(rand.NewPCG(1, 1)), 6000)
	for _, budget := range []int64{20 << 10, 300 << 10, 1 << 30} {
		object, sorted := writeRuns(records, budget)
		for _, keys := range []Range{{}, {To: []byte("1")}, {From: []byte("1"), To: []byte("25")}, {From: []byte("250")}, {From: []byte("x")}} {
			dir := t.TempDir()
			got := must(drain(must(Merge(readerOf(object), sorted, keys, Limits{budget, dir}))))
			checkSame(t, got, stablySorted(records, func(g []byte) bool { return bytes.Compare(g, keys.From) >= 0 && !keys.endsBefore(g) }))
			if left := must(os.ReadDir(dir)); len(left) > 0 {
				t.Errorf("%s was left behind", left[0].Name())
			}
		}
		halves := []*Scratch{NewScratch(Limits{budget, t.TempDir()}), NewScratch(Limits{budget, t.TempDir()})}
		for i, r := range records {
			must(0, halves[2*i/len(records)].Add(r.Group, r.Order, r.Value))
		}
		checkSame(t, must(drain(must(Sorted(halves...)))), stablySorted(records, func([]byte) bool { return true }))
	}
}

func TestProbeFindsExactlyItsGroups(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	records := randomRecords(rng, 20000)
	object, sorted := writeRuns(records, 1<<30)
	for range 30 {
		groups := [][]byte{}
		for _, r := range randomRecords(rng, rng.IntN(12)) {
			groups = append(groups, r.Group)
		}
		slices.SortFunc(groups, bytes.Compare)
		var got []Record
		must(0, Probe(readerOf(object), sorted[0], groups, func(r *Record) error {
			got = append(got, clone(r))
			return nil
		}))
		checkSame(t, got, stablySorted(records, func(g []byte) bool {
			_, found := slices.BinarySearchFunc(groups, g, bytes.Compare)
			return found
		}))
	}
}

func TestDamageIsAnErrorOrHarmless(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	records := randomRecords(rng, 1500)
	object, sorted := writeRuns(records, 100<<10)
	for range 100 {
		damaged := bytes.Clone(object)
		damaged[rng.IntN(len(damaged))] ^= 1 << rng.IntN(8)
		cursor, err := Merge(readerOf(damaged), sorted, Range{}, Limits{Bytes: 1 << 30})
		if err != nil {
			continue
		}
		if got, err := drain(cursor); err == nil {
			checkSame(t, got, stablySorted(records, func([]byte) bool { return true }))
		}
	}
}

func TestShelfOverflowsToDisk(t *testing.T) {
	shelf := NewBlobStore(Limits{Bytes: 6, TempDir: t.TempDir()})
	defer shelf.Close()
	words := []string{"first", "second", "", "third"}
	var items []Blob
	for _, word := range words {
		items = append(items, must(shelf.Put([]byte(word))))
	}
	for i, item := range items {
		if got := string(must(shelf.Get(item))); got != words[i] {
			t.Errorf("got %q, want %q", got, words[i])
		}
	}
}
