package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/evidence/confirm"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/report"
)

// The values of Record.Role, beside those of a history.Citation.
const (
	roleCapture = "capture"
	roleVerdict = "verdict" // the row itself, if its evidence does not bear it out
)

// confirm checks every record that the capture cites.
func (x *explainer) confirm(c *Capture, row *report.URL) {
	c.Records = []Record{}
	if x.InAudit && c.Decision == nil {
		c.Records = append(c.Records, x.checkCapture(row))
	}
	for _, e := range c.evidence() {
		if x.checked[e.row] == nil {
			x.checked[e.row] = x.checkFetch(e.row)
		}
		c.Records = append(c.Records, x.checked[e.row]...)
	}
	if !x.Hypothetical {
		x.compareWithRow(c, row)
	}
	has := func(result confirm.Result) bool {
		return slices.ContainsFunc(c.Records, func(r Record) bool { return r.Confirmation == result })
	}
	switch {
	case has(confirm.Contradicted):
		c.Confirmation = confirm.Contradicted
	case has(confirm.NotConfirmed) || len(c.Records) == 0:
		c.Confirmation = confirm.NotConfirmed
	default:
		c.Confirmation = confirm.Confirmed
	}
}

// compareWithRow makes the capture show the audit's own verdict, and says so loudly if
// judging again gave another.
func (x *explainer) compareWithRow(c *Capture, row *report.URL) {
	audited := Answer{row.Verdict, row.Reason, Text(row.Rule), Number(row.RuleLine)}
	if audited == c.Answer && (row.NearestVerdict == c.NearestVerdict || c.Decision != nil) {
		return
	}
	record, opening := Record{Role: roleVerdict, Confirmation: confirm.Contradicted, Detail: fmt.Sprintf(
		"the audit's own robots.txt gives %s with nearest_verdict %s; the tables were altered, "+
			"or made by a robotsaudit that judges differently",
		c.short(), c.NearestVerdict)}, "The audit's row does not follow from its evidence."
	if x.wasJudgedAsBefore(row, c.Agent, audited) {
		opening, record.Confirmation = "The row follows only as earlier releases judged.", confirm.NotConfirmed
		record.Detail = "an earlier release gives this verdict, but this one gives " + c.short() + "; repeat the audit"
	}
	c.Records = append(c.Records, record)
	c.Answer, c.NearestVerdict = audited, row.NearestVerdict
	c.Explanation = opening + " Judged again: " + c.Explanation
}

// wasJudgedAsBefore reports whether the row has the answer that an earlier release gives.
func (x *explainer) wasJudgedAsBefore(row *report.URL, agent string, audited Answer) bool {
	h, err := x.histories.Of(cmp.Or(row.RobotsOrigin, x.own.Origin))
	capture := *x.forJudging(row)
	capture.Input = analyze.InputTable // That release judged a browser's row of a table with addresses.
	return err == nil && answerOf(h.JudgeAsBefore(capture, agent)) == audited
}

func (x *explainer) checkCapture(row *report.URL) Record {
	claim := history.ClaimOf(row)
	if row.RecordType != string(ingest.Listed) {
		return x.check(roleCapture, claim)
	}
	claim.Type, claim.HasRequest = "", false
	r := x.check(roleCapture, claim)
	switch {
	case !row.Offset.Valid:
		r.Detail = "it is a row of a URL table or a log, which names no record"
	case r.Confirmation == confirm.Contradicted:
		// Indexes round times and rewrite URLs, and the audit only repeats its table.
		r.Confirmation = confirm.NotConfirmed
		r.Detail = "the row of the URL table is unlike the record that it names: " + r.Detail
	}
	return r
}

func (x *explainer) checkFetch(row *report.Fetch) (records []Record) {
	for _, cited := range history.Citations(row) {
		records = append(records, x.check(cited.Role, cited.Claim))
	}
	if len(records) > 0 {
		return records
	}
	detail := "it comes from a log, a table, a folder or git, and has no record"
	return []Record{{
		Role: history.RoleRobots, File: Text(row.File), Confirmation: confirm.NotConfirmed, Detail: detail,
	}}
}

func (x *explainer) check(role string, claim confirm.Claim) Record {
	check := x.archives.Check(x.tables.ctx, claim)
	text := func(s string) Text { return Text(history.Clip(s)) }
	return Record{
		Role: role, File: Text(claim.File), Offset: orNull(claim.Offset), Confirmation: check.Result,
		Detail:   plaintext.ValidUTF8(check.Detail),
		ReadFrom: Text(plaintext.ValidUTF8(check.ReadFrom)), RecordID: text(check.RecordID),
		PayloadDigest: text(check.PayloadDigest),
	}
}
