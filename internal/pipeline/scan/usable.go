package scan

import (
	"fmt"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// CopyCounts say what the bodies of a table or a folder turned out to be.
type CopyCounts struct {
	// MayBeUsable counts the usable ones, and those that --sites left unread. Unusable counts the others.
	MayBeUsable, Unusable int64
	// Damaged counts those that are neither usable nor HTML, in any input.
	Damaged int64
}

func (c *CopyCounts) add(other CopyCounts) {
	c.MayBeUsable += other.MayBeUsable
	c.Unusable += other.Unusable
	c.Damaged += other.Damaged
}

func (s *scanner) countCopy(f *record.Fetch) {
	s.countDamage(f)
	switch {
	case !f.HasBody || s.input.Kind == plan.KindCopies:
	case robots.IsUsable(f.Body):
		s.counts.Copies.MayBeUsable++
	default:
		s.counts.Copies.Unusable++
	}
}

func (s *scanner) countDamage(f *record.Fetch) {
	if f.Fault == analyze.FaultNotRobots {
		s.counts.Copies.Damaged++
	}
}

// checkUsable fails for a damaged ORIGIN=FILE, and for a source that has bodies and no usable one. That holds
// something else, such as the pages of a corpus or counts of rules, and an audit by it would be wrong or empty.
func checkUsable(p *plan.Plan, inputs []InputCounts) error {
	bySource := make([]CopyCounts, len(p.Options.Robots))
	for _, in := range inputs {
		input := &p.Inputs[in.Input]
		if input.Role != plan.RoleRobots || input.Source >= len(bySource) { // No word leads to a bundle's copies.
			continue
		}
		if input.Kind == plan.KindCopies && in.Copies.Damaged > 0 {
			return work.Refuse(fmt.Errorf("%s is no robots.txt: no line has a field such as User-agent", input.Name))
		}
		bySource[input.Source].add(in.Copies)
	}
	for source, counts := range bySource {
		if counts.Unusable > 0 && counts.MayBeUsable == 0 {
			const format = `%s holds no robots.txt: it has %s, and none has a line such as "User-agent: *"; ` +
				"each must be one whole file, as text, and --body-column names their column in a table"
			return work.Refuse(fmt.Errorf(format, p.Options.Robots[source], plaintext.Count(counts.Unusable, "text")))
		}
	}
	return nil
}
