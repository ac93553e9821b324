package analyze

import (
	"crypto/sha256"
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

// fewEntries is how many entries are simply asked in turn.
const fewEntries = 8

// doubt returns why the entries from start to end leave a disallowing judgement
// in doubt, or "" if all of them disallow the path too.
func (t *Timeline) doubt(disallowing Judgement, start, end int, a *agent, path string) (doubt Reason) {
	ask := func(index int) (goOn bool) {
		if t.entries[index].cited == disallowing.Fetch && t.entries[index].reason == disallowing.Reason {
			return true
		}
		switch other := t.ask(index, a, path); {
		case other.Verdict == Allowed:
			doubt = ReasonRulesChanged
		case other.Verdict == Unknown && doubt != ReasonUnresolved:
			doubt = other.Reason
		}
		return doubt != ReasonRulesChanged
	}
	if end-start <= fewEntries {
		for i := start; i < end && ask(i); i++ {
		}
		return doubt
	}
	if a.rivals == nil {
		a.rivals = newRivals(t, a)
	}
	a.rivals.each(disallowing, path, start, end, ask)
	return doubt
}

// rivals spares an origin with thousands of fetches from matching each
// disallowed URL against them all. Most differ only in their comments, or in
// ways that cannot free a URL from the rule that decided it.
type rivals struct {
	timeline *Timeline
	agent    *agent

	kinds    []int32 // of each entry; entries of one kind answer alike
	lastURL  []int   // for each kind, the number of the last URL that it was asked
	urls     int
	changes  []int32 // the last entry of each stretch of one kind
	allRules int     // in all the kinds together

	bans       map[string]*ban // by deciding rule
	bansWeight int
}

// A ban is a Disallow rule as one group has it. If that group disallows a URL by
// the rule, so does any group that has the rule and no other Allow rules.
type ban struct {
	witness *robots.Group
	doubts  []int32 // the changes to all other groups
	spent   int     // steps taken for want of those
}

// maxBansWeight bounds the bans that are kept, in rules and indexes.
const maxBansWeight = 1 << 18

func newRivals(t *Timeline, a *agent) *rivals {
	r := &rivals{timeline: t, agent: a, kinds: make([]int32, len(t.entries)), bans: map[string]*ban{}}
	type answer struct {
		reason Reason
		rules  [sha256.Size]byte
	}
	digests, kindOf := map[Rules][sha256.Size]byte{}, map[answer]int32{}
	for i, e := range t.entries {
		key := answer{reason: e.reason}
		if rules := e.cited.Rules; e.reason == ReasonRule && rules != nil {
			if _, ok := digests[rules]; !ok {
				digests[rules] = digestOf(a.groupIn(rules).Rules())
			}
			key.rules = digests[rules]
		}
		if _, ok := kindOf[key]; !ok {
			kindOf[key] = int32(len(kindOf))
			if key.rules != [sha256.Size]byte{} {
				allow, disallow := a.groupIn(e.cited.Rules).RuleCounts()
				r.allRules += allow + disallow
			}
		}
		if r.kinds[i] = kindOf[key]; i > 0 && r.kinds[i] != r.kinds[i-1] {
			r.changes = append(r.changes, int32(i-1))
		}
	}
	r.changes, r.lastURL = append(r.changes, int32(len(t.entries)-1)), make([]int, len(kindOf))
	return r
}

func digestOf(rules []robots.Rule) [sha256.Size]byte {
	var text []byte
	for _, rule := range rules {
		sign := byte('-')
		if rule.Allow {
			sign = '+'
		}
		text = append(append(append(text, sign), rule.Pattern...), '\n')
	}
	return sha256.Sum256(text)
}

// each offers one entry of every kind, from start to end, that might not disallow the path.
func (r *rivals) each(disallowing Judgement, path string, start, end int, ask func(index int) bool) {
	b := r.banOf(disallowing.Rule)
	candidates := r.changes
	applies := b.witness != nil && b.witness.Match(path).Rule == disallowing.Rule
	if applies {
		candidates = b.doubts
	}
	from, _ := slices.BinarySearch(candidates, int32(start))
	to, _ := slices.BinarySearch(candidates, int32(end))

	r.urls++
	goOn := ask(end - 1) // its stretch may end later
	r.lastURL[r.kinds[end-1]] = r.urls
	for i := from; goOn && i < to; i++ {
		if kind := r.kinds[candidates[i]]; r.lastURL[kind] != r.urls {
			r.lastURL[kind] = r.urls
			goOn = ask(int(candidates[i]))
		}
		if !applies {
			b.spent++
		}
	}
	// Finding the doubts reads every rule, so it waits until doing without has cost as much.
	if disallowing.Reason == ReasonRule && b.spent > r.allRules+len(r.changes) {
		r.findDoubts(b, disallowing)
	}
}

func (r *rivals) banOf(rule string) *ban {
	if r.bansWeight > maxBansWeight {
		r.bans, r.bansWeight = map[string]*ban{}, 0
	}
	if r.bans[rule] == nil {
		r.bans[rule] = new(ban)
		r.bansWeight += len(rule)
	}
	return r.bans[rule]
}

func (r *rivals) findDoubts(b *ban, disallowing Judgement) {
	*b = ban{witness: r.agent.groupIn(disallowing.Fetch.Rules)}
	var pattern string
	exceptions := map[string]bool{}
	witnessRules := b.witness.Rules()
	for _, rule := range witnessRules {
		if rule.Allow {
			// Where the first match wins, an exception's place matters as well.
			exceptions[rule.Pattern] = r.timeline.opts.Dialect != robots.Draft1996
		} else if rule.Line == disallowing.Line {
			pattern = rule.Pattern
		}
	}
	upholds := map[int32]bool{}
	for _, i := range r.changes {
		e, kind := &r.timeline.entries[i], r.kinds[i]
		if _, known := upholds[kind]; !known {
			upholds[kind] = e.verdict == Disallowed
			if e.reason == ReasonRule && e.cited.Rules != nil {
				rules := r.agent.groupIn(e.cited.Rules).Rules()
				upholds[kind] = slices.ContainsFunc(rules, func(rule robots.Rule) bool { return !rule.Allow && rule.Pattern == pattern }) &&
					!slices.ContainsFunc(rules, func(rule robots.Rule) bool { return rule.Allow && !exceptions[rule.Pattern] })
			}
		}
		if !upholds[kind] {
			b.doubts = append(b.doubts, i)
		}
	}
	r.bansWeight += len(witnessRules) + len(b.doubts)
}
