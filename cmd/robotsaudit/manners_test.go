package main

// These tests count what a run asks of a server, and check how it takes a refusal.

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/testkit/storetest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/report"
)

var mannersTime = time.Date(2025, 6, 1, 0, 0, 0, 0, time.UTC)

// serveSmallArchives serves count archives of one page each.
func serveSmallArchives(t *testing.T, count int) (server *storetest.Server, paths []string) {
	for i := range count {
		paths = append(paths, fmt.Sprintf("%03d.warc", i))
	}
	return storetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page := warctest.Response("https://a.example"+r.URL.Path, mannersTime, 200, "page")
		http.ServeContent(w, r, "", mannersTime, bytes.NewReader(page))
	})), paths
}

func forbidWhen(forbids func(*http.Request) bool) storetest.Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if forbids(r) {
			w.WriteHeader(http.StatusForbidden)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

func TestABlockedRunStopsAndResumes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name           string
		files, allowed int
		listed         bool
	}{
		{"listed", 500, 20, true}, {"named", 30, 20, false}, {"at the last file", 5, 8, true}, {"from the start", 5, 0, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			server, paths := serveSmallArchives(t, c.files)
			inputs := (&remoteCrawl{paths: paths}).at(server.URL)
			if c.listed {
				inputs = []string{writePathsListing(t, t.TempDir(), paths), "--base", server.URL}
			}
			var count atomic.Int64
			server.Always(forbidWhen(func(*http.Request) bool { return count.Add(1) > int64(c.allowed) }))
			out := t.TempDir()
			args := []string{"--keep-going", "--workers", "8", "-o", out}
			wantMentions(t, wantRunExit(t, exitFailed, "run", inputs, args), "403", "refusing this client", "resume")
			wantUnfinished(t, out)
			if more := server.Requests() - c.allowed; more > 40 {
				t.Errorf("%d requests followed the last that was served", more)
			}

			server.Always()
			wantRunExit(t, 0, "run", inputs, args)
			if got := len(readComparableTables(t, out, server.URL)[report.URLs.Name()]); got != c.files {
				t.Errorf("got %d URLs, want %d", got, c.files)
			}
		})
	}
}

func TestKeepGoingSkipsPrivateFilesOfAWillingServer(t *testing.T) {
	t.Parallel()
	server, paths := serveSmallArchives(t, 40)
	server.Always(forbidWhen(func(r *http.Request) bool { return r.URL.Path < "/020" }))
	out := t.TempDir()
	wantRunExit(t, exitLost, "run", writePathsListing(t, t.TempDir(), paths), "--base", server.URL,
		"--keep-going", "--workers", "1", "-o", out)
	tables := readComparableTables(t, out, server.URL)
	if urls, problems := len(tables[report.URLs.Name()]), len(tables[report.Problems.Name()]); urls != 20 || problems != 20 {
		t.Errorf("got %d URLs and %d problems, want 20 of each", urls, problems)
	}
}

func TestRetriesReachTheTasksAndLeaveThePlanAlone(t *testing.T) {
	t.Parallel()
	server, paths := serveSmallArchives(t, 1)
	input, out := server.URL+"/"+paths[0], t.TempDir()
	wantRunExit(t, exitUsage, "run", input, "-o", out, "--retries", "-1")
	wantRunExit(t, 0, "plan", input, "-o", out, "--retries", "0")
	server.Next(storetest.Status(http.StatusBadGateway, ""))
	wantMentions(t, wantRunExit(t, exitFailed, "task", out, "scan", "0"), "502", "gave up after 1 attempt")
	wantRunExit(t, 0, "run", input, "-o", out, "--retries", "5", "--requester-pays")
}

