package work

import (
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

// NewSiblingWriter returns a writer of the siblings stream, or nil if the plan has no use for it.
func (j *Job) NewSiblingWriter(to *spill.Sorter) *record.SiblingWriter {
	if !j.Plan.GroupsBySite() && j.Plan.Options.Match == "" {
		return nil
	}
	return &record.SiblingWriter{BySite: j.Plan.GroupsBySite(), Add: to.Add}
}
