package record

import (
	"crypto/sha256"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
)

// A Ground is why a filter might remove a row. Later ones are stronger.
type Ground uint8

// The grounds.
const (
	GroundNone        Ground = iota // allowed for every agent
	GroundUnknown                   // no verdict for some agent
	GroundUnreachable               // disallowed by an outage, which is no opt-out
	GroundReserved                  // a statement opts out of AI training
	GroundRule                      // disallowed by a line

	GroundCount
)

// String returns the ground as the summary and the decisions spell it.
func (g Ground) String() string {
	return [GroundCount]string{"allowed", "unknown", "unreachable", "reserved", "rule"}[g]
}

// An Outcome is what a filter does with a row, and why.
type Outcome struct {
	Ground Ground
	Remove bool
}

// Outranks reports whether o decides a row for which the other holds too.
func (o Outcome) Outranks(other Outcome) bool {
	if o.Remove != other.Remove {
		return o.Remove
	}
	return o.Ground > other.Ground
}

// A Decision is what a filter found for one URL of a row. Its group is the input's key, and its order the number of
// the row, or of an archive's record.
type Decision struct {
	Outcome
	// IsOfCapture is false for a record of an archive that is judged though it is no capture.
	IsOfCapture bool
	URL         Hash
	Domain      string // is set only if the row is removed
	Agents      []int  // those for which it is disallowed

	AITraining analyze.Preference
	Statement  string // is the one that reserves the row

	// The rest is the judgement of the first agent with that Outcome.
	Verdict                    analyze.Verdict
	Reason, Rule, RobotsOrigin string
	Line                       int
	RobotsTime                 time.Time
	RobotsSHA256               [sha256.Size]byte // is zero if the fetch has no body
}

// Append appends the decision as a record.
func (d *Decision) Append(e Encoder) Encoder {
	hasBody := d.RobotsSHA256 != [sha256.Size]byte{}
	e = e.Uint(uint64(d.Ground)).Flags(d.Remove, d.IsOfCapture, hasBody).Uint(uint64(d.URL)).Text(d.Domain)
	e = e.Text(string(d.AITraining)).Text(d.Statement)
	e = e.Uint(uint64(d.Verdict)).Text(d.Reason).Text(d.Rule).Uint(uint64(d.Line)).Text(d.RobotsOrigin).time(d.RobotsTime)
	if hasBody {
		e = append(e, d.RobotsSHA256[:]...)
	}
	for _, agent := range d.Agents {
		e = e.Uint(uint64(agent))
	}
	return e
}

// Decode reads a record into d.
func (d *Decision) Decode(value []byte) {
	from := NewDecoder(value)
	var hasBody bool
	d.Ground = Ground(from.Uint())
	from.Flags(&d.Remove, &d.IsOfCapture, &hasBody)
	d.URL, d.Domain = Hash(from.Uint()), from.textLike(d.Domain)
	d.AITraining, d.Statement = analyze.Preference(from.textLike(string(d.AITraining))), from.textLike(d.Statement)
	d.Verdict, d.Reason = analyze.Verdict(from.Uint()), from.textLike(d.Reason)
	d.Rule, d.Line = from.textLike(d.Rule), int(from.Uint())
	d.RobotsOrigin, d.RobotsTime = from.textLike(d.RobotsOrigin), from.time()
	d.RobotsSHA256 = [sha256.Size]byte{}
	if hasBody {
		copy(d.RobotsSHA256[:], from.take(sha256.Size))
	}
	d.Agents = d.Agents[:0]
	for from.More() {
		d.Agents = append(d.Agents, int(from.Uint()))
	}
}

// An Unjudged counts the URLs of one host or origin that a filter could not judge.
type Unjudged struct {
	Name   string
	Rows   int64
	Reason string // the most frequent
}

// Order sorts those with most rows first.
func (u *Unjudged) Order() uint64 { return ^uint64(u.Rows) }

// Append appends the count as a record.
func (u *Unjudged) Append(e Encoder) Encoder { return e.Text(u.Name).Int(u.Rows).Text(u.Reason) }

// DecodeUnjudged reads a record.
func DecodeUnjudged(value []byte) Unjudged {
	d := NewDecoder(value)
	return Unjudged{d.Text(), d.Int(), d.Text()}
}
