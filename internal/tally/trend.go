package tally

import (
	"cmp"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// A Trend holds what a trend's report says besides the counts of each period.
// Each task makes one, and they are merged.
type Trend struct {
	Fetches int64
	// FetchesLeftOut counts those of another port or scheme, with a time that cannot be read, or from a log.
	FetchesLeftOut int64
	FirstFetch     time.Time
	LastFetch      time.Time
	Changes        int64 // rows of the changes table

	// AgentCount says how many of the trend's agents and sets are agents.
	AgentCount int
	// SitesChanged counts the sites that changed their policy for some agent.
	SitesChanged int64
	// Began and Stopped count, for each agent and set, the sites that began or stopped blocking it fully.
	Began   []int64
	Stopped []int64
	// Stricter and Looser list the changes in each direction.
	Stricter Ranking[SiteChange]
	Looser   Ranking[SiteChange]

	ofSite []agentChanges // is reused for every site
}

// agentChanges are what one site has done to one agent so far.
type agentChanges struct {
	latest         robots.Policy
	began, stopped bool
}

// A TrendSite is a site, with what tells how much it matters.
type TrendSite struct {
	Name   string
	Rank   int64 // is 0 if it has none
	Weight float64
}

// A SiteChange is a change that one of a site's origins made.
type SiteChange struct {
	Site   TrendSite
	Change PolicyChange
}

// Compare ranks as PolicyChange does, but puts the heaviest and the best-ranked sites first.
func (a SiteChange) Compare(b SiteChange) int {
	// An unranked site's 0 wraps round to the greatest number.
	rankOfA, rankOfB := uint64(a.Site.Rank-1), uint64(b.Site.Rank-1)
	return cmp.Or(cmp.Compare(a.Change.Earlier, b.Change.Earlier), cmp.Compare(a.Change.rank(), b.Change.rank()),
		cmp.Compare(b.Site.Weight, a.Site.Weight), cmp.Compare(rankOfA, rankOfB), a.Change.Compare(b.Change))
}

// NewTrend returns an empty tally for so many agents and sets.
func NewTrend(agents, sets int) *Trend {
	all := agents + sets
	return &Trend{
		AgentCount: agents, Began: make([]int64, all), Stopped: make([]int64, all), ofSite: make([]agentChanges, all),
	}
}

// AddFetch counts a fetch, which may have no time.
func (t *Trend) AddFetch(at time.Time) {
	t.Fetches++
	t.addTime(at)
}

func (t *Trend) addTime(at time.Time) {
	if at.IsZero() {
		return
	}
	if t.FirstFetch.IsZero() || at.Before(t.FirstFetch) {
		t.FirstFetch = at
	}
	if t.LastFetch.IsZero() || at.After(t.LastFetch) {
		t.LastFetch = at
	}
}

// AddSite counts the changes that a site's origins made, which are in order. It may overwrite them.
func (t *Trend) AddSite(site TrendSite, changes []analyze.PolicyChange) {
	if len(changes) == 0 {
		return
	}
	t.SitesChanged++
	changes = t.countChanges(changes)
	site.Name = plaintext.Excerpt(site.Name)
	earlier := map[*Ranking[SiteChange]]int{}
	for len(changes) > 0 {
		end := 1
		for end < len(changes) && changes[end].After == changes[0].After {
			end++
		}
		for _, change := range groupChanges(changes[:end]) {
			list := &t.Looser
			if change.To == robots.PolicyAll || change.From == robots.PolicyNone {
				list = &t.Stricter
			}
			change.Origin, change.Earlier = site.Name, earlier[list]
			list.Add(SiteChange{site, change})
			earlier[list]++
		}
		changes = changes[end:]
	}
}

// countChanges adds to Began and Stopped, and returns the changes that are worth listing. Those of sets
// are not, and nor is one that another of the site's origins has just made.
func (t *Trend) countChanges(changes []analyze.PolicyChange) []analyze.PolicyChange {
	clear(t.ofSite)
	listed := changes[:0]
	for _, c := range changes {
		done := &t.ofSite[c.Agent]
		if c.To == robots.PolicyAll && !done.began {
			done.began = true
			t.Began[c.Agent]++
		}
		if c.From == robots.PolicyAll && !done.stopped {
			done.stopped = true
			t.Stopped[c.Agent]++
		}
		if c.To != done.latest && c.Agent < t.AgentCount {
			listed = append(listed, c)
		}
		done.latest = c.To
	}
	return listed
}

// Merge adds the totals of other, which has the same agents and other sites.
func (t *Trend) Merge(other *Trend) {
	t.Fetches += other.Fetches
	t.FetchesLeftOut += other.FetchesLeftOut
	t.addTime(other.FirstFetch)
	t.addTime(other.LastFetch)
	t.Changes += other.Changes
	t.SitesChanged += other.SitesChanged
	for i := range t.Began {
		t.Began[i] += other.Began[i]
		t.Stopped[i] += other.Stopped[i]
	}
	t.Stricter.Merge(other.Stricter)
	t.Looser.Merge(other.Looser)
}
