package tally

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/report"
)

// These stand beside the outcomes in an Audit's counts of them.
const (
	NotFetched = "not_fetched" // a site with no fetch, whose outcome is null in the tables
	Refused    = "refused"     // unavailable, though the site did not say that it has no file
)

// answerOf tells a refusal from an absence, which have one outcome since a dialect treats them alike.
func answerOf(outcome string, status int) string {
	if outcome == string(analyze.OutcomeUnavailable) && status != http.StatusNotFound && status != http.StatusGone {
		return Refused
	}
	return cmp.Or(outcome, NotFetched)
}

// An Audit holds the totals of a set of origins.
//
// For each origin, call AddFetch and AddURL in time order, then AddSite for each agent in order, then
// AddTimeline, then EndOrigin. No method keeps its row.
type Audit struct {
	Agents []Agent
	// OtherAgents gives the disallowed captures of each other agent. There are none with --agent.
	OtherAgents Counts
	Clients     map[analyze.Client]*Client

	Verdicts          Verdicts
	Findings          Findings
	Excused           Counts // the captures that robots.txt does not govern, by reason
	ByRule            int64  // disallowed by a rule, rather than by an outage
	UnknownCauses     Counts
	NearestDisallowed int64 // unknown, and disallowed by the nearest fetch
	Hypothetical      int64 // not known to be by the agent that was given
	InServerLog       int64
	Duplicates        int64 // records that are no captures, because an earlier input holds them too
	Assumed           Assumed
	OverTime          Histogram

	FetchOutcomes, SiteOutcomes Counts
	PageSites                   int64 // sites with captures that robots.txt governs
	SuppliedSites               int64 // sites with a file or copy that has no date
	Copies                      int64 // fetches that are any file or copy, and no request

	Sites    Ranking[ViolatedSite]
	Rules    Ranking[ViolatedRule]
	Unjudged Ranking[UnjudgedSite]
	Blockers Ranking[Blocker]
	Senders  Senders
	Changes  Changes
	Delays   Delays
	OptOuts  OptOuts
	Problems Problems

	agentsAreGiven bool
	origin         currentOrigin
}

// Assumed counts the verdicts that rest on rules which the inputs do not show to have been in force.
type Assumed struct {
	ByUndatedFile int64 `json:"judged_by_undated_file"`
	// WithoutTime counts the captures that have no time, and were judged by a fetch that has one.
	WithoutTime   int64 `json:"judged_without_time"`
	ByOtherOrigin int64 `json:"judged_by_other_origin"`
}

func (a *Assumed) add(url *report.URL, j *analyze.Judgement) {
	switch {
	case j.Fetch != nil && j.Fetch.Time.IsZero():
		a.ByUndatedFile++
	case url.FetchTime.IsZero():
		a.WithoutTime++
	}
	if url.RobotsOrigin != "" && url.RobotsOrigin != url.Origin {
		a.ByOtherOrigin++
	}
}

// A currentOrigin is what an Audit remembers of an origin until EndOrigin.
// It grows with the origin's clients and the rules that they broke, and not with its captures or fetches.
type currentOrigin struct {
	name       string
	siteRows   int   // how many were added, which is also the index of the next row's agent
	pages      int64 // captures that robots.txt governs
	isSupplied bool

	clients    []*Client // those that made captures here
	lastClient *Client

	blocker       Blocker
	unknownCauses Counts
	violations    originViolations
	senders       originSenders
	delay         originDelay
	optOuts       originOptOuts
}

// NewAudit returns an empty tally for an audit with these options. The first agent is the audited one.
func NewAudit(agents []string, options report.Options) *Audit {
	t := &Audit{Clients: map[analyze.Client]*Client{}, agentsAreGiven: len(options.Agent) > 0}
	for _, name := range agents {
		t.Agents = append(t.Agents, Agent{Agent: name})
	}
	return t
}

// AddFetch counts a row of the robots table.
func (t *Audit) AddFetch(fetch *report.Fetch) {
	if len(fetch.RedirectChain) == 0 && fetch.FetchTime.IsZero() {
		t.origin.isSupplied = true
	}
	if kind := analyze.FetchKind(fetch.FetchKind); kind == analyze.FetchSupplied || kind == analyze.FetchSnapshot {
		t.Copies++
	}
	t.FetchOutcomes.Add(answerOf(fetch.Outcome, fetch.FetchStatus), 1)
}

// Circumstances are what an Audit needs to know of a capture, and its row does not say.
type Circumstances struct {
	Capture   *analyze.Capture
	Judgement *analyze.Judgement
	// Client is the one under which the capture is counted.
	Client analyze.Client
	// CameTooSoon says that the capture breached the site's crawl delay.
	CameTooSoon bool
}

// AddURL counts a row of the urls table.
func (t *Audit) AddURL(url *report.URL, c Circumstances) {
	one := oneVerdict(url.Verdict)
	t.Verdicts.Add(one)
	t.OptOuts.addCapture(url)
	t.enter(c.Client).addCapture(url, one, c)
	if url.InputKind == string(analyze.InputServerLog) {
		t.InServerLog++
	}
	if t.agentsAreGiven && !strings.EqualFold(url.Crawler, url.Agent) {
		t.Hypothetical++
	}
	reason := analyze.Reason(url.Reason)
	if isRequest(reason) && !url.FetchTime.IsZero() {
		t.OverTime.add(url.FetchTime.Unix(), one)
	}
	if reason.Counts() {
		t.addPage(url, one, c)
	} else {
		t.Excused.Add(url.Reason, 1)
	}
}

// isRequest reports whether a capture with this reason is a request that a crawler really made.
func isRequest(reason analyze.Reason) bool { return reason.Counts() || reason == analyze.ReasonExempt }

