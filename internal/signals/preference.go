package signals

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A preference is one "key=value" of Content-Usage or Content-Signal.
type preference struct{ key, value string }

// dictionaryMember matches one member of a structured-field dictionary
// (RFC 9651, section 3.2) with the comma after it, and captures key and value.
var dictionaryMember = sync.OnceValue(func() *regexp.Regexp {
	const (
		key        = `[a-z*][a-z0-9_.*-]*`
		token      = "[A-Za-z*][A-Za-z0-9!#$%&'*+.^_`|~:/-]*"
		bareItem   = `(?:` + token + `|[@]?-?[0-9]+(?:\.[0-9]+)?|%?"(?:[ !#-\[\]-~]|\\["\\])*"|:[A-Za-z0-9+/=]*:|\?[01])`
		parameters = `(?:; *` + key + `(?:=` + bareItem + `)?)*`
		innerList  = `\((?: *` + bareItem + parameters + `)* *\)`
	)
	return regexp.MustCompile(`^(` + key + `)(?:=(` + bareItem + `|` + innerList + `))?` + parameters + `[ \t]*(?:$|,[ \t]*)`)
})

// parseUsage reads an AIPREF expression. As the vocabulary draft has it, the
// last of a key counts, only the tokens y and n say anything, and an expression
// that is not a dictionary says nothing at all.
func parseUsage(text string) []preference {
	if text == "" || strings.HasSuffix(text, ",") {
		return nil
	}
	values := map[string]string{}
	for text != "" {
		member := dictionaryMember().FindStringSubmatch(text)
		if member == nil {
			return nil
		}
		values[member[1]] = member[2]
		text = text[len(member[0]):]
	}
	var list []preference
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if value := values[key]; value == "y" || value == "n" {
			list = append(list, preference{key, value})
		}
	}
	return list
}

// parseSignal reads a Content-Signal expression. It has no formal grammar, so
// case and spacing are free, and a part that makes no sense spoils no other.
func parseSignal(text string) []preference {
	var list []preference
	var previous string
	words := strings.FieldsFunc(strings.ReplaceAll(strings.ToLower(text), "=", " = "), func(r rune) bool {
		return strings.ContainsRune(ruleSeparators, r)
	})
	for i, word := range words {
		isKey := i+1 < len(words) && words[i+1] == "="
		if previous == "=" && i >= 2 && word != "=" && !isKey {
			list = append(list, preference{words[i-2], word})
		}
		previous = word
	}
	return list
}
