package pipeline

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/report"
)

func TestRowsOfEveryTable(t *testing.T) {
	const body = "User-agent: Slow\nCrawl-delay: 2.5\nDisallow: /x\nAllow: /x/open\n\nUser-agent: GPTBot\n" +
		"Disallow: /\n" +
		"Sitemap: https://www.a.co.uk/map.xml\nHost: a.co.uk\nClean-param: sid /x\n"
	const site = "https://www.a.co.uk"
	digest, n := fmt.Sprintf("%x", sha256.Sum256([]byte(body))), report.Some[int64]
	records := [][]byte{
		response(site+"/robots.txt", at(0), body),
		response(site+"/x?sid=1&b=2", at(10), ""),
		response(site+"/x/open", at(11), ""), // 1 s later, or up to 2: a breach
		response(site+"/y", at(13), ""),      // 2 s later, or up to 3: perhaps not
		response(site+"/y", at(20.25), ""),
		response(site+"/x", at(22.65), ""), // 2.4 s later, to a hundredth: a breach
		warctest.Response("https://down.example/robots.txt", at(0), 503, ""),
	}
	file := writeWARC(t, records...)
	place := func(i int) report.Place {
		return report.Place{
			File:   file,
			Offset: n(int64(len(warctest.Gzip(records[:i]...)))),
			Length: n(int64(len(warctest.Gzip(records[i])))),
		}
	}
	a := runAudit(t, report.Options{Agent: []string{"Slow,GPTBot,Other"}}, file)

	toTheSecond := report.Request{TimePrecisionMicros: n(1_000_000)}
	fetch := rowsOf(a, report.Robots)[1]
	checkEqual(t, "robots", fetch, report.Fetch{
		RobotsID:    fetch.RobotsID,
		Origin:      site,
		FetchTime:   at(0),
		FetchStatus: 200,
		Outcome:     "rules",
		RedirectChain: []report.Hop{
			{URL: site + "/robots.txt", Status: 200, File: file, Offset: n(0), FetchTime: at(0)},
		},
		BodySHA256:    digest,
		BodyBytes:     n(int64(len(body))),
		Warnings:      fetch.Warnings,
		Sitemaps:      []string{site + "/map.xml"},
		HostDirective: "a.co.uk",
		CleanParams:   []string{"sid /x"},
		Place:         place(0),
		Request:       toTheSecond,
	})
	checkEqual(t, "urls", rowsOf(a, report.URLs)[2], report.URL{
		URL:              site + "/x?sid=1&b=2",
		Origin:           site,
		Host:             "www.a.co.uk",
		FetchTime:        at(10),
		FetchStatus:      200,
		RecordType:       "response",
		Agent:            "Slow",
		Verdict:          "disallowed",
		Reason:           "rule",
		NearestVerdict:   "disallowed",
		Rule:             "Disallow: /x",
		RuleLine:         3,
		RobotsID:         fetch.RobotsID,
		RobotsAgeSeconds: n(10),
		DisallowedAgents: []string{"Slow", "GPTBot"},
		CleanURL:         site + "/x?b=2",
		Place:            place(1),
		Request:          toTheSecond,
		RobotsOrigin:     site,
		Finding:          "what_if",
		InputKind:        "archive",
	})
	sites := rowsOf(a, report.Sites)
	checkEqual(t, "site with an outage and no pages", sites[0], report.Site{
		Origin: "https://down.example", Host: "down.example", RegisteredDomain: "down.example", Agent: "Slow",
		RobotsFetches: 1, RobotsOutcome: "unreachable", CrawlDelayBreaches: n(0),
	})
	checkEqual(t, "site", sites[3], report.Site{
		Origin:             site,
		Host:               "www.a.co.uk",
		RegisteredDomain:   "a.co.uk",
		Agent:              "Slow",
		Captures:           5,
		Allowed:            3,
		Disallowed:         2,
		NearestDisallowed:  2,
		DisallowedShare:    report.Some(0.4),
		FirstFetchTime:     at(10),
		LastFetchTime:      at(22.65),
		RobotsFetches:      1,
		RobotsVersions:     1,
		RobotsOutcome:      "rules",
		Policy:             "some",
		AgentNamed:         report.Some(true),
		AllowRules:         n(1),
		DisallowRules:      n(1),
		CrawlDelay:         report.Some(2.5),
		CrawlDelayBreaches: n(2),
	})
	checkEqual(
		t,
		"other agents",
		fmt.Sprint(sites[4].Policy, sites[4].Disallowed, sites[5].Policy, sites[5].AgentNamed.Value),
		"all5nonefalse",
	)
	checkEqual(t, "bodies", rowsOf(a, report.Bodies), []report.Body{{SHA256: digest, Body: []byte(body)}})
	checkEqual(t, "groups", rowsOf(a, report.Groups), []report.Group{
		{Origin: site, BodySHA256: digest, Agent: "gptbot", AgentAsWritten: "GPTBot", Policy: "all", DisallowRules: 1},
		{
			Origin:         site,
			BodySHA256:     digest,
			Agent:          "slow",
			AgentAsWritten: "Slow",
			Policy:         "some",
			AllowRules:     1,
			DisallowRules:  1,
			CrawlDelay:     report.Some(2.5),
		},
	})
	checkEqual(t, "rules", rowsOf(a, report.Rules), []report.Rule{
		{Origin: site, BodySHA256: digest, Agent: "Slow", RuleLine: 3, Rule: "Disallow: /x", Captures: 2},
		{Origin: site, BodySHA256: digest, Agent: "Slow", RuleLine: 4, Rule: "Allow: /x/open", Captures: 1},
		{Origin: site, BodySHA256: digest, Agent: "GPTBot", RuleLine: 7, Rule: "Disallow: /", Captures: 5},
	})
}

