package robots_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

func TestAgentAsWritten(t *testing.T) {
	const body = "\uFEFFUser-agent: Offline Explorer # a copier\r\nUser-agent: Offline Commander\rUser-agent: Wget/1.6\n" +
		"User-agent: WGET\nUser-agent: wget-x\nUser-agent: MJ12bot/1\nUser-agent: * all"
	file := robots.Parse([]byte(body), robots.RFC9309)
	got := map[string]string{}
	for _, agent := range file.NamedAgents() {
		got[agent.Token] = agent.AsWritten
	}
	want := map[string]string{
		"offline": "Offline Explorer", "wget": "WGET", "wget-x": "wget-x", "mj12bot": "MJ12bot/1", "*": "* all",
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSignalEndsAListOfAgentsForSignalsOnly(t *testing.T) {
	file := robots.Parse([]byte(`User-agent: A
User-agent: B
Content-Usage: train-ai=n

User-agent: C
Content-Signal: ai-train=yes
Disallow: /x
Content-Usage: search=y

User-agent: B
User-agent: *
Content-Usage: search=n
`), robots.RFC9309)
	for agent, want := range map[string][]int{"A": {3}, "B": {3, 12}, "C": {6, 8}, "D": {12}} {
		group := file.Agent(agent)
		var lines []int
		for _, d := range group.Directives() {
			lines = append(lines, d.Line)
		}
		if !slices.Equal(lines, want) {
			t.Errorf("%s: signals at lines %v, want %v", agent, lines, want)
		}
		bound := agent != "D"
		if group.Match("/x").Allowed == bound || (group.Policy() == robots.PolicySome) != bound {
			t.Errorf("%s: got %+v and policy %s", agent, group.Match("/x"), group.Policy())
		}
	}
}
