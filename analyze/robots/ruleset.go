package robots

import "sync/atomic"

// A ruleSet finds the rule that decides a path. Most sets are asked about a
// handful of URLs, for which sorting would cost more than it saves, so a set
// reads its rules in turn until that has cost about as much as an index.
type ruleSet struct {
	rules             []rule
	allows, disallows int32 // as written
	wild              int32 // rules with a star inside

	scanned atomic.Int32
	index   atomic.Pointer[ruleIndex]
}

const (
	smallSet  = 6  // rules: never worth an index
	scanLimit = 24 // passes over the rules that an index costs
	scanBytes = 64 // of a path, that count as one more pass
)

func (s *ruleSet) count(r *rule) {
	switch {
	case r.implied:
	case r.allow:
		s.allows++
	default:
		s.disallows++
	}
	if r.isWild() {
		s.wild++
	}
}

func mergeRuleSets(sets []*ruleSet) *ruleSet {
	if len(sets) == 1 {
		return sets[0]
	}
	size := 0
	for _, s := range sets {
		size += len(s.rules)
	}
	merged := &ruleSet{rules: make([]rule, 0, size)}
	for _, s := range sets {
		merged.rules = append(merged.rules, s.rules...)
	}
	for i := range merged.rules {
		merged.count(&merged.rules[i])
	}
	return merged
}

// best returns the strongest of the set's rules that match, unless the rule
// found so far, which may be nil, is stronger.
func (s *ruleSet) best(path string, best *rule) *rule {
	if index := s.index.Load(); index != nil {
		return index.best(path, best)
	}
	if len(s.rules) > smallSet && s.scanned.Add(int32(1+len(path)/scanBytes)) > scanLimit {
		index := newRuleIndex(s.rules) // callers that race here build equal ones
		s.index.Store(index)
		return index.best(path, best)
	}
	for i := range s.rules {
		if r := &s.rules[i]; r.beats(best) && r.matches(path) {
			best = r
		}
	}
	return best
}
