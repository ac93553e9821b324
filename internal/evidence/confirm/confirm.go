package confirm

import (
	"context"
	"time"

	"github.com/robotsaudit/robotsaudit/report"
)

// A Result says whether a record supports a claim.
type Result string

// The results, as JSON spells them.
const (
	Confirmed    Result = "confirmed"
	NotConfirmed Result = "not_confirmed"
	Contradicted Result = "contradicted"
)

// A Claim is what an audit says of one record. A zero field claims nothing.
type Claim struct {
	File   string
	Offset report.Optional[int64]
	// PlainFile says that File is a robots.txt itself, and no archive.
	PlainFile bool

	Type       string // the record's WARC-Type
	URL        string
	Time       time.Time
	Status     int
	Location   string // the URL that it redirects to
	BodySHA256 string // of the decoded body
	// PayloadDigest finds a record that has neither an offset nor a URL.
	PayloadDigest string

	// HasRequest claims that a request goes with the record. An empty UserAgent then claims that it sent none.
	HasRequest        bool
	Method, UserAgent string
}

// A Check is the outcome of re-reading one record.
type Check struct {
	Result Result
	// Detail lists what agrees, or says what differs or why the record could not be checked.
	Detail string
	// ReadFrom is where the file was found.
	ReadFrom string
	// RecordID and PayloadDigest are as the record states them.
	RecordID, PayloadDigest string
	// FailsDigest says that the record, or its request, does not match a digest that it states.
	FailsDigest bool
}

func notConfirmed(why string) Check { return Check{Result: NotConfirmed, Detail: why} }

// Check re-reads the record that the claim is about.
func (a *Archives) Check(ctx context.Context, claim Claim) Check {
	if claim.File == "" {
		return notConfirmed("the row names no record")
	}
	file, err := a.Open(ctx, claim.File)
	if err != nil {
		return notConfirmed(err.Error())
	}
	defer file.Close() //nolint:errcheck // only read
	check := checker{claim, file}.check()
	check.ReadFrom = file.Address
	if file.Change != "" {
		check.Detail += "; " + file.Change
	}
	return check
}
