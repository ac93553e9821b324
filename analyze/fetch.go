package analyze

import (
	"time"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

// A Fetch is one attempt on an origin's /robots.txt, followed to its end.
type Fetch struct {
	// ID is the caller's name for the fetch. It has no effect on any verdict.
	ID string
	// Time is when the fetch was made. The first fetch with the zero Time is in force at all times, and
	// overrides the others, unless it is a FetchSnapshot.
	Time time.Time
	// BadTime says that the fetch has a time that cannot be read. It then judges nothing.
	BadTime bool
	// TimePrecision is the unit of Time's last digit. If it is an hour or more, as for a date alone,
	// the fetch may have been made at any time in that span.
	TimePrecision time.Duration
	Kind          FetchKind
	// Client and Position are those of the first hop.
	Client   Client
	Position Position
	// Address is set for a line of a server's log.
	Address Address

	Status      int  // of the last hop
	Redirected  bool // the first hop was a redirect
	ContentType string
	Fault       Fault
	BodyBytes   int64
	// Rules holds the body of a 2xx answer. Give fetches of the same body the same
	// Rules, and a URL is matched against it once. Nil is an empty body.
	Rules Rules

	// CacheMaxAge is the max-age in the answer's Cache-Control header, or 0.
	CacheMaxAge time.Duration
	// RetriesDropped says that the archive keeps only the first capture of each URL, as Common Crawl's do.
	// A failure may then have been followed by a success that is missing.
	RetriesDropped bool
	// AnyScheme says that the file was given for a bare host, and so holds for both http and https.
	// It is for the caller to put it in both timelines.
	AnyScheme bool
}

// A FetchKind says what is known of a fetch. The zero value is a fetch whose records are in an archive.
type FetchKind string

// The other kinds, as the tables spell them.
const (
	// FetchSupplied is a file that is in force from its Time until the next such file.
	// An origin that has any is judged by those alone.
	FetchSupplied FetchKind = "supplied"
	// FetchSnapshot is a copy from a table or a folder, whose records are not at hand. With a
	// Time it counts as an archived fetch does. With none it never outranks a fetch that has one.
	FetchSnapshot FetchKind = "snapshot"
	// FetchLogged is a line of a log, which has a status and no body.
	FetchLogged FetchKind = "logged"
)

// Rules gives the group that applies to an agent. A *robots.File is one; a
// caller with more bodies than memory can parse them on demand. Its dynamic
// type must be comparable.
type Rules interface {
	Agent(token string) *robots.Group
}

// A Fault says why a fetch has no usable answer, in terms that hold for every dialect.
type Fault string

// The faults. The zero value is none.
const (
	FaultNoResponse       Fault = "no_response"        // the request was never answered
	FaultCut              Fault = "cut"                // the body ends early
	FaultInterrupted      Fault = "interrupted"        // a timeout, disconnect or chunking error ended it
	FaultUndecodable      Fault = "undecodable"        // its content coding is unknown or corrupt
	FaultNotRobots        Fault = "not_robots"         // a copy holds something else, such as an error message
	FaultLostRecord       Fault = "lost_record"        // the archive is damaged there
	FaultAltered          Fault = "altered"            // a record does not match its own digest
	FaultBadStatus        Fault = "bad_status"         // none, 1xx, 206, over 599, or a redirect to nowhere
	FaultUnresolved       Fault = "unresolved"         // a redirect's target or a revisit's body is not at hand
	FaultTooManyRedirects Fault = "too_many_redirects" // a sixth redirect, or a loop
)
