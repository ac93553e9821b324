package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/report"
)

// auditFiles writes the files, audits them with the arguments, and returns the rows of urls by their path.
func auditFiles(t *testing.T, files map[string]string, args string) map[string]report.URL {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		stopOn(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	runCaseCommand(t, dir, strings.Fields("run -o out "+args), []int{0})
	folder, err := report.OpenFolder(os.DirFS(filepath.Join(dir, "out")), "out")
	stopOn(t, err)
	rows := map[string]report.URL{}
	for row, err := range report.URLs.Rows(folder) {
		stopOn(t, err)
		rows[strings.TrimPrefix(row.URL, aSite)] = *row
	}
	return rows
}

const datedRules = " --robots " + aSite + "@2025-01-01=robots.txt"

// randomLogLine returns the fields of a line in which names, addresses and refusals often coincide.
func randomLogLine(random *rand.Rand, path string) map[string]any {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	return map[string]any{
		"request_uri": path, "status": 200, "request_method": pick("GET", "GET", "GET", "HEAD", "POST"),
		"time_iso8601": minutesIn(random.IntN(6000)).Format(time.RFC3339),
		"remote_addr": pick("198.51.100.1", "198.51.100.2", "192.0.2.1", "192.0.2.2", "10.0.0.1",
			"203.0.113.1"),
		"http_x_forwarded_for": pick("-", "-", "198.51.100.1", "192.0.2.1", "198.51.100.1, 192.0.2.2"),
		"http_user_agent": pick("GPTBot/1.2", "bingbot/2.0", "ListedBot/1.0", "HastyBot/1.0", "HastyBot/1.0",
			"curl/8.5.0",
			"kube-probe/1.29", "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"),
	}
}

func TestRemovingEvidenceNeverMakesABreach(t *testing.T) {
	const pages = 600
	removals := [][]string{
		{"http_user_agent"}, {"time_iso8601"}, {"remote_addr"}, {"http_x_forwarded_for"},
		{"remote_addr", "http_x_forwarded_for"},
	}
	random := rand.New(rand.NewPCG(1, 1))
	var log strings.Builder
	lines := json.NewEncoder(&log)
	for n := range pages {
		page := randomLogLine(random, fmt.Sprint("/private/", n))
		stopOn(t, lines.Encode(page))
		if n%15 == 0 {
			request := randomLogLine(random, "/robots.txt")
			request["status"], request["request_method"] = []int{200, 403}[random.IntN(2)], "GET"
			stopOn(t, lines.Encode(request))
		}
		// A page's line bears on no other line, so each changed copy can stand in the same log.
		for i, keys := range removals {
			less := maps.Clone(page)
			less["request_uri"] = fmt.Sprint("/private/", n, "/", i)
			for _, key := range keys {
				if less[key] = "-"; n%2 == 0 {
					delete(less, key)
				}
			}
			stopOn(t, lines.Encode(less))
		}
	}
	files := map[string]string{
		"log.jsonl": log.String(), "robots.txt": privateOff, "range": "198.51.100.0/24", "cdn": "203.0.113.0/24",
	}
	for _, flags := range []string{"", " --addresses GPTBot,ListedBot=range --proxies cdn", " --agent HastyBot"} {
		rows := auditFiles(t, files, "log.jsonl --origin "+aSite+datedRules+flags)
		seen := map[string]bool{}
		for n := range pages {
			whole := rows[fmt.Sprint("/private/", n)]
			seen[whole.Finding] = true
			for i, keys := range removals {
				less, found := rows[fmt.Sprint("/private/", n, "/", i)]
				if !found || (less.Finding == "breach" && whole.Finding != "breach") {
					t.Fatalf("with %q and without %v,\n%+v becomes\n%+v", flags, keys, whole, less)
				}
			}
		}
		if !seen["breach"] || !seen["unverified"] || !seen[""] && flags == "" {
			t.Errorf("with %q, the findings are only %v", flags, seen)
		}
	}
}

// The client that was then given robots.txt may have been another one behind the same proxy.
func TestARefusalAtAProxyLeavesItsClientsUnverified(t *testing.T) {
	for address, want := range map[string]string{
		"10.0.0.1": "unverified", "203.0.113.1": "unverified", "192.0.2.1": "breach",
	} {
		log := strings.Replace(logLine(address, 0, "/robots.txt", "HastyBot"), " 200 ", " 403 ", 1) +
			logLine(address, 1, "/robots.txt", "HastyBot") + logLine(address, 2, "/private/a", "HastyBot")
		files := map[string]string{"access.log": log, "robots.txt": privateOff, "cdn": "203.0.113.0/24"}
		rows := auditFiles(t, files, "access.log --proxies cdn --origin "+aSite+datedRules)
		if got := rows["/private/a"].Finding; got != want {
			t.Errorf("at %s the finding is %q, want %q", address, got, want)
		}
	}
}

func TestATablesAddressMayBeTheClients(t *testing.T) {
	const row = aSite + "/private/%s,2025-03-04T12:00:00Z,%s,192.0.2.1\n"
	rows := fmt.Sprintf(row+row+row, "a", "GPTBot/1.2", "b", "HastyBot/1.0", "c", "curl/8.5.0")
	for _, test := range []struct{ columns, flags, want string }{
		{"user_agent,ip", "", "unverified breach unidentified"},
		{"user_agent,IP address", " --addresses GPTBot,HastyBot=range", "outside_range outside_range unidentified"},
		{"agent,client_ip", "", "unverified breach unidentified"},
	} {
		files := map[string]string{
			"t.csv": "url,time," + test.columns + "\n" + rows, "robots.txt": privateOff, "range": "198.51.100.0/24",
		}
		got := auditFiles(t, files, "t.csv"+datedRules+test.flags)
		a, b, c := got["/private/a"], got["/private/b"], got["/private/c"]
		if findings := a.Finding + " " + b.Finding + " " + c.Finding; findings != test.want || !c.IsPrivate() {
			t.Errorf("%s: got %s, and the tool's row %+v", test.columns, findings, c)
		}
	}
}

func TestAClientThatTheServerTookFromAHeaderIsChecked(t *testing.T) {
	const line = `{"ts":1741089600,"request":{"remote_ip":%q,"client_ip":"198.51.100.1","method":"GET","uri":%q,` +
		`"headers":{"User-Agent":["GPTBot/1.2"],"X-Forwarded-For":[%s]}}}` + "\n"
	files := map[string]string{
		"robots.txt": privateOff, "range": "198.51.100.0/24",
		"caddy.log": fmt.Sprintf(line, "10.0.0.1", "/private/forged", `"198.51.100.1, 192.0.2.1"`) +
			fmt.Sprintf(line, "10.0.0.1", "/private/proxied", `"198.51.100.1"`) +
			fmt.Sprintf(line, "10.0.0.1", "/private/other-header", "") +
			fmt.Sprintf(line, "198.51.100.1", "/private/direct", `"192.0.2.1"`),
	}
	rows := auditFiles(t, files, "caddy.log --addresses GPTBot=range --origin "+aSite+datedRules)
	for path, want := range map[string]string{
		"forged": "outside_range", "proxied": "breach", "other-header": "breach", "direct": "breach",
	} {
		if got := rows["/private/"+path].Finding; got != want {
			t.Errorf("%s: the finding is %q, want %q", path, got, want)
		}
	}
}

func TestAddressesComeFromAWebAddress(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.(http.Flusher).Flush() // The answer then has no length.
		fmt.Fprint(w, `{"prefixes": [{"ipv4Prefix": "198.51.100.0/24"}]}`)
	}))
	defer server.Close()
	files := map[string]string{
		"robots.txt": privateOff,
		"access.log": logLine("198.51.100.1", 0, "/private/a", "GPTBot/1.1") + logLine("192.0.2.1", 0, "/private/b",
			"CCBot/2.0"),
	}
	rows := auditFiles(t, files,
		"access.log --origin "+aSite+datedRules+" --addresses @ai-training="+server.URL+"/l?v=1")
	if a, b := rows["/private/a"].Finding, rows["/private/b"].Finding; a != "breach" || b != "outside_range" {
		t.Errorf("the findings are %q and %q", a, b)
	}
}

