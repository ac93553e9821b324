package scan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// A Selection tells whether --sites and --crawler have left anything.
type Selection struct {
	HasListedSite bool
	HasCapture    bool // of a known client
	// LeftOut counts the requests of the first crawlers that --crawler has left out.
	LeftOut map[string]int64 `json:",omitempty"`
}

// maxLeftOut bounds Selection.LeftOut, which serves only a message.
const maxLeftOut = 1000

func (s *Selection) leaveOut(crawler string, requests int64) {
	if s.LeftOut == nil {
		s.LeftOut = map[string]int64{}
	}
	if crawler != "" && (len(s.LeftOut) < maxLeftOut || s.LeftOut[crawler] > 0) {
		s.LeftOut[crawler] += requests
	}
}

func (s *Selection) add(other *Selection) {
	s.HasListedSite, s.HasCapture = s.HasListedSite || other.HasListedSite, s.HasCapture || other.HasCapture
	for crawler, requests := range other.LeftOut {
		s.leaveOut(crawler, requests)
	}
}

// CheckSelection refuses a --crawler or a --sites that leaves nothing, since an empty audit would pass for a clean one.
func (r *Result) CheckSelection(p *plan.Plan) error {
	isNamed := r.NamedClient(p) != "" && len(r.Sorted[Unclaimed]) > 0
	if len(p.Crawlers) > 0 && !r.Selection.HasCapture && !isNamed {
		return work.Refuse(fmt.Errorf("--crawler %s leaves no capture; %s",
			strings.Join(p.Options.Crawler, ","), r.Selection.describeLeftOut()))
	}
	mayHaveBeenLost := slices.ContainsFunc(r.Inputs, func(in InputCounts) bool { return in.Lost })
	if list := p.SiteList(); list != nil && !r.Selection.HasListedSite && !mayHaveBeenLost {
		return work.Refuse(fmt.Errorf("--sites: no site of %s is in the inputs or sources; "+
			"a listed example.com covers that host with and without www., and no other subdomain", list.Name))
	}
	return nil
}

func (s *Selection) describeLeftOut() string {
	const mostNamed = 20
	names := slices.SortedFunc(maps.Keys(s.LeftOut), func(a, b string) int {
		return cmp.Or(cmp.Compare(s.LeftOut[b], s.LeftOut[a]), cmp.Compare(a, b))
	})
	if len(names) == 0 {
		return "no request of the inputs names a crawler; --agent NAME shows what its rules say of them all"
	}
	for i, name := range names {
		names[i] = fmt.Sprintf("%.60s (%s)", name, plaintext.Count(s.LeftOut[name], "request"))
	}
	if len(names) > mostNamed {
		names = append(names[:mostNamed], "and others")
	}
	return "the crawlers are " + strings.Join(names, ", ")
}
