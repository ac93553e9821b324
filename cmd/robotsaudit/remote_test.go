package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/robotsaudit/robotsaudit/internal/pipeline"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/storetest"
	"github.com/robotsaudit/robotsaudit/report"
)

// runImpatiently is the run command with pauses of milliseconds, which no flag gives.
func runImpatiently(t *testing.T, out string, inputs ...string) error {
	f, cmd := new(jobFlags), new(cobra.Command)
	f.addAuditFlags(cmd)
	_, err := pipeline.Run(t.Context(), f.request(cmd, plan.CommandRun, inputs), pipeline.Settings{
		Out: out, Workers: 2, Memory: defaultMemory, Progress: newProgress(io.Discard, true),
		Store: store.Config{Attempts: 10, Backoff: time.Millisecond, Stall: 300 * time.Millisecond},
	})
	return err
}

func TestUnreliableWebServersGiveTheLocalResult(t *testing.T) {
	t.Parallel()
	crawl := newRemoteCrawl(t)
	every := storetest.Every
	for name, faults := range map[string][]storetest.Fault{
		"throttles":           {every(2, storetest.Status(http.StatusServiceUnavailable, "")), every(5, storetest.Status(http.StatusTooManyRequests, "0"))},
		"stalls":              {every(5, storetest.StallAfter(3000)), every(11, storetest.StallAfter(-1))},
		"drops connections":   {storetest.DropAfter(9000), every(7, storetest.DropAfter(-1))},
		"gives no length":     {storetest.Without("Content-Length", "Range", "Accept-Ranges")},
		"drops with no range": {storetest.Without("Range", "Accept-Ranges", "ETag"), every(3, storetest.DropAfter(9000))},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, out := storetest.Web(t, crawl.dir), t.TempDir()
			server.Always(faults...)
			stopOn(t, runImpatiently(t, out, crawl.at(server.URL)...))
			crawl.wantLocalTables(t, out, server.URL)
		})
	}
}

func TestAFileThatChangesMidwayFailsTheRun(t *testing.T) {
	t.Parallel()
	crawl := newRemoteCrawl(t)
	files := crawl.at(crawl.dir)
	other, err := os.ReadFile(files[len(files)-2])
	stopOn(t, err)
	server, out := storetest.Web(t, crawl.dir), t.TempDir()
	inputs := crawl.at(server.URL)
	changing := inputs[len(inputs)-1]
	wantRunExit(t, 0, "plan", changing, "-o", out)

	server.Next(storetest.DropAfter(9000), storetest.Before(func() {
		if err := os.WriteFile(files[len(files)-1], other, 0o666); err != nil {
			t.Error(err)
		}
	}))
	wantMentions(t, wantRunExit(t, exitFailed, "task", out, "scan", "0"), changing, "has changed")
	wantMentions(t, wantRunExit(t, exitFailed, "run", changing, "-o", out), changing, "--overwrite")
	wantUnfinished(t, out)
}

func TestAnInputThatKeepsFailingEndsTheRunUntilItIsResumed(t *testing.T) {
	t.Parallel()
	crawl := newRemoteCrawl(t)
	server, out := storetest.Web(t, crawl.dir), t.TempDir()
	inputs := crawl.at(server.URL)
	wantRunExit(t, 0, "plan", inputs, "-o", out)
	server.Always(onlyForFile(crawl.paths[1], storetest.Status(http.StatusServiceUnavailable, "")))
	err := runImpatiently(t, out, inputs...)
	if err == nil {
		t.Fatal("the run succeeded")
	}
	wantMentions(t, err.Error(), inputs[1], "503", "gave up")
	wantUnfinished(t, out)

	server.Always()
	wantRunExit(t, 0, "run", inputs, "-o", out)
	crawl.wantLocalTables(t, out, server.URL)
}

