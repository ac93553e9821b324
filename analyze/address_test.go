package analyze

import (
	"strconv"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

var (
	inRangeA, inRangeB = Address{"192.0.2.1", AddressInRange}, Address{"192.0.2.2", AddressInRange}
	outside            = Address{"198.51.100.1", AddressOutsideRange}
	uncheckedA         = Address{"192.0.2.1", AddressUnchecked}
	uncheckedB         = Address{"192.0.2.2", AddressUnchecked}
	logStart           = time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)
)

func timelineOfLog(logged ...Fetch) *Timeline {
	rules := robots.Parse([]byte("User-agent: *\nDisallow: /x\nCrawl-delay: 10\n"), robots.RFC9309)
	file := Fetch{Time: logStart.Add(-time.Hour), Kind: FetchSupplied, Status: 200, Rules: rules}
	return NewTimeline(append(logged, file), Options{})
}

func lineOfLog(from Address, after time.Duration) *Capture {
	return &Capture{
		URL: "/x", Time: logStart.Add(after), TimePrecision: time.Millisecond, Client: "Bot", Input: InputServerLog,
		Address: from,
	}
}

func TestARefusalFreesOnlyTheClientThatGotIt(t *testing.T) {
	for _, test := range []struct {
		refused, asks Address
		after         time.Duration
		want          Verdict
		elsewhere     bool
	}{
		{uncheckedA, uncheckedA, time.Minute, Allowed, false},
		{uncheckedA, uncheckedB, time.Minute, Disallowed, true},
		{uncheckedA, uncheckedB, 25 * time.Hour, Disallowed, false},
		{uncheckedA, uncheckedB, -time.Minute, Disallowed, false},
		{uncheckedA, Address{Check: AddressUnchecked}, time.Minute, Disallowed, true},
		{uncheckedA, Address{}, time.Minute, Allowed, false},
		{inRangeA, inRangeB, time.Minute, Allowed, false},
		{outside, inRangeA, time.Minute, Disallowed, true},
	} {
		timeline := timelineOfLog(Fetch{Time: logStart, Kind: FetchLogged, Status: 403, Client: "bot",
			Address: test.refused})
		c := lineOfLog(test.asks, test.after)
		got, elsewhere := timeline.JudgeCapture(c, "Bot").Verdict, timeline.WasRefusedElsewhere(c, noProxy)
		if got != test.want || elsewhere != test.elsewhere {
			t.Errorf("%+v: got %v and %v", test, got, elsewhere)
		}
	}
}

func TestCrawlDelayIsForEachClientAndBetweenStarts(t *testing.T) {
	slow := func(start, end time.Duration) *Capture {
		c := lineOfLog(uncheckedA, end*time.Second)
		c.StartedBefore = (end - start) * time.Second
		return c
	}
	crowd := []*Capture{lineOfLog(uncheckedA, 0)}
	for n := range 20_000 {
		crowd = append(crowd, lineOfLog(Address{strconv.Itoa(n), AddressUnchecked}, time.Second))
	}
	for name, test := range map[string]struct {
		lines []*Capture
		want  int64
	}{
		"two addresses": {[]*Capture{lineOfLog(uncheckedA, 0), lineOfLog(uncheckedB, time.Second)}, 0},
		"one range":     {[]*Capture{lineOfLog(inRangeA, 0), lineOfLog(inRangeB, time.Second)}, 1},
		"an impostor": {[]*Capture{lineOfLog(inRangeA, 0), lineOfLog(outside, 1e9), lineOfLog(outside,
			2e9)}, 0},
		"a slow answer":         {[]*Capture{slow(0, 9), slow(10, 11)}, 0},
		"a slow second answer":  {[]*Capture{slow(0, 1), slow(2, 30)}, 1},
		"ends in reverse order": {[]*Capture{slow(20, 21), slow(0, 22), slow(25, 26)}, 1},
		"among many":            {append(crowd, lineOfLog(uncheckedA, 2*time.Second)), 1},
	} {
		var counts SiteCounts
		timeline := timelineOfLog()
		for _, c := range test.lines {
			counts.Add(c, new(timeline.JudgeCapture(c, "Bot")))
		}
		if counts.CrawlDelayBreaches != test.want {
			t.Errorf("%s: got %d breaches, want %d", name, counts.CrawlDelayBreaches, test.want)
		}
	}
}

func noProxy(string) bool { return false }