// redirectingArchive returns an archive of 18 MB, in which 1,000 sites redirect robots.txt to 900 files
// that lie among the pages. Each of those disallows the one page that its sites have.
func redirectingArchive() []byte {
	random := rand.NewChaCha8([32]byte{})
	filler := make([]byte, 17_500)
	var records [][]byte
	for i := range 1000 {
		site, target := fmt.Sprintf("https://s%d.example", i), fmt.Sprintf("https://cdn.example/rules/%d", i%900)
		_, _ = random.Read(filler) // It never fails.
		records = append(records,
			warctest.Response(site+"/robots.txt", mannersTime, 301, "", "Location: "+target),
			warctest.Response(site+"/page", mannersTime.Add(time.Minute), 200, string(filler)))
		if i < 900 {
			records = append(records, warctest.Response(target, mannersTime, 200, "User-agent: *\nDisallow: /page\n"))
		}
	}
	return warctest.Gzip(records...)
}

func storeInZip(t *testing.T, name string, data []byte) []byte {
	var zipped bytes.Buffer
	w := zip.NewWriter(&zipped)
	file, err := w.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
	stopOn(t, err)
	_, _ = file.Write(data) // Close repeats any error.
	stopOn(t, w.Close())
	return zipped.Bytes()
}

func TestRedirectTargetsAreReadByFewBoundedRequests(t *testing.T) {
	t.Parallel()
	archive := redirectingArchive()
	wacz := storeInZip(t, "archive/data.warc.gz", archive)
	for name, data := range map[string][]byte{
		"a.warc.gz": archive, "a.wacz": wacz, "nested.wacz": storeInZip(t, "inner.wacz", wacz),
	} {
		t.Run(name, func(t *testing.T) {
			server := storetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				http.ServeContent(w, r, "", mannersTime, bytes.NewReader(data))
			}))
			out := t.TempDir()
			wantRunExit(t, 0, "run", server.URL+"/"+name, "--workers", "4", "-o", out)
			asked, openEnded := server.Asked(int64(len(data)))
			t.Logf("%d requests asked for %d bytes of %d", server.Requests(), asked, len(data))
			if server.Requests() > 100 || asked > 3*int64(len(data)) || openEnded > 0 {
				t.Errorf("that is too much, or open-ended (%d)", openEnded)
			}
			got := 0
			for _, row := range readComparableTables(t, out, server.URL)[report.URLs.Name()] {
				if strings.Contains(row, `.example/page"`) && strings.Contains(row, `"disallowed"`) {
					got++
				}
			}
			if got != 1000 {
				t.Errorf("%d pages are disallowed, want 1000", got)
			}
		})
	}
}

// Whichever request is the last to see the old file, no pass may finish on it.
func TestAnInputThatIsOverwrittenAtAnyMomentIsNoticed(t *testing.T) {
	t.Parallel()
	robots := filepath.Join(t.TempDir(), "robots.txt")
	stopOn(t, os.WriteFile(robots, []byte("User-agent: *\nDisallow: /no\n"), 0o666))
	archive := warctest.Gzip(
		warctest.Response("https://a.example/robots.txt", mannersTime, 301, "", "Location: /rules"),
		warctest.Response("https://a.example/rules", mannersTime, 200, "User-agent: *\nDisallow: /\n"))
	for name, c := range map[string]struct {
		data []byte
		args []string
	}{
		"a.warc.gz": {archive, []string{"run"}},
		"a.csv": {
			[]byte("url\nhttps://a.example/no\nhttps://a.example/ok\n"),
			[]string{"filter", "--agent", "GPTBot", "--robots", "https://a.example=" + robots},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var left atomic.Int64 // how many more requests see the old file
			server := storetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("ETag", fmt.Sprintf(`"%v"`, left.Add(-1) >= 0))
				http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(c.data))
			}))
			left.Store(1000)
			wantRunExit(t, 0, c.args, server.URL+"/"+name, "-o", t.TempDir())
			all := server.Requests()
			for old := 1; old < all; old++ {
				left.Store(int64(old))
				out := t.TempDir()
				wantMentions(t, wantRunExit(t, exitFailed, c.args, server.URL+"/"+name, "-o", out), "has changed")
				wantUnfinished(t, out)
			}
		})
	}
}

