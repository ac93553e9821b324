package report

import "time"

// An Optional is a number that may be null. Elsewhere in a row, the empty
// string, the zero time and a status or line of 0 stand for null.
type Optional[T int64 | float64 | bool] struct {
	Value T
	Valid bool
}

// Some returns an Optional that is not null.
func Some[T int64 | float64 | bool](value T) Optional[T] { return Optional[T]{value, true} }

// A Place locates a record: the three warc_ columns.
type Place struct {
	File           string
	Offset, Length Optional[int64]
}

// A URL is a row of the urls table: one capture.
type URL struct {
	URL              string // never null
	Origin           string
	Host             string
	FetchTime        time.Time
	FetchStatus      int
	RecordType       string
	Agent            string
	Verdict          string
	Reason           string
	NearestVerdict   string
	Rule             string
	RuleLine         int
	RobotsID         string
	RobotsAgeSeconds Optional[int64]
	DisallowedAgents []string
	CleanURL         string
	AITraining       string
	Place
}

// A Site is a row of the sites table: one origin and agent.
type Site struct {
	Origin             string
	Host               string
	RegisteredDomain   string
	Agent              string
	Captures           int64
	Allowed            int64
	Disallowed         int64
	Unknown            int64
	Unreachable        int64
	NearestDisallowed  int64
	DisallowedShare    Optional[float64]
	FirstFetchTime     time.Time
	LastFetchTime      time.Time
	RobotsFetches      int64
	RobotsVersions     int64
	RobotsOutcome      string
	Policy             string
	AgentNamed         Optional[bool]
	AllowRules         Optional[int64]
	DisallowRules      Optional[int64]
	CrawlDelay         Optional[float64]
	CrawlDelayBreaches Optional[int64]
	AITrainingReserved Optional[int64]
	AITrainingGranted  Optional[int64]
}

// A Fetch is a row of the robots table.
type Fetch struct {
	RobotsID      string
	Origin        string
	FetchTime     time.Time
	FetchStatus   int
	Outcome       string
	RedirectChain []Hop
	BodySHA256    string
	BodyBytes     Optional[int64]
	Warnings      []string
	Sitemaps      []string
	HostDirective string
	CleanParams   []string
	Place
	ContentType   string
	Fault         string
	PayloadDigest string
}

// A Hop is one capture in a fetch's redirect chain.
type Hop struct {
	URL       string
	Status    int
	File      string
	Offset    Optional[int64]
	FetchTime time.Time
}

// A Body is a row of the bodies table.
type Body struct {
	SHA256 string
	Body   []byte // never null
}

// A Group is a row of the groups table: what one body tells one agent that it names.
type Group struct {
	Origin        string
	BodySHA256    string
	Agent         string
	Policy        string
	AllowRules    int64
	DisallowRules int64
	CrawlDelay    Optional[float64]
}

// A Rule is a row of the rules table: one line that decided captures.
type Rule struct {
	Origin     string
	BodySHA256 string
	Agent      string
	RuleLine   int
	Rule       string
	Captures   int64
}

// A Problem is a row of the problems table: one fault in the input.
type Problem struct {
	File   string
	Offset Optional[int64]
	Code   string
	Detail string
	Lost   bool
}

// A Signal is a row of the signals table: one opt-out statement.
type Signal struct {
	URL       string
	Origin    string
	FetchTime time.Time
	Source    string
	Agent     string
	Key       string
	Value     string
}
