package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/report"
)

// maxSiteItems is how many versions, and how many rules, the text shows. JSON has them all.
const maxSiteItems = 20

// A Site is what the audit's tables say of a whole origin.
type Site struct {
	Counts   []SiteCounts `json:"counts"`
	Versions []Version    `json:"versions"`
	Rules    []SiteRule   `json:"rules"`
}

// SiteCounts give the origin's policy for one agent, and count the captures that were judged for it.
type SiteCounts struct {
	Agent      string `json:"agent"`
	Policy     Text   `json:"policy"`
	Captures   int64  `json:"captures"`
	Allowed    int64  `json:"allowed"`
	Disallowed int64  `json:"disallowed"`
	Unknown    int64  `json:"unknown"`
}

// A Version is one distinct answer to the requests for the origin's robots.txt.
type Version struct {
	Outcome     string `json:"outcome"`
	FetchStatus Number `json:"fetch_status"`
	BodySHA256  Text   `json:"body_sha256"`
	FirstTime   Time   `json:"first_fetch_time"`
	LastTime    Time   `json:"last_fetch_time"`
	FetchCount  int    `json:"fetch_count"`
}

// A SiteRule is a line that decided captures of the origin.
type SiteRule struct {
	Agent      string `json:"agent"`
	Rule       string `json:"rule"`
	RuleLine   int    `json:"rule_line"`
	BodySHA256 string `json:"body_sha256"`
	Captures   int64  `json:"captures"`
}

// isBareSite reports whether a URL was typed with no path, not even a slash.
func isBareSite(url string) bool {
	_, afterScheme, hasScheme := strings.Cut(url, "//")
	if hasScheme {
		url = afterScheme
	}
	return !strings.ContainsAny(url, "/?")
}

func (x *explainer) describeSite() *Site {
	site := &Site{Counts: []SiteCounts{}, Versions: versionsOf(x.own.Rows), Rules: []SiteRule{}}
	for row := range rowsOf(x.tables, report.Sites, x.origin) {
		site.Counts = append(site.Counts,
			SiteCounts{row.Agent, Text(row.Policy), row.Captures, row.Allowed, row.Disallowed, row.Unknown})
	}
	for row := range rowsOf(x.tables, report.Rules, x.origin) {
		site.Rules = append(site.Rules, SiteRule{row.Agent, row.Rule, row.RuleLine, row.BodySHA256, row.Captures})
	}
	slices.SortStableFunc(site.Rules, func(a, b SiteRule) int { return cmp.Compare(b.Captures, a.Captures) })
	return site
}

// versionsOf groups fetches that are in order of time.
func versionsOf(fetches []*report.Fetch) []Version {
	versions, indexes := []Version{}, map[Version]int{}
	for _, row := range fetches {
		key := Version{Outcome: row.Outcome, FetchStatus: Number(row.FetchStatus), BodySHA256: Text(row.BodySHA256)}
		i, isKnown := indexes[key]
		if !isKnown {
			i = len(versions)
			indexes[key] = i
			versions = append(versions, key)
			versions[i].FirstTime = Time{row.FetchTime}
		}
		versions[i].LastTime = Time{row.FetchTime}
		versions[i].FetchCount++
	}
	return versions
}

func (p page) site() {
	p.line("The site %s", p.Origin)
	if len(p.Site.Counts) == 0 {
		p.line("It is not in the audit; under another scheme or port it would be another site.")
	}
	agents := map[Text][]string{} // by policy
	for _, c := range p.Site.Counts {
		agents[c.Policy] = append(agents[c.Policy], c.Agent)
	}
	for _, policy := range [][2]Text{{"all", "every URL"}, {"some", "some URLs"}, {"none", "no URL"}} {
		if names := agents[policy[0]]; names != nil {
			p.section("Its robots.txt forbids %s to:", policy[1])
			p.prose("    ", strings.Join(names, ", "))
		}
	}
	siteList(p, "Its captures in the audit, without those of robots.txt:",
		slices.DeleteFunc(slices.Clone(p.Site.Counts), func(c SiteCounts) bool { return c.Captures == 0 }))
	siteList(p, "Versions of its robots.txt:", p.Site.Versions)
	siteList(p, "The rules that decided captures:", p.Site.Rules)
	p.line("")
	p.line("What follows is about its home page alone.")
	p.line("")
}

func siteList[T fmt.Stringer](p page, heading string, items []T) {
	p.section("%s", heading)
	for _, item := range items[:min(len(items), maxSiteItems)] {
		p.line("    %s", item)
	}
	switch {
	case len(items) == 0:
		p.line("    none")
	case len(items) > maxSiteItems:
		p.line("    ... %s more; --json has them all", plaintext.Number(len(items)-maxSiteItems))
	}
}

func (c SiteCounts) String() string {
	return fmt.Sprintf("for %s: %s, of which %s disallowed, %s allowed and %s unknown", c.Agent,
		plaintext.Number(c.Captures), plaintext.Number(c.Disallowed), plaintext.Number(c.Allowed), plaintext.Number(c.Unknown))
}

func (v Version) String() string {
	what := fmt.Sprintf("%s (%s)", v.FetchStatus.asStatus(), v.Outcome)
	if v.Outcome == string(analyze.OutcomeRules) {
		what = fmt.Sprintf("version %.12s", v.BodySHA256)
	}
	switch {
	case v.FirstTime.IsZero():
		return what + ", with no date"
	case v.FetchCount == 1:
		return fmt.Sprintf("%s, at %s", what, v.FirstTime)
	}
	return fmt.Sprintf("%s, %s from %s to %s", what, plaintext.Count(v.FetchCount, "time"), v.FirstTime, v.LastTime)
}

func (r SiteRule) String() string {
	return fmt.Sprintf("%s for %s by line %d of version %.12s: %s",
		plaintext.Count(r.Captures, "capture"), r.Agent, r.RuleLine, r.BodySHA256, history.Clip(r.Rule))
}
