package crawlers

import (
	"fmt"
	"strings"
)

// Suggestions asks, of each agent that is a letter or two from a built-in crawler, whether that one was meant.
// A mistyped name is in no group, and would quietly be judged as "*".
func Suggestions(agents []string) (questions []string) {
	for _, agent := range agents {
		if near := nearest(agent); near != "" {
			questions = append(questions, fmt.Sprintf("%s is not a built-in crawler; did you mean %s?", agent, near))
		}
	}
	return questions
}

// nearest returns "" if the token is a built-in one, or is near none.
func nearest(token string) (near string) {
	const shortName = 5 // Two edits turn a name this short into many that are real.
	limit := 2
	if len(token) <= shortName {
		limit = 1
	}
	for _, c := range builtIn {
		if max(len(token)-len(c.Token), len(c.Token)-len(token)) > limit {
			continue
		}
		if edits := editDistance(strings.ToLower(token), strings.ToLower(c.Token)); edits == 0 {
			return ""
		} else if edits <= limit {
			near, limit = c.Token, edits-1
		}
	}
	return near
}

// editDistance counts the letters to add, drop or change, and the neighbours to swap, that turn a into b.
func editDistance(a, b string) int {
	edits := make([][]int, len(a)+1)
	for i := range edits {
		edits[i] = make([]int, len(b)+1)
		for j := range edits[i] {
			switch {
			case i == 0 || j == 0:
				edits[i][j] = i + j
			case a[i-1] == b[j-1]:
				edits[i][j] = edits[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				edits[i][j] = 1 + min(edits[i-2][j-2], edits[i-1][j], edits[i][j-1])
			default:
				edits[i][j] = 1 + min(edits[i-1][j-1], edits[i-1][j], edits[i][j-1])
			}
		}
	}
	return edits[len(a)][len(b)]
}
