package report

import "time"

// The tables of a trend, which has Problems too.
var (
	// Trend has one row per period, agent and segment.
	Trend = Table[TrendPoint]{"trend", "period, agent and segment of a [trend](trend.md), in that order", 2 << 20,
		trendColumns}
	// Changes has one row for a site's first state, and one for each change of its policy for an agent.
	Changes = Table[Change]{"changes", "first state or change of a site's policy for an agent, in a [trend](trend.md)",
		8 << 20, changeColumns}
)

// A TrendPoint is a row of the trend table: how the sites of a segment treated an agent at the end of a period.
type TrendPoint struct {
	Period, Agent, Segment                                      string
	Sites, SitesKnown                                           int64
	SitesBlockingAll, SitesBlockingAllByName, SitesBlockingSome int64
	Weight, WeightKnown, WeightBlockingAll                      Optional[float64]
	PanelSites, PanelBlockingAll                                int64
	SitesNaming, SitesBlockingMost, SitesReserving              int64
}

// A Change is a row of the changes table. The previous fields are empty for a site's first state.
type Change struct {
	Site, Agent            string
	Time, PreviousTime     time.Time
	PreviousPolicy, Policy string
	AgentNamed             bool
	Origin, PreviousOrigin string
	BodySHA256             string
	SameOrigin             bool
}

func trendColumns(r *TrendPoint) []column {
	return []column{
		stringColumn("period", &r.Period, repetitive,
			"`2024-03-04` for a day or a week's Monday, `2024-03`, `2024-Q1`, `2024`, or the source as given"),
		stringColumn("agent", &r.Agent, repetitive, "An agent, or a set such as `@ai-training` or `@FILE`"),
		stringColumn("segment", &r.Segment, repetitive, "`all`, or a segment of `--by`"),
		countColumn("sites", &r.Sites, "The sites in the segment"),
		countColumn("sites_known", &r.SitesKnown, "Those with a good fetch in force at the period's end"),
		countColumn("sites_blocking_all", &r.SitesBlockingAll, "Those whose rules forbid the agent every URL"),
		countColumn("sites_blocking_all_by_name", &r.SitesBlockingAllByName,
			"Those that do so in a group that names the agent"),
		countColumn("sites_blocking_some", &r.SitesBlockingSome, "Those whose rules forbid some URLs, but not all"),
		doubleColumn("weight", &r.Weight, "The total of `--weight-column` over `sites`. Null without that flag"),
		doubleColumn("weight_known", &r.WeightKnown, "The same over `sites_known`"),
		doubleColumn("weight_blocking_all", &r.WeightBlockingAll, "The same over `sites_blocking_all`"),
		countColumn("panel_sites", &r.PanelSites,
			"The sites that are known in both the first and the last period in which any is"),
		countColumn("panel_blocking_all", &r.PanelBlockingAll,
			"Those of them that forbid the agent every URL in this period"),
		countColumn("sites_naming", &r.SitesNaming,
			"The known sites with a group that names the agent, whatever its rules"),
		countColumn("sites_blocking_most", &r.SitesBlockingMost,
			"Those of `sites_blocking_some` that forbid every path but for listed exceptions"),
		countColumn("sites_reserving", &r.SitesReserving,
			"The known sites whose robots.txt [reserves](signals.md) their home page from the agent's training"),
	}
}

func changeColumns(r *Change) []column {
	return []column{
		stringColumn("site", &r.Site, repetitive, "The host, without `www.`"),
		stringColumn("agent", &r.Agent, repetitive, "The agent"),
		timeColumn("time", &r.Time, "When the policy was first seen. Null for a file with no time"),
		timeColumn("previous_time", &r.PreviousTime, "When the previous policy was last seen"),
		stringColumn("previous_policy", &r.PreviousPolicy, nullable|repetitive, "Null for the site's first state"),
		stringColumn("policy", &r.Policy, repetitive, policyMeaning),
		boolColumn("agent_named", &r.AgentNamed, "Whether the file has a group for the agent itself"),
		stringColumn("origin", &r.Origin, repetitive, "The origin that was fetched at `time`"),
		stringColumn("previous_origin", &r.PreviousOrigin, nullable|repetitive,
			"The origin that was fetched at `previous_time`"),
		stringColumn("body_sha256", &r.BodySHA256, nullable|repetitive,
			"SHA-256 of the file, in hexadecimal. Null for a 404 or 410"),
		boolColumn("same_origin", &r.SameOrigin,
			"Whether two fetches of one origin [show the change](trend.md#changes). The report lists these rows"),
	}
}
