package distinct

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestStringsAndBytesShareIndexes(t *testing.T) {
	var s Set
	s.AddAll(nil, []string{"ab"}, strings.Clone)
	s.Add(nil)
	if index, isNew := s.Add([]byte("ab")); index != 0 || isNew {
		t.Errorf("got index %d, new %t", index, isNew)
	}
	if got := string(s.Bytes()); got != "\x02\x00\x00\x00ab\x00\x00\x00\x00" {
		t.Errorf("got %q", got)
	}
}

func TestStringsWhoseHashesCollide(t *testing.T) {
	var s Set
	const count = 500
	for range 2 {
		for i := range uint32(2 * count) {
			value := strconv.Itoa(int(i % count))
			index, isNew := add(&s, value, ^(i % count % 7)) // The search wraps around the table's end.
			if index != i%count || isNew != (i < count) || string(s.At(index)) != value {
				t.Fatalf("call %d gave index %d, new %t", i, index, isNew)
			}
		}
		s.Reset()
	}
}

func TestBatchesGiveTheIndexesThatAddGives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var batched, oneByOne Set
	var batch Batch
	for round := range 200 {
		var places, want []uint32
		for range random.IntN(BatchSize + 1) {
			value := bytes.Repeat([]byte("a"), random.IntN(round+1)) // Early rounds repeat the last value often.
			index, _ := oneByOne.Add(value)
			places, want = append(places, batch.Append(value)), append(want, index)
		}
		indexes := batched.AddBatch(&batch)
		for i, place := range places {
			if indexes[place] != want[i] {
				t.Fatalf("round %d: value %d has index %d, want %d", round, i, indexes[place], want[i])
			}
		}
	}
	if !bytes.Equal(batched.Bytes(), oneByOne.Bytes()) {
		t.Error("the sets differ")
	}
}

func TestAnAdmittedValueStandsForTheOneGiven(t *testing.T) {
	for name, addAll := range map[string]func(*Set, []uint32, []string, func(string) string) []uint32{
		"AddAll": (*Set).AddAll, "AddSorted": (*Set).AddSorted,
	} {
		var s Set
		got := addAll(&s, nil, []string{"a", "a", "B", "B", "b", "c"}, strings.ToLower)
		if !slices.Equal(got, []uint32{0, 0, 1, 1, 1, 2}) || string(s.At(1)) != "b" {
			t.Errorf("%s gave %v, and holds %q", name, got, s.Bytes())
		}
	}
}
