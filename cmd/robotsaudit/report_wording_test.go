package main

import (
	"bytes"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
)

// A wordingCase is an audit, and what its reader must and must not be told.
type wordingCase struct {
	records [][]byte          // of the archive "in.warc"
	files   map[string]string // other inputs
	args    string
	exit    int
	// says and lacks give texts by where they stand: "terminal", "h1", "header", "main" or the id of a section.
	says, lacks map[string][]string
}

type texts = map[string][]string

const (
	aSite      = "https://a.example"
	closedFile = "User-agent: *\nDisallow: /\n"
	privateOff = "User-agent: *\nDisallow: /private\n"
)

func minutesIn(n int) time.Time { return time.Date(2025, 3, 4, 12, n, 0, 0, time.UTC) }

// got returns the records of a request by a client, and of its response.
func got(userAgent, url string, minute, status int, body string, headers ...string) []byte {
	at := minutesIn(minute)
	return slices.Concat(warctest.Request(url, at, userAgent), warctest.Response(url, at, status, body, headers...))
}

func forSites(count int, records func(origin string) []byte) (all [][]byte) {
	for n := range count {
		all = append(all, records(fmt.Sprintf("https://site%d.example", n)))
	}
	return all
}

func logLine(address string, second int, path, userAgent string) string {
	return fmt.Sprintf("%s - - [04/Mar/2025:12:00:%02d +0000] \"GET %s HTTP/1.1\" 200 5 \"-\" %q\n",
		address, second, path, userAgent)
}

