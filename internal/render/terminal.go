package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/report"
)

// WriteText writes the summary for a terminal.
func (s *Summary) WriteText(w io.Writer) error {
	paragraphs := [][]string{s.alteredLines(), s.neverAskedLines(), s.heading()}
	if s.AboutSites() {
		paragraphs = append(paragraphs, s.blockingLines())
	}
	if s.Captures > s.Exempt {
		counts := [][]string{s.verdictLines(), s.findingLines()}
		if s.InServerLog > 0 {
			// Most of a log's captures are people's, so the verdicts matter least.
			counts = [][]string{s.findingLines(), s.takerLines(), s.verdictLines()}
		}
		paragraphs = slices.Concat(paragraphs, counts, [][]string{s.clientLines(), s.unknownLines(), s.siteLines()})
	}
	if !s.AboutSites() && len(s.Agents) > 1 {
		paragraphs = append(paragraphs, s.blockingLines())
	}
	paragraphs = append(paragraphs, s.noteLines(), s.problemLines(), s.nextLines())

	var text plaintext.Lines
	for _, lines := range paragraphs {
		if len(lines) > 0 && len(text) > 0 {
			text = append(text, "")
		}
		text = append(text, lines...)
	}
	return text.Print(w)
}

func (s *Summary) alteredLines() []string {
	if len(s.AlteredRecords) == 0 {
		return nil
	}
	lines := []string{"ALTERED: " + alteredNote}
	for _, description := range s.AlteredRecords {
		lines = append(lines, "  "+description)
	}
	return lines
}

func (s *Summary) neverAskedLines() []string {
	lead := s.NeverAsked()
	if lead == nil {
		return nil
	}
	return append([]string{lead.String()}, s.NeverAskedNotes()...)
}

func (s *Summary) heading() []string {
	sites := plaintext.Count(s.Origins, "site")
	audited := fmt.Sprintf("Audited %s and %s", plaintext.Count(s.Captures, "capture"), sites)
	switch {
	case s.AboutSites() && s.Pages() == 0:
		audited = fmt.Sprintf("Read robots.txt for %s, and no pages,", sites)
	case s.Captures == 0:
		audited = "Found no captures to audit"
	}
	how := "dialect " + s.Dialect
	if s.At != report.AtFetch {
		how += ", --at " + s.At
	}
	agent := fmt.Sprintf("Agent: %s (%s).", s.Agent, s.AgentReason)
	if s.JudgesEachClient() {
		agent = "Agent: each capture's own client."
	}
	lines := []string{fmt.Sprintf("%s in %s (%s).", audited, plaintext.Count(s.Inputs, "file"), how), agent}
	if s.ByUndatedFile > 0 {
		lines = append(lines, undatedFileNote)
	}
	if s.Pages() > 0 {
		for _, note := range s.WhatIfNotes() {
			lines = append(lines, "What-if: "+note)
		}
	}
	return lines
}

func (s *Summary) verdictLines() []string {
	row := func(verdict string, n int64, parts ...subtotal) []string {
		var notes []string
		for _, p := range parts {
			if p.n > 0 {
				notes = append(notes, number(p.n)+" "+p.what)
			}
		}
		return []string{verdict, number(n), percent(n, s.Captures), strings.Join(notes, ", ")}
	}
	return append([]string{"Captures by verdict:"}, columns("lrrl", [][]string{
		row("allowed", s.Allowed, subtotal{s.Exempt, "of robots.txt itself"},
			subtotal{s.NotACrawler, "not crawling"}, subtotal{s.NotFetched, "never requested"}),
		row("disallowed", s.Disallowed, subtotal{s.DisallowedByRule, "by a rule"},
			subtotal{s.DisallowedByOutage, "in a robots.txt outage"}),
		row("unknown", s.Unknown, subtotal{s.UnknownNearestDisallowed, "disallowed by the nearest robots.txt"}),
	})...)
}

// A subtotal counts some of the captures that have one verdict.
type subtotal struct {
	n    int64
	what string
}

func (s *Summary) findingLines() []string {
	if s.Disallowed == 0 {
		return nil
	}
	var rows [][]string
	for _, entry := range byFinding(s.Findings) {
		rows = append(rows, []string{number(entry.N), strings.ToLower(entry.Label) + ": " + entry.Meaning})
		for _, step := range s.Steps(entry.Finding) {
			rows = append(rows, []string{"", "-> " + step})
		}
	}
	lines := append([]string{"Of the disallowed:"}, columns("rl", rows)...)
	if note := s.UnknownClientNote(); note != "" {
		lines = append(lines, note)
	}
	return lines
}

func (s *Summary) unknownLines() []string {
	if s.Unknown == 0 {
		return nil
	}
	var rows [][]string
	for _, cause := range s.UnknownCauses {
		rows = append(rows, []string{number(cause.Captures), cause.Reason + ": " + cause.Meaning},
			[]string{"", "-> " + cause.Remedy})
	}
	lines := append([]string{"Why unknown:"}, columns("rl", rows)...)
	if s.AboutSites() && s.UnknownReasons[string(analyze.ReasonNoRobots)] > 0 {
		lines = append(lines,
			"In a crawl of robots.txt files, a redirect that began in another file looks like a page.")
	}
	return lines
}

