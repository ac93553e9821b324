package plan

import (
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// The values of --match. A plan stores MatchOrigin as "".
const (
	MatchOrigin = "origin"
	MatchHost   = "host"
	MatchSite   = "site"
)

// SitesOfInputs is the --sites that limits a run to the sites that have captures.
const SitesOfInputs = "@inputs"

// SiblingsOf returns the origins whose rules may judge an origin's URLs under a --match, in order.
func SiblingsOf(origin weburl.Origin, match string) []weburl.Origin {
	switch siblings := origin.Siblings(); match {
	case MatchSite:
		return siblings
	case MatchHost:
		return siblings[:min(len(siblings), 1)]
	}
	return nil
}

// HomeOf returns the origin under which a row of a corpus is judged. A final dot names the same host to DNS, and
// crawlers drop it, so under --match site it is no reason to miss the site's rules.
func HomeOf(origin weburl.Origin, match string) weburl.Origin {
	if match == MatchSite {
		origin.Host = strings.TrimSuffix(origin.Host, ".")
	}
	return origin
}

func normalizeMatch(o *report.Options) error {
	if o.Match == "" || o.Match == MatchOrigin {
		o.Match = ""
		return nil
	}
	return OneOf("--match", o.Match, MatchOrigin, MatchHost, MatchSite)
}

// GroupsBySite reports whether the plan needs the fetches of each site's origins together, as a trend does.
func (p *Plan) GroupsBySite() bool { return p.Needs.BySite }

// NeedsCaptures reports whether the sites with no captures are left out.
func (p *Plan) NeedsCaptures() bool {
	return p.Needs.EveryRow || p.Options.Sites == SitesOfInputs || len(p.Options.Crawler) > 0
}

// deferImports marks the parts of earlier audits that are to be read after the scan, and only for
// the sites that have captures. That is so where no other site's fetches appear in the output.
func (p *Plan) deferImports() {
	if !p.NeedsCaptures() {
		return
	}
	for i := range p.Inputs {
		if in := &p.Inputs[i]; in.Kind == KindEarlier {
			in.Kind = KindDeferred
			p.Imports = append(p.Imports, i)
		}
	}
}

// NeedsHosts reports whether the scan must note which hosts have captures.
func (p *Plan) NeedsHosts() bool {
	return len(p.Imports) > 0 || (p.NeedsCaptures() && p.Options.Match != "")
}
