package analyze

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

// Options say how a Timeline judges. The zero value judges each URL by RFC 9309
// and the robots.txt in force when it was fetched.
type Options struct {
	Dialect robots.Dialect
	// MaxAge is how long a copy stays in force. Zero means DefaultMaxAge.
	MaxAge time.Duration
	// Latest judges every URL by the newest fetch of all, and At, if not zero, by
	// the newest at or before that time. Neither minds a fetch's age.
	Latest bool
	At     time.Time
}

// A Timeline is the history of one origin's robots.txt. It is not safe for
// concurrent use.
type Timeline struct {
	opts    Options
	maxAge  int64    // in seconds
	entries []entry  // in order of time
	usable  []int    // the entries that give a known verdict
	agents  []*agent // what is remembered about each agent asked for
}

// An entry is what a crawler went by after one fetch.
type entry struct {
	second  int64
	cited   *Fetch // the fetch itself, or the good copy during an outage
	verdict Verdict
	reason  Reason // ReasonRule where the cited fetch's rules decide
}

// always is the second of a fetch that is in force at all times.
const always = math.MinInt64

// NewTimeline returns the timeline of the fetches, which may be in any order.
// It keeps the slice, and does not change it.
func NewTimeline(fetches []Fetch, opts Options) *Timeline {
	if opts.MaxAge == 0 {
		opts.MaxAge = DefaultMaxAge(opts.Dialect)
	}
	t := &Timeline{opts: opts, maxAge: int64(opts.MaxAge / time.Second), entries: make([]entry, len(fetches))}
	for i := range fetches {
		t.entries[i] = entry{second: fetches[i].Time.Unix(), cited: &fetches[i]}
		if fetches[i].Time.IsZero() {
			t.entries = []entry{{second: always, cited: &fetches[i]}}
			t.opts.Latest = true
			break
		}
	}
	// An outage comes first in its second: no fetch of that second is sure to be its good copy.
	rank := func(e entry) int {
		if e.cited.Outcome(opts.Dialect) == OutcomeUnreachable {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(t.entries, func(a, b entry) int {
		if a.second != b.second {
			return cmp.Compare(a.second, b.second)
		}
		return cmp.Or(rank(a)-rank(b), a.cited.Time.Compare(b.cited.Time))
	})
	t.settleOutcomes()
	return t
}

// settleOutcomes gives each entry its answer, which in an outage depends on the
// entries before it.
func (t *Timeline) settleOutcomes() {
	settings := httpSettingsOf(t.opts.Dialect)
	outageStart := 0
	for i := range t.entries {
		e := &t.entries[i]
		outcome := e.cited.Outcome(t.opts.Dialect)
		e.verdict, e.reason = answerOf(outcome)
		if outcome != OutcomeUnreachable {
			outageStart = i + 1
		} else {
			length := time.Unix(e.second, 0).Sub(time.Unix(t.entries[outageStart].second, 0))
			hasCopy := outageStart > 0
			switch {
			case length > settings.allowRegardless, !hasCopy && length > settings.allowNoCopy:
				e.verdict, e.reason = Allowed, ReasonLongOutage
			case hasCopy && length > settings.useCopyAfter:
				good := t.entries[outageStart-1]
				e.cited, e.verdict, e.reason = good.cited, good.verdict, good.reason
			}
		}
		if e.verdict != Unknown {
			t.usable = append(t.usable, i)
		}
	}
}

// answerOf returns what an outcome says of a URL, before any rule is matched.
func answerOf(outcome Outcome) (Verdict, Reason) {
	switch outcome {
	case OutcomeRules:
		return Allowed, ReasonRule
	case OutcomeUnavailable, OutcomeTooManyRedirects:
		return Allowed, Reason(outcome)
	case OutcomeUnreachable, OutcomeForbidden:
		return Disallowed, Reason(outcome)
	}
	return Unknown, Reason(outcome)
}

// countUpTo returns how many entries lie at or before the second.
func (t *Timeline) countUpTo(second int64) int {
	return sort.Search(len(t.entries), func(i int) bool { return t.entries[i].second > second })
}

// nearestUsable returns the usable entry nearest to the second, the earlier of
// two that are as near, or -1.
func (t *Timeline) nearestUsable(second int64) int {
	after := sort.Search(len(t.usable), func(i int) bool { return t.entries[t.usable[i]].second > second })
	switch {
	case len(t.usable) == 0:
		return -1
	case after == 0:
		return t.usable[0]
	case after < len(t.usable) && t.entries[t.usable[after]].second-second < second-t.entries[t.usable[after-1]].second:
		return t.usable[after]
	}
	return t.usable[after-1]
}
