package robots

import "strings"

// endsAgents reports whether a User-agent line after l starts a new group.
func (s *settings) endsAgents(l *line) bool {
	switch l.key {
	case keyAllow, keyDisallow:
		return true
	case keyUserAgent:
		return false
	case keyCrawlDelay:
		return s.delayEndsAgents
	case keyNone:
		return s.unknownEndsAgents && l.text != ""
	case keySitemap, keyHost:
		return s.anyKeyEndsAgents
	}
	return s.anyKeyEndsAgents || s.unknownEndsAgents
}

// addAgent adds the current User-agent line to the list of agents that it continues or starts.
func (p *parser) addAgent() {
	name := p.dialect.agentName(p.value, &p.arena)
	switch {
	case p.dialect.sharesGroups:
		p.joinSharedGroup(name)
	case !p.inAgentList:
		p.openSection()
	}
	if p.listHasSignal {
		p.file.signalsSplitLists = true
		p.openList()
	}
	p.open.agents++
	if p.hasStar && p.dialect.starHidesAgents {
		return
	}
	p.hasStar = p.hasStar || name == anyAgent
	p.indexNames(name)
}

// indexNames adds the current line to the index under each name that the dialect finds in it.
func (p *parser) indexNames(name string) {
	switch p.dialect.naming {
	case byAnyWord:
		for word := range strings.FieldsFuncSeq(name, isAgentSeparator) {
			p.indexName(word)
		}
	case byLongestInAgent:
		// Protego skips an empty value, and tries one with stars both with and without them.
		if name != "" {
			p.indexName(name)
		}
		if bare := strings.ReplaceAll(name, "*", ""); bare != "" && bare != name {
			p.indexName(bare)
		}
	default:
		p.indexName(name)
	}
}

func isAgentSeparator(r rune) bool { return r == ' ' || r == '\t' || r == ',' }

func (p *parser) indexName(name string) {
	section := int32(len(p.file.sections) - 1)
	l := agentLine{name: name, value: p.value, line: p.number, section: section, list: p.list}
	p.file.agents.lines = append(p.file.agents.lines, l)
	p.file.agents.initials |= initialsBit(name)
}
