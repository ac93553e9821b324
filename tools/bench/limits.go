package main

import (
	"fmt"
	"strings"
	"time"
)

const (
	littleMemory = "--memory 128MiB"
	// maxEvidence is how many times the CPU of an audit its bundle may cost to export or verify.
	maxEvidence = 20
)

// limitRows show that an outsized input costs time in proportion and little memory, or else is refused.
func limitRows() []row {
	bounded := func(work string, s *scenario, line string, exits ...int) row {
		r := tenfold(s.name, work, s, func(dir string) *job {
			j := command(strings.ReplaceAll(line, "DIR", dir))
			j.exits = exits
			return j
		})
		r.maxMiB = memoryBound
		return r
	}
	const (
		flags  = " --quiet -o " + outDir + " " + littleMemory + " "
		run    = "run" + flags + "DIR/crawl.warc.gz "
		trend  = "trend" + flags + "--agent GPTBot "
		verify = "verify DIR/" + editedBundle
	)
	refusal := []int{1, 2, 3, 4}
	dir := siteFindings.dir(true)
	audited, exported := named("`run`", auditScenario(dir)), exportScenario(dir)
	verified := command("verify " + dir + "/findings.wacz")
	verified.before = append(exported.before, command("export "+dir+"/audit -o "+dir+"/findings.wacz"))
	return []row{
		bounded("A log with 300,000 crawler names", &crawlerNames, run+"DIR/access.log --origin "+busySite),
		bounded("`trend` of one site with 300,000 snapshots", &snapshots, trend+"DIR/snapshots.csv"),
		{name: "limits-export", work: "`export` of 10,000 findings on one site",
			job: exported, baseline: audited, maxRatio: maxEvidence, maxMiB: memoryBound},
		{name: "limits-verify", work: "`verify` of that bundle",
			job: verified, baseline: audited, maxRatio: maxEvidence, maxMiB: memoryBound},
		bounded("A bundle with 20 million empty resources", &emptyResources, verify, refusal...),
		bounded("A bundle with a million copies of one finding", &repeatedFinding, verify, refusal...),
		bounded("A HAR entry with 20 million empty headers", &emptyHeaders, run+"DIR/page.har", refusal...),
		bounded("A JSON line with a million keys", &manyKeys, run+"DIR/urls.jsonl", refusal...),
		bounded("100,000 agents", &manyAgents, run+"DIR/urls.csv --agent @DIR/agents.txt", refusal...),
		bounded("20,000 periods of 10,000 segments", &manySegments,
			trend+"DIR/crawl.warc.gz --sites DIR/sites.csv --by segment --every day --from 1971", refusal...),
		bounded("30,000 files that are not named after sites", &unnamedFiles, run+"--robots DIR/files", refusal...),
	}
}

var crawlerNames = scenario{"limits", "names", 300_000, func(in *scenarioInput, names int) {
	in.addVersion(0, privateRule)
	for i := range names {
		at := firstFetch.Add(time.Minute + spread(i, names)).Format(logTime)
		in.addLine("access.log",
			fmt.Sprintf(`23.0.0.7 - - [%s] "GET %s HTTP/1.1" 200 1 "-" "%s"`, at, closedPath, crawlerAgent(i)))
	}
}}

var snapshots = scenario{"limits", "snapshots", 300_000, func(in *scenarioInput, count int) {
	in.addLine("snapshots.csv", "url,timestamp,content")
	for i := range count {
		at := firstFetch.Add(-time.Duration(i) * 10 * time.Minute).Format(time.RFC3339)
		in.addLine("snapshots.csv", busySite+"/robots.txt", at, `"`+numbered(i, privateRule)+`"`)
	}
}}

var siteFindings = scenario{"limits", "findings", 10_000, func(in *scenarioInput, pages int) {
	in.addVersion(0, privateRule)
	for i := range pages {
		url := fmt.Sprint(busySite, closedPath, i)
		in.addResponse(url, time.Minute+spread(i, pages), 200, "A page.")
		in.addLine("truth.csv", url, "disallowed", "disallowed")
	}
	in.addPage(busySite, 1, time.Minute)
	in.addLine("prints.txt", "disallowed")
}}

var emptyResources = scenario{"limits", "resources", 20_000_000, func(in *scenarioInput, count int) {
	siteFindings.fill(in, 1)
	in.editBundle = func(_, content string) string {
		return strings.Replace(content, `"resources": [`, `"resources": [`+strings.Repeat("{},", count), 1)
	}
}}

var repeatedFinding = scenario{"limits", "repeats", 1_000_000, func(in *scenarioInput, copies int) {
	siteFindings.fill(in, 1)
	in.editBundle = func(name, content string) string {
		if header, row, _ := strings.Cut(content, "\n"); strings.HasSuffix(name, "findings.csv") {
			return header + "\n" + strings.Repeat(row, copies)
		}
		return content
	}
}}

var emptyHeaders = scenario{"limits", "headers", 20_000_000, func(in *scenarioInput, headers int) {
	in.addVersion(0, privateRule)
	in.addLine("page.har", fmt.Sprintf(`{"log": {"version": "1.2", "entries": [{"startedDateTime": %q,
		"request": {"method": "GET", "url": %q, "headers": [%s{}]}, "response": {"status": 200}}]}}`,
		firstFetch.Format(time.RFC3339), busySite+closedPath, strings.Repeat("{},", headers)))
}}

var manyKeys = scenario{"limits", "keys", 1_000_000, func(in *scenarioInput, keys int) {
	in.addVersion(0, privateRule)
	members := []string{`{"url":"` + busySite + closedPath + `"`}
	for i := range keys {
		members = append(members, fmt.Sprintf(`"k%d":1`, i))
	}
	in.addLine("urls.jsonl", append(members, `"last":1}`)...)
}}

var manyAgents = scenario{"limits", "agents", 100_000, func(in *scenarioInput, agents int) {
	in.addVersion(0, privateRule)
	in.addPage(busySite, 0, time.Minute)
	for i := range agents {
		in.addLine("agents.txt", botName(i))
	}
}}

var manySegments = scenario{"limits", "segments", 10_000, func(in *scenarioInput, segments int) {
	in.addLine("sites.csv", "domain,segment")
	for i := range segments {
		in.addResponse(fmt.Sprintf("https://s%d.example/robots.txt", i), 0, 200, privateRule)
		in.addLine("sites.csv", fmt.Sprintf("s%d.example", i), botName(i))
	}
}}

var unnamedFiles = scenario{"limits", "files", 30_000, func(in *scenarioInput, files int) {
	in.addResponse(busySite+closedPath, 0, 200, "A page.")
	for i := range files {
		in.addLine(fmt.Sprintf("files/copy_%d.txt", i), privateRule)
	}
}}
