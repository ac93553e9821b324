package robots

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The reference matcher is the manual's words with no thought of speed. It takes
// the rules of one group, from line 2 on.
type referenceRule struct {
	Match
	regexp *regexp.Regexp
	length int
}

var escapeOrByte = regexp.MustCompile(`(?s)%[0-9a-fA-F]{2}|.`)

func referenceForm(s string, d Dialect) string {
	return escapeOrByte.ReplaceAllStringFunc(s, func(c string) string {
		var decoded byte
		if n, _ := fmt.Sscanf(c, "%%%x", &decoded); n == 1 {
			if d != Google && strings.Contains("abcdefghijklmnopqrstuvwxyz0123456789-._~", strings.ToLower(string(rune(decoded)))) {
				return string(rune(decoded))
			}
			return strings.ToUpper(c)
		}
		if c[0] >= 0x80 || d != Google && strings.Contains(" \"<>\\^`{|}*$", c) {
			return strings.ReplaceAll(fmt.Sprintf(" % X", c), " ", "%")
		}
		return c
	})
}

func referenceRules(lines []string, d Dialect) (rules []referenceRule) {
	add := func(m Match, path string) {
		pieces, end := []string{path}, ""
		if d != Draft1996 {
			if strings.HasSuffix(path, "$") {
				path, end = path[:len(path)-1], "$"
			}
			pieces = strings.Split(path, "*")
		}
		length := len(pieces) - 1 + len(end)
		for i := range pieces {
			normal := referenceForm(pieces[i], d)
			pieces[i], length = regexp.QuoteMeta(normal), length+len(normal)
		}
		rules = append(rules, referenceRule{m, regexp.MustCompile("^" + strings.Join(pieces, ".*") + end), length})
	}
	for i, text := range lines {
		key, path, _ := strings.Cut(text, ":")
		m := Match{key == "Allow", i + 2, text}
		switch path = strings.TrimSpace(path); {
		case path == "" && (d == Yandex2013 || d == Draft1996 && !m.Allowed):
			m.Allowed = !m.Allowed
			add(m, "/")
		case path == "":
		case d == Google2018 && path[0] != '/' && path[0] != '*':
			add(m, "/"+path)
		default:
			add(m, path)
			if slash := strings.LastIndex(path, "/"); d == Google && m.Allowed && slash >= 0 && strings.HasPrefix(path[slash:], "/index.htm") {
				add(m, path[:slash]+"/$")
			}
		}
	}
	return rules
}

func referenceMatch(rules []referenceRule, d Dialect, path string) Match {
	if d != Google {
		path = referenceForm(path, d)
	}
	best := referenceRule{Match: Match{Allowed: true}}
	if path == "/robots.txt" && (d == RFC9309 || d == Draft1996) {
		return best.Match
	}
	for _, r := range rules {
		if !r.regexp.MatchString(path) {
			continue
		}
		if d == Draft1996 {
			return r.Match
		}
		if r.length > best.length || r.length == best.length && r.Allowed && !best.Allowed {
			best = r
		}
	}
	return best.Match
}

func randomText(random *rand.Rand, parts []string, most int) (text string) {
	for range random.IntN(most + 1) {
		text += parts[random.IntN(len(parts))]
	}
	return text
}

func randomRules(random *rand.Rand, n int, parts []string, most int) []string {
	lines := make([]string, n)
	for i := range lines {
		start := []string{"/", "/", "/*", "*", ""}[random.IntN(5)]
		lines[i] = strings.TrimSpace([]string{"Allow: ", "Disallow: "}[random.IntN(2)] + strings.TrimSpace(start+randomText(random, parts, most)))
	}
	return lines
}

func TestMatchEqualsReference(t *testing.T) {
	random := rand.New(rand.NewPCG(9309, 1))
	parts := []string{"a", "a", "b", "ab", "abc", "/", "/", "*", "$", "?", " ", "é", "%c3%A9", "%61", "%2A", "%24", "%2f", "|", "/folder/", "index.html", "robots.txt"}
	for round := range 600 {
		d := Dialects()[round%len(Dialects())]
		lines := randomRules(random, 1+random.IntN([]int{6, 30, 120}[random.IntN(3)]), parts, 4)
		text := "User-agent: *\n" + strings.Join(lines, "\n")
		group, rules := Parse([]byte(text), d).Agent("bot"), referenceRules(lines, d)
		for range 3 * indexCost { // before and after the index is built
			path := "/" + randomText(random, parts, 6)
			if got, want := group.Match(path), referenceMatch(rules, d, path); got != want {
				t.Fatalf("%v, %q: got %+v, want %+v, in\n%s", d, path, got, want, text)
			}
		}
	}
}