func TestCrawlerNamesTheClientOnlyWhereTheInputsShowNone(t *testing.T) {
	files := map[string]string{
		"robots.txt": privateOff,
		"list.csv":   "url,fetch_time\n" + aSite + "/private/listed,2025-03-04T12:00:00Z\n",
		"bare.warc":  string(warctest.Response(aSite+"/private/bare", minutesIn(1), 200, "")),
		"known.warc": string(got("CCBot", aSite+"/private/known", 1, 200, "")),
	}
	for args, want := range map[string]string{
		"list.csv bare.warc":                            "/private/bare  unidentified, /private/listed  unidentified",
		"list.csv bare.warc --crawler CCBot":            "/private/bare CCBot breach, /private/listed CCBot breach",
		"list.csv bare.warc known.warc --crawler CCBot": "/private/known CCBot breach",
		"list.csv known.warc --crawler @ai-training":    "/private/known CCBot breach",
		"list.csv known.warc":                           "/private/known CCBot breach, /private/listed  unidentified",
		"list.csv --crawler CCBot --agent CCBot":        "/private/listed CCBot breach",
	} {
		var rows []string
		for path, row := range auditFiles(t, files, args+datedRules) {
			rows = append(rows, path+" "+row.Crawler+" "+row.Finding)
		}
		if slices.Sort(rows); strings.Join(rows, ", ") != want {
			t.Errorf("%s: got %q, want %q", args, rows, want)
		}
	}
}

