package analyze

import (
	"cmp"
	"slices"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

// A SiteFetch is a good fetch that speaks for a site of several origins, until the next one.
type SiteFetch struct {
	*Fetch
	// Origin is an index into the origins that were given.
	Origin int
	// Rivals are the origin's other copies with no time, if the fetch is such a copy.
	Rivals []*Fetch
}

// State returns how the fetch treats the agent. Of undated copies that disagree, the strictest counts.
func (f SiteFetch) State(dialect robots.Dialect, agent string) State {
	state := f.Fetch.State(dialect, agent)
	for _, rival := range f.Rivals {
		state = stricterState(state, rival.State(dialect, agent))
	}
	return state
}

// SiteHistory returns the fetches that give a site's state over time, oldest first. It takes the fetches of each of
// the site's origins, in any order, and does not change them.
//
// Only good fetches count, so an outage or a challenge page leaves the state as it was. Of fetches with the same
// time, that of the earliest origin in the list counts. Within an origin, files that were supplied override the
// others, as they do in a Timeline. Its undated copies come first, as one SiteFetch, which is for the times when
// no other stands. The State of every fetch that is returned has a Group in the dialect.
func SiteHistory(origins [][]Fetch, dialect robots.Dialect) (history []SiteFetch) {
	var good []*Fetch
	for origin, fetches := range origins {
		good = good[:0]
		for i := range fetches {
			if f := &fetches[i]; !f.BadTime && f.showsRules(dialect) {
				good = append(good, f)
			}
		}
		counted, undated := rankFiles(good, false)
		if undated != nil {
			history = append(history, SiteFetch{undated[0], origin, undated[1:]})
		}
		for _, f := range counted {
			history = append(history, SiteFetch{Fetch: f, Origin: origin})
		}
	}
	// The fetch that wins a tie sorts last among those of its time.
	slices.SortStableFunc(history, func(a, b SiteFetch) int {
		if order := cmp.Or(a.Time.Compare(b.Time), cmp.Compare(b.Origin, a.Origin)); order != 0 {
			return order
		}
		return compareFetches(a.Fetch, b.Fetch)
	})
	winners := history[:0]
	for i, f := range history {
		if i == len(history)-1 || !f.Time.Equal(history[i+1].Time) {
			winners = append(winners, f)
		}
	}
	return winners
}

// Expiry returns the last moment at which the fetch stands for its site. It reports false if the fetch stands until
// the next: maxAge is 0, or the file was supplied, and so does not expire.
func (f SiteFetch) Expiry(maxAge time.Duration) (time.Time, bool) {
	if maxAge == 0 || f.Kind == FetchSupplied || f.Time.IsZero() {
		return time.Time{}, false
	}
	return f.Time.Add(maxAge).Add(time.Duration(f.span()) * time.Second), true
}
