package render

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/tally"
)

// A filterText is a filter's summary as it is being written for a person.
type filterText struct {
	*FilterSummary
	plaintext.Lines
}

// WriteText writes the summary for a person.
func (s *FilterSummary) WriteText(w io.Writer) error {
	t := &filterText{FilterSummary: s}
	t.Addf("Removed %s of %s (%s, --at %s, --match %s)",
		number(s.Removed), plaintext.Count(s.Rows, "row"), s.Dialect, s.At, s.Match)
	for _, g := range grounds {
		t.amount(s.RemovedBy[g.key], withFlag(g.words, g.toKeep, "keeps"))
	}
	t.Addf("Kept %s", number(s.Kept))
	for _, g := range slices.Backward(grounds) {
		t.amount(s.KeptBy[g.key], withFlag(g.words, g.toRemove, "removes"))
	}
	t.writeRemoved()
	t.writeUnknown()
	t.Addf("")
	t.writeNotes()
	return t.Print(w)
}

func withFlag(words, flag, verb string) string {
	if flag == "" {
		return words
	}
	return fmt.Sprintf("%s (%s %s them)", words, flag, verb)
}

func (t *filterText) amount(a tally.Amount, label string) {
	switch {
	case a.Rows == 0:
	case t.WeightColumn == "":
		t.Addf("  %12s  %s", number(a.Rows), label)
	default:
		t.Addf("  %12s  %14s %s  %s", number(a.Rows), weightText(a.Weight), t.WeightColumn, label)
	}
}

func (t *filterText) writeRemoved() {
	if t.Removed == 0 {
		return
	}
	t.Addf("")
	if slices.ContainsFunc(t.Agents, func(agent string) bool { return t.RemovedByAgent[agent].Rows > 0 }) {
		t.Addf("Removed, by agent:")
	}
	for _, agent := range t.Agents {
		t.amount(t.RemovedByAgent[agent], agent)
	}
	t.Addf("Removed, by domain (all are in %s):", DomainsFile)
	for _, d := range t.TopDomains {
		t.amount(d.Amount, domainName(d))
	}
}

func domainName(d tally.Domain) string { return cmp.Or(d.Domain, "(no usable URL)") }

func (t *filterText) writeUnknown() {
	if len(t.UnknownReasons) == 0 {
		return
	}
	t.Addf("")
	t.Addf("Why unknown (the hosts are in %s):", UnknownHostsFile)
	for _, reason := range t.UnknownReasons.LargestFirst() {
		t.Addf("  %12s  %s: %s", number(reason.N), reason.Code, explainCause(reason.Code).Meaning)
	}
	if t.OriginsToFetch > 0 {
		t.Addf("%s no rules. Fetch them, and add --robots robots.warc.gz to the filter:",
			counted(t.OriginsToFetch, "origin has", "origins have"))
		t.Addf("  %s", fetchCommand(pathIn(t.Out, ToFetchFile)))
	}
}

// fetchCommand returns the command that saves the robots.txt files of a list in robots.warc.gz.
func fetchCommand(list string) string {
	return "wget -i " + plaintext.ShellWord(plaintext.PathArgument(list)) +
		" --warc-file=robots -O /dev/null -q -T 20 -t 2"
}

func (t *filterText) writeNotes() {
	notes := slices.Concat([]string{t.RuleDates()}, t.ColumnLines(), t.CopyLines())
	if t.KeptReserved > 0 {
		notes = append(notes, fmt.Sprintf(
			"Kept %s that a statement reserves from AI training; --drop-reserved removes those.",
			plaintext.Count(t.KeptReserved, "row")))
	}
	if t.Problems > 0 {
		notes = append(notes, plaintext.Count(t.Problems, "problem")+" in the input: see the problems table.")
	}
	if !t.Complete {
		notes = append(notes, "INCOMPLETE: records were or may have been lost.")
	}
	for _, note := range notes {
		if note != "" {
			t.Addf("%s", note)
		}
	}
	var folders []string
	for _, folder := range t.Write {
		folders = append(folders, pathIn(t.Out, folder))
	}
	t.Addf("Rows:    %s", strings.Join(folders, ", "))
	t.Addf("Report:  %s", pathIn(t.Out, "report.html"))
}

func weightText(weight float64) string {
	if weight == math.Trunc(weight) && math.Abs(weight) < 1<<53 {
		return number(int64(weight))
	}
	return strconv.FormatFloat(weight, 'g', 8, 64)
}
