package analyze

import (
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

const (
	// fewEntries is how many entries are simply asked in turn.
	fewEntries = 8
	// maxCachedRivals bounds a rivalCache, in indexes and bytes of keys.
	maxCachedRivals = 1 << 20
)

// doubt returns why the entries from start to end leave a disallowing judgement
// in doubt, or "" if all of them disallow the path too.
func (t *Timeline) doubt(disallowing Judgement, start, end int, a *agent, path string) Reason {
	var few [fewEntries]int32
	rivals := few[:0]
	if end-start <= fewEntries {
		for i := start; i < end; i++ {
			rivals = append(rivals, int32(i))
		}
	} else {
		rivals = t.rivalsOf(disallowing, a)
		from, _ := slices.BinarySearch(rivals, int32(start))
		to, _ := slices.BinarySearch(rivals, int32(end))
		rivals = rivals[from:to]
	}
	var doubt Reason
	var asked *entry
	for _, i := range rivals {
		e := &t.entries[i]
		if e.cited == disallowing.Fetch || (asked != nil && e.answersLike(asked)) {
			continue
		}
		asked = e
		switch other := t.ask(int(i), a, path); {
		case other.Verdict == Allowed:
			return ReasonRulesChanged
		case other.Verdict == Unknown && doubt != ReasonUnresolved:
			doubt = other.Reason
		}
	}
	return doubt
}

// A rivalCache spares an origin with thousands of fetches from matching each
// disallowed URL against them all. Most of them differ from the newest only in
// ways that cannot free the URL, and those are found once per deciding rule.
type rivalCache struct {
	byLine  map[decidingLine][]int32
	byRules map[string][]int32 // the same lists, shared between bodies
	size    int
}

type decidingLine struct {
	rules Rules
	line  int
}

// rivalsOf returns the entries that might not disallow a URL with this judgement.
func (t *Timeline) rivalsOf(disallowing Judgement, a *agent) []int32 {
	line := decidingLine{line: disallowing.Line}
	if disallowing.Reason == ReasonRule {
		line.rules = disallowing.Fetch.Rules
	}
	if rivals, ok := a.byLine[line]; ok {
		return rivals
	}
	if a.byLine == nil || a.size > maxCachedRivals {
		a.rivalCache = rivalCache{byLine: map[decidingLine][]int32{}, byRules: map[string][]int32{}}
	}
	b := t.banOf(line, a)
	key := b.pattern + "\n" + strings.Join(b.exceptions, "\n")
	rivals, ok := a.byRules[key]
	if !ok {
		rivals = t.entriesWithout(b, a)
		a.byRules[key] = rivals
		a.size += len(rivals) + len(key)
	}
	a.byLine[line] = rivals
	a.size += 16
	return rivals
}

// A ban is a Disallow pattern that decided a URL, and the Allow patterns that it
// outranked or that did not match. A group with the same pattern and no other
// exceptions disallows that URL too.
type ban struct {
	pattern    string
	exceptions []string // sorted
}

func (t *Timeline) banOf(line decidingLine, a *agent) ban {
	var b ban
	if line.rules == nil {
		return b
	}
	for _, rule := range a.groupIn(line.rules).Rules() {
		// Where the first match wins, an exception's place matters as well.
		if rule.Allow && t.opts.Dialect != robots.Draft1996 {
			b.exceptions = append(b.exceptions, rule.Pattern)
		} else if rule.Line == line.line {
			b.pattern = rule.Pattern
		}
	}
	slices.Sort(b.exceptions)
	return b
}

func (t *Timeline) entriesWithout(b ban, a *agent) []int32 {
	var rivals []int32
	upholds := map[Rules]bool{nil: false}
	for i := range t.entries {
		e := &t.entries[i]
		certain := e.verdict == Disallowed
		if e.reason == ReasonRule && b.pattern != "" {
			var known bool
			if certain, known = upholds[e.cited.Rules]; !known {
				certain = b.isUpheldBy(a.groupIn(e.cited.Rules))
				upholds[e.cited.Rules] = certain
			}
		}
		if !certain {
			rivals = append(rivals, int32(i))
		}
	}
	return rivals
}

func (b ban) isUpheldBy(group *robots.Group) bool {
	found := false
	for _, rule := range group.Rules() {
		if !rule.Allow {
			found = found || rule.Pattern == b.pattern
		} else if _, known := slices.BinarySearch(b.exceptions, rule.Pattern); !known {
			return false
		}
	}
	return found
}
