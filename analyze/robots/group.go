package robots

import (
	"slices"
	"strings"
	"sync"
	"time"
)

// A Group is all that one agent obeys: the file's groups for it, merged. It is
// safe for concurrent use.
type Group struct {
	file     *File
	sections []int32       // indexes into file.sections
	sets     []*ruleSet    // the rules of those sections
	firstSet [1]*ruleSet   // saves allocating sets in most groups
	delay    time.Duration // their shortest Crawl-delay, or noDelay
	nearest  *nearestRules // holds their plain rules instead, if the dialect is nearestOnly

	lists []int32 // the lists of agents whose signals apply; see File.signals
	base  *Group  // if not nil, a group that differs from this one only in its lists

	policyOnce sync.Once
	policy     Policy
}

// A Match is the answer for one URL.
type Match struct {
	Allowed bool
	Line    int    // the deciding rule's line, from 1; 0 when no rule decides
	Rule    string // as in "Disallow: /private"; empty when no rule decides
}

// A Rule is an Allow or Disallow line.
type Rule struct {
	Line    int
	Allow   bool
	Pattern string // as written
}

// mergeLimit decides whether a section's rules are copied into the groups that obey it, or shared
// by them. One merged set is quicker to search than many small ones. But copying without a limit
// would take memory in proportion to agents times rules, so a section is copied only if that
// product is at most mergeLimit.
const mergeLimit = 16

// merge makes an empty group that of some sections, and returns it.
func (g *Group) merge(f *File, sections []int32) *Group {
	g.file, g.sections, g.lists, g.delay = f, sections, sections, noDelay
	g.sets = g.firstSet[:0]
	var small []*ruleSet
	for _, i := range sections {
		s := f.sections[i]
		g.delay = shorterDelay(g.delay, s.delay)
		switch {
		case len(s.rules) == 0:
		case len(sections) == 1 || len(s.rules)*int(s.agents) > mergeLimit:
			g.sets = append(g.sets, &s.ruleSet)
		default:
			small = append(small, &s.ruleSet)
		}
	}
	if len(small) > 0 {
		// The merged set goes first, because a strong rule found there shortens the search of the
		// rest.
		g.sets = slices.Insert(g.sets, 0, mergeRuleSets(small))
	}
	if f.dialect.nearestOnly {
		g.nearest = newNearestRules(g.sets)
	}
	return g
}

// withSignalsOf returns a group with the rules of g, and the signals of these lists of agents.
func (g *Group) withSignalsOf(lists []int32) *Group {
	return &Group{
		file: g.file, sections: g.sections, sets: g.sets, nearest: g.nearest, delay: g.delay,
		lists: lists, base: g,
	}
}

// Match judges a URL's path and query, such as "/a?b=c", given as the URL has
// them, with a leading slash and no fragment.
//
// It does not allocate for each URL: only once to index a large group that is
// asked often, and once for hundreds of paths whose escapes need rewriting. In
// [CrawlerDialects], each path that needs rewriting is allocated.
func (g *Group) Match(pathAndQuery string) Match {
	if len(g.sets) == 0 {
		return Match{Allowed: true}
	}
	switch d := g.file.dialect; {
	case d.spelling != nil:
		pathAndQuery = d.spelling.ofURL(pathAndQuery)
	case !d.rawURLs:
		pathAndQuery = normalPath(pathAndQuery)
	}
	if r := g.decidingRule(pathAndQuery); r != nil && !g.exempts(pathAndQuery) {
		return Match{r.allow, int(r.line), r.text}
	}
	return Match{Allowed: true}
}

// exempts reports whether path is /robots.txt and the dialect always allows it (RFC 9309, section
// 2.2.2).
func (g *Group) exempts(path string) bool {
	return path == "/robots.txt" && !g.file.dialect.judgesRobotsTxt
}

func (g *Group) decidingRule(path string) (best *rule) {
	if g.nearest != nil {
		return g.nearest.best(path)
	}
	for _, set := range g.sets {
		best = set.best(path, best)
	}
	return best
}

// Rules returns the rules that can match a URL, in the file's order. In the
// dialects where an empty rule stands for the opposite rule on "/", it is given
// as that.
func (g *Group) Rules() []Rule {
	var rules []Rule
	for _, i := range g.sections {
		for _, r := range g.file.sections[i].rules {
			if r.implied {
				continue
			}
			_, written, ok := strings.Cut(r.text, " ")
			if !ok {
				written = "/"
			}
			rules = append(rules, Rule{int(r.line), r.allow, written})
		}
	}
	return rules
}

// RuleCounts counts the [Group.Rules] of each kind.
func (g *Group) RuleCounts() (allow, disallow int) {
	for _, set := range g.sets {
		allow += int(set.allows)
		disallow += int(set.disallows)
	}
	return allow, disallow
}

// CrawlDelay returns the group's Crawl-delay, and whether it has a valid one. Of
// several, it returns the shortest, which no crawler can be faulted for keeping.
func (g *Group) CrawlDelay() (time.Duration, bool) {
	return max(g.delay, 0), g.delay != noDelay
}

// Directives returns the group's Content-Usage and Content-Signal lines, in the
// file's order. Such a line ends a list of agents for this purpose, as the AIPREF
// attachment draft has it, so agents that share rules may differ in these lines.
// A Content-Signal line above the file's first group is among those of every group.
func (g *Group) Directives() []Directive {
	all := slices.Clone(g.file.leadingSignals)
	for _, i := range g.lists {
		all = append(all, g.file.signals[i]...)
	}
	return all
}

// Lines returns the numbers of the lines that make up the group, in order: its
// User-agent lines, its rules with or without effect, and its other directives.
func (g *Group) Lines() []int {
	var numbers []int
	for _, i := range g.sections {
		s := g.file.sections[i]
		r := newLineReader(g.file, g.file.text[s.start:s.end])
		for r.next() {
			if r.belongsToGroup() {
				numbers = append(numbers, int(s.firstLine+r.number-1))
			}
		}
	}
	return numbers
}
