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
	// MaxAge is how long a copy stays in force. Zero means DefaultMaxAge, and lets
	// Google's dialects take account of Fetch.CacheMaxAge.
	MaxAge time.Duration
	// Latest judges every URL by the newest fetch of all, and At, if not zero, by
	// the newest at or before that time. Neither minds a fetch's age.
	Latest bool
	At     time.Time
	// LastGood judges by the newest fetch that IsGood. Ever judges by any such
	// fetch that disallows the URL, and else by the newest.
	LastGood, Ever bool
	// JudgePeople and JudgeUnsent judge the captures that would otherwise be
	// allowed with ReasonNotACrawler and ReasonNotFetched.
	JudgePeople, JudgeUnsent bool
}

// A Timeline is the history of one origin's robots.txt. It is not safe for
// concurrent use.
type Timeline struct {
	opts     Options
	maxAge   int64 // in seconds
	given    []Fetch
	requests map[string]int64 // of the given fetches, by agent in lower case; made on demand
	fetches  []*Fetch         // those of files, undated and logged together, in order of time
	files    views            // the fetches that can give rules, but for the undated copies
	undated  *undatedCopies   // nil if there are none
	newest   *rivals          // nil if one file is the newest
	logged   *loggedRequests  // the requests in a log that begin or end a refusal; nil if there are none

	// longestLife is the longest that a crawler may go by one of the files, in seconds from the fetch's Time.
	longestLife int64
	// obeysCacheControl says that a copy may be kept for its CacheMaxAge.
	obeysCacheControl bool
	// hasInexactTimes says that one of the files has only a span of time, such as a date.
	hasInexactTimes bool
}

// NewTimeline returns the timeline of the fetches, which may be in any order.
// It keeps the slice, and does not change it.
func NewTimeline(fetches []Fetch, opts Options) *Timeline {
	maxAge := cmp.Or(opts.MaxAge, DefaultMaxAge(opts.Dialect))
	t := &Timeline{opts: opts, maxAge: int64(maxAge / time.Second), given: fetches}
	var logged []*Fetch
	files := make([]*Fetch, 0, len(fetches))
	for i := range fetches {
		switch f := &fetches[i]; {
		case f.BadTime:
		case f.Kind == FetchLogged:
			if f.beginsOrEndsRefusal() {
				logged = append(logged, f)
			}
		case (!opts.LastGood && !opts.Ever) || f.IsGood():
			files = append(files, f)
		}
	}
	files, undated := rankFiles(files, opts.asksForNewest())
	slices.SortStableFunc(files, compareFetches)
	t.fetches, t.files = files, newViews(files, opts.Dialect)
	t.newest = newestRivals(undated, files, opts.Ever)
	if undated != nil {
		t.undated = &undatedCopies{sequence: newSequence(undated, opts.Dialect), rivals: rivals{fetches: undated}}
		t.fetches = slices.Concat(undated, files)
	}
	if logged != nil {
		slices.SortStableFunc(logged, compareFetches)
		t.logged = newLoggedRequests(logged, opts.Dialect)
		t.fetches = slices.Concat(t.fetches, logged)
		slices.SortStableFunc(t.fetches, compareFetches)
	}
	t.obeysCacheControl = opts.MaxAge == 0 && httpSettingsOf(opts.Dialect).obeysCacheControl
	for _, f := range files {
		t.longestLife = max(t.longestLife, f.span()+t.secondsKept(f))
		t.hasInexactTimes = t.hasInexactTimes || f.span() > 0
	}
	return t
}

// Fetches returns the fetches that bear on verdicts, in order of time. The caller must not change the list.
func (t *Timeline) Fetches() []*Fetch { return t.fetches }

// CountUpTo returns how many of the timeline's Fetches come no later than the second by
// which the capture is judged.
func (t *Timeline) CountUpTo(c *Capture) int {
	second := t.opts.moment(c.Time).second
	return sort.Search(len(t.fetches), func(i int) bool { return t.fetches[i].Time.Unix() > second })
}

// A moment is the point in a site's history by which a capture is judged.
type moment struct {
	second int64 // the last whose files count
	// isOwn says that it is the capture's own time. Only then do the age and the client of a fetch matter.
	isOwn bool
	// onlyEarlier leaves out the newest fetches, if their span of time allows that they came after the moment.
	onlyEarlier bool
}

const endOfTime = math.MaxInt64

func (o *Options) asksForNewest() bool { return o.Latest || o.LastGood || o.Ever }

// moment returns the moment that the options choose for a capture made at the time.
func (o *Options) moment(at time.Time) moment {
	switch {
	case o.asksForNewest():
		return moment{second: endOfTime}
	case !o.At.IsZero():
		return moment{second: o.At.Unix()}
	case at.IsZero():
		return moment{second: endOfTime}
	}
	return moment{second: at.Unix(), isOwn: true}
}

// fileMoment returns the moment for choosing among the files.
func (t *Timeline) fileMoment(when moment) moment {
	if len(t.files.fetches) == 1 && t.files.fetches[0].Time.IsZero() { // It is in force at all times.
		return moment{second: endOfTime}
	}
	return when
}

// hasCopyInForce reports whether the newest of the first end entries is young enough to go by.
func (t *Timeline) hasCopyInForce(s *sequence, end int, when moment) bool {
	if end == 0 {
		return false
	}
	newest := &s.entries[end-1]
	return !when.isOwn || newest.fetch.Kind == FetchSupplied || when.second <= t.expiry(newest)
}

// expiry returns the last second at which an entry is no older than max-age.
func (t *Timeline) expiry(e *entry) int64 { return e.second + e.fetch.span() + t.maxAge }
