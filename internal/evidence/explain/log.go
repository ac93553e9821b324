package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/report"
)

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