func TestReportDoesNotMislead(t *testing.T) {
	const days = 24 * 60
	crawl := [][]byte{got("CCBot", aSite+"/robots.txt", 0, 200, privateOff), got("CCBot", aSite+"/private/a", 1, 200, "")}
	runWordingCases(t, map[string]wordingCase{
		"opt-outs with no pages": {
			records: forSites(10, func(origin string) []byte {
				return got("CCBot", origin+"/robots.txt", 0, 200, "User-agent: *\nContent-Signal: ai-train=no\n")
			}),
			args: "in.warc --signals",
			says: texts{"signals": {"10 of 10 sites opted out", "no statement 0 of 10"}, "terminal": {"10 of 10 sites opted"}},
		},
		"few pages judged": {
			records: append(forSites(50, func(origin string) []byte {
				return slices.Concat(got("CCBot", origin+"/robots.txt", 0, 200, ""), got("CCBot", origin+"/", 3*days, 200, ""))
			}), got("CCBot", "https://site0.example/early", 1, 200, "")),
			args: "in.warc",
			says: texts{"h1": {"1 of 51 pages could be judged"},
				"unjudged": {"50 of the 50 sites", "https://site7.example 1 1 the last copy of robots.txt was too old"}},
		},
		"later rules": {
			records: [][]byte{got("CCBot", aSite+"/robots.txt", 0, 200, ""), got("CCBot", aSite+"/a", 1, 200, ""),
				got("CCBot", aSite+"/robots.txt", 19*days, 200, closedFile)},
			args:  "in.warc --at latest",
			says:  texts{"h1": {"What-if: 1 of 1 page", "under each site's latest rules"}, "terminal": {"1 what-if"}},
			lacks: texts{"header": {"breach"}, "sites": {"Breach"}},
		},
		"another crawler's rules": {
			records: crawl, args: "in.warc --agent GPTBot,Googlebot",
			says: texts{"h1": {"What-if:", "GPTBot is not known to have made"}, "sites": {"What-if: 1"},
				"blocking": {"GPTBot OpenAI: AI training", "Googlebot Google: web search"}},
			lacks: texts{"header": {"breach"}},
		},
		"a breach": {
			records: crawl, args: "in.warc --agent CCBot",
			says: texts{"h1": {"1 of 1 page (100%) was disallowed for CCBot"}, "header": {"1 breach"},
				"main": {"main Sites with disallowed captures"},
				"sites": {aSite + "/private/a By CCBot, at 2025-03-04 12:01:00 UTC Line 2: Disallow: /private " +
					"robotsaudit explain OUT " + aSite + "/private/a"}},
			lacks: texts{"header": {"hat-if"}, "terminal": {"What-if"}},
		},
		"several crawlers": {
			records: append(crawl[:2:2], got("CCBot", aSite+"/", 2, 200, ""),
				got("GPTBot", aSite+"/robots.txt", 3, 200, privateOff), got("GPTBot", aSite+"/private/b", 4, 200, "")),
			args: "in.warc",
			says: texts{"h1": {"2 of 3 pages"}, "terminal": {"2 of 3 " + aSite},
				"clients": {"CCBot Common Crawl: AI training 2 1 0 Asked 1 time", "OpenAI: AI training 1 1 0"}},
			lacks: texts{"terminal": {"Agent: CCBot"}, "h1": {"CCBot"}},
		},
		"the agent * is never named": {
			records: [][]byte{got("CCBot", aSite+"/robots.txt", 0, 200, closedFile)}, args: "in.warc --agent *",
			says: texts{"blockers": {"By *"}}, lacks: texts{"blockers": {"By name"}},
		},
		"a delay and no times": {
			files: map[string]string{"urls.csv": "url\n" + aSite + "/a\n" + aSite + "/b\n",
				"robots.txt": "User-agent: *\nCrawl-delay: 5\n"},
			args: "urls.csv --robots " + aSite + "=robots.txt",
			says: texts{"delay": {"could not be checked"}}, lacks: texts{"delay": {"too soon"}},
		},
		"lost records": {
			records: [][]byte{crawl[0], crawl[1][:len(crawl[1])-20]}, args: "in.warc", exit: int(exitLost),
			says: texts{"problems": {"truncated Compare the file's size with the source's"}},
		},
		"marked pages": {
			records: [][]byte{crawl[0], got("CCBot", aSite+"/a", 1, 200, "", "X-Robots-Tag: noarchive, nofollow"),
				got("CCBot", aSite+"/b", 2, 200, "", "X-Robots-Tag: noarchive"),
				got("CCBot", aSite+"/c", 3, 200, "", "X-Robots-Tag: otherbot: nofollow")},
			args: "in.warc --signals",
			says: texts{"marked": {"(noarchive) 2 of 3", "(nofollow) 1 of 3", aSite + " 2 3 noarchive 2, nofollow 1"}},
		},
	})
}

func TestReportAdvisesOnUnknownVerdicts(t *testing.T) {
	page := got("CCBot", aSite+"/a", 1, 200, "")
	noMoreCrawl := texts{"terminal": {"add the rest"}, "unknown": {"add the rest"}}
	runWordingCases(t, map[string]wordingCase{
		"a redirect that was not followed": {
			records: [][]byte{got("CCBot", aSite+"/robots.txt", 0, 301, "", "Location: /moved.txt"), page}, args: "in.warc",
			says: texts{"terminal": {"may never have followed"}, "unknown": {"may never have followed"}}, lacks: noMoreCrawl,
		},
		"a retry that Common Crawl dropped": {
			records: [][]byte{warctest.Record("warcinfo", "", minutesIn(0), "isPartOf: CC-MAIN-2025-13\r\n"),
				got("CCBot", aSite+"/robots.txt", 0, 503, ""), page},
			args: "in.warc",
			says: texts{"terminal": {"Common Crawl may have dropped"}}, lacks: noMoreCrawl,
		},
		"another client was refused": {
			records: [][]byte{got("GPTBot", aSite+"/robots.txt", 0, 403, ""), page}, args: "in.warc",
			says: texts{"terminal": {"other_client: only other clients asked"}},
		},
		"a stray page among robots.txt files": {
			records: append(forSites(10, func(origin string) []byte {
				return got("CCBot", origin+"/robots.txt", 0, 200, "")
			}), page),
			args: "in.warc",
			says: texts{"terminal": {"redirect that began in another file"}}, lacks: texts{"terminal": {"not asked"}},
		},
		"Common Crawl's pages alone": {
			records: [][]byte{page}, args: "in.warc",
			says: texts{"terminal": {"in the subset robotstxt"}, "header": {"in the subset robotstxt"}},
		},
		"a long declared policy": {
			records: [][]byte{warctest.Record("warcinfo", "", minutesIn(0), "robots: "+strings.Repeat("obey ", 9)+"\r\n"),
				got("CCBot", aSite+"/robots.txt", 0, 200, ""), page},
			args: "in.warc",
			says: texts{"terminal": {"0 of 1 obey obey obey obey obey obe…"}},
		},
		"and they are used": {
			records: [][]byte{got("CCBot", "http://a.example/robots.txt", 0, 200, closedFile), page},
			args:    "in.warc --match host",
			says:    texts{"header": {"What-if: 1 of 1 page", "another address of the same site"}},
		},
	})
}