func TestKeepGoingMakesAProblemOfAMissingAddress(t *testing.T) {
	t.Parallel()
	crawl := newRemoteCrawl(t)
	server := storetest.Web(t, crawl.dir)
	const absent = "warc/zero.warc.gz"
	for name, inputs := range map[string][]string{
		"named":  append(crawl.at(server.URL), server.URL+"/"+absent),
		"listed": {writePathsListing(t, t.TempDir(), append([]string{absent}, crawl.paths...)), "--base", server.URL},
	} {
		t.Run(name, func(t *testing.T) {
			out := t.TempDir()
			wantMentions(t, wantRunExit(t, exitFailed, "run", inputs, "-o", out), absent, "404")
			wantUnfinished(t, out)

			out = t.TempDir()
			wantRunExit(t, exitLost, "run", inputs, "-o", out, "--keep-going")
			tables := readComparableTables(t, out, server.URL)
			if problems := tables[report.Problems.Name()]; len(problems) != 1 {
				t.Errorf("the problems are %q", problems)
			} else {
				wantMentions(t, problems[0], absent, "404", `"Lost":true`)
			}
			tables[report.Problems.Name()] = nil
			wantComparableTables(t, tables, crawl.local)
		})
	}
}

func TestAListingIsReadFromItsBase(t *testing.T) {
	t.Parallel()
	crawl := newRemoteCrawl(t)
	server, out := storetest.Web(t, crawl.dir), t.TempDir()
	listing := server.URL + "/" + filepath.Base(writePathsListing(t, crawl.dir, crawl.paths))
	wantMentions(t, wantRunExit(t, exitUsage, "run", listing, "-o", out), "--base")
	wantRunExit(t, 0, "run", listing, "--base", server.URL+"/", "-o", out)
	crawl.wantLocalTables(t, out, server.URL)

	out, local := t.TempDir(), t.TempDir()
	wantRunExit(t, 0, "run", listing, "--base", server.URL, "--limit", "3", "-o", out)
	wantRunExit(t, 0, "run", crawl.at(crawl.dir)[:3], "-o", local)
	wantComparableTables(t, readComparableTables(t, out, server.URL), readComparableTables(t, local, crawl.dir))
}

func TestPlanningAFullListingMakesNoRequestPerFile(t *testing.T) {
	t.Parallel()
	listing := sharedtest.Path(t, "archives/real/cc-2023-14-robotstxt.paths.gz")
	server := storetest.Web(t, t.TempDir())
	var counts struct{ Scan, Inputs int }
	stopOn(t, json.Unmarshal([]byte(wantRunExit(t, 0, "plan", listing, "--base", server.URL, "-o", t.TempDir())), &counts))
	if counts.Inputs != 80_000 || counts.Scan < 100 || server.Requests() > 0 {
		t.Errorf("%d requests gave the plan %+v", server.Requests(), counts)
	}
}

