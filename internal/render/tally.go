package render

import (
	"cmp"
	"maps"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/report"
)

// A Tally holds the totals of a set of origins. Tasks save it as JSON, and the last stage merges them.
//
// For each origin, call AddFetch and AddURL in time order, then AddSite for each agent in order, then
// AddTimeline, then EndOrigin. No method keeps its row. Merging tallies in the order of their origins
// gives the same result wherever the origins were divided.
type Tally struct {
	// Agents are those that have a row of sites for every origin.
	Agents []Blocking `json:"agents"`
	// OtherAgents gives the disallowed captures of each other agent. There are none with --agent.
	OtherAgents map[string]int64                 `json:"other_agents"`
	Clients     map[analyze.Client]*clientTotals `json:"clients"`

	Verdicts          verdicts  `json:"verdicts"`
	Findings          findings  `json:"findings"`
	Excused           counts    `json:"excused"` // the captures that robots.txt does not govern, by reason
	ByRule            int64     `json:"by_rule"` // disallowed by a rule, rather than by an outage
	UnknownCauses     counts    `json:"unknown_causes"`
	NearestDisallowed int64     `json:"nearest_disallowed"` // unknown, and disallowed by the nearest fetch
	Hypothetical      int64     `json:"hypothetical"`
	InServerLog       int64     `json:"in_server_log"`
	Assumed           assumed   `json:"assumed"`
	OverTime          histogram `json:"over_time"`

	FetchOutcomes counts `json:"fetch_outcomes"`
	SiteOutcomes  counts `json:"site_outcomes"`
	PageSites     int64  `json:"page_sites"`     // sites with captures that robots.txt governs
	SuppliedFiles int64  `json:"supplied_files"` // fetches that are ORIGIN=FILE, not records

	Sites    ranking[violatedSite] `json:"sites"`
	Rules    ranking[violatedRule] `json:"rules"`
	Unjudged ranking[unjudgedSite] `json:"unjudged"`
	Blockers ranking[blocker]      `json:"blockers"`
	Changes  changeTotals          `json:"changes"`
	Delays   delayTotals           `json:"delays"`
	OptOuts  optOutTotals          `json:"opt_outs"`

	Problems     ranking[problem] `json:"problems"`
	ProblemCodes counts           `json:"problem_codes"`
	LostCodes    counts           `json:"lost_codes"`

	agentsAreGiven bool
	isAtFetch      bool // each capture is judged by the rules of its own time
	origin         currentOrigin
}

// NewTally returns an empty Tally for an audit with these options. The first agent is the audited one.
func NewTally(agents []string, options report.Options) *Tally {
	t := &Tally{
		OtherAgents: map[string]int64{}, Clients: map[analyze.Client]*clientTotals{},
		agentsAreGiven: len(options.Agent) > 0, isAtFetch: options.At == atFetch,
	}
	for _, name := range agents {
		t.Agents = append(t.Agents, Blocking{Agent: name})
	}
	return t
}

// AddFetch counts a row of the robots table.
func (t *Tally) AddFetch(fetch *report.Fetch) {
	if len(fetch.RedirectChain) == 0 && fetch.FetchTime.IsZero() {
		t.SuppliedFiles++
	}
	t.FetchOutcomes.add(fetch.Outcome, 1)
}

// Circumstances are what a Tally needs to know of a capture, and its row does not say.
type Circumstances struct {
	Capture   *analyze.Capture
	Judgement *analyze.Judgement
	// CameTooSoon says that the capture breached the site's crawl delay.
	CameTooSoon bool
}

// AddURL counts a row of the urls table.
func (t *Tally) AddURL(url *report.URL, c Circumstances) {
	one := oneVerdict(url.Verdict)
	t.Verdicts.add(one)
	t.OptOuts.addCapture(url)
	client := t.enter(url.Client())
	client.addCapture(url, one)
	if c.Capture.Input == analyze.InputServerLog {
		t.InServerLog++
	}
	isHypothetical := t.agentsAreGiven && !strings.EqualFold(url.Crawler, url.Agent)
	if isHypothetical {
		t.Hypothetical++
	}
	reason := analyze.Reason(url.Reason)
	if isRequest(reason) && !url.FetchTime.IsZero() {
		t.OverTime.add(url.FetchTime.Unix(), one)
	}
	if !reason.Counts() {
		t.Excused.add(url.Reason, 1)
		return
	}

	t.origin.notePage(url, c)
	if c.CameTooSoon {
		client.DelayBreaches++
	}
	if one.Unknown > 0 {
		t.addUnknown(url, c.Judgement)
		return
	}
	assumption := assumptionsOf(url, c.Judgement)
	t.Assumed.add(assumption)
	if one.Disallowed > 0 {
		t.addDisallowed(url, client, isHypothetical || !t.isAtFetch || assumption.makesWhatIf())
	}
}

// isRequest reports whether a capture with this reason is a request that a crawler really made.
func isRequest(reason analyze.Reason) bool { return reason.Counts() || reason == analyze.ReasonExempt }

func (t *Tally) addUnknown(url *report.URL, j *analyze.Judgement) {
	cause := causeOf(url.Reason, j)
	t.UnknownCauses.add(cause, 1)
	t.origin.unknownCauses.add(cause, 1)
	if url.NearestVerdict == analyze.Disallowed.String() {
		t.NearestDisallowed++
	}
}

