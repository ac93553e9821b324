package report

import "time"

// An Optional is a number that may be null. Elsewhere in a row, the empty
// string, the zero time and a status or line of 0 stand for null.
type Optional[T int64 | float64 | bool] struct {
	Value T
	Valid bool // false for null
}

// Some returns an Optional that is not null.
func Some[T int64 | float64 | bool](value T) Optional[T] { return Optional[T]{value, true} }

// A Place locates a record: the three warc_ columns.
type Place struct {
	File           string          // the full path as given
	Offset, Length Optional[int64] // of the record's own gzip member or zstd frame
}

// A Request says who made a capture or a fetch, and holds what else tells it from others of its second.
type Request struct {
	UserAgent  string
	Crawler    string // the product token
	ClientKind string // "crawler", "browser" or "unnamed"; empty if the client is unknown
	// TimePrecisionMicros is the unit of the time's last digit.
	TimePrecisionMicros Optional[int64]
	// RecordNumber counts the file's captures from 1. It is set where the order of records with no offset counts.
	RecordNumber Optional[int64]
}

// A URL is a row of the urls table: one capture.
type URL struct {
	URL              string // never null
	Origin           string // empty if the URL cannot be read
	Host             string // url_host_name
	FetchTime        time.Time
	FetchStatus      int
	RecordType       string // "response", "revisit", "resource", "conversion", "request" or "listed"
	Agent            string // the one that the verdict is for
	Verdict          string // "allowed", "disallowed" or "unknown"
	Reason           string
	NearestVerdict   string          // the best guess where Verdict is unknown
	Rule             string          // such as "Disallow: /private"
	RuleLine         int             // from 1
	RobotsID         string          // of the Fetch cited
	RobotsAgeSeconds Optional[int64] // from that fetch to the capture
	DisallowedAgents []string        // among all the agents asked for
	CleanURL         string          // where Clean-param changes the URL
	AITraining       string          // "reserved" or "granted"
	Place
	Request
	Method, Referrer, ClientIP string
	FetchRedirect              string // the URL that the response redirects to
	RobotsOrigin               string // whose rules were used
	// CrawlerDialect and CrawlerVerdict say how the crawler's own parser reads a disallowed capture.
	CrawlerDialect, CrawlerVerdict string
	// Finding is an analyze.Finding. Rows that are read through a [Folder] have it even if their file does not.
	Finding          string
	InputKind        string // an analyze.InputKind
	IsHop            bool   // a fetch of robots.txt was redirected to this capture
	BadTime          bool   // the input gives a time that cannot be read
	CrawlerKind      string // an analyze.CrawlerKind
	AddressCheck     string // an analyze.AddressCheck
	RefusedElsewhere bool   // the client's name was refused robots.txt at another address
	NotSent          bool   // the request never left the client

	userAgentKey int
}

// SetUserAgentKey lets a Writer find the row's UserAgent by a small number, which is faster. The rows of one file
// that have the same key, other than 0, must have the same UserAgent. The file's bytes do not depend on the keys.
func (u *URL) SetUserAgentKey(key int) { u.userAgentKey = key }

// A Site is a row of the sites table: one origin and agent.
type Site struct {
	Origin             string
	Host               string // url_host_name
	RegisteredDomain   string // url_host_registered_domain
	Agent              string
	Captures           int64 // without those that robots.txt does not govern
	Allowed            int64
	Disallowed         int64
	Unknown            int64
	Unreachable        int64 // the disallowed captures whose reason is unreachable
	NearestDisallowed  int64
	DisallowedShare    Optional[float64] // of Allowed + Disallowed
	FirstFetchTime     time.Time         // of those captures
	LastFetchTime      time.Time
	RobotsFetches      int64
	RobotsVersions     int64  // distinct bodies
	RobotsOutcome      string // of the fetch that --at chooses. The next five are of the last good one
	Policy             string // the rules forbid "none", "some" or "all" URLs
	AgentNamed         Optional[bool]
	AllowRules         Optional[int64]
	DisallowRules      Optional[int64]
	CrawlDelay         Optional[float64] // in seconds
	CrawlDelayBreaches Optional[int64]
	AITrainingReserved Optional[int64] // null with --signals=false, as is the next
	AITrainingGranted  Optional[int64]
	RobotsRequests     Optional[int64] // by this agent itself; null where clients are unknown
}

// A Fetch is a row of the robots table.
type Fetch struct {
	RobotsID               string // opaque
	Origin                 string
	FetchTime              time.Time // zero for a file with no time, and for a time that cannot be read
	FetchStatus            int       // of the last hop
	Outcome                string
	RedirectChain          []Hop           // empty where there is a FetchKind
	BodySHA256             string          // of the Body
	BodyBytes              Optional[int64] // its length
	Warnings               []string
	Sitemaps               []string
	HostDirective          string
	CleanParams            []string
	Place                         // of the record that gave the answer
	ContentType            string // of the last hop
	Fault                  string // why there is no usable answer, whatever the dialect
	PayloadDigest          string // by which revisits find the body
	Request                       // of the first hop
	FetchKind              string // "supplied", "snapshot" or "logged"; empty for records of an archive
	CacheMaxAgeSeconds     Optional[int64]
	RetriesDropped         bool   // the archive keeps only the first capture of a URL
	AnyScheme              bool   // the file was given for a bare host
	ClientIP, AddressCheck string // of a line of a server's log
}

// A Hop is one capture in a fetch's redirect chain.
type Hop struct {
	URL       string
	Status    int
	File      string          // warc_filename
	Offset    Optional[int64] // warc_record_offset
	FetchTime time.Time
}

// A Body is a row of the bodies table.
type Body struct {
	SHA256 string // of Body, in hexadecimal
	Body   []byte // decoded, up to 512,001 bytes; never null
}

// A Group is a row of the groups table: what one body tells one agent that it names.
type Group struct {
	Origin         string
	BodySHA256     string
	Agent          string // in lower case
	Policy         string // the rules forbid "none", "some" or "all" URLs
	AllowRules     int64
	DisallowRules  int64
	CrawlDelay     Optional[float64] // in seconds
	AgentAsWritten string
}

// A Rule is a row of the rules table: one line that decided captures.
type Rule struct {
	Origin     string
	BodySHA256 string
	Agent      string
	RuleLine   int    // from 1
	Rule       string // such as "Disallow: /private"
	Captures   int64  // how many it decided
}

// A Problem is a row of the problems table: one fault in the input.
type Problem struct {
	File   string          // warc_filename
	Offset Optional[int64] // warc_record_offset
	Code   string          // the kind of fault
	Detail string
	Lost   bool // whether records were or may have been lost
}

// A Signal is a row of the signals table: one opt-out statement.
type Signal struct {
	URL       string
	Origin    string
	FetchTime time.Time
	Source    string // such as "meta" or "content-signal"
	Agent     string // the one addressed
	Key       string // such as "noai" or "train-ai"
	Value     string
}
