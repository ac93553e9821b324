package robots

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"sync/atomic"
)

const anyAgent = "*"

// Agent returns the rules that the crawler with this product token obeys: those
// of the groups that name it, else of those that name its family, else of the
// "*" groups. The result is never nil, and agents that obey the same groups get
// the same pointer, unless a signal splits a list of agents; see [Group.Directives].
//
// The Heritrix and Protego dialects search a whole User-Agent header, which may
// be given in place of the token. In the Heritrix dialects a string with no space
// is a token, and stands for a usual header that has it in lower case.
func (f *File) Agent(token string) *Group {
	if f.surelyOmits(token) && !f.dialect.ignoresStar(token) {
		token = anyAgent
	}
	if g := f.byToken.lookupFirst(token); g != nil {
		return g
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	g := f.byToken.overflow[token]
	if g == nil {
		g = f.groupOfLines(f.linesObeyed(token))
		f.byToken.add(token, g)
	}
	return g
}

// A groupCache remembers the group of each token. Most callers ask for the same few tokens, so the
// first four are kept in an array that can be read without a lock. An entry is written once, before
// filled counts it. Adding, and reading overflow, need File.mu.
type groupCache struct {
	filled atomic.Int32
	first  [4]struct {
		token string
		group *Group
	}
	overflow map[string]*Group
}

func (c *groupCache) lookupFirst(token string) *Group {
	for i := range c.filled.Load() {
		if c.first[i].token == token {
			return c.first[i].group
		}
	}
	return nil
}

func (c *groupCache) add(token string, g *Group) {
	if n := int(c.filled.Load()); n < len(c.first) {
		c.first[n].token, c.first[n].group = token, g
		c.filled.Add(1)
		return
	}
	if c.overflow == nil {
		c.overflow = map[string]*Group{}
	}
	c.overflow[token] = g
}

// Names reports whether a group names the agent or its family. For "*", it
// reports whether there is a "*" group.
func (f *File) Names(token string) bool {
	return !f.surelyOmits(token) && len(f.linesOfFamily(token)) > 0
}

// OwnGroup returns the groups that name just this token, in any dialect, or nil if there are none.
// It is for a token that stands for a purpose, for which "*" does not speak. The token is in lower case.
func (f *File) OwnGroup(token string) *Group {
	if f.agents.initials&initialsBit(token) == 0 {
		return nil
	}
	lines := f.agents.startingWith(token)
	if len(lines) == 0 {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.rulesOfLines(lines)
}

// Agents returns the distinct product tokens that the file names, "*" included,
// sorted and in lower case. "GPTBot/1.0" gives "gptbot". "MJ12bot" stays whole,
// except in the Google dialect, where it does name the agent "mj".
func (f *File) Agents() []string {
	tokens := []string{}
	for _, agent := range f.NamedAgents() {
		tokens = append(tokens, agent.Token)
	}
	return tokens
}

// A NamedAgent is one of [File.Agents], with the rules that it obeys.
type NamedAgent struct {
	Token string
	// AsWritten is the whole User-agent value, such as "Offline Explorer" for "offline". Of several
	// values, it is one that is just the token, or else the first in the file.
	AsWritten string
	Group     *Group
}

// NamedAgents returns [File.Agents], with what the file says to each.
func (f *File) NamedAgents() []NamedAgent {
	type naming struct {
		token string
		*agentLine
	}
	lines, namings := f.agents.sorted(), make([]naming, 0, 16)
	for i := range lines {
		if token := productToken(lines[i].name); token != "" {
			namings = append(namings, naming{token, &lines[i]})
		}
	}
	rank := func(n naming) int32 {
		if strings.EqualFold(n.value, n.token) {
			return n.line - math.MaxInt32
		}
		return n.line
	}
	slices.SortFunc(namings, func(a, b naming) int {
		if a.token != b.token {
			return strings.Compare(a.token, b.token)
		}
		return cmp.Compare(rank(a), rank(b))
	})
	namings = slices.CompactFunc(namings, func(a, b naming) bool { return a.token == b.token })

	f.mu.Lock()
	defer f.mu.Unlock()
	agents := make([]NamedAgent, len(namings))
	for i, n := range namings {
		agents[i] = NamedAgent{n.token, n.value, f.groupOfLines(f.linesObeyed(n.token))}
	}
	return agents
}

// groupOfLines returns the Group of an agent that these User-agent lines name. It overwrites lines.
// The caller holds f.mu.
func (f *File) groupOfLines(lines []int32) *Group {
	var lists []int32
	if f.signalsSplitLists {
		for _, i := range lines {
			lists = append(lists, f.agents.lines[i].list)
		}
	}
	g := f.rulesOfLines(lines)
	if len(lists) == 0 {
		return g
	}
	slices.Sort(lists)
	lists = slices.Compact(lists)
	// The word makes the key's length odd, which that of a key of sections never is.
	return f.mergedGroup("lists"+keyOfIndexes(lists), func() *Group { return g.withSignalsOf(lists) })
}

// rulesOfLines returns the Group of the sections that these User-agent lines lead to. It overwrites
// lines. The caller holds f.mu.
func (f *File) rulesOfLines(lines []int32) *Group {
	if f.dialect.sharesGroups && len(lines) > 0 {
		shared := f.shared[f.agents.lines[lines[0]].name]
		if shared.group == nil {
			shared.group = new(Group).merge(f, shared.sections)
		}
		return shared.group
	}
	sections := lines
	for n, i := range lines {
		sections[n] = f.agents.lines[i].section
	}
	slices.Sort(sections)
	return f.groupOf(slices.Compact(sections))
}

// groupOf returns the Group of these sections, and makes it on first use. The caller holds f.mu.
func (f *File) groupOf(sections []int32) *Group {
	if len(sections) == 1 {
		s := f.sections[sections[0]]
		if s.ownGroup == nil {
			s.ownGroup = new(Group)
		}
		if s.ownGroup.file == nil {
			s.ownGroup.merge(f, sections)
		}
		return s.ownGroup
	}
	return f.mergedGroup(keyOfIndexes(sections), func() *Group { return new(Group).merge(f, sections) })
}

// mergedGroup returns the entry of f.merged, and makes it on first use. The caller holds f.mu.
func (f *File) mergedGroup(key string, build func() *Group) *Group {
	if f.merged == nil {
		f.merged = map[string]*Group{}
	}
	if f.merged[key] == nil {
		f.merged[key] = build()
	}
	return f.merged[key]
}

// keyOfIndexes returns four bytes for each index.
func keyOfIndexes(indexes []int32) string {
	key := make([]byte, 0, 32)
	for _, i := range indexes {
		key = binary.BigEndian.AppendUint32(key, uint32(i))
	}
	return string(key)
}
