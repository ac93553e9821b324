package analyze

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

var start = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

func answered(after time.Duration, status int) Fetch {
	return Fetch{Time: start.Add(after), Status: status}
}

func faulty(after time.Duration, fault Fault) Fetch {
	return Fetch{Time: start.Add(after), Status: 200, Fault: fault}
}

func served(after time.Duration, rules string) Fetch {
	return Fetch{Time: start.Add(after), Status: 200, Rules: robots.Parse([]byte("User-agent: *\n"+rules), robots.RFC9309)}
}

func describe(j Judgement) string { return fmt.Sprint(j.Verdict, " ", j.Reason, " ", j.Nearest) }

func TestJudge(t *testing.T) {
	const h = time.Hour
	for name, c := range map[string]struct {
		fetches []Fetch
		opts    Options
		after   time.Duration
		want    string
	}{
		"no fetch":                       {nil, Options{}, 0, "unknown no_robots unknown"},
		"same second, later fraction":    {[]Fetch{served(900*time.Millisecond, closed)}, Options{}, 0, "disallowed rule disallowed"},
		"a second early":                 {[]Fetch{served(time.Second, closed)}, Options{}, 0, "unknown before_first_fetch disallowed"},
		"exactly max-age":                {[]Fetch{served(0, closed)}, Options{}, day, "disallowed rule disallowed"},
		"a second more":                  {[]Fetch{served(0, closed)}, Options{}, day + time.Second, "unknown stale disallowed"},
		"stale, and the next is nearer":  {[]Fetch{served(0, closed), served(3*day, open)}, Options{}, 2 * day, "unknown stale allowed"},
		"stale, and both are as near":    {[]Fetch{served(0, closed), served(4*day, open)}, Options{}, 2 * day, "unknown stale disallowed"},
		"two in a second":                {[]Fetch{served(0, closed), served(1, open)}, Options{}, h, "unknown rules_changed disallowed"},
		"old copy just in force":         {[]Fetch{served(0, open), served(h, closed)}, Options{}, day, "unknown rules_changed disallowed"},
		"old copy just expired":          {[]Fetch{served(0, open), served(h, closed)}, Options{}, day + time.Second, "disallowed rule disallowed"},
		"unsorted fetches":               {[]Fetch{served(h, open), served(0, closed)}, Options{}, 2 * h, "allowed rule allowed"},
		"an allowing copy outranks harm": {[]Fetch{served(0, open), faulty(h, FaultCut), served(2*h, closed)}, Options{}, 3 * h, "unknown rules_changed disallowed"},
		"damaged newest":                 {[]Fetch{served(0, closed), faulty(h, FaultCut)}, Options{}, 2 * h, "unknown damaged disallowed"},
		"latest ignores age and change":  {[]Fetch{served(9*day, open), served(9*day+h, closed)}, Options{Latest: true}, 0, "disallowed rule disallowed"},
		"at a time":                      {[]Fetch{served(0, closed), served(9*day, open)}, Options{At: start.Add(5 * day)}, 10 * day, "disallowed rule disallowed"},
		"at too early a time":            {[]Fetch{served(day, closed)}, Options{At: start}, 2 * day, "unknown before_first_fetch disallowed"},
		"a file with no time overrides":  {[]Fetch{served(0, closed), {Status: 200}}, Options{}, 99 * day, "allowed no_rule allowed"},
		"outage and answer in a second":  {[]Fetch{served(0, open), answered(0, 503)}, Options{}, h, "unknown rules_changed disallowed"},
		"the same, the other way round":  {[]Fetch{answered(0, 503), served(0, open)}, Options{}, h, "unknown rules_changed disallowed"},
		"outage after a 404":             {[]Fetch{answered(0, 404), answered(2*day, 503)}, Options{}, 2 * day, "allowed unavailable allowed"},
		"outage after a damaged copy":    {[]Fetch{faulty(0, FaultCut), answered(2*day, 503)}, Options{}, 2 * day, "unknown damaged unknown"},
		"outage of just 30 days":         {[]Fetch{answered(0, 503), faulty(30*day, FaultNoResponse)}, Options{}, 30 * day, "disallowed unreachable disallowed"},
		"a good copy outlasts 30 days":   {[]Fetch{served(0, closed), answered(day, 503), answered(40*day, 503)}, Options{}, 40 * day, "disallowed rule disallowed"},
		"google, early in an outage":     {[]Fetch{served(0, open), answered(2*day, 503)}, Options{Dialect: robots.Google}, 2 * day, "disallowed unreachable disallowed"},
		"google, after 12 hours":         {[]Fetch{served(0, open), answered(2*day, 503), answered(2*day+13*h, 429)}, Options{Dialect: robots.Google}, 3 * day, "allowed rule allowed"},
		"google, after 30 days":          {[]Fetch{served(0, closed), answered(day, 503), answered(32*day, 503)}, Options{Dialect: robots.Google}, 32 * day, "allowed long_outage allowed"},
		"google-2021, broken transfer":   {[]Fetch{faulty(0, FaultInterrupted)}, Options{Dialect: robots.Google2021}, 0, "disallowed unreachable disallowed"},
		"yandex, not text":               {[]Fetch{{Time: start, Status: 200, ContentType: "image/png"}}, Options{Dialect: robots.Yandex2013}, 0, "allowed unavailable allowed"},
		"yandex, lost body":              {[]Fetch{faulty(0, FaultUnresolved)}, Options{Dialect: robots.Yandex2013}, 0, "unknown unresolved unknown"},
	} {
		if got := describe(NewTimeline(c.fetches, c.opts).Judge("/x", start.Add(c.after), "Bot")); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestJudgeReadsWholeURLs(t *testing.T) {
	timeline := NewTimeline([]Fetch{served(0, "Disallow: /")}, Options{})
	for url, want := range map[string]string{
		"https://example.com":              "disallowed rule disallowed",
		"https://example.com/robots.txt":   "allowed exempt allowed",
		"https://example.com/robots.txt?a": "disallowed rule disallowed",
		"example.com/a":                    "unknown bad_url unknown",
	} {
		if got := describe(timeline.Judge(url, time.Time{}, "Bot")); got != want {
			t.Errorf("%s: got %q, want %q", url, got, want)
		}
	}
}

func TestOutageCitesTheGoodCopy(t *testing.T) {
	fetches := []Fetch{served(0, "Disallow: /x"), answered(5*day, 500)}
	if j := NewTimeline(fetches, Options{}).Judge("/x", start.Add(5*day), "Bot"); j.Fetch != &fetches[0] || j.Line != 2 {
		t.Errorf("got %+v, want line 2 of the first fetch", j)
	}
}

var everyDialect = append(robots.Dialects(), robots.CrawlerDialects()...)

func TestEveryDialectHasHTTPSettings(t *testing.T) {
	for _, dialect := range everyDialect {
		if httpSettingsTable[dialect] == nil {
			t.Errorf("%s has none", dialect)
		}
	}
}

// The shortcut for busy origins must agree with asking every copy in force.
func TestDisallowedOnlyIfEveryCopyInForceDisallows(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	lines := []string{"Disallow: /a", "Disallow: /a/b", "Disallow: /*c", "Allow: /a/b", "Allow: /a/b/c", "Allow: /a/index.html", "Disallow:", "Allow:", "# note"}
	disallowed := 0
	for range 300 {
		dialect := everyDialect[rng.IntN(len(everyDialect))]
		common := []string{lines[rng.IntN(3)], lines[rng.IntN(len(lines))]}
		fetches := make([]Fetch, 40)
		for i := range fetches {
			body := "User-agent: *\n"
			for _, line := range slices.Insert(slices.Clone(common), rng.IntN(3), lines[max(rng.IntN(len(lines)), rng.IntN(2)*8, rng.IntN(2)*8)]) {
				body += line + "\n"
			}
			fetches[i] = Fetch{Time: start.Add(time.Duration(i) * time.Hour), Status: 200, Rules: robots.Parse([]byte(body), dialect)}
		}
		timeline := NewTimeline(fetches, Options{Dialect: dialect, MaxAge: 12 * time.Hour})
		for range 200 {
			hour, path := rng.IntN(len(fetches)), []string{"/a/", "/a/b", "/a/b/c", "/a/x", "/c"}[rng.IntN(5)]
			want := !slices.ContainsFunc(fetches[max(hour-12, 0):hour+1], func(f Fetch) bool { return f.Rules.Agent("Bot").Match(path).Allowed })
			if got := timeline.Judge(path, fetches[hour].Time, "Bot"); (got.Verdict == Disallowed) != want {
				t.Fatalf("%s, %s at hour %d: got %s", dialect, path, hour, describe(got))
			} else if want {
				disallowed++
			}
		}
	}
	if disallowed < 1000 {
		t.Errorf("only %d cases were disallowed", disallowed)
	}
}

// A site whose every version allows something new must be searched by its merged rules,
// both for a copy that allows a URL and for one of the same second that disallows it.
func TestManyVersionsAreSearchedAsIfOneByOne(t *testing.T) {
	const versions = 600
	for _, step := range []time.Duration{0, time.Minute} {
		fetches := make([]Fetch, versions)
		for i := range fetches {
			rules := fmt.Sprintf("Disallow: /p\nAllow: /p/%d$\nDisallow: /q/%d$", i, i)
			fetches[i] = served(time.Duration(i)*step, rules)
		}
		timeline := NewTimeline(fetches, Options{})
		at := fetches[versions-1].Time
		for i := range versions - 1 {
			if j := timeline.Judge(fmt.Sprint("/p/", i), at, "Bot"); j.ConflictingFetch != &fetches[i] {
				t.Fatalf("/p/%d is %s, and does not cite the copy that allows it", i, describe(j))
			}
			if j := timeline.Judge(fmt.Sprint("/p/x", i), at, "Bot"); j.Verdict != Disallowed {
				t.Fatalf("/p/x%d is %s", i, describe(j))
			}
			if j := timeline.Judge(fmt.Sprint("/q/", i), at, "Bot"); step == 0 && j.Fetch != &fetches[i] {
				t.Fatalf("/q/%d is %s, and does not cite the copy that disallows it", i, describe(j))
			}
		}
		if len(timeline.files.all.agent("Bot").index.merged) == 0 {
			t.Error("no rules were merged")
		}
	}
}

func TestNearestAndConflictingFetch(t *testing.T) {
	fetches := []Fetch{faulty(0, FaultCut), served(time.Hour, "Disallow: /x"), served(9*day, "")}
	timeline := NewTimeline(fetches, Options{})
	if j := timeline.Judge("/x", start.Add(2*time.Hour), "Bot"); j.ConflictingFetch != &fetches[0] {
		t.Errorf("got %+v, want the damaged fetch to conflict", j)
	}
	if j := timeline.Judge("/x", start.Add(8*day), "Bot"); j.NearestFetch != &fetches[2] || j.Fetch != &fetches[1] {
		t.Errorf("got %+v, want the second fetch cited and the third nearest", j)
	}
}

func TestCrawlDelayAllowsForCoarseClocks(t *testing.T) {
	timeline := NewTimeline([]Fetch{served(0, "Crawl-delay: 5")}, Options{})
	var counts SiteCounts
	for url, second := range []time.Duration{0, 4, 7} {
		c := Capture{URL: fmt.Sprint("/", url), Time: start.Add(second * time.Second), TimePrecision: time.Second}
		j := timeline.JudgeCapture(&c, "Bot")
		counts.Add(&c, &j)
	}
	if counts.Allowed != 3 || counts.CrawlDelayBreaches != 1 {
		t.Errorf("got %+v, want 3 allowed captures and 1 breach", counts)
	}
}
