package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/testkit/storetest"
	"github.com/robotsaudit/robotsaudit/report"
)

// twoSparkExecutors returns the words for a cluster of two processes on
// loopback. Spark takes a minute, so SPARK_HOME must ask for it.
func twoSparkExecutors(t *testing.T) []string {
	if os.Getenv("SPARK_HOME") == "" {
		t.Skip("SPARK_HOME is not set; see make test-spark")
	}
	t.Setenv("SPARK_LOCAL_IP", "127.0.0.1")
	return []string{
		"--engine", "spark", "--", "--master", "local-cluster[2,1,1024]", "--conf", "spark.ui.enabled=false",
		"--conf", "spark.driver.host=127.0.0.1", "--conf", "spark.driver.bindAddress=127.0.0.1",
		"--conf", "spark.scheduler.minRegisteredResourcesRatio=1",
	}
}

func TestRealSparkRetriesATaskAndGivesTheLocalResult(t *testing.T) {
	spark := twoSparkExecutors(t)
	crawl := newRemoteCrawl(t)
	server, out, events := storetest.Web(t, crawl.dir), filepath.Join(t.TempDir(), "it's $out"), t.TempDir()
	// A listing is planned with no request, and robotsaudit itself never retries a 404.
	server.Next(storetest.Status(http.StatusNotFound, ""))
	wantRunExit(t, 0, "run", writePathsListing(t, t.TempDir(), crawl.paths), "--base", server.URL, "-o", out, spark,
		logSparkEvents(events))
	crawl.wantLocalTables(t, out, server.URL)
	if executors, failures := countSparkAttempts(t, events); executors != 2 || failures != 1 {
		t.Errorf("%d executors ran tasks, and %d attempts failed; want 2 and 1", executors, failures)
	}
}

func logSparkEvents(folder string) []string {
	return []string{
		"--conf", "spark.eventLog.enabled=true", "--conf", "spark.eventLog.compress=false",
		"--conf", "spark.eventLog.dir=" + folder,
	}
}

func countSparkAttempts(t *testing.T, eventLogs string) (executors, failures int) {
	seen := map[string]bool{}
	for _, log := range readFolderFiles(t, eventLogs) {
		for line := range bytes.Lines(log) {
			if !bytes.Contains(line, []byte(`"SparkListenerTaskEnd"`)) {
				continue
			}
			var event struct {
				Attempt struct {
					Executor string `json:"Executor ID"`
					Failed   bool
				} `json:"Task Info"`
			}
			stopOn(t, json.Unmarshal(line, &event))
			if seen[event.Attempt.Executor] = true; event.Attempt.Failed {
				failures++
			}
		}
	}
	return len(seen), failures
}

func TestRealSparkFromAndToS3(t *testing.T) {
	spark := twoSparkExecutors(t)
	storetest.RealS3(t)
	crawl := newRemoteCrawl(t)
	bucket, out := crawl.upload(t), storetest.Bucket+"/out"
	wantMentions(t, wantRunExit(t, 0, "run", bucket, "-o", out, spark), "to run as Spark tasks", "disallowed")
	crawl.wantLocalTables(t, out, bucket)
}

// A remoteCorpus is the crawl's URLs as two tables, and what a local filter makes of them.
type remoteCorpus struct {
	server         *storetest.Server
	listing, study string
	local          map[string][]byte
	requests       int // that the local filter made
}

func newRemoteCorpus(t *testing.T) *remoteCorpus {
	crawl := newRemoteCrawl(t)
	c := &remoteCorpus{study: t.TempDir()}
	wantRunExit(t, 0, "run", crawl.at(crawl.dir), "-o", c.study)
	shards := map[string]string{}
	for i, row := range crawl.local[report.URLs.Name()] {
		var capture struct{ URL string }
		stopOn(t, json.Unmarshal([]byte(row), &capture))
		shards[fmt.Sprintf("shard%d.jsonl", i%2)] += fmt.Sprintf(`{"id":%d,"url":%q}`+"\n", i, capture.URL)
	}
	c.server = storetest.Web(t, writeTestFiles(t, shards))
	c.listing = writePathsListing(t, t.TempDir(), slices.Sorted(maps.Keys(shards)))
	out := t.TempDir()
	wantRunExit(t, 0, c.filter(out))
	c.local, c.requests = readFolderFiles(t, out), c.server.Requests()
	if len(c.local["removed/shard0.jsonl"]) == 0 || len(c.local["decisions/shard1.parquet"]) == 0 {
		t.Fatalf("the local filter wrote only %q", slices.Sorted(maps.Keys(c.local)))
	}
	return c
}

