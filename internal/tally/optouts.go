package tally

import (
	"cmp"
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/report"
)

// PageRules are the rules of robots meta tags and X-Robots-Tag headers that the report counts.
var PageRules = []string{"noarchive", "nofollow", "noindex", "none", "noai"}

// OptOuts count what --signals found.
type OptOuts struct {
	// Reserved and Granted count captures by ai_training.
	Reserved int64
	Granted  int64
	// A site counts as reserved if its home page or any captured page is, and else as granted if one is.
	ReservedSites int64
	GrantedSites  int64

	PagesByRule Counts
	Marked      Ranking[MarkedSite]
}

// A MarkedSite is an origin whose pages carry some of the PageRules.
type MarkedSite struct {
	Origin      string
	Marked      int64
	Pages       int64
	PagesByRule Counts
}

// Compare ranks first the sites with most such pages.
func (a MarkedSite) Compare(b MarkedSite) int {
	return cmp.Or(cmp.Compare(b.Marked, a.Marked), cmp.Compare(a.Origin, b.Origin))
}

// originOptOuts are the statements of the current origin.
type originOptOuts struct {
	isReserved, isGranted bool
	marked                int64
	pagesByRule           Counts
}

func (o *originOptOuts) note(preference analyze.Preference) {
	o.isReserved = o.isReserved || preference == analyze.Reserved
	o.isGranted = o.isGranted || preference == analyze.Granted
}

// notePage counts each rule once for a page, even if both a header and a tag have it.
func (o *originOptOuts) notePage(url *report.URL, statements []analyze.Statement) {
	o.note(analyze.Preference(url.AITraining))
	if len(statements) == 0 {
		return
	}
	isMarked := false
	for _, rule := range PageRules {
		if slices.ContainsFunc(statements, func(s analyze.Statement) bool { return s.Tells(url.Agent, rule) }) {
			o.pagesByRule.Add(rule, 1)
			isMarked = true
		}
	}
	if isMarked {
		o.marked++
	}
}

func (t *OptOuts) addCapture(url *report.URL) {
	switch analyze.Preference(url.AITraining) {
	case analyze.Reserved:
		t.Reserved++
	case analyze.Granted:
		t.Granted++
	}
}

func (t *OptOuts) addOrigin(o *currentOrigin) {
	switch {
	case o.optOuts.isReserved:
		t.ReservedSites++
	case o.optOuts.isGranted:
		t.GrantedSites++
	}
	if o.optOuts.marked > 0 {
		t.PagesByRule.Merge(o.optOuts.pagesByRule)
		t.Marked.Add(MarkedSite{o.name, o.optOuts.marked, o.pages, o.optOuts.pagesByRule})
	}
}

func (t *OptOuts) merge(other *OptOuts) {
	t.Reserved += other.Reserved
	t.Granted += other.Granted
	t.ReservedSites += other.ReservedSites
	t.GrantedSites += other.GrantedSites
	t.PagesByRule.Merge(other.PagesByRule)
	t.Marked.Merge(other.Marked)
}
