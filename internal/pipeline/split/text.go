package split

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/render"
)

// WriteText writes the summary for a person.
func (s *Summary) WriteText(w io.Writer) error {
	var b strings.Builder
	line := func(a Amount, label string) {
		if a.Rows == 0 {
			return
		}
		fmt.Fprintf(&b, "  %12s", plaintext.Number(a.Rows))
		if s.WeightColumn != "" {
			fmt.Fprintf(&b, "  %14s %s", formatWeight(a.Weight), plaintext.Terminal(s.WeightColumn))
		}
		fmt.Fprintf(&b, "  %s\n", plaintext.Terminal(label))
	}
	fmt.Fprintf(&b, "Removed %s of %s (%s, --at %s, --match %s)\n",
		plaintext.Number(s.Removed), plaintext.Count(s.Rows, "row"), s.Dialect, s.At, cmp.Or(s.Match, plan.MatchOrigin))
	for ground := len(grounds) - 1; ground >= 0; ground-- {
		line(s.RemovedBy[grounds[ground].key], grounds[ground].removed)
	}
	fmt.Fprintf(&b, "Kept %s\n", plaintext.Number(s.Kept))
	for _, names := range grounds {
		line(s.KeptBy[names.key], names.kept)
	}
	if s.Removed > 0 {
		b.WriteString("\nRemoved, by agent:\n")
		for _, agent := range s.Agents {
			line(s.RemovedByAgent[agent], agent)
		}
		fmt.Fprintf(&b, "Removed, by domain (all are in %s):\n", domainsFile)
		for _, d := range s.TopDomains {
			line(d.Amount, cmp.Or(d.Domain, "(no usable URL)"))
		}
	}
	s.writeUnknown(&b)
	s.writeCautions(&b)
	folders := slices.Clone(s.Write)
	if len(folders) == 0 { // The summary is of a release that had no --write.
		folders = slices.Clone(DefaultOutputs)
	}
	for i, folder := range folders {
		folders[i] = plaintext.Terminal(strings.TrimSuffix(s.Out, "/")) + "/" + folder
	}
	list := folders[len(folders)-1]
	if others := folders[:len(folders)-1]; len(others) > 0 {
		list = strings.Join(others, ", ") + " and " + list
	}
	fmt.Fprintf(&b, "\nThe rows are in %s.\n", list)
	_, err := io.WriteString(w, b.String())
	return err
}

// writeUnknown says why rows have no verdict.
func (s *Summary) writeUnknown(b *strings.Builder) {
	if len(s.UnknownReasons) > 0 {
		fmt.Fprintf(b, "\nWhy unknown (the hosts are in %s):\n", unknownHostsFile)
	}
	mostFirst := func(x, y string) int {
		return cmp.Or(cmp.Compare(s.UnknownReasons[y], s.UnknownReasons[x]), cmp.Compare(x, y))
	}
	for _, reason := range slices.SortedFunc(maps.Keys(s.UnknownReasons), mostFirst) {
		fmt.Fprintf(b, "  %12s  %s: %s\n", plaintext.Number(s.UnknownReasons[reason]), reason,
			render.ReasonMeaning(reason))
	}
}

func (s *Summary) writeCautions(b *strings.Builder) {
	for _, line := range s.CopyLines() {
		b.WriteString(line + "\n")
	}
	if s.Problems > 0 {
		fmt.Fprintf(b, "\n%s in the input: see the problems table.\n", plaintext.Count(s.Problems, "problem"))
	}
	if !s.Complete {
		b.WriteString("INCOMPLETE: records were or may have been lost.\n")
	}
}

func formatWeight(weight float64) string {
	if weight == math.Trunc(weight) && math.Abs(weight) < 1<<53 {
		return plaintext.Number(int64(weight))
	}
	return strconv.FormatFloat(weight, 'g', 8, 64)
}
