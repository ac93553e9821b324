package render

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/crawlers"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

var (
	//go:embed page/*.html
	templates embed.FS
	//go:embed page/style.css
	style string
	//go:embed page/tables.js
	script string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"style":         func() template.CSS { return template.CSS(style) },
		"script":        func() template.JS { return template.JS(script) },
		"policy":        securityPolicy,
		"figure":        figure,
		"cell":          countCell,
		"number":        plaintext.Number[int64],
		"count":         plaintext.Count[int64],
		"percent":       percent,
		"fraction":      fraction,
		"excerpt":       excerpt,
		"agentNames":    agentNames,
		"plural":        plural,
		"minus":         func(a, b int64) int64 { return a - b },
		"finding":       DescribeFinding,
		"findingsText":  findingsText,
		"findingFigure": findingFigure,
		"lower":         strings.ToLower,
		"alteredNote":   func() string { return alteredNote },
		"command":       plaintext.Command,
		"byFinding":     byFinding,
		"change":        describeChange,
		"client":        clientName,
		"time":          timeText,
		"ends":          spanEnds,
		"seconds":       seconds,
		"path":          plaintext.PathExcerpt,
		"cause":         explainCause,
		"agentName":     agentName,
		"shortExcerpt":  shortExcerpt,
		"describe":      describeCrawler,
		"rulesAt":       rulesAt,
		"policiesAt":    policiesAt,
		"domainName":    domainName,
		"weight":        weightText,
		"lossRemedy":    lossRemedy,
	}).ParseFS(templates, "page/*.html"))
})

// WriteHTML writes report.html, from the tally of all an audit's tasks. The
// page needs nothing else, and the same arguments give the same bytes.
func WriteHTML(w io.Writer, m *report.Manifest, t *tally.Audit) error {
	return execute(w, "page.html", newPage(m, t))
}

func execute(w io.Writer, name string, data any) error {
	buffered := bufio.NewWriter(w)
	if err := pageTemplate().ExecuteTemplate(buffered, name, data); err != nil {
		return err
	}
	return buffered.Flush()
}

// A page is what the templates are given. They call its exported methods, and those of Summary.
type page struct {
	*Summary
	Tally      *tally.Audit
	Method     method
	AgentChart tally.Ranking[agentBar]
	TimeChart  *timeChart
	Clients    tally.Ranking[clientRow]
}

func newPage(m *report.Manifest, t *tally.Audit) *page {
	m, t = forStrangers(m, t)
	p := &page{
		Summary: Summarize(m, t), Tally: t, Method: newMethod(m),
		AgentChart: agentChart(t.Agents), TimeChart: newTimeChart(&t.OverTime),
	}
	senders := t.SendersByClient()
	for _, client := range p.listedClients() {
		if row := p.Clients.Add(clientRow{Client: client, Times: t.Clients[client.client()].Times}); row != nil {
			row.listSenders(senders[client.client()])
		}
	}
	return p
}

// A clientRow is what the page says of one client.
type clientRow struct {
	Client
	Times tally.TimeSpan
	// Senders describe the busiest addresses of its disallowed requests, and OtherRequests counts the rest.
	Senders       []string
	OtherRequests int64
}

func (a *clientRow) listSenders(senders []*tally.Sender) {
	const maxListed = 8
	a.OtherRequests = a.Disallowed
	for _, sender := range first(senders, maxListed) {
		a.Senders = append(a.Senders, senderText(sender))
		a.OtherRequests -= sender.Requests
	}
}

func (a clientRow) Compare(b clientRow) int { return a.Client.Compare(b.Client) }

// describeCrawler gives the operator and purpose of a built-in crawler, and "" for any other.
func describeCrawler(token string) string {
	crawler, isBuiltIn := crawlers.Lookup(token)
	if !isBuiltIn {
		return ""
	}
	return crawler.Operator + ": " + cmp.Or(purposes[crawler.Purpose], crawler.Purpose)
}

// Audited returns the figures of the agent whose verdicts the report shows.
func (p *page) Audited() tally.Agent { return p.Agents[0] }

// MostBlocked returns the figures of the agent that most sites block entirely.
func (p *page) MostBlocked() agentBar { return p.AgentChart.Top[0] }

// Refetched reports whether some site's robots.txt was fetched more than once.
func (p *page) Refetched() bool {
	return p.RobotsFetches > p.Origins-p.Tally.SiteOutcomes[tally.NotFetched]
}

// securityPolicy lets the page use its own style and script, and nothing else.
func securityPolicy() string {
	hash := func(text string) string {
		// A checkout may have CRLF line ends, which a browser changes before it hashes.
		sum := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
		return base64.StdEncoding.EncodeToString(sum[:])
	}
	return fmt.Sprintf("default-src 'none'; img-src data:; style-src 'sha256-%s'; script-src 'sha256-%s'; "+
		"base-uri 'none'; form-action 'none'", hash(style), hash(script))
}

// figure shows a number under a name by which a program can find it.
func figure(name string, n int64) template.HTML {
	return template.HTML(fmt.Sprintf(`<data data-figure="%s" value="%d">%s</data>`,
		template.HTMLEscapeString(name), n, plaintext.Number(n)))
}

// countCell returns a table's cell with a count. The label stands in for its heading on a narrow screen.
func countCell(label string, n int64) template.HTML {
	return template.HTML(fmt.Sprintf(`<td class="n" data-label="%s" data-value="%d">%s</td>`,
		template.HTMLEscapeString(label), n, plaintext.Number(n)))
}

// findingFigure returns the name of a finding's figure, which is its key in the summary.
func findingFigure(f analyze.Finding) string {
	return cmp.Or(map[analyze.Finding]string{
		analyze.FindingBreach: "disallowed_breaches", analyze.FindingOwnParser: "disallowed_but_allowed_by_crawler",
		analyze.FindingWhatIf: "disallowed_what_if",
	}[f], "findings."+string(f))
}
