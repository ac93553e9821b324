package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// A Client is the summary of the captures that one client made.
type Client struct {
	Crawler string `json:"crawler,omitempty"`
	// Kind is as in the client_kind column. It is empty for an unknown client.
	Kind     string `json:"client_kind,omitempty"`
	Captures int64  `json:"captures"`
	// Pages counts the captures that robots.txt governs.
	Pages int64 `json:"pages"`
	tally.Verdicts
	FindingCounts
	CrawlDelayBreaches int64   `json:"crawl_delay_breaches"`
	RobotsRequests     int64   `json:"robots_requests"`
	Sites              int64   `json:"sites"`
	SitesNeverAsked    int64   `json:"sites_never_asked"`
	DeclaredPolicy     *string `json:"declared_policy"`
	// Examples are a few of the URLs that it was disallowed.
	Examples []string `json:"examples"`
	Notes    []string `json:"notes"`
}

func newClient(who analyze.Client, c *tally.Client) Client {
	var columns report.Request
	columns.SetClient(who)
	client := Client{
		Crawler: columns.Crawler, Kind: columns.ClientKind, Captures: c.Verdicts.Total(), Pages: c.Pages,
		Verdicts: c.Verdicts, FindingCounts: newFindingCounts(c.Findings), CrawlDelayBreaches: c.DelayBreaches,
		RobotsRequests: c.RobotsRequests, Sites: c.Sites, SitesNeverAsked: c.NeverAsked,
		Examples: append([]string{}, c.Examples...), Notes: append([]string{}, clientNotes(who, c)...),
	}
	if c.DeclaredPolicies != nil {
		client.DeclaredPolicy = new(excerpt(strings.Join(c.DeclaredPolicies, ", ")))
	}
	return client
}

func (c Client) client() analyze.Client {
	columns := report.Request{Crawler: c.Crawler, ClientKind: c.Kind}
	return columns.Client()
}

// Name names the client so that the name can stand in a sentence.
func (c Client) Name() string { return clientName(c.client()) }

// Compare ranks first the clients that did most wrong, and then those that did most.
func (c Client) Compare(other Client) int {
	return cmp.Or(
		cmp.Compare(other.Breaches, c.Breaches), cmp.Compare(other.Disallowed, c.Disallowed),
		cmp.Compare(other.CrawlDelayBreaches, c.CrawlDelayBreaches), cmp.Compare(other.Pages, c.Pages),
		cmp.Compare(other.Captures, c.Captures), cmp.Compare(c.client(), other.client()))
}

// summarizeClients returns the named crawlers, and the other clients.
func summarizeClients(t *tally.Audit) (crawlers, others []Client) {
	crawlers, others = []Client{}, []Client{}
	for who, totals := range t.Clients {
		client := newClient(who, totals)
		if client.Crawler != "" {
			crawlers = append(crawlers, client)
		} else {
			others = append(others, client)
		}
	}
	slices.SortFunc(crawlers, Client.Compare)
	slices.SortFunc(others, Client.Compare)
	return crawlers, others
}

// listedClients returns the clients that a table of them shows, in order. It leaves out people and
// monitors, and is empty if no client is known.
func (s *Summary) listedClients() []Client {
	list := slices.DeleteFunc(slices.Clone(s.Crawlers), func(c Client) bool { return c.Sites == 0 && c.Pages == 0 })
	for _, client := range s.OtherClients {
		if client.Pages > 0 {
			list = append(list, client)
		}
	}
	if len(list) == 1 && list[0].Kind == "" {
		return nil
	}
	slices.SortFunc(list, Client.Compare)
	return list
}

// JudgesEachClient reports whether captures were judged for several agents, each for its own client's.
// The totals are then not those of the summary's agent.
func (s *Summary) JudgesEachClient() bool {
	isAnother := func(c Client) bool { return c.Kind != "" && !strings.EqualFold(c.client().Agent(), s.Agent) }
	return s.Hypothetical == 0 && slices.ContainsFunc(s.listedClients(), isAnother)
}

// neverAsked returns the client that took pages from most of the sites with no recorded request for
// robots.txt, or nil. In a site's log every stray script does that, so there it must also have taken most pages,
// and be shown to have breached a rule.
func (s *Summary) neverAsked() (worst *Client) {
	if s.AboutSites() {
		return nil
	}
	for _, c := range s.listedClients() {
		isStray := s.InServerLog > 0 && (2*c.Pages <= s.Pages() || c.Breaches == 0)
		if isStray || 2*c.SitesNeverAsked <= s.PageOrigins {
			continue
		}
		if worst == nil || c.SitesNeverAsked > worst.SitesNeverAsked {
			worst = &c
		}
	}
	return worst
}
