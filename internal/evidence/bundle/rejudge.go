package bundle

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/addresses"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/report"
)

// A comparedCapture is a capture as the list has it, or as the fresh audit does. They are sorted by
// captureKey and then by line, which puts those of the audit just before the same ones of the list.
type comparedCapture struct {
	Line   int
	Listed *listedCapture

	Row *report.URL
	// SourceFile and SourceOffset are where records.csv says that the row's record came from.
	SourceFile, SourceOffset string
	// IsOriginal says that a revisit of a robots.txt stands for that record.
	IsOriginal bool
}

func captureKey(url, recordSHA256 string) string { return history.KeyOf(url) + "\x00" + recordSHA256 }

func (c *comparedCapture) String() string {
	return fmt.Sprintf("line %d of %s (%.200s)", c.Line, findingsFile, c.Listed.URL)
}

// maxIdentical is how many records with the same bytes a bundle may hold. Real ones differ in their IDs.
const maxIdentical = 1000

// A judge compares the listed captures with a fresh audit of the bundle.
type judge struct {
	*verifier
	histories *history.Set
	addresses *addresses.Checker
	page      *reportPage
	// rows are the audit's captures with the current key that no listed one has matched yet.
	rows    []*comparedCapture
	matched *comparedCapture // the last that one has matched
}

// rejudge adds the listed captures to those of the fresh audit, compares the two, and writes the report.
func (v *verifier) rejudge(captures sorter[comparedCapture], histories *history.Set) (err error) {
	j := &judge{
		verifier: v, histories: histories, page: newReportPage(&v.Verification),
		addresses: addresses.NewChecker(v.info.Addresses, nil),
	}
	if err := j.addListed(captures); err != nil {
		return err
	}
	sorted, err := captures.sorted()
	if err != nil {
		return err
	}
	defer closeInto(&err, sorted)
	for sorted.valid {
		for key := sorted.group; sorted.isIn(key); sorted.next() {
			if err := cmp.Or(j.take(sorted.value), v.ctx.Err()); err != nil {
				return err
			}
		}
		j.checkUnlisted()
	}
	return j.page.write(v.derived.path(v.info.place(reportFile)))
}

// A listedPage is a line of pages.jsonl.
type listedPage struct {
	ID    string `json:"id"`
	URL   string `json:"url"`
	Time  string `json:"ts"`
	Title string `json:"title"`
}

