package evaluate

import (
	"cmp"
	"context"
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// Filter carries out an evaluate task of a filter.
func Filter(ctx context.Context, job *work.Job, resolved *resolve.Result, number int, memory int64) (*Result, error) {
	file := job.NewSpillFile(ctx, work.Task{Stage: work.Evaluate, Number: number})
	defer file.Abort()
	d := &decider{
		options: job.Plan.Options, resolved: resolved, tally: tally.NewAudit(resolved.Agents, job.Plan.Options),
		decisions: spill.NewSorter(file.Writer, memory/4),
		hosts:     unknownHosts{sorter: spill.NewSorter(file.Writer, memory/32), reasons: map[analyze.Reason]int64{}},
		inDetail:  slices.Contains(job.Plan.Options.Write, plan.WriteDecisions),
	}
	result := &Result{Tally: d.tally, Named: NamedFilesOf(job.Plan)}
	err := judgeRange(ctx, job, resolved, number, memory, d, result.Named)
	if err == nil && number == 0 {
		result.Files, err = WriteProblems(ctx, job, resolved, memory, d.tally)
	}
	if err != nil {
		return nil, err
	}
	if result.Decisions, err = d.decisions.Sorted(); err != nil {
		return nil, err
	}
	if err := d.hosts.flush(); err != nil {
		return nil, err
	}
	if result.UnknownHosts, err = d.hosts.sorter.Sorted(); err != nil {
		return nil, err
	}
	return result, file.Commit()
}

// A decider is the output that decides which rows a filter removes.
type decider struct {
	options   report.Options
	resolved  *resolve.Result
	tally     *tally.Audit
	decisions *spill.Sorter
	hosts     unknownHosts
	inDetail  bool // whether the decisions are written out

	domain   string // of the current origin, once needed
	decision record.Decision
	value    record.Encoder
}

// judging has every row judged. A filter asks whether a document may be used, and not who fetched it.
func (d *decider) judging(options analyze.Options) analyze.Options {
	options.JudgePeople, options.JudgeUnsent = true, true
	return options
}

func (d *decider) fetch(o *origin, f *record.Fetch, _ bool) error {
	row := robotsRow(o, f)
	d.tally.AddFetch(&row)
	return nil
}

func (d *decider) end(*origin) error {
	d.domain = ""
	d.tally.EndOrigin()
	return nil
}

func (d *decider) capture(o *origin, c *capture) error {
	row := &d.decision
	*row = record.Decision{Agents: row.Agents[:0]}
	var unknownReason analyze.Reason
	for agent := range o.agents.tokens {
		j := o.agents.judgement(agent)
		if j.Verdict == analyze.Disallowed {
			row.Agents = append(row.Agents, agent)
		}
		if j.Verdict == analyze.Unknown {
			unknownReason = cmp.Or(unknownReason, j.Reason)
		}
		ground := groundOf(j)
		if d.options.DropReserved && ground < record.GroundReserved && o.aiTraining(c, agent) == analyze.Reserved {
			ground = record.GroundReserved
		}
		row.Ground = max(row.Ground, ground)
		row.Remove = row.Remove || d.removes(ground)
	}
	if row.Ground == record.GroundUnknown {
		row.UnknownReason = string(unknownReason)
		if err := d.hosts.add(o.Host, unknownReason); err != nil {
			return err
		}
	}
	if d.inDetail {
		addJudgement(row, o)
	}
	if row.Remove {
		if d.domain == "" {
			d.domain = cmp.Or(o.RegisteredDomain(), o.Host)
		}
		row.Domain = d.domain
	}
	d.value = row.Append(d.value[:0])
	return d.decisions.Add(record.InputKey(c.Input), uint64(d.resolved.RowNumber(c.Identity)), d.value)
}

// addJudgement adds that of the first agent that is disallowed, or else of the first agent.
func addJudgement(row *record.Decision, o *origin) {
	agent := 0
	if len(row.Agents) > 0 {
		agent = row.Agents[0]
	}
	j := o.agents.judgement(agent)
	row.Verdict, row.Reason = j.Verdict, string(j.Reason)
	row.Rule, row.Line = j.Rule, j.Line
	if j.Fetch != nil {
		row.RobotsOrigin, row.RobotsTime = o.robotsOrigin(agent), j.Fetch.Time
	}
}

func groundOf(j *analyze.Judgement) record.Ground {
	switch {
	case j.Verdict == analyze.Allowed:
		return record.GroundNone
	case j.Verdict == analyze.Unknown:
		return record.GroundUnknown
	case j.Reason == analyze.ReasonUnreachable:
		return record.GroundUnreachable
	}
	return record.GroundRule
}

func (d *decider) removes(ground record.Ground) bool {
	switch ground {
	case record.GroundNone:
		return false
	case record.GroundUnknown:
		return d.options.Unknown == plan.Drop
	case record.GroundUnreachable:
		return d.options.Unreachable == plan.Drop
	}
	return true
}
