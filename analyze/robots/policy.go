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
// of rules that all cancel out, may get PolicySome.
func (g *Group) Policy() Policy {
	g.policyOnce.Do(func() { g.policy = g.findPolicy() })
	return g.policy
}

// anyText stands for any text in a sample path. No pattern holds it, as it starts
// a comment, so a pattern can only match it with a star, and then it matches
// whatever else could be there. One sample thus speaks for all the URLs of a rule:
// the rule wins somewhere only if no stronger opposite rule matches its sample.
const anyText = "#"

func (g *Group) findPolicy() Policy {
	// What holds for a path that no rule singles out holds for all, unless an
	// opposite rule wins somewhere.
	usual := g.allows("/" + anyText)
	tries := g.sampleLimit()
	for _, set := range g.sets {
		if usual && set.disallows == 0 || !usual && set.allows == 0 {
			continue
		}
		for i := range set.rules {
			if r := &set.rules[i]; r.allow != usual {
				if tries--; tries < 0 || g.prevails(r) {
					return PolicySome
				}
			}
		}
	}
	if usual {
		return PolicyNone
	}
	return PolicyAll
}

// prevails reports whether some URL that r matches gets r's verdict.
func (g *Group) prevails(r *rule) bool {
	gets := func(path string) bool { return !g.exempts(path) && g.allows(path) == r.allow }
	sample := strings.ReplaceAll(r.glob, "*", anyText)
	if !r.anchored {
		sample += anyText
	}
	if sample[0] == '/' {
		return gets(sample)
	}
	// A leading star covers the slash that starts every path, or covers nothing.
	bare := strings.TrimLeft(sample, anyText)
	return gets("/"+sample) || strings.HasPrefix(bare, "/") && gets(bare)
}

func (g *Group) allows(path string) bool {
	r := g.decidingRule(path)
	return r == nil || r.allow
}

// sampleLimit bounds the work of finding the policy of every agent in a file. It
// depends only on the file, so that the answer is the same in every run.
func (g *Group) sampleLimit() int {
	const (
		budget     = 1 << 26 // rules tried, for the whole file
		lookupCost = 32      // of an index, in rules tried
		minSamples = 16
	)
	cost, sharers := 1, 1
	for _, set := range g.sets {
		cost += lookupCost + int(set.wild)
	}
	if len(g.sections) > 1 {
		sharers = len(g.file.agents.lines) // each may merge these rules with others
	}
	return max(budget/cost/sharers, minSamples)
}
