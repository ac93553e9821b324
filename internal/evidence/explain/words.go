package explain

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// reasonWords puts each reason in plain words. The caller fills in the braces.
var reasonWords = map[analyze.Reason]string{
	analyze.ReasonRule: "Line {line} of the site's robots.txt {decides} this URL for {agent}.",
	analyze.ReasonNoRule: "No line of the site's robots.txt that applies to {agent} matches this URL, " +
		"so it is allowed.",
	analyze.ReasonExempt: "This is robots.txt itself, or a redirect's target on the way to one, " +
		"which a crawler may always fetch.",
	analyze.ReasonUnavailable: "The site gave no robots.txt that counts in this dialect ({status}), " +
		"which leaves every URL allowed.",
	analyze.ReasonTooManyRedirects: "The request for robots.txt was redirected more than five times, or in a loop. " +
		"A crawler may then take it that there is none, which leaves every URL allowed.",
	analyze.ReasonLongOutage: "The site's robots.txt had been unreachable for so long that this dialect lets a " +
		"crawler go on as if there were none.",
	analyze.ReasonUnreachable: "The site's robots.txt could not be reached ({status}). Until it can, " +
		"a crawler must take every URL " +
		"to be disallowed. This verdict rests on the outage, not on a rule.",
	analyze.ReasonForbidden: "The server refused access to robots.txt ({status}), " +
		"which in this dialect puts the whole site off limits.",
	analyze.ReasonNotFetched:  "The crawler logged this URL with a status that says that it never requested it.",
	analyze.ReasonNotACrawler: "The request came from a browser, and robots.txt does not apply to people.",
	analyze.ReasonOtherClient: "This client has no fetch of robots.txt within the {max_age} before the capture. " +
		"Another client has ({status}), but that answer may have been meant for it alone.",
	analyze.ReasonBadURL: "This is not an absolute http, https or ftp URL of at most 64 KiB, " +
		"so no robots.txt can be matched to it.",
	analyze.ReasonBadTime: "The capture's time cannot be read, so it is not known which robots.txt was in force.",
	analyze.ReasonNoRobots: "The audit has no robots.txt for this site. That does not show that the site had none: " +
		"the crawler may not have asked, or may not have archived the answer.",
	analyze.ReasonBeforeFirstFetch: "The site's robots.txt was first fetched only later, " +
		"and may have said something else at the time.",
	analyze.ReasonStale: "The last fetch of robots.txt was {age} old, and a copy stays in force for {max_age}. " +
		"The site may have changed its rules since.",
	analyze.ReasonUnresolved: "The fetch of robots.txt leads to a record that is not among the audit's inputs, " +
		"so its rules are not known.",
	analyze.ReasonDamaged: "The answer for robots.txt is damaged ({fault}), so its rules are not known.",
	analyze.ReasonRulesChanged: "The newest fetch of robots.txt disallows this URL, " +
		"but another within the {max_age} before the capture allows it. " +
		"A crawler that went by that copy broke no rule.",
}

// conflictWords are for a reason that stems from a fetch other than the newest.
const conflictWords = "The newest fetch of robots.txt disallows this URL, " +
	"but another within the {max_age} before the capture is {reason} ({fault}). " +
	"It may have allowed the URL, and a crawler may have gone by it."

// retriesDroppedWords are for a failed fetch in one of Common Crawl's archives.
const retriesDroppedWords = "The request for robots.txt failed ({status}). But Common Crawl keeps only the first " +
	"capture of a URL, so a retry that succeeded would be missing, and the rules are not known."

// inexactWords are for a capture that is disallowed at its stated time, and not at another that is as possible.
const inexactWords = "By the times as they are given, robots.txt disallows this URL. But the capture or the fetch " +
	"has only a date, or a span of hours, and at another time in it the URL would not be disallowed ({reason})."

