package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
	"github.com/robotsaudit/robotsaudit/internal/evidence/confirm"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// A Request asks about one URL of an audit.
type Request struct {
	Out, URL string
	// Agents, At and Match, if set, stand in for the audit's own.
	Agents    []string
	At, Match string
	// Archives is a local folder in which to look for the cited files first.
	Archives string
	// Limit is how many captures to explain, or 0 for all.
	Limit int
}

// An explainer holds what the captures of one URL share.
type explainer struct {
	*Explanation
	tables  *tables
	origin  weburl.Origin
	path    string
	options analyze.Options
	agents  []string // the explained one first
	// usesOwnAgents says that no agent was given, so each capture is explained for the agent of its row.
	usesOwnAgents bool
	histories     *history.Set
	own, history  *history.History // that of the URL's origin, and the one that the current capture cites
	siblings      []analyze.SiblingOrigin
	tdmFiles      *bodies.TDMFiles // read when first needed
	tdmURL        string           // of those files, which under --match may be a sibling's
	archives      *confirm.Archives
	checked       map[*report.Fetch][]Record
}

// Explain answers the request. It fails only if the audit cannot be read: whatever is
// wrong with the URL or the archives is part of the answer.
func Explain(ctx context.Context, client *store.Client, request Request) (*Explanation, error) {
	audit, err := plan.OpenOutput(ctx, client, request.Out, plan.CommandRun, plan.CommandFilter)
	if err != nil {
		return nil, err
	}
	x := &explainer{
		tables:   &tables{ctx: ctx, Tables: history.Tables{Folder: audit}},
		archives: confirm.NewArchives(client, audit.Manifest.Inputs, request.Out, request.Archives),
		checked:  map[*report.Fetch][]Record{},
	}
	if err := x.setOptions(request); err != nil {
		return nil, err
	}
	found := x.tables.find(request.URL, request.Limit)
	x.origin, x.path = found.parsed.Origin, found.parsed.Path
	x.histories = history.NewSet(x.tables.Tables, x.options, "")
	defer x.histories.Close()
	if err := cmp.Or(x.tables.err, x.readHistories()); err != nil {
		return nil, err
	}
	if x.origin.Host != "" && isBareSite(request.URL) && !x.tables.isFilter() {
		x.Site = x.describeSite()
	}
	rows := x.describe(found)
	for _, row := range rows {
		capture, err := x.capture(row)
		if err = cmp.Or(x.tables.err, err, x.histories.Err(), ctx.Err()); err != nil {
			return nil, err
		}
		x.Captures = append(x.Captures, capture)
	}
	return x.Explanation, x.addLogLines(rows)
}

// readHistories reads those of the URL's origin, and of the siblings that --match allows.
func (x *explainer) readHistories() (err error) {
	for _, origin := range plan.SiblingsOf(x.origin, x.Match) {
		h, err := x.histories.Of(origin.String())
		if err != nil {
			return err
		}
		x.siblings = append(x.siblings, analyze.SiblingOrigin{Origin: h.Origin, Timeline: h.Timeline})
	}
	x.own, err = x.histories.Of(history.NameOf(x.origin))
	return err
}

// judge returns a judgement, and the sibling whose rules gave it or nil.
func (x *explainer) judge(c *analyze.Capture, agent string) (analyze.Judgement, *analyze.SiblingOrigin) {
	return analyze.JudgeBySiblings(x.own.JudgeCapture(c, agent), x.siblings, c, agent)
}

func (x *explainer) setOptions(request Request) error {
	m := x.tables.Manifest
	audited, err := x.tables.Judging()
	if err != nil {
		return err
	}
	options := m.Options
	options.At = cmp.Or(request.At, options.At)
	if x.options, err = plan.JudgingOf(options); err != nil {
		return err
	}
	x.agents = request.Agents
	if len(x.agents) == 0 {
		x.agents, x.usesOwnAgents = m.Agents, true
	}
	auditedMatch := cmp.Or(options.Match, plan.MatchOrigin)
	x.Explanation = &Explanation{
		Agent: x.agents[0], Dialect: options.Dialect, At: options.At, MaxAge: options.MaxAge, Signals: options.Signals,
		Match: cmp.Or(request.Match, auditedMatch),
	}
	x.Hypothetical = x.options != audited || x.Match != auditedMatch
	if err := plan.OneOf("--match", x.Match, plan.MatchOrigin, plan.MatchHost, plan.MatchSite); err != nil {
		return err
	}
	x.options.JudgePeople = x.options.JudgePeople || !x.usesOwnAgents
	return nil
}

