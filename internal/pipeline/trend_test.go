package pipeline

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
	"github.com/robotsaudit/robotsaudit/report"
)

// A snapshot is a row of a random history. Its origin is an index into snapshotOrigins.
type snapshot struct {
	site, origin int
	at           time.Time
	answer       snapshotAnswer
}

// A snapshotAnswer has the policy that it gives to the agent A, or "" if it is not good.
type snapshotAnswer struct{ statusAndBody, policy string }

var (
	snapshotOrigins = []string{"https://", "http://", "https://www.", "http://www."}
	snapshotAnswers = []snapshotAnswer{
		{"200,\"User-agent: A\nDisallow: /\"", "all"}, {"200,\"User-agent: *\nDisallow: /x\"", "some"},
		{"404,", "none"}, {"503,", ""}, {"200,<html>Wait</html>", ""},
	}
)

const historySites = 150

// randomTrend returns a request for a weekly trend of nine sources, and their rows.
func randomTrend(t *testing.T) (plan.Request, []snapshot) {
	random := rand.New(rand.NewPCG(1, 2))
	monday := time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)
	list, tables := "domain,share\n", slices.Repeat([]string{"url,timestamp,status,content\n"}, 9)
	var history []snapshot
	for site := range historySites {
		list += fmt.Sprintf("s%d.example,0.%d1\n", site, site)
		// Each origin has a day at most once, but origins often share one, and days often end a week.
		for _, slot := range random.Perm(4 * 12)[:random.IntN(9)] {
			s := snapshot{site, slot % 4, monday.Add(time.Duration(slot/4) * 84 * time.Hour), snapshotAnswers[random.IntN(5)]}
			history = append(history, s)
			tables[random.IntN(len(tables))] += fmt.Sprintf("%ss%d.example/robots.txt,%s,%s\n",
				snapshotOrigins[s.origin], site, s.at.Format(time.RFC3339), s.answer.statusAndBody)
		}
	}
	request := plan.Request{Command: plan.CommandTrend, Options: report.Options{
		Agent: []string{"A"}, Every: "week", MaxAge: "14d", To: "2024-02-29",
		Sites: writeFile(t, "sites.csv", []byte(list)), WeightColumn: "share",
	}}
	for i, table := range tables {
		request.Inputs = append(request.Inputs, writeFile(t, fmt.Sprint(i, ".csv"), []byte(table)))
	}
	return request, history
}

// policiesAfter looks up the state of every site that is known at the end of a week, one by one.
func policiesAfter(history []snapshot, week string) map[int]string {
	const maxAge = 14 * 24 * time.Hour
	end := must(time.Parse(time.DateOnly, week)).AddDate(0, 0, 7)
	newest, policies := map[int]snapshot{}, map[int]string{}
	for _, s := range history {
		old := newest[s.site]
		isNewer := s.at.After(old.at) || s.at.Equal(old.at) && s.origin < old.origin
		if s.answer.policy != "" && s.at.Before(end) && end.Sub(s.at) <= maxAge && isNewer {
			newest[s.site], policies[s.site] = s, s.answer.policy
		}
	}
	return policies
}

// countPolicies counts the sites of a week by policy, and the same for those that are known in two other weeks.
func countPolicies(history []snapshot, week, first, last string) map[string]int64 {
	now, atLast := policiesAfter(history, week), policiesAfter(history, last)
	counts := map[string]int64{"known": int64(len(now))}
	for _, policy := range now {
		counts[policy]++
	}
	for site := range policiesAfter(history, first) {
		if atLast[site] != "" {
			counts["panel"]++
			counts["panel "+now[site]]++
		}
	}
	return counts
}

func TestATrendAgreesWithCountingEachPeriodAndDependsOnNoSetting(t *testing.T) {
	defer func(was int64) { resolve.MinRangeCost = was }(resolve.MinRangeCost)
	resolve.MinRangeCost = 1
	request, history := randomTrend(t)
	out, _ := runAsScheduler(t, request)
	folder := must(report.OpenFolder(os.DirFS(out), out))
	if parts := len(folder.Parts(report.Changes.Name())); parts < 2 {
		t.Fatalf("changes has %d parts, so no totals were merged", parts)
	}
	weeks := 0
	for row, err := range report.Trend.Rows(folder) {
		must(0, err)
		// Every fetch has expired by the end of the last two weeks.
		want := countPolicies(history, row.Period, "2024-01-01", "2024-02-12")
		if want["panel"] == 0 {
			t.Fatal("the panel is empty, so the history is too simple")
		}
		checkEqual(t, row.Period+"'s panel", fmt.Sprint(row.PanelSites, row.PanelBlockingAll),
			fmt.Sprint(want["panel"], want["panel all"]))
		checkEqual(t, row.Period, fmt.Sprint(row.Sites, row.SitesKnown, row.SitesBlockingAll, row.SitesBlockingSome),
			fmt.Sprint(historySites, want["known"], want["all"], want["some"]))
		if row.SitesKnown == 0 && row.WeightKnown.Value != 0 {
			t.Errorf("%s: no site is known, but a weight of %v is", row.Period, row.WeightKnown.Value)
		}
		weeks++
	}
	checkEqual(t, "weeks", weeks, 9)

	settings := newSettings(t)
	settings.Workers, settings.Memory = 3, 16<<10
	must(Run(t.Context(), request, settings))
	manifest := func(out string) string { return string(must(os.ReadFile(filepath.Join(out, report.ManifestFile)))) }
	if manifest(out) != manifest(settings.Out) || !strings.Contains(manifest(out), "trend.svg") {
		t.Error("the manifest, which has the digest of every file, depends on the workers or the memory")
	}
}
