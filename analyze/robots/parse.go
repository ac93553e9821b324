package robots

import (
	"slices"
	"strings"
	"sync"
	"time"
)

// A File is a parsed robots.txt. It is safe for concurrent use.
type File struct {
	dialect          *settings
	text             string // the part of the body within the dialect's size limit
	oversize         bool   // the body was longer than that limit
	startsWithMarkup bool
	isRobotsTxt      bool
	stripsTags       bool // HTML tags are removed from each line
	onlyASCII        bool // see settings.asciiWithoutBOM

	sections []*section // Its spare capacity may hold empty sections, for Reparse to fill.
	rules    []rule     // the room for the rules of all sections
	agents   agentIndex
	shared   map[string]*sharedGroup // by agent name, if the dialect shares groups

	// signals holds the Content-Usage and Content-Signal lines of each list of agents. Such a line
	// ends a list for the purpose of signals only, so a section may hold several lists. If none does,
	// each list has the index of its section.
	signals           map[int32][]Directive
	signalsSplitLists bool
	// leadingSignals are the Content-Signal lines above the first group, which speak to every agent.
	leadingSignals []Directive

	sitemaps    []string
	host        string
	cleanParams []cleanParam
	licenses    []Directive

	mu      sync.Mutex // guards the making of a Group
	byToken groupCache
	merged  map[string]*Group // the groups of no or several sections, keyed by their indexes
}

// A section is one group as the file has it: User-agent lines and what follows
// them. A [Group] merges the sections that one agent obeys.
type section struct {
	ruleSet
	start, end int32 // byte offsets in the file's text
	firstLine  int32
	agents     int32         // count of its User-agent lines
	delay      time.Duration // noDelay if it gives none
	ownGroup   *Group        // of the agents that obey only this section; nil, or with no file, until it is asked for
}

const noDelay time.Duration = -1

// Parse reads a robots.txt as dialect d does. Like a crawler, it skips what it
// cannot understand; [Lint] says what that was. It does not keep body.
func Parse(body []byte, d Dialect) *File {
	f := new(File)
	f.Reparse(body, d)
	return f
}

// Reparse makes f what Parse would return, in the memory that f already has. The Groups that f has
// given must no longer be used. Strings and lists stay as they are.
func (f *File) Reparse(body []byte, d Dialect) {
	for _, s := range f.sections {
		if *s = (section{ownGroup: s.ownGroup}); s.ownGroup != nil {
			*s.ownGroup = Group{}
		}
	}
	clear(f.rules)
	clear(f.agents.lines)
	*f = File{
		dialect: &dialects[d], oversize: len(body) > d.SizeLimit(),
		sections: f.sections[:0], rules: f.rules[:0], agents: agentIndex{lines: f.agents.lines[:0]},
	}
	f.setText(body)
	p := parser{lineReader: newLineReader(f, f.text), file: f, list: -1}
	p.arena.chunk = min(len(f.text)/4, 2048)
	for p.next() {
		p.readLine()
	}
	p.closeSection()
	f.isRobotsTxt = !f.IsHTMLPage() && (len(f.sections) > 0 || IsUsable(body))
}

type parser struct {
	lineReader
	file        *File
	arena       arena
	open        *section // nil outside any group
	inAgentList bool     // a User-agent line would join the open section
	rules       []rule   // the open section's rules; later sections use the spare capacity

	list          int32        // the index of the last list of agents; see File.signals
	listHasSignal bool         // a signal has followed that list
	hasStar       bool         // the open section names "*"
	shared        *sharedGroup // the one that the open section adds to
}

func (p *parser) readLine() {
	switch p.key {
	case keyNone:
		if p.blank && p.dialect.blankEndsGroup {
			p.closeSection()
		}
	case keyUserAgent:
		p.addAgent()
	case keySitemap, keyHost, keyCleanParam, keyLicense:
		p.file.addDirective(&p.line)
	case keyContentSignal:
		if len(p.file.sections) == 0 {
			p.file.leadingSignals = append(p.file.leadingSignals, p.directive())
		}
	}
	if p.open != nil && p.belongsToGroup() {
		p.addToSection()
	}
	if p.dialect.endsAgents(&p.line) {
		p.inAgentList = false
	}
}

// belongsToGroup reports whether the line applies to a group, and not to the whole file.
func (l *line) belongsToGroup() bool {
	return l.isRule() || l.key == keyUserAgent || l.key == keyCrawlDelay ||
		l.key == keyContentUsage || l.key == keyContentSignal
}

func (p *parser) openSection() {
	p.closeSection()
	f, count := p.file, len(p.file.sections)
	f.sections = slices.Grow(f.sections, 1)[:count+1]
	if f.sections[count] == nil {
		f.sections[count] = new(section)
	}
	p.open = f.sections[count]
	p.open.start, p.open.firstLine, p.open.delay = int32(p.start), p.number, noDelay
	p.inAgentList, p.hasStar = true, false
	p.openList()
}

func (p *parser) openList() {
	p.list++
	p.listHasSignal = false
}

func (p *parser) addToSection() {
	s := p.open
	s.end = int32(p.start + p.length)
	switch p.key {
	case keyAllow, keyDisallow:
		if p.rules == nil {
			// Allocate once for all the rules that the rest of the file is likely to hold.
			rest := p.file.text[p.start:]
			likely := min(strings.Count(rest, "\n")+1, len(rest)/len("Disallow: /\n")+1)
			p.file.rules = slices.Grow(p.file.rules, likely)[:likely]
			p.rules = p.file.rules[:0:likely]
		}
		p.addRule()
	case keyCrawlDelay:
		if delay, ok := parseDelay(p.value); ok {
			s.delay = shorterDelay(s.delay, delay)
		}
	case keyContentUsage, keyContentSignal:
		if p.file.signals == nil {
			p.file.signals = map[int32][]Directive{}
		}
		p.file.signals[p.list] = append(p.file.signals[p.list], p.directive())
		p.listHasSignal = true
	}
}

func (p *parser) closeSection() {
	if p.open != nil {
		p.open.rules = slices.Clip(p.rules)
		p.rules = p.rules[len(p.rules):]
	}
	p.open = nil
	p.inAgentList = false
}
