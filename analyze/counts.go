package analyze

import "time"

// SiteCounts are one agent's statistics over one origin's captures, without those that robots.txt
// does not govern. The zero value is ready for use.
type SiteCounts struct {
	Allowed, Disallowed, Unknown int64
	// Unreachable counts the disallowed captures that rest on an outage.
	Unreachable       int64
	NearestDisallowed int64
	// CrawlDelayBreaches counts the captures that came sooner after their client's previous one than the site asked.
	CrawlDelayBreaches int64
	// First and Last are the times of the first and last capture that has one.
	First, Last time.Time

	pace pace
}

// Add counts a capture. Captures must come in order of time.
func (s *SiteCounts) Add(c *Capture, j *Judgement) {
	if !j.Reason.Counts() {
		return
	}
	switch j.Verdict {
	case Allowed:
		s.Allowed++
	case Disallowed:
		s.Disallowed++
	default:
		s.Unknown++
	}
	if j.Reason == ReasonUnreachable {
		s.Unreachable++
	}
	if j.Nearest == Disallowed {
		s.NearestDisallowed++
	}
	if c.Time.IsZero() {
		return
	}
	if s.First.IsZero() {
		s.First = c.Time
	}
	s.Last = c.Time
	if s.pace.cameTooSoon(c, j) {
		s.CrawlDelayBreaches++
	}
}