// addPage counts a capture that robots.txt governs.
func (t *Audit) addPage(url *report.URL, one Verdicts, c Circumstances) {
	o := &t.origin
	o.pages++
	o.delay.notePage(url, c)
	o.optOuts.notePage(url, c.Capture.Statements)
	if one.Unknown > 0 {
		o.unknownCauses.Add(causeOf(url.Reason, c.Judgement), 1)
		if url.NearestVerdict == analyze.Disallowed.String() {
			t.NearestDisallowed++
		}
		return
	}
	t.Assumed.add(url, c.Judgement)
	if one.Disallowed > 0 {
		v := violationOf(url, c.Client)
		o.violations.add(&v)
		o.lastClient.addViolation(&v)
		if v.Address != "" {
			o.senders.add(url, c.Client)
		}
	}
}

// AddSite counts a row of the sites table. status is that of the fetch whose outcome the row gives.
func (t *Audit) AddSite(site *report.Site, status int) {
	index := t.origin.siteRows
	t.origin.siteRows++
	if index == 0 {
		t.origin.name = site.Origin
		t.SiteOutcomes.Add(answerOf(site.RobotsOutcome, status), 1)
		if site.RobotsVersions > 1 {
			t.Changes.SitesWithVersions++
		}
	}
	isOtherAgent := index >= len(t.Agents)
	if isOtherAgent {
		t.OtherAgents.Add(site.Agent, site.Disallowed)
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
func (t *Audit) AddTimeline(timeline *analyze.Timeline, home analyze.Preference) {
	t.origin.optOuts.note(home)
	t.Changes.addOrigin(t.origin.name, timeline, t.Agents)
	for _, client := range t.origin.clients {
		client.addTimeline(timeline)
	}
}

// EndOrigin ends the rows of one origin.
func (t *Audit) EndOrigin() {
	o := &t.origin
	t.addUnjudged(o)
	if o.name != "" { // Captures whose URL cannot be read belong to no site.
		t.addOrigin(o)
	}
	t.leaveClients()
	clear(o.unknownCauses)
	*o = currentOrigin{clients: o.clients[:0], unknownCauses: o.unknownCauses, violations: o.violations.emptied()}
}

func (t *Audit) addOrigin(o *currentOrigin) {
	if o.pages > 0 {
		t.PageSites++
	}
	if o.isSupplied {
		t.SuppliedSites++
	}
	if o.blocker.Blocked() > 0 {
		o.blocker.Origin = o.name
		t.Blockers.Add(o.blocker)
	}
	t.addViolations(o)
	t.addOriginSenders(o)
	t.Delays.addOrigin(&o.delay)
	t.OptOuts.addOrigin(o)
}

// Merge adds the totals of other, which has the same agents and later origins.
func (t *Audit) Merge(other *Audit) {
	for i, agent := range other.Agents {
		t.Agents[i].Disallowed += agent.Disallowed
		t.Agents[i].Merge(agent.Blocking)
	}
	t.OtherAgents.Merge(other.OtherAgents)
	for client, totals := range other.Clients {
		t.totalsOf(client).merge(totals)
	}

	t.Verdicts.Add(other.Verdicts)
	t.Findings.merge(other.Findings)
	t.Excused.Merge(other.Excused)
	t.ByRule += other.ByRule
	t.UnknownCauses.Merge(other.UnknownCauses)
	t.NearestDisallowed += other.NearestDisallowed
	t.Hypothetical += other.Hypothetical
	t.InServerLog += other.InServerLog
	t.Duplicates += other.Duplicates
	t.Assumed.ByUndatedFile += other.Assumed.ByUndatedFile
	t.Assumed.WithoutTime += other.Assumed.WithoutTime
	t.Assumed.ByOtherOrigin += other.Assumed.ByOtherOrigin
	t.OverTime.merge(&other.OverTime)

	t.FetchOutcomes.Merge(other.FetchOutcomes)
	t.SiteOutcomes.Merge(other.SiteOutcomes)
	t.PageSites += other.PageSites
	t.SuppliedSites += other.SuppliedSites
	t.Copies += other.Copies

	t.Sites.Merge(other.Sites)
	t.Rules.Merge(other.Rules)
	t.Senders.add(other.Senders...)
	t.Unjudged.Merge(other.Unjudged)
	t.Blockers.Merge(other.Blockers)
	t.Changes.merge(&other.Changes)
	t.Delays.merge(&other.Delays)
	t.OptOuts.merge(&other.OptOuts)
	t.Problems.merge(&other.Problems)
}

// Totals returns the figures that the manifest records.
func (t *Audit) Totals() report.Totals {
	byAgent, byReason := Counts{}, Counts{}
	byAgent.Merge(t.OtherAgents)
	for _, agent := range t.Agents {
		byAgent[agent.Agent] = agent.Disallowed
	}
	for cause, n := range t.UnknownCauses {
		byReason[ReasonOf(cause)] += n
	}
	return report.Totals{
		Captures:          t.Verdicts.Total(),
		Allowed:           t.Verdicts.Allowed,
		Disallowed:        t.Verdicts.Disallowed,
		Unknown:           t.Verdicts.Unknown,
		Exempt:            t.Excused[string(analyze.ReasonExempt)],
		Duplicates:        t.Duplicates,
		UnknownReasons:    byReason,
		DisallowedByAgent: byAgent,
		Origins:           t.SiteOutcomes.Total(),
		RobotsFetches:     t.FetchOutcomes.Total(),
		Problems:          t.Problems.Total,
		Lost:              t.Problems.LostCodes.Total(),
	}
}
