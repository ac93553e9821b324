package render

import (
	"fmt"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/report"
)

// This file words the first sentences of the report, some of which the terminal shares. They are for a
// reader who has never run the tool, and so name no flag and no column.

// A sentence has a part that the page makes stand out.
type sentence struct{ Before, Emphasis, After string }

func (s sentence) String() string { return s.Before + s.Emphasis + s.After }

// Noun is the word for a capture that robots.txt governs.
func (s *Summary) Noun() string {
	if s.InServerLog > 0 {
		return "request"
	}
	return "page"
}

// NeverAsked is the sentence that leads when a client took pages from most sites without asking, or else nil.
func (s *Summary) NeverAsked() *sentence {
	client := s.neverAsked()
	if client == nil {
		return nil
	}
	sites := number(client.SitesNeverAsked) + " of the " + plaintext.Count(client.Sites, "site")
	if client.Sites == 1 {
		sites = "the one site"
	}
	return &sentence{"No request for robots.txt is recorded for ", sites, " that " + client.Name() + " visited."}
}

// NeverAskedNotes are the sentences that follow NeverAsked.
func (s *Summary) NeverAskedNotes() []string {
	notes := []string{"Such requests may be in a file that was not given."}
	client := s.neverAsked()
	if client.Crawler == "CCBot" && s.InServerLog == 0 {
		notes = append(notes, "Common Crawl keeps them apart from its pages, in the subset robotstxt.")
	}
	if policy := client.DeclaredPolicy; policy != nil {
		notes = append(notes, `The crawler's archive declares its robots policy as "`+*policy+`".`)
	}
	return notes
}

// IsWhatIf reports whether the result as a whole accuses nobody.
func (s *Summary) IsWhatIf() bool {
	if s.Disallowed > 0 {
		ownRules := s.Breaches + s.Findings.Of(analyze.FindingUnverified) + s.Findings.Of(analyze.FindingUnidentified)
		return s.WhatIfs > 0 && ownRules == 0
	}
	return s.AppliesOtherRules()
}

// AppliesOtherRules reports whether the options hold some captures to the rules of another agent or time.
func (s *Summary) AppliesOtherRules() bool { return s.Hypothetical > 0 || s.At != report.AtFetch }

// DelayIsWhatIf reports whether a crawl delay may not have been asked of the client at the time.
func (s *Summary) DelayIsWhatIf() bool { return s.AppliesOtherRules() || s.ByUndatedFile > 0 }

const alteredNote = "A record does not match its own digest, so it was changed or damaged after it was written."

// Result says how many pages were disallowed.
func (s *Summary) Result() sentence {
	pages := plaintext.Count(s.Pages(), s.Noun())
	judged := s.Pages() - s.Unknown
	switch {
	case s.Captures == 0:
		return sentence{Before: "The inputs hold no captures to audit."}
	case s.Pages() == 0:
		return sentence{Before: "The inputs hold no crawler's request for a page."}
	case s.NoRobots():
		return sentence{Before: "Nothing could be judged: the inputs hold no robots.txt."}
	case judged == 0:
		return sentence{Before: "No " + s.Noun() + " could be judged against robots.txt."}
	}

	opening, verb := "", plural(max(s.Disallowed, 1), "was", "were")
	if s.IsWhatIf() {
		opening, verb = "What-if: ", "would be"
	}
	predicate := verb + " disallowed for " + s.judgedFor()
	if s.At != report.AtFetch {
		predicate += " under " + rulesAt(s.At)
	}
	switch {
	case s.Disallowed > 0:
		return sentence{opening, number(s.Disallowed) + " of " + pages, fmt.Sprintf(" (%s) %s, on %s of %s.",
			percent(s.Disallowed, s.Pages()), predicate, number(s.DisallowedOrigins),
			plaintext.Count(s.PageOrigins, "site"))}
	case s.Unknown > 0:
		return sentence{Before: fmt.Sprintf("%s%s of %s could be judged, and none of those %s.",
			opening, number(judged), pages, predicate)}
	}
	return sentence{Before: fmt.Sprintf("%s0 of %s %s.", opening, pages, predicate)}
}

// judgedFor names a crawler only if the totals are its own.
func (s *Summary) judgedFor() string {
	if s.JudgesEachClient() {
		return "the client that asked"
	}
	return agentName(s.Agent)
}

func agentName(agent string) string {
	if agent == "*" {
		return "crawlers in general"
	}
	return shortExcerpt(agent)
}

// Provisos are the sentences without which Result would mislead. They are part of the headline.
func (s *Summary) Provisos() (list []string) {
	if s.Pages() == s.Unknown {
		return nil
	}
	if n := s.AllowedByParser; n > 0 {
		list = append(list, "The crawler's own parser allowed "+share(n, s.Disallowed)+".")
	}
	if n := s.WhatIfs; n > 0 && !s.IsWhatIf() {
		list = append(list, "For "+share(n, s.Disallowed)+", that is only a what-if.")
	}
	switch inDoubt := s.Disallowed - s.Breaches - s.AllowedByParser - s.WhatIfs; {
	case inDoubt > 0 && s.Breaches == 0:
		list = append(list, "The inputs prove no breach, since they do not show who asked.")
	case inDoubt > 0:
		list = append(list, "For "+share(inDoubt, s.Disallowed)+", the inputs do not prove who asked.")
	}
	if s.Hypothetical == s.Captures && s.Agent != "*" {
		list = append(list, agentName(s.Agent)+" is not known to have made these requests.")
	}
	if s.ByUndatedFile > 0 {
		list = append(list, undatedFileNote)
	}
	return list
}

const undatedFileNote = "The supplied rules have no date, and are assumed to have held throughout."

func share(part, whole int64) string {
	switch {
	case whole == 1:
		return "it"
	case part == whole:
		return "all of them"
	}
	return number(part) + " of them"
}

// UnknownClientNote qualifies the breaches of clients that no record names, or is "" if there are none.
func (s *Summary) UnknownClientNote() string {
	for _, c := range s.OtherClients {
		if c.Kind == "" && c.Breaches > 0 {
			return "The inputs do not show who made " + number(c.Breaches) +
				" of the breaches, and that client may have had rules of its own."
		}
	}
	return ""
}

// WhatIfNotes say why some or all of the verdicts are what-ifs.
func (s *Summary) WhatIfNotes() (notes []string) {
	if s.Hypothetical > 0 {
		var whose string
		switch {
		case s.Agent == "*":
			whose = "whoever made the captures"
		case s.Hypothetical == s.Captures:
			whose = "which is not known to have made any of the captures"
		default:
			whose = "which is not known to have made " + number(s.Hypothetical) + " of the captures"
		}
		notes = append(notes, "The rules applied are those for "+agentName(s.Agent)+", "+whose+".")
	}
	if s.At != report.AtFetch {
		notes = append(notes, "Captures are judged by "+rulesAt(s.At)+", which may not have held when they were made.")
	} else if n := s.WithoutTime; n > 0 {
		notes = append(notes, fmt.Sprintf("%s no time, and %s judged by %s.",
			counted(n, "capture has", "captures have"), plural(n, "is", "are"), rulesAt(report.AtLatest)))
	}
	if n := s.ByOtherOrigin; n > 0 {
		notes = append(notes, counted(n, "capture is", "captures are")+
			" judged by the robots.txt of another address of the same site.")
	}
	return notes
}
