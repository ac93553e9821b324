package render

import (
	"maps"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/report"
)

// summaryChoices is how many different choices of columns the summary shows. The manifest has that of every input.
const summaryChoices = 3

// A Reading says how an audit's tables and logs were read.
type Reading struct {
	// NoRequest counts the lines of logs that record no request for a URL.
	NoRequest int64 `json:"no_request"`
	// Columns holds the first few different choices of columns.
	Columns []map[string]string `json:"columns"`
}

func readingOf(inputs []report.Input) Reading {
	r := Reading{Columns: []map[string]string{}}
	for _, in := range inputs {
		r.NoRequest += in.NoRequest
		isSame := func(known map[string]string) bool { return maps.Equal(known, in.Columns) }
		if len(in.Columns) > 0 && len(r.Columns) < summaryChoices && !slices.ContainsFunc(r.Columns, isSame) {
			r.Columns = append(r.Columns, in.Columns)
		}
	}
	return r
}

func (r Reading) readingLines() (lines []string) {
	for _, choice := range r.Columns {
		var pairs []string
		for _, role := range slices.Sorted(maps.Keys(choice)) {
			if choice[role] == role {
				pairs = append(pairs, role)
			} else {
				pairs = append(pairs, choice[role]+" as "+role)
			}
		}
		lines = append(lines, "Columns read: "+strings.Join(pairs, ", ")+".")
	}
	if r.NoRequest > 0 {
		lines = append(lines, "Left out: "+plaintext.Count(r.NoRequest, "line")+
			" with no request for a URL, such as a timeout. Nothing was lost.")
	}
	return lines
}
