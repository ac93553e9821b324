package render

import (
	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/tally"
)

// findingWords are what a reader is told of one finding.
type findingWords struct {
	Label   string
	Class   string // for the style sheet
	Meaning string
}

var findings = map[analyze.Finding]findingWords{
	analyze.FindingBreach: {"Breach", "breach", "robots.txt forbade it to that client at the time"},
	analyze.FindingOwnParser: {"Allowed by its own parser", "parser",
		"the crawler's software reads the rules otherwise"},
	analyze.FindingWhatIf: {"What-if", "what-if",
		"the rules are not shown to have been the client's own at the time"},
}

func describeFinding(f analyze.Finding) findingWords { return findings[f] }

// A findingCount is how many captures have one finding.
type findingCount struct {
	findingWords
	Finding analyze.Finding
	N       int64
}

// byFinding lists the counts that are not zero, the gravest first.
func byFinding(counts tally.Counts) (list []findingCount) {
	for _, f := range analyze.Findings {
		if n := counts[string(f)]; n > 0 {
			list = append(list, findingCount{findings[f], f, n})
		}
	}
	return list
}

// FindingCounts are the disallowed captures by finding, as a summary gives them.
type FindingCounts struct {
	// Findings has a key for every finding. Three of them also have the keys below.
	Findings        tally.Counts `json:"findings"`
	Breaches        int64        `json:"disallowed_breaches"`
	AllowedByParser int64        `json:"disallowed_but_allowed_by_crawler"`
	WhatIfs         int64        `json:"disallowed_what_if"`
}

func newFindingCounts(counts tally.Counts) FindingCounts {
	all := tally.Counts{}
	of := func(f analyze.Finding) int64 { return counts[string(f)] }
	for _, f := range analyze.Findings {
		all[string(f)] = of(f)
	}
	return FindingCounts{all, of(analyze.FindingBreach), of(analyze.FindingOwnParser), of(analyze.FindingWhatIf)}
}
