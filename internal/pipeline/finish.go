package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/evaluate"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/scan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/split"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/render"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// finish adds up the tasks' results, and publishes the output. It reads no table.
func (s *session) finish(ctx context.Context, cmd *command, c *claim, job *work.Job) error {
	s.Progress.Begin(Finish, 1)
	scanned, err := scan.LoadResults(ctx, job)
	if err != nil {
		return err
	}
	resolved, err := resolve.LoadResult(ctx, job)
	if err != nil {
		return err
	}
	manifest := newManifest(job.Plan, scanned, resolved)
	summary, err := cmd.summarize(ctx, job, resolved, manifest)
	if err != nil {
		return err
	}
	summaryFile, err := stageJSON(ctx, job, plan.SummaryFile, summary)
	if err != nil {
		return err
	}
	manifest.Files = append(manifest.Files, summaryFile)
	slices.SortFunc(manifest.Files, func(a, b report.File) int { return cmp.Compare(a.Name, b.Name) })
	manifestFile, err := stageJSON(ctx, job, report.ManifestFile, manifest)
	if err != nil {
		return err
	}
	return s.publish(ctx, c, job.Staging, manifest.Files, manifestFile)
}

// newManifest returns a manifest that still lacks its files and totals.
func newManifest(p *plan.Plan, scanned *scan.Result, resolved *resolve.Result) *report.Manifest {
	m := &report.Manifest{
		FormatVersion: report.FormatVersion, Version: p.Version, Command: p.Command, PlanHash: p.Hash,
		Options: p.Options, BodiesChecked: !p.Options.Skim,
		Agents: resolved.Agents, AgentReason: resolved.AgentReason, AgentSets: p.AgentSets,
		Addresses: p.Addresses, Proxies: p.Proxies,
	}
	for i, counts := range scanned.Inputs {
		in := &p.Inputs[i]
		m.Inputs = append(m.Inputs, report.Input{
			Name: in.Name, Role: string(in.Role), Size: counts.Size, Version: in.ContentVersion(),
			Records: counts.Records, OtherTargets: counts.OtherTargets,
			NoRequest: counts.NoRequest, Columns: counts.Columns,
			Captures: counts.Captures + resolved.Unanswered[i], Problems: counts.Problems + resolved.LateProblems[i],
			SkippedRows: counts.SkippedRows, DamagedCopies: counts.Copies.Damaged,
		})
	}
	return m
}

// addEvaluated adds the files and totals of the evaluate stage to the manifest.
func addEvaluated(ctx context.Context, job *work.Job, ranges int, m *report.Manifest) (*tally.Audit, error) {
	counted, named := tally.NewAudit(m.Agents, m.Options), evaluate.NamedFiles{}
	err := work.EachResult(ctx, job, work.Evaluate, ranges, func(r *evaluate.Result) {
		named.Merge(r.Named)
		m.Files = append(m.Files, r.Files...)
		counted.Merge(r.Tally)
	})
	m.Totals = counted.Totals()
	m.Complete = m.Totals.Lost == 0
	if unused := named.Unused(); len(unused) > 0 && err == nil {
		const format = "the robots.txt given for %s judged no URL; check its scheme, host, port and any time"
		job.Notice(fmt.Sprintf(format, strings.Join(unused, ", ")))
	}
	return counted, err
}

// summarizeAudit also writes report.html.
func summarizeAudit(ctx context.Context, job *work.Job, resolved *resolve.Result, m *report.Manifest) (any, error) {
	counted, err := addEvaluated(ctx, job, resolved.Ranges(), m)
	if err != nil {
		return nil, err
	}
	for _, crawler := range resolved.Crawlers {
		if client := counted.Clients[analyze.Client(crawler.Token)]; client != nil {
			client.DeclaredPolicies = crawler.Policies
		}
	}
	page, err := job.StageWhole(ctx, plan.PageFile, func(w io.Writer) error { return render.WriteHTML(w, m, counted) })
	m.Files = append(m.Files, page)
	return render.Summarize(m, counted), err
}

func summarizeFilter(ctx context.Context, job *work.Job, resolved *resolve.Result, m *report.Manifest) (any, error) {
	problems, err := addEvaluated(ctx, job, resolved.Ranges(), m)
	if err != nil {
		return nil, err
	}
	filtered, err := loadFiltered(ctx, job, resolved)
	if err != nil {
		return nil, err
	}
	return split.Summarize(ctx, job, m, evaluate.FilterAgents(job.Plan, resolved), filtered, problems)
}

func stageJSON(ctx context.Context, job *work.Job, name string, value any) (report.File, error) {
	return job.StageWhole(ctx, name, func(w io.Writer) error {
		encoder := plaintext.NewJSONEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}
