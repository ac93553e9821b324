package history

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/bodies"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

const maxLineBytes = 500

// SplitLines numbers lines as the parser does: CR, LF and CRLF each end one.
func SplitLines(body []byte) []string {
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(body)), "\n")
}

// A Line is one line of a robots.txt.
type Line struct {
	Line     int    `json:"line"`
	Text     string `json:"text"`
	Deciding bool   `json:"deciding"`
	// Skipped counts the group's lines that were left out just before it.
	Skipped int `json:"-"`
}

// A Group is the lines of a robots.txt that one agent obeys.
type Group struct {
	Text    []string // of the whole file
	Numbers []int

	own []int // the indexes in Numbers of the User-agent lines that make it the agent's
}

var userAgentLine = regexp.MustCompile(`(?i)^\s*user[- ]?agent\s*:?\s*([^\s#/]+)`)

// GroupOf returns the agent's group in a version.
func GroupOf(version *bodies.Version, agent string) *Group {
	g := &Group{Text: SplitLines(version.Body())}
	g.Numbers = slices.DeleteFunc(version.Agent(agent).Lines(), func(number int) bool { return number > len(g.Text) })
	// The agent's own name is the best fit, then that of its family or one that starts with it, and then "*".
	var byFit [3][]int
	agent = strings.ToLower(agent)
	for i, number := range g.Numbers {
		match := userAgentLine.FindStringSubmatch(g.Text[number-1])
		if match == nil {
			continue
		}
		switch name := strings.ToLower(match[1]); {
		case name == agent:
			byFit[0] = append(byFit[0], i)
		case strings.HasPrefix(agent, name) || strings.HasPrefix(name, agent):
			byFit[1] = append(byFit[1], i)
		case name == "*":
			byFit[2] = append(byFit[2], i)
		}
	}
	g.own = byFit[max(0, slices.IndexFunc(byFit[:], func(lines []int) bool { return lines != nil }))]
	return g
}

// Excerpt returns the group's first few lines, those within a margin of the deciding one,
// and the nearest before that one which names the agent.
func (g *Group) Excerpt(deciding, first, margin int) []Line {
	centre, own := slices.Index(g.Numbers, deciding), 0
	if after, _ := slices.BinarySearch(g.own, centre); g.own != nil {
		own = g.own[max(0, after-1)]
	}
	lines, skipped := []Line{}, 0
	for i, number := range g.Numbers {
		if i >= first && i != own && max(i-centre, centre-i) > margin {
			skipped++
			continue
		}
		lines = append(lines, Line{number, Clip(g.Text[number-1]), number == deciding, skipped})
		skipped = 0
	}
	return lines
}

// Clip shortens a long line, and makes it valid UTF-8.
func Clip(line string) string {
	if len(line) > maxLineBytes {
		line = line[:maxLineBytes] + "... (" + plaintext.Count(len(line)-maxLineBytes, "more byte") + ")"
	}
	return strings.Clone(plaintext.ValidUTF8(line)) // The line may be part of a long file.
}
