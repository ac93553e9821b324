package analyze

import (
	"sort"
	"time"
)

// This file is about times that are known only roughly, such as a date alone. Such a time counts as the start
// of its span. But a capture is disallowed only if it would be at any other time in that span too, whether the
// span is its own or that of a fetch.

// spanOf returns how many seconds long the span of a time with that precision is, or 0 for an exact time.
func spanOf(precision time.Duration) int64 {
	if precision < time.Hour {
		return 0
	}
	return int64(precision / time.Second)
}

func (f *Fetch) span() int64 { return spanOf(f.TimePrecision) }

// atOtherTimes takes the judgement that disallows a capture at its stated time, and makes it unknown if
// another of the possible times would not give it.
//
// A fetch that allows the URL stands in the way for a whole max-age, so it is enough to judge once in each
// max-age, and whenever the copy in force has just expired.
func (t *Timeline) atOtherTimes(j Judgement, c *Capture, agent, path string) Judgement {
	when := moment{second: c.Time.Unix(), isOwn: true, onlyEarlier: true}
	last := when.second + max(spanOf(c.TimePrecision)-1, 0)
	for {
		other := t.judgeAt(c, when, agent, path)
		switch {
		case other.Verdict == Allowed:
			other = j.doubted(ReasonRulesChanged, other.Fetch)
		case other.Verdict == Unknown:
			other.Nearest, other.NearestFetch = Disallowed, j.Fetch
		case when.second == last:
			return j
		default:
			when.second = min(other.nextDoubt, last)
			continue
		}
		other.InexactTime = true
		return other
	}
}

// nextDoubt returns the second at which to judge again, after judging by the first end entries at a moment.
func (t *Timeline) nextDoubt(s *sequence, end int, when moment) int64 {
	newest := &s.entries[end-1]
	if newest.fetch.Kind != FetchSupplied {
		return min(t.expiry(newest), when.second+t.maxAge) + 1
	}
	if next := s.countUpTo(when.second); next < len(s.entries) {
		return s.entries[next].second
	}
	return endOfTime
}

// withoutLater returns how many of the first end entries are left, without the newest
// ones whose span reaches past the second.
func (s *sequence) withoutLater(end int, second int64) int {
	mayBeLater := func(e *entry) bool { return e.second+e.fetch.span()-1 > second }
	for end > 0 && mayBeLater(&s.entries[end-1]) {
		// The entries of one time are sorted by their spans.
		start := s.countUpTo(s.entries[end-1].second - 1)
		end = start + sort.Search(end-1-start, func(i int) bool { return mayBeLater(&s.entries[start+i]) })
	}
	return end
}
