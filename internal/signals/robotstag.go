package signals

import (
	"slices"
	"strings"
)

const ruleSeparators = ",; \t\r\n"

var (
	// defaultRules say what holds anyway, so they are no statement.
	defaultRules = []string{"", "all", "index", "follow", "archive"}
	// optOutRules are those that cannot be taken for the content of another kind of meta tag.
	optOutRules = []string{"noai", "noimageai", "noindex", "nofollow", "noarchive", "nocache", "nosnippet",
		"noimageindex", "ai-training", "ai-grounding"}
)

// appendRobotsRules appends the rules of one robots meta tag or X-Robots-Tag
// line. In it, "bot:" addresses the rules that follow to that bot.
func appendRobotsRules(list []Statement, source, agent, text string) []Statement {
	for text != "" {
		var word, value string
		word, text = cutWord(text, ruleSeparators+":")
		word = strings.ToLower(word)
		rest, colon := strings.CutPrefix(strings.TrimLeft(text, " \t"), ":")
		switch {
		case !colon:
		case word == "unavailable_after" || word == "unavailable-after":
			value, text = cutDate(rest)
		case strings.HasPrefix(word, "max-"), word == "ai-training", word == "ai-grounding":
			value, text = cutValue(rest)
		case word == "robots":
			agent, text = anyAgent, rest
			continue
		default:
			text = rest
			if word != "" {
				agent = word
			}
			continue
		}
		if !slices.Contains(defaultRules, word) {
			list = add(list, maxPageStatements, newStatement(source, agent, word, value))
		}
	}
	return list
}

func startsWithOptOut(text string) bool {
	for range 3 { // "index, follow, noai"
		var word string
		word, text = cutWord(text, ruleSeparators+":")
		word = strings.ToLower(word)
		if !slices.Contains(defaultRules, word) {
			return slices.Contains(optOutRules, word)
		}
	}
	return false
}

// cutWord skips separators, and cuts text before the next of ends.
func cutWord(text, ends string) (word, rest string) {
	return cutBefore(strings.TrimLeft(text, ruleSeparators), ends)
}

func cutValue(text string) (value, rest string) {
	value, rest = cutBefore(strings.TrimLeft(text, " \t"), ruleSeparators)
	return strings.ToLower(value), rest
}

// cutDate cuts at the first comma that is not part of the date, as those in
// "Wed, 03 Dec 2025" and "Wednesday, December 3, 2025" are.
func cutDate(text string) (date, rest string) {
	date, rest = cutBefore(text, ",")
	for range 2 {
		if rest == "" {
			break
		}
		next, after := cutBefore(rest[1:], ",")
		first, _ := cutWord(next, " ")
		if !strings.ContainsAny(next, digits) || strings.ContainsAny(first, ":_") {
			break
		}
		date, rest = text[:len(text)-len(after)], after
	}
	return strings.TrimSpace(date), rest
}

const digits = "0123456789"

func cutBefore(text, ends string) (before, rest string) {
	if i := strings.IndexAny(text, ends); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}
