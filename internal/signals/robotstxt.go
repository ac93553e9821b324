package signals

import (
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// maxListedBytes bounds the work of FromRobots: agents share lines, so a file
// can say far more than it is long.
const maxListedBytes = 1 << 20

// FromRobots returns all that a robots.txt says, for the signals table. The
// path of a line that has one, other than "/", follows the value after a space.
func FromRobots(f *robots.File) []Statement {
	var list []Statement
	for _, d := range f.Licenses() {
		if _, absolute := weburl.Parse(d.Value); absolute {
			list = add(list, maxFileStatements,
				newStatement(analyze.SourceLicense, anyAgent, analyze.SourceLicense, d.Value))
		}
	}
	bytesLeft := maxListedBytes
	agents := f.Agents()
	if !slices.Contains(agents, anyAgent) {
		agents = append(agents, anyAgent) // A line above the first group speaks to the unnamed agents too.
	}
	for _, agent := range agents {
		for _, d := range f.Agent(agent).Directives() {
			bytesLeft -= len(d.Key) + len(d.Value)
			if bytesLeft < 0 {
				return list
			}
			path, statements := parseDirective(d, agent)
			for _, s := range statements {
				list = add(list, maxFileStatements, scoped(s, path))
			}
		}
	}
	return list
}

// parseDirective reads "[/path ]expression".
func parseDirective(d robots.Directive, agent string) (path string, list []Statement) {
	text := d.Value
	if strings.HasPrefix(text, "/") {
		path, text = cutBefore(text, " \t")
	}
	var preferences []preference
	text = strings.TrimSpace(text)
	switch d.Key {
	case analyze.SourceContentUsage:
		preferences = parseUsage(text)
	case analyze.SourceContentSignal:
		preferences = parseSignal(text)
	}
	for _, p := range preferences {
		list = add(list, maxPageStatements, newStatement(d.Key, strings.ToLower(agent), p.key, p.value))
	}
	return path, list
}

// A group's lines fall into sets, and within each set the longest matching path wins. All
// Content-Usage lines are one set. A Content-Signal line says nothing of a key that it lacks,
// so each known key has a set of its own, and unknown keys share the last.
const (
	usageLines = 0
	lineSets   = 1 + len(signalKeys) + 1
)

var signalKeys = [...]string{"ai-train", "ai-input", "search"}

func signalLines(key string) int {
	if i := slices.Index(signalKeys[:], key); i >= 0 {
		return 1 + i
	}
	return lineSets - 1
}

// maxRemembered bounds the joined lists that a RobotsRules keeps.
const maxRemembered = 256

// RobotsRules are the Content-Usage and Content-Signal lines of one group. They
// are not safe for concurrent use. A nil one says nothing.
type RobotsRules struct {
	matchers [lineSets]longestMatch
	joined   map[[lineSets]int][]Statement // by the winner of each set
}

// ForGroup compiles a group's lines, or returns nil if it has none. agent only
// labels the statements.
func ForGroup(g *robots.Group, agent string) *RobotsRules {
	if len(g.Directives()) == 0 {
		return nil
	}
	var byPath [lineSets]map[string][]Statement
	for i := range byPath {
		byPath[i] = map[string][]Statement{}
	}
	for _, d := range g.Directives() {
		path, statements := parseDirective(d, agent)
		if d.Key == analyze.SourceContentUsage {
			// A line that says nothing still wins its path.
			byPath[usageLines][path] = joinUsage(byPath[usageLines][path], statements)
			continue
		}
		for _, s := range statements {
			i := signalLines(s.Key)
			byPath[i][path] = add(byPath[i][path], maxPageStatements, s)
		}
	}
	r := &RobotsRules{joined: map[[lineSets]int][]Statement{}}
	for i := range byPath {
		r.matchers[i] = newLongestMatch(byPath[i])
	}
	return r
}

// joinUsage adds a Content-Usage line to the earlier ones for its path. AIPREF reads each line by itself,
// so "train-ai=y" in one must not override "bots=n" in another. Where it would, only the opt-out is kept.
func joinUsage(earlier, line []Statement) []Statement {
	joined := earlier
	for _, s := range line {
		joined = add(joined, maxPageStatements, s)
	}
	switch {
	case optsOut(joined):
		return joined
	case optsOut(earlier):
		return earlier
	case optsOut(line):
		return line
	}
	return joined
}

// Match returns the statements in force for a path. Content-Usage speaks only
// of what may be crawled. Match allocates only when an answer is first given.
func (r *RobotsRules) Match(pathAndQuery string, crawlable bool) []Statement {
	if r == nil {
		return nil
	}
	var winners [lineSets]int
	for i := range r.matchers {
		winners[i] = r.matchers[i].winner(pathAndQuery)
	}
	if !crawlable {
		winners[usageLines] = noWinner
	}
	list, ok := r.joined[winners]
	if ok {
		return list
	}
	for i, winner := range winners {
		if winner != noWinner {
			list = append(list, r.matchers[i].statements[winner]...)
		}
	}
	if len(r.joined) == maxRemembered {
		clear(r.joined)
	}
	r.joined[winners] = slices.Clip(list)
	return r.joined[winners]
}
