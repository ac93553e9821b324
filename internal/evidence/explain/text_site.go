package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// maxSiteItems is how many versions, and how many rules, the text shows. JSON has them all.
const maxSiteItems = 20

func (p page) site() {
	p.Addf("The site %s", p.Origin)
	if len(p.Site.Counts) == 0 {
		p.Addf("It is not in the audit; under another scheme or port it would be another site.")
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
	p.Addf("")
	p.Addf("What follows is about its home page alone.")
	p.Addf("")
}

func siteList[T fmt.Stringer](p page, heading string, items []T) {
	p.section("%s", heading)
	for _, item := range items[:min(len(items), maxSiteItems)] {
		p.Addf("    %s", item)
	}
	switch {
	case len(items) == 0:
		p.Addf("    none")
	case len(items) > maxSiteItems:
		p.Addf("    ... %s more; --json has them all", plaintext.Number(len(items)-maxSiteItems))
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
