package overview

import "github.com/robotsaudit/robotsaudit/report"

// Blocking counts how sites treat one agent, by each site's latest robots.txt.
type Blocking struct {
	Agent string `json:"agent"`
	// Disallowed counts captures. The other fields count sites.
	Disallowed int64 `json:"disallowed"`
	// Sites counts those whose policy is known.
	Sites int64 `json:"sites"`
	// All and Some count those that forbid every URL, and only some URLs.
	All  int64 `json:"sites_blocking_all"`
	Some int64 `json:"sites_blocking_some"`
	// AllByName and SomeByName are the parts of those that name the agent; the rest use "*".
	AllByName  int64 `json:"sites_blocking_all_by_name"`
	SomeByName int64 `json:"sites_blocking_some_by_name"`
}

func (b *Blocking) addSite(site *report.Site) {
	b.Disallowed += site.Disallowed
	if site.Policy == "" {
		return
	}
	b.Sites++
	var named int64
	if site.AgentNamed.Value {
		named = 1
	}
	switch site.Policy {
	case "all":
		b.All++
		b.AllByName += named
	case "some":
		b.Some++
		b.SomeByName += named
	}
}

func (b *Blocking) merge(other *Blocking) {
	b.Disallowed += other.Disallowed
	b.Sites += other.Sites
	b.All += other.All
	b.Some += other.Some
	b.AllByName += other.AllByName
	b.SomeByName += other.SomeByName
}
