package render

import (
	"regexp"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/crawlers"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// This file words what would settle the findings that are not breaches, with the flags to add.

// whatIfSteps returns a step for each cause of a what-if that the audit has.
func (s *Summary) whatIfSteps(o *report.Options) (steps []string) {
	if s.WhatIfs == 0 {
		return nil
	}
	if s.ByUndatedFile > 0 {
		steps = append(steps, "say since when the rules have held: "+datedFlag(o.Robots))
	}
	if s.Hypothetical > 0 {
		steps = append(steps, "leave out --agent, to judge each client by its own rules")
	}
	if s.At != report.AtFetch {
		steps = append(steps, "leave out --at, to judge by the rules of the time")
	}
	if s.WithoutTime > 0 {
		steps = append(steps, "give each capture's time, in a column that --time-column names")
	}
	if s.ByOtherOrigin > 0 {
		steps = append(steps, "give each origin's own robots.txt with --robots")
	}
	return steps
}

var undatedFile = regexp.MustCompile(`^(\w+://[^/@=]+)/?=(.+)$`)

// datedFlag returns the first ORIGIN=FILE of --robots with a place for a date.
func datedFlag(sources []string) string {
	for _, source := range sources {
		if parts := undatedFile.FindStringSubmatch(source); parts != nil && !strings.HasPrefix(parts[2], report.GitPrefix) {
			return plaintext.ShellWords("--robots", parts[1]+"@YYYY-MM-DD="+parts[2])
		}
	}
	return "--robots ORIGIN@YYYY-MM-DD=FILE"
}

// clientNotes returns what a reader must know of a client before drawing conclusions, and what would settle it.
func clientNotes(client analyze.Client, c *tally.Client) (notes []string) {
	if client == analyze.OtherCrawlers {
		return []string{"the inputs have too many names to count each; the urls table has them all"}
	}
	token := client.Crawler()
	crawler, isBuiltIn := crawlers.Lookup(token)
	needsAddresses := c.Findings.Of(analyze.FindingUnverified) > 0 ||
		(c.Findings.Of(analyze.FindingWhatIf) > 0 && (isBuiltIn || crawlers.AddressList(token) != ""))
	switch checks := c.Checks; {
	case checks.InRange == 0 && checks.OutsideRange+checks.Missing > 0:
		notes = append(notes, "none of its requests is in range, so the log may hold a proxy's addresses: "+
			"log X-Forwarded-For, and give --proxies SOURCE")
	case needsAddresses && checks.Missing > 0:
		notes = append(notes, "some of its requests show only a proxy's address: log X-Forwarded-For")
	case needsAddresses && checks.Unchecked > 0:
		notes = append(notes, addressStep(token))
	}
	if c.Verdicts.Disallowed > 0 && len(c.Examples) == 0 {
		notes = append(notes, "it may be a person's app or script, so it is not accused, and its URLs are left out")
	}
	if c.Verdicts.Disallowed > 0 && crawlers.IsUnbound(token) {
		notes = append(notes,
			crawler.Operator+" says that robots.txt may not apply to it, since a user asks for each page")
	}
	return notes
}

// addressStep says how to check the addresses of a crawler.
func addressStep(token string) string {
	flag := func(source string) string { return plaintext.ShellWords("--addresses", shortExcerpt(token)+"="+source) }
	crawler, isBuiltIn := crawlers.Lookup(token)
	switch list := crawlers.AddressList(token); {
	case strings.HasSuffix(list, ".json"):
		return "check its addresses: " + flag(list)
	case list != "":
		return "save the list on " + list + " as FILE, and add " + flag("FILE")
	case isBuiltIn:
		return crawler.Operator + " publishes no addresses for it that robotsaudit knows of; if you get them, add " +
			flag("FILE")
	}
	return "ask its operator for its addresses, and add " + flag("FILE")
}

// Steps returns what would settle a finding in this audit.
func (s *Summary) Steps(f analyze.Finding) []string {
	switch {
	case f == analyze.FindingBreach:
		return nil
	case f == analyze.FindingWhatIf && len(s.WhatIfSteps) > 0:
		return s.WhatIfSteps
	case f == analyze.FindingUnidentified && s.InServerLog > 0:
		return []string{
			"find out who has the client_ip in the urls table; if the User-Agent is missing, log it or give --log-format",
		}
	}
	return []string{findings[f].Step}
}