func TestSecretsInAddressesAreSentButNeverShown(t *testing.T) {
	t.Parallel()
	const user, password, signature = "dummy-user", "dummy-password", "dummy-signature"
	crawl := newRemoteCrawl(t)
	listing := filepath.Base(writePathsListing(t, crawl.dir, crawl.paths))
	server := storetest.Web(t, crawl.dir)
	server.Always(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if u, p, _ := r.BasicAuth(); u != user || p != password || r.URL.Query().Get("Signature") != signature {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
	signed := func(path string) string {
		return strings.Replace(server.URL, "//", "//"+user+":"+password+"@", 1) + "/" + path + "?Signature=" + signature
	}
	run := func(want exitCode, args ...any) (out string) {
		t.Helper()
		out = t.TempDir()
		shown := wantRunExit(t, want, append(args, "-o", out)...)
		if _, err := os.Stat(filepath.Join(out, "_SUCCESS")); err == nil {
			tables, _ := json.Marshal(readComparableTables(t, out, server.URL)) // strings cannot fail
			shown += string(tables)
		}
		for name, content := range readFolderFiles(t, out) {
			shown += "\n" + name + ": " + string(content)
		}
		for line := range strings.Lines(shown) {
			if strings.Contains(line, user) || strings.Contains(line, password) || strings.Contains(line, signature) {
				t.Errorf("%q shows a secret: %.300q", args, line)
			}
		}
		return out
	}
	var inputs []string
	for _, path := range crawl.paths {
		inputs = append(inputs, signed(path))
	}
	crawl.wantLocalTables(t, run(0, "run", inputs, "--json"), server.URL)
	crawl.wantLocalTables(t, run(0, "run", signed(listing), "--base", signed("")), server.URL)
	stopOn(t, os.WriteFile(filepath.Join(crawl.dir, "rules.txt"), []byte("User-agent: *\nDisallow: /\n"), 0o666))
	run(0, "run", inputs[2], "--robots", inputs[0], "--robots", "https://example.com="+signed("rules.txt"))
	run(exitFailed, "run", inputs[2], "--robots", "https://example.com="+signed("truth.json"))
	run(exitLost, "run", inputs[0], signed("absent.warc.gz"), "--keep-going")
	run(exitFailed, "run", signed("absent.warc.gz"))
	run(exitFailed, "run", signed("truth.json"))
	run(exitFailed, "run", inputs[0], "--robots", signed(listing), "--base", signed("elsewhere"))
	run(exitUsage, "run", signed(listing))
	run(0, "run", inputs, "--engine", "slurm", "--dry-run")
}

func TestAnonymousRequestsAreUnsigned(t *testing.T) {
	crawl := newRemoteCrawl(t)
	server, out := storetest.FakeS3(t), t.TempDir()
	bucket := crawl.upload(t)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	wantMentions(t, wantRunExit(t, exitFailed, "run", bucket, "-o", out), "--anonymous")

	var once sync.Once
	server.Always(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Header.Get("Authorization") != "" {
			once.Do(func() { t.Errorf("%s was signed", r.URL) })
		}
		next.ServeHTTP(w, r)
	})
	wantRunExit(t, 0, "run", bucket, "--anonymous", "-o", out)
	crawl.wantLocalTables(t, out, bucket)
}

func TestFromAndToARealS3(t *testing.T) {
	storetest.RealS3(t)
	crawl := newRemoteCrawl(t)
	bucket, out := crawl.upload(t), storetest.Bucket+"/out"

	t.Run("a prefix", func(t *testing.T) {
		wantRunExit(t, 0, "run", bucket, "-o", out)
		crawl.wantLocalTables(t, out, bucket)
		wantMentions(t, wantRunExit(t, 0, "run", bucket, "-o", out), "already holds")
	})
	t.Run("globs, resumed", func(t *testing.T) {
		args := []string{bucket + "/w?rc/*.warc.gz", bucket + "/**/robotstxt/*.gz", "-o", out + "-resumed"}
		wantRunExit(t, 0, "plan", args)
		wantRunExit(t, 0, "task", out+"-resumed", "scan", "0")
		wantMentions(t, wantRunExit(t, 0, "run", args), "kept 1 of")
		crawl.wantLocalTables(t, out+"-resumed", bucket)
	})
	t.Run("robots from an earlier result", func(t *testing.T) {
		got, want := t.TempDir(), t.TempDir()
		wantRunExit(t, 0, "run", bucket+"/warc", "--robots", out, "-o", got)
		wantRunExit(t, 0, "run", crawl.dir+"/warc", "--robots", crawl.dir+"/robotstxt", "-o", want)
		wantComparableTables(t, readComparableTables(t, got, bucket), readComparableTables(t, want, crawl.dir))
	})
	t.Run("overwritten", func(t *testing.T) {
		args, want := []string{"--agent", "GPTBot", "--format", "arrow", "-o"}, t.TempDir()
		wantMentions(t, wantRunExit(t, exitFailed, "run", bucket, args, out), "--overwrite")
		wantRunExit(t, 0, "run", bucket, args, out, "--overwrite")
		wantRunExit(t, 0, "run", crawl.dir+"/warc", crawl.dir+"/robotstxt", args, want)
		wantComparableTables(t, readComparableTables(t, out, bucket), readComparableTables(t, want, crawl.dir))
	})
	t.Run("refused", func(t *testing.T) {
		wantMentions(t, wantRunExit(t, exitFailed, "run", bucket, "--anonymous", "-o", t.TempDir()), bucket, "403")
		wantMentions(t, wantRunExit(t, exitFailed, "run", bucket+"/*.none", "-o", t.TempDir()), "no file matches")
		wantMentions(t, wantRunExit(t, exitFailed, "run", crawl.dir, "-o", bucket), bucket, "not empty")
	})
}

func writePathsListing(t *testing.T, dir string, paths []string) string {
	var listing bytes.Buffer
	w := gzip.NewWriter(&listing)
	_, _ = io.WriteString(w, strings.Join(paths, "\n")+"\n") // Close repeats any error
	stopOn(t, w.Close())
	path := filepath.Join(dir, "warc.paths.gz")
	stopOn(t, os.WriteFile(path, listing.Bytes(), 0o666))
	return path
}

func onlyForFile(path string, fault storetest.Fault) storetest.Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Path == "/"+path {
			fault(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}
