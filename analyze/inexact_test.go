package analyze

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func onDay(n time.Duration, rules string) Fetch {
	f := served(n*day, rules)
	f.TimePrecision, f.Kind = day, FetchSnapshot
	return f
}

func TestADateAlone(t *testing.T) {
	const h, no, changed = time.Hour, "disallowed rule disallowed", "unknown rules_changed disallowed"
	const early, stale = "unknown before_first_fetch disallowed", "unknown stale disallowed"
	for name, c := range map[string]struct {
		fetches          []Fetch
		after, precision time.Duration
		want             string
	}{
		"the copy may be later":        {[]Fetch{onDay(0, closed)}, 12 * h, 0, early},
		"an undated copy is no help":   {[]Fetch{onDay(0, closed), undated(served(0, open))}, 12 * h, 0, early},
		"it allows all the same":       {[]Fetch{onDay(0, open)}, 12 * h, 0, "allowed rule allowed"},
		"the next day":                 {[]Fetch{onDay(0, closed)}, 47 * h, 0, no},
		"the day after":                {[]Fetch{onDay(0, closed)}, 49 * h, 0, stale},
		"daily copies":                 {[]Fetch{onDay(0, closed), onDay(1, closed)}, 47 * h, 0, no},
		"a day is missing":             {[]Fetch{onDay(0, closed), onDay(2, closed)}, 60 * h, 0, stale},
		"yesterday's copy allows":      {[]Fetch{onDay(0, open), served(30*h, closed)}, 40 * h, 0, changed},
		"a file from that day":         {[]Fetch{supplied(onDay(0, closed))}, 12 * h, 0, early},
		"a file changed the day after": {[]Fetch{supplied(onDay(0, open)), supplied(onDay(5, closed))}, 6*day + 12*h, 0, changed},
		"and two days after":           {[]Fetch{supplied(onDay(0, open)), supplied(onDay(5, closed))}, 7*day + h, 0, no},
		"the rules went that day":      {[]Fetch{served(-h, closed), served(9*h, open)}, 0, day, changed},
		"they expired that day":        {[]Fetch{served(-2*h, closed)}, 0, day, stale},
		"they held all day":            {[]Fetch{served(-2*h, closed), served(9*h, closed)}, 0, day, no},
		"dates on both sides":          {[]Fetch{onDay(-1, closed), onDay(0, closed)}, 0, day, no},
	} {
		capture := Capture{URL: "/x", Time: start.Add(c.after), TimePrecision: c.precision}
		if got := describe(NewTimeline(c.fetches, Options{}).JudgeCapture(&capture, "Bot")); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// A capture with a date alone is disallowed exactly if it would be at every time of its day.
func TestACaptureWithADateIsJudgedAsAtEveryTime(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 5))
	disallowed := 0
	for range 1500 {
		var fetches []Fetch
		for range 1 + rng.IntN(12) {
			at := time.Duration(rng.IntN(50)-25) * time.Hour
			f := served(at, closed)
			if rng.IntN(10) == 0 {
				f = []Fetch{served(at, open), faulty(at, FaultCut)}[rng.IntN(2)]
			}
			fetches = append(fetches, f)
		}
		if rng.IntN(3) == 0 {
			for i := range fetches {
				fetches[i] = supplied(fetches[i])
			}
		}
		timeline := NewTimeline(fetches, Options{MaxAge: time.Duration(6+rng.IntN(30)) * time.Hour})
		var verdicts []Verdict
		for at := time.Duration(0); at < day; at += 30 * time.Minute {
			verdicts = append(verdicts, timeline.Judge("/x", start.Add(at), "Bot").Verdict)
		}
		want := !slices.ContainsFunc(verdicts, func(v Verdict) bool { return v != Disallowed })
		got := timeline.JudgeCapture(&Capture{URL: "/x", Time: start, TimePrecision: day}, "Bot")
		if (got.Verdict == Disallowed) != want {
			t.Fatalf("got %s, and through the day %v, by %+v", describe(got), verdicts, fetches)
		}
		if want {
			disallowed++
		}
	}
	if disallowed < 200 {
		t.Errorf("only %d cases were disallowed", disallowed)
	}
}
