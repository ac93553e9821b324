package robots

import (
	"cmp"
	"slices"
	"strings"
)

// A Severity says how much a [Finding] matters.
type Severity string

const (
	// SeverityError means that crawlers of the dialect do not allow and disallow
	// what the author meant them to.
	SeverityError Severity = "error"
	// SeverityWarning means that they ignore a line that allows and disallows
	// nothing, or that crawlers of another dialect read a line differently.
	SeverityWarning Severity = "warning"
)

// A Finding is a line that may not mean what its author intended.
type Finding struct {
	Line     int
	Severity Severity
	Code     string // stable, such as "misspelt_key"
	Message  string // what a crawler will do, and the fix; it may quote the file
}

// Lint returns the findings in a robots.txt, by line, as dialect d reads it.
func Lint(body []byte, d Dialect) []Finding {
	var findings []Finding
	f := Parse(body, d)
	f.lint(func(ft *fault, at place) {
		isError, message := ft.describe(at, f.dialect)
		severity := SeverityWarning
		if isError {
			severity = SeverityError
		}
		findings = append(findings, Finding{int(at.line), severity, ft.code, message})
	})
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
	return findings
}

// Warnings returns the distinct codes that [Lint] would give, sorted, without
// the cost of its messages.
func (f *File) Warnings() []string {
	var codes []string
	f.lint(func(ft *fault, _ place) {
		if !slices.Contains(codes, ft.code) {
			codes = append(codes, ft.code)
		}
	})
	slices.Sort(codes)
	return codes
}

// A place is where a fault is, with what its message needs.
type place struct {
	line  int32
	text  string // the key or value at fault
	key   key    // what the line is, or was meant to be
	read  bool   // the dialect understood the line all the same
	other int32  // the other line involved
}

// A linter reads a file's lines a second time, so that parsing pays nothing for it.
type linter struct {
	lineReader
	report func(*fault, place)

	html          bool  // markup has been reported, so what follows is noise
	hostLine      int32 // of the valid Host
	grouped       bool  // there has been a User-agent line
	listing       bool  // and no rule after it
	joiner        int32 // a line after the listed agents that looks like the end of their group
	joinerEnds    bool  // and in this dialect is
	blankLine     int32 // the first since the group's last line
	emptyDisallow int32 // in this group
}

func (f *File) lint(report func(*fault, place)) {
	l := linter{lineReader: newLineReader(f.text, f.dialect), report: report}
	if isUTF16(f.text) {
		report(utf16Text, place{line: 1})
		return
	}
	for l.next() {
		l.checkLine()
	}
	if f.oversize {
		if endsInCutLine := f.dialect.keepsCutLine && l.offset > len(f.text); !endsInCutLine {
			l.number++
		}
		report(tooLarge, place{line: l.number})
	}
	f.lintRepeatedAgents(report)
	if f.dialect.firstMatch {
		f.lintRuleOrder(report)
	}
}

// isUTF16 knows the encoding by its byte order mark, or by ASCII with a zero
// beside each byte.
func isUTF16(s string) bool {
	return strings.HasPrefix(s, "\xFF\xFE") || strings.HasPrefix(s, "\xFE\xFF") ||
		len(s) >= 4 && (s[0] == 0) == (s[2] == 0) && (s[1] == 0) == (s[3] == 0) && (s[0] == 0) != (s[1] == 0)
}

// flag reports a fault in the current line's value.
func (l *linter) flag(ft *fault) { l.report(ft, place{line: l.number, text: l.value, key: l.key}) }

func (l *linter) checkLine() {
	if l.blank && l.grouped && l.blankLine == 0 {
		l.blankLine = l.number
	}
	if l.text == "" {
		return
	}
	if l.key == keyNone || l.key == keyUnknown {
		l.checkUnread()
		return
	}
	if l.dialect.looseKeys {
		l.checkLooseKey()
	}
	if l.length > googleLineLimit && l.hash-l.start > googleLineLimit {
		l.flag(longLine)
	}
	if l.inGroup() {
		l.checkGrouping()
	}
	if !isASCII(l.value) && l.checkEncoding() {
		return
	}
	l.checkValue()
}

// checkGrouping finds lines that are not in the group that they seem to be in.
func (l *linter) checkGrouping() {
	switch {
	case l.key == keyUserAgent:
		if l.joiner != 0 {
			l.report(joinedGroup, place{line: l.number, other: l.joiner, read: l.joinerEnds})
		} else if l.listing && l.blankLine != 0 {
			l.report(blankInGroup, place{line: l.blankLine, key: keyUserAgent})
		}
		l.grouped, l.listing = true, true
		l.joiner, l.joinerEnds, l.emptyDisallow = 0, false, 0
	case !l.grouped:
		l.flag(outsideGroup)
	case l.isRule():
		if l.blankLine != 0 {
			l.report(blankInGroup, place{line: l.blankLine, key: l.key})
		}
		l.listing, l.joiner = false, 0
	case l.listing:
		l.joiner, l.joinerEnds = l.number, l.joinerEnds || l.dialect.endsAgents(&l.line)
	}
	if l.key == keyUserAgent || l.isRule() {
		l.blankLine = 0
	}
}

func (f *File) lintRepeatedAgents(report func(*fault, place)) {
	var first agentLine
	for _, l := range f.agents.sorted() {
		if l.name != first.name {
			first = l
		} else if l.name != "" && l.section != first.section {
			report(repeatedAgent, place{line: l.line, text: l.name, other: first.line})
		}
	}
}

// lintRuleOrder finds the rules that would win by length, but come too late.
func (f *File) lintRuleOrder(report func(*fault, place)) {
	for _, s := range f.sections {
		if s.allows == 0 || s.disallows == 0 {
			continue
		}
		for i := range s.rules {
			r := &s.rules[i]
			if winner := s.best(r.glob, r); winner.allow != r.allow {
				report(ruleOrder, place{line: r.line, other: winner.line})
			}
		}
	}
}
