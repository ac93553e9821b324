package pipeline

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/report"
)

const (
	sharingFetches = 100
	// maxCopies allows for the body's own record, the copy before it is shared, and the shared one.
	maxCopies = 5
)

// incompressibleRules disallows everything, in 100 KB.
func incompressibleRules() string {
	random := rand.New(rand.NewPCG(1, 1))
	var rules strings.Builder
	rules.WriteString("User-agent: *\nDisallow: /\n")
	for rules.Len() < 100_000 {
		fmt.Fprintf(&rules, "# %x%x\n", random.Uint64(), random.Uint64())
	}
	return rules.String()
}

// spilledBytes returns the size of all the runs that the stages before evaluate write.
func spilledBytes(t *testing.T, request plan.Request) (size int) {
	settings := newSettings(t)
	stopAt(t, "evaluate", request, settings)
	must(0, fs.WalkDir(os.DirFS(settings.Out), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(name, ".sorted") {
			size += int(must(entry.Info()).Size())
		}
		return err
	}))
	return size
}

func TestABodyOfManyFetchesIsSpilledOnce(t *testing.T) {
	body := incompressibleRules()
	revisitOf := func(site string, i int) []byte {
		return warctest.Record("revisit", site+"/robots.txt", at(float64(i)), warctest.HTTP(200, ""), digestA)
	}
	for name, fetch := range map[string]func(site string, i int) []byte{
		"revisits": revisitOf,
		"redirects to a robots.txt": func(site string, i int) []byte {
			return redirect(site+"/robots.txt", at(float64(i)), "https://host.example/robots.txt")
		},
		"redirects to a page": func(site string, i int) []byte {
			return redirect(site+"/robots.txt", at(float64(i)), "https://pages.example/rules")
		},
	} {
		t.Run(name, func(t *testing.T) {
			fetches := [][]byte{
				response("https://host.example/robots.txt", at(0), body, digestA),
				response("https://pages.example/rules", at(0), body),
			}
			var pages [][]byte
			for i := range sharingFetches {
				site := fmt.Sprintf("https://s%d.example", i%10)
				fetches = append(fetches, fetch(site, i))
				sibling := fmt.Sprintf("http://s%d.example", i%10)
				pages = append(pages, response(site+"/page", at(200), ""), response(sibling+"/page", at(200), ""))
			}
			options := report.Options{Match: "host"}
			first := checkSharing(t, body, auditRequest(options, writeWARC(t, slices.Concat(fetches, pages)...)))
			options.Robots = []string{first.Name}
			checkSharing(t, body, auditRequest(options, writeWARC(t, pages...)))
		})
	}
}

// checkSharing expects two disallowed pages for each fetch, and only a few copies of the body among the runs.
func checkSharing(t *testing.T, body string, request plan.Request) audit {
	t.Helper()
	const streams = 3 // A copy is in the robots stream, and under both hosts in the siblings stream.
	if size := spilledBytes(t, request); size == 0 || size > maxCopies*streams*len(body) {
		t.Errorf("the runs take %d bytes, for a body of %d", size, len(body))
	}
	a := runWith(t, newSettings(t), request)
	checkEqual(t, "disallowed", a.Manifest.Totals.Disallowed, 2*sharingFetches)
	for _, row := range rowsOf(a, report.Bodies) {
		checkEqual(t, "the body is whole", string(row.Body) == body, true)
	}
	return a
}
