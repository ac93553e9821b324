package tally

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// A Client counts the captures of one client. Its size does not depend on how many sites the client visited.
type Client struct {
	Verdicts                                  Verdicts
	Findings                                  Findings `json:",omitzero"`
	Pages, Sites                              int64
	DelayBreaches, RobotsRequests, NeverAsked int64    `json:",omitzero"`
	Times                                     TimeSpan `json:",omitzero"`
	Checks                                    Checks   `json:",omitzero"`
	// Examples are its first few different disallowed URLs that may be shown, cut short. They all have the
	// gravest finding of those, which is at ExampleRank in analyze.Findings.
	Examples    []string `json:",omitempty"`
	ExampleRank int      `json:",omitzero"`
	// DeclaredPolicies are what the warcinfo records of its archives say that it does with robots.txt.
	// They are set once the tallies are merged.
	DeclaredPolicies []string `json:"-"`

	client analyze.Client
	here   visit
}

// MaxExamples is how many Examples a client has at most.
const MaxExamples = 3

// Checks count a client's requests in a server's log by the check of their address.
type Checks struct {
	Unchecked, Missing, InRange, OutsideRange int64 `json:",omitzero"`
}

func (c *Checks) add(check analyze.AddressCheck) {
	switch check {
	case analyze.AddressUnchecked:
		c.Unchecked++
	case analyze.AddressMissing:
		c.Missing++
	case analyze.AddressInRange:
		c.InRange++
	case analyze.AddressOutsideRange:
		c.OutsideRange++
	}
}

// A visit is what one client did at the current origin.
type visit struct {
	hasBegun        bool
	requests, pages int64
	robotsRequests  int64
	mayHaveAsked    bool // an unknown client asked for robots.txt, and may be this one
}

func (t *Audit) totalsOf(client analyze.Client) *Client {
	totals := t.Clients[client]
	if totals == nil {
		totals = &Client{client: client}
		t.Clients[totals.client] = totals
	}
	return totals
}

// enter returns the client's totals, and notes that it made a capture of the current origin.
func (t *Audit) enter(client analyze.Client) *Client {
	o := &t.origin
	if o.lastClient != nil && o.lastClient.client == client {
		return o.lastClient
	}
	o.lastClient = t.totalsOf(client)
	if !o.lastClient.here.hasBegun {
		o.lastClient.here.hasBegun = true
		o.clients = append(o.clients, o.lastClient)
	}
	return o.lastClient
}

// leaveClients adds each client's visit to its totals.
func (t *Audit) leaveClients() {
	unknown := t.Clients[""]
	unknownAsked := unknown != nil && unknown.here.robotsRequests > 0
	for _, c := range t.origin.clients {
		here := c.here
		c.here = visit{}
		if t.origin.name == "" || here.requests == 0 {
			continue
		}
		c.Sites++
		c.RobotsRequests += here.robotsRequests
		if c.client != "" && here.pages > 0 && here.robotsRequests == 0 && !here.mayHaveAsked && !unknownAsked {
			c.NeverAsked++
		}
	}
}

func (c *Client) addCapture(url *report.URL, one Verdicts, circumstances Circumstances) {
	c.Verdicts.Add(one)
	reason := analyze.Reason(url.Reason)
	if !isRequest(reason) {
		return
	}
	c.here.requests++
	switch {
	case reason.Counts():
		c.Pages++
		c.here.pages++
	case circumstances.Capture.URL == weburl.RobotsPath && cmp.Or(url.Method, http.MethodGet) == http.MethodGet:
		c.here.robotsRequests++
	}
	if circumstances.CameTooSoon {
		c.DelayBreaches++
	}
	c.Times.add(url.FetchTime)
	c.Checks.add(analyze.AddressCheck(url.AddressCheck))
}

func (c *Client) addViolation(v *Violation) {
	rank := rankOf(v.Finding)
	c.Findings[rank]++
	if v.URL != "" && (len(c.Examples) < MaxExamples || rank < c.ExampleRank) {
		c.addExample(plaintext.Excerpt(v.URL), rank)
	}
}

func (c *Client) addExample(url string, rank int) {
	if c.Examples == nil || rank < c.ExampleRank {
		c.Examples, c.ExampleRank = nil, rank
	}
	if rank == c.ExampleRank && len(c.Examples) < MaxExamples && !slices.Contains(c.Examples, url) {
		c.Examples = append(c.Examples, strings.Clone(url))
	}
}

// addTimeline takes account of the requests for robots.txt that are not among the captures, such as those of --robots.
func (c *Client) addTimeline(timeline *analyze.Timeline) {
	requests, known := timeline.Requests(c.client.Agent())
	c.here.mayHaveAsked = requests > 0 || !known || c.client == analyze.OtherCrawlers
	if c.client.Crawler() != "" { // The count for "*" is that of several clients together.
		c.here.robotsRequests = max(c.here.robotsRequests, requests)
	}
}

func (c *Client) merge(other *Client) {
	c.Verdicts.Add(other.Verdicts)
	c.Findings.merge(other.Findings)
	c.Pages += other.Pages
	c.DelayBreaches += other.DelayBreaches
	c.RobotsRequests += other.RobotsRequests
	c.Sites += other.Sites
	c.NeverAsked += other.NeverAsked
	c.Times.merge(other.Times)
	c.Checks.Unchecked += other.Checks.Unchecked
	c.Checks.Missing += other.Checks.Missing
	c.Checks.InRange += other.Checks.InRange
	c.Checks.OutsideRange += other.Checks.OutsideRange
	for _, url := range other.Examples {
		c.addExample(url, other.ExampleRank)
	}
}
