package main

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// A job is one command line. Its paths start with the name of a corpus, or are outDir.
type job struct {
	name      string
	args      []string // the first is ours, earlier, self, or a program on PATH
	truth     string   // the file of right verdicts, if there is one
	gptbot    bool     // GPTBot is among the agents, so its verdicts are checked too
	check     string   // or else a query that counts the wrong rows of the output
	prints    string   // or else a file with a line that it must print
	before    []*job   // make its inputs, and are run once and not measured
	openFiles int      // a limit, if not 0
	exits     []int    // the exit codes beside 0 that are no failure
}

const (
	ours    = "robotsaudit" // stands for the binary being measured
	earlier = "earlier"     // stands for the build of earlierCommit
	self    = "bench"       // stands for this program
	outDir  = "out"
	// studyDir holds the audit that filters take robots.txt from.
	studyDir = "audited"
)

// earlierCommit is the release that the targets of speed are set against.
const earlierCommit = "e8f0dfd"

// command returns a job that runs the binary being measured.
func command(line string) *job { return &job{name: line, args: strings.Fields(ours + " " + line)} }

func audit(name, truth, args string) *job {
	return &job{name: name, truth: truth, args: strings.Fields(ours + " run --quiet -o " + outDir + " " + args)}
}

func auditCrawl(corpus, flags string) *job {
	return audit(strings.TrimSpace(corpus+" "+flags), corpus+"/truth.csv", corpus+"/warc "+corpus+"/robotstxt "+flags)
}

func auditTable(corpus, robots, flags string) *job {
	return audit(strings.TrimSpace(corpus+" "+flags), corpus+"/truth.parquet",
		corpus+"/urls.parquet --robots "+robots+"/robotstxt --agent CCBot "+flags)
}

func auditStudy(agents string) *job {
	j := audit("study", "", "study/robotstxt --agent "+agents)
	j.check = studyCheck(strings.Count(agents, ",") + 1)
	return j
}

func filterByStudy(table string) *job {
	return &job{
		name: table, check: filterCheck(table),
		before: []*job{command("run --quiet --overwrite study/robotstxt -o " + studyDir)},
		args: strings.Fields(
			ours + " filter --quiet --agent GPTBot --robots " + studyDir + " -o " + outDir + " " + table),
	}
}

func igzip(files string) *job {
	return &job{name: "igzip -t", args: []string{"igzip", "-t", files}}
}

func duckDB(work, query string) *job {
	return &job{name: "DuckDB " + work, args: []string{"duckdb", "-c", query}}
}

// withGoInflater makes j use the inflater that arm64 does, by hiding a feature that the assembly needs.
func withGoInflater(j *job) *job {
	j.name += " with the Go inflater"
	j.args = append([]string{"env", "GODEBUG=cpu.bmi2=off"}, j.args...)
	return j
}

func goPipeline(corpus string) *job {
	args := []string{self, "pipeline", outDir, corpus + "/robotstxt/*", corpus + "/warc/*"}
	return &job{name: "slyrz/warc + temoto/robotstxt", args: args}
}

// A row of the table compares a job with a baseline, or with a memory bound, or both.
type row struct {
	name, work    string
	job, baseline *job
	maxRatio      float64 // of CPU times; 0 for no target
	minSpeedUp    float64 // if not 0, clock times are compared instead
	maxMiB        float64
	// maxOfEarlier is the target for the CPU time against earlierJob, which is the same job in the earlier build.
	maxOfEarlier float64
	earlierJob   *job
}

const (
	memoryFlag  = "--memory 256MiB"
	memoryBound = 384
)

// twentyAgents are named one by one, because the sets grow and the work must stay the same.
const twentyAgents = nineteenAgents + ",bingbot"

const nineteenAgents = "GPTBot,ClaudeBot,anthropic-ai,CCBot,Google-Extended,Applebot-Extended,meta-externalagent," +
	"FacebookBot,Amazonbot,Bytespider,AI2Bot,Ai2Bot-Dolma,cohere-training-data-crawler,PanguBot,DeepSeekBot," +
	"Diffbot,omgili,Webzio-Extended,Googlebot"