var faultWords = map[analyze.Fault]string{
	analyze.FaultNoResponse:       "the request was never answered",
	analyze.FaultCut:              "the body ends early",
	analyze.FaultInterrupted:      "the transfer was interrupted",
	analyze.FaultUndecodable:      "the body cannot be decoded",
	analyze.FaultNotRobots:        "the copy holds something other than a robots.txt",
	analyze.FaultLostRecord:       "the record cannot be read",
	analyze.FaultAltered:          "the record does not match its own digest",
	analyze.FaultBadStatus:        "the status says nothing usable",
	analyze.FaultUnresolved:       "it leads to a record that is not in the inputs",
	analyze.FaultTooManyRedirects: "too many redirects",
}

// inWords says why the capture has its verdict.
func (x *explainer) inWords(c *Capture, j *analyze.Judgement) string {
	reason := analyze.Reason(c.Reason)
	words, fetch := reasonWords[reason], cmp.Or(c.ConflictingRobots, c.Robots, new(Evidence))
	if c.ConflictingRobots != nil && reason != analyze.ReasonRulesChanged {
		words = conflictWords
	}
	if reason == analyze.ReasonUnresolved && j.ConflictingFetch == nil && j.Fetch != nil &&
		j.Fetch.Fault != analyze.FaultUnresolved && j.Fetch.RetriesDropped && !j.InOutage {
		words = retriesDroppedWords
	}
	if j.InexactTime {
		words = inexactWords
	}
	age := "too"
	if c.RobotsAgeSeconds != nil {
		age = span(*c.RobotsAgeSeconds)
	}
	decides := "allows"
	if c.Verdict == analyze.Disallowed.String() {
		decides = "disallows"
	}
	words = strings.NewReplacer(
		"{line}", fmt.Sprint(c.RuleLine), "{decides}", decides, "{agent}", agentWords(c.Agent), "{reason}",
		c.Reason, "{status}", fetch.result(),
		"{fault}", fetch.faultWords(), "{age}", age, "{max_age}", x.MaxAge,
	).Replace(words)

	if j.InOutage {
		words += " The newest fetch met an outage, so the one before the outage stayed in force."
	}
	if nearest := c.NearestRobots; nearest != nil {
		words += fmt.Sprintf(" The best guess is that of the nearest usable fetch, made %s: %s.", nearest.FetchTime,
			nearest.short())
	}
	return words
}

func agentWords(agent string) string {
	if agent == "*" {
		return "crawlers in general (*)"
	}
	return agent
}

// short reads like "disallowed by line 3 (Disallow: /private)".
func (a Answer) short() string {
	switch {
	case a.RuleLine != 0:
		return fmt.Sprintf("%s by line %d (%s)", a.Verdict, a.RuleLine, history.Clip(string(a.Rule)))
	case a.Reason == string(analyze.ReasonNoRule):
		return a.Verdict + " (no rule matches)"
	}
	return fmt.Sprintf("%s (%s)", a.Verdict, a.Reason)
}

// result says how a fetch ended.
func (f Fetch) result() string {
	switch {
	case f.Fault == "":
		return f.FetchStatus.asStatus()
	case f.FetchStatus == 0:
		return f.faultWords()
	}
	return f.FetchStatus.asStatus() + ", but " + f.faultWords()
}

func (f Fetch) faultWords() string {
	return cmp.Or(faultWords[analyze.Fault(f.Fault)], string(f.Fault))
}

func (n Number) asStatus() string {
	if n == 0 {
		return "no status"
	}
	return fmt.Sprintf("status %d", n)
}

// String gives the time to the second, as verdicts take it.
func (t Time) String() string {
	if t.IsZero() {
		return "no time"
	}
	return t.UTC().Format(time.DateTime) + " UTC"
}

// span writes a number of seconds in its two largest units.
func span(seconds int64) string {
	var parts []string
	for _, unit := range []struct {
		seconds int64
		name    string
	}{{86400, "day"}, {3600, "hour"}, {60, "minute"}, {1, "second"}} {
		if n := seconds / unit.seconds; n > 0 && len(parts) < 2 {
			parts = append(parts, plaintext.Count(n, unit.name))
			seconds %= unit.seconds
		}
	}
	return cmp.Or(strings.Join(parts, " "), "0 seconds")
}
