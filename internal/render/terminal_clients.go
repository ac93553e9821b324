package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/tally"
)

const (
	// terminalClients is how many clients the terminal lists, and leadingClients how many lead the result of a log.
	terminalClients, leadingClients = 10, 6
	// terminalPolicy is the most bytes that the list shows of a declared policy. Common Crawl's is a whole sentence.
	terminalPolicy = 28
)

// Takers returns the first few crawlers of a server's log that asked for disallowed pages.
func (s *Summary) Takers() []Client {
	if s.InServerLog == 0 {
		return nil
	}
	return first(slices.DeleteFunc(s.listedClients(), func(c Client) bool { return len(c.Examples) == 0 }),
		leadingClients)
}

func (s *Summary) takerLines() (lines []string) {
	for _, c := range s.Takers() {
		lines = append(lines, fmt.Sprintf("  %s (%s): %s", c.Name(), findingsText(c.Findings), s.PagesOf(c)))
		for _, note := range c.Notes {
			lines = append(lines, "    -> "+note)
		}
	}
	if lines == nil {
		return nil
	}
	return append([]string{"Crawlers that asked for disallowed pages:"}, lines...)
}

// PagesOf lists a client's examples, as paths if there is only one site.
func (s *Summary) PagesOf(c Client) string {
	pages := slices.Clone(c.Examples)
	for i := range pages {
		if s.DisallowedOrigins == 1 {
			pages[i] = strings.TrimPrefix(pages[i], s.TopSites[0].Origin)
		}
	}
	if len(pages) == tally.MaxExamples && c.Disallowed > tally.MaxExamples {
		pages = append(pages, "…")
	}
	return strings.Join(pages, " ")
}

// findingColumns returns the findings that a table of clients shows: breaches, and those that the audit has.
func (s *Summary) findingColumns() []analyze.Finding {
	return slices.DeleteFunc(slices.Clone(analyze.Findings[:]), func(f analyze.Finding) bool {
		return f != analyze.FindingBreach && s.Findings.Of(f) == 0
	})
}

func (s *Summary) clientLines() []string {
	clients := s.listedClients()
	// The few pages of a crawl of robots.txt files are targets of redirects, and would count as taken unasked.
	if len(clients) == 0 || s.AboutSites() {
		return nil
	}
	heading := []string{"client", s.Noun() + "s"}
	for _, f := range s.findingColumns() {
		heading = append(heading, strings.ToLower(findings[f].Label))
	}
	rows := [][]string{append(heading, "unknown", "too soon", "sites not asked", "policy")}
	for _, c := range first(clients, terminalClients) {
		rows = append(rows, s.clientCells(c))
	}
	layout := "l" + strings.Repeat("r", len(rows[0])-2)
	if slices.ContainsFunc(rows[1:], func(row []string) bool { return row[len(layout)] != "" }) {
		layout += "l"
	}
	lines := append([]string{"By client:"}, columns(layout, rows)...)
	if more := len(clients) - terminalClients; more > 0 {
		lines = append(lines, "  and "+plaintext.Number(more)+" more in summary.json")
	}
	return append(lines, s.otherNoteLines(clients)...)
}

func (s *Summary) clientCells(c Client) []string {
	cells := []string{c.Name(), number(c.Pages)}
	for _, f := range s.findingColumns() {
		cells = append(cells, number(c.Findings.Of(f)))
	}
	notAsked, policy := number(c.SitesNeverAsked)+" of "+number(c.Sites), ""
	if c.Kind == "" {
		notAsked = ""
	}
	if c.DeclaredPolicy != nil {
		policy = plaintext.CutTo(terminalPolicy, *c.DeclaredPolicy)
	}
	return append(cells, number(c.Unknown), number(c.CrawlDelayBreaches), notAsked, policy)
}

// otherNoteLines gives the notes of the clients that takerLines leaves out.
func (s *Summary) otherNoteLines(clients []Client) (lines []string) {
	takers := s.Takers()
	for _, c := range clients {
		if len(c.Notes) == 0 || slices.ContainsFunc(takers, func(t Client) bool { return t.client() == c.client() }) {
			continue
		}
		for _, note := range c.Notes {
			lines = append(lines, "  -> "+c.Name()+": "+note)
		}
	}
	return first(lines, 2*terminalClients)
}
