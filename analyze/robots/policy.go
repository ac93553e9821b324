package robots

import "strings"

// A Policy says how much of a site a group's rules forbid.
type Policy string

const (
	PolicyNone Policy = "none" // no rule can disallow a URL
	PolicySome Policy = "some"
	PolicyAll  Policy = "all" // every URL is disallowed, but for an exempt /robots.txt
)

// Policy returns how much the rules forbid, going by their effect: "Disallow: /*"
// forbids all, and with "Allow: /*" beside it, none.
//
// The answer is exact, except that a file built to make it costly, with thousands
// of rules that all cancel out, may get PolicySome. In [CrawlerDialects] it may
// also miss an odd URL that only a flaw of the parser treats differently.
func (g *Group) Policy() Policy {
	if g.base != nil {
		return g.base.Policy()
	}
	g.policyOnce.Do(func() { g.policy = g.findPolicy() })
	return g.policy
}

// AllowsByDefault reports whether the rules allow a path that only a catch-all such as "Disallow: /" matches.
// With PolicySome, it tells a list of forbidden paths from a list of exceptions.
func (g *Group) AllowsByDefault() bool { return g.allows("/" + anyText) }

// anyText stands for arbitrary text in a sample path. No pattern contains "#", because it starts a
// comment. So only a star can match it, and that star would match any other text too.
const anyText = "#"

// lastPath sorts after every pattern that is text.
const lastPath = "/\xff"

// findPolicy decides from a few sample paths whether all URLs get the same verdict.
//
// It first judges "/#", a path that only catch-all rules such as "/" and "/*" match. Call that
// verdict the default. Another URL can get the opposite verdict only from a rule of the opposite
// kind, so the policy is "some" exactly if one of those rules wins for some URL. If none does, the
// default holds for the whole site.
func (g *Group) findPolicy() Policy {
	allowedByDefault := g.AllowsByDefault()
	if g.nearest != nil && g.allows(lastPath) != allowedByDefault {
		return PolicySome // Another rule hides the catch-all from the paths that sort after it.
	}
	samplesLeft := g.sampleLimit()
	for _, set := range g.sets {
		if allowedByDefault && set.disallows == 0 || !allowedByDefault && set.allows == 0 {
			continue
		}
		for i := range set.rules {
			r := &set.rules[i]
			if r.allow == allowedByDefault {
				continue
			}
			if samplesLeft == 0 || g.winsSomewhere(r) {
				return PolicySome
			}
			samplesLeft--
		}
	}
	if allowedByDefault {
		return PolicyNone
	}
	return PolicyAll
}

// winsSomewhere reports whether some URL that r matches gets r's verdict.
//
// It tests the most general path that r matches: the pattern with anyText for each star, and for
// the open end. "/a*b" gives "/a#b#". A rule that matches this sample matches every path that r
// does. So if a stronger opposite rule takes the sample, it overrides r everywhere. If none does,
// the sample itself is a path with r's verdict.
func (g *Group) winsSomewhere(r *rule) bool {
	getsVerdict := func(path string) bool { return !g.exempts(path) && g.allows(path) == r.allow }
	sample := r.prefix() + strings.ReplaceAll(r.glob[r.prefixLen:], "*", anyText)
	if !r.anchored {
		sample += anyText
	}
	if sample[0] == '/' {
		return getsVerdict(sample)
	}
	// The pattern starts with a star. That star either matches the slash that starts every path, or
	// matches nothing and leaves the slash to the text after it.
	bare := strings.TrimLeft(sample, anyText)
	return getsVerdict("/"+sample) || strings.HasPrefix(bare, "/") && getsVerdict(bare)
}

func (g *Group) allows(path string) bool {
	r := g.decidingRule(path)
	return r == nil || r.allow
}

// sampleLimit returns how many rules findPolicy may test. One sample costs an index lookup in each
// rule set, and at worst a match against every wildcard rule. The limit divides a fixed budget by
// that cost. It depends only on the file, so the answer is the same in every run.
func (g *Group) sampleLimit() int {
	const (
		budget     = 1 << 26 // rules tried, for the whole file
		lookupCost = 32      // the cost of an index lookup, in rules tried
		minSamples = 16
	)
	cost, groups := 1, 1
	for _, set := range g.sets {
		cost += lookupCost + int(set.wildcards)
	}
	if len(g.sections) > 1 {
		groups = len(g.file.agents.lines) // Each agent may merge these rules into a group of its own.
	}
	return max(budget/cost/groups, minSamples)
}
