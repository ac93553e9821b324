package render

import (
	"cmp"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/tally"
)

// FindingWords are what a reader is told of one finding.
type FindingWords struct {
	Label   string
	Class   string // for the style sheet
	Meaning string
	// Step is what would settle it. Only a breach has none.
	Step string
}

var findings = map[analyze.Finding]FindingWords{
	analyze.FindingBreach: {"Breach", "breach", "robots.txt forbade it to that client at the time", ""},
	analyze.FindingUnverified: {"Unverified", "doubt",
		"anyone can send that crawler's name, and the address was not checked",
		"give the crawler's addresses, with --addresses NAME=SOURCE"},
	analyze.FindingOwnParser: {"Own parser", "parser",
		"allowed by the crawler's own parser, which reads the rules otherwise",
		"see crawler_dialect, and write the rule in a form that this parser reads"},
	analyze.FindingWhatIf: {"What-if", "what-if", "the rules are not shown to have been the client's own at the time",
		"judge each client by its own origin's dated rules, as with --robots ORIGIN@TIME=FILE"},
	analyze.FindingUnidentified: {"Unidentified", "doubt", "the inputs do not show which crawler it was, if any",
		"log the User-Agent, or if the inputs show no client, name it with --crawler NAME"},
	analyze.FindingOutsideRange: {"Outside range", "what-if",
		"it names a crawler, and did not come from that crawler's addresses",
		"check that the list of addresses is of that date, and give the site's own proxies with --proxies SOURCE"},
}

// DescribeFinding puts a finding into words.
func DescribeFinding(f analyze.Finding) FindingWords {
	return cmp.Or(findings[f], FindingWords{Label: string(f), Class: "doubt"})
}

// A findingCount is how many captures have one finding.
type findingCount struct {
	FindingWords
	Finding analyze.Finding
	N       int64
}

// byFinding lists the counts that are not zero, the gravest first.
func byFinding(counts tally.Findings) (list []findingCount) {
	for _, f := range analyze.Findings {
		if n := counts.Of(f); n > 0 {
			list = append(list, findingCount{findings[f], f, n})
		}
	}
	return list
}

// findingsText writes counts as "2 breach, 1 what-if".
func findingsText(counts tally.Findings) string {
	var parts []string
	for _, entry := range byFinding(counts) {
		parts = append(parts, number(entry.N)+" "+strings.ToLower(entry.Label))
	}
	return strings.Join(parts, ", ")
}

// FindingCounts are the disallowed captures by finding, as a summary gives them. Three also have keys of their own.
type FindingCounts struct {
	Findings        tally.Findings `json:"findings"`
	Breaches        int64          `json:"disallowed_breaches"`
	AllowedByParser int64          `json:"disallowed_but_allowed_by_crawler"`
	WhatIfs         int64          `json:"disallowed_what_if"`
}

func newFindingCounts(f tally.Findings) FindingCounts {
	return FindingCounts{f, f.Of(analyze.FindingBreach), f.Of(analyze.FindingOwnParser), f.Of(analyze.FindingWhatIf)}
}
