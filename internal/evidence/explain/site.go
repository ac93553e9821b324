package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/report"
)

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
