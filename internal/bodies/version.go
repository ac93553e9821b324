package bodies

import (
	"crypto/sha256"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/crawlers"
	"github.com/robotsaudit/robotsaudit/internal/signals"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

// A Version is one distinct robots.txt of an origin. It is the analyze.Rules of its fetches.
type Version struct {
	SHA256 string            // in hexadecimal
	Digest [sha256.Size]byte // the same in bytes, once the body has been added

	store  *Store
	blob   spill.Blob
	stored bool
	parsed []*parsedFile // one for each dialect, while the store has room

	// These outlive the parsed file. They are set once wasParsed is.
	wasParsed, isRobotsTxt, hasStatements bool
}

// VersionOf returns the version behind some rules, or nil.
func VersionOf(rules analyze.Rules) *Version {
	v, _ := rules.(*Version)
	return v
}

type parseKey struct {
	sha256  string
	dialect robots.Dialect
}

type parsedFile struct {
	*robots.File
	key       parseKey
	bytes     int64
	version   *Version // that holds it
	lastUse   int64
	isCarried bool

	isLinted   bool
	agents     []robots.NamedAgent // nil until asked for
	warnings   []string
	listed     []analyze.Statement             // nil until asked for
	statements map[string]*signals.RobotsRules // by agent
}

// Body returns the version's bytes, which must not be changed, or used after NextOrigin.
func (v *Version) Body() []byte {
	if !v.stored && v.store.err == nil {
		v.store.err = v.store.Load(v.SHA256)
	}
	return v.store.get(v.blob)
}

// File returns the parsed body.
func (v *Version) File() *robots.File {
	file := v.store.parse(v, v.store.dialect).File
	if !v.wasParsed {
		v.wasParsed, v.isRobotsTxt, v.hasStatements = true, file.IsRobotsTxt(), signals.Speaks(file)
	}
	return file
}

// Warnings returns those of the parsed body, which must not be changed.
func (v *Version) Warnings() []string {
	p := v.store.parse(v, v.store.dialect)
	if !p.isLinted {
		p.warnings, p.isLinted = p.Warnings(), true
	}
	return p.warnings
}

// NamedAgents returns those of the parsed body, which must not be changed.
func (v *Version) NamedAgents() []robots.NamedAgent {
	p := v.store.parse(v, v.store.dialect)
	if p.agents == nil {
		p.agents = p.NamedAgents()
	}
	return p.agents
}

// Agent returns the group that applies to the agent.
func (v *Version) Agent(token string) *robots.Group { return v.File().Agent(token) }

// Names reports whether the agent has a group of its own.
func (v *Version) Names(token string) bool { return v.File().Names(token) }

// IsRobotsTxt reports whether the body is usable, and is no HTML page.
func (v *Version) IsRobotsTxt() bool { return v.described().isRobotsTxt }

// HasStatements reports whether the file makes any statement.
func (v *Version) HasStatements() bool { return v.described().hasStatements }

// described returns v, once it has noted what is asked of a version most often.
func (v *Version) described() *Version {
	if !v.wasParsed {
		v.File()
	}
	return v
}

// AllStatements returns the file's rows of the signals table, which must not be changed.
func (v *Version) AllStatements() []analyze.Statement {
	if !v.HasStatements() {
		return nil
	}
	p := v.store.parse(v, v.store.dialect)
	if p.listed == nil {
		p.listed = signals.FromRobots(p.File)
	}
	return p.listed
}

// Statements returns those in force for the agent and path.
func (v *Version) Statements(agent, path string, crawlable bool) []analyze.Statement {
	if !v.HasStatements() {
		return nil
	}
	p := v.store.parse(v, v.store.dialect)
	rules, compiled := p.statements[agent]
	if !compiled {
		if p.statements == nil {
			p.statements = map[string]*signals.RobotsRules{}
		}
		rules = signals.ForAgent(p.File, agent)
		p.statements[agent] = rules
	}
	return rules.Match(path, crawlable)
}

// StatementsKey is the same for files that state the same to the agent, and is empty if that is nothing.
func (v *Version) StatementsKey(agent string) string {
	if !v.HasStatements() {
		return ""
	}
	return signals.Key(v.File(), agent)
}

// ReadBy returns the version as a crawler's own parser reads it, whichever agent it is asked about.
func (v *Version) ReadBy(parser crawlers.Parser) analyze.Rules { return crawlersReading{v, parser} }

type crawlersReading struct {
	*Version
	parser crawlers.Parser
}

func (r crawlersReading) Agent(string) *robots.Group {
	return r.parser.Group(r.store.parse(r.Version, r.parser.Dialect).File)
}
