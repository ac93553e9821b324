package trend

import (
	"slices"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/evaluate"
	"github.com/robotsaudit/robotsaudit/internal/sitelist"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// maxOrigins is how many origins a site has: both schemes, with and without "www.".
const maxOrigins = 4

// A site is the one that is being evaluated.
type site struct {
	sitelist.Row
	isListed bool
	weight   weight
	origins  []weburl.Origin    // in the order that breaks ties
	names    [maxOrigins]string // of those origins that have a fetch

	// sources has the site's fetches under 0, or with --every source under the index of their source.
	sources []source
	fetched []int // the indexes of the sources that have any, in order
	// leftOut has the fetches that give no state. They are loaded only so that each is counted once.
	leftOut evaluate.History
	// waiting counts the fetches that are loaded and not yet observed, and lastTime is that of the last.
	waiting  int
	lastTime time.Time

	observations []observation
}

// A source is what one source, or all together, hold of a site.
type source struct {
	histories [maxOrigins]evaluate.History // of the waiting fetches, in step with the site's origins
	firstTime time.Time                    // of all its fetches, good or not
}

// An observation is what a trend keeps of a good fetch. It is small, since a site may have very many.
type observation struct {
	time   time.Time
	digest digest
	state  state
	// before is the state that the same origin gave in its previous fetch or source, if there was one.
	before state
	// until is the first period at whose end the fetch has expired.
	until      period
	source     int32
	origin     uint8
	isSupplied bool
}

// reset moves on to the site with that key, and keeps the memory of its slices.
func (s *site) reset(key []byte) {
	name := weburl.OriginOfKey(string(key)).Host
	*s = site{
		Row: sitelist.Row{Site: name}, origins: s.origins[:0], sources: s.sources, fetched: s.fetched[:0],
		observations: s.observations[:0],
	}
	for _, host := range []string{name, "www." + name} {
		s.origins = append(s.origins, weburl.Origin{Scheme: "https", Host: host}, weburl.Origin{Scheme: "http", Host: host})
	}
}

// historyFor returns the history that a fetch belongs in. Fetches come in order of time.
func (s *site) historyFor(source, origin int, at time.Time) *evaluate.History {
	if i, found := slices.BinarySearch(s.fetched, source); !found {
		s.fetched = slices.Insert(s.fetched, i, source)
		s.sources[source].firstTime = at
	}
	return &s.sources[source].histories[origin]
}

// observe replaces the waiting fetches with observations, after which their bodies are not needed.
func (s *site) observe(states *stateCache) {
	for _, source := range s.fetched {
		for origin := range maxOrigins {
			history := &s.sources[source].histories[origin]
			for _, f := range analyze.GoodFetches(history.Fetches, states.dialect) {
				o := observation{
					time: f.Time, digest: digestOf(f), state: states.stateOf(f), until: never,
					source: int32(source), origin: uint8(origin), isSupplied: f.Kind == analyze.FetchSupplied,
				}
				if expiry, expires := f.Expiry(states.maxAge); expires {
					o.until = states.calendar.periodOf(expiry)
				}
				s.observations = append(s.observations, o)
			}
			history.Reset()
		}
	}
	s.leftOut.Reset()
	s.waiting = 0
}
