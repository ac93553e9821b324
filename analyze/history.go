package analyze

import (
	"slices"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

// GoodFetches returns those of an origin's fetches that give its state over time, oldest first. It takes
// them in any order, and does not change them. The State of each has a Group in the dialect.
//
// An outage or a challenge page is left out, and so leaves the state as it was. Files that were supplied override
// the others, as they do in a Timeline. Undated copies come first, and are for the times when no other fetch stands.
func GoodFetches(fetches []Fetch, dialect robots.Dialect) []*Fetch {
	var good []*Fetch
	for i := range fetches {
		if f := &fetches[i]; !f.BadTime && f.showsRules(dialect) {
			good = append(good, f)
		}
	}
	counted, undated := rankFiles(good, false)
	slices.SortStableFunc(counted, compareFetches)
	return append(undated, counted...)
}

// Expiry returns the last moment at which the fetch stands for its site. It reports false if the fetch stands until
// the next: maxAge is 0, or the file was supplied or has no time, and so does not expire.
func (f *Fetch) Expiry(maxAge time.Duration) (time.Time, bool) {
	if maxAge == 0 || f.Kind == FetchSupplied || f.Time.IsZero() {
		return time.Time{}, false
	}
	return f.Time.Add(maxAge).Add(time.Duration(f.span()) * time.Second), true
}
