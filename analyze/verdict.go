package analyze

import "github.com/robotsaudit/robotsaudit/analyze/robots"

// A Verdict says whether robots.txt let an agent fetch a URL.
type Verdict uint8

// The verdicts. The zero value is Unknown.
const (
	Unknown Verdict = iota
	Allowed
	Disallowed
)

// String returns the verdict as the tables spell it.
func (v Verdict) String() string {
	switch v {
	case Allowed:
		return "allowed"
	case Disallowed:
		return "disallowed"
	}
	return "unknown"
}

// A Reason says how a verdict came about.
type Reason string

// The reasons, as the tables spell them.
const (
	ReasonRule Reason = "rule" // a line allows or disallows the URL

	// Reasons for Allowed.
	ReasonExempt           Reason = "exempt"             // the URL is /robots.txt, or a hop on the way to it
	ReasonNotFetched       Reason = "not_fetched"        // the crawler logged the URL, and never requested it
	ReasonNotACrawler      Reason = "not_a_crawler"      // a server's log shows a browser, a monitor or a webhook
	ReasonNoRule           Reason = "no_rule"            // no line matches
	ReasonUnavailable      Reason = "unavailable"        // the site has no robots.txt to give
	ReasonTooManyRedirects Reason = "too_many_redirects" // robots.txt redirects six times, or in a loop
	ReasonLongOutage       Reason = "long_outage"        // an outage has lasted so long that the dialect ignores it

	// Reasons for Disallowed.
	ReasonUnreachable Reason = "unreachable" // robots.txt could not be had, in an outage
	ReasonForbidden   Reason = "forbidden"   // robots.txt itself was refused

	// Reasons for Unknown.
	ReasonBadURL           Reason = "bad_url"            // the URL cannot be read
	ReasonBadTime          Reason = "bad_time"           // the capture's time cannot be read
	ReasonNoRobots         Reason = "no_robots"          // the origin has no fetch
	ReasonBeforeFirstFetch Reason = "before_first_fetch" // it has only later ones
	ReasonStale            Reason = "stale"              // the newest is older than the maximum age
	ReasonOtherClient      Reason = "other_client"       // only other clients fetched robots.txt, and were not given it
	ReasonUnresolved       Reason = "unresolved"         // a fetch leads to a record that is not at hand
	ReasonDamaged          Reason = "damaged"            // a fetch cannot be read
	ReasonRulesChanged     Reason = "rules_changed"      // a copy that was still in force allows the URL
)

// A Judgement is a verdict with its evidence.
type Judgement struct {
	Verdict Verdict
	Reason  Reason
	// Nearest is the best guess: Verdict where that is known, else the answer of
	// the usable fetch nearest in time.
	Nearest Verdict
	// Fetch is the element of the timeline's fetches that gave the verdict, or
	// that stood in the way of one. It is nil when there is none.
	Fetch *Fetch
	// Line and Rule give the deciding line when Reason is ReasonRule.
	Line int
	Rule string
	// NearestFetch is the fetch that gave Nearest, or nil.
	NearestFetch *Fetch
	// ConflictingFetch is set when Fetch disallows the URL and the verdict is still
	// Unknown. It is the copy that a crawler may have gone by instead.
	ConflictingFetch *Fetch
	// InOutage says that the newest fetch met an outage, and Fetch is the earlier copy that stayed in force.
	InOutage bool
	// InexactTime says that the capture or a fetch has only a span of time, such as a date. The start of
	// that span gives Disallowed, and the rest of the judgement is that of another time in it.
	InexactTime bool

	group     *robots.Group // the agent's rules in Fetch, where they were matched
	rivals    *rivals       // the fetches that had as much of a say as Fetch, or nil
	nextDoubt int64         // see atOtherTimes
}

// RulesInForce returns the robots.txt that was in force for the capture, or nil if none is known.
func (j *Judgement) RulesInForce() Rules {
	if j.Reason == ReasonRule || j.Reason == ReasonNoRule || j.Reason == ReasonRulesChanged {
		return j.Fetch.Rules
	}
	return nil
}

// Counts reports whether a capture with this reason belongs in statistics: whether robots.txt governs it.
func (r Reason) Counts() bool {
	return r != ReasonExempt && r != ReasonNotFetched && r != ReasonNotACrawler
}
