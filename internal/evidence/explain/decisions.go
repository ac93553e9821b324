package explain

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/report"
)

// A Decision says what a filter did with a row of its input.
type Decision struct {
	File             string   `json:"file"` // of decisions, in the output folder
	Row              int64    `json:"row"`
	Removed          bool     `json:"removed"`
	RemovedBy        Text     `json:"removed_by"`
	DisallowedAgents []string `json:"disallowed_agents"`
	Statement        Text     `json:"statement"`

	stored *report.Decision
}

func (t *tables) isFilter() bool { return t.Manifest.Command == plan.CommandFilter }

func (t *tables) decisionFiles() []report.File {
	return slices.DeleteFunc(slices.Clone(t.Manifest.Files), func(f report.File) bool {
		return !strings.HasPrefix(f.Name, report.Decisions.Name()+"/")
	})
}

// decisions yields those whose URL is accepted. They are in the order of the inputs, so every URL is read.
func (t *tables) decisions(accept func(url string) bool) iter.Seq[judgedRow] {
	return func(yield func(judgedRow) bool) {
		for _, file := range t.decisionFiles() {
			for d := range untilFailure(t, report.DecisionsWithoutIDs.SelectPart(t.Folder, file, "url", accept)) {
				row := &report.URL{URL: d.URL, Verdict: d.Verdict, Reason: d.Reason, Rule: d.Rule, RuleLine: d.RuleLine}
				agents := append([]string{}, d.DisallowedAgents...)
				decision := &Decision{file.Name, d.Row, d.Removed, Text(d.RemovedBy), agents, Text(d.Statement), d}
				if !yield(judgedRow{row, decision}) {
					return
				}
			}
		}
	}
}

// recall returns the judgement of a decision, and its agent. A decision has neither its row's time nor its client,
// so the judgement is that of the cited fetch alone, for the first agent that this disallows or allows as it says.
func (x *explainer) recall(row judgedRow, path string) (j analyze.Judgement, agent string, err error) {
	d := row.decision.stored
	if x.history, err = x.histories.Of(cmp.Or(d.RobotsOrigin, x.own.Origin)); err != nil {
		return j, "", err
	}
	stated := Answer{d.Verdict, d.Reason, Text(d.Rule), Number(d.RuleLine)}
	agents := slices.Concat(d.DisallowedAgents, x.agents, []string{"*"})
	var first *analyze.Fetch
	for _, cited := range x.history.Rows {
		if d.RobotsOrigin == "" || !cited.FetchTime.Equal(d.RobotsTime) || cited.BodySHA256 != d.RobotsSHA256 {
			continue
		}
		first = cmp.Or(first, x.history.Judging[cited])
		for _, agent := range agents {
			if j = x.history.JudgeAfter(x.history.Judging[cited], path, agent); answerOf(j) == stated {
				return j, agent, nil
			}
		}
	}
	if first != nil && d.RuleLine != 0 && len(d.DisallowedAgents) > 0 { // The fetch contradicts the decision.
		return x.history.JudgeAfter(first, path, agents[0]), agents[0], nil
	}
	// The verdict turned on the row's time or client, or on no fetch.
	j = analyze.Judgement{Reason: analyze.Reason(d.Reason), Rule: d.Rule, Line: d.RuleLine, Fetch: first}
	for _, verdict := range []analyze.Verdict{analyze.Allowed, analyze.Disallowed, analyze.Unknown} {
		if verdict.String() == d.Verdict {
			j.Verdict = verdict
		}
	}
	return j, agents[0], nil
}

// filterNotes says what a filter's folder cannot show.
func (x *explainer) filterNotes() []string {
	switch {
	case len(x.tables.decisionFiles()) == 0:
		return []string{"The filter wrote no decisions: see its --write."}
	case len(x.tables.Parts(report.Robots.Name())) == 0 && x.tables.Manifest.Totals.RobotsFetches > 0:
		return []string{"An earlier release wrote this folder, which does not hold the rules that its decisions cite."}
	case !x.InAudit:
		return []string{"A filter keeps only its rows' sites' rules, and lists a row under the URL that decided."}
	}
	return nil
}
