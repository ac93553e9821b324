package analyze_test

import (
	"slices"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

func TestGoodFetches(t *testing.T) {
	fetch := func(id string, day, status int) analyze.Fetch {
		return analyze.Fetch{ID: id, Time: time.Date(2024, 1, day, 0, 0, 0, 0, time.UTC), Status: status}
	}
	page, supplied := fetch("page", 4, 200), fetch("supplied", 2, 200)
	page.Rules, supplied.Kind = robots.Parse([]byte("<html>Wait</html>"), robots.RFC9309), analyze.FetchSupplied
	for name, test := range map[string]struct {
		fetches []analyze.Fetch
		want    []string
	}{
		"only good fetches count": {
			[]analyze.Fetch{fetch("b", 5, 410), page, fetch("403", 3, 403), fetch("a", 1, 200), fetch("503", 2, 503)},
			[]string{"a", "b"},
		},
		"a supplied file overrides the others": {
			[]analyze.Fetch{supplied, fetch("overridden", 3, 200)}, []string{"supplied"},
		},
	} {
		var got []string
		for _, f := range analyze.GoodFetches(test.fetches, robots.RFC9309) {
			got = append(got, f.ID)
			if _, expires := f.Expiry(time.Hour); expires == (f.ID == "supplied") {
				t.Errorf("%s: whether %s expires is %t", name, f.ID, expires)
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}
