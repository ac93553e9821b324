package analyze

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
	ReasonNoRule           Reason = "no_rule"            // no line matches
	ReasonUnavailable      Reason = "unavailable"        // the site has no robots.txt to give
	ReasonTooManyRedirects Reason = "too_many_redirects" // robots.txt redirects six times, or in a loop
	ReasonLongOutage       Reason = "long_outage"        // an outage has outlasted the dialect's patience

	// Reasons for Disallowed.
	ReasonUnreachable Reason = "unreachable" // robots.txt could not be had, in an outage
	ReasonForbidden   Reason = "forbidden"   // robots.txt itself was refused

	// Reasons for Unknown.
	ReasonBadURL           Reason = "bad_url"            // the URL cannot be read
	ReasonBadTime          Reason = "bad_time"           // the capture's time cannot be read
	ReasonNoRobots         Reason = "no_robots"          // the origin has no fetch
	ReasonBeforeFirstFetch Reason = "before_first_fetch" // it has only later ones
	ReasonStale            Reason = "stale"              // the newest is older than the maximum age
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
}
