package scan

import (
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/addresses"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
)

// Clients count who made the requests that are audited.
type Clients struct {
	Requests int64               // of all known clients
	Crawlers map[string]*Crawler // by token in lower case
	// AreShown says that the inputs show some client, even one that --crawler leaves out.
	AreShown bool
}

// NamedClient returns the client that --crawler names for inputs that show none, or else the unknown client.
func (r *Result) NamedClient(p *plan.Plan) analyze.Client {
	if len(p.Crawlers) != 1 || r.Clients.AreShown {
		return ""
	}
	return analyze.Client(p.Crawlers[0])
}

// A Crawler is one that made requests.
type Crawler struct {
	// Token is the first of its spellings in sorted order, and so does not depend on the order of the inputs.
	Token    string
	Requests int64
	// Policies are the distinct robots fields of the warcinfo records of its archives, in sorted order.
	Policies []string `json:",omitempty"`
}

func (c *Clients) crawler(token string) *Crawler {
	key := strings.ToLower(token)
	if c.Crawlers[key] == nil {
		if c.Crawlers == nil {
			c.Crawlers = map[string]*Crawler{}
		}
		c.Crawlers[key] = &Crawler{Token: token}
	}
	crawler := c.Crawlers[key]
	crawler.Token = min(crawler.Token, token)
	return crawler
}

func (c *Clients) add(other *Clients) {
	c.Requests += other.Requests
	c.AreShown = c.AreShown || other.AreShown
	for _, from := range other.Crawlers {
		to := c.crawler(from.Token)
		to.Requests += from.Requests
		for _, policy := range from.Policies {
			to.addPolicy(policy)
		}
	}
}

func (c *Crawler) addPolicy(policy string) {
	if i, found := slices.BinarySearch(c.Policies, policy); !found && policy != "" {
		c.Policies = slices.Insert(c.Policies, i, policy)
	}
}

// describeRequest fills in how the capture was made. It reports whether the capture
// is one to audit, and if so counts its request.
func (s *scanner) describeRequest(c *record.Capture, read *ingest.Capture, from sender) (isAudited bool) {
	c.Method, c.Referrer, c.Address.IP = read.Method, read.Referrer, read.ClientIP
	c.Log, c.StartedBefore, c.NotSent = read.Log, read.StartOffset, read.NotSent
	// A table's plain "ip" may be the client's, so a name beside it that impostors use needs the proof of a server's log.
	if read.ClientIP != "" && (from.kind == analyze.CrawlerBuiltIn || from.addresses != nil) {
		c.Log = ingest.ServerLog
	}
	isInput, isServerLog := s.input.Role == plan.RoleAudit, c.Log == ingest.ServerLog
	if isServerLog {
		route := addresses.Route{Client: read.ClientIP, Peer: read.Peer, ForwardedFor: read.ForwardedFor}
		c.Address = s.job.Addresses().CheckRoute(from.addresses, &route)
	}
	// A server's log is never one crawler's work, even if it lacks User-Agents.
	if isInput && (read.HasRequest || isServerLog) {
		s.result.Clients.AreShown = true
	}
	// A table's row that names another file does not show the order of that file.
	isInOrder := c.Type != ingest.Listed || (read.HasRequest && c.File == "")
	if !c.Offset.Valid && c.Type != ingest.Request && isInOrder {
		c.Number = s.counts.Captures + 1
	}
	if !read.HasRequest {
		return isInput && len(s.job.Plan.Crawlers) <= 1
	}
	c.Client, c.UserAgent, c.CrawlerKind = from.client, read.UserAgent, from.kind
	if read.Info != nil {
		c.Software = read.Info.Software
	} else if c.Type == ingest.Listed { // Only the evaluate stage reads such rows.
		c.SenderNumber = from.number
	}
	if !isInput || !from.isAudited {
		return false
	}
	s.countRequest(from.program, read)
	return true
}

// countRequest counts an audited request. That of a monitor does not count toward the main crawler.
func (s *scanner) countRequest(from *program, read *ingest.Capture) {
	var n int64
	if from.kind != analyze.CrawlerMonitor || read.Log != ingest.ServerLog {
		n = 1
	}
	s.result.Clients.Requests += n
	if token := from.client.Crawler(); token != "" {
		if from.counts == nil {
			from.counts = s.result.Clients.crawler(token)
		}
		from.counts.Requests += n
		if read.Info != nil {
			from.counts.addPolicy(read.Info.Robots)
		}
	}
}
