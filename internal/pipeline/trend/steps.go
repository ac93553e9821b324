package trend

import (
	"cmp"
	"slices"
)

// A step gives a site's state from one period on. It is made of the observations of one time or, with
// --every source, of one source.
type step struct {
	observations []observation // the one that counts is the last
	state        state
	// from is the first period that ends after the fetch, and until the first at whose end it has expired.
	from, until period
	// leadIsConfirmed says that the site's latest change to or from a full block of the lead was made by one origin.
	leadIsConfirmed bool
}

func (s *step) newest() *observation { return &s.observations[len(s.observations)-1] }

// cited returns the observation that gives the step its policy for an agent. Of undated copies, it is the strictest.
func (s *step) cited(column int) *observation {
	i := len(s.observations) - 1
	for s.observations[i].state.of(column).policy() != s.state.of(column).policy() {
		i--
	}
	return &s.observations[i]
}

// appendSteps appends the steps of a site's observations, up to the last period. It reorders them.
func (s *settings) appendSteps(steps []step, observations []observation) []step {
	slices.SortStableFunc(observations, compareObservations)
	observations = withoutOverridden(observations)
	var previous [maxOrigins]state
	for len(observations) > 0 {
		count := 1
		for count < len(observations) && s.areOneStep(&observations[0], &observations[count]) {
			count++
		}
		next := s.stepOf(observations[:count])
		if next.from > s.to {
			break
		}
		before := previous
		for i := range next.observations {
			o := &next.observations[i]
			o.before = before[o.origin]
			if !o.time.IsZero() || s.calendar == sources { // An undated copy is not known to be the earlier one.
				previous[o.origin] = o.state
			}
		}
		steps, observations = append(steps, next), observations[count:]
	}
	return steps
}

// compareObservations orders by source and time. The one that wins a tie sorts last.
func compareObservations(a, b observation) int {
	if order := cmp.Or(cmp.Compare(a.source, b.source), a.time.Compare(b.time)); order != 0 {
		return order
	}
	if a.time.IsZero() && a.isSupplied != b.isSupplied {
		return cmp.Compare(a.precedence(), b.precedence())
	}
	return cmp.Compare(b.origin, a.origin)
}

// The precedences of observations. One overrides the dated ones of its origin that have a lower precedence.
const (
	fetched = iota
	suppliedWithTime
	suppliedForAllTimes
)

func (o *observation) precedence() int {
	switch {
	case !o.isSupplied:
		return fetched
	case o.time.IsZero():
		return suppliedForAllTimes
	}
	return suppliedWithTime
}

// withoutOverridden completes the work of analyze.GoodFetches, which was shown only a few fetches at a time.
func withoutOverridden(observations []observation) []observation {
	highest := map[[2]int32]int{}
	keyOf := func(o *observation) [2]int32 { return [2]int32{o.source, int32(o.origin)} }
	for i := range observations {
		if o := &observations[i]; o.isSupplied {
			highest[keyOf(o)] = max(highest[keyOf(o)], o.precedence())
		}
	}
	return slices.DeleteFunc(observations, func(o observation) bool {
		return !o.time.IsZero() && o.precedence() < highest[keyOf(&o)]
	})
}

func (s *settings) areOneStep(a, b *observation) bool {
	return a.source == b.source && (s.calendar == sources || a.time.Equal(b.time))
}

func (s *settings) stepOf(observations []observation) step {
	next := step{observations: observations}
	newest := next.newest()
	next.state, next.from, next.until = newest.state, period(newest.source), period(newest.source)+1
	if s.calendar != sources {
		next.from, next.until = s.calendar.periodOf(newest.time), newest.until
	}
	if newest.time.IsZero() && !newest.isSupplied { // Undated copies cannot be put in order, so the strictest counts.
		for i := range observations {
			next.state = next.state.stricter(observations[i].state)
		}
	}
	return next
}

// A transition is a period at whose end a site has another state than at the end of the period before.
type transition struct {
	period period
	state  state
	step   *step // that brought the state; nil if it came of an expiry
}

// appendTransitions appends those of a site's steps, from the first period to the last.
func (s *settings) appendTransitions(list []transition, steps []step) []transition {
	enter := func(next transition) {
		next.period = max(next.period, s.from)
		if n := len(list); n > 0 && list[n-1].period == next.period { // Only the last in a period counts.
			list = list[:n-1]
		}
		current := unknown
		if len(list) > 0 {
			current = list[len(list)-1].state
		}
		if next.state != current && next.period <= s.to {
			list = append(list, next)
		}
	}
	lasting := unknown // the state of the latest step that does not expire
	for i := range steps {
		step := &steps[i]
		enter(transition{step.from, step.state, step})
		switch isLast := i == len(steps)-1; {
		case step.until == never:
			lasting = step.state
		case isLast || step.until < steps[i+1].from:
			enter(transition{step.until, lasting, nil})
		}
	}
	return list
}

// A span is the periods from one up to but not including another.
type span struct{ from, until period }

func (s span) union(other span) span { return span{min(s.from, other.from), max(s.until, other.until)} }

// knownSpan returns the span from the first period in which a site is known to the last, which is empty if
// there is none.
func knownSpan(transitions []transition) span {
	if len(transitions) == 0 {
		return span{never, always}
	}
	known := span{transitions[0].period, never}
	if last := transitions[len(transitions)-1]; last.state == unknown {
		known.until = last.period
	}
	return known
}

// unusableSpans returns those in which the site had been asked for robots.txt, and had given no good answer.
func (s *settings) unusableSpans(site *site, steps []step) (spans []span) {
	for _, source := range site.fetched {
		unusable := span{period(source), period(source) + 1}
		if s.calendar != sources {
			unusable = span{s.calendar.periodOf(site.sources[source].firstTime), never}
		}
		if len(steps) > 0 && int(steps[0].newest().source) == source {
			unusable.until, steps = steps[0].from, steps[1:]
		}
		if unusable.from < unusable.until {
			spans = append(spans, unusable)
		}
	}
	return spans
}
