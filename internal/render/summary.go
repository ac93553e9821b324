package render

import (
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// The lengths of the summary's lists.
const (
	summarySites    = 5
	summaryProblems = 3
)

// A Summary is the result of an audit in brief. Its JSON keys are promised for good.
type Summary struct {
	// Out is the output folder. Summarize leaves it to the caller.
	Out         string `json:"out"`
	Agent       string `json:"agent"`
	AgentReason string `json:"agent_reason"`
	Dialect     string `json:"dialect"`
	At          string `json:"at"`
	Inputs      int    `json:"inputs"`

	Reading
	report.Totals
	// DisallowedByRule and DisallowedByOutage add up to Disallowed.
	DisallowedByRule   int64 `json:"disallowed_by_rule"`
	DisallowedByOutage int64 `json:"disallowed_by_outage"`
	FindingCounts
	// NotACrawler and NotFetched count the allowed captures that have those reasons.
	NotACrawler int64 `json:"not_a_crawler"`
	NotFetched  int64 `json:"not_fetched"`
	InServerLog int64 `json:"in_server_log"`
	// Hypothetical counts the captures that an agent given with --agent is not known to have made.
	Hypothetical int64 `json:"hypothetical"`
	tally.Assumed
	// WhatIfSteps say how to settle the what-ifs.
	WhatIfSteps   []string       `json:"what_if_steps"`
	UnknownCauses []UnknownCause `json:"unknown_causes"`
	// UnknownNearestDisallowed counts the unknown captures whose nearest_verdict is disallowed.
	UnknownNearestDisallowed int64 `json:"unknown_nearest_disallowed"`
	CrawlDelayBreaches       int64 `json:"crawl_delay_breaches"`
	// AITrainingReserved and AITrainingGranted count captures, and are null with --signals=false.
	AITrainingReserved *int64 `json:"ai_training_reserved"`
	AITrainingGranted  *int64 `json:"ai_training_granted"`
	// AITrainingReservedOrigins counts the sites that opt out for their home page or a captured page.
	AITrainingReservedOrigins *int64 `json:"ai_training_reserved_origins"`

	Crawlers     []Client `json:"crawlers"`
	OtherClients []Client `json:"other_clients"`

	// PageOrigins counts the sites with a capture that robots.txt governs.
	PageOrigins int64 `json:"page_origins"`
	// PolicyChangedOrigins counts the sites that began or stopped blocking one of the Agents.
	PolicyChangedOrigins int64 `json:"policy_changed_origins"`
	// DisallowedOrigins counts the sites with a disallowed capture, of which TopSites have the most.
	DisallowedOrigins int64     `json:"disallowed_origins"`
	TopSites          []TopSite `json:"top_sites"`
	// ExampleURL is a disallowed URL, exactly as archived, or empty.
	ExampleURL string        `json:"example_url"`
	Agents     []tally.Agent `json:"agents"`

	CopyCounts

	// FirstProblems describes a few problems, those that lost records first.
	FirstProblems []string `json:"first_problems"`
	// AlteredRecords describes a few of the records that do not match their own digest.
	AlteredRecords []string `json:"altered_records"`
	Complete       bool     `json:"complete"`
	BodiesChecked  bool     `json:"bodies_checked"`
}

// An UnknownCause counts the unknown captures that have one reason, and for which the same advice holds.
type UnknownCause struct {
	Reason   string `json:"reason"`
	Captures int64  `json:"captures"`
	Meaning  string `json:"meaning"`
	Remedy   string `json:"remedy"`
}

// A TopSite is an origin with many disallowed captures.
type TopSite struct {
	Origin     string `json:"origin"`
	Captures   int64  `json:"captures"` // other than of robots.txt
	Disallowed int64  `json:"disallowed"`
}

// Summarize gives the summary of a finished audit, from its manifest and the tally of all its tasks.
func Summarize(m *report.Manifest, t *tally.Audit) *Summary {
	s := &Summary{
		Agent:                    t.Agents[0].Agent,
		AgentReason:              m.AgentReason,
		Dialect:                  m.Options.Dialect,
		At:                       m.Options.At,
		Inputs:                   len(m.Inputs),
		Reading:                  readingOf(m.Inputs),
		Totals:                   m.Totals,
		DisallowedByRule:         t.ByRule,
		DisallowedByOutage:       t.Verdicts.Disallowed - t.ByRule,
		FindingCounts:            newFindingCounts(t.Findings),
		NotACrawler:              t.Excused[string(analyze.ReasonNotACrawler)],
		NotFetched:               t.Excused[string(analyze.ReasonNotFetched)],
		InServerLog:              t.InServerLog,
		Hypothetical:             t.Hypothetical,
		Assumed:                  t.Assumed,
		UnknownCauses:            []UnknownCause{},
		PageOrigins:              t.PageSites,
		PolicyChangedOrigins:     t.Changes.Sites,
		UnknownNearestDisallowed: t.NearestDisallowed,
		CrawlDelayBreaches:       t.Delays.Breaches,
		DisallowedOrigins:        t.Sites.Total,
		TopSites:                 []TopSite{},
		ExampleURL:               exampleURL(t),
		Agents:                   slices.Clone(t.Agents),
		Complete:                 m.Complete,
		BodiesChecked:            m.BodiesChecked,
	}
	s.WhatIfSteps = append([]string{}, s.whatIfSteps(&m.Options)...)
	s.FirstProblems, s.AlteredRecords = problemTexts(t.Problems.Top), problemTexts(t.Problems.Altered.Top)
	s.Crawlers, s.OtherClients = summarizeClients(t)
	for _, cause := range t.UnknownCauses.LargestFirst() {
		words := explainCause(cause.Code)
		s.UnknownCauses = append(s.UnknownCauses,
			UnknownCause{tally.ReasonOf(cause.Code), cause.N, words.Meaning, words.Remedy})
	}
	s.CopyCounts = copyCountsOf(m.Inputs)
	if m.Options.Signals {
		s.AITrainingReserved = new(t.OptOuts.Reserved)
		s.AITrainingGranted = new(t.OptOuts.Granted)
		s.AITrainingReservedOrigins = new(t.OptOuts.ReservedSites)
	}
	for _, site := range first(t.Sites.Top, summarySites) {
		s.TopSites = append(s.TopSites, TopSite{excerpt(site.Origin), site.Captures, site.Disallowed})
	}
	return s
}

func problemTexts(problems []tally.Problem) []string {
	texts := []string{}
	for _, p := range first(problems, summaryProblems) {
		texts = append(texts, problemText(p))
	}
	return texts
}

// exampleURL returns a disallowed URL for the user to pass to explain. It prefers one that a rule disallowed to one
// that an outage did.
func exampleURL(t *tally.Audit) string {
	for _, rule := range t.Rules.Top {
		if rule.Example.Exact {
			return rule.Example.URL
		}
	}
	for _, site := range t.Sites.Top {
		if site.Example.Exact {
			return site.Example.URL
		}
	}
	return ""
}

// Pages counts the captures that robots.txt governs.
func (s *Summary) Pages() int64 { return s.Captures - s.Exempt - s.NotACrawler - s.NotFetched }

// AboutSites reports whether the inputs are a crawl of robots.txt files, whose main finding is which sites block
// which agents. Such a crawl may hold one other capture for every ten of robots.txt, because a redirect that began
// in another file looks like a page.
func (s *Summary) AboutSites() bool {
	return s.RobotsFetches > 0 && s.Disallowed == 0 && s.InServerLog == 0 && 10*s.Pages() <= s.Exempt
}

// NoRobots reports whether nothing could be judged because the inputs hold no robots.txt.
func (s *Summary) NoRobots() bool {
	return s.RobotsFetches == 0 && s.UnknownReasons[string(analyze.ReasonNoRobots)] > 0 && s.Unknown == s.Pages()
}
