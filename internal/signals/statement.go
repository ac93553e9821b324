package signals

import (
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// Statement is the judge's own type, so that no list needs copying.
type Statement = analyze.Statement

const anyAgent = "*"

const (
	maxPageStatements = 64   // of one response, or for one path of a robots.txt
	maxFileStatements = 1024 // listed for one robots.txt or tdmrep.json
	maxNameBytes      = 128
	maxValueBytes     = 2048
)

// add appends s unless it is there already or the list is full. What bears on
// AI training has as much room again, so that other rules cannot crowd it out.
func add(list []Statement, limit int, s Statement) []Statement {
	if s.AITraining() != "" || s.Key == "noarchive" || s.Key == "nocache" {
		limit *= 2
	}
	if len(list) >= limit {
		return list
	}
	s.Agent, s.Key, s.Value = clip(s.Agent, maxNameBytes), clip(s.Key, maxNameBytes), clip(s.Value, maxValueBytes)
	if slices.Contains(list, s) {
		return list
	}
	return append(list, s)
}

// clip copies, so that a statement does not keep a whole header alive.
func clip(s string, limit int) string {
	return plaintext.ValidUTF8(strings.Clone(s[:min(len(s), limit)]))
}

func newStatement(source, agent, key, value string) Statement {
	return Statement{Source: source, Agent: agent, Key: key, Value: value}
}

// optsOut reports whether the statements of one robots.txt group, read together, refuse AI training.
func optsOut(list []Statement) bool {
	return len(list) > 0 && analyze.OptOut{Robots: list}.AITraining(list[0].Agent) == analyze.Reserved
}