func TestReportFollowsChangesOfPolicy(t *testing.T) {
	const blocksGPTBot = "User-agent: GPTBot\nDisallow: /\n"
	answers := func(origin string, statusOrBody ...any) (records []byte) {
		for minute, answer := range statusOrBody {
			status, _ := answer.(int)
			body, _ := answer.(string)
			records = append(records, got("CCBot", origin+"/robots.txt", minute, max(status, 200), body)...)
		}
		return records
	}
	history := [][]byte{
		answers("https://closes.example", 404, 503, closedFile),
		answers("https://opens.example", blocksGPTBot, ""),
		answers("https://comment.example", closedFile, "# new\n"+closedFile),
		answers("https://challenge.example", closedFile, "<html>Wait</html>", 403, closedFile),
	}
	runWordingCases(t, map[string]wordingCase{
		"changes": {
			records: history, args: "in.warc --agent GPTBot,CCBot",
			says: texts{"terminal": {"2 sites began or stopped"}, "changed": {
				"closes.example Began blocking fully GPTBot, CCBot 2025-03-04 12:02:00 not yet at 2025-03-04 12:00:00",
				"opens.example Stopped blocking GPTBot 2025"}},
			lacks: texts{"changed": {"comment.example", "challenge.example"}},
		},
		"at a time": {
			records: history, args: "in.warc --agent GPTBot --at 2025-03-04T12:00:30Z",
			says:  texts{"h1": {"3 of 4 sites", "as they stood at 2025-03-04"}, "terminal": {"describe the rules as they stood"}},
			lacks: texts{"main": {"latest"}},
		},
		"ever": {
			records: history, args: "in.warc --agent GPTBot --at ever",
			says: texts{"h1": {"4 of 4 sites", "ever served"}}, lacks: texts{"main": {"latest"}},
		},
	})
}