var rows = func() []row {
	pages := auditCrawl("pages", "")
	pagesInflated := igzip("pages/*/*.gz")
	small := auditCrawl("small", "")
	table := auditTable("table-3m", "robots", "")
	duckSort := duckDB("sort and rewrite",
		"COPY (FROM 'table-3m/urls.parquet' ORDER BY url) TO '"+outDir+"' (FORMAT parquet, COMPRESSION zstd)")
	log := audit("log", "log/truth.parquet", logFlags)
	twenty := auditTable("table-3m", "robots", "--agent "+twentyAgents)
	twenty.gptbot = true
	files := auditCrawl("files", memoryFlag)
	files.openFiles = 256
	realFiles := audit("real", "", "real/warc")
	realFiles.exits = []int{3} // Some of the real files are damaged.
	studyInflated := igzip("study/robotstxt/*")

	return append([]row{
		{name: "pages", work: "10,000 pages on 1,000 sites", job: pages, baseline: pagesInflated, maxRatio: 0.9},
		{name: "skim", work: "The same with `--skim`",
			job: auditCrawl("pages", "--skim"), baseline: pagesInflated, maxRatio: 0.2},
		{name: "go-inflater", work: "The same with the Go inflater, which arm64 uses",
			job: withGoInflater(auditCrawl("pages", "")), baseline: pagesInflated, maxRatio: 1.15},
		{name: "signals", work: "The same, against reading no statements",
			job: pages, baseline: named("`--signals=false`", auditCrawl("pages", "--signals=false")), maxRatio: 1.2},
		{name: "pages-peer", work: "The same, against a Go pipeline", job: pages, baseline: goPipeline("pages")},
		{name: "workers", work: "The same in one file, 2 workers", minSpeedUp: 1.6,
			job:      audit("2 workers", "pages/truth.csv", "joined/all.warc.gz --workers 2"),
			baseline: audit("1 worker", "pages/truth.csv", "joined/all.warc.gz --workers 1")},
		{name: "small", work: "300,000 tiny pages on 30,000 sites",
			job: small, baseline: igzip("small/*/*.gz"), maxRatio: 1, maxOfEarlier: 1},
		{name: "small-peer", work: "The same, against a Go pipeline", job: small, baseline: goPipeline("small")},
		{name: "table", work: "3 million URLs of those sites in Parquet",
			job: table, baseline: duckSort, maxRatio: 1, maxOfEarlier: 0.7},
		{name: "agents", work: "The same for twenty agents", job: twenty, baseline: table, maxRatio: 2},
		{name: "memory", work: "12 million URLs, `" + memoryFlag + "`", maxRatio: 12, maxMiB: memoryBound,
			job:      auditTable("table-12m", "robots", memoryFlag),
			baseline: named("A tenth of that", auditTable("table-1.2m", "robots", memoryFlag))},
		{name: "hot", work: "The same with 90% on one origin",
			job: auditTable("hot", "robots", memoryFlag), maxMiB: memoryBound},
		{name: "origins", work: "600,000 URLs on 200,000 origins",
			job: auditTable("origins", "origins", ""), maxOfEarlier: 0.7},
		{name: "origins-memory", work: "Five times that, `" + memoryFlag + "`",
			job: auditTable("origins-1m", "origins-1m", memoryFlag), maxMiB: memoryBound},
		{name: "fetches", work: "1.2 million URLs and 10,000 different robots.txt on one origin",
			job: auditTable("fetches", "fetches", memoryFlag), maxMiB: memoryBound},
		{name: "log", work: "5 million lines of a combined log with 5,000 User-Agents",
			job: log, baseline: duckDB("parse and rewrite", parseLog),
			maxRatio: 1, maxOfEarlier: 0.65, maxMiB: memoryBound},
		{name: "addresses", work: "The same, checked against 10,000 prefixes", baseline: log, maxRatio: 1.1,
			job: audit("log --addresses", "log/truth.parquet", logFlags+" --addresses GPTBot=log/prefixes.txt")},
		{name: "trend", work: "A monthly trend of 200,000 sites over five years, for 19 agents", maxRatio: 1,
			job: trend("history", ""), baseline: audit("run", "", "--robots "+historyFlags("history"))},
		{name: "trend-memory", work: "Ten times the sites, `" + memoryFlag + "`",
			job: trend("history-2m", memoryFlag), maxMiB: memoryBound},
		{name: "files", work: "20,000 files under `ulimit -n 256`", job: files, maxMiB: memoryBound},
		{name: "real", work: "Real archives of pages, repeated",
			job: realFiles, baseline: igzip("real/warc/*"), maxRatio: 0.8, maxOfEarlier: 1.05},
		{name: "study", work: "Common Crawl's robots.txt of 170,000 sites",
			job: auditStudy("GPTBot"), baseline: studyInflated, maxRatio: 2, maxOfEarlier: 0.9},
		{name: "study-agents", work: "The same for 19 agents",
			job: auditStudy(nineteenAgents), baseline: studyInflated, maxRatio: 2.2, maxOfEarlier: 0.85},
		{name: "filter-one", work: "Filtering one row by that audit",
			job: filterByStudy("study/one.parquet"), baseline: studyInflated, maxRatio: 0.1},
		{name: "filter-many", work: "The same for 10,000 scattered rows",
			job: filterByStudy("study/scattered.parquet"), baseline: studyInflated, maxRatio: 0.4},
	}, slices.Concat(filterRows(), growthRows(), limitRows())...)
}()

func (r row) needsReal() bool { return slices.ContainsFunc(r.job.corpora(), isReal) }

func rowNames() []string {
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	return names
}

func selectRows(only string, haveReal bool) ([]row, error) {
	if only == "" {
		return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.needsReal() && !haveReal }), nil
	}
	var selected []row
	for pattern := range strings.SplitSeq(only, ",") {
		before := len(selected)
		for _, r := range rows {
			if matches, _ := path.Match(strings.TrimSpace(pattern), r.name); !matches {
				continue
			}
			if r.needsReal() && !haveReal {
				return nil, fmt.Errorf("the row named %s needs -real", r.name)
			}
			selected = append(selected, r)
		}
		if len(selected) == before {
			return nil, fmt.Errorf("there is no row named %q; the rows are %s", pattern, strings.Join(rowNames(), ", "))
		}
	}
	return selected, nil
}

// addEarlierJobs gives an earlierJob to each row that has a target against it. Its output is not checked.
func addEarlierJobs(selected []row) {
	for i, r := range selected {
		if r.maxOfEarlier > 0 {
			args := append([]string{earlier}, r.job.args[1:]...)
			selected[i].earlierJob = &job{name: r.job.name + " at " + earlierCommit, args: args, exits: r.job.exits}
		}
	}
}

// jobsOf lists each job once, next to what it is compared with.
func jobsOf(selected []row) []*job {
	var jobs []*job
	for _, r := range selected {
		for _, j := range []*job{r.baseline, r.earlierJob, r.job} {
			if j != nil && !slices.Contains(jobs, j) {
				jobs = append(jobs, j)
			}
		}
	}
	return jobs
}
