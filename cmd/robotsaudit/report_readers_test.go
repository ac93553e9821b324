package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/robotsaudit/robotsaudit/internal/testkit/browsertest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
)

// The tests of this file use a report in a browser, as its readers do.

// openAudit runs an audit in dir, with the output folder OUT, and opens its report.
func openAudit(t *testing.T, dir string, args ...string) *browsertest.Page {
	t.Helper()
	runCaseCommand(t, dir, append([]string{"run", "-o", "OUT"}, args...), []int{0})
	return browsertest.Open(t, filepath.Join(dir, "OUT", "report.html"))
}

// runInShell runs a command that a page offers, and returns what it prints.
func runInShell(t *testing.T, dir, command string) string {
	t.Helper()
	shell := exec.Command("sh", "-c", command)
	shell.Dir = dir
	output, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

// commandForSearch types into the search box of a section, and returns the command that the page then offers.
func commandForSearch(page *browsertest.Page, section, text string) string {
	page.Do(chromedp.SendKeys("#"+section+" input", text))
	return browsertest.Evaluate[string](page, `(command => command.checkVisibility() ? command.innerText : "")(
		document.querySelector("#`+section+` .tools .command"))`)
}

func TestTheCommandsThatAReportOffersWork(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	const awkward = "/private/it's$(id)`id`;a&b=*"
	records := slices.Concat(
		got("CCBot", "http://plain.example/robots.txt", 0, 200, privateOff),
		got("CCBot", "http://plain.example"+awkward, 1, 200, ""),
		got("CCBot", "https://closed.example/robots.txt", 0, 200, closedFile),
		got("CCBot", "http://partly.example/robots.txt", 0, 200, "User-agent: *\nDisallow: /$\n"),
		got("CCBot", "https://refusing.example/robots.txt", 0, 403, ""),
		got("CCBot", "https://locked.example/robots.txt", 0, 401, ""),
		got("CCBot", "https://none.example/robots.txt", 0, 404, ""))
	stopOn(t, os.WriteFile(filepath.Join(dir, "in.warc"), records, 0o666))
	page := openAudit(t, dir, "in.warc")

	for command, want := range map[string]string{
		browsertest.Evaluate[string](page, `document.querySelector("#rules td .command").innerText`): awkward,
		// This site is in no list.
		commandForSearch(page, "blockers", "partly.example"): "Disallow: /$",
		commandForSearch(page, "sites", "PLAIN.example "):    "Disallow: /private",
	} {
		if output := runInShell(t, dir, command); !strings.Contains(output, want) {
			t.Errorf("%q prints no %q:\n%s", command, want, output)
		}
	}
	if figures := figuresOf(page); figures["site_outcome.refused"] != "2" ||
		figures["site_outcome.unavailable"] != "1" {
		t.Errorf("two sites refused and one had no file, but the figures are %v", figures)
	}
}

func figuresOf(page *browsertest.Page) map[string]string {
	return browsertest.Evaluate[map[string]string](page, `Object.fromEntries(
		[...document.querySelectorAll("[data-figure]")].map(e => [e.dataset.figure, e.innerText.replaceAll(",", "")]))`)
}

func TestALogsReportAgreesWithItsTables(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var log strings.Builder
	for n := range 513 {
		line := logLine("198.51.100.200", n%60, fmt.Sprint("/private/", n), "HastyBot/1.0")
		if n < 13 {
			line = logLine(fmt.Sprint("192.0.2.", n), n, "/private/a", "HastyBot/1.0")
		} else if n < 33 {
			line = strings.Replace(line, " 200 ", " 403 ", 1)
		}
		log.WriteString(line)
	}
	for range 300 {
		log.WriteString(logLine("192.0.2.77", 0, "/private/b", "GPTBot/1.1") + logLine("192.0.2.78", 0, "/",
			"curl/8.5.0"))
	}
	stopOn(t, os.WriteFile(filepath.Join(dir, "access.log"), []byte(log.String()), 0o666))
	stopOn(t, os.WriteFile(filepath.Join(dir, "robots.txt"), []byte(privateOff), 0o666))
	page := openAudit(t, dir, strings.Fields("access.log --origin "+aSite+datedRules)...)

	senders := browsertest.Evaluate[[]string](page,
		`[...document.querySelectorAll("#clients tbody tr:first-child .senders li")].map(item => item.innerText)`)
	if len(senders) != 9 || senders[0] != "198.51.100.200: 500 (status 200 × 480, 403 × 20)" ||
		senders[8] != "other addresses: 6" {
		t.Errorf("the addresses are %q", senders)
	}
	var clients [][]string
	for _, row := range page.Rows("clients") {
		clients = append(clients, []string{strings.Fields(row[0])[0], row[1], row[2], strings.Fields(row[3])[0]})
	}
	want := queryReportTables(t, filepath.Join(dir, "OUT"), `select crawler, count(*),
		count(*) filter (finding = 'breach') as b, count(*) filter (finding != 'breach') as other
		from urls group by crawler order by b desc, other desc`)
	if !slices.EqualFunc(clients, want, slices.Equal) {
		t.Errorf("the clients are %q, and by SQL %q", clients, want)
	}
	if figures := figuresOf(page); figures["disallowed_breaches"] != "513" || figures["findings.unverified"] != "300" {
		t.Errorf("the figures are %v", figures)
	}
	// Each line was judged for its own client, so no one agent has a count to set beside the headline's.
	text := browsertest.Evaluate[string](page, `document.querySelector("#blocking thead").innerText`)
	if strings.Contains(text, "disallowed") {
		t.Errorf("the table of blocking has the headings %q", text)
	}
}

func TestReportsOfRealCrawls(t *testing.T) {
	t.Parallel()
	t.Run("requests for robots.txt", func(t *testing.T) {
		page := openAudit(t, t.TempDir(), sharedtest.Path(t, "crawls/wget-obey/crawl.warc.gz"))
		row, want := page.Rows("clients")[0], "Asked "+figuresOf(page)["robots_fetches"]+" times"
		if !strings.Contains(row[len(row)-1], want) {
			t.Errorf("the client's row is %q, want %q", row, want)
		}
	})
	t.Run("an altered record", func(t *testing.T) {
		page := openAudit(t, t.TempDir(), sharedtest.Path(t, "crawls/edited/crawl.warc"))
		opening := browsertest.Evaluate[string](page, `document.querySelector("header .kicker + *").innerText`)
		if !strings.Contains(opening, "altered") || !strings.Contains(opening, "crawl.warc at byte 2723") {
			t.Errorf("the report opens with %q", opening)
		}
	})
}
