package evaluate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/report"
)

// Filtered is what a filter's evaluate task leaves besides its tables.
type Filtered struct {
	Decisions []spill.SortedFile
	// UnknownHosts and OriginsToFetch hold record.Unjudged.
	UnknownHosts, OriginsToFetch []spill.SortedFile
}

// Add appends the files of the next task.
func (f *Filtered) Add(next *Filtered) {
	f.Decisions = append(f.Decisions, next.Decisions...)
	f.UnknownHosts = append(f.UnknownHosts, next.UnknownHosts...)
	f.OriginsToFetch = append(f.OriginsToFetch, next.OriginsToFetch...)
}

// FilterAgents returns the agents that a filter's decisions refer to by index. Without --agent, each capture is
// judged for its own client, so they are all that a client can be judged for, in sorted order.
func FilterAgents(p *plan.Plan, resolved *resolve.Result) []string {
	if len(p.Agents) > 0 {
		return p.Agents
	}
	agents := []string{"*"}
	for _, crawler := range resolved.Crawlers {
		agents = append(agents, crawler.Token)
	}
	slices.Sort(agents)
	return agents
}

// Filter carries out an evaluate task of a filter.
func Filter(ctx context.Context, job *work.Job, resolved *resolve.Result, number int, memory int64) (*Result, error) {
	file := job.NewSpillFile(ctx, work.Task{Stage: work.Evaluate, Number: number})
	defer file.Abort()
	p, at := new(parts), partPlace{ctx, job, number}
	p.all = []anyPart{
		p.robots.init(at, report.Robots), p.bodies.init(at, report.Bodies),
		p.problems.init(at, report.Problems), p.signals.init(at, report.Signals),
	}
	defer p.abort()
	d := &decider{
		sourceTables: newSourceTables(job, resolved, p), plan: job.Plan, agents: FilterAgents(job.Plan, resolved),
		decisions: spill.NewSorter(file.Writer, memory/4),
		hosts:     newUnjudgedCounter(file.Writer, memory/32), toFetch: newUnjudgedCounter(file.Writer, memory/32),
	}
	if number == 0 {
		if err := writeProblems(ctx, job, resolved, memory, p, d.tally); err != nil {
			return nil, err
		}
	}
	result := &Result{Tally: d.tally, Named: NamedFilesOf(job.Plan)}
	if err := judgeRange(ctx, job, resolved, number, memory, d, result.Named); err != nil {
		return nil, err
	}
	var errs [4]error
	result.Decisions, errs[0] = d.decisions.Sorted()
	result.UnknownHosts, errs[1] = d.hosts.sorted()
	result.OriginsToFetch, errs[2] = d.toFetch.sorted()
	result.Files, errs[3] = p.commit()
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	return result, file.Commit()
}

// A decider is the output that decides which rows a filter removes. It also writes what the decisions rest on.
type decider struct {
	sourceTables
	plan           *plan.Plan
	agents         []string
	decisions      *spill.Sorter
	hosts, toFetch *unjudgedCounter

	current  decidedOrigin
	decision record.Decision
	value    record.Encoder
}

// A decidedOrigin is what a decider has found out about the current origin.
type decidedOrigin struct {
	domain     string // once it is needed
	listedPage string // the path whose statements were last written
}

// judging has every row judged. A filter asks whether a document may be used, and not who fetched it.
func (d *decider) judging(options analyze.Options) analyze.Options {
	options.JudgePeople, options.JudgeUnsent = true, true
	return options
}

func (d *decider) fetch(o *origin, f *record.Fetch, isNewVersion bool) error {
	return d.writeFetch(o, f, isNewVersion)
}

func (d *decider) end(o *origin) error {
	err := d.writeSiteStatements(o, afterAll)
	d.current, d.listed = decidedOrigin{}, filesListed{}
	d.tally.EndOrigin()
	return err
}