// addListed reads the list into the sorter, the counts, the report and pages.jsonl.
func (j *judge) addListed(captures sorter[comparedCapture]) (err error) {
	pages, err := createOutput(j.derived.path(pagesFile))
	if err != nil {
		return err
	}
	defer closeInto(&err, pages) // It reports any failure to write.
	encoder := json.NewEncoder(pages)
	_ = encoder.Encode(map[string]string{"format": "json-pages-1.0", "id": "pages", "title": "Listed captures"})
	var listed, previous listedCapture
	for line, err := range readList(j.path(j.info.place(findingsFile)), j.info.cellsOfCapture(&listed)) {
		if err != nil {
			return refusal(fmt.Sprintf("%s: %v", findingsFile, err))
		}
		j.count(&listed)
		if j.Captures-j.WithoutRecord-j.LeftOut > j.Records+maxMessages {
			return refusal(findingsFile + " lists far more captures with a record than the bundle has records")
		}
		if listed.Line != "" && listed == previous {
			return refusal(fmt.Sprintf("%s has line %.20s of %.200s twice", findingsFile, listed.Line, listed.File))
		}
		previous = listed
		j.page.add(line, &listed)
		if listed.RecordSHA256 != "" && listed.Time != "" {
			_ = encoder.Encode(listedPage{
				strconv.Itoa(j.Captures), listed.URL, listed.Time, listed.Verdict + ": " + listed.URL,
			})
		}
		key := captureKey(listed.URL, listed.RecordSHA256)
		err = captures.add(key, uint64(line), comparedCapture{Line: line, Listed: &listed})
		if err = cmp.Or(err, j.ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (v *Verification) count(listed *listedCapture) {
	v.Captures++
	if listed.isDisallowed() {
		v.Disallowed++
	}
	switch {
	case listed.RecordSHA256 != "":
	case listed.Note == noteLeftOut:
		v.LeftOut++
	default:
		v.WithoutRecord++
	}
}

func (j *judge) take(c *comparedCapture) error {
	if c.Listed == nil {
		if j.rows = append(j.rows, c); len(j.rows) > maxIdentical {
			return refusal(fmt.Sprintf("the bundle has over %d copies of a record of %.200s", maxIdentical, c.Row.URL))
		}
		return nil
	}
	h, err := j.histories.Of(history.NameOf(history.OriginOf(c.Listed.RobotsOrigin)))
	switch {
	case err != nil:
		return err
	case c.Listed.RecordSHA256 == "":
		j.judgeUnrecorded(h, c)
	case len(j.rows) == 0 && j.matched != nil && j.info.FormatVersion == 1:
		// Audits then counted a record once for each input that held it.
		j.note("%s is a second copy of a record, which this release counts once", c)
		j.rows = []*comparedCapture{{Row: j.matched.Row, SourceFile: c.Listed.File, SourceOffset: c.Listed.Offset}}
		j.judgeRecorded(h, c)
	case len(j.rows) == 0:
		j.fail(c, "the bundle has no capture of that site with its record_sha256, or another line lists it")
	default:
		j.judgeRecorded(h, c)
	}
	return h.Bodies.Err()
}

// checkUnlisted looks for disallowed captures among those that the list did not match.
func (j *judge) checkUnlisted() {
	for _, c := range j.rows {
		switch {
		case c.Row.Verdict != analyze.Disallowed.String():
		case c.IsOriginal:
			j.note("a page is carried only because a robots.txt has the same content; " +
				"an audit of the bundle counts it as disallowed, but it is no finding")
		default:
			j.differ("the bundle holds a disallowed capture of %.200s that %s does not list", c.Row.URL, findingsFile)
		}
	}
	j.rows, j.matched = nil, nil
}

// judgeRecorded compares a listed capture with the row that fits it, or else with the first.
func (j *judge) judgeRecorded(h *history.History, c *comparedCapture) {
	j.Judged++
	best := slices.IndexFunc(j.rows, func(fresh *comparedCapture) bool { return j.compare(h, c, fresh) == "" })
	if best < 0 {
		best = 0
		j.fail(c, j.compare(h, c, j.rows[0]))
	} else if row := j.rows[best].Row; !strings.EqualFold(row.Agent+row.Crawler, c.Listed.Agent+c.Listed.Crawler) {
		j.note("%s: no record shows who made it, so only the list says that it was %.80s", c, c.Listed.Agent)
	}
	j.matched = j.rows[best]
	j.rows = slices.Delete(j.rows, best, best+1)
}

// judgeUnrecorded judges a disallowed capture by what the list says of it. Other verdicts accuse nobody.
func (j *judge) judgeUnrecorded(h *history.History, c *comparedCapture) {
	listed := c.Listed
	if !listed.isDisallowed() {
		return
	}
	row := listed.row()
	siblings := plan.SiblingsOf(history.OriginOf(row.Origin), j.info.Options.Match)
	if slices.Contains(siblings, history.OriginOf(listed.RobotsOrigin)) {
		row.RobotsOrigin = listed.RobotsOrigin
	}
	// The list has only the address that was checked, and so cannot show that there was none.
	if row.AddressCheck != "" && row.AddressCheck != string(analyze.AddressMissing) {
		row.AddressCheck = string(j.addresses.Check(row.Crawler, row.ClientIP, "").Check)
	}
	switch difference := j.compare(h, c, &comparedCapture{Row: row}); {
	case difference == "":
		j.Judged++
	case listed.RobotsSHA256 == "" && listed.Rule == "":
		j.note("%s could not be judged: it rests on a failed request for robots.txt that has no record", c)
	default:
		j.fail(c, difference)
	}
}

func (j *judge) fail(c *comparedCapture, difference string) {
	if j.excuse != nil && !c.Listed.isDisallowed() {
		j.excuse(c.Line - 1)
		return
	}
	j.differ("%s: %s", c, difference)
}

// compare judges a row, and says how a listed capture differs from the result.
// If it does not, it returns "", and the report shows the row's evidence.
func (j *judge) compare(h *history.History, c, fresh *comparedCapture) string {
	listed, row := c.Listed, *fresh.Row
	// The agent of an unknown client depends on all of the audit's inputs, which the bundle may not show.
	if row.ClientKind == "" && j.info.Agent == "" {
		row.Agent = listed.Agent
	}
	if row.ClientKind == "" && len(j.info.Options.Crawler) == 1 && listed.UserAgent == "" && listed.Crawler != "" {
		row.SetClient(analyze.Client(listed.Crawler)) // --crawler named it.
		row.CrawlerKind = listed.CrawlerKind
	}
	capture := row.ForJudging()
	now := h.JudgeCapture(&capture, row.Agent)
	difference := j.compareJudged(h, c, fresh, row, now)
	if difference == "" || j.info.FormatVersion > 1 ||
		j.compareJudged(h, c, fresh, row, h.JudgeAsBefore(capture, row.Agent)) != "" {
		return difference
	}
	if now.Verdict.String() != listed.Verdict {
		j.note("%s is %s as its own release judged; this one says %s (%s)", c, listed.Verdict, now.Verdict, now.Reason)
	}
	return ""
}

// compareJudged is compare for a row with one judgement.
func (j *judge) compareJudged(
	h *history.History, c, fresh *comparedCapture, row report.URL, judgement analyze.Judgement,
) string {
	listed, fetch := c.Listed, j.setVerdict(h, &row, judgement)
	actual := listedCaptureOf(&row)
	actual.RecordSHA256, actual.File, actual.Offset = listed.RecordSHA256, fresh.SourceFile, fresh.SourceOffset
	switch {
	case listed.RecordSHA256 == "":
		actual.Note, actual.File, actual.Offset = listed.Note, listed.File, listed.Offset
		actual.Line, actual.AsWritten = listed.Line, listed.AsWritten
	case listed.Offset == "": // An audit gives no offset to a record that does not have its gzip member to itself.
		actual.Offset = ""
	}
	if fetch != nil {
		actual.RobotsSHA256 = fetch.BodySHA256
	}
	var differences []string
	stated := listed.cells()
	for i, cell := range j.info.cellsOfCapture(&actual) {
		// An audit spells each crawler in one way, which depends on its inputs.
		ignoresCase := cell.value == &actual.Crawler || cell.value == &actual.Agent
		if value := *stated[i].value; value != *cell.value && (!ignoresCase || !strings.EqualFold(value, *cell.value)) {
			differences = append(differences,
				fmt.Sprintf("%s is %.200q, but the records give %.200q", cell.name, value, *cell.value))
		}
	}
	if differences == nil {
		j.page.addEvidence(c.Line, j.folder, &row, fetch, h)
	}
	return strings.Join(differences, "; ")
}

// setVerdict fills in the row's verdict and finding, and returns the fetch that they cite, or nil.
func (j *judge) setVerdict(h *history.History, row *report.URL, judgement analyze.Judgement) (fetch *report.Fetch) {
	row.Verdict, row.Reason = judgement.Verdict.String(), string(judgement.Reason)
	row.Rule, row.RuleLine = plaintext.ValidUTF8(judgement.Rule), judgement.Line
	row.RobotsAgeSeconds = report.Optional[int64]{}
	if judgement.Fetch != nil {
		fetch = h.ByID[judgement.Fetch.ID]
		row.RobotsAgeSeconds = report.RobotsAge(row.FetchTime, fetch.FetchTime)
	}
	row.SetFinding(&j.info.Options)
	return fetch
}
