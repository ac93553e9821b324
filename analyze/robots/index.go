package robots

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
)

// A ruleIndex narrows a large set down to the few rules that may match a path.
//
// Rules are filed under their prefix, the text before the first star. Among the
// sorted prefixes, all that a path starts with are the last one not above the
// path, or prefixes of that one, so one binary search and a walk up finds them.
//
// That does nothing for a crowd of rules like "/*?sort=" that share a prefix.
// Each of those is filed under its rarest three bytes, and tried only on a path
// that has them.
type ruleIndex struct {
	prefixes []prefixEntry
	rules    []*rule   // by prefix, then strongest first
	trigrams [][]*rule // by hash, then strongest first; the length is a power of two
}

type prefixEntry struct {
	prefix   string
	parent   int32 // the longest other prefix that this one starts with, or -1
	from, to int32 // its rules
}

const (
	crowd    = 4       // rules with one prefix, beyond which trigrams are quicker
	maxSlots = 1 << 11 // of the trigram table
)

func newRuleIndex(rules []rule) *ruleIndex {
	sorted := make([]*rule, len(rules))
	for i := range rules {
		sorted[i] = &rules[i]
	}
	slices.SortFunc(sorted, func(a, b *rule) int {
		return cmp.Or(strings.Compare(a.prefix(), b.prefix()), strongestFirst(a, b))
	})
	x := &ruleIndex{rules: make([]*rule, 0, len(rules))}
	var crowded []*rule
	for len(sorted) > 0 {
		prefix, n, from := sorted[0].prefix(), 1, len(x.rules)
		for n < len(sorted) && sorted[n].prefix() == prefix {
			n++
		}
		for _, r := range sorted[:n] {
			if n > crowd && hasTrigram(r) {
				crowded = append(crowded, r)
			} else {
				x.rules = append(x.rules, r)
			}
		}
		parent := x.longestPrefix(prefix, int32(len(x.prefixes)-1))
		x.prefixes = append(x.prefixes, prefixEntry{prefix, parent, int32(from), int32(len(x.rules))})
		sorted = sorted[n:]
	}
	if len(crowded) > 0 {
		x.fileByTrigram(crowded)
	}
	return x
}

func strongestFirst(a, b *rule) int { return cmp.Or(int(b.rank-a.rank), int(a.line-b.line)) }

// longestPrefix walks up from entry i to the first that path starts with, or -1.
func (x *ruleIndex) longestPrefix(path string, i int32) int32 {
	for i >= 0 && !strings.HasPrefix(path, x.prefixes[i].prefix) {
		i = x.prefixes[i].parent
	}
	return i
}

func (x *ruleIndex) best(path string, best *rule) *rule {
	low, high := 0, len(x.prefixes)
	for low < high {
		if middle := (low + high) / 2; x.prefixes[middle].prefix <= path {
			low = middle + 1
		} else {
			high = middle
		}
	}
	for i := x.longestPrefix(path, int32(low-1)); i >= 0; i = x.prefixes[i].parent {
		for _, r := range x.rules[x.prefixes[i].from:x.prefixes[i].to] {
			if r.beats(best) && r.matchesAfterPrefix(path) {
				best = r
			}
		}
	}
	if x.trigrams != nil {
		best = x.bestByTrigram(path, best)
	}
	return best
}

func (x *ruleIndex) bestByTrigram(path string, best *rule) *rule {
	var tried [maxSlots / 64]uint64 // a long path repeats its trigrams
	var window uint32
	for i := range len(path) {
		window = window<<8 | uint32(path[i])
		slot := x.slot(window)
		if len(x.trigrams[slot]) == 0 || tried[slot/64]&(1<<(slot%64)) != 0 {
			continue
		}
		tried[slot/64] |= 1 << (slot % 64)
		for _, r := range x.trigrams[slot] {
			if r.beats(best) && r.matches(path) {
				best = r
			}
		}
	}
	return best
}

// slot hashes the low three bytes of window.
func (x *ruleIndex) slot(window uint32) uint32 {
	return (window << 8) * 0x9E3779B1 >> 21 & uint32(len(x.trigrams)-1)
}

func (x *ruleIndex) fileByTrigram(rules []*rule) {
	x.trigrams = make([][]*rule, min(2<<bits.Len(uint(len(rules))), maxSlots))
	uses := make([]int32, len(x.trigrams))
	for _, r := range rules {
		for window := range r.trigrams {
			uses[x.slot(window)]++
		}
	}
	slices.SortFunc(rules, strongestFirst)
	for _, r := range rules {
		rarest := -1
		for window := range r.trigrams {
			if slot := int(x.slot(window)); rarest < 0 || uses[slot] < uses[rarest] {
				rarest = slot
			}
		}
		x.trigrams[rarest] = append(x.trigrams[rarest], r)
	}
}

// trigrams yields each three bytes in a row that the pattern has after its
// prefix, as the low bytes of a number.
func (p *pattern) trigrams(yield func(uint32) bool) {
	var window uint32
	run := 0
	for _, c := range []byte(p.glob[p.head:]) {
		window = window<<8 | uint32(c)
		if run++; c == '*' {
			run = 0
		}
		if run >= 3 && !yield(window) {
			return
		}
	}
}

func hasTrigram(r *rule) bool {
	for range r.trigrams {
		return true
	}
	return false
}