func (c *remoteCorpus) filter(out string) []string {
	return []string{
		"filter", c.listing, "--base", c.server.URL, "--robots", c.study, "--agent", "CCBot,GPTBot", "--match", "site",
		"--write", "kept,removed,decisions", "-o", out,
	}
}

// failLastRequestOnce makes a task of the split stage fail. The first requests are the planner's.
func (c *remoteCorpus) failLastRequestOnce() {
	answer := storetest.Before(func() {})
	faults := slices.Repeat([]storetest.Fault{answer}, c.requests-1)
	c.server.Next(append(faults, storetest.Status(http.StatusNotFound, ""))...)
}

func (c *remoteCorpus) wantLocalFiles(t *testing.T, out string) {
	t.Helper()
	got := readFolderFiles(t, out)
	for name, content := range c.local {
		if !bytes.Equal(got[name], content) {
			t.Errorf("%s is\n%.500q, and locally\n%.500q", name, got[name], content)
		}
	}
	if len(got) != len(c.local) {
		t.Errorf("the files are %q, and locally there are %d", slices.Sorted(maps.Keys(got)), len(c.local))
	}
}

func TestRealSparkRetriesATaskAndFiltersAsLocally(t *testing.T) {
	spark := twoSparkExecutors(t)
	corpus := newRemoteCorpus(t)
	out, events := t.TempDir(), t.TempDir()
	corpus.failLastRequestOnce()
	wantRunExit(t, 0, corpus.filter(out), spark, logSparkEvents(events))
	corpus.wantLocalFiles(t, out)
	if _, failures := countSparkAttempts(t, events); failures != 1 {
		t.Errorf("%d attempts failed; want 1", failures)
	}
}

func TestRealSlurmResumesAndFiltersAsLocally(t *testing.T) {
	needSlurm(t)
	corpus := newRemoteCorpus(t)
	out := t.TempDir()
	args := append(corpus.filter(out), "--engine", "slurm", "--", "--mem=1G")
	corpus.failLastRequestOnce()
	wantMentions(t, wantRunExit(t, exitFailed, args), "split", ".jsonl", "404")
	wantUnfinished(t, out)
	wantRunExit(t, 0, args)
	corpus.wantLocalFiles(t, out)
}

func needSlurm(t *testing.T) {
	config, _ := os.ReadFile(os.Getenv("SLURM_CONF"))
	if !strings.Contains(string(config), "ClusterName=robotsaudit\n") {
		t.Skip("not run by scripts/with-slurm.sh; see make test-slurm")
	}
}

func TestRealSlurmResumesAndGivesTheLocalResult(t *testing.T) {
	needSlurm(t)
	crawl := newRemoteCrawl(t)
	server, out := storetest.Web(t, crawl.dir), filepath.Join(t.TempDir(), "it's $out %j")
	// A listing gives more tasks than one of this cluster's arrays can hold.
	args := []string{"run", writePathsListing(t, t.TempDir(), crawl.paths), "--base", server.URL, "-o", out, "--engine", "slurm", "--", "--mem=1G"}

	server.Always(onlyForFile(crawl.paths[3], storetest.Status(http.StatusNotFound, "")))
	wantMentions(t, wantRunExit(t, exitFailed, args), crawl.paths[3], "404")
	wantUnfinished(t, out)

	server.Always()
	wantMentions(t, wantRunExit(t, 0, args), "disallowed")
	crawl.wantLocalTables(t, out, server.URL)
}

func TestRealSparkGivesTheLocalTrend(t *testing.T) {
	spark := twoSparkExecutors(t)
	local, out := t.TempDir(), filepath.Join(t.TempDir(), "out")
	wantRunExit(t, 0, historyTrend(inHistory("snapshots.csv"), local))
	wantRunExit(t, 0, historyTrend(inHistory("snapshots.csv"), out), spark)
	if !slices.Equal(wantHistoryTrend(t, out), wantHistoryTrend(t, local)) {
		t.Error("the changes differ from the local ones")
	}
}