func TestAReportHoldsNothingOfVisitorsOrFolders(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "SECRET-folder")
	stopOn(t, os.Mkdir(dir, 0o777))
	log := logLine("192.0.2.1", 0, "/private/page", "HastyBot/1.0") +
		logLine("203.0.113.1", 1, "/private/SECRET", "okhttp/4.9.0") + logLine("203.0.113.2", 2, "/private/SECRET",
		"-") +
		logLine("203.0.113.3", 3, "/private/SECRET", "Mozilla/5.0 (X11; Linux x86_64) Firefox/128.0") +
		strings.Replace(logLine("203.0.113.4", 4, "/private/SECRET", "-"), "Mar", "Xyz", 1) +
		"203.0.113.5 GET /private/SECRET\n"
	for name, content := range map[string]string{"access.log": log, "robots.txt": privateOff, "range": "192.0.2.0/24"} {
		stopOn(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	for _, agent := range []string{"", "--agent=HastyBot", "--agent=*"} {
		runCaseCommand(t, dir, append(strings.Fields("run --overwrite -o out --origin "+aSite+" "+agent),
			filepath.Join(dir, "access.log"), "--robots", aSite+"@2025-01-01="+filepath.Join(dir, "robots.txt"),
			"--addresses", "HastyBot="+filepath.Join(dir, "range")), []int{0, 3})
		page, err := os.ReadFile(filepath.Join(dir, "out", "report.html"))
		stopOn(t, err)
		if leak := regexp.MustCompile(`.{0,80}(SECRET|203\.0\.113).{0,80}`).Find(page); leak != nil {
			t.Errorf("with %q, the report has %s", agent, leak)
		}
		if !bytes.Contains(page, []byte("/private/page")) || !bytes.Contains(page, []byte("192.0.2.1")) {
			t.Errorf("with %q, the report lacks the crawler's request", agent)
		}
	}
}

func TestRareNamesAreCountedTogetherAndJudgedApart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	log := []string{logLine("192.0.2.1", 9, "/private/a", "Slurp"), logLine("192.0.2.1", 9, "/private/a", "ZFreeBot")}
	for n := range 10_050 {
		log = append(log, logLine("192.0.2.1", n%9, "/private/a", fmt.Sprintf("A%dBot", n)))
	}
	rules := privateOff + "\nUser-agent: ZFreeBot\nAllow: /\n"
	stopOn(t, os.WriteFile(filepath.Join(dir, "access.log"), []byte(strings.Join(log, "")), 0o666))
	stopOn(t, os.WriteFile(filepath.Join(dir, "robots.txt"), []byte(rules), 0o666))
	runCaseCommand(t, dir, strings.Fields("run -o out access.log --origin "+aSite+datedRules), []int{0})
	got := queryReportTables(t, filepath.Join(dir, "out"), `
		select count(distinct agent), count(*) filter (verdict = 'allowed' and agent = 'ZFreeBot') from urls;
		select count(*), sum(disallowed) from sites;
		select agent, disallowed || ' of ' || captures from sites where agent in ('Slurp', '(others)') order by agent;
		select len(crawlers), crawlers[1].crawler from 'summary.json';`)
	want := [][]string{
		{"10052", "1"}, {"10002", "10051"}, {"(others)", "51 of 52"}, {"Slurp", "1 of 1"}, {"10001", "(others)"},
	}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheRecipeComparesTwoAudits(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	crawl := func(name string, records ...[]byte) {
		stopOn(t, os.WriteFile(filepath.Join(dir, name+".warc"), slices.Concat(records...), 0o666))
		runCaseCommand(t, dir, []string{"run", name + ".warc", "-o", name}, []int{0})
	}
	page := func(path string) []byte { return got("CCBot", aSite+path, 1, 200, "") }
	rules := func(more string) []byte { return got("CCBot", aSite+"/robots.txt", 0, 200, privateOff+more) }
	crawl("before", rules("Disallow: /opened\n"), page("/opened"), page("/private/again"), page("/private/left"),
		page("/fine"), got("CCBot", "https://b.example/robots.txt", 0, 200, closedFile),
		got("CCBot", "https://b.example/", 1, 200, ""))
	crawl("after", rules(""), page("/opened"), page("/private/again"), page("/private/again"), page("/private/new"),
		page("/fine"), got("CCBot", "https://b.example/", 1, 200, ""))
	manual, err := os.ReadFile(filepath.Join(sharedtest.Root(), "docs", "recipes.md"))
	stopOn(t, err)
	_, query, _ := strings.Cut(string(manual), "duckdb -c \"\nWITH pages")
	query, _, _ = strings.Cut(query, "\"\n")
	duckdb := exec.Command(sharedtest.Program(t, "duckdb"), "-csv", "-noheader", "-c", "WITH pages"+query)
	duckdb.Dir = dir
	output, err := duckdb.CombinedOutput()
	want := "fixed," + aSite + "/opened\nnew," + aSite + "/private/new\nnot fetched again," + aSite +
		"/private/left\n" +
		"repeated," + aSite + "/private/again\nundecided,https://b.example/\n"
	if err != nil || string(output) != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, output, want)
	}
}
