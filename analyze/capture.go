package analyze

import (
	"net/http"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// A Capture is one request for a URL, which is to be judged.
type Capture struct {
	// URL is absolute, or a path with its query. It is taken to be of the timeline's origin.
	URL string
	// Time is when the request was made. A capture with none is judged by the newest fetch.
	Time time.Time
	// TimePrecision is the unit of Time's last digit.
	TimePrecision time.Duration
	// BadTime says that the capture has a time that cannot be read.
	BadTime bool
	// Client is who made the request, and Position where its record lies.
	Client   Client
	Position Position
	// CrawlerKind describes the Client, and Address says where it was.
	CrawlerKind CrawlerKind
	Address     Address
	// Method is in upper case, and empty if it is not known.
	Method string
	// StartedBefore is how long before Time the request began, in a log that gives the time of its end.
	StartedBefore time.Duration
	// Status is the HTTP status, or the negative one that Heritrix logs.
	Status int
	// NotSent says that the input shows that the request never left the client.
	NotSent bool
	// Input is the kind of file that the capture is from.
	Input InputKind
	// IsHop says that a fetch of some origin's robots.txt was redirected to this capture.
	IsHop bool
	// Statements are those in the response's own headers and HTML.
	Statements []Statement
}

// An InputKind is a kind of file that holds captures. The zero value counts as an archive.
type InputKind string

// The kinds of input, as the tables spell them.
const (
	InputArchive   InputKind = "archive"
	InputServerLog InputKind = "server_log" // has people's requests too
	InputCrawlLog  InputKind = "crawl_log"
	InputHAR       InputKind = "har"
	InputTable     InputKind = "table"
)

// IsNotCrawling reports whether the capture is a line of a server's log that robots.txt does not govern: a person's,
// a monitor's, or one that does not ask for a page, such as a webhook's.
func (c *Capture) IsNotCrawling() bool {
	asksForPage := c.Method == "" || c.Method == http.MethodGet || c.Method == http.MethodHead
	return c.Input == InputServerLog && (c.Client == Browser || c.CrawlerKind == CrawlerMonitor || !asksForPage)
}

// ShowsCrawler reports whether the input shows that a crawler made the capture. Whatever is in an archive or a crawl's
// log is a crawler's. The other kinds of input may hold people's requests.
func (c *Capture) ShowsCrawler() bool {
	if c.Input != InputServerLog && c.Input != InputTable && c.Input != InputHAR {
		return true
	}
	return c.Client.Crawler() != "" && c.CrawlerKind != CrawlerTool && !c.IsNotCrawling()
}

// path returns the part of the URL that rules are matched against, or "" if the URL cannot be read.
func (c *Capture) path() string {
	if strings.HasPrefix(c.URL, "/") {
		return c.URL
	}
	parsed, _ := weburl.Parse(c.URL)
	return parsed.Path
}
