package robots

import (
	"cmp"
	"encoding/binary"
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
// Those go to a trigramIndex.
type ruleIndex struct {
	prefixes []prefixEntry
	leads    []uint64 // of the prefixes
	rules    []*rule  // by prefix, then strongest first
	crowded  *trigramIndex
}

type prefixEntry struct {
	prefix   string
	parent   int32 // the longest other prefix that this one starts with, or -1
	from, to int32 // its rules
}

// crowd is the number of rules with one prefix beyond which trigrams are quicker.
const crowd = 3

func newRuleIndex(rules []rule) *ruleIndex {
	sorted := make([]*rule, len(rules))
	for i := range rules {
		sorted[i] = &rules[i]
	}
	slices.SortFunc(sorted, func(a, b *rule) int {
		return cmp.Or(strings.Compare(a.prefix(), b.prefix()), strongestFirst(a, b))
	})
	x := &ruleIndex{
		prefixes: make([]prefixEntry, 0, len(rules)),
		leads:    make([]uint64, 0, len(rules)),
		rules:    sorted[:0], // filled no faster than sorted is read
	}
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
		x.leads = append(x.leads, lead(prefix))
		sorted = sorted[n:]
	}
	if len(crowded) > 0 {
		x.crowded = newTrigramIndex(crowded)
	}
	return x
}

func strongestFirst(a, b *rule) int { return cmp.Or(int(b.rank-a.rank), int(a.line-b.line)) }

// lead packs the first eight bytes of s into a number that sorts as they do.
// Comparing leads settles most steps of a search without touching the text.
func lead(s string) uint64 {
	if len(s) >= 8 {
		return binary.BigEndian.Uint64([]byte(s[:8]))
	}
	var n uint64
	for i := range len(s) {
		n |= uint64(s[i]) << (56 - 8*i)
	}
	return n
}

// longestPrefix walks up from entry i to the first that path starts with, or -1.
func (x *ruleIndex) longestPrefix(path string, i int32) int32 {
	for pathLead := lead(path); i >= 0; i = x.prefixes[i].parent {
		prefix := x.prefixes[i].prefix
		same := bits.LeadingZeros64(x.leads[i]^pathLead) / 8
		if len(prefix) <= min(same, len(path)) || same == 8 && strings.HasPrefix(path, prefix) {
			break
		}
	}
	return i
}

func (x *ruleIndex) best(path string, best *rule) *rule {
	pathLead := lead(path)
	low, high := 0, len(x.leads)
	for low < high {
		middle := int(uint(low+high) / 2)
		if l := x.leads[middle]; l < pathLead || l == pathLead && x.prefixes[middle].prefix <= path {
			low = middle + 1
		} else {
			high = middle
		}
	}
	for i := x.longestPrefix(path, int32(low-1)); i >= 0; i = x.prefixes[i].parent {
		for _, r := range x.rules[x.prefixes[i].from:x.prefixes[i].to] {
			if !r.beats(best) {
				break
			}
			if r.matchesAfterPrefix(path) {
				best = r
			}
		}
	}
	if x.crowded != nil {
		best = x.crowded.best(path, best)
	}
	return best
}