func (s *Summary) siteLines() []string {
	if len(s.TopSites) == 0 {
		return nil
	}
	title := "Sites with disallowed captures:"
	if int64(len(s.TopSites)) < s.DisallowedOrigins {
		title = fmt.Sprintf("Sites with most disallowed captures (%d of %s):",
			len(s.TopSites), number(s.DisallowedOrigins))
	}
	var rows [][]string
	for _, site := range s.TopSites {
		rows = append(rows, []string{number(site.Disallowed), "of " + number(site.Captures), site.Origin})
	}
	return append([]string{title}, columns("rll", rows)...)
}

func (s *Summary) blockingLines() []string {
	sites := s.Agents[0].Sites
	switch {
	case sites == 0 && s.AboutSites():
		return []string{"No site's rules are known, going by " + policiesAt(s.At) + ".",
			"See outcome in the robots table."}
	case sites == 0:
		return nil
	}
	rows := [][]string{{"agent", "fully", "", "by name", "partly", "", "disallowed captures"}}
	for _, b := range s.Agents {
		rows = append(rows, []string{b.Agent, number(b.All), percent(b.All, b.Sites), number(b.AllByName),
			number(b.Some), percent(b.Some, b.Sites), number(b.Disallowed)})
	}
	layout := "lrrrrrr"
	if s.AboutSites() {
		layout = layout[:len(layout)-1]
	}
	lines := []string{fmt.Sprintf("Sites that block each agent, of %s whose rules are known:", number(sites))}
	lines = append(lines, columns(layout, rows)...)
	if s.At != report.AtFetch {
		lines = append(lines, "These figures describe "+policiesAt(s.At)+".")
	}
	if unread := s.Origins - sites; unread > 0 {
		lines = append(lines, "Left out: "+plaintext.Count(unread, "site")+
			" with no readable rules; see robots_outcome in the sites table.")
	}
	return append(lines, "For any agent but the crawler that made the archive, these are hypothetical.")
}

func (s *Summary) noteLines() (lines []string) {
	lines = s.readingLines()
	if s.NoRobots() {
		lines = append(lines, "The inputs hold no robots.txt at all, so nothing could be judged.",
			"Supply it with --robots: an archive, an earlier result, or ORIGIN=FILE.")
	}
	lines = append(lines, s.CopyLines()...)
	if s.Duplicates > 0 {
		lines = append(lines, "Counted once: "+plaintext.Count(s.Duplicates, "record")+" that an earlier input holds too.")
	}
	if s.CrawlDelayBreaches > 0 {
		captures := plaintext.Count(s.CrawlDelayBreaches, "capture")
		lines = append(lines, "Crawl-delay: "+captures+" came sooner than the site asked.")
		if s.DelayIsWhatIf() {
			lines = append(lines, "That is a what-if too: the pause may not have been asked of their client.")
		}
	}
	if s.PolicyChangedOrigins > 0 {
		lines = append(lines, "Changes: "+plaintext.Count(s.PolicyChangedOrigins, "site")+
			" began or stopped blocking an agent; the report lists them.")
	}
	if s.AITrainingReservedOrigins != nil && *s.AITrainingReservedOrigins > 0 {
		lines = append(lines, fmt.Sprintf("AI training: %s of %s opted out.",
			number(*s.AITrainingReservedOrigins), plaintext.Count(s.Origins, "site")))
	}
	if s.AITrainingReserved != nil && *s.AITrainingReserved+*s.AITrainingGranted > 0 {
		lines = append(lines, fmt.Sprintf("AI training: reserved for %s, granted for %s.",
			plaintext.Count(*s.AITrainingReserved, "capture"), number(*s.AITrainingGranted)))
	}
	if !s.BodiesChecked {
		lines = append(lines, "--skim passed over page bodies, so their checksums were not checked.")
	}
	return lines
}

func (s *Summary) problemLines() (lines []string) {
	switch {
	case !s.Complete:
		lines = append(lines, fmt.Sprintf("INCOMPLETE: records were or may have been LOST in %s of %s in the input.",
			number(s.Lost), plaintext.Count(s.Problems, "problem")))
	case s.Problems > 0:
		lines = append(lines, plaintext.Count(s.Problems, "problem")+" in the input, with no record lost:")
	}
	if len(s.AlteredRecords) > 0 {
		lines = append(lines, "  the altered records above")
	}
	for _, description := range s.FirstProblems {
		if !slices.Contains(s.AlteredRecords, description) {
			lines = append(lines, "  "+description)
		}
	}
	if more := s.Problems - int64(len(s.FirstProblems)); more > 0 {
		lines = append(lines, fmt.Sprintf("  and %s more in the problems table", number(more)))
	}
	return lines
}

// nextLines tells the user where the results are, and suggests a command to run next.
func (s *Summary) nextLines() []string {
	lines := []string{
		"Report:  " + pathIn(s.Out, "report.html"),
		"Tables:  " + pathIn(s.Out, "urls") + ", sites, robots, rules, problems and others",
	}
	if s.Disallowed > 0 {
		command := plaintext.Command("explain", plaintext.PathArgument(s.Out), cmp.Or(s.ExampleURL, "URL"))
		lines = append(lines, "Try:     "+command)
	}
	return lines
}

// columns formats rows as a table. layout has a letter for each column: 'l' aligns it left, and 'r' right.
func columns(layout string, rows [][]string) []string {
	const maxWidth = 200 // A longer cell sticks out, and pads no other.
	lines := make([]string, len(rows))
	for column, side := range layout {
		width := 0
		for _, row := range rows {
			width = max(width, min(len(row[column]), maxWidth))
		}
		if side == 'l' {
			width = -width
		}
		for i, row := range rows {
			lines[i] += fmt.Sprintf("  %*s", width, row[column])
		}
	}
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return lines
}
