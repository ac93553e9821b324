package trend

import (
	"slices"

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
	bucket   string
	origins  []weburl.Origin // in the order that breaks ties
	// fetches has the site's fetches under 0, or with --every source under the index of their source.
	fetches []histories
	// fetched lists the indexes of fetches that are not empty.
	fetched []int
	// leftOut has the fetches that give no state. They are loaded only so that each is counted once.
	leftOut evaluate.History
}

// histories are in step with a site's origins.
type histories [maxOrigins]evaluate.History

func (h *histories) fetches() [][]analyze.Fetch {
	return [][]analyze.Fetch{h[0].Fetches, h[1].Fetches, h[2].Fetches, h[3].Fetches}
}

// reset moves on to the site with that key, and keeps the memory of the fetches.
func (s *site) reset(key []byte) {
	for _, i := range s.fetched {
		for origin := range maxOrigins {
			s.fetches[i][origin].Reset()
		}
	}
	name := weburl.OriginOfKey(string(key)).Host
	*s = site{Row: sitelist.Row{Site: name}, origins: s.origins[:0], fetches: s.fetches, fetched: s.fetched[:0]}
	for _, host := range []string{name, "www." + name} {
		s.origins = append(s.origins, weburl.Origin{Scheme: "https", Host: host}, weburl.Origin{Scheme: "http", Host: host})
	}
}

// historiesOf is called for each fetch that is added to a source's histories.
func (s *site) historiesOf(source int) *histories {
	if i, found := slices.BinarySearch(s.fetched, source); !found {
		s.fetched = slices.Insert(s.fetched, i, source)
	}
	return &s.fetches[source]
}

// A step is a fetch that gives a site's state from one period on.
type step struct {
	analyze.SiteFetch
	state state
	// from is the first period that ends after the fetch, and until the first at whose end it has expired.
	from, until period
}

// A span is the periods from one up to but not including another.
type span struct{ from, until period }

// A stateHistory is what a site's fetches show over the periods.
type stateHistory struct {
	steps []step // in order
	// compared are the steps among which changes are looked for. With --every source, they are the newest fetch of
	// each origin in each source, since two crawls may fetch a site's origins in different orders.
	compared []step
	unusable []span // in which the site had given only answers that are not good
}

func (c *stateCache) historyOf(s *site) (result stateHistory) {
	for _, source := range s.fetched {
		fetches := s.fetches[source].fetches()
		history := analyze.SiteHistory(fetches, c.dialect)
		if c.calendar != sources {
			steps := c.stepsInTime(history)
			return stateHistory{steps, steps, c.unusableInTime(fetches, history)}
		}
		own := span{period(source), period(source) + 1}
		if len(history) == 0 {
			result.unusable = append(result.unusable, own)
			continue
		}
		result.steps = append(result.steps, c.lastStep(history, own))
		for origin := range fetches {
			if alone := analyze.SiteHistory(fetches[origin:origin+1], c.dialect); len(alone) > 0 {
				newest := c.lastStep(alone, own)
				newest.Origin = origin
				result.compared = append(result.compared, newest)
			}
		}
	}
	return result
}

// lastStep returns the newest fetch of a history, as the step for those periods.
func (c *stateCache) lastStep(history []analyze.SiteFetch, periods span) step {
	newest := history[len(history)-1]
	return step{newest, c.stateOf(newest), periods.from, periods.until}
}

func (c *stateCache) stepsInTime(history []analyze.SiteFetch) []step {
	steps := make([]step, 0, len(history))
	for _, f := range history {
		next := step{SiteFetch: f, from: c.calendar.periodOf(f.Time), until: never}
		if next.from > c.to {
			break
		}
		if expiry, expires := f.Expiry(c.maxAge); expires {
			next.until = c.calendar.periodOf(expiry)
		}
		next.state = c.stateOf(f)
		steps = append(steps, next)
	}
	return steps
}

// unusableInTime returns the span from a site's first fetch until its first good one, unless that is empty.
func (s *settings) unusableInTime(fetches [][]analyze.Fetch, history []analyze.SiteFetch) []span {
	unusable := span{never, never}
	for _, ofOrigin := range fetches {
		for i := range ofOrigin {
			if f := &ofOrigin[i]; !f.IsGood() {
				unusable.from = min(unusable.from, s.calendar.periodOf(f.Time))
				break // The others are later.
			}
		}
	}
	if len(history) > 0 {
		unusable.until = s.calendar.periodOf(history[0].Time)
	}
	if unusable.from >= unusable.until {
		return nil
	}
	return []span{unusable}
}

// addSite counts a site in every period.
func (d *differences) addSite(s *site, steps []step, unusable []span) {
	population := d.at(s.bucket, always)
	population.sites++
	population.weight.add(s.weight)
	for _, periods := range unusable {
		d.at(s.bucket, periods.from).unusable++
		d.at(s.bucket, periods.until).unusable--
	}
	current := unknown
	enter := func(p period, next state) {
		if next != current {
			difference := d.at(s.bucket, p)
			difference.addState(current, -1, s.weight.negated())
			difference.addState(next, 1, s.weight)
			current = next
		}
	}
	lasting := unknown // the state of the latest step that does not expire
	// Several steps in one period cancel out, but for the last.
	for i, step := range steps {
		enter(step.from, step.state)
		switch isLast := i == len(steps)-1; {
		case step.until == never:
			lasting = step.state
		case isLast || step.until < steps[i+1].from:
			enter(step.until, lasting)
		}
	}
}
