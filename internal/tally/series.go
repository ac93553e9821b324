package tally

// MaxLines is how many lines of one figure can be told apart without colour.
const MaxLines = 6

// A Series holds the counts that a trend's summary and figures show.
type Series struct {
	Agents []string // the agents, and then the sets
	Lead   int      // the one that the report opens with
	Ranked []int    // the sets and then the agents, each with the most blocked first

	Sites, PanelSites, Segments int64

	Periods []Period
	// FirstPeriod is the number that a SiteChange has for the first of the Periods.
	FirstPeriod int64
	// First and Last are the first and last of the Periods in which some site is known, if HasKnown says there is one.
	First, Last int
	HasKnown    bool
	// AtFirst and AtLast are the totals in those periods, in step with Agents.
	AtFirst, AtLast []AgentTotals

	// Lines are those of the lead, and then of the first that are Ranked.
	Lines     []*Line
	BySegment []SegmentLines
}

// A Period holds the denominators at the end of one period, and the sites that moved the lead's count in it.
type Period struct {
	Name  string
	Known int64
	// Unusable counts the sites that have given only HTML, refusals or errors.
	Unusable    int64
	KnownWeight float64
	Moves       *Moves // nil if there are none
}

// AgentTotals count how all sites treat one agent at the end of a period.
type AgentTotals struct {
	Blocking
	Most, Naming, Reserving int64
	PanelAll                int64
	AllWeight               float64
}

// A Line follows how many of some sites block one agent fully. It has a point for each period.
type Line struct {
	Name           string
	Sites, Weights []Point
}

// A Point is a share of the known sites, and the same share of the panel.
type Point struct{ Known, Panel Share }

// A Share is a part of a whole. Where the whole is 0, a line has a gap.
type Share struct{ Part, Whole float64 }

// SegmentLines follow the lead in all sites, and in the first of the Segments of one --by.
type SegmentLines struct {
	By       string
	Segments int
	Lines    []*Line
}