func TestReportOnALog(t *testing.T) {
	const firefox = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
	files := map[string]string{
		"robots.txt": privateOff + "Crawl-delay: 10\n",
		"access.log": logLine("192.0.2.1", 0, "/robots.txt", "bingbot/2.0") + logLine("192.0.2.1", 1, "/", "bingbot/2.0") +
			logLine("192.0.2.3", 2, "/", "GPTBot/1.1") + logLine("192.0.2.3", 3, "/private/a", "GPTBot/1.1") +
			logLine("203.0.113.9", 4, "/private/a", firefox) + logLine("192.0.2.1", 30, "/b", "bingbot/2.0"),
	}
	const args = "access.log --origin " + aSite + " --robots " + aSite + "=robots.txt"
	noPerson := texts{"main": {"203.0.113.9"}, "terminal": {"203.0.113.9"}}
	runWordingCases(t, map[string]wordingCase{
		"the owner's questions": {
			files: files, args: args, lacks: noPerson,
			says: texts{
				"h1": {"1 of 4 requests", "assumed to have held throughout"},
				"terminal": {"assumed to have held", "GPTBot (1 what-if): /private/a",
					"--addresses GPTBot=https://openai.com/gptbot.json", "--robots " + aSite + "@YYYY-MM-DD=robots.txt"},
				"header": {"GPTBot (1 what-if): /private/a"},
				"settle": {"--addresses GPTBot=https://openai.com/gptbot.json", "@YYYY-MM-DD=robots.txt"},
				"clients": {"can be forged", "No request is recorded", "192.0.2.3: 1 (status 200 × 1)",
					"Asked 1 time"},
				"rules": {"By GPTBot, from 192.0.2.3, at 2025-03-04 12:00:03 UTC"},
				"delay": {aSite + " 1 2 10 GPTBot 2025-03-04 12:00:03"},
			},
		},
		"an operator with no list": {
			files: map[string]string{
				"robots.txt": privateOff, "access.log": logLine("192.0.2.1", 0, "/private/a", "Bytespider") +
					logLine("192.0.2.2", 0, "/private/b", "ChatGPT-User/1.0"),
			},
			args: strings.Replace(args, "=", "@2025-01-01=", 1),
			says: texts{
				"terminal": {"Bytespider (1 unverified): /private/a", "ByteDance publishes no addresses"},
				"h1":       {"prove no breach"}, "clients": {"OpenAI says that robots.txt may not apply to it"},
			},
		},
		"people who are judged keep their addresses": {
			files: files, args: args + " --agent bingbot", lacks: noPerson,
			says: texts{"rules": {"The URL is left out", "By a browser, at"}, "delay": {"what-if"}},
		},
	})
}

// jargon matches a flag or the name of a column.
var jargon = regexp.MustCompile(`--[a-z]|[a-z]_[a-z]`)

func runWordingCases(t *testing.T, cases map[string]wordingCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			textAt := c.audit(t)
			for place, wanted := range c.says {
				for _, want := range wanted {
					if !strings.Contains(textAt(place), want) {
						t.Errorf("%s lacks %q:\n%s", place, want, textAt(place))
					}
				}
			}
			for place, unwanted := range c.lacks {
				for _, text := range unwanted {
					if strings.Contains(textAt(place), text) {
						t.Errorf("%s has %q:\n%s", place, text, textAt(place))
					}
				}
			}
			if jargon.MatchString(textAt("header")) {
				t.Errorf("the first sentences name a flag or a column:\n%s", textAt("header"))
			}
		})
	}
}

var (
	inlineTag = regexp.MustCompile(`</?(em|b|data|time|strong|dfn)\b[^>]*>`)
	anyTag    = regexp.MustCompile(`<[^>]*>`)
)

// audit runs the case, and returns a function that gives the words at one place, with single spaces between them.
func (c wordingCase) audit(t *testing.T) (textAt func(place string) string) {
	dir := t.TempDir()
	stopOn(t, os.WriteFile(filepath.Join(dir, "in.warc"), bytes.Join(c.records, nil), 0o666))
	for name, content := range c.files {
		stopOn(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	printed := runCaseCommand(t, dir, strings.Fields("run -o out "+c.args), []int{c.exit})
	page, err := os.ReadFile(filepath.Join(dir, "out", "report.html"))
	stopOn(t, err)

	return func(place string) string {
		if place == "terminal" {
			return strings.Join(strings.Fields(printed), " ")
		}
		element := fmt.Sprintf(`(?s)<%s\b.*?</%[1]s>|<section id="%[1]s">.*?</section>`, place)
		markup := regexp.MustCompile(element).FindString(string(page))
		if markup == "" {
			t.Fatalf("the report has no %s", place)
		}
		text := anyTag.ReplaceAllString(inlineTag.ReplaceAllString(markup, ""), " ")
		// The name of the place comes first, so that a test can say what a place starts with.
		return place + " " + strings.Join(strings.Fields(html.UnescapeString(text)), " ")
	}
}
