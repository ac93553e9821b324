package analyze

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"
)

// A Statement is one thing that a site says about the use of its content: a row of the signals table.
// Slices of them may be shared, and must not be changed or reordered.
type Statement struct {
	Source string
	Agent  string // in lower case; "*" when it addresses every crawler
	Key    string
	Value  string // empty for a rule that takes none, such as noai
}

// The values of Statement.Source, as the tables spell them.
const (
	SourceMeta          = "meta"
	SourceRobotsTag     = "x-robots-tag"
	SourceTDMRep        = "tdmrep"
	SourceContentUsage  = "content-usage"
	SourceContentSignal = "content-signal"
	SourceUsageGroup    = "usage-group"
	SourceLicense       = "license"
)

// OfImage is the Value of a noimageai rule that came with an image. On any other response it has none.
const OfImage = "image"

// A Preference is what a site wants of AI training. The zero value is that it has not said.
type Preference string

// The preferences, as the tables spell them.
const (
	Reserved Preference = "reserved" // the site opts out
	Granted  Preference = "granted"  // the site opts in
)

// The labels that drafts of the AIPREF vocabulary have had for training, and for the categories that held it.
var (
	trainingLabels   = []string{"train-ai", "ai"}
	generativeLabels = []string{"train-genai", "genai"} // part of training then, and all that train-ai means now
	broaderLabels    = []string{"bots", "all", "tdm"}   // all automated processing
)

// AITraining returns what the statement alone says of AI training, to any crawler that it addresses.
// [OptOut.AITraining] also knows the statements that depend on others, or on who reads them.
func (s Statement) AITraining() Preference {
	switch {
	case s.isRobotsRule() && (s.Key == "noai" || s.Key == "noimageai" && s.Value == OfImage):
		return Reserved
	case (s.isRobotsRule() || s.Source == SourceUsageGroup) && s.Key == "ai-training":
		return s.choice("disallow", "allow")
	case s.Source == SourceTDMRep && s.Key == "tdm-reservation":
		return s.choice("1", "0")
	case s.hasLabel(trainingLabels), s.hasLabel(generativeLabels), s.hasLabel(broaderLabels):
		return s.choice("n", "y")
	case s.Source == SourceContentSignal && s.Key == "ai-train":
		return cmp.Or(s.choice("no", "yes"), s.choice("disallow", "allow"))
	}
	return ""
}

func (s Statement) choice(optOut, optIn string) Preference {
	switch s.Value {
	case optOut:
		return Reserved
	case optIn:
		return Granted
	}
	return ""
}

func (s Statement) isRobotsRule() bool { return s.Source == SourceMeta || s.Source == SourceRobotsTag }

func (s Statement) hasLabel(labels []string) bool {
	return s.Source == SourceContentUsage && slices.Contains(labels, s.Key)
}

func (s Statement) addresses(agent string) bool {
	return s.Agent == "*" || strings.EqualFold(s.Agent, agent)
}

// Tells reports whether the statement is a robots meta tag or header that gives the agent
// a rule, such as "noarchive".
func (s Statement) Tells(agent, rule string) bool {
	return s.Key == rule && s.isRobotsRule() && s.addresses(agent)
}

// A Declaration is one capture of a page or of tdmrep.json. It stays in force until the next.
type Declaration struct {
	Time time.Time
	// Statements returns what it says of a path. A capture that showed the file to be gone says nothing.
	Statements func(path string) []Statement
}

// An OptOut holds the statements in force for one capture and agent.
type OptOut struct {
	Page, TDMRep, Robots []Statement
}

// robotsStatements is what Rules must implement for the statements in robots.txt to count.
type robotsStatements interface {
	// StatementsKey is the same for files that state the same to the agent, and is empty if that is nothing.
	StatementsKey(agent string) string
	Statements(agent, path string, crawlable bool) []Statement
}

