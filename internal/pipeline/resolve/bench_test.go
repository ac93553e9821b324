package resolve

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/scan"
	"github.com/robotsaudit/robotsaudit/internal/testkit/stagetest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
)

// BenchmarkResolve has a worker for each CPU, so -cpu 1,2 shows how the stage scales. As in Common Crawl, a ninth of
// the fetches redirect: most to the site's own https, some to another site, and a few of those twice.
func BenchmarkResolve(b *testing.B) {
	const sites = 200_000
	random := rand.New(rand.NewPCG(1, 1))
	host := func(site int) string { return fmt.Sprintf("site-%d.example/robots.txt", site) }
	var archive bytes.Buffer
	fetches := 0
	for site := range sites {
		target := site
		if site%40 == 0 {
			target = random.IntN(sites)
		}
		if site%8 == 0 {
			archive.Write(warctest.Response("http://"+host(site), at(0), 301, "", "Location: https://"+host(target)))
			fetches++
		}
		if site%160 == 0 {
			archive.Write(redirect(host(site), host(random.IntN(sites)), 1))
		} else {
			archive.Write(response(host(site), fmt.Sprint("User-agent: *\nDisallow: /", random.Perm(150)), 1))
		}
		fetches++
	}
	job := stagetest.NewJob(b, archive.Bytes())
	job.Memory = 256 << 20 // The scan then writes several files of each stream.
	stagetest.Check(b, scan.Run(b.Context(), job, []int{0}))
	archive, job.Memory = bytes.Buffer{}, 2<<30
	runtime.GC()
	for b.Loop() {
		job.Workers = runtime.GOMAXPROCS(0)
		stagetest.Check(b, Run(b.Context(), job))
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*fetches), "µs/fetch")
}
