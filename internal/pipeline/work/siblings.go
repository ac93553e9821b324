package work

import (
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// NewSiblingWriter returns a writer of the siblings stream, or nil if the plan has no use for it.
func (j *Job) NewSiblingWriter(to *spill.Sorter) *record.SiblingWriter {
	if !j.Plan.GroupsBySite() && j.Plan.Options.Match == "" {
		return nil
	}
	return &record.SiblingWriter{BySite: j.Plan.GroupsBySite(), Add: to.Add}
}

// LendTDMRep copies the record of an origin's tdmrep.json into the robots stream of each origin that --match lets
// it speak for. Few sites have the file, so that costs less than a place in the siblings stream would.
func (j *Job) LendTDMRep(robots *spill.Sorter, origin weburl.Origin, order uint64, exchange []byte) error {
	for _, sibling := range plan.SiblingsOf(origin, j.Plan.Options.Match) {
		if err := robots.Add(sibling.AppendKey(nil), order, exchange); err != nil {
			return err
		}
	}
	return nil
}