// OptOut returns the statements in force for a capture that has been judged for the agent.
//
// tdmFiles are the origin's captures of tdmrep.json. pageCopies are archived copies of the capture's
// URL, for a capture that has no statements of its own. Both are in order of time.
func (t *Timeline) OptOut(c *Capture, agent string, j *Judgement, tdmFiles, pageCopies []Declaration) OptOut {
	o, path := OptOut{Page: c.Statements}, c.path()
	if path == "" || c.BadTime {
		return o
	}
	when := t.opts.moment(c.Time)
	if o.Page == nil {
		o.Page = statementsAt(pageCopies, when, path, func(list []Statement) bool {
			// A page's copy does not show whether it is the page or an error, such as a challenge with "noindex".
			says := preferenceOf(list, agent)
			return t.opts.Ever && says != Reserved || t.opts.LastGood && says == ""
		})
	}
	o.TDMRep = statementsAt(tdmFiles, when, path, func(list []Statement) bool {
		return t.opts.Ever && preferenceOf(list, agent) != Reserved
	})
	if rules, ok := j.RulesInForce().(robotsStatements); ok {
		o.Robots = rules.Statements(agent, path, j.Verdict != Disallowed)
	}
	if j.rivals != nil && preferenceOf(o.Robots, agent) != Reserved {
		if list := j.rivals.reservation(agent, path, j.Verdict != Disallowed); list != nil {
			o.Robots = list
		}
	}
	return o
}

// statementsAt returns those of the newest declaration up to the moment that does not yield to earlier ones.
// If all yield, it returns the newest's.
func statementsAt(list []Declaration, when moment, path string, yields func([]Statement) bool) (newest []Statement) {
	count := sort.Search(len(list), func(i int) bool { return list[i].Time.Unix() > when.second })
	for i := count - 1; i >= 0; i-- {
		statements := list[i].Statements(path)
		if !yields(statements) {
			return statements
		}
		if i == count-1 {
			newest = statements
		}
	}
	return newest
}

// preferenceOf returns what the statements of one page or file say together.
func preferenceOf(list []Statement, agent string) Preference {
	return OptOut{Page: list}.AITraining(agent)
}

// AITraining returns Reserved if any statement for the agent opts out, else Granted if one opts in.
func (o OptOut) AITraining(agent string) Preference {
	// TDMRep alone lets one statement override another: a header overrides the file, and a meta
	// tag overrides both. The lists are in that order, so the last of its statements counts.
	var tdmRep, others Preference
	for _, list := range [...][]Statement{o.TDMRep, o.Page, o.Robots} {
		for _, s := range list {
			switch says := s.AITraining(); {
			case says == "":
			case s.Source == SourceTDMRep:
				tdmRep = says
			case s.hasLabel(broaderLabels) && namesTraining(list):
				// In one expression, a broader category speaks only for those that are left out.
			case s.addresses(agent):
				others = stricter(others, says)
			}
		}
	}
	if o.reservesByNoArchive(agent) {
		return Reserved
	}
	return stricter(others, tdmRep)
}

func namesTraining(list []Statement) bool {
	return slices.ContainsFunc(list, func(s Statement) bool { return s.hasLabel(trainingLabels) })
}

// reservesByNoArchive reports whether the page uses the opt-out that Amazon and Microsoft document for their crawlers.
func (o OptOut) reservesByNoArchive(agent string) bool {
	says := func(rule string) bool {
		return slices.ContainsFunc(o.Page, func(s Statement) bool { return s.Tells(agent, rule) })
	}
	if !says("noarchive") {
		return false
	}
	switch strings.ToLower(agent) {
	case "amazonbot", "amzn-searchbot", "amzn-user":
		return true
	case "bingbot":
		return !says("nocache") // Bing reads the two as nocache, which lets it train on titles and snippets.
	}
	return false
}

func stricter(a, b Preference) Preference {
	if a == Reserved || b == "" {
		return a
	}
	return b
}
