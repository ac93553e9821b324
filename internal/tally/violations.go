package tally

import (
	"cmp"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// A Violation is a disallowed capture, kept as an example. It has no URL and no Address if those may be a person's.
type Violation struct {
	URL     string
	Exact   bool // URL is neither cut nor escaped, so explain will find it
	Time    time.Time
	Client  analyze.Client
	Address string
	Finding analyze.Finding
	Reason  analyze.Reason
	Rule    string
	Line    int
}

func violationOf(url *report.URL, client analyze.Client) Violation {
	v := Violation{
		Time: url.FetchTime, Client: client, Finding: analyze.Finding(url.Finding),
		Reason: analyze.Reason(url.Reason), Rule: url.Rule, Line: url.RuleLine,
	}
	if !url.IsPrivate() {
		v.URL, v.Address = weburl.WithoutUser(url.URL), url.ClientIP
	}
	return v
}

// shorten makes the text short and printable. That is costly, so it waits until the example has entered a list.
func (v *Violation) shorten() {
	shown := plaintext.Excerpt(v.URL)
	v.URL, v.Exact = shown, shown == v.URL && shown != ""
	v.Address, v.Rule = plaintext.ShortExcerpt(v.Address), plaintext.Excerpt(v.Rule)
}

// isGraverThan compares findings. It then prefers one that may be shown, and a written rule to an outage.
func (v *Violation) isGraverThan(other *Violation) bool {
	if order := cmp.Compare(rankOf(v.Finding), rankOf(other.Finding)); order != 0 {
		return order < 0
	}
	if (v.URL == "") != (other.URL == "") {
		return v.URL != ""
	}
	return v.Reason == analyze.ReasonRule && other.Reason != analyze.ReasonRule
}

// A ViolatedSite is an origin with disallowed captures.
type ViolatedSite struct {
	Origin                       string
	Captures, Disallowed, ByRule int64
	Findings                     Findings
	Example                      Violation // the first of the gravest
}

// Compare ranks first the sites with most disallowed captures.
func (a ViolatedSite) Compare(b ViolatedSite) int {
	return cmp.Or(cmp.Compare(b.Disallowed, a.Disallowed), cmp.Compare(a.Origin, b.Origin))
}

// A ViolatedRule is a rule that disallowed one client's captures of one origin. The same text in several
// versions of its robots.txt counts as one rule.
type ViolatedRule struct {
	Origin   string
	Captures int64
	Times    TimeSpan
	Example  Violation
}

// Compare ranks first the gravest findings, and then the rules that disallowed most.
func (a ViolatedRule) Compare(b ViolatedRule) int {
	return cmp.Or(cmp.Compare(rankOf(a.Example.Finding), rankOf(b.Example.Finding)),
		cmp.Compare(b.Captures, a.Captures),
		cmp.Compare(a.Origin, b.Origin), cmp.Compare(a.Example.Line, b.Example.Line),
		cmp.Compare(a.Example.Client, b.Example.Client))
}

// originViolations are those of the current origin.
type originViolations struct {
	site   ViolatedSite
	rules  []ViolatedRule // in order of first violation
	ruleAt map[ruleKey]int
}

// A ruleKey tells the rows of the list of rules apart, within one origin.
type ruleKey struct {
	rule    string
	client  analyze.Client
	finding analyze.Finding
}

// emptied keeps the room for a usual origin's rules. Clearing a large map would cost every later origin its size.
func (o *originViolations) emptied() originViolations {
	const usualRules = 64
	if len(o.rules) > usualRules {
		return originViolations{}
	}
	clear(o.ruleAt)
	return originViolations{rules: o.rules[:0], ruleAt: o.ruleAt}
}

func (o *originViolations) add(v *Violation) {
	if o.site.Disallowed == 0 || v.isGraverThan(&o.site.Example) {
		o.site.Example = *v
	}
	o.site.Disallowed++
	o.site.Findings[rankOf(v.Finding)]++
	if v.Reason != analyze.ReasonRule {
		return
	}
	o.site.ByRule++
	key := ruleKey{v.Rule, v.Client, v.Finding}
	at, found := o.ruleAt[key]
	if !found {
		if o.ruleAt == nil {
			o.ruleAt = map[ruleKey]int{}
		}
		at, o.ruleAt[key] = len(o.rules), len(o.rules)
		o.rules = append(o.rules, ViolatedRule{Example: *v})
	}
	o.rules[at].Captures++
	o.rules[at].Times.add(v.Time)
}

func (t *Audit) addViolations(o *currentOrigin) {
	site := o.violations.site
	if site.Disallowed == 0 {
		return
	}
	t.ByRule += site.ByRule
	t.Findings.merge(site.Findings)
	site.Origin, site.Captures = o.name, o.pages
	if kept := t.Sites.Add(site); kept != nil {
		kept.Example.shorten()
	}
	for _, rule := range o.violations.rules {
		rule.Origin = o.name
		if kept := t.Rules.Add(rule); kept != nil {
			kept.Example.shorten()
		}
	}
}
