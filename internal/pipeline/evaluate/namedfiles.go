package evaluate

import (
	"maps"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
)

// NamedFiles has a key for each origin that was given as ORIGIN=FILE or ORIGIN@TIME=FILE. Its value says whether
// a URL was judged by that origin's files. One that judges none mostly has the wrong scheme or host.
type NamedFiles map[string]bool

// NamedFilesOf returns those of a plan that has URLs to judge.
func NamedFilesOf(p *plan.Plan) NamedFiles {
	named, hasURLs := NamedFiles{}, false
	for i := range p.Inputs {
		hasURLs = hasURLs || p.Inputs[i].Role == plan.RoleAudit
		for _, file := range p.Inputs[i].Copies {
			if file.IsNamed() {
				named[file.Origin.String()] = false
			}
		}
	}
	if !hasURLs {
		return nil
	}
	return named
}

// note marks the origin that the last capture was judged by.
func (n NamedFiles) note(o *origin) {
	if len(n) == 0 {
		return
	}
	name := o.robotsOrigin(o.agents.audited)
	if isUsed, isNamed := n[name]; isNamed && !isUsed {
		n[name] = true
	}
}

// Merge adds what another task found.
func (n NamedFiles) Merge(other NamedFiles) {
	for origin, isUsed := range other {
		n[origin] = n[origin] || isUsed
	}
}

// Unused returns the origins whose files judged no URL, in order.
func (n NamedFiles) Unused() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(n)), func(origin string) bool { return n[origin] })
}
