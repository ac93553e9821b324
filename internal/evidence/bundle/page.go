package bundle

import (
	"cmp"
	_ "embed"
	"errors"
	"html/template"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/render"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// The report is held in memory, and is for people to read. findings.csv has what these leave out.
const (
	maxShown      = 1000 // of the breaches, of the other findings, and of the other captures
	maxClients    = 20   // for each finding
	maxShownLines = 20_000
	maxFileLines  = 500
	contextLines  = 2 // on each side of a deciding line
)

//go:embed report.html.tmpl
var reportText string

var reportTemplate = template.Must(template.New(reportFile).Funcs(template.FuncMap{
	"count": plaintext.Count[int], "number": plaintext.Number[int], "text": plaintext.Terminal,
}).Parse(reportText))

// A reportPage is the content of report.html.
type reportPage struct {
	*Verification
	Info      *auditInfo
	SiteCount int
	Sites     []*shownSite
	// Omitted counts the captures that only the list has.
	Omitted int

	byFinding  map[analyze.Finding]*findingCount
	byLine     map[int]*shownCapture
	lastOrigin string
	shown      map[[2]bool]int // by whether they are disallowed, and breaches
	lines      int             // of whole files
	group      *history.Group  // the last that was shown
	groupKey   string
}

// A findingCount counts the listed captures that have one finding.
type findingCount struct {
	render.FindingWords
	Captures int
	// WithoutRule counts those that were disallowed because robots.txt could not be had.
	WithoutRule int
	byClient    tally.Counts
}

type shownSite struct {
	Origin     string
	Disallowed []*shownCapture
	Others     []*shownCapture
	Files      []*shownFile
}

type shownCapture struct {
	listedCapture
	Words        render.FindingWords
	When, Client string
	// Record and Robots say where in the bundle its record is, and the answer that decided. Fetch describes that.
	Record, Robots, Fetch string
	Lines                 []history.Line

	site *shownSite
}

type shownFile struct {
	SHA256, Place string
	Lines         []history.Line
	Omitted       int
}

func newReportPage(v *Verification) *reportPage {
	return &reportPage{
		Verification: v, Info: &v.info, byFinding: map[analyze.Finding]*findingCount{},
		byLine: map[int]*shownCapture{}, shown: map[[2]bool]int{},
	}
}

// add counts the list's next capture, and shows it if there is room. Its evidence is added once it has been judged.
func (p *reportPage) add(line int, listed *listedCapture) {
	row, finding := listed.row(), analyze.Finding(listed.Finding)
	if row.Origin != p.lastOrigin {
		p.SiteCount, p.lastOrigin = p.SiteCount+1, row.Origin
	}
	client := render.ClientName(row.Client())
	if listed.isDisallowed() && slices.Contains(analyze.Findings[:], finding) {
		p.byFinding[finding] = cmp.Or(p.byFinding[finding], new(findingCount))
		p.byFinding[finding].add(client, listed)
	}
	kind := [2]bool{listed.isDisallowed(), finding == analyze.FindingBreach}
	if p.shown[kind]++; p.shown[kind] > maxShown {
		p.Omitted++
		return
	}
	if len(p.Sites) == 0 || p.Sites[len(p.Sites)-1].Origin != row.Origin {
		p.Sites = append(p.Sites, &shownSite{Origin: row.Origin})
	}
	c := &shownCapture{
		listedCapture: *listed, Words: render.DescribeFinding(finding), When: formatTime(row.FetchTime),
		Client: client, site: p.Sites[len(p.Sites)-1],
	}
	for _, cell := range c.cells() {
		*cell.value = history.Clip(*cell.value)
	}
	if p.byLine[line] = c; listed.isDisallowed() {
		c.site.Disallowed = append(c.site.Disallowed, c)
	} else {
		c.site.Others = append(c.site.Others, c)
	}
}

func (f *findingCount) add(client string, listed *listedCapture) {
	f.Captures++
	if listed.Reason != string(analyze.ReasonRule) {
		f.WithoutRule++
	}
	if len(f.byClient) >= maxClients && f.byClient[client] == 0 {
		client = "others"
	}
	f.byClient.Add(client, 1)
}

// Clients reads like "AlphaBot (12), BetaBot (2)".
func (f *findingCount) Clients() string {
	var names []string
	for _, client := range f.byClient.LargestFirst() {
		names = append(names, client.Code+" ("+plaintext.Number(client.N)+")")
	}
	return strings.Join(names, ", ")
}

// addEvidence shows where a capture's record is, and any fetch that disallowed it. The rows are those of
// an audit of the bundle in a folder.
func (p *reportPage) addEvidence(line int, in folder, row *report.URL, fetch *report.Fetch, h *history.History) {
	c := p.byLine[line]
	if c == nil {
		return
	}
	c.Record = in.describePlace(row.File, row.Offset)
	if fetch == nil || !c.isDisallowed() {
		return
	}
	c.Fetch, c.Robots = describeFetch(row, fetch), in.describePlace(fetch.File, fetch.Offset)
	if last := len(fetch.RedirectChain) - 1; last >= 0 && c.Robots == "" {
		c.Robots = in.describePlace(fetch.RedirectChain[last].File, fetch.RedirectChain[last].Offset)
	}
	if fetch.BodySHA256 != "" && row.RuleLine != 0 {
		if key := fetch.BodySHA256 + row.Agent; key != p.groupKey {
			p.group, p.groupKey = history.GroupOf(h.Bodies.Named(fetch.BodySHA256), row.Agent), key
		}
		c.Lines = p.group.Excerpt(row.RuleLine, 0, contextLines)
		p.addFile(c, fetch.BodySHA256, p.group.Text, row.RuleLine)
	}
}

func (f folder) describePlace(file string, offset report.Optional[int64]) string {
	if offset.Valid {
		return f.nameOf(file) + " at byte " + formatOffset(offset)
	}
	return f.nameOf(file)
}

func formatTime(at time.Time) string {
	if at.IsZero() {
		return "an unknown time"
	}
	return at.UTC().Format(time.DateTime) + " UTC"
}

// describeFetch names no redirect's target, since that may be another site.
func describeFetch(row *report.URL, fetch *report.Fetch) string {
	text := "robots.txt, as requested at " + formatTime(fetch.FetchTime)
	switch {
	case fetch.FetchTime.IsZero():
		text = "A supplied robots.txt with no date"
	case fetch.FetchKind == string(analyze.FetchSupplied):
		text = "A supplied robots.txt, said to hold from " + formatTime(fetch.FetchTime)
	case fetch.ClientKind != "":
		text += " by " + render.ClientName(fetch.Client())
	}
	if rulesOrigin(row) != row.Origin {
		text += ", of " + row.RobotsOrigin
	}
	if redirects := len(fetch.RedirectChain) - 1; redirects > 0 {
		text += ", after " + plaintext.Count(redirects, "redirect")
	}
	answer := "no answer"
	if fetch.FetchStatus != 0 {
		answer = "status " + strconv.Itoa(fetch.FetchStatus)
	}
	switch analyze.Reason(row.Reason) {
	case analyze.ReasonUnreachable:
		text += ", could not be reached (" + answer + "). Until it can, every URL is disallowed. " +
			"This rests on the outage, and not on a rule"
	case analyze.ReasonForbidden:
		text += ", was refused (" + answer + "), which in this dialect puts the whole site off limits"
	}
	return text + "."
}

// addFile shows a version of robots.txt once for its site, and marks the deciding line in it.
func (p *reportPage) addFile(c *shownCapture, sha256 string, text []string, deciding int) {
	i := slices.IndexFunc(c.site.Files, func(f *shownFile) bool { return f.SHA256 == sha256 })
	if i < 0 {
		if text[len(text)-1] == "" {
			text = text[:len(text)-1]
		}
		count := min(len(text), maxFileLines, maxShownLines-p.lines)
		file := &shownFile{SHA256: sha256, Place: c.Robots, Omitted: len(text) - count}
		for n, line := range text[:count] {
			file.Lines = append(file.Lines, history.Line{Line: n + 1, Text: history.Clip(line)})
		}
		p.lines += count
		i, c.site.Files = len(c.site.Files), append(c.site.Files, file)
	}
	if lines := c.site.Files[i].Lines; deciding <= len(lines) {
		lines[deciding-1].Deciding = true
	}
}

func (p *reportPage) write(path string) error {
	file, err := createOutput(path)
	if err != nil {
		return err
	}
	for _, finding := range analyze.Findings {
		if count := p.byFinding[finding]; count != nil {
			count.FindingWords = render.DescribeFinding(finding)
			p.Findings = append(p.Findings, count)
		}
	}
	return errors.Join(reportTemplate.Execute(file, p), file.Close())
}
