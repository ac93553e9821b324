package analyze

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

func by(client Client, f Fetch) Fetch {
	f.Client = client
	return f
}

func ofKind(kind FetchKind, f Fetch) Fetch {
	f.Kind = kind
	return f
}

func TestWhichFetchJudges(t *testing.T) {
	const h, closed, open = time.Hour, "Disallow: /x", "Allow: /x"
	undated := served(0, closed)
	undated.Time = time.Time{}
	undatedError := Fetch{Status: 503}
	logged := func(after time.Duration, status int) Fetch {
		return by("Bot", ofKind(FetchLogged, answered(after, status)))
	}
	supplied := func(after time.Duration, rules string) Fetch { return ofKind(FetchSupplied, served(after, rules)) }
	cached := served(0, open)
	cached.CacheMaxAge = 90 * day
	dropped := answered(0, 503)
	dropped.RetriesDropped = true
	challenge := Fetch{Time: start.Add(h), Status: 200, Rules: robots.Parse([]byte("<html>Wait</html>"), robots.RFC9309)}
	google := Options{Dialect: robots.Google}

	for _, c := range []struct {
		name    string
		fetches []Fetch
		opts    Options
		after   time.Duration
		want    string
	}{
		{"another's refusal", []Fetch{by("bot", served(0, closed)), by("Other", answered(h, 403))}, Options{}, 2 * h, "disallowed rule disallowed"},
		{"another's outage", []Fetch{by("Other", answered(0, 503))}, Options{}, h, "unknown other_client unknown"},
		{"another's old outage", []Fetch{by("Other", answered(0, 503))}, Options{}, 2 * day, "unknown stale unknown"},
		{"another's 404", []Fetch{by(Browser, answered(0, 404))}, Options{}, h, "allowed unavailable allowed"},
		{"a file and a later refusal of others", []Fetch{by("A", served(0, closed)), by("B", answered(h, 403))}, Options{}, 2 * h, "disallowed rule disallowed"},
		{"its own copy has expired", []Fetch{by("Bot", served(0, open)), by("A", served(2*day, closed))}, Options{}, 2 * day, "disallowed rule disallowed"},
		{"stand-ins differ", []Fetch{by("A", served(0, open)), by("B", served(h, closed))}, Options{}, 2 * h, "unknown rules_changed disallowed"},
		{"an unknown client's outage", []Fetch{by("A", served(0, open)), answered(h, 503)}, Options{}, 2 * h, "disallowed unreachable disallowed"},
		{"clients do not matter to latest", []Fetch{by("A", answered(0, 503))}, Options{Latest: true}, h, "disallowed unreachable disallowed"},

		{"a dropped retry", []Fetch{dropped}, Options{}, h, "unknown unresolved disallowed"},
		{"a dropped retry, at latest", []Fetch{dropped}, Options{Latest: true}, h, "disallowed unreachable disallowed"},
		{"a cached copy", []Fetch{cached, served(29*day, closed)}, google, 30 * day, "unknown rules_changed disallowed"},
		{"a cached copy after 30 days", []Fetch{cached, served(30*day, closed)}, google, 30*day + h, "disallowed rule disallowed"},
		{"a cached copy under RFC 9309", []Fetch{cached, served(2*day, closed)}, Options{}, 2 * day, "disallowed rule disallowed"},
		{"a cached copy and a max-age", []Fetch{cached, served(2*day, closed)}, Options{Dialect: robots.Google, MaxAge: day}, 2 * day, "disallowed rule disallowed"},

		{"a logged refusal", []Fetch{undated, logged(0, 403), logged(h, 503)}, Options{}, 2 * h, "allowed unavailable allowed"},
		{"a refusal that has ended", []Fetch{undated, logged(0, 403), logged(h, 304)}, Options{}, 2 * h, "disallowed rule disallowed"},
		{"a refusal that has expired", []Fetch{undated, logged(0, 404)}, Options{}, 2 * day, "disallowed rule disallowed"},
		{"a logged 429", []Fetch{undated, logged(0, 429)}, Options{}, h, "disallowed rule disallowed"},
		{"another's logged refusal", []Fetch{undated, by("A", logged(0, 403))}, Options{}, h, "disallowed rule disallowed"},
		{"a log holds no rules", []Fetch{logged(0, 200)}, Options{}, h, "unknown no_robots unknown"},

		{"an undated error and a file", []Fetch{undatedError, undated}, Options{}, h, "disallowed rule disallowed"},
		{"an undated error and a fetch", []Fetch{undatedError, served(0, open)}, Options{}, h, "allowed rule allowed"},
		{"an undated error alone", []Fetch{undatedError}, Options{}, h, "disallowed unreachable disallowed"},
		{"a dated file does not expire", []Fetch{supplied(0, closed), served(day, open)}, Options{}, 99 * day, "disallowed rule disallowed"},
		{"a dated file has just changed", []Fetch{supplied(0, open), supplied(9*day, closed)}, Options{}, 10 * day, "unknown rules_changed disallowed"},
		{"it changed longer ago", []Fetch{supplied(0, open), supplied(9*day, closed)}, Options{}, 10*day + h, "disallowed rule disallowed"},

		{"last good", []Fetch{served(0, closed), challenge, answered(2*h, 403)}, Options{LastGood: true}, 0, "disallowed rule disallowed"},
		{"a 404 is good", []Fetch{served(0, closed), answered(h, 404)}, Options{LastGood: true}, 0, "allowed unavailable allowed"},
		{"nothing good", []Fetch{challenge}, Options{LastGood: true}, 0, "unknown no_robots unknown"},
		{"ever", []Fetch{served(0, open), served(h, closed), answered(2*h, 404)}, Options{Ever: true}, 0, "disallowed rule disallowed"},
		{"an outage is never an opt-out", []Fetch{answered(0, 503), served(h, open)}, Options{Ever: true}, 0, "allowed rule allowed"},
	} {
		capture := Capture{URL: "/x", Time: start.Add(c.after), Client: "Bot"}
		if got := describe(NewTimeline(c.fetches, c.opts).JudgeCapture(&capture, "Bot")); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// Whatever the order in which one second's fetches are given, a capture is disallowed exactly
// when it may have come after a fetch of its own client.
func TestOnlyAnEarlierFetchOfTheSecondConvicts(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		offsets := rng.Perm(5)
		place := func(i int) (time.Time, Position) {
			millis := time.Duration(rng.IntN(2) * (1 + rng.IntN(999)))
			return start.Add(millis * time.Millisecond), Position{File: fmt.Sprint(rng.IntN(5) / 4), Offset: int64(offsets[i])}
		}
		c := Capture{URL: "/x", Client: "Bot"}
		c.Time, c.Position = place(4)
		fetches := make([]Fetch, 1+rng.IntN(4))
		for i := range fetches {
			fetches[i] = by("Bot", served(0, "Disallow: /x"))
			fetches[i].Time, fetches[i].Position = place(i)
		}
		want := slices.ContainsFunc(fetches, func(f Fetch) bool {
			if f.Time.Nanosecond() != 0 && c.Time.Nanosecond() != 0 && !f.Time.Equal(c.Time) {
				return f.Time.Before(c.Time)
			}
			return f.Position.File != c.Position.File || f.Position.Offset < c.Position.Offset
		})
		if j := NewTimeline(fetches, Options{}).JudgeCapture(&c, "Bot"); (j.Verdict == Disallowed) != want {
			t.Fatalf("%+v is %s by %+v", c, describe(j), fetches)
		}
	}
}

func TestStateFollowsTheOptions(t *testing.T) {
	fetches := []Fetch{
		by("A", served(0, "Disallow: /")), by("Bot", served(day, "Disallow: /x")), by("A", answered(2*day, 403)),
	}
	for _, c := range []struct {
		opts Options
		want robots.Policy
	}{
		{Options{}, robots.PolicySome},             // its own fetch
		{Options{Latest: true}, robots.PolicySome}, // the last good fetch
		{Options{At: start}, robots.PolicyAll},
		{Options{At: start.Add(-day)}, ""},
		{Options{LastGood: true}, robots.PolicySome},
		{Options{Ever: true}, robots.PolicyAll},
	} {
		var got robots.Policy
		if state := NewTimeline(fetches, c.opts).State("Bot"); state.Group != nil {
			got = state.Group.Policy()
		}
		if got != c.want {
			t.Errorf("%+v: got %q, want %q", c.opts, got, c.want)
		}
	}
}

func TestEachClientWaitsOnlyForItself(t *testing.T) {
	timeline := NewTimeline([]Fetch{served(0, "Crawl-delay: 3")}, Options{})
	var counts SiteCounts
	for second, client := range []Client{"A", "B", "C", "a", "C"} {
		c := Capture{URL: "/", Time: start.Add(time.Duration(second) * time.Second), Client: client}
		j := timeline.JudgeCapture(&c, "*")
		counts.Add(&c, &j)
	}
	if counts.CrawlDelayBreaches != 1 {
		t.Errorf("got %d breaches, want C's one", counts.CrawlDelayBreaches)
	}
}
