package analyze

import (
	"strings"
	"time"
)

// A Finding says what a disallowed capture shows about the client that made it. Only a breach is an accusation.
type Finding string

// The findings, as the tables spell them.
const (
	FindingBreach    Finding = "breach"     // the client fetched what the rules of the time forbade it
	FindingOwnParser Finding = "own_parser" // its own software reads those rules as allowing the URL
	FindingWhatIf    Finding = "what_if"    // the rules are not shown to have been the client's own at the time
)

// Findings lists them all, the gravest first.
var Findings = []Finding{FindingBreach, FindingOwnParser, FindingWhatIf}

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
}

// FindingOf returns what a capture that was disallowed on these grounds shows about its client.
func FindingOf(c *Capture, g *Grounds) Finding {
	switch {
	case g.OwnParser == Allowed:
		return FindingOwnParser
	case g.areOthersRules(c):
		return FindingWhatIf
	}
	return FindingBreach
}

// areOthersRules reports whether the rules may be other than those that bound the client when it made the capture.
func (g *Grounds) areOthersRules(c *Capture) bool {
	isOtherAgent := g.AgentIsChosen && !strings.EqualFold(c.Client.Crawler(), g.Agent)
	isOtherTime := g.TimeIsChosen || g.RulesTime.IsZero() || c.Time.IsZero()
	return isOtherAgent || isOtherTime || g.OtherOrigin
}