func TestAgentsPartWhereAnyVersionTellsThemApart(t *testing.T) {
	a := runAudit(t, report.Options{Agent: []string{"A,B,C"}}, writeWARC(t,
		response(robotsA, at(0), "User-agent: A\nUser-agent: B\nDisallow: /"), response(pageA, at(1), ""),
		response(robotsA, at(week), "User-agent: B\nUser-agent: C\nDisallow: /"), response(pageA, at(week+1), "")))
	rows := rowsOf(a, report.URLs)
	checkEqual(
		t,
		"disallowed agents",
		[][]string{rows[1].DisallowedAgents, rows[3].DisallowedAgents},
		[][]string{{"A", "B"}, {"B", "C"}},
	)
}

func TestUnusableRowsAreKeptAndReported(t *testing.T) {
	padding := strings.Repeat("https://b.example/"+strings.Repeat("p", 80)+",\n", 2000) // so that it is read in pieces
	table := writeFile(t, "t.csv", []byte("url,fetch_time\n"+padding+"not a url,\n"+pageA+",yesterday\n"+pageA+",\n"))
	a := runAudit(
		t,
		report.Options{Robots: []string{"https://a.example=" + writeFile(t, "r.txt", []byte(closed))}},
		table,
	)
	checkLines(t, a.verdicts()[:3], "not a url unknown bad_url", pageA+" unknown bad_time", pageA+" disallowed rule")
	page := string(must(os.ReadFile(filepath.Join(a.Name, plan.PageFile))))
	checkEqual(
		t,
		"the report says that robots.txt was supplied",
		strings.Contains(page, "For 1 site, the robots.txt was supplied"),
		true,
	)
	var problems []string
	for _, p := range rowsOf(a, report.Problems) {
		problems = append(problems, fmt.Sprint(p.Code, " ", p.Detail[:len("row 2,001")], " ", p.Lost))
	}
	checkLines(t, problems, "bad_url row 2,001 false", "bad_time row 2,002 false")
}

func TestFTPOrigin(t *testing.T) {
	a := runAudit(t, anyAgent, writeWARC(
		t,
		warctest.Record(
			"resource",
			"ftp://a.example:21/robots.txt",
			at(0),
			closed,
		),
		warctest.Record("resource", "ftp://a.example/x", at(1), ""),
		response(pageA, at(1), ""),
	))
	checkLines(t, a.verdicts(), "ftp://a.example/x disallowed rule", pageA+" unknown no_robots")
}

func signalsArchive(t *testing.T) string {
	html := func(url string, head string, headers ...string) []byte {
		return warctest.Response(
			url,
			at(10),
			200,
			"<html><head>"+head+"</head>",
			append(headers, "Content-Type: text/html")...)
	}
	return writeWARC(t,
		response(robotsA, at(0), "User-agent: *\nContent-Usage: /usage train-ai=n\n"),
		response("https://a.example/.well-known/tdmrep.json", at(1), `[{"location": "/tdm", "tdm-reservation": 1}]`),
		html("https://a.example/meta", `<meta name=robots content=noai>`),
		html("https://a.example/other-bot", "", "X-Robots-Tag: otherbot: noai"),
		html("https://a.example/tdm", ""),
		html("https://a.example/tdm/waived", "", "tdm-reservation: 0"),
		html("https://a.example/usage", ""))
}

func TestSignals(t *testing.T) {
	a := runAudit(t, report.Options{Agent: []string{"Bot"}, Signals: true}, signalsArchive(t))
	var answers, statements []string
	for _, row := range rowsOf(a, report.URLs)[2:] {
		answers = append(
			answers,
			fmt.Sprint(strings.TrimPrefix(row.URL, row.Origin), " ", row.Verdict, " ", row.AITraining),
		)
	}
	checkLines(
		t,
		answers,
		"/meta allowed reserved",
		"/other-bot allowed ",
		"/tdm allowed reserved",
		"/tdm/waived allowed granted",
		"/usage allowed reserved",
	)
	for _, row := range rowsOf(a, report.Signals) {
		statements = append(
			statements,
			fmt.Sprint(strings.TrimPrefix(row.URL, row.Origin), " ", row.Source, " ", row.Agent, " ", row.Key),
		)
	}
	checkLines(
		t,
		statements,
		"/robots.txt content-usage * train-ai",
		"/.well-known/tdmrep.json tdmrep * tdm-reservation",
		"/meta meta * noai",
		"/other-bot x-robots-tag otherbot noai",
		"/tdm/waived tdmrep * tdm-reservation",
	)
	site := rowsOf(a, report.Sites)[0]
	checkEqual(
		t,
		"reserved and granted",
		[]int64{site.AITrainingReserved.Value, site.AITrainingGranted.Value},
		[]int64{3, 1},
	)
}
