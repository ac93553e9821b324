package explain

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/report"
)

// maxLoggedShown is how many of a client's requests for robots.txt the text shows. JSON has them all.
const maxLoggedShown = 50

// addLogLines reads each log once, for the lines of the explained rows. One that is not at hand gives none.
func (x *explainer) addLogLines(rows []judgedRow) error {
	byLog := map[string][]history.LineQuery{}
	for i, row := range rows {
		if history.IsLogLine(row.URL) {
			byLog[row.File] = append(byLog[row.File], history.QueryFor(i, row.URL))
		}
	}
	for name, queries := range byLog {
		slices.SortStableFunc(queries, func(a, b history.LineQuery) int {
			return cmp.Compare(a.RecordNumber, b.RecordNumber)
		})
		_, err := x.tables.FindLines(x.tables.ctx, x.archives, name, slices.Values(queries),
			func(i int, line history.WrittenLine) error {
				x.Captures[i].LogLine = &line
				return nil
			})
		if err != nil {
			return err
		}
	}
	return nil
}

// loggedRequests returns the requests for robots.txt that a log shows the capture's client to have made, at any
// address. Those of an unknown client may be anyone's.
func (f evidenceFinder) loggedRequests() (requests []Fetch) {
	for _, row := range f.All {
		own, other := f.capture.Client, row.Client()
		if isLogged(row) && (own == "" || other == "" || strings.EqualFold(string(own), string(other))) {
			requests = append(requests, f.fetch(row))
		}
	}
	return requests
}

func isLogged(row *report.Fetch) bool { return row.FetchKind == string(analyze.FetchLogged) }

func (p page) logLine(c *Capture) {
	if c.LogLine == nil {
		return
	}
	p.line("    line %d, with these fields as written:", c.LogLine.Number)
	for _, name := range slices.Sorted(maps.Keys(c.LogLine.Fields)) {
		p.line("      %s: %s", name, history.Clip(c.LogLine.Fields[name]))
	}
}

// loggedRequests lists those of the capture's client, or the ones nearest in time if they are many.
func (p page) loggedRequests(c *Capture) {
	all := slices.DeleteFunc(slices.Clone(c.Fetches), func(f Fetch) bool { return !isLogged(f.row) })
	if len(all) == 0 {
		if c.InputKind == Text(analyze.InputServerLog) {
			p.section("The log has no request for robots.txt by %s.", c.name())
		}
		return
	}
	next := sort.Search(len(all), func(i int) bool { return all[i].FetchTime.After(c.FetchTime.Time) })
	first := max(0, min(next-maxLoggedShown/2, len(all)-maxLoggedShown))
	shown := all[first:min(len(all), first+maxLoggedShown)]
	p.section("Requests for robots.txt by %s in the log (%s in all):", c.name(), plaintext.Number(len(all)))
	for _, f := range shown {
		text := f.result()
		if f.ClientIP != "" {
			text += ", from " + string(f.ClientIP)
		}
		if f.Reason != string(analyze.OutcomeLogged) {
			text += ": " + f.short()
		}
		p.line("    %s %s  %s", mark(c.Robots != nil && c.Robots.row == f.row), f.FetchTime, text)
	}
	if len(shown) < len(all) {
		p.line("      ... %s more, earlier or later; --json has them all", plaintext.Number(len(all)-len(shown)))
	}
}
