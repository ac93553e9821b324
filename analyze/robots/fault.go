package robots

import (
	"fmt"
	"strconv"
	"strings"
)

// A fault is a kind of [Finding].
type fault struct {
	code string
	// describe says whether the fault is an error in the dialect, and what
	// crawlers will do about it.
	describe func(at place, d *settings) (isError bool, message string)
}

// faults lists every kind, for the manual to be checked against.
var faults []*fault

func newFault(code string, describe func(place, *settings) (bool, string)) *fault {
	ft := &fault{code, describe}
	faults = append(faults, ft)
	return ft
}

// ignoredValue makes the warning for a directive whose value is not valid.
func ignoredValue(code, valid string) *fault {
	return newFault(code, func(at place, _ *settings) (bool, string) {
		return false, fmt.Sprintf("crawlers ignore this %s: %s is not %s", keyNames[at.key], at.quoted(), valid)
	})
}

// dialectsWhere lists the names of the dialects that have a property.
func dialectsWhere(has func(*settings) bool) string {
	var names []string
	for i := range dialects {
		if has(&dialects[i]) {
			names = append(names, dialects[i].name)
		}
	}
	return strings.Join(names, " and ")
}

// quoted returns the start of the text at fault, safe to print.
func (at place) quoted() string {
	const shown = 60
	if len(at.text) > shown {
		return strconv.Quote(at.text[:shown]) + "..."
	}
	return strconv.Quote(at.text)
}

// decides reports whether the line has a say in what is allowed.
func (at place) decides() bool {
	return at.key == keyAllow || at.key == keyDisallow || at.key == keyUserAgent
}

// ignored says what comes of a line that is not understood.
func (at place) ignored() string {
	switch {
	case at.read:
		return "this dialect reads the line, but the others ignore it"
	case at.key == keyUserAgent:
		return "crawlers ignore the line, and give the rules below to the group above, if any"
	}
	return "crawlers ignore the line"
}

// Faults of the whole file.
var (
	utf16Text = newFault("utf16", func(place, *settings) (bool, string) {
		return true, "the file is UTF-16, so crawlers find no rules in it and fetch everything; save it as UTF-8"
	})
	htmlText = newFault("html", func(place, *settings) (bool, string) {
		return true, "this is HTML; crawlers skip the markup and obey only the lines that happen to be directives; serve plain text"
	})
	tooLarge = newFault("too_large", func(_ place, d *settings) (bool, string) {
		effect := "ignore this line and all after it"
		if d.oversizeAllowsAll {
			effect = "ignore all of it and fetch everything"
		} else if d.keepsCutLine {
			effect = "stop reading in this line, and obey the part that they have"
		}
		return true, fmt.Sprintf("the file is over %d KiB, so crawlers %s; shorten it", d.sizeLimit>>10, effect)
	})
)

// Faults of a line's form.
var (
	misspeltKey = newFault("misspelt_key", func(at place, _ *settings) (bool, string) {
		return at.decides() && !at.read, fmt.Sprintf("%s is not a key: %s; write %q", at.quoted(), at.ignored(), keyNames[at.key])
	})
	missingColon = newFault("missing_colon", func(at place, _ *settings) (bool, string) {
		return at.decides() && !at.read, fmt.Sprintf("no colon after %s: %s; write %q", at.quoted(), at.ignored(), keyNames[at.key]+":")
	})
	unknownKey = newFault("unknown_key", func(at place, _ *settings) (bool, string) {
		return false, fmt.Sprintf("no dialect has the key %s, so crawlers ignore the line", at.quoted())
	})
	strayText = newFault("stray_text", func(at place, _ *settings) (bool, string) {
		return false, fmt.Sprintf("crawlers ignore %s, which is not \"key: value\"; start a comment with #", at.quoted())
	})
	curlyQuotes = newFault("curly_quotes", func(at place, _ *settings) (bool, string) {
		// Inside a path, they may well be part of a page's title.
		enclosing := strings.Trim(at.text, quoteMarks) != at.text
		return at.decides() && enclosing, fmt.Sprintf("crawlers take the curly quotes as part of %s; remove any that do not belong there", at.quoted())
	})
	notUTF8 = newFault("not_utf8", func(at place, _ *settings) (bool, string) {
		return false, fmt.Sprintf("%s is not UTF-8; crawlers compare its bytes, which a URL in UTF-8 will not match; save the file as UTF-8", at.quoted())
	})
	longLine = newFault("long_line", func(at place, d *settings) (bool, string) {
		return at.decides() && d.lineLimit != 0, fmt.Sprintf("under %s, crawlers obey only the first %d bytes of this line; shorten it",
			dialectsWhere(func(s *settings) bool { return s.lineLimit != 0 }), googleLineLimit)
	})
)

// Faults of grouping.
var (
	outsideGroup = newFault("outside_group", func(at place, _ *settings) (bool, string) {
		return at.decides(), fmt.Sprintf("crawlers ignore this %s, as it comes before any User-agent; put \"User-agent: *\" above it", keyNames[at.key])
	})
	joinedGroup = newFault("joined_group", func(at place, _ *settings) (bool, string) {
		where := "crawlers"
		if at.read {
			where = "under rfc9309, crawlers"
		}
		return !at.read, fmt.Sprintf("%s do not end a group at line %d, so the agents above it get the rules below too; add \"Allow: /\" to their group", where, at.other)
	})
	blankInGroup = newFault("blank_line_in_group", func(at place, d *settings) (bool, string) {
		if at.key == keyUserAgent {
			return false, fmt.Sprintf("the agents above this blank line get the rules of those below, but under %s get none; remove it, or give them rules",
				dialectsWhere(func(s *settings) bool { return s.blankEndsGroup }))
		}
		return d.blankIsError || d.blankEndsGroup, fmt.Sprintf("under %s, crawlers end the group at this blank line and ignore the rules below, and %s forbids it; remove it",
			dialectsWhere(func(s *settings) bool { return s.blankEndsGroup }), dialectsWhere(func(s *settings) bool { return s.blankIsError }))
	})
	repeatedAgent = newFault("repeated_agent", func(at place, d *settings) (bool, string) {
		return d.firstGroupOnly, fmt.Sprintf("%s has a group at line %d too; under %s, crawlers obey only that one, while others merge the two; join them",
			at.quoted(), at.other, dialectsWhere(func(s *settings) bool { return s.firstGroupOnly }))
	})
)

