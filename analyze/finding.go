package analyze

import (
	"strings"
	"time"
)

// A Finding says what a disallowed capture shows about the client that made it. Only a breach is an accusation.
type Finding string

// The findings, as the tables spell them.
const (
	FindingBreach       Finding = "breach"        // the client fetched what the rules of the time forbade it
	FindingOwnParser    Finding = "own_parser"    // its own software reads those rules as allowing the URL
	FindingWhatIf       Finding = "what_if"       // the rules are not shown to have been the client's own at the time
	FindingUnverified   Finding = "unverified"    // the name in a server's log may be an impostor's
	FindingUnidentified Finding = "unidentified"  // the inputs do not show which crawler it was, if any
	FindingOutsideRange Finding = "outside_range" // it did not come from the addresses of the crawler that it names
)

// Findings lists them all, the gravest first.
var Findings = [...]Finding{
	FindingBreach, FindingUnverified, FindingOwnParser, FindingWhatIf, FindingUnidentified, FindingOutsideRange,
}

// Grounds say whose rules disallowed a capture, and from when and where they are.
type Grounds struct {
	// Agent is the one that the capture was judged for.
	Agent string
	// AgentIsChosen and TimeIsChosen say that the user chose the agent, or the time of the rules,
	// which are otherwise the capture's own.
	AgentIsChosen, TimeIsChosen bool
	// RulesTime is when the rules were fetched. It is zero for a file with no date.
	RulesTime time.Time
	// OtherOrigin says that the rules are those of a sibling origin.
	OtherOrigin bool
	// OwnParser is the verdict of the client's own software, where that is known.
	OwnParser Verdict
	// RefusedElsewhere is what [Timeline.WasRefusedElsewhere] reports.
	RefusedElsewhere bool
}

// FindingOf returns what a capture that was disallowed on these grounds shows about its client.
func FindingOf(c *Capture, g *Grounds) Finding {
	switch {
	case c.Address.Check == AddressOutsideRange:
		return FindingOutsideRange
	case g.OwnParser == Allowed:
		return FindingOwnParser
	case g.areOthersRules(c):
		return FindingWhatIf
	case !c.ShowsCrawler() || (c.Client == "" && g.Agent == "*"):
		return FindingUnidentified
	case g.leaveNameInDoubt(c):
		return FindingUnverified
	}
	return FindingBreach
}

// areOthersRules reports whether the rules may be other than those that bound the client when it made the capture.
func (g *Grounds) areOthersRules(c *Capture) bool {
	isOtherAgent := g.AgentIsChosen && !strings.EqualFold(c.Client.Crawler(), g.Agent)
	isOtherTime := g.TimeIsChosen || g.RulesTime.IsZero() || c.Time.IsZero()
	return isOtherAgent || isOtherTime || g.OtherOrigin || c.IsNotCrawling()
}

// leaveNameInDoubt reports whether the capture is a line of a server's log that only a check of its address could
// hold against the crawler that it names.
func (g *Grounds) leaveNameInDoubt(c *Capture) bool {
	if c.Input != InputServerLog || c.Address.Check == AddressInRange {
		return false
	}
	return c.CrawlerKind == CrawlerBuiltIn || c.Address.Check == AddressMissing || g.RefusedElsewhere
}
