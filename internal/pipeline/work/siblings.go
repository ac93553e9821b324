package work

import (
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

// NewSiblingWriter returns a writer of the siblings stream, or nil if the plan has no use for it.
func (j *Job) NewSiblingWriter(to *spill.Sorter) *record.SiblingWriter {
	if j.Plan.GroupsBySite() {
		return &record.SiblingWriter{BySite: true, Whole: true, Add: to.Add}
	}
	if !j.Plan.NeedsSiblings() {
		return nil
	}
	return &record.SiblingWriter{Whole: j.Plan.Options.Match != "", Add: to.Add}
}
