package main

import (
	"fmt"
	"slices"
	"strings"
)

// A job is one command line. Its paths start with the name of a corpus, or are outDir.
type job struct {
	name      string
	args      []string // the first is ours, self, or a program on PATH
	truth     string   // the file of right verdicts, if there is one
	gptbot    bool     // GPTBot is among the agents, so its verdicts are checked too
	check     string   // or else a query that counts the wrong rows of the output
	prints    string   // or else a file with a line that it must print
	before    *job     // makes one of its inputs, and is run once and not measured
	openFiles int      // a limit, if not 0
	mayLose   bool     // the inputs are damaged, so exit code 3 (records lost) is no failure
}

const (
	ours   = "robotsaudit" // stands for the binary being measured
	self   = "bench"       // stands for this program
	outDir = "out"
	// studyDir holds the audit that filters take robots.txt from.
	studyDir = "audited"
)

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
		before: &job{args: strings.Fields(ours + " run --quiet --overwrite study/robotstxt -o " + studyDir)},
		args: strings.Fields(
			ours + " filter --quiet --agent GPTBot --robots " + studyDir + " -o " + outDir + " " + table),
	}
}

func igzip(files string) *job {
	return &job{name: "igzip -t", args: []string{"igzip", "-t", files}}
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
	duckSort := &job{name: "DuckDB sort and rewrite", args: []string{"duckdb", "-c",
		"COPY (FROM 'table-3m/urls.parquet' ORDER BY url) TO '" + outDir + "' (FORMAT parquet, COMPRESSION zstd)"}}
	twenty := auditTable("table-3m", "robots", "--agent "+twentyAgents)
	twenty.gptbot = true
	files := auditCrawl("files", memoryFlag)
	files.openFiles = 256
	realFiles := audit("real", "", "real/warc")
	realFiles.mayLose = true
	studyInflated := igzip("study/robotstxt/*")

	return append([]row{
		{name: "pages", work: "10,000 pages on 1,000 sites", job: pages, baseline: pagesInflated, maxRatio: 0.9},
		{name: "skim", work: "The same with `--skim`",
			job: auditCrawl("pages", "--skim"), baseline: pagesInflated, maxRatio: 0.2},
		{name: "go-inflater", work: "The same with the Go inflater, which arm64 uses",
			job: withGoInflater(auditCrawl("pages", "")), baseline: pagesInflated, maxRatio: 1.15},
		{name: "signals", work: "The same with `--signals`",
			job: auditCrawl("pages", "--signals"), baseline: pages, maxRatio: 1.2},
		{name: "pages-peer", work: "The same, against a Go pipeline", job: pages, baseline: goPipeline("pages")},
		{name: "workers", work: "The same in one file, 2 workers", minSpeedUp: 1.6,
			job:      audit("2 workers", "pages/truth.csv", "joined/all.warc.gz --workers 2"),
			baseline: audit("1 worker", "pages/truth.csv", "joined/all.warc.gz --workers 1")},
		{name: "small", work: "300,000 tiny pages on 30,000 sites",
			job: small, baseline: igzip("small/*/*.gz"), maxRatio: 1},
		{name: "small-peer", work: "The same, against a Go pipeline", job: small, baseline: goPipeline("small")},
		{name: "table", work: "3 million URLs of those sites in Parquet",
			job: table, baseline: duckSort, maxRatio: 1.25},
		{name: "agents", work: "The same for twenty agents", job: twenty, baseline: table, maxRatio: 2},
		{name: "memory", work: "12 million URLs, `" + memoryFlag + "`", maxRatio: 12, maxMiB: memoryBound,
			job:      auditTable("table-12m", "robots", memoryFlag),
			baseline: auditTable("table-1.2m", "robots", memoryFlag)},
		{name: "hot", work: "The same with 90% on one origin",
			job: auditTable("hot", "robots", memoryFlag), maxMiB: memoryBound},
		{name: "origins", work: "3 million URLs on a million origins",
			job: auditTable("origins", "origins", memoryFlag), maxMiB: memoryBound},
		{name: "fetches", work: "1.2 million URLs and 10,000 different robots.txt on one origin",
			job: auditTable("fetches", "fetches", memoryFlag), maxMiB: memoryBound},
		{name: "log", work: "5 million lines of a combined log with 5,000 User-Agents",
			maxRatio: 2, maxMiB: memoryBound,
			job:      audit("log", "log/truth.parquet", "log/access.log --origin "+logOrigin+logFlags),
			baseline: audit("its URLs in Parquet", "", "log/urls.parquet"+logFlags)},
		{name: "trend", work: "A monthly trend of 200,000 sites over five years, for 19 agents", maxRatio: 1,
			job: trend("history", ""), baseline: audit("run", "", "--robots "+historyFlags("history"))},
		{name: "trend-memory", work: "Ten times the sites, `" + memoryFlag + "`",
			job: trend("history-2m", memoryFlag), maxMiB: memoryBound},
		{name: "files", work: "20,000 files under `ulimit -n 256`", job: files, maxMiB: memoryBound},
		{name: "real", work: "Real archives of pages, repeated",
			job: realFiles, baseline: igzip("real/warc/*"), maxRatio: 1},
		{name: "study", work: "Common Crawl's robots.txt of 150,000 sites",
			job: auditStudy("GPTBot"), baseline: studyInflated, maxRatio: 1.6},
		{name: "study-agents", work: "The same for 19 agents",
			job: auditStudy(nineteenAgents), baseline: studyInflated, maxRatio: 2},
		{name: "filter-one", work: "Filtering one row by that audit",
			job: filterByStudy("study/one.parquet"), baseline: studyInflated, maxRatio: 0.1},
		{name: "filter-many", work: "The same for 10,000 scattered rows",
			job: filterByStudy("study/scattered.parquet"), baseline: studyInflated, maxRatio: 0.4},
	}, growthRows()...)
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
	for name := range strings.SplitSeq(only, ",") {
		i := slices.Index(rowNames(), strings.TrimSpace(name))
		if i < 0 {
			return nil, fmt.Errorf("there is no row named %q; the rows are %s", name, strings.Join(rowNames(), ", "))
		}
		if rows[i].needsReal() && !haveReal {
			return nil, fmt.Errorf("the row named %s needs -real", rows[i].name)
		}
		selected = append(selected, rows[i])
	}
	return selected, nil
}

// jobsOf lists each job once, next to what it is compared with.
func jobsOf(selected []row) []*job {
	var jobs []*job
	for _, r := range selected {
		for _, j := range []*job{r.baseline, r.job} {
			if j != nil && !slices.Contains(jobs, j) {
				jobs = append(jobs, j)
			}
		}
	}
	return jobs
}