func TestSplittingAGroupChangesNoVerdict(t *testing.T) {
	random := rand.New(rand.NewPCG(9309, 2))
	parts := []string{"a", "b", "abc", "/", "*", "$"}
	for range 200 {
		lines := randomRules(random, 1+random.IntN(80), parts, 4)
		whole, split := "User-agent: bot\n", "User-agent: bot\n"
		for _, text := range lines {
			if random.IntN(12) == 0 {
				whole, split = whole+"\n", split+"User-agent: bot\n"
			}
			whole, split = whole+text+"\n", split+text+"\n"
		}
		one, merged := Parse([]byte(whole), RFC9309).Agent("bot"), Parse([]byte(split), RFC9309).Agent("bot")
		if one.Policy() != merged.Policy() || !slices.Equal(one.Rules(), merged.Rules()) {
			t.Fatalf("policy or rules differ for\n%s", split)
		}
		for range 2 * indexCost {
			if path := "/" + randomText(random, parts, 6); one.Match(path) != merged.Match(path) {
				t.Fatalf("%q: got %+v, want %+v, in\n%s", path, merged.Match(path), one.Match(path), split)
			}
		}
	}
}

func TestPolicyEqualsTryingEveryPath(t *testing.T) {
	paths := []string{"/"}
	for i := 0; len(paths[i]) < 7; i++ {
		paths = append(paths, paths[i]+"a", paths[i]+"/", paths[i]+"z") // no rule has a z
	}
	random := rand.New(rand.NewPCG(9309, 3))
	seen := map[Policy]int{}
	for round := range 3000 {
		d := []Dialect{RFC9309, Google2018, Yandex2013}[round%3]
		text := "User-agent: *\n" + strings.Join(randomRules(random, 1+random.IntN(5), []string{"a", "/", "*", "*"}, 3), []string{"\n", "$\n"}[random.IntN(2)])
		text = strings.ReplaceAll(text, ":$", ":")
		group := Parse([]byte(text), d).Agent("*")
		want := PolicySome
		if !slices.ContainsFunc(paths, func(p string) bool { return group.Match(p).Allowed }) {
			want = PolicyAll
		} else if !slices.ContainsFunc(paths, func(p string) bool { return !group.Match(p).Allowed }) {
			want = PolicyNone
		}
		if seen[want]++; group.Policy() != want {
			t.Fatalf("%v: got %s, want %s, for\n%s", d, group.Policy(), want, text)
		}
	}
	if min(seen[PolicyNone], seen[PolicySome], seen[PolicyAll]) < 100 {
		t.Errorf("the random files are one-sided: %v", seen)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("\xEF\xBB\xBFUser-agent: a/1\r\nCrawl-delay: .5\n\nuser agent *\rAllow: /*%2a$ # c\nDisallow: é\nAllow:", "a", "/*?s=1")
	f.Add("User-agent: *\nDisallow: /\nAllow: */index.html\nHost: a.b:80\nClean-param: s&t /*\n<p>", "AdsBot-Google", "/%")
	f.Fuzz(func(t *testing.T, text, agent, path string) {
		for _, d := range Dialects() {
			file := Parse([]byte(text), d)
			for _, named := range file.Agents() {
				if !file.Names(named) {
					t.Errorf("%v lists %q, but does not name it", d, named)
				}
			}
			group := file.Agent(agent)
			m := group.Match("/" + path)
			if m.Line != 0 && (!slices.Contains(group.Lines(), m.Line) || m.Rule == "") || m.Line == 0 && !m.Allowed {
				t.Errorf("%v: %+v is not from lines %v", d, m, group.Lines())
			}
			if policy := group.Policy(); policy == PolicyNone && !m.Allowed || policy == PolicyAll && m.Allowed && !group.exempts(normalPath("/"+path)) {
				t.Errorf("%v: policy %s, but %+v", d, policy, m)
			}
			if allow, disallow := group.RuleCounts(); allow+disallow != len(group.Rules()) {
				t.Errorf("%v: %d and %d rules of %v", d, allow, disallow, group.Rules())
			}
			if clean, changed := file.Clean(path); changed != (clean != path) {
				t.Errorf("%v: Clean(%q) = %q, %v", d, path, clean, changed)
			}
			var codes []string
			for _, finding := range Lint([]byte(text), d) {
				codes = append(codes, finding.Code)
			}
			if slices.Sort(codes); !slices.Equal(slices.Compact(codes), file.Warnings()) {
				t.Errorf("%v: Warnings %v differ from Lint", d, file.Warnings())
			}
		}
	})
}

func FuzzCrawlerDialects(f *testing.F) {
	f.Add("<html>user agent a, b*\rUser-agent:\nDisallow: *\nUser-agent: a\nAllow: /*%2a;$ #c\nDisallow:", "a (b)", "?")
	f.Add("\xFF\xFEU\x00", "", "%")
	f.Fuzz(func(t *testing.T, text, agent, path string) {
		for _, d := range CrawlerDialects() {
			file := Parse([]byte(text), d)
			for _, named := range file.NamedAgents() {
				if named.Group.Policy(); named.Group != file.Agent(named.Token) {
					t.Errorf("%v: %q has two groups", d, named.Token)
				}
			}
			group := file.Agent(agent)
			m := group.Match("/" + path)
			if m.Line != 0 && !slices.Contains(group.Lines(), m.Line) || m.Line == 0 && !m.Allowed {
				t.Errorf("%v: %+v is not from lines %v", d, m, group.Lines())
			}
			if allow, disallow := group.RuleCounts(); allow+disallow != len(group.Rules()) {
				t.Errorf("%v: %d and %d rules of %v", d, allow, disallow, group.Rules())
			}
			Lint([]byte(text), d)
		}
	})
}
