package overview

import (
	"html/template"
	"io"

	"github.com/robotsaudit/robotsaudit/report"
)

// WriteHTML writes report.html.
func WriteHTML(w io.Writer, m *report.Manifest, t *Tally) error {
	return template.Must(template.New("").Parse("<!doctype html><p>{{.Disallowed}} of {{.Captures}} captures were disallowed.")).Execute(w, Summarize(m, t))
}
