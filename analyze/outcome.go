package analyze

import (
	"net/http"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

// An Outcome is what a dialect makes of a fetch.
type Outcome string

// The outcomes, as the tables spell them.
const (
	OutcomeRules            Outcome = "rules"
	OutcomeUnavailable      Outcome = "unavailable"
	OutcomeUnreachable      Outcome = "unreachable" // an outage
	OutcomeForbidden        Outcome = "forbidden"
	OutcomeTooManyRedirects Outcome = "too_many_redirects"
	OutcomeUnresolved       Outcome = "unresolved"
	OutcomeLogged           Outcome = "logged" // a log shows the request, and not the rules that it was given
	OutcomeDamaged          Outcome = "damaged"
	OutcomeBadTime          Outcome = "bad_time" // a snapshot whose time cannot be read, which judges nothing
)

// Outcome returns what the dialect makes of the fetch, taken alone.
func (f *Fetch) Outcome(dialect robots.Dialect) Outcome {
	if f.Kind == FetchLogged && !isRefusal(f.Status) {
		return OutcomeLogged
	}
	// A snapshot has no hops, so nothing else in its row tells it from a file that is in force at all times.
	if f.Kind == FetchSnapshot && f.BadTime {
		return OutcomeBadTime
	}
	settings := httpSettingsOf(dialect)
	if settings.onlySmallText && f.isOtherThanSmallText(dialect.SizeLimit()) {
		return OutcomeUnavailable
	}
	if settings.ignoresRedirects && f.Redirected || settings.failureAllows && f.Fault == FaultNoResponse {
		return OutcomeUnavailable
	}
	switch f.Fault {
	case "":
		outcome := settings.outcomeOfStatus(f.Status, f.Time)
		if outcome == OutcomeRules && !dialect.HasSizeLimit() && f.BodyBytes > int64(dialect.SizeLimit()) {
			return OutcomeDamaged // The crawler read the rest, which is not kept and might allow any URL.
		}
		return outcome
	case FaultNoResponse:
		return OutcomeUnreachable
	case FaultUnresolved:
		return OutcomeUnresolved
	case FaultTooManyRedirects:
		return OutcomeTooManyRedirects
	case FaultInterrupted:
		if settings.interruptionIsOutage {
			return OutcomeUnreachable
		}
	}
	return OutcomeDamaged
}

func (f *Fetch) isOtherThanSmallText(limit int) bool {
	if f.Redirected || f.Fault == FaultNoResponse {
		return true
	}
	if f.Fault == FaultLostRecord || f.Fault == FaultAltered || f.Fault == FaultNotRobots || f.Status == 0 {
		return false // nothing is known of the answer
	}
	isText := f.ContentType == "" || strings.HasPrefix(strings.ToLower(f.ContentType), "text/")
	return f.Status != http.StatusOK || !isText || f.BodyBytes > int64(limit)
}