func (d *decider) capture(o *origin, c *capture) error {
	isArchive := d.plan.Inputs[c.Input].IsArchive
	row := &d.decision
	*row = record.Decision{
		Agents: row.Agents[:0], IsOfCapture: !isArchive || c.Type != ingest.Listed, URL: record.HashOf(c.URL),
	}
	deciding := d.decide(o, c, isArchive)
	d.cite(o, deciding)
	if row.Remove {
		if d.current.domain == "" {
			d.current.domain = cmp.Or(o.RegisteredDomain(), o.Host)
		}
		row.Domain = d.current.domain
	}
	if err := cmp.Or(d.countUnjudged(o), d.writePageStatements(o, c)); err != nil {
		return err
	}
	number := c.Ordinal
	if !isArchive {
		number = o.resolved.RowNumber(c.Identity)
	}
	d.value = row.Append(d.value[:0])
	return d.decisions.Add(record.InputKey(c.Input), uint64(number), d.value)
}

// decide sets the decision's outcome, and returns the first agent that has it.
func (d *decider) decide(o *origin, c *capture, isArchive bool) (deciding int) {
	row, deciding := &d.decision, o.agents.audited
	// An archive's fetches of robots.txt stay, so that what is kept can be audited.
	isFetch := isArchive && o.agents.judgement(deciding).Reason == analyze.ReasonExempt
	readsStatements := !isFetch && o.mayHaveStatements(c)
	for agent := o.agents.audited; agent < o.agents.end; agent++ {
		j := o.agents.judgement(agent)
		if j.Verdict == analyze.Disallowed {
			row.Agents = append(row.Agents, d.indexOf(o, agent))
		}
		outcome := d.outcomeOf(j)
		isReserved := readsStatements && row.AITraining != analyze.Reserved && d.isReserved(o, c, agent)
		if isReserved && d.plan.Options.DropReserved && outcome.Ground != record.GroundRule {
			outcome = record.Outcome{Ground: record.GroundReserved, Remove: true}
		}
		if outcome.Outranks(row.Outcome) {
			row.Outcome, deciding = outcome, agent
		}
	}
	return deciding
}

func (d *decider) indexOf(o *origin, agent int) int {
	if !o.agents.areGiven {
		agent, _ = slices.BinarySearch(d.agents, o.agents.tokens[agent])
	}
	return agent
}

func (d *decider) outcomeOf(j *analyze.Judgement) record.Outcome {
	switch {
	case j.Verdict == analyze.Allowed:
		return record.Outcome{}
	case j.Verdict == analyze.Unknown:
		return record.Outcome{Ground: record.GroundUnknown, Remove: d.plan.Options.Unknown == plan.Drop}
	case j.Reason == analyze.ReasonUnreachable:
		return record.Outcome{Ground: record.GroundUnreachable, Remove: d.plan.Options.Unreachable == plan.Drop}
	}
	return record.Outcome{Ground: record.GroundRule, Remove: true}
}

// cite gives the decision the judgement of an agent.
func (d *decider) cite(o *origin, agent int) {
	row, j := &d.decision, o.agents.judgement(agent)
	row.Verdict, row.Reason, row.Rule, row.Line = j.Verdict, string(j.Reason), j.Rule, j.Line
	if j.Fetch == nil {
		return
	}
	row.RobotsOrigin, row.RobotsTime = o.robotsOrigin(agent), j.Fetch.Time
	if version := bodies.VersionOf(j.Fetch.Rules); version != nil {
		row.RobotsSHA256 = version.Digest
	}
}

// lacksRules are the reasons for no verdict that fetching the origin's robots.txt would settle.
var lacksRules = []analyze.Reason{analyze.ReasonNoRobots, analyze.ReasonUnresolved, analyze.ReasonDamaged}

func (d *decider) countUnjudged(o *origin) error {
	row := &d.decision
	if row.Ground != record.GroundUnknown || !row.IsOfCapture {
		return nil
	}
	reason := analyze.Reason(row.Reason)
	if err := d.hosts.add(o.Host, reason); err != nil || !slices.Contains(lacksRules, reason) {
		return err
	}
	return d.toFetch.add(o.name, reason)
}
