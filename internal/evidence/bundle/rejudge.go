package bundle

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/evidence/confirm"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/report"
)

// A side is a capture as the list has it, or as the fresh audit does. Sides are sorted by
// origin and then by the record's SHA-256, which brings the two of a capture together.
type side struct {
	Origin  string
	Line    int         `json:",omitempty"`
	Finding *finding    `json:",omitempty"`
	Row     *report.URL `json:",omitempty"`
}

func addSide(sides sorter[side], s side, recordSHA256 string) error {
	return sides.add(string(originOf(s.Origin).AppendKey(nil))+"\x00"+recordSHA256, 0, s)
}

// A judge compares the findings with a fresh audit of the bundle.
type judge struct {
	*verifier
	archives *confirm.Archives
	origins  historyCache
	// citedOrigins are those whose robots.txt the findings cite.
	citedOrigins map[string]bool
	// originals has the places of the records that revisits of robots.txt stand for.
	originals map[report.Place]bool
}

func (v *verifier) rejudge() (err error) {
	audit, options, err := v.reaudit()
	if err != nil {
		return err
	}
	j := &judge{
		verifier: v, originals: map[report.Place]bool{}, citedOrigins: map[string]bool{},
		archives: confirm.NewArchives(store.NewClient(store.Config{}), audit.Manifest.Inputs, v.tempDir, ""),
	}
	j.archives.ReadWhole = true
	sides := newSorter[side](v.tempDir)
	defer sides.Close()
	if err := cmp.Or(j.addFindings(sides), j.addRows(audit, sides), j.findOriginals(audit)); err != nil {
		return err
	}
	j.origins.set, err = history.ReadSet(history.Tables{Folder: audit}, j.citedOrigins, options, v.tempDir)
	if err != nil {
		return err
	}
	defer j.origins.set.Close()
	defer j.origins.close()
	sorted, err := sides.sorted()
	if err != nil {
		return err
	}
	defer closeInto(&err, sorted)
	for sorted.valid {
		group := []side{sorted.value}
		if f := sorted.value.Finding; f != nil && f.RecordSHA256 == "" { // There may be millions of these.
			sorted.next()
		} else {
			group = sorted.takeGroup()
		}
		if err := cmp.Or(j.judgeGroup(group), v.ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (j *judge) addFindings(sides sorter[side]) error {
	var f finding
	for line, err := range readList(j.path(findingsFile), &f) {
		if err != nil {
			j.differ("%s: %v", findingsFile, err)
			continue
		}
		j.Findings++
		j.citedOrigins[history.NameOf(originOf(f.RobotsOrigin))] = true
		s := side{Origin: history.NameOf(originOf(f.URL)), Line: line, Finding: &f}
		if err := addSide(sides, s, f.RecordSHA256); err != nil {
			return err
		}
	}
	return nil
}

// addRows has the independent reader confirm each capture of the fresh audit.
func (j *judge) addRows(audit *report.Folder, sides sorter[side]) error {
	for row, err := range report.URLs.Rows(audit) {
		if err = cmp.Or(err, j.ctx.Err()); err != nil {
			return err
		}
		// Export gives each record a gzip member of its own. Without one, it could be found only by slow searches.
		if row.RecordType == string(ingest.Listed) || !row.Offset.Valid {
			j.differ("the capture of %.200s is not a record with a gzip member of its own", row.URL)
			continue
		}
		check := j.confirm(history.ClaimOf(row))
		if err := addSide(sides, side{Origin: row.Origin, Row: row}, check.SHA256); err != nil {
			return err
		}
	}
	return nil
}

func (j *judge) findOriginals(audit *report.Folder) error {
	for row, err := range report.Robots.Rows(audit) {
		if err != nil {
			return err
		}
		if last := len(row.RedirectChain) - 1; last >= 0 {
			if hop := row.RedirectChain[last]; hop.File != row.File || hop.Offset != row.Offset {
				j.originals[report.Place{File: row.File, Offset: row.Offset}] = true
			}
		}
	}
	return nil
}

func (j *judge) confirm(claim confirm.Claim) confirm.Check {
	check := j.archives.Check(j.ctx, claim)
	file, _ := filepath.Rel(string(j.folder), claim.File)
	record := carried{BundleFile: filepath.ToSlash(file), BundleOffset: formatOffset(claim.Offset), URL: claim.URL}
	switch {
	case check.Result == confirm.Contradicted:
		j.differ("the two readers disagree on %s: %s", &record, check.Detail)
	case check.Result == confirm.NotConfirmed && !check.FailsDigest: // A failed digest has been told already.
		j.note("the independent reader cannot confirm %s: %s", &record, check.Detail)
	}
	return check
}

// An originalClaim is what a revisit's row says of its original. Thousands of rows may say the same.
type originalClaim struct {
	place                     report.Place
	status                    int
	payloadDigest, bodySHA256 string
}

// historyOf returns an origin's history. The first time, it has the independent reader confirm the fetches.
func (j *judge) historyOf(origin string) (*originHistory, error) {
	h, isNew, err := j.origins.get(originOf(origin))
	if !isNew {
		return h, err
	}
	confirmed := map[originalClaim]bool{}
	for _, row := range h.All {
		for _, cited := range h.Citations(row) {
			if cited.Role == history.RoleOriginal {
				claim := originalClaim{row.Place, cited.Status, row.PayloadDigest, row.BodySHA256}
				if confirmed[claim] {
					continue
				}
				confirmed[claim] = true
			}
			if cited.Offset.Valid && !cited.PlainFile {
				j.confirm(cited.Claim)
			}
		}
	}
	return h, h.Bodies.Err()
}

// judgeGroup compares the sides of one record. There are several of each if the bundle holds identical records.
func (j *judge) judgeGroup(group []side) error {
	var rows []*report.URL
	for _, s := range group {
		if s.Row != nil {
			rows = append(rows, s.Row)
		}
	}
	for _, s := range group {
		if s.Finding == nil {
			continue
		}
		h, err := j.historyOf(s.Finding.RobotsOrigin)
		if err != nil {
			return err
		}
		rows = j.judgeFinding(h, s, rows)
		if err := h.Bodies.Err(); err != nil {
			return err
		}
	}
	for _, row := range rows {
		switch {
		case row.Verdict != analyze.Disallowed.String():
		case j.originals[report.Place{File: row.File, Offset: row.Offset}]:
			j.note("a page is carried only because a robots.txt has the same content; " +
				"an audit of the bundle counts it as disallowed, but it is no finding")
		default:
			j.differ("the bundle holds a disallowed capture of %.200s that %s does not list", row.URL, findingsFile)
		}
	}
	return nil
}

// judgeFinding compares a finding with the row that fits it best, and returns the other rows.
func (j *judge) judgeFinding(h *originHistory, s side, rows []*report.URL) []*report.URL {
	f := s.Finding
	switch {
	case f.RecordSHA256 == "":
		j.judgeUnrecorded(h, s)
		return rows
	case len(rows) == 0:
		j.fail(s, "the bundle has no capture of that site with its record_sha256")
		return rows
	}
	best := max(0, slices.IndexFunc(rows, func(row *report.URL) bool { return j.compare(h, f, *row) == "" }))
	j.Judged++
	switch row, difference := rows[best], j.compare(h, f, *rows[best]); {
	case difference != "":
		j.fail(s, difference)
	case !strings.EqualFold(row.Agent, f.Agent):
		j.note("%s: no record shows who made it, so only the list says that it is to be judged for %.80s",
			findingName(s.Line, f.URL), f.Agent)
	}
	return slices.Delete(rows, best, best+1)
}

// judgeUnrecorded judges a disallowed capture by what the list says of it. Other verdicts accuse nobody.
func (j *judge) judgeUnrecorded(h *originHistory, s side) {
	f := s.Finding
	j.Unrecorded++
	if !f.isDisallowed() {
		return
	}
	row := report.URL{URL: f.URL, Origin: s.Origin, Agent: f.Agent}
	if slices.Contains(plan.SiblingsOf(originOf(s.Origin), j.info.Options.Match), originOf(f.RobotsOrigin)) {
		row.RobotsOrigin = f.RobotsOrigin
	}
	row.FetchTime, _ = time.Parse(time.RFC3339, f.Time) // A time that cannot be read shows as a difference.
	row.Crawler, row.ClientKind, row.UserAgent = f.Crawler, f.ClientKind, f.UserAgent
	switch difference := j.compare(h, f, row); {
	case difference == "":
		j.Judged++
	case f.RobotsSHA256 == "" && f.Rule == "":
		j.note("%s could not be judged: it rests on a failed request for robots.txt that has no record",
			findingName(s.Line, f.URL))
	default:
		j.fail(s, difference)
	}
}

func (j *judge) fail(s side, difference string) {
	if j.excuse != nil && !s.Finding.isDisallowed() {
		j.excuse(s.Line - 1)
		return
	}
	j.differ("%s: %s", findingName(s.Line, s.Finding.URL), difference)
}

// compare judges the row, and says how the finding differs from the result. It returns "" if it does not.
func (j *judge) compare(h *originHistory, listed *finding, row report.URL) string {
	// The agent of an unknown client depends on all of the audit's inputs, which the bundle may not show.
	if row.ClientKind == "" && j.info.Agent == "" {
		row.Agent = listed.Agent
	}
	capture := row.ForJudging()
	judgement := h.JudgeCapture(&capture, row.Agent)
	row.Verdict, row.Reason = judgement.Verdict.String(), string(judgement.Reason)
	row.Rule, row.RuleLine = plaintext.ValidUTF8(judgement.Rule), judgement.Line

	actual := findingOf(&row)
	actual.File, actual.Offset, actual.RecordSHA256 = listed.File, listed.Offset, listed.RecordSHA256
	if listed.RecordSHA256 == "" {
		actual.Note = listed.Note
	}
	if judgement.Fetch != nil {
		actual.RobotsSHA256 = h.byID[judgement.Fetch.ID].BodySHA256
	}
	var differences []string
	stated := listed.cells()
	for i, c := range actual.cells() {
		// An audit spells each crawler in one way, which depends on its inputs.
		ignoresCase := c.value == &actual.Crawler || c.value == &actual.Agent
		if value := *stated[i].value; value != *c.value && (!ignoresCase || !strings.EqualFold(value, *c.value)) {
			differences = append(differences,
				fmt.Sprintf("%s is %.200q, but the records give %.200q", c.name, value, *c.value))
		}
	}
	return strings.Join(differences, "; ")
}
