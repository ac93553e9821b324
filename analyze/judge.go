package analyze

import (
	"time"

	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// Judge says whether the agent, a product token or "*", was allowed to fetch
// the URL at the time. The URL is absolute, or a path with its query; it is
// taken to be of the timeline's origin. The zero time is judged by the newest fetch.
func (t *Timeline) Judge(url string, at time.Time, agent string) Judgement {
	return t.JudgeCapture(&Capture{URL: url, Time: at}, agent)
}

// JudgeCapture says whether the agent, a product token or "*", was allowed to make the capture.
// It takes the steps of docs/verdicts.md in order.
func (t *Timeline) JudgeCapture(c *Capture, agent string) Judgement {
	path := c.path()
	switch {
	case path == "":
		return Judgement{Reason: ReasonBadURL}
	case c.BadTime:
		return Judgement{Reason: ReasonBadTime}
	case path == weburl.RobotsPath || c.IsHop:
		return excused(ReasonExempt)
	case (c.NotSent || wasNeverSent(c.Status)) && !t.opts.JudgeUnsent:
		return excused(ReasonNotFetched)
	case c.IsNotCrawling() && !t.opts.JudgePeople:
		return excused(ReasonNotACrawler)
	}
	when := t.opts.moment(c.Time)
	j := t.judgeAt(c, when, agent, path)
	isInexact := t.hasInexactTimes || spanOf(c.TimePrecision) > 0
	if j.Verdict == Disallowed && isInexact && t.fileMoment(when).isOwn {
		j = t.atOtherTimes(j, c, agent, path)
	}
	if t.undated != nil {
		j = t.orUndated(j, when, agent, path)
	}
	if when.second == endOfTime {
		j.rivals = t.newest
	}
	if j.Nearest == Unknown && len(t.files.fetches) > 0 {
		t.guess(&j, c, t.fileMoment(when), agent, path)
	}
	return j
}

// judgeAt judges by all but the undated copies, as if the capture had been made at the moment.
func (t *Timeline) judgeAt(c *Capture, when moment, agent, path string) Judgement {
	if j, ok := t.judgeByRefusal(c, when, agent, path); ok {
		return j
	}
	if len(t.files.fetches) == 0 {
		return Judgement{Reason: ReasonNoRobots}
	}
	when = t.fileMoment(when)
	j := t.judgeByFiles(c, when, agent, path)
	if when.isOwn && (j.Reason == ReasonUnreachable || j.Reason == ReasonTooManyRedirects) && j.Fetch.RetriesDropped {
		j.Verdict, j.Reason = Unknown, ReasonUnresolved
	}
	return j
}

// excused is the judgement of a capture that robots.txt does not govern.
func excused(reason Reason) Judgement {
	return Judgement{Verdict: Allowed, Reason: reason, Nearest: Allowed}
}

// judgeByFiles chooses the fetches that the capture's client may be held to, and judges by those.
func (t *Timeline) judgeByFiles(c *Capture, when moment, agent, path string) Judgement {
	all := &t.files.all
	own := all
	if when.isOwn {
		own = t.files.own(c.Client)
	}
	end := own.countBefore(c, when)
	if t.hasCopyInForce(own, end, when) {
		return t.judgeBy(own, end, when, agent, path)
	}
	if own != all {
		standIns := t.files.forAnyone()
		if end := standIns.countBefore(c, when); t.hasCopyInForce(standIns, end, when) {
			return t.judgeBy(standIns, end, when, agent, path)
		}
		if other := t.newestOfOthers(c, when); other != nil {
			return Judgement{Reason: ReasonOtherClient, Fetch: other}
		}
	}
	// Whatever is left has expired, or came later.
	end = all.countUpTo(when.second - 1)
	if when.onlyEarlier {
		end = all.withoutLater(end, when.second)
	}
	if end == 0 {
		return Judgement{Reason: ReasonBeforeFirstFetch}
	}
	return Judgement{Reason: ReasonStale, Fetch: all.entries[end-1].cited}
}

// newestOfOthers returns the newest fetch within max-age before a capture whose client has none there, or nil.
func (t *Timeline) newestOfOthers(c *Capture, when moment) *Fetch {
	all := &t.files.all
	for end := all.countBefore(c, when); t.hasCopyInForce(all, end, when); end-- {
		if e := &all.entries[end-1]; e.second < when.second || !e.fetch.isAfter(c) {
			return e.fetch
		}
	}
	return nil
}

// judgeBy judges by the first end entries of a sequence, the newest of which is in force.
func (t *Timeline) judgeBy(s *sequence, end int, when moment, agent, path string) Judgement {
	a := s.agent(agent)
	// The order within a second is uncertain, so any entry of the newest second may be the one in force.
	candidates := end - 1
	if t.opts.Ever {
		candidates = 0
	} else if end > 1 && s.entries[end-2].second == s.entries[end-1].second {
		candidates = s.countUpTo(s.entries[end-1].second - 1)
	}
	j := s.askStrictest(candidates, end, a, path)
	if j.Verdict != Disallowed || !when.isOwn {
		return j
	}
	if end > 1 {
		if conflict, reason := t.findConflict(s, end, when, a, path); conflict != none {
			return j.doubted(reason, s.entries[conflict].fetch)
		}
	}
	if when.onlyEarlier {
		j.nextDoubt = t.nextDoubt(s, end, when)
	}
	return j
}

// doubted turns a judgement that disallows into an unknown one, since a crawler may have gone by another fetch.
func (j *Judgement) doubted(reason Reason, conflicting *Fetch) Judgement {
	return Judgement{
		Reason: reason, Fetch: j.Fetch, ConflictingFetch: conflicting,
		Nearest: Disallowed, NearestFetch: j.Fetch, InOutage: j.InOutage, group: j.group,
	}
}

// askStrictest asks the newest entry from start to end that disallows the path, or else the newest.
func (s *sequence) askStrictest(start, end int, a *agentState, path string) Judgement {
	if end-start > 1 {
		if disallowing := s.findLast(Disallowed, start, end, a, path); disallowing != none {
			return s.ask(disallowing, a, path)
		}
	}
	return s.ask(end-1, a, path)
}

// guess fills in the best guess for a capture with no verdict: the answer of the nearest fetch that may judge it.
func (t *Timeline) guess(j *Judgement, c *Capture, when moment, agent, path string) {
	s := &t.files.all
	if when.isOwn {
		s = t.files.own(c.Client)
	}
	nearest := s.nearestKnown(when.second)
	if s != &t.files.all {
		standIns := t.files.forAnyone()
		other := standIns.nearestKnown(when.second)
		if other != none && (nearest == none || standIns.distance(other, when) < s.distance(nearest, when)) {
			s, nearest = standIns, other
		}
	}
	if nearest != none {
		j.Nearest, j.NearestFetch = s.ask(nearest, s.agent(agent), path).Verdict, s.entries[nearest].fetch
	}
}

func (s *sequence) distance(index int, when moment) int64 {
	second := s.entries[index].second
	return max(second-when.second, when.second-second)
}

// JudgeAfter returns what a client went by just after it made one of the timeline's Fetches.
// It takes no account of age, or of other copies.
func (t *Timeline) JudgeAfter(f *Fetch, url, agent string) Judgement {
	var s *sequence
	switch {
	case f.Kind == FetchLogged:
		s = t.logged.own(f.Client, f.Address)
	case f.Time.IsZero() && t.undated != nil:
		s = &t.undated.sequence
	default:
		s = t.files.own(f.Client)
	}
	index := s.countUpTo(f.Time.Unix()) - 1
	for s.entries[index].fetch != f {
		index--
	}
	c := Capture{URL: url}
	return s.ask(index, s.agent(agent), c.path())
}