func TestKeepGoingDoesNotKeepRowsOfAFileThatChangedWhileRead(t *testing.T) {
	t.Parallel()
	server, paths := serveSmallArchives(t, 1)
	input, out := server.URL+"/"+paths[0], t.TempDir()
	wantRunExit(t, 0, "plan", input, "--keep-going", "-o", out)
	server.Next(nil, storetest.WithHeader("Last-Modified", mannersTime.Add(time.Hour).Format(http.TimeFormat)))
	wantMentions(t, wantRunExit(t, exitFailed, "task", out, "scan", "0"), input, "has changed")
}

func TestCommonCrawlsIndexListings(t *testing.T) {
	t.Parallel()
	const cdx = `example,a)/ 20250601000000 {"url": "https://a.example/", "status": "200"}` + "\n"
	server := storetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text := "title: not an index\n"
		if strings.Contains(r.URL.Path, "cdx-") || strings.Contains(r.URL.Path, "/subset=warc/") {
			text = cdx
		}
		http.ServeContent(w, r, "", mannersTime, strings.NewReader(text))
	}))
	shards := writePathsListing(t, t.TempDir(), []string{"indexes/cdx-00000", "indexes/cluster.idx", "metadata.yaml"})
	table := writePathsListing(t, t.TempDir(), []string{"t/subset=robotstxt/0", "t/subset=warc/0", "t/subset=warc/1"})
	for _, inputs := range [][]string{{shards}, {table, "--subset", "warc", "--limit", "1"}} {
		out := t.TempDir()
		wantRunExit(t, 0, "run", inputs, "--base", server.URL, "-o", out)
		if urls := readComparableTables(t, out, server.URL)[report.URLs.Name()]; len(urls) != 1 {
			t.Errorf("%v gave %v", inputs, urls)
		}
	}
	args := []string{"--subset", "wet", "--base", server.URL, "-o", t.TempDir()}
	wantMentions(t, wantRunExit(t, exitUsage, "run", table, args), "robotstxt, warc")
	wantMentions(t, wantRunExit(t, exitUsage, "run", shards, args), "--subset needs")
}

func TestARequesterPaysBucketByHadoopsNames(t *testing.T) {
	crawl, server := newRemoteCrawl(t), storetest.FakeS3(t)
	bucket := crawl.upload(t)
	server.Always(forbidWhen(func(r *http.Request) bool {
		signed := strings.Contains(r.Header.Get("Authorization"), "x-amz-request-payer")
		return r.Header.Get("X-Amz-Request-Payer") != "requester" || !signed
	}))
	wantMentions(t, wantRunExit(t, exitFailed, "run", bucket, "-o", t.TempDir()), "--requester-pays")
	s3a, s3n := strings.Replace(bucket, "s3", "s3a", 1), strings.Replace(bucket, "s3", "s3n", 1)
	wantRunExit(t, 0, "run", s3a+"/warc", s3n+"/robotstxt/*.gz", "--requester-pays", "-o", s3a+"-out")
	server.Always()
	crawl.wantLocalTables(t, bucket+"-out", bucket)
}

func TestTheLoserOfTwoRunsOnS3IsTold(t *testing.T) {
	crawl, server := newRemoteCrawl(t), storetest.FakeS3(t)
	for name, c := range map[string]struct {
		loserArgs []string
		exit      exitCode
		message   string
	}{
		"same":  {nil, 0, "another run of this command has finished"},
		"other": {[]string{"--agent", "GPTBot"}, exitFailed, "another run has taken over"},
	} {
		out := storetest.Bucket + "/" + name
		var started atomic.Bool
		server.Always(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			readsRun := r.Method == http.MethodGet && r.Header.Get("Range") != ""
			if readsRun && !started.Swap(true) {
				wantRunExit(t, 0, "run", crawl.at(crawl.dir), "--overwrite", "-o", out)
			}
			next.ServeHTTP(w, r)
		})
		said := wantRunExit(t, c.exit, "run", crawl.at(crawl.dir), c.loserArgs, "-o", out)
		if wantMentions(t, said, c.message); strings.Contains(said, "delete") {
			t.Errorf("the loser is told to delete: %s", said)
		}
		crawl.wantLocalTables(t, out, crawl.dir)
	}
}