// Faults of a User-agent value.
var (
	badAgent = newFault("bad_agent", func(at place, d *settings) (bool, string) {
		return d.naming != bySubstring || at.text == "", fmt.Sprintf("%s does not start with a product token, so crawlers do not find their name in it; write a bare name, or *", at.quoted())
	})
	severalAgents = newFault("several_agents", func(at place, d *settings) (bool, string) {
		isList := strings.HasPrefix(trimSpace(at.text[len(productToken(at.text)):]), ",")
		holdsRule := strings.Contains(lowerASCII(at.text), "allow:")
		return isList && d.naming != bySubstring || holdsRule, fmt.Sprintf("%s is more than one word, and most crawlers read it as %q; give each agent a line and a one-word name", at.quoted(), productToken(at.text))
	})
	agentCut = newFault("agent_cut", func(at place, _ *settings) (bool, string) {
		return false, fmt.Sprintf("under %s, crawlers read %s as %q: a product token has only letters, _ and -",
			dialectsWhere(func(s *settings) bool { return s.naming == byLeadingWord }), at.quoted(), span(at.text, isTokenByte))
	})
)

// Faults of a rule.
var (
	noLeadingSlash = newFault("no_leading_slash", func(at place, d *settings) (bool, string) {
		return !d.addsSlash, fmt.Sprintf("%s does not start with /, so crawlers match it to no URL, except under %s; start it with / or *",
			at.quoted(), dialectsWhere(func(s *settings) bool { return s.addsSlash }))
	})
	fullURL = newFault("full_url", func(at place, _ *settings) (bool, string) {
		return true, fmt.Sprintf("crawlers compare rules with paths, so the full URL %s does not match its page; remove the scheme and host", at.quoted())
	})
	spaceInPath = newFault("space_in_path", func(at place, _ *settings) (bool, string) {
		return strings.Contains(at.text, " /"), fmt.Sprintf("crawlers read %s as one path, with the space in it; give each path a line, or write %%20", at.quoted())
	})
	innerDollar = newFault("inner_dollar", func(at place, _ *settings) (bool, string) {
		return false, fmt.Sprintf("crawlers look for a literal $ in %s: it marks the end of a URL only as a rule's last character", at.quoted())
	})
	escapedCharacter = newFault("escaped_character", func(at place, _ *settings) (bool, string) {
		return false, fmt.Sprintf("under %s, crawlers match %s only to URLs that are escaped the same way, while others match the plain spelling too",
			dialectsWhere(func(s *settings) bool { return s.rawURLs }), at.quoted())
	})
	emptyAllow = newFault("empty_allow", func(_ place, d *settings) (bool, string) {
		return d.emptyAllowDisallows, fmt.Sprintf("under %s, crawlers read an empty Allow as \"Disallow: /\", while others ignore it; write \"Allow: /\", or remove it",
			dialectsWhere(func(s *settings) bool { return s.emptyAllowDisallows }))
	})
	emptyDisallow = newFault("empty_disallow", func(at place, d *settings) (bool, string) {
		return d.firstMatch, fmt.Sprintf("under %s, crawlers read an empty Disallow as \"Allow: /\", which can override line %d; remove it",
			dialectsWhere(func(s *settings) bool { return s.emptyDisallowAllows }), at.other)
	})
	indexAllow = newFault("index_allow", func(at place, _ *settings) (bool, string) {
		return false, fmt.Sprintf("under %s, crawlers take %s to allow the folder's own URL too, while others do not; add an Allow for the folder, ending in /$",
			dialectsWhere(func(s *settings) bool { return s.indexAllowsFolder }), at.quoted())
	})
	literalWildcard = newFault("literal_wildcard", func(at place, d *settings) (bool, string) {
		return true, fmt.Sprintf("%s has no wildcards, so crawlers look for the * or $ of %s in the URL itself; list plain prefixes", d.name, at.quoted())
	})
	ruleOrder = newFault("rule_order", func(at place, d *settings) (bool, string) {
		return true, fmt.Sprintf("under %s, crawlers obey the first rule that matches, so line %d always overrides this one; move it above that line", d.name, at.other)
	})
)

// Faults of the other directives.
var (
	badSitemap    = ignoredValue("bad_sitemap", "a full URL, with scheme and host")
	badCrawlDelay = ignoredValue("bad_crawl_delay", "a number of seconds, such as 2 or 0.5")
	badHost       = ignoredValue("bad_host", "one host name with an optional port, such as example.com:8080")
	badCleanParam = ignoredValue("bad_clean_param", "\"name&name /path\" in at most 500 characters, with only A-Za-z0-9.-/*_ in the path")
	repeatedHost  = newFault("repeated_host", func(at place, _ *settings) (bool, string) {
		return false, fmt.Sprintf("crawlers take the Host of line %d, and ignore this one; remove it", at.other)
	})
)
