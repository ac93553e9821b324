package tally

import (
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// A Client counts the captures of one client. Its size does not depend on how many sites the client visited.
type Client struct {
	Verdicts                                  Verdicts
	Findings                                  Counts `json:",omitempty"`
	Pages, Sites                              int64
	DelayBreaches, RobotsRequests, NeverAsked int64     `json:",omitzero"`
	Times                                     TimeSpan  `json:",omitzero"`
	Addresses                                 Addresses `json:",omitzero"`
	// DisallowedFrom holds the addresses of the disallowed captures alone, so that others cannot crowd them out.
	DisallowedFrom Addresses `json:",omitzero"`
	// DeclaredPolicies are what the warcinfo records of its archives say that it does with robots.txt.
	// They are set once the tallies are merged.
	DeclaredPolicies []string `json:"-"`

	client analyze.Client
	here   visit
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

func (c *Client) addCapture(url *report.URL, one Verdicts, cameTooSoon bool) {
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
	case strings.HasSuffix(url.URL, weburl.RobotsPath):
		c.here.robotsRequests++
	}
	if cameTooSoon {
		c.DelayBreaches++
	}
	if url.Finding != "" {
		c.Findings.Add(url.Finding, 1)
	}
	c.Times.add(url.FetchTime)
	if address := crawlerAddress(url); address != "" {
		c.Addresses.add(address, 1)
		if one.Disallowed > 0 {
			c.DisallowedFrom.add(address, 1)
		}
	}
}

// addTimeline takes account of the requests for robots.txt that are not among the captures, such as those of --robots.
func (c *Client) addTimeline(timeline *analyze.Timeline) {
	requests, known := timeline.Requests(c.client.Agent())
	c.here.mayHaveAsked = requests > 0 || !known
	if c.client.Crawler() != "" { // The count for "*" is that of several clients together.
		c.here.robotsRequests = max(c.here.robotsRequests, requests)
	}
}

func (c *Client) merge(other *Client) {
	c.Verdicts.Add(other.Verdicts)
	c.Findings.Merge(other.Findings)
	c.Pages += other.Pages
	c.DelayBreaches += other.DelayBreaches
	c.RobotsRequests += other.RobotsRequests
	c.Sites += other.Sites
	c.NeverAsked += other.NeverAsked
	c.Times.merge(other.Times)
	c.Addresses.merge(other.Addresses)
	c.DisallowedFrom.merge(other.DisallowedFrom)
}

// crawlerAddress returns "" for every client but a named crawler, because a person's address is personal data.
func crawlerAddress(url *report.URL) string {
	if url.Crawler == "" {
		return ""
	}
	return url.ClientIP
}

const maxAddresses = 8

// Addresses count the requests from each of the maxAddresses addresses that sort first.
//
// Keeping the busiest would need a count for every address. One that sorts first overall also sorts first
// in every part of the input, so these counts are exact however the origins are divided.
type Addresses struct {
	First []Count
	// Others counts the requests from all other addresses.
	Others int64
}

func (a *Addresses) add(address string, requests int64) {
	isFull := len(a.First) == maxAddresses
	if isFull && address > a.First[maxAddresses-1].Code {
		a.Others += requests
		return
	}
	at, found := slices.BinarySearchFunc(a.First, address, func(c Count, address string) int {
		return strings.Compare(c.Code, address)
	})
	if found {
		a.First[at].N += requests
		return
	}
	if isFull {
		a.Others += a.First[maxAddresses-1].N
		a.First = a.First[:maxAddresses-1]
	}
	a.First = slices.Insert(a.First, at, Count{address, requests})
}

func (a *Addresses) merge(other Addresses) {
	a.Others += other.Others
	for _, entry := range other.First {
		a.add(entry.Code, entry.N)
	}
}
