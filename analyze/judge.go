package analyze

import (
	"math"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// An agent remembers what is costly to find again for each URL.
type agent struct {
	token  string
	rules  Rules // the last asked, and
	group  *robots.Group
	rivals *rivals // made for the first URL that needs them
}

func (a *agent) groupIn(rules Rules) *robots.Group {
	if a.rules != rules {
		a.rules, a.group = rules, rules.Agent(a.token)
	}
	return a.group
}

func (t *Timeline) agent(token string) *agent {
	for _, a := range t.agents {
		if a.token == token {
			return a
		}
	}
	t.agents = append(t.agents, &agent{token: token})
	return t.agents[len(t.agents)-1]
}

// Judge says whether the agent, a product token or "*", was allowed to fetch
// the URL at the time. The URL is absolute, or a path with its query; it is
// taken to be of the timeline's origin. The zero time is judged by the newest fetch.
func (t *Timeline) Judge(url string, at time.Time, agent string) Judgement {
	path := url
	if !strings.HasPrefix(url, "/") {
		parsed, ok := weburl.Parse(url)
		if !ok {
			return Judgement{Reason: ReasonBadURL}
		}
		path = parsed.Path
	}
	if path == weburl.RobotsPath {
		return Judgement{Verdict: Allowed, Reason: ReasonExempt, Nearest: Allowed}
	}
	if len(t.entries) == 0 {
		return Judgement{Reason: ReasonNoRobots}
	}
	a := t.agent(agent)
	second, ageMatters := t.moment(at)
	judgement := t.judgeAt(second, ageMatters, a, path)
	if judgement.Nearest == Unknown {
		if nearest := t.nearestUsable(second); nearest >= 0 {
			judgement.Nearest = t.ask(nearest, a, path).Verdict
		}
	}
	return judgement
}

// moment returns the second whose robots.txt judges a capture made at the time.
func (t *Timeline) moment(at time.Time) (second int64, ageMatters bool) {
	switch {
	case t.opts.Latest:
		return math.MaxInt64, false
	case !t.opts.At.IsZero():
		return t.opts.At.Unix(), false
	case at.IsZero():
		return math.MaxInt64, false
	}
	return at.Unix(), true
}

func (t *Timeline) judgeAt(second int64, ageMatters bool, a *agent, path string) Judgement {
	end := t.countUpTo(second)
	if end == 0 {
		return Judgement{Reason: ReasonBeforeFirstFetch}
	}
	if newest := &t.entries[end-1]; ageMatters && second-newest.second > t.maxAge {
		return Judgement{Reason: ReasonStale, Fetch: newest.cited}
	}
	judgement := t.askNewest(end, a, path)
	if judgement.Verdict != Disallowed || !ageMatters || end == 1 {
		return judgement
	}
	// A crawler may go by any copy that has not yet expired.
	if doubt := t.doubt(judgement, t.countUpTo(second-t.maxAge-1), end, a, path); doubt != "" {
		return Judgement{Reason: doubt, Nearest: Disallowed, Fetch: judgement.Fetch}
	}
	return judgement
}

// askNewest asks the newest of the first end entries. Within one second the
// order is not known, and one that disallows counts as newest.
func (t *Timeline) askNewest(end int, a *agent, path string) Judgement {
	newest := t.ask(end-1, a, path)
	for i := end - 2; newest.Verdict != Disallowed && i >= 0 && t.entries[i].second == t.entries[end-1].second; i-- {
		if t.entries[i].answersLike(&t.entries[i+1]) {
			continue
		}
		if other := t.ask(i, a, path); other.Verdict == Disallowed {
			return other
		}
	}
	return newest
}

func (e *entry) answersLike(other *entry) bool {
	return e.reason == other.reason && e.cited.Rules == other.cited.Rules
}

// ask returns what one entry, taken alone, says of the path.
func (t *Timeline) ask(index int, a *agent, path string) Judgement {
	e := &t.entries[index]
	j := Judgement{Verdict: e.verdict, Reason: e.reason, Fetch: e.cited}
	if e.reason == ReasonRule {
		match := robots.Match{Allowed: true}
		if e.cited.Rules != nil {
			match = a.groupIn(e.cited.Rules).Match(path)
		}
		j.Line, j.Rule = match.Line, match.Rule
		if !match.Allowed {
			j.Verdict = Disallowed
		} else if match.Line == 0 {
			j.Reason = ReasonNoRule
		}
	}
	j.Nearest = j.Verdict
	return j
}
