package crawlers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// maxAgents is several times the longest public list of crawlers. Each agent has a row for every site.
const maxAgents = 10_000

// Expand turns the values of --agent into product tokens, in the order given
// and without duplicates. A value may hold several names between commas; a name
// is a token, "*", a set such as "@ai-training", "@" and a file of names, or a whole User-Agent string.
// The members of each set or file that was named are returned in sets.
func Expand(names []string) (agents []string, sets map[string][]string, err error) {
	isListed := map[string]bool{}
	for _, value := range names {
		for _, name := range splitNames(value) {
			tokens, err := tokensOfArgument(name)
			if err != nil {
				return nil, nil, err
			}
			if strings.HasPrefix(name, "@") {
				if sets == nil {
					sets = map[string][]string{}
				}
				sets[setName(name)] = tokens
			}
			for _, token := range tokens {
				if key := strings.ToLower(token); !isListed[key] {
					isListed[key] = true
					agents = append(agents, token)
				}
			}
		}
	}
	if len(agents) > maxAgents {
		return nil, nil, fmt.Errorf("%s agents are given, and the limit is %s; divide them among several runs",
			plaintext.Number(len(agents)), plaintext.Number(maxAgents))
	}
	return agents, sets, nil
}

// setName gives a built-in set its one spelling. A file keeps its own.
func setName(name string) string {
	if containsFold(Sets(), name) {
		return strings.ToLower(name)
	}
	return name
}

// Members returns the crawlers of a set such as "@ai-training".
func Members(set string) ([]Crawler, error) {
	members := slices.DeleteFunc(All(), func(c Crawler) bool { return !strings.EqualFold(c.Set(), set) })
	if len(members) == 0 {
		return nil, fmt.Errorf("there is no set of crawlers named %q; the sets are %s", set, setList())
	}
	return members, nil
}

func setList() string { return strings.Join(Sets(), ", ") }

// tokensOfArgument returns the product tokens that one name given to --agent stands for.
func tokensOfArgument(name string) ([]string, error) {
	path, hasAt := strings.CutPrefix(name, "@")
	if hasAt && !containsFold(Sets(), name) {
		return tokensInFile(path)
	}
	return tokensOf(name)
}

// tokensOf returns the product tokens of a name that is not a file's.
func tokensOf(name string) ([]string, error) {
	switch {
	case name == "":
		return nil, fmt.Errorf("an agent's name is empty; give a product token such as GPTBot, * or one of the sets %s",
			setList())
	case name[0] == '@':
		members, err := Members(name)
		var tokens []string
		for _, c := range members {
			tokens = append(tokens, c.Token)
		}
		return tokens, err
	case containsFold(Sets(), "@"+name):
		// As a token it would match no group, and quietly be judged as "*".
		return nil, fmt.Errorf("%q is a set of crawlers; write @%s", name, strings.ToLower(name))
	case name == "*" || isToken(name) || isPhrase(name):
		return []string{name}, nil
	case !strings.ContainsAny(name, "/("):
		return nil, fmt.Errorf("%q is not a product token; give one word such as GPTBot, "+
			"and put commas between several", name)
	}
	if token := ProductToken(name); token != "" {
		return []string{token}, nil
	}
	return nil, fmt.Errorf("%q names no crawler; give a product token such as GPTBot, "+
		"or * for the rules that bind any crawler", name)
}

// isPhrase reports whether name is one name of several words, such as "Sogou web spider". If one of
// the words is a built-in crawler, it is more likely a list that lacks its commas.
func isPhrase(name string) bool {
	return !slices.ContainsFunc(strings.Split(name, " "), func(w string) bool { return !isToken(w) || isBuiltIn(w) })
}

// splitNames cuts at commas, but not at the one in "(KHTML, like Gecko)".
func splitNames(value string) []string {
	var names []string
	depth, start := 0, 0
	for i, c := range value {
		switch {
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
		case c == ',' && depth == 0:
			names = append(names, strings.TrimSpace(value[start:i]))
			start = i + 1
		}
	}
	return append(names, strings.TrimSpace(value[start:]))
}

func containsFold(list []string, s string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return strings.EqualFold(item, s) })
}
