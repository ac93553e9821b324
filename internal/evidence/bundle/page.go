package bundle

import (
	_ "embed"
	"errors"
	"html/template"
	"slices"
	"strconv"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/render"
	"github.com/robotsaudit/robotsaudit/report"
)

// The report is held in memory, and is for people to read. findings.csv has what these leave out.
const (
	maxShownFindings = 5000
	maxShownOthers   = 5000
	maxShownLines    = 100_000 // of whole files, in all
	maxFileLines     = 500
	contextLines     = 2 // on each side of a deciding line
)

//go:embed report.html.tmpl
var reportText string

var reportTemplate = template.Must(template.New(reportFile).Funcs(template.FuncMap{
	"count": plaintext.Count[int], "text": plaintext.Terminal,
}).Parse(reportText))

// A reportPage is the content of report.html.
type reportPage struct {
	Info    *auditInfo
	Summary *Verification
	Sites   []*shownSite
	// Omitted counts the captures that only the list has.
	Omitted           int
	Omissions, Limits []string

	byLine                  map[int]*shownCapture // the disallowed ones
	findings, others, lines int
}

type shownSite struct {
	Origin   string
	Findings []*shownCapture
	Others   []*shownCapture // those that are not disallowed
	Files    []*shownFile
}

type shownCapture struct {
	listedCapture
	When, Client string
	Fetch        string // describes the fetch that decided
	Lines        []history.Line

	site *shownSite
}

type shownFile struct {
	SHA256  string
	Lines   []history.Line
	Omitted int
}

// add adds the list's next capture, if there is room. Its evidence is added once it has been judged.
func (p *reportPage) add(line int, listed *listedCapture) {
	shown, limit := &p.others, maxShownOthers
	if listed.isDisallowed() {
		shown, limit = &p.findings, maxShownFindings
	}
	if *shown == limit {
		p.Omitted++
		return
	}
	*shown++
	row := listed.row()
	if len(p.Sites) == 0 || p.Sites[len(p.Sites)-1].Origin != row.Origin {
		p.Sites = append(p.Sites, &shownSite{Origin: row.Origin})
	}
	site := p.Sites[len(p.Sites)-1]
	c := &shownCapture{
		listedCapture: *listed, When: formatTime(row.FetchTime), Client: render.ClientName(row.Client()), site: site,
	}
	if listed.isDisallowed() {
		site.Findings, p.byLine[line] = append(site.Findings, c), c
	} else {
		site.Others = append(site.Others, c)
	}
}

// addEvidence shows the fetch that disallowed a capture.
func (p *reportPage) addEvidence(line int, row *report.URL, fetch *report.Fetch, h *history.History) {
	c := p.byLine[line]
	if c == nil || fetch == nil {
		return
	}
	c.Fetch = describeFetch(row, fetch)
	if fetch.BodySHA256 != "" {
		version := h.Bodies.Named(fetch.BodySHA256)
		text := history.SplitLines(version.Body())
		c.Lines = history.Excerpt(text, version.Agent(row.Agent).Lines(), row.RuleLine, 1, contextLines)
		p.addFile(c.site, fetch.BodySHA256, text, row.RuleLine)
	}
}

func formatTime(at time.Time) string {
	if at.IsZero() {
		return "an unknown time"
	}
	return at.UTC().Format(time.DateTime) + " UTC"
}

// describeFetch names no redirect's target, since that may be another site.
func describeFetch(row *report.URL, fetch *report.Fetch) string {
	text := "robots.txt as fetched at " + formatTime(fetch.FetchTime)
	switch {
	case fetch.FetchTime.IsZero():
		text = "A supplied robots.txt, assumed to have held throughout"
	case fetch.FetchKind == string(analyze.FetchSupplied):
		text = "A supplied robots.txt, said to hold from " + formatTime(fetch.FetchTime)
	case fetch.ClientKind != "":
		text += " by " + render.ClientName(fetch.Client())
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
func (p *reportPage) addFile(site *shownSite, sha256 string, text []string, deciding int) {
	i := slices.IndexFunc(site.Files, func(f *shownFile) bool { return f.SHA256 == sha256 })
	if i < 0 {
		if text[len(text)-1] == "" {
			text = text[:len(text)-1]
		}
		count := min(len(text), maxFileLines, maxShownLines-p.lines)
		file := &shownFile{SHA256: sha256, Omitted: len(text) - count}
		for n, line := range text[:count] {
			file.Lines = append(file.Lines, history.Line{Line: n + 1, Text: history.Clip(line)})
		}
		p.lines += count
		i, site.Files = len(site.Files), append(site.Files, file)
	}
	if lines := site.Files[i].Lines; 0 < deciding && deciding <= len(lines) {
		lines[deciding-1].Deciding = true
	}
}

func (p *reportPage) write(path string) error {
	file, err := createOutput(path)
	if err != nil {
		return err
	}
	p.Omissions, p.Limits = p.Summary.omissions(), limits
	return errors.Join(reportTemplate.Execute(file, p), file.Close())
}
