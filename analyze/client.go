package analyze

import "strings"

// A Client is who made a request, as its User-Agent tells. It is a crawler's product token, or one
// of the constants below. The zero value is an unknown client: no record shows the request.
type Client string

// The clients that are not crawlers by name. No product token has parentheses.
const (
	Browser Client = "(browser)" // all browsers are one client
	Unnamed Client = "(unnamed)" // the request had no User-Agent
	// OtherCrawlers stands for several in counts, where there are too many to count each.
	OtherCrawlers Client = "(others)"
)

// A CrawlerKind says what is known of a client that has a name. The zero value is any other crawler.
type CrawlerKind string

// The kinds, as the tables spell them.
const (
	CrawlerBuiltIn CrawlerKind = "built_in" // has a well-known name, which impostors use too
	CrawlerTool    CrawlerKind = "tool"     // a general HTTP library or tool, which a person's app may be
	CrawlerMonitor CrawlerKind = "monitor"  // a health check, an uptime monitor, or the site calling itself
)

// Crawler returns the client's product token, or "" if it has none.
func (c Client) Crawler() string {
	if c == Browser || c == Unnamed {
		return ""
	}
	return string(c)
}

// Agent returns the agent whose rules the client must obey, or "" if the client is unknown.
func (c Client) Agent() string {
	if c == Browser || c == Unnamed {
		return "*"
	}
	return string(c)
}

// is reports whether both clients are known, and the same.
func (c Client) is(other Client) bool {
	return c != "" && strings.EqualFold(string(c), string(other))
}

func (c Client) key() Client { return Client(strings.ToLower(string(c))) }