// describe fills in all but the captures, and returns the rows to explain. For a URL
// that the audit lacks, that is one row with nothing but the URL.
func (x *explainer) describe(found *match) []judgedRow {
	x.URL, x.Origin = found.url, Text(history.NameOf(x.origin))
	x.InAudit, x.CaptureCount = found.count > 0, found.count
	x.Totals = append([]Total{}, found.totals...)
	x.Notes = append([]string{}, found.notes...)
	x.RobotsFetchCount = len(x.own.Rows)
	if !x.tables.Manifest.Complete {
		x.Notes = append(x.Notes, "Some records of this audit were or may have been lost: see its problems table.")
	}
	if n := x.own.BadTimes; n > 0 {
		note := fmt.Sprintf("Fetches of robots.txt whose time cannot be read judge nothing. The site has %d.", n)
		x.Notes = append(x.Notes, note)
	}
	if x.tables.isFilter() {
		x.Notes = append(x.Notes, x.filterNotes()...)
	}
	if !x.InAudit {
		x.Hypothetical = true
		return []judgedRow{{URL: &report.URL{URL: found.url}}}
	}
	rows := found.rows()
	if x.usesOwnAgents {
		x.Agent = cmp.Or(rows[0].Agent, x.Agent)
	}
	for _, row := range rows {
		isJudgedAlike := strings.EqualFold(row.Agent, x.Agent) && row.Reason != string(analyze.ReasonNotACrawler)
		if row.decision != nil {
			isJudgedAlike = slices.EqualFunc(x.agents, x.tables.Manifest.Agents, strings.EqualFold)
		}
		x.Hypothetical = x.Hypothetical || (!x.usesOwnAgents && !isJudgedAlike)
	}
	return rows
}

// judgeRow judges a row again, and turns to the history that the judgement cites.
func (x *explainer) judgeRow(row judgedRow, c *analyze.Capture) (j analyze.Judgement, agent string, err error) {
	if row.decision != nil && !x.Hypothetical {
		return x.recall(row, c.URL)
	}
	if agent = x.Agent; x.usesOwnAgents {
		agent = cmp.Or(row.Agent, agent)
	}
	j, sibling := x.judge(c, agent)
	if x.history = x.own; sibling != nil {
		x.history, err = x.histories.Of(sibling.Origin)
	}
	return j, agent, err
}

// otherAgents gives the verdicts for the agents that are not explained.
func (x *explainer) otherAgents(c *Capture, judged *analyze.Capture, cited *analyze.Fetch) []AgentAnswer {
	answers := []AgentAnswer{}
	for i, agent := range x.agents {
		if i == 0 && c.Decision == nil || agent == c.Agent {
			continue
		}
		j, _ := x.judge(judged, agent)
		if c.Decision != nil && x.At == report.AtFetch && cited != nil { // The row's time is not known.
			j = x.history.JudgeAfter(cited, judged.URL, agent)
		}
		answers = append(answers, AgentAnswer{agent, answerOf(j)})
	}
	return answers
}

func (x *explainer) capture(found judgedRow) (Capture, error) {
	row := found.URL
	judged := x.forJudging(row)
	j, agent, err := x.judgeRow(found, judged)
	if err != nil {
		return Capture{}, err
	}
	x.RobotsFetchCount = max(x.RobotsFetchCount, len(x.history.Rows))
	c := Capture{
		URL: row.URL, FetchTime: Time{row.FetchTime}, FetchStatus: Number(row.FetchStatus),
		RecordType: Text(row.RecordType), Place: placeOf(row.Place), Decision: found.decision,
		Agent: agent, Answer: answerOf(j), NearestVerdict: j.Nearest.String(),
		Fetches: []Fetch{}, Statements: []Statement{},
	}
	if j.Fetch != nil {
		c.RobotsOrigin = Text(x.history.Origin)
		if age := report.RobotsAge(row.FetchTime, j.Fetch.Time); age.Valid {
			c.RobotsAgeSeconds = &age.Value
		}
	}
	c.OtherAgents = x.otherAgents(&c, judged, j.Fetch)
	if j.Reason != analyze.ReasonBadURL && j.Reason != analyze.ReasonBadTime {
		evidenceFinder{x.history, judged, agent}.addTo(&c, &j)
	}
	x.addClient(&c, row)
	c.Explanation = x.inWords(&c, &j) + c.findingWords()
	if x.history != x.own {
		c.Explanation += " The URL's own origin gives no verdict, so the robots.txt of " +
			x.history.Origin + " was applied."
	}
	if x.Signals && j.Reason != analyze.ReasonBadURL {
		x.addStatements(&c, judged, &j)
	}
	if !x.Hypothetical {
		c.CleanURL = Text(row.CleanURL)
	}
	x.confirm(&c, row)
	return c, nil
}

// forJudging returns the row's capture, with only the path of its URL.
func (x *explainer) forJudging(row *report.URL) *analyze.Capture {
	capture := row.ForJudging()
	// The row's own spelling counts, unless escaping has made it too long to read.
	u, _ := weburl.Parse(row.URL)
	capture.URL = cmp.Or(u.Path, x.path)
	return &capture
}
