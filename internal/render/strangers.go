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
	manifest := *m
	manifest.Options, manifest.Inputs = names.Options(m.Options), slices.Clone(m.Inputs)
	for i := range manifest.Inputs {
		manifest.Inputs[i].Name = names.Of(m.Inputs[i].Name)
	}
	return &manifest, &shown
}
