package explain

import (
	"encoding/json"
	"io"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/evidence/confirm"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/report"
)

// An Explanation is the evidence for one URL. Its JSON keys are promised for good.
type Explanation struct {
	URL    string `json:"url"`
	Origin Text   `json:"origin"`
	// InAudit says that the urls table has the URL.
	InAudit bool `json:"in_audit"`
	// Hypothetical says that the verdicts are not rows of that table.
	Hypothetical bool     `json:"hypothetical"`
	Agent        string   `json:"agent"`
	Dialect      string   `json:"dialect"`
	At           string   `json:"at"`
	Match        string   `json:"match"`
	MaxAge       string   `json:"max_age"`
	Signals      bool     `json:"signals"`
	Notes        []string `json:"notes"`
	// CaptureCount and Totals cover all the URL's rows, however few Captures shows.
	CaptureCount     int64     `json:"capture_count"`
	Totals           []Total   `json:"totals"`
	RobotsFetchCount int       `json:"robots_fetch_count"`
	Captures         []Capture `json:"captures"`
	// Site is set when the URL was given with no path.
	Site *Site `json:"site"`
}

// A Total counts the URL's rows that have one verdict and reason.
type Total struct {
	Verdict  string `json:"verdict"`
	Reason   string `json:"reason"`
	Captures int64  `json:"captures"`
}

// An Answer is a verdict with its deciding line.
type Answer struct {
	Verdict  string `json:"verdict"`
	Reason   string `json:"reason"`
	Rule     Text   `json:"rule"`
	RuleLine Number `json:"rule_line"`
}

// A Capture is one verdict and its evidence. A hypothetical one may have no record.
type Capture struct {
	URL         string `json:"url"`
	FetchTime   Time   `json:"fetch_time"`
	FetchStatus Number `json:"fetch_status"`
	RecordType  Text   `json:"record_type"`
	Client
	Method       Text `json:"method"`
	Referrer     Text `json:"referrer"`
	InputKind    Text `json:"input_kind"`
	AddressCheck Text `json:"address_check"`
	// Decision is set if the capture is a row that a filter judged.
	Decision *Decision `json:"decision"`
	// LogLine is set if the capture is a line of a log that is at hand.
	LogLine *history.WrittenLine `json:"log_line"`
	// Agent is the one that the Answer is for.
	Agent string `json:"agent"`
	Answer
	// Finding says what a disallowed capture shows. WhatIf says that it is a what-if, or the verdict hypothetical.
	Finding Text `json:"finding"`
	WhatIf  bool `json:"what_if"`
	// CrawlerDialect and CrawlerVerdict say how the crawler's own parser reads a disallowed capture.
	CrawlerDialect Text `json:"crawler_dialect"`
	CrawlerVerdict Text `json:"crawler_verdict"`
	// RedirectedFrom is the URL of a capture that redirected the client to a disallowed one.
	RedirectedFrom   Text   `json:"redirected_from"`
	NearestVerdict   string `json:"nearest_verdict"`
	Explanation      string `json:"explanation"`
	RobotsOrigin     Text   `json:"robots_origin"`
	RobotsAgeSeconds *int64 `json:"robots_age_seconds"`
	CleanURL         Text   `json:"clean_url"`
	Place
	// Robots is the fetch that the verdict cites, NearestRobots the one behind the best
	// guess of an unknown, and ConflictingRobots one that keeps it from "disallowed".
	Robots            *Evidence     `json:"robots"`
	NearestRobots     *Evidence     `json:"nearest_robots"`
	ConflictingRobots *Evidence     `json:"conflicting_robots"`
	Fetches           []Fetch       `json:"fetches"`
	OtherAgents       []AgentAnswer `json:"other_agents"`
	AITraining        Text          `json:"ai_training"`
	Statements        []Statement   `json:"statements"`
	// Confirmation is the worst result among Records.
	Confirmation confirm.Result `json:"confirmation"`
	Records      []Record       `json:"records"`

	fileCount int // of the origin's fetches that are not lines of a log
}

// A Place locates a record.
type Place struct {
	File   Text   `json:"warc_filename"`
	Offset *int64 `json:"warc_record_offset"`
	Length *int64 `json:"warc_record_length"`
}

func placeOf(p report.Place) Place { return Place{Text(p.File), orNull(p.Offset), orNull(p.Length)} }

// A Fetch is a row of the robots table, with what it alone says of the URL.
type Fetch struct {
	RobotsID    string `json:"robots_id"`
	FetchTime   Time   `json:"fetch_time"`
	FetchStatus Number `json:"fetch_status"`
	Outcome     string `json:"outcome"`
	Fault       Text   `json:"fault"`
	BodySHA256  Text   `json:"body_sha256"`
	FetchKind   Text   `json:"fetch_kind"`
	Client
	Answer

	row   *report.Fetch
	index int // among the origin's fetches that are not lines of a log
}

// Evidence is a Fetch in full.
type Evidence struct {
	Fetch
	RedirectChain []Hop    `json:"redirect_chain"`
	BodyBytes     *int64   `json:"body_bytes"`
	PayloadDigest Text     `json:"payload_digest"`
	Warnings      []string `json:"warnings"`
	Place
	AgentNamed bool `json:"agent_named"`
	// Group holds some or all of the GroupLineCount lines that the agent obeys.
	Group          []history.Line `json:"group"`
	GroupLineCount int            `json:"group_line_count"`
}

// A Hop is one capture of a redirect chain.
type Hop struct {
	URL       string `json:"url"`
	Status    Number `json:"status"`
	FetchTime Time   `json:"fetch_time"`
	File      Text   `json:"warc_filename"`
	Offset    *int64 `json:"warc_record_offset"`
}

// An AgentAnswer is the verdict for an agent other than the explained one.
type AgentAnswer struct {
	Agent string `json:"agent"`
	Answer
}

// A Statement is an opt-out statement in force, and the URL that made it.
type Statement struct {
	URL    string `json:"url"`
	Source string `json:"source"`
	Agent  Text   `json:"agent"`
	Key    string `json:"key"`
	Value  Text   `json:"value"`
}

// A Record is the outcome of checking one cited record.
type Record struct {
	Role          string         `json:"role"`
	File          Text           `json:"warc_filename"`
	Offset        *int64         `json:"warc_record_offset"`
	Confirmation  confirm.Result `json:"confirmation"`
	Detail        string         `json:"detail"`
	ReadFrom      Text           `json:"read_from"`
	RecordID      Text           `json:"record_id"`
	PayloadDigest Text           `json:"payload_digest"`
}

// The zero values of these types are null in JSON, as they are in the tables.
type (
	// Text is a string that may be null.
	Text string
	// Number is a status or a line that may be null.
	Number int
	// Time is a time that may be null.
	Time struct{ time.Time }
)

// MarshalJSON writes null for the empty string.
func (t Text) MarshalJSON() ([]byte, error) { return marshalOrNull(string(t)) }

// MarshalJSON writes null for 0.
func (n Number) MarshalJSON() ([]byte, error) { return marshalOrNull(int(n)) }

// MarshalJSON writes null for the zero time.
func (t Time) MarshalJSON() ([]byte, error) { return marshalOrNull(t.UTC()) }

func marshalOrNull[T comparable](value T) ([]byte, error) {
	if value == *new(T) {
		return []byte("null"), nil
	}
	return json.Marshal(value)
}

func orNull(n report.Optional[int64]) *int64 {
	if !n.Valid {
		return nil
	}
	return &n.Value
}

// WriteJSON writes the explanation as one object.
func (e *Explanation) WriteJSON(w io.Writer) error {
	encoder := plaintext.NewJSONEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(e)
}
