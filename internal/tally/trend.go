package tally

import (
	"cmp"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// A Trend holds what a trend's report says besides the counts of each period.
// Each task makes one, and they are merged.
type Trend struct {
	Fetches int64
	// FetchesLeftOut counts those of another port or scheme, with a time that cannot be read, or from a log.
	FetchesLeftOut int64
	Times          TimeSpan // of the Fetches
	Rows           ChangeRows

	// AgentCount says how many of the trend's agents and sets are agents.
	AgentCount int
	// SitesChanged counts the sites that have a listed change.
	SitesChanged int64
	// Began and Stopped count, for each agent and set, the sites that began or stopped blocking it fully.
	Began   []int64
	Stopped []int64
	// Stricter and Looser list the changes in each direction.
	Stricter Ranking[SiteChange]
	Looser   Ranking[SiteChange]
	Moves    map[int64]*Moves // by period

	// These are of the current site.
	site    TrendSite
	counted map[*int64]bool // the counts of sites that it is in
	earlier map[*Ranking[SiteChange]]int
	ofFetch fetchChanges
}

// ChangeRows count the rows of the changes table, by whether the report lists them or else why not.
type ChangeRows struct {
	Listed, FirstStates, Early, OtherOrigin int64
}

// Total returns the number of rows.
func (r ChangeRows) Total() int64 { return r.Listed + r.FirstStates + r.Early + r.OtherOrigin }

// A TrendSite is a site, with what tells how much it matters.
type TrendSite struct {
	Name   string
	Rank   int64 // is 0 if it has none
	Weight float64
}

// compare puts the heaviest and the best-ranked sites first.
func (a TrendSite) compare(b TrendSite) int {
	// An unranked site's 0 wraps round to the greatest number.
	return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(uint64(a.Rank-1), uint64(b.Rank-1)))
}

// A TrendChange is a row of the changes table, or what would be one for a set.
type TrendChange struct {
	Agent         int
	From, To      robots.Policy // From is empty for a first state
	Before, After time.Time
	SameOrigin    bool
	IsEarly       bool // it came before the first period
}

// A SiteChange is the rows of the changes table that differ only in their agent.
type SiteChange struct {
	Site   TrendSite
	Period int64
	Change PolicyChange
}

// Compare ranks as PolicyChange does, but puts the heaviest and the best-ranked sites first.
func (a SiteChange) Compare(b SiteChange) int {
	return cmp.Or(cmp.Compare(a.Change.Earlier, b.Change.Earlier), cmp.Compare(a.Change.rank(), b.Change.rank()),
		a.Site.compare(b.Site), a.Change.Compare(b.Change))
}

// NewTrend returns an empty tally for so many agents and sets.
func NewTrend(agents, sets int) *Trend {
	return &Trend{
		AgentCount: agents, Began: make([]int64, agents+sets), Stopped: make([]int64, agents+sets),
		Moves: map[int64]*Moves{}, counted: map[*int64]bool{}, earlier: map[*Ranking[SiteChange]]int{},
	}
}

// AddFetch counts a fetch, which may have no time.
func (t *Trend) AddFetch(at time.Time) {
	t.Fetches++
	t.Times.add(at)
}

// BeginSite names the site whose changes and moves come next.
func (t *Trend) BeginSite(site TrendSite) {
	t.site = site
	t.site.Name = plaintext.Excerpt(site.Name)
	clear(t.counted)
	clear(t.earlier)
}

// AddChange counts one of the changes that a fetch brought. EndFetch must follow the last.
func (t *Trend) AddChange(c TrendChange) {
	rows := &t.Rows.Listed
	switch {
	case c.From == "":
		rows = &t.Rows.FirstStates
	case c.IsEarly:
		rows = &t.Rows.Early
	case !c.SameOrigin:
		rows = &t.Rows.OtherOrigin
	case c.To == robots.PolicyAll:
		t.countSite(&t.Began[c.Agent])
	case c.From == robots.PolicyAll:
		t.countSite(&t.Stopped[c.Agent])
	}
	if c.Agent >= t.AgentCount {
		return
	}
	*rows++
	if rows == &t.Rows.Listed {
		t.countSite(&t.SitesChanged)
		t.ofFetch.add(c.Agent, PolicyChange{Before: c.Before, After: c.After, From: c.From, To: c.To})
	}
}

// countSite adds the current site to a count, unless it is in it.
func (t *Trend) countSite(count *int64) {
	if !t.counted[count] {
		t.counted[count] = true
		*count++
	}
}

// EndFetch lists the changes that one fetch brought in a period.
func (t *Trend) EndFetch(period int64) {
	for _, change := range t.ofFetch {
		list := &t.Looser
		if change.To == robots.PolicyAll || change.From == robots.PolicyNone {
			list = &t.Stricter
		}
		change.Origin, change.Earlier = t.site.Name, t.earlier[list]
		list.Add(SiteChange{t.site, period, change})
		t.earlier[list]++
	}
	t.ofFetch = t.ofFetch[:0]
}

// Merge adds the totals of other, which has the same agents and other sites.
func (t *Trend) Merge(other *Trend) {
	t.Fetches += other.Fetches
	t.FetchesLeftOut += other.FetchesLeftOut
	t.Times.merge(other.Times)
	t.Rows.Listed += other.Rows.Listed
	t.Rows.FirstStates += other.Rows.FirstStates
	t.Rows.Early += other.Rows.Early
	t.Rows.OtherOrigin += other.Rows.OtherOrigin
	t.SitesChanged += other.SitesChanged
	for i := range t.Began {
		t.Began[i] += other.Began[i]
		t.Stopped[i] += other.Stopped[i]
	}
	t.Stricter.Merge(other.Stricter)
	t.Looser.Merge(other.Looser)
	for period, moves := range other.Moves {
		t.movesIn(period).Joined.merge(&moves.Joined)
		t.movesIn(period).Left.merge(&moves.Left)
	}
}
