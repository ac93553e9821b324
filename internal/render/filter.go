package render

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// The lists in a filter's folder.
const (
	DomainsFile      = "domains.jsonl"
	UnknownHostsFile = "unknown_hosts.csv"
	ToFetchFile      = "robots_to_fetch.txt"
)

const summaryDomains = 10

// A Filter is all that a filter's summary and report are made from.
type Filter struct {
	Manifest *report.Manifest
	Agents   []string // those that rows may have been judged for
	Tally    *tally.Filter
	Problems *tally.Audit
}

// A FilterSummary is what a filter did.
type FilterSummary struct {
	Out    string   `json:"out"`
	Agents []string `json:"agents"`
	// EachClient says that no agent was given, so each capture was judged for its own client.
	EachClient   bool     `json:"each_client"`
	Dialect      string   `json:"dialect"`
	At           string   `json:"at"`
	Match        string   `json:"match"`
	DropReserved bool     `json:"drop_reserved"`
	Write        []string `json:"write"`
	WeightColumn string   `json:"weight_column"`
	Rows         int64    `json:"rows"`
	Kept         int64    `json:"kept"`
	Removed      int64    `json:"removed"`
	// The weights are 0 without a weight column.
	Weight        float64 `json:"weight"`
	RemovedWeight float64 `json:"removed_weight"`
	// KeptBy and RemovedBy split the rows by their ground. A row with several counts under the strongest.
	KeptBy         map[string]tally.Amount `json:"kept_by"`
	RemovedBy      map[string]tally.Amount `json:"removed_by"`
	RemovedByAgent map[string]tally.Amount `json:"removed_by_agent"`
	KeptReserved   int64                   `json:"kept_reserved"`
	// UnknownReasons splits the rows of the ground "unknown" by their reason.
	UnknownReasons tally.Counts `json:"unknown_reasons"`
	OriginsToFetch int64        `json:"origins_to_fetch"`
	// FirstRobotsTime and LastRobotsTime are those of the fetches that judged rows. They are null if none has one.
	FirstRobotsTime     *time.Time          `json:"first_robots_time"`
	LastRobotsTime      *time.Time          `json:"last_robots_time"`
	JudgedByUndatedFile int64               `json:"judged_by_undated_file"`
	TopDomains          []tally.Domain      `json:"top_domains"`
	Columns             []map[string]string `json:"columns"`
	RobotsFetches       int64               `json:"robots_fetches"`
	CopyCounts
	Problems int64 `json:"problems"`
	Complete bool  `json:"complete"`
}

// Summary returns the content of summary.json.
func (f *Filter) Summary() *FilterSummary {
	m, t := f.Manifest, f.Tally
	s := &FilterSummary{
		Agents: f.Agents, EachClient: len(m.Options.Agent) == 0, Dialect: m.Options.Dialect, At: m.Options.At,
		Match: cmp.Or(m.Options.Match, "origin"), DropReserved: m.Options.DropReserved, Write: m.Options.Write,
		WeightColumn: m.Options.WeightColumn, KeptBy: t.KeptBy, RemovedBy: t.RemovedBy, RemovedByAgent: t.RemovedByAgent,
		KeptReserved: t.KeptReserved, UnknownReasons: tally.Counts{}, OriginsToFetch: t.OriginsToFetch,
		JudgedByUndatedFile: t.Rules.Undated, TopDomains: append([]tally.Domain{}, first(t.Domains.Top, summaryDomains)...),
		Columns: readingOf(m.Inputs).Columns, RobotsFetches: m.Totals.RobotsFetches, CopyCounts: copyCountsOf(m.Inputs),
		Problems: m.Totals.Problems, Complete: m.Complete,
	}
	s.UnknownReasons.Merge(t.UnknownReasons)
	var kept, removed tally.Amount
	for _, g := range grounds {
		kept.Add(t.KeptBy[g.key])
		removed.Add(t.RemovedBy[g.key])
	}
	s.Rows, s.Kept, s.Removed = kept.Rows+removed.Rows, kept.Rows, removed.Rows
	s.Weight, s.RemovedWeight = kept.Weight+removed.Weight, removed.Weight
	if !t.Rules.First.IsZero() {
		s.FirstRobotsTime, s.LastRobotsTime = &t.Rules.First, &t.Rules.Last
	}
	return s
}

// A ground is why rows were kept or removed: its key, its words, its class in a chart, and the flag that would turn
// its kept rows into removed ones or the reverse.
type ground struct{ key, words, class, toRemove, toKeep string }

// grounds has the strongest first.
var grounds = []ground{
	{key: "rule", words: "disallowed by a rule", class: "disallowed"},
	{key: "reserved", words: "reserved from AI training", class: "all-star", toKeep: "--drop-reserved=false"},
	{"unreachable", "robots.txt was unreachable, which is no opt-out", "neutral",
		"--unreachable drop", "--unreachable keep"},
	{"unknown", "unknown", "unknown", "--unknown drop", "--unknown keep"},
	{key: "allowed", words: "allowed", class: "allowed"},
}

// Unknown counts the rows that have no verdict, whether they were kept or removed.
func (s *FilterSummary) Unknown() int64 {
	return s.KeptBy["unknown"].Rows + s.RemovedBy["unknown"].Rows
}

// JudgedNothing reports whether there are rows, and all are unknown.
func (s *FilterSummary) JudgedNothing() bool { return s.Rows > 0 && s.Unknown() == s.Rows }

// RuleDates says of which dates the rules are, or returns "" if no rules judged a row.
func (s *FilterSummary) RuleDates() string {
	var sentences []string
	if s.FirstRobotsTime != nil {
		days := []string{s.FirstRobotsTime.Format(time.DateOnly), s.LastRobotsTime.Format(time.DateOnly)}
		sentences = append(sentences, "The rules date from "+strings.Join(slices.Compact(days), " to ")+".")
	}
	if n := s.JudgedByUndatedFile; n > 0 {
		sentences = append(sentences, "Files with no date judged "+plaintext.Count(n, "row")+".")
	}
	return strings.Join(sentences, " ")
}

// ColumnLines says which columns were read.
func (s *FilterSummary) ColumnLines() []string { return Reading{Columns: s.Columns}.readingLines() }
