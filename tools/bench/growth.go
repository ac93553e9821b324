package main

import (
	"fmt"
	"strings"
)

// maxGrowth is how many times the CPU ten times the input may cost.
const maxGrowth = 15

// tenfold returns a row that compares a job on a scenario with the same job on a tenth of it.
func tenfold(name, work string, s *scenario, jobOf func(dir string) *job) row {
	return row{
		name: s.corpus + "-" + name, work: work, maxRatio: maxGrowth,
		job: jobOf(s.dir(true)), baseline: named("A tenth of that", jobOf(s.dir(false))),
	}
}

// growthRows show whether cost grows faster than the input, on inputs that are made to provoke it.
func growthRows() []row {
	revisitsRow := tenfold("revisits", "5,000 revisits of one 100 KB robots.txt", &revisits, auditScenario)
	revisitsRow.maxRatio = 4
	large, year := largeVersions.dir(true), dailyVersions.dir(true)
	yearAudited := named("`run`", auditScenario(year))
	return []row{
		tenfold("versions", "3,000 versions in a day that each allow another article", &allowVersions, auditScenario),
		tenfold("same-second", "3,000 versions with one date", &sameSecond, auditScenario),
		tenfold("outage", "`explain` after 10,000 failed fetches in a day", &outage, explainScenario),
		tenfold("parked", "30,000 parked domains that redirect to one host", &parked, auditScenario),
		tenfold("agents", "500 agents, each with a group of its own", &ownGroups, auditForOwnAgents),
		revisitsRow,
		tenfold("export", "`export` of a finding on each of 2,000 sites", &findings, exportScenario),
		{name: "growth-large", work: "Six versions of a 260 KB robots.txt, `" + memoryFlag + "`", maxRatio: 3,
			job: auditScenario(large), baseline: named("`--memory 2GiB`", auditScenarioWith(large, "--memory 2GiB"))},
		{name: "growth-daily", work: "`filter --at fetch` of 50,000 rows scattered over 365 versions", maxRatio: 3,
			job: filterScenario(year, "--drop-reserved=false"), baseline: yearAudited},
		{name: "growth-reserved", work: "The same, removing reserved rows too", maxRatio: 3,
			job: filterScenario(year, "--drop-reserved"), baseline: yearAudited},
	}
}

func named(name string, j *job) *job {
	j.name = name
	return j
}

func auditScenario(dir string) *job { return auditScenarioWith(dir, memoryFlag) }

func auditScenarioWith(dir, flags string) *job {
	return audit(dir, dir+"/truth.csv", scenarioInputs(dir)+" "+flags)
}

func scenarioInputs(dir string) string { return dir + "/crawl.warc.gz " + dir + "/urls.csv" }

// auditForOwnAgents also checks that each URL is disallowed for just the agents whose groups name its folder.
func auditForOwnAgents(dir string) *job {
	j := audit(dir, "", fmt.Sprintf("%s --agent @%s/agents.txt %s", scenarioInputs(dir), dir, memoryFlag))
	j.check = fmt.Sprintf(`
		WITH got AS (
			SELECT url, list_sort(disallowed_agents) FROM '%[1]s/urls/*.parquet' WHERE reason != 'exempt'),
		folders AS (SELECT folder, list(agent ORDER BY agent) AS agents FROM '%[2]s/groups.csv' GROUP BY folder),
		want AS (SELECT url, agents FROM '%[2]s/urls.csv' JOIN folders ON split_part(url, '/', 4) = folder)
		SELECT count(*) FROM ((FROM got EXCEPT ALL FROM want) UNION ALL (FROM want EXCEPT ALL FROM got))`,
		outDir, dir)
	return j
}

func filterScenario(dir, flags string) *job {
	line := fmt.Sprintf("%s filter --quiet %s/urls.csv --robots %[2]s/crawl.warc.gz --agent CCBot --at fetch -o %s",
		ours, dir, outDir)
	return &job{
		name: "filter " + flags, args: strings.Fields(line + " " + memoryFlag + " " + flags),
		check: fmt.Sprintf(`
			WITH got AS (
				SELECT url, 'allowed' FROM '%[1]s/kept/*.csv'
				UNION ALL SELECT url, 'disallowed' FROM '%[1]s/removed/*.csv'),
			want AS (SELECT url, ccbot FROM '%[2]s/truth.csv')
			SELECT count(*) FROM ((FROM got EXCEPT ALL FROM want) UNION ALL (FROM want EXCEPT ALL FROM got))`,
			outDir, dir),
	}
}

func explainScenario(dir string) *job { return afterAudit(dir, "explain", busySite+closedPath) }

func exportScenario(dir string) *job { return afterAudit(dir, "export", "-o", outDir+"/findings.wacz") }

// afterAudit returns a job that runs a command on the scenario's audit.
func afterAudit(dir, verb string, args ...string) *job {
	audited := dir + "/audit"
	return &job{
		name: dir, args: append([]string{ours, verb, audited}, args...), prints: dir + "/prints.txt",
		before: []*job{command("run --quiet --overwrite -o " + audited + " " + scenarioInputs(dir))},
	}
}
