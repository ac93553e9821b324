package report

import (
	"slices"
	"time"
)

// A Decision is a row of a filter's decisions: what became of one row of a corpus.
type Decision struct {
	Row int64 // from 0
	// ID is the value of --id-column. NumericID stands in its place where that column holds integers,
	// and has the bits of an unsigned one.
	ID               string
	NumericID        Optional[int64]
	URL              string
	Verdict          string
	Reason           string
	Rule             string
	RuleLine         int
	RobotsOrigin     string
	RobotsTime       time.Time
	DisallowedAgents []string
	Removed          bool
	RemovedBy        string
	AITraining       string
	Statement        string
	RobotsSHA256     string
}

const perDecision = "row of a filter's input"

// The forms of a filter's decisions, which differ in the type of the id column.
var (
	Decisions = Table[Decision]{"decisions", perDecision, 4 << 20, func(r *Decision) []column {
		return decisionColumns(r, stringColumn("id", &r.ID, nullable, ""))
	}}
	// DecisionsWithoutIDs reads any of them.
	DecisionsWithoutIDs = Table[Decision]{"decisions", perDecision, 4 << 20, func(r *Decision) []column {
		return slices.Delete(decisionColumns(r, column{}), 1, 2)
	}}
	DecisionsWithNumericIDs = Table[Decision]{"decisions", perDecision, 4 << 20, func(r *Decision) []column {
		return decisionColumns(r, optionalIntColumn("id", &r.NumericID, "").varied())
	}}
	DecisionsWithUnsignedIDs = Table[Decision]{"decisions", perDecision, 4 << 20, func(r *Decision) []column {
		id := optionalIntColumn("id", &r.NumericID, "").varied()
		id.kind = kindUint64
		return decisionColumns(r, id)
	}}
)

// decisionColumns gives no meanings, because docs/filter.md describes this table.
func decisionColumns(r *Decision, id column) []column {
	return []column{
		countColumn("row", &r.Row, "").varied(),
		id,
		stringColumn("url", &r.URL, nullable, ""),
		stringColumn("verdict", &r.Verdict, repetitive, ""),
		stringColumn("reason", &r.Reason, repetitive, ""),
		stringColumn("rule", &r.Rule, nullable|repetitive, ""),
		lineColumn("rule_line", &r.RuleLine, nullable, ""),
		stringColumn("robots_origin", &r.RobotsOrigin, nullable|repetitive, ""),
		timeColumn("robots_time", &r.RobotsTime, ""),
		stringsColumn("disallowed_agents", &r.DisallowedAgents, ""),
		boolColumn("removed", &r.Removed, ""),
		stringColumn("removed_by", &r.RemovedBy, nullable|repetitive, ""),
		stringColumn("ai_training", &r.AITraining, nullable|repetitive, ""),
		stringColumn("statement", &r.Statement, nullable|repetitive, ""),
		stringColumn("robots_sha256", &r.RobotsSHA256, nullable|repetitive, ""),
	}
}
