package split

import (
	"cmp"
	"context"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/render"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/report"
)

// A Summary is what a filter did. Its keys are promised for good.
type Summary struct {
	Out          string   `json:"out"`
	Agents       []string `json:"agents"`
	Dialect      string   `json:"dialect"`
	At           string   `json:"at"`
	Match        string   `json:"match"`
	Write        []string `json:"write"`
	WeightColumn string   `json:"weight_column"`
	Rows         int64    `json:"rows"`
	Kept         int64    `json:"kept"`
	Removed      int64    `json:"removed"`
	// The weights are 0 without a weight column.
	Weight        float64 `json:"weight"`
	RemovedWeight float64 `json:"removed_weight"`
	// KeptBy and RemovedBy split the rows by their ground. A row with several counts under the strongest.
	KeptBy         map[string]Amount `json:"kept_by"`
	RemovedBy      map[string]Amount `json:"removed_by"`
	RemovedByAgent map[string]Amount `json:"removed_by_agent"`
	// UnknownReasons splits the rows of the ground "unknown" by their reason.
	UnknownReasons map[string]int64 `json:"unknown_reasons"`
	TopDomains     []Domain         `json:"top_domains"`
	RobotsFetches  int64            `json:"robots_fetches"`
	Problems       int64            `json:"problems"`
	Complete       bool             `json:"complete"`
	render.CopyCounts
	// Warnings name the first few tables whose weights could be read in two ways.
	Warnings []string `json:"warnings,omitempty"`
}

const maxWarnings = 10

// grounds gives each record.Ground its key, and its words for kept and for removed rows.
var grounds = [record.GroundCount]struct{ key, kept, removed string }{
	record.GroundNone: {key: "allowed", kept: "allowed"},
	record.GroundUnknown: {
		key:     "unknown",
		kept:    "unknown (--unknown drop removes them)",
		removed: "unknown (--unknown keep keeps them)",
	},
	record.GroundUnreachable: {
		key:     "unreachable",
		kept:    "robots.txt was unreachable (--unreachable drop removes them)",
		removed: "robots.txt was unreachable, which is no opt-out (--unreachable keep keeps them)",
	},
	record.GroundReserved: {key: "reserved", removed: "reserved from AI training"},
	record.GroundRule:     {key: "rule", removed: "disallowed by a rule"},
}

// Summarize adds the files and totals of all tasks to the manifest, and returns the summary.
func Summarize(
	ctx context.Context, job *work.Job, m *report.Manifest, unknownHosts []spill.SortedFile,
) (*Summary, error) {
	totals := Totals{Agents: make([]Amount, len(m.Agents)), UnknownReasons: map[string]int64{}}
	var domains []spill.SortedFile
	var warnings []string
	err := work.EachResult(ctx, job, work.Split, len(job.Plan.Tables), func(r *Result) {
		totals.add(&r.Totals)
		domains = append(domains, r.Domains...)
		m.Files = append(m.Files, r.Files...)
		if r.Warning != "" && len(warnings) < maxWarnings {
			warnings = append(warnings, r.Warning)
		}
	})
	if err != nil {
		return nil, err
	}
	file, top, err := stageDomains(ctx, job, domains)
	if err != nil {
		return nil, err
	}
	hostsFile, err := stageUnknownHosts(ctx, job, unknownHosts)
	if err != nil {
		return nil, err
	}
	m.Files = append(m.Files, file, hostsFile)

	kept, removed := sum(totals.Kept), sum(totals.Removed)
	s := &Summary{
		Agents: m.Agents, Dialect: m.Options.Dialect, At: m.Options.At, WeightColumn: m.Options.WeightColumn,
		Rows: kept.Rows + removed.Rows, Kept: kept.Rows, Removed: removed.Rows,
		Weight: kept.Weight + removed.Weight, RemovedWeight: removed.Weight,
		KeptBy: map[string]Amount{}, RemovedBy: map[string]Amount{}, RemovedByAgent: map[string]Amount{},
		TopDomains: top, RobotsFetches: m.Totals.RobotsFetches, Problems: m.Totals.Problems, Complete: m.Complete,
		Warnings: warnings, Match: cmp.Or(m.Options.Match, plan.MatchOrigin), Write: m.Options.Write,
		UnknownReasons: totals.UnknownReasons,
	}
	s.CopyCounts = render.CopyCountsOf(m.Inputs)
	if s.Write == nil {
		s.Write = DefaultOutputs
	}
	for ground, names := range grounds {
		if names.kept != "" {
			s.KeptBy[names.key] = totals.Kept[ground]
		}
		if names.removed != "" {
			s.RemovedBy[names.key] = totals.Removed[ground]
		}
	}
	for agent, token := range m.Agents {
		s.RemovedByAgent[token] = totals.Agents[agent]
	}
	return s, nil
}

// Unknown counts the rows that have no verdict, whether they were kept or removed.
func (s *Summary) Unknown() int64 {
	unknown := grounds[record.GroundUnknown].key
	return s.KeptBy[unknown].Rows + s.RemovedBy[unknown].Rows
}

// JudgedNothing reports whether there are rows, and all are unknown.
func (s *Summary) JudgedNothing() bool { return s.Rows > 0 && s.Unknown() == s.Rows }