func (t *Tally) addDisallowed(url *report.URL, client *clientTotals, isWhatIf bool) {
	kind := findingOf(url, isWhatIf)
	t.Findings.count(kind)
	client.Findings.count(kind)
	if url.Reason == string(analyze.ReasonRule) {
		t.ByRule++
	}
	t.origin.noteViolation(url, kind)
}

// AddSite counts a row of the sites table.
func (t *Tally) AddSite(site *report.Site) {
	index := t.origin.siteRows
	t.origin.siteRows++
	if index == 0 {
		t.origin.name = site.Origin
		t.SiteOutcomes.add(cmp.Or(site.RobotsOutcome, notFetched), 1)
		if site.RobotsVersions > 1 {
			t.Changes.SitesWithVersions++
		}
	}
	isOtherAgent := index >= len(t.Agents)
	if isOtherAgent {
		t.OtherAgents[site.Agent] += site.Disallowed
	} else {
		t.Agents[index].addSite(site)
		t.origin.blocker.add(site, index)
	}
	// The rows of the second and later agents given count the same captures again.
	if index == 0 || isOtherAgent {
		t.Delays.addSite(site, &t.origin.delay)
	}
}

// AddTimeline counts what the origin's fetches show when they are taken together. home is what the site says
// of AI training on its home page, whether or not that page was captured.
func (t *Tally) AddTimeline(timeline *analyze.Timeline, home analyze.Preference) {
	t.origin.optOuts.note(home)
	t.Changes.addOrigin(t.origin.name, timeline, t.Agents)
	for _, client := range t.origin.clients {
		client.addTimeline(timeline)
	}
}

// EndOrigin ends the rows of one origin.
func (t *Tally) EndOrigin() {
	o := &t.origin
	if o.name != "" { // Captures whose URL cannot be read belong to no site.
		t.addOrigin(o)
	}
	t.leaveClients()
	*o = currentOrigin{clients: o.clients[:0], unknownCauses: o.unknownCauses[:0]}
}

func (t *Tally) addOrigin(o *currentOrigin) {
	if o.pages > 0 {
		t.PageSites++
	}
	if o.blocker.Blocked() > 0 {
		t.Blockers.add(o.blocker)
	}
	if o.findings.total() > 0 {
		t.Sites.add(o.violatedSite())
	}
	for _, rule := range o.rules {
		rule.Origin = excerpt(o.name)
		t.Rules.add(*rule)
	}
	if len(o.unknownCauses) > 0 {
		t.Unjudged.add(o.unjudgedSite())
	}
	t.Delays.addOrigin(&o.delay)
	t.OptOuts.addOrigin(o)
}

// AddProblem counts a row of the problems table. It may be called at any time.
func (t *Tally) AddProblem(row *report.Problem) {
	t.ProblemCodes.add(row.Code, 1)
	if row.Lost {
		t.LostCodes.add(row.Code, 1)
	}
	t.Problems.add(problem{fileExcerpt(row.File), row.Offset, excerpt(row.Code), excerpt(row.Detail), row.Lost})
}

// Merge adds the totals of other, which has the same agents and later origins.
func (t *Tally) Merge(other *Tally) {
	for i := range other.Agents {
		t.Agents[i].merge(&other.Agents[i])
	}
	for agent, disallowed := range other.OtherAgents {
		t.OtherAgents[agent] += disallowed
	}
	for client, totals := range other.Clients {
		t.totalsOf(client).merge(totals)
	}

	t.Verdicts.add(other.Verdicts)
	t.Findings.add(other.Findings)
	t.Excused.merge(other.Excused)
	t.ByRule += other.ByRule
	t.UnknownCauses.merge(other.UnknownCauses)
	t.NearestDisallowed += other.NearestDisallowed
	t.Hypothetical += other.Hypothetical
	t.InServerLog += other.InServerLog
	t.Assumed.add(other.Assumed)
	t.OverTime.merge(&other.OverTime)

	t.FetchOutcomes.merge(other.FetchOutcomes)
	t.SiteOutcomes.merge(other.SiteOutcomes)
	t.PageSites += other.PageSites
	t.SuppliedFiles += other.SuppliedFiles

	t.Sites.merge(other.Sites)
	t.Rules.merge(other.Rules)
	t.Unjudged.merge(other.Unjudged)
	t.Blockers.merge(other.Blockers)
	t.Changes.merge(&other.Changes)
	t.Delays.merge(&other.Delays)
	t.OptOuts.merge(&other.OptOuts)

	t.Problems.merge(other.Problems)
	t.ProblemCodes.merge(other.ProblemCodes)
	t.LostCodes.merge(other.LostCodes)
}

// Totals returns the figures that the manifest records.
func (t *Tally) Totals() report.Totals {
	byAgent := maps.Clone(t.OtherAgents)
	for _, agent := range t.Agents {
		byAgent[agent.Agent] = agent.Disallowed
	}
	byReason := map[string]int64{}
	for _, cause := range t.UnknownCauses {
		byReason[reasonOf(cause.Code)] += cause.N
	}
	return report.Totals{
		Captures:          t.Verdicts.total(),
		Allowed:           t.Verdicts.Allowed,
		Disallowed:        t.Verdicts.Disallowed,
		Unknown:           t.Verdicts.Unknown,
		Exempt:            t.Excused.of(string(analyze.ReasonExempt)),
		UnknownReasons:    byReason,
		DisallowedByAgent: byAgent,
		Origins:           t.SiteOutcomes.total(),
		RobotsFetches:     t.FetchOutcomes.total(),
		Problems:          t.ProblemCodes.total(),
		Lost:              t.LostCodes.total(),
	}
}
