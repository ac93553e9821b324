package signals

import (
	"fmt"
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
	list = appendUsageGroup(list, f)
	if !f.HasSignals() {
		return list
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

// RobotsRules are what one robots.txt states to one agent: the Content-Usage and Content-Signal lines of its
// group, and the file's group for training. They are not safe for concurrent use. A nil one says nothing.
type RobotsRules struct {
	matchers   [lineSets]longestMatch
	usageGroup *robots.Group // may be nil
	joined     map[answer][]Statement
}

// An answer is what decides the statements for a path.
type answer struct {
	winners     [lineSets]int // of each set
	groupAllows bool
}

// Speaks reports whether the file may make any statement.
func Speaks(f *robots.File) bool {
	return f.HasSignals() || len(f.Licenses()) > 0 || f.OwnGroup(trainingToken) != nil
}

// Key returns all that ForAgent goes by, as text.
func Key(f *robots.File, agent string) string {
	var key []byte
	for _, d := range f.Agent(agent).Directives() {
		key = fmt.Appendln(key, d.Key, d.Value)
	}
	if group := f.OwnGroup(trainingToken); group != nil {
		for _, rule := range group.Rules() {
			key = fmt.Appendln(key, rule.Allow, rule.Pattern)
		}
	}
	return string(key)
}

// ForAgent compiles what the file states to the agent, or returns nil if that is nothing.
func ForAgent(f *robots.File, agent string) *RobotsRules {
	directives, usageGroup := f.Agent(agent).Directives(), compileUsageGroup(f)
	if len(directives) == 0 && usageGroup == nil {
		return nil
	}
	var byPath [lineSets]map[string][]Statement
	for i := range byPath {
		byPath[i] = map[string][]Statement{}
	}
	for _, d := range directives {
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
	r := &RobotsRules{usageGroup: usageGroup, joined: map[answer][]Statement{}}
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
	found := answer{groupAllows: r.usageGroup != nil && r.usageGroup.Match(pathAndQuery).Allowed}
	for i := range r.matchers {
		found.winners[i] = r.matchers[i].winner(pathAndQuery)
	}
	if !crawlable {
		found.winners[usageLines] = noWinner
	}
	list, ok := r.joined[found]
	if ok {
		return list
	}
	for i, winner := range found.winners {
		if winner != noWinner {
			list = append(list, r.matchers[i].statements[winner]...)
		}
	}
	if r.usageGroup != nil {
		list = append(list, usageGroupStatement(found.groupAllows))
	}
	if len(r.joined) == maxRemembered {
		clear(r.joined)
	}
	r.joined[found] = slices.Clip(list)
	return r.joined[found]
}
