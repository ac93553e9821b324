package ingest

import "time"

// A RecordType says what kind of record a capture is.
type RecordType string

// The kinds of capture. An ARC record is a Response.
const (
	Response   RecordType = "response"
	Revisit    RecordType = "revisit"
	Resource   RecordType = "resource"
	Conversion RecordType = "conversion"
	Request    RecordType = "request" // one whose response was not found near it
	Listed     RecordType = "listed"  // a row of a URL table
)

// A BodyFault says why a capture's payload is not what the server sent.
type BodyFault uint8

// The faults of a payload. The zero value is none.
const (
	// BodyCut is a short record, compression that ends early, or WARC-Truncated
	// for a reason other than those of BodyInterrupted.
	BodyCut BodyFault = iota + 1
	// BodyInterrupted is a transfer that a timeout, a disconnect or a chunking error ended.
	BodyInterrupted
	// BodyUndecodable is a content coding that is unknown or corrupt.
	BodyUndecodable
	// RecordAltered is a record that does not match its WARC-Block-Digest, so that not even its status
	// can be trusted. Only a robots.txt is checked, and a payload that Keep reads whole and keeps.
	RecordAltered
)

// A LogKind says who wrote a log. The zero value is for an input that is not a log.
type LogKind uint8

// The kinds of log.
const (
	ServerLog  LogKind = iota + 1 // holds the requests of people too
	CrawlerLog                    // holds only the requests of one crawl
	BrowserLog                    // a HAR
)

// A WrittenLine is a line of a log, or a row of a table.
type WrittenLine struct {
	Number int64 // from 1
	// Fields are the values that were read, as the line has them, by what each was read for, such as "user_agent".
	// The others are left out, since they may be secret.
	Fields map[string]string
}

// An ArchiveInfo holds fields of the warcinfo record that a capture comes after.
type ArchiveInfo struct {
	Software string
	IsPartOf string // the name of the crawl
	Robots   string // the crawler's declared policy, such as "obey" or "off"
}

// A Capture is one attempt of a crawler on an http, https or ftp URL, or one
// row of a URL table. Its strings may hold any bytes.
type Capture struct {
	Type RecordType
	URL  string // as archived, without enclosing angle brackets
	// URLFault says what is wrong with a URL that was misread. URL is then in quotes, and so is no URL.
	URLFault string

	Time          time.Time     // in UTC; zero when there is none or BadTime is set
	TimePrecision time.Duration // the unit of Time's last digit
	BadTime       bool          // a time is given, or required, and cannot be used

	Status      int // the HTTP status: 0 for none, and 200 for a Resource
	Location    string
	ContentType string

	// CacheMaxAge is the max-age of the response's Cache-Control header, or 0.
	CacheMaxAge time.Duration

	// HasRequest says that the input tells how the request was made. Only then does an empty
	// UserAgent mean that none was sent. The other three may be empty in any case.
	HasRequest bool
	UserAgent  string
	Method     string // in upper case
	Referrer   string
	ClientIP   string
	// Peer is the address that connected to a server, and ForwardedFor its X-Forwarded-For. ClientIP is the peer, or
	// the first of a list that was logged in its place.
	Peer, ForwardedFor string
	// StartOffset is how long before Time the request began, if a log gives its end and its duration.
	StartOffset time.Duration
	// NotSent says that the request never left the browser or the crawler.
	NotSent bool
	// Written is the line that a Listed capture was read from. It is set only with Options.AsWritten.
	Written *WrittenLine
	// Log is the kind of log that the capture comes from, if any.
	Log LogKind
	// Info describes the archive that the record is in. It is shared, and must not be changed.
	// It is nil if the last warcinfo has none of the fields, or there is none. Equal infos are one pointer.
	Info *ArchiveInfo

	// File, Offset and Length locate the record's own gzip member or zstd frame,
	// or the record in a plain file. Offset and Length are -1 when it has none
	// of its own. A Listed capture has those that its row names, if any.
	File           string
	Offset, Length int64
	// RecordNumber grows from record to record of an archive that is read whole.
	RecordNumber int64
	// SameRow says that a Listed capture is another URL of the row that gave the one before.
	SameRow bool

	// These fields link records to each other. ID, ConcurrentTo and RefersTo have no angle brackets.
	ID            string
	ConcurrentTo  string // empty once a request and its response have been paired
	PayloadDigest string // normalised, so that equal digests are equal strings
	RefersTo      string
	RefersToURL   string
	RefersToTime  time.Time
	NotModified   bool // a Revisit of the server-not-modified profile
	AtFileEdge    bool // a Request whose response may be in the previous or next file

	// Kept is what Options.Keep returned. BodyFault is what is known to be wrong with the
	// payload, from the record itself and from the part that Keep read.
	Kept      any
	BodyFault BodyFault
}
