package analyze

import (
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

const closed, open = "Disallow: /x", "Allow: /x"

func undated(f Fetch) Fetch {
	f.Time, f.Kind = time.Time{}, FetchSnapshot
	return f
}

func supplied(f Fetch) Fetch {
	f.Kind = FetchSupplied
	return f
}

func withBody(after time.Duration, body string) Fetch {
	return Fetch{Time: start.Add(after), Status: 200, Rules: robots.Parse([]byte(body), robots.RFC9309)}
}

func TestWhichCopyJudges(t *testing.T) {
	ofFolder := supplied(served(day, open))
	ofFolder.AnyScheme = true
	const yes, no = "allowed rule allowed", "disallowed rule disallowed"
	for name, c := range map[string]struct {
		fetches []Fetch
		opts    Options
		want    string
	}{
		"a fetch in force allows":    {[]Fetch{undated(served(0, closed)), served(0, open)}, Options{}, yes},
		"a fetch in force disallows": {[]Fetch{undated(served(0, open)), served(0, closed)}, Options{}, no},
		"the fetch is stale":         {[]Fetch{undated(served(0, closed)), served(-2*day, open)}, Options{}, no},
		"the fetch is later":         {[]Fetch{undated(served(0, open)), served(day, closed)}, Options{}, yes},
		"at a time":                  {[]Fetch{undated(served(0, closed)), served(0, open)}, Options{At: start}, yes},
		"latest":                     {[]Fetch{undated(served(0, closed)), served(0, open)}, Options{Latest: true}, no},
		"last good":                  {[]Fetch{undated(served(0, open)), served(0, closed)}, Options{LastGood: true}, no},
		"a rule outranks an outage":  {[]Fetch{undated(served(0, closed)), answered(0, 503)}, Options{Latest: true}, no},
		"the strictest, first":       {[]Fetch{undated(served(0, closed)), undated(served(0, open))}, Options{}, no},
		"the strictest, last":        {[]Fetch{undated(served(0, open)), undated(served(0, closed))}, Options{}, no},
		"an undated error":           {[]Fetch{undated(served(0, open)), undated(answered(0, 503))}, Options{}, yes},
		"a file for all times":       {[]Fetch{undated(served(0, closed)), supplied(undated(served(0, open)))}, Options{Ever: true}, yes},
		"a file with a time":         {[]Fetch{served(0, closed), supplied(served(day, open))}, Options{Ever: true}, yes},
		"a folder's history":         {[]Fetch{served(0, closed), ofFolder}, Options{Ever: true}, no},
		"a history that has ended":   {[]Fetch{served(2*day, closed), ofFolder}, Options{LastGood: true}, no},
		"a history that is newer":    {[]Fetch{served(0, closed), ofFolder}, Options{LastGood: true}, yes},
		"an error message":           {[]Fetch{served(0, closed), withBody(day, "Too Many Requests")}, Options{LastGood: true}, no},
	} {
		if got := describe(NewTimeline(c.fetches, c.opts).Judge("/x", start.Add(time.Hour), "Bot")); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// A site's state in an audit must be the one that its history ends in, or run and trend would disagree.
func TestStateComesFromGoodFetches(t *testing.T) {
	blocks := served(0, "Disallow: /")
	for name, c := range map[string]struct {
		fetches []Fetch
		outcome Outcome
		policy  robots.Policy
	}{
		"a refusal":          {[]Fetch{answered(0, 403)}, OutcomeUnavailable, ""},
		"a page":             {[]Fetch{withBody(0, "<html>Wait</html>")}, OutcomeRules, ""},
		"an error message":   {[]Fetch{withBody(0, `{"error": 1}`)}, OutcomeRules, ""},
		"a loop":             {[]Fetch{faulty(0, FaultTooManyRedirects)}, OutcomeTooManyRedirects, ""},
		"a 404":              {[]Fetch{blocks, answered(day, 404)}, OutcomeUnavailable, robots.PolicyNone},
		"a later refusal":    {[]Fetch{blocks, answered(day, 403)}, OutcomeUnavailable, robots.PolicyAll},
		"undated copies":     {[]Fetch{undated(served(0, open)), undated(blocks), undated(served(0, closed))}, OutcomeRules, robots.PolicyAll},
		"dated over undated": {[]Fetch{undated(blocks), served(0, closed)}, OutcomeRules, robots.PolicySome},
	} {
		policyOf := func(state State) robots.Policy {
			if state.Group == nil {
				return ""
			}
			return state.Group.Policy()
		}
		state := NewTimeline(c.fetches, Options{}).State("Bot")
		var last State
		for _, f := range GoodFetches(c.fetches, robots.RFC9309) {
			if !f.Time.IsZero() {
				last = State{} // Only undated copies stand side by side.
			}
			last = stricterState(last, f.State(robots.RFC9309, "Bot"))
		}
		if state.Outcome != c.outcome || policyOf(state) != c.policy || policyOf(last) != c.policy {
			t.Errorf("%s: the state is %s and %q, and the history ends in %q",
				name, state.Outcome, policyOf(state), policyOf(last))
		}
	}
}
