package robots

import (
	"cmp"
	"math/bits"
	"slices"
)

// A trigramIndex files each rule under the rarest three bytes in a row that its
// pattern needs, and tries it only on a path that has them.
type trigramIndex struct {
	used slotSet
	// Slots in use are numbered in order, so that a few rules need no large table.
	usedBefore [len(slotSet{})]uint16 // each word of used
	buckets    [][]*rule              // by that number, each strongest first
}

// A slotSet has a bit for each hash of a trigram.
type slotSet [slots / 64]uint64

const (
	slotBits = 10
	slots    = 1 << slotBits
)

// slotOf hashes the low three bytes of window.
func slotOf(window uint32) uint32 { return (window << 8) * 0x9E3779B1 >> (32 - slotBits) }

func newTrigramIndex(rules []*rule) *trigramIndex {
	var uses [slots]int32
	for _, r := range rules {
		for slot := range r.trigramSlots {
			uses[slot]++
		}
	}
	type filing struct {
		slot uint32
		rule *rule
	}
	filed := make([]filing, len(rules))
	for i, r := range rules {
		for slot := range r.trigramSlots {
			if filed[i].rule == nil || uses[slot] < uses[filed[i].slot] {
				filed[i] = filing{slot, r}
			}
		}
	}
	slices.SortFunc(filed, func(a, b filing) int { return cmp.Or(cmp.Compare(a.slot, b.slot), strongestFirst(a.rule, b.rule)) })

	x, from := &trigramIndex{}, 0
	for i, f := range filed {
		rules[i] = f.rule
		if i+1 == len(filed) || filed[i+1].slot != f.slot {
			x.used[f.slot/64] |= 1 << (f.slot % 64)
			x.buckets, from = append(x.buckets, rules[from:i+1]), i+1
		}
	}
	for i := 1; i < len(x.used); i++ {
		x.usedBefore[i] = x.usedBefore[i-1] + uint16(bits.OnesCount64(x.used[i-1]))
	}
	return x
}

func (x *trigramIndex) best(path string, best *rule) *rule {
	untried := x.used // a long path repeats its trigrams
	var window uint32
	for i := range len(path) {
		window = window<<8 | uint32(path[i])
		slot := slotOf(window)
		word, bit := slot/64, uint64(1)<<(slot%64)
		if untried[word]&bit == 0 {
			continue
		}
		untried[word] &^= bit
		for _, r := range x.buckets[int(x.usedBefore[word])+bits.OnesCount64(x.used[word]&(bit-1))] {
			if r.beats(best) && r.matches(path) {
				best = r
			}
		}
	}
	return best
}

// trigramSlots yields the slot of each three bytes in a row that the pattern has
// after its prefix.
func (p *pattern) trigramSlots(yield func(uint32) bool) {
	var window uint32
	run := 0
	for _, c := range []byte(p.glob[p.head:]) {
		window = window<<8 | uint32(c)
		if run++; c == '*' {
			run = 0
		}
		if run >= 3 && !yield(slotOf(window)) {
			return
		}
	}
}

func hasTrigram(r *rule) bool {
	for range r.trigramSlots {
		return true
	}
	return false
}
