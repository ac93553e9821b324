package robots

import (
	"cmp"
	"index/suffixarray"
	"slices"
	"sort"
	"strings"
	"sync"
)

// An agentLine is a User-agent line.
type agentLine struct {
	name    string // see settings.agentName
	value   string // as written
	line    int32
	section int32
	list    int32 // see File.signals
}

// An agentIndex finds the lines that name an agent without reading them all, so
// that asking for each of a file's thousands of agents is not quadratic. Its
// searches return indexes into the sorted lines.
type agentIndex struct {
	lines    []agentLine
	initials uint64 // has the initialsBit of every name
	sortOnce sync.Once

	suffixOnce sync.Once
	suffixes   *suffixarray.Index // indexes the sorted names, each followed by a newline
	starts     []int              // where each name starts in that text
}

// sorted returns the lines by name, then in the file's order.
func (x *agentIndex) sorted() []agentLine {
	x.sortOnce.Do(func() {
		slices.SortFunc(x.lines, func(a, b agentLine) int {
			if a.name != b.name {
				return strings.Compare(a.name, b.name)
			}
			return int(a.line - b.line)
		})
	})
	return x.lines
}

// from returns the first of the sorted lines whose name does not sort before this one.
func (x *agentIndex) from(name string) int {
	lines := x.sorted()
	return sort.Search(len(lines), func(i int) bool { return lines[i].name >= name })
}

// equalTo returns the lines that have this name.
func (x *agentIndex) equalTo(name string) (found []int32) {
	for i := x.from(name); i < len(x.lines) && x.lines[i].name == name; i++ {
		found = append(found, int32(i))
	}
	return found
}

// startingWith returns the lines whose names are token, or token followed by a byte that cannot
// continue it: "gptbot/1.0" names gptbot, and "gptbot-x" does not.
func (x *agentIndex) startingWith(token string) (found []int32) {
	for i := x.from(token); i < len(x.lines); i++ {
		rest, ok := strings.CutPrefix(x.lines[i].name, token)
		if !ok {
			break
		}
		if rest == "" || !isTokenByte(rest[0]) {
			found = append(found, int32(i))
		}
	}
	return found
}

// maxPartialName is the longest name that prefixesOf finds. It keeps the cost of searching a text for
// names in proportion to the text's length.
const maxPartialName = 128

// prefixesOf returns the first line of each name that text starts with.
func (x *agentIndex) prefixesOf(text string) (found []int32) {
	lines := x.sorted()
	text = text[:min(len(text), maxPartialName)]
	// The lines in the range are those that start with text[:n]. Any that equal it come first.
	from, to := 0, len(lines)
	for n := 0; from < to; n++ {
		if len(lines[from].name) == n {
			found = append(found, int32(from))
		}
		if n == len(text) {
			break
		}
		rest, c := lines[from:to], text[n]
		to = from + sort.Search(len(rest), func(i int) bool { return len(rest[i].name) > n && rest[i].name[n] > c })
		from += sort.Search(len(rest), func(i int) bool { return len(rest[i].name) > n && rest[i].name[n] >= c })
	}
	return found
}

// bestWithin returns the lines of one of the names that occur in text, other than "*". It takes the
// name whose first line comes first in the given order.
func (x *agentIndex) bestWithin(text string, compare func(a, b *agentLine) int) []int32 {
	var best *agentLine
	for start := range len(text) {
		for _, i := range x.prefixesOf(text[start:]) {
			if l := &x.lines[i]; l.name != anyAgent && (best == nil || compare(l, best) < 0) {
				best = l
			}
		}
	}
	if best == nil {
		return nil
	}
	return x.equalTo(best.name)
}

func earliestFirst(a, b *agentLine) int { return cmp.Compare(a.line, b.line) }

func longestFirst(a, b *agentLine) int {
	return cmp.Or(cmp.Compare(len(b.name), len(a.name)), earliestFirst(a, b))
}

// containing returns the lines whose names contain token.
func (x *agentIndex) containing(token string) (found []int32) {
	lines := x.sorted()
	x.suffixOnce.Do(func() {
		var text []byte
		for _, l := range lines {
			x.starts = append(x.starts, len(text))
			text = append(append(text, l.name...), '\n')
		}
		x.suffixes = suffixarray.New(text)
	})
	for _, at := range x.suffixes.Lookup([]byte(token), -1) {
		found = append(found, int32(sort.SearchInts(x.starts, at+1)-1))
	}
	return found
}
