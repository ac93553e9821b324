package analyze_test

import (
	"fmt"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

func ExampleNewTimeline() {
	monday := time.Date(2025, 3, 10, 9, 0, 0, 0, time.UTC)
	rules := robots.Parse([]byte("User-agent: *\nDisallow: /private\n"), robots.RFC9309)
	timeline := analyze.NewTimeline([]analyze.Fetch{{Time: monday, Status: 200, Rules: rules}}, analyze.Options{})

	j := timeline.Judge("https://example.com/private/a", monday.Add(time.Hour), "ExampleBot")
	fmt.Println(j.Verdict, j.Reason, j.Line, j.Rule)

	j = timeline.Judge("https://example.com/private/a", monday.AddDate(0, 0, 3), "ExampleBot")
	fmt.Println(j.Verdict, j.Reason, "but probably", j.Nearest)
	// Output:
	// disallowed rule 2 Disallow: /private
	// unknown stale but probably disallowed
}

func ExampleFetch_Outcome() {
	throttled := analyze.Fetch{Status: 429}
	fmt.Println(throttled.Outcome(robots.RFC9309), throttled.Outcome(robots.Google))
	// Output: unavailable unreachable
}

func ExampleDefaultMaxAge() {
	fmt.Println(analyze.DefaultMaxAge(robots.RFC9309), analyze.DefaultMaxAge(robots.Draft1996))
	// Output: 24h0m0s 168h0m0s
}
