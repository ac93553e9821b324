package resolve

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/crawlers"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/scan"
)

// chooseAgents returns the agents that the summary is about, and why the first was chosen.
func chooseAgents(p *plan.Plan, clients *scan.Clients, named analyze.Client) (agents []string, reason string) {
	switch {
	case len(p.Agents) == 1:
		return p.Agents, "given with --agent"
	case len(p.Agents) > 1:
		return p.Agents, "the first given with --agent"
	case named != "":
		return []string{named.Crawler()}, "named with --crawler, since the inputs show no client"
	case len(clients.Crawlers) == 0:
		return []string{"*"}, "no request record names a crawler; --crawler names one"
	}
	for _, crawler := range clients.Crawlers {
		switch {
		case 2*crawler.Requests <= clients.Requests:
		case len(clients.Crawlers) == 1:
			return []string{crawler.Token}, "the one crawler named in the request records"
		default:
			return []string{crawler.Token}, "the crawler that made most of the requests"
		}
	}
	return []string{"*"}, "no crawler made more than half of the requests"
}

// AgentOfUnknown returns the agent for whom a capture is judged when its client is unknown and no
// agent was given: the only crawler of the inputs, or else "*".
func (r *Result) AgentOfUnknown() string {
	if len(r.Crawlers) == 1 {
		for _, only := range r.Crawlers {
			return only.Token
		}
	}
	return "*"
}

// maxCrawlers is how many crawlers have counts of their own. Some scanners send a new random name with
// each request, and the counts for those would take more memory than all else.
const maxCrawlers = 10_000

// busiestCrawlers returns the maxCrawlers that made most requests, with the built-in ones before all others.
func busiestCrawlers(all map[string]*scan.Crawler) map[string]*scan.Crawler {
	if len(all) <= maxCrawlers {
		return all
	}
	kept := map[string]*scan.Crawler{}
	for _, builtIn := range crawlers.All() {
		if key := strings.ToLower(builtIn.Token); all[key] != nil {
			kept[key] = all[key]
		}
	}
	busiestFirst := slices.SortedFunc(maps.Values(all), func(a, b *scan.Crawler) int {
		return cmp.Or(cmp.Compare(b.Requests, a.Requests), cmp.Compare(a.Token, b.Token))
	})
	for i := 0; len(kept) < maxCrawlers; i++ {
		kept[strings.ToLower(busiestFirst[i].Token)] = busiestFirst[i]
	}
	return kept
}

// CountedAs returns the client under which a client's captures are counted: itself, or analyze.OtherCrawlers.
func (r *Result) CountedAs(client analyze.Client) analyze.Client {
	if len(r.Crawlers) == maxCrawlers && client.Crawler() != "" && r.Crawlers[strings.ToLower(string(client))] == nil {
		return analyze.OtherCrawlers
	}
	return client
}
