package split

import (
	"cmp"
	"context"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/evaluate"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/render"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// Summarize adds the files and hashes of all tasks to the manifest, writes the lists and the report, and returns the
// summary. agents are those that the decisions refer to.
func Summarize(
	ctx context.Context, job *work.Job, m *report.Manifest, agents []string, evaluated *evaluate.Filtered,
	problems *tally.Audit,
) (*render.FilterSummary, error) {
	counted := new(tally.Filter)
	var totals Totals
	var domains []spill.SortedFile
	tables := job.Plan.Tables
	err := work.EachResult(ctx, job, work.Split, len(tables), func(r *Result) {
		totals.add(&r.Totals)
		domains = append(domains, r.Domains...)
		m.Files = append(m.Files, r.Files...)
		m.Inputs[tables[0].Input].SHA256 = r.SHA256
		counted.Inputs.Add(tally.FilteredInput{
			Name: tables[0].File, SHA256: r.SHA256, Kept: sum(r.Totals.Kept).Rows, Removed: sum(r.Totals.Removed).Rows,
		})
		tables = tables[1:]
	})
	if err != nil {
		return nil, err
	}
	totals.fill(counted, agents)
	l := lists{counted, agents}
	domainList, domainsErr := stageList(ctx, job, render.DomainsFile, domains, l.domains)
	hostList, hostsErr := stageList(ctx, job, render.UnknownHostsFile, evaluated.UnknownHosts, l.unknownHosts)
	fetchList, fetchErr := stageList(ctx, job, render.ToFetchFile, evaluated.OriginsToFetch, l.robotsToFetch)
	if err := cmp.Or(domainsErr, hostsErr, fetchErr); err != nil {
		return nil, err
	}
	m.Files = append(m.Files, domainList, hostList, fetchList)

	filter := &render.Filter{Manifest: m, Agents: agents, Tally: counted, Problems: problems}
	file, err := job.StageWhole(ctx, plan.PageFile, filter.WriteHTML)
	m.Files = append(m.Files, file)
	return filter.Summary(), err
}

// fill gives the tally the totals under their names. Every ground that can apply has a key, even with no row.
func (t *Totals) fill(to *tally.Filter, agents []string) {
	to.KeptBy, to.RemovedBy = map[string]tally.Amount{}, map[string]tally.Amount{}
	for ground := range record.GroundCount {
		if ground < record.GroundReserved {
			to.KeptBy[ground.String()] = t.Kept[ground]
		}
		if ground > record.GroundNone {
			to.RemovedBy[ground.String()] = t.Removed[ground]
		}
	}
	to.RemovedByAgent = map[string]tally.Amount{}
	for agent, token := range agents {
		t.addToAgent(agent, tally.Amount{})
		to.RemovedByAgent[token] = t.Agents[agent]
	}
	to.KeptReserved, to.UnknownReasons, to.Rules = t.KeptReserved, t.UnknownReasons, t.Rules
}
