package tablefile

import (
	"errors"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/logfield"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/logformat"
)

// A Format is a way of storing a table.
type Format uint8

// The formats that are read.
const (
	Parquet Format = iota + 1
	Arrow
	Delimited // CSV, TSV and the like
	JSONLines
	List // one URL on each line
	CDX
	CDXJ
	Log // lines of text, as package logformat describes them
)

// Options adjust a Reader.
type Options struct {
	// URLColumn and TimeColumn are found by their usual names when empty.
	// TimeColumn may be NoColumn. WeightColumn is read only when named.
	URLColumn, TimeColumn, WeightColumn string
	// Columns names other columns, by the roles in ColumnRoles. It may have other keys.
	Columns map[string]string
	// LogFormat is the name or the format string of a log, or empty to recognise it.
	LogFormat string
	// Quoting is QuotingStandard or QuotingNone. If it is empty, a table that can be read both ways is an error.
	Quoting string
	// AsWritten keeps what Reader.Written needs.
	AsWritten bool
	// IDColumn is read only when named.
	IDColumn string
	// IsCorpus reads what only a filter takes: a WebDataset, a list of URLs in URLColumn, MoreURLColumns,
	// and a table with no column of URLs, whose rows then have empty ones.
	IsCorpus       bool
	MoreURLColumns []string
	// DateOrder is "dmy", "mdy", or empty to infer it from the table's dates.
	DateOrder string
	// DecimalMark is "point", "comma", or empty to infer it from the table's weights.
	DecimalMark string
	// Requests reads the columns of the client, the referrer and the redirect too.
	Requests bool
	// Defaults complete the URLs of a server's log.
	Defaults logfield.Defaults
	// Limits bound the memory of a decompressor and of a long row.
	Limits compression.Limits
	// From and To select the rows, or in Parquet the row groups, that start in that range of bytes. A To of 0 is the
	// end of the file. If the table cannot be cut into pieces, the range that starts at 0 gets all its rows.
	From, To int64

	bySite     bool              // the table is a SiteTable, whose rows may have bare hosts in place of URLs
	siteColumn string            // the name that the user gave its column of sites
	otherNames []string          // and those of its other columns
	logFormat  *logformat.Format // what LogFormat stands for
}

// The values of Options.Quoting.
const (
	QuotingStandard = "standard" // a quoted field may span lines
	QuotingNone     = "none"     // a quote is a character like any other
)

// NoColumn, as Options.TimeColumn, leaves every row without a time.
const NoColumn = "none"

// A Row is what a table says about one URL.
type Row struct {
	URL string // empty when the row has none, or is malformed
	// URLFault says why URL cannot be used, if that does not show. URL is then in quotes.
	URLFault string
	// MoreURLs are those after the first in a row of a corpus.
	MoreURLs []string

	Time      time.Time // zero when there is none or BadTime is set
	Precision time.Duration
	BadTime   bool

	Status         int    // negative for Heritrix's own codes
	File           string // empty when the row names no archive
	Offset, Length int64  // -1 when not given
	Weight         float64
	ID             ID

	FromServer bool // the row is a line of a server's log
	NotSent    bool // an earlier audit found that the request was never sent
	NoRequest  bool // it is a line that records no request for a URL
	// HasClient says that the User-Agent is known. An empty one then means that none was sent.
	HasClient                                       bool
	UserAgent, Method, Referrer, ClientIP, Redirect string
	ContentType                                     string
	// Peer is the address that connected to the server, and ForwardedFor the list of those before it.
	Peer, ForwardedFor string
	StartOffset        time.Duration // how long before Time the request began
}

// An ID is a value of Options.IDColumn. It is in Text or in Integer, as the reader's IDKind says.
type ID struct {
	IsNull  bool
	Integer int64
	Text    string
}

// An IDKind is the type that a table's format gives its IDs.
type IDKind uint8

// The kinds of ID. An unsigned one is held as the int64 with the same bits.
const (
	TextIDs IDKind = iota
	SignedIDs
	UnsignedIDs
)

// ErrNotTable is matched by the error for a file that holds no URL table.
var ErrNotTable = errors.New("not a URL table")

// A notTableError is an ErrNotTable with a message of its own.
type notTableError struct{ error }

func (notTableError) Is(target error) bool { return target == ErrNotTable }
