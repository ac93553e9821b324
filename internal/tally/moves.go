package tally

import "cmp"

// A Cause says why a site joined or left those that block an agent fully.
type Cause int

// The causes.
const (
	ChangedRules Cause = iota
	BecameKnown
	OtherOrigin // the state comes from another origin or copy, and none was seen to change
	Expired     // the fetch is older than --max-age, or the source has none
	causeCount
)

// maxMoves is how many sites are named for one period and direction.
const maxMoves = 25

// Moves are the sites that joined or left those that block a trend's lead fully, in one period.
type Moves struct {
	Joined, Left MovedSites
}

// MovedSites are the sites that moved in one direction.
type MovedSites struct {
	Ranking[Move]
	ByCause [causeCount]int64
}

// A Move is one of those sites.
type Move struct {
	Site  TrendSite
	Cause Cause
}

// Compare ranks the sites that changed their rules first.
func (a Move) Compare(b Move) int {
	return cmp.Or(cmp.Compare(a.Cause, b.Cause), a.Site.compare(b.Site), cmp.Compare(a.Site.Name, b.Site.Name))
}

// AddMove counts the current site among those that joined or left in a period.
func (t *Trend) AddMove(period int64, hasJoined bool, cause Cause) {
	moved := &t.movesIn(period).Left
	if hasJoined {
		moved = &t.movesIn(period).Joined
	}
	moved.ByCause[cause]++
	moved.Add(Move{t.site, cause})
	moved.shorten()
}

func (t *Trend) movesIn(period int64) *Moves {
	if t.Moves[period] == nil {
		t.Moves[period] = new(Moves)
	}
	return t.Moves[period]
}

func (m *MovedSites) merge(other *MovedSites) {
	for cause, n := range other.ByCause {
		m.ByCause[cause] += n
	}
	m.Merge(other.Ranking)
	m.shorten()
}

func (m *MovedSites) shorten() { m.Top = m.Top[:min(len(m.Top), maxMoves)] }
