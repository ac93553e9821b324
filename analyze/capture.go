package analyze

import (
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
	// Status is the HTTP status, or the negative one that Heritrix logs.
	Status int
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

// path returns the part of the URL that rules are matched against, or "" if the URL cannot be read.
func (c *Capture) path() string {
	if strings.HasPrefix(c.URL, "/") {
		return c.URL
	}
	parsed, _ := weburl.Parse(c.URL)
	return parsed.Path
}
