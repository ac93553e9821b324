package render

import (
	"regexp"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// quoted matches text in quotes as %q writes it, or what an excerpt has left of it.
var quoted = regexp.MustCompile(`"(\\.|[^"\\])*("|\\?…?$)`)

// WithShortNames returns a copy of the manifest that names local files below the inputs' common folder.
func WithShortNames(m *report.Manifest) *report.Manifest {
	names, shown := m.LocalNames(), *m
	shown.Options, shown.Inputs = names.Options(m.Options), slices.Clone(m.Inputs)
	for i := range shown.Inputs {
		shown.Inputs[i].Name = names.Of(m.Inputs[i].Name)
	}
	return &shown
}

// forStrangers returns copies without what a page must not show: the folders above the
// inputs, and what problems quote from a server's log, which may be a visitor's request.
func forStrangers(m *report.Manifest, t *tally.Audit) (*report.Manifest, *tally.Audit) {
	names, shown := m.LocalNames(), *t
	for _, list := range []*[]tally.Problem{&shown.Problems.Top, &shown.Problems.Altered.Top} {
		*list = slices.Clone(*list)
		for i := range *list {
			p := &(*list)[i]
			if t.InServerLog > 0 {
				p.Detail = quoted.ReplaceAllString(p.Detail, `"…"`)
			}
			p.File, p.Detail = names.Of(p.File), names.In(strings.ReplaceAll(p.Detail, p.File, names.Of(p.File)))
		}
	}
	return WithShortNames(m), &shown
}
