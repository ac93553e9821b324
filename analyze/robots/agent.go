package robots

import (
	"cmp"
	"encoding/binary"
	"index/suffixarray"
	"slices"
	"sort"
	"strings"
	"sync"
)

const anyAgent = "*"

// Agent returns the rules that the crawler with this product token obeys: those
// of the groups that name it, else of those that name its family, else of the
// "*" groups. The result is never nil, and agents that obey the same groups get
// the same pointer.
func (f *File) Agent(token string) *Group {
	f.mu.Lock()
	defer f.mu.Unlock()
	g := f.byToken[token]
	if g == nil {
		g = f.groupOf(f.sectionsObeyed(token))
		if f.byToken == nil {
			f.byToken = map[string]*Group{}
		}
		f.byToken[token] = g
	}
	return g
}

// Names reports whether a group names the agent or its family. For "*", it
// reports whether there is a "*" group.
func (f *File) Names(token string) bool {
	return len(f.sectionsOfFamily(lowerASCII(token))) > 0
}

// Agents returns the distinct product tokens that the file names, "*" included,
// sorted and in lower case. "GPTBot/1.0" gives "gptbot". "MJ12bot" stays whole,
// except in the Google dialect, where it does name the agent "mj".
func (f *File) Agents() []string {
	tokens := make([]string, 0, len(f.agents.lines))
	for _, l := range f.agents.sorted() {
		if token := productToken(l.name); token != "" {
			tokens = append(tokens, token)
		}
	}
	slices.Sort(tokens)
	return slices.Compact(tokens)
}

func (f *File) sectionsObeyed(token string) []int32 {
	token = lowerASCII(token)
	sections := f.sectionsOfFamily(token)
	if blind := f.dialect.starBlind; len(sections) > 0 || blind != "" && strings.HasPrefix(token, blind) {
		return sections
	}
	return f.sectionsNaming(anyAgent)
}

func (f *File) sectionsOfFamily(token string) []int32 {
	sections := f.sectionsNaming(token)
	for _, family := range f.dialect.families {
		if len(sections) == 0 && strings.HasPrefix(token, family.prefix) {
			sections = f.sectionsNaming(family.parent)
		}
	}
	return sections
}

// sectionsNaming returns places in f.sections, in order.
func (f *File) sectionsNaming(token string) []int32 {
	var sections []int32
	switch {
	case token == "":
	case f.dialect.naming == bySubstring && token != anyAgent:
		sections = f.agents.containing(token)
	default:
		sections = f.agents.startingWith(token)
	}
	if f.dialect.firstGroupOnly && len(sections) > 1 {
		return []int32{slices.Min(sections)}
	}
	slices.Sort(sections)
	return slices.Compact(sections)
}

// groupOf returns the one Group of these sections. The caller holds f.mu.
func (f *File) groupOf(sections []int32) *Group {
	if len(sections) == 1 {
		s := f.sections[sections[0]]
		if s.alone == nil {
			s.alone = newGroup(f, sections)
		}
		return s.alone
	}
	var key []byte
	for _, i := range sections {
		key = binary.AppendUvarint(key, uint64(i))
	}
	g := f.merged[string(key)]
	if g == nil {
		g = newGroup(f, sections)
		if f.merged == nil {
			f.merged = map[string]*Group{}
		}
		f.merged[string(key)] = g
	}
	return g
}

// agentName returns the part of a User-agent value that can name an agent, in
// lower case.
func (s *settings) agentName(value string, a *arena) string {
	if isAnyAgent(value) {
		return anyAgent
	}
	if s.naming == byLeadingWord {
		value = span(value, isTokenByte)
	}
	start := a.reserve(len(value))
	for i := range len(value) {
		a.WriteByte(toLower(value[i]))
	}
	return a.String()[start:]
}

// isAnyAgent accepts words after the star, but not "*bot" or "*.*".
func isAnyAgent(value string) bool {
	return strings.HasPrefix(value, anyAgent) && (len(value) == 1 || isSpace(value[1]))
}

// isTokenByte is from RFC 9309, section 2.2.1.
func isTokenByte(c byte) bool { return isLetter(c) || c == '_' || c == '-' }

// productToken returns the name that a value starts with. Real names, such as
// MJ12bot and archive.org_bot, use more characters than the standard allows.
func productToken(value string) string {
	if isAnyAgent(value) {
		return anyAgent
	}
	token := span(value, func(c byte) bool { return isTokenByte(c) || isDigit(c) || c == '.' })
	return strings.TrimRight(token, ".")
}

func lowerASCII(s string) string {
	if span(s, func(c byte) bool { return c == toLower(c) }) == s {
		return s
	}
	lower := []byte(s)
	for i, c := range lower {
		lower[i] = toLower(c)
	}
	return string(lower)
}

// An agentLine is a User-agent line.
type agentLine struct {
	name    string
	line    int32
	section int32
}

// An agentIndex finds the lines that name an agent without reading them all, so
// that asking for each of a file's thousands of agents is not quadratic.
type agentIndex struct {
	lines    []agentLine
	sortOnce sync.Once

	suffixOnce sync.Once
	suffixes   *suffixarray.Index // of the sorted names, each followed by a line end
	starts     []int              // where each name starts in that text
}

func (x *agentIndex) add(l agentLine) { x.lines = append(x.lines, l) }

// sorted returns the lines by name, then in the file's order.
func (x *agentIndex) sorted() []agentLine {
	x.sortOnce.Do(func() {
		slices.SortFunc(x.lines, func(a, b agentLine) int {
			return cmp.Or(strings.Compare(a.name, b.name), int(a.line-b.line))
		})
	})
	return x.lines
}

func (x *agentIndex) startingWith(token string) (sections []int32) {
	lines := x.sorted()
	first := sort.Search(len(lines), func(i int) bool { return lines[i].name >= token })
	for _, l := range lines[first:] {
		rest, ok := strings.CutPrefix(l.name, token)
		if !ok {
			break
		}
		if rest == "" || token != anyAgent && !isTokenByte(rest[0]) {
			sections = append(sections, l.section)
		}
	}
	return sections
}

func (x *agentIndex) containing(token string) (sections []int32) {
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
		sections = append(sections, lines[sort.SearchInts(x.starts, at+1)-1].section)
	}
	return sections
}
