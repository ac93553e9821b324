package signals

import (
	"fmt"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

func parse(text string) *robots.File { return robots.Parse([]byte(text), robots.RFC9309) }

func inForce(text, agent, path string) []Statement {
	file := parse(text)
	return ForAgent(file, agent).Match(path, file.Agent(agent).Match(path).Allowed)
}

const usageRobots = `User-agent: *
Disallow: /never/
Content-Usage: train-ai=n
content-usage:	/open/	train-ai=y # for all
Content-Usage: /open/*.jpg$ train-ai=n
Content-Usage: /found/ search=y
Content-Usage: /silent/
Content-Usage: /both/ train-ai=n
Content-Usage: /both/ train-ai=y
Content-Usage: /tie/a train-ai=y
Content-Usage: /tie/* train-ai=n
Content-Usage: /café train-ai=y

User-agent: FriendBot
Allow: /
Content-Usage: train-ai=y

User-agent: OtherBot
Allow: /
`

const signalRobots = `License: https://a.example/license.xml
User-agent: *
Content-Signal: search=yes,ai-train=no
Allow: /

User-agent: *
Disallow: /private/
Content-Signal: /blog/ Search = No
Content-Signal: /open/ ai-train=yes, ai-input=, use=full
License: /relative.xml
License: https://b.example/terms.xml
`

func TestStatementsInForce(t *testing.T) {
	for _, c := range []struct{ text, agent, path, want string }{
		{usageRobots, "*", "/a", "content-usage * train-ai=n"},
		{usageRobots, "*", "/open/a", "content-usage * train-ai=y"},
		{usageRobots, "*", "/Open/a", "content-usage * train-ai=n"},
		{usageRobots, "*", "/open/a.jpg", "content-usage * train-ai=n"},
		{usageRobots, "*", "/open/a.jpg?x", "content-usage * train-ai=y"},
		{usageRobots, "*", "/caf%C3%A9", "content-usage * train-ai=y"},
		{usageRobots, "*", "/found/a", "content-usage * search=y"},
		{usageRobots, "*", "/silent/a", ""},
		{usageRobots, "*", "/never/a", ""},
		{usageRobots, "*", "/both/a", "content-usage * train-ai=n; content-usage * train-ai=y"},
		{usageRobots, "*", "/tie/a", "content-usage * train-ai=n"},
		{usageRobots, "FriendBot", "/never/a", "content-usage friendbot train-ai=y"},
		{usageRobots, "OtherBot", "/a", ""},

		{signalRobots, "*", "/a", "content-signal * ai-train=no; content-signal * search=yes"},
		{signalRobots, "*", "/private/a", "content-signal * ai-train=no; content-signal * search=yes"},
		{signalRobots, "*", "/blog/a", "content-signal * ai-train=no; content-signal * search=no"},
		{signalRobots, "*", "/open/a", "content-signal * ai-train=yes; content-signal * search=yes; content-signal * use=full"},

		{"User-agent: *\nContent-Signal: ai-train=yes\nContent-Usage: train-ai=n", "*", "/", "content-usage * train-ai=n; content-signal * ai-train=yes"},
		{"User-agent: *\n# Content-Signal: ai-train=no", "*", "/", ""},
	} {
		if got := show(inForce(c.text, c.agent, c.path)); got != c.want {
			t.Errorf("%s on %s\n got %q\nwant %q", c.agent, c.path, got, c.want)
		}
	}
}

func TestGroupWithoutStatementsHasNoRules(t *testing.T) {
	if rules := ForAgent(parse(usageRobots), "OtherBot"); rules != nil {
		t.Errorf("got %v, want nil", rules)
	}
}

func TestMatchDoesNotAllocate(t *testing.T) {
	rules := ForAgent(parse(signalRobots+usageRobots), "*")
	if n := testing.AllocsPerRun(10, func() { rules.Match("/open/a", true) }); n != 0 {
		t.Errorf("%v allocations, want none", n)
	}
}

func TestManyPaths(t *testing.T) {
	text := []byte("User-agent: *\n")
	for i := range 3 * maxRemembered {
		text = fmt.Appendf(text, "Content-Signal: /%d/ n=%d\n", i, i)
	}
	rules := ForAgent(parse(string(text)), "*")
	for i := range 3 * maxRemembered {
		if got, want := show(rules.Match(fmt.Sprintf("/%d/a", i), true)), fmt.Sprint("content-signal * n=", i); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	if len(rules.joined) > maxRemembered {
		t.Errorf("%d answers are remembered", len(rules.joined))
	}
}

func TestFromRobots(t *testing.T) {
	got := show(FromRobots(parse(signalRobots + "Allow: /\nUser-agent: FriendBot\nContent-Usage: /a/ train-ai=y")))
	want := strings.Join([]string{
		"license * license=https://a.example/license.xml",
		"license * license=https://b.example/terms.xml",
		"content-signal * search=yes",
		"content-signal * ai-train=no",
		"content-signal * search=no /blog/",
		"content-signal * ai-train=yes /open/",
		"content-signal * use=full /open/",
		"content-usage friendbot train-ai=y /a/",
	}, "; ")
	if got != want {
		t.Errorf(" got %q\nwant %q", got, want)
	}
}

func FuzzRobots(f *testing.F) {
	f.Add(usageRobots, "/open/a")
	f.Add(signalRobots, "/blog/a")
	f.Fuzz(func(t *testing.T, text, path string) {
		checkBounds(t, FromRobots(parse(text)), maxFileStatements)
		checkBounds(t, inForce(text, "a", path), lineSets*maxPageStatements)
	})
}

func TestContentSignalAboveTheFirstGroupSpeaksToEveryAgent(t *testing.T) {
	const top = "Content-Signal: ai-train=no\nContent-Usage: train-ai=y\n\n"
	for _, groups := range []string{"", "User-agent: *\nAllow: /\n", "User-agent: A\nDisallow: /x\n"} {
		file := robots.Parse([]byte(top+groups), robots.RFC9309)
		for _, agent := range []string{"a", "b", "*"} {
			got := ForAgent(file, agent).Match("/", true)
			if len(got) != 1 || !optsOut(got) {
				t.Errorf("above %q, %s is told %v", groups, agent, got)
			}
		}
		listed := FromRobots(file)
		if len(listed) == 0 || listed[len(listed)-1] != newStatement("content-signal", "*", "ai-train", "no") {
			t.Errorf("above %q, the table gets %v", groups, listed)
		}
	}
}
