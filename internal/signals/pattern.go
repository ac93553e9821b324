package signals

import (
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

// A pattern is a path as robots.txt writes one, with * and $.
type pattern struct {
	path     string
	winsTies bool
}

// A patternSet finds the longest pattern that matches a path. AIPREF and TDMRep
// both define matching by reference to robots.txt, so the patterns are compiled
// as the rules of one.
type patternSet struct{ group *robots.Group }

// escapeSyntax keeps a pattern within its line.
var escapeSyntax = strings.NewReplacer("\n", "%0A", "\r", "%0D", "#", "%23")

func compilePatterns(patterns ...pattern) patternSet {
	text := []byte("user-agent:*\n")
	for _, p := range patterns {
		if !p.winsTies {
			text = append(text, "dis"...)
		}
		text = append(text, "allow:"+escapeSyntax.Replace(p.path)+"\n"...)
	}
	return patternSet{robots.Parse(text, robots.RFC9309).Agent(anyAgent)}
}

// longest returns the index of the pattern, or -1 if none matches.
func (s patternSet) longest(pathAndQuery string) int {
	const firstLine = 2
	return max(s.group.Match(pathAndQuery).Line-firstLine, -1)
}

// scoped writes the path that a statement is limited to after its value.
func scoped(s Statement, path string) Statement {
	if path != "" && path != "/" {
		s.Value += " " + path
	}
	return s
}
