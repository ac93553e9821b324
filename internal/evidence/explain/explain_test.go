package explain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/report"
)

func TestSpellingsOfAURL(t *testing.T) {
	list := writeFile(filepath.Join(t.TempDir(), "urls.csv"), []byte("url\nhttp://a.example/listed\nnot a url\nb.example/bare\n"))
	out := run(t, report.Options{}, list, writeWARC(t, append(smallCrawl(),
		warctest.Response(site+"/x/caf\xe9 b", at(2), 200, ""), warctest.Response("http://A.example:80/x/~", at(3), 200, ""),
		warctest.Response(site+"/x/%7E", at(4), 200, ""), warctest.Response("http://xn--bcher-kva.example", at(5), 200, ""))...))
	for _, c := range []struct {
		url, archived, phrase string
		captures              int64
	}{
		{"<http://a.example/x>", site + "/x", "DISALLOWED", 1},
		{"HTTP://A.EXAMPLE:80/x#top", site + "/x", "archived as http://a.example/x", 1},
		{site + "/%78", site + "/x", "does not have this spelling", 1},
		{site + "/x/caf\xe9 b", site + "/x/caf%E9 b", ": confirmed", 1},
		{site + "/x/caf%e9%20b", site + "/x/caf%E9 b", ": confirmed", 1},
		{site + "/x/%7E", site + "/x/%7E", "DISALLOWED", 1},
		{site + "/x/~", "http://A.example:80/x/~", "2 captures", 2},
		{"http://bücher.example/", "http://xn--bcher-kva.example", "no_robots", 1},
		{"a.example/x", site + "/x", "No scheme was given, so http:// was assumed", 1},
		{"a.example/x/new", site + "/x/new", "so http:// was assumed", 0},
		{"c.example", "https://c.example", "so https:// was assumed", 0},
		{"https://a.example/x", "https://a.example/x", "judged apart: http://a.example/x", 0},
		{site + "/X", site + "/X", "HYPOTHETICAL", 0},
		{site + "/listed", site + "/listed", "not confirmed: it is a row of a URL table", 1},
		{"not a url", "not a url", "UNKNOWN (bad_url)", 1},
		{"b.example/bare", "b.example/bare", "UNKNOWN (bad_url)", 1},
		{"/x", "/x", "UNKNOWN (bad_url), hypothetically", 0},
	} {
		e := ask(t, Request{Out: out, URL: c.url})
		if e.CaptureCount != c.captures || e.Captures[0].URL != c.archived || e.Hypothetical != (c.captures == 0) {
			t.Errorf("%q: %d captures, the first of %q", c.url, e.CaptureCount, e.Captures[0].URL)
		}
		wantText(t, e, c.phrase)
	}
}

func TestHypotheticalVerdicts(t *testing.T) {
	out := run(t, report.Options{}, writeWARC(t, append(smallCrawl(),
		warctest.Response(rules, at(60), 200, "User-agent: GPTBot\nDisallow: /\n"))...))
	for _, c := range []struct {
		request      Request
		want         string
		hypothetical bool
	}{
		{Request{URL: site + "/x"}, "disallowed by line 2 (Disallow: /x)", false},
		{Request{URL: site + "/x", Agents: []string{"*", "GPTBot"}, At: "fetch"}, "disallowed by line 2 (Disallow: /x)", false},
		{Request{URL: site + "/x", At: "latest"}, "allowed (no rule matches)", true},
		{Request{URL: site + "/x", Agents: []string{"GPTBot"}}, "disallowed by line 2 (Disallow: /x)", true},
		{Request{URL: site + "/x2"}, "allowed (no rule matches)", true},
		{Request{URL: site + "/x2", Agents: []string{"GPTBot"}}, "disallowed by line 2 (Disallow: /)", true},
		{Request{URL: site + "/x2", At: "2025-03-14T12:30:00Z"}, "disallowed by line 2 (Disallow: /x)", true},
		{Request{URL: site + "/x2", At: "2020-01-01"}, "unknown (before_first_fetch)", true},
		{Request{URL: "http://b.example/"}, "unknown (no_robots)", true},
	} {
		c.request.Out = out
		e := ask(t, c.request)
		if got := e.Captures[0].short(); got != c.want || e.Hypothetical != c.hypothetical || strings.Contains(textOf(e), "HYPOTHETICAL") != c.hypothetical {
			t.Errorf("%+v: want %s in:\n%s", c.request, c.want, textOf(e))
		}
	}
}

func TestUnknownsAndOutagesShowTheFetchesThatMatter(t *testing.T) {
	const day = 24 * 60
	fetch := func(minute, status int, body string, headers ...string) []byte {
		return warctest.Response(rules, at(minute), status, body, headers...)
	}
	for phrase, fetches := range map[string][][]byte{
		"was 2 days 1 minute old, and a copy stays in force for 24h":                 {fetch(-2*day, 200, closed)},
		"made 2025-03-14 12:05:00 UTC: disallowed by line 2 (Disallow: /x)":          {fetch(-2*day, 404, ""), fetch(5, 200, closed)},
		"The fetch that leaves doubt: 2025-03-14 11:00:00 UTC":                       {fetch(-60, 404, ""), fetch(-30, 200, closed), fetch(0, 200, closed)},
		"but another within the 24h before the capture is unresolved":                {fetch(-60, 301, "", "Location: /gone"), fetch(0, 200, closed)},
		"is damaged (the status says nothing usable)":                                {fetch(0, 206, closed)},
		"The newest fetch met an outage, so the one before the outage stayed in for": {fetch(-60, 200, closed), fetch(0, 503, "")},
	} {
		out := run(t, report.Options{}, writeWARC(t, append(fetches, warctest.Response(site+"/x", at(1), 200, ""))...))
		wantText(t, ask(t, Request{Out: out, URL: site + "/x"}), phrase, "(slyrz/warc): confirmed")
	}
}

func TestHugeGroupIsShortenedRoundTheDecidingLine(t *testing.T) {
	body := "\ufeffUser-agent: *\r\n"
	for i := 2; i <= 2000; i++ {
		body += fmt.Sprintf("Disallow: /%d$\r", i)
	}
	file := writeFile(filepath.Join(t.TempDir(), "robots.txt"), []byte(body))
	out := run(t, report.Options{Robots: []string{site + "=" + file}}, writeWARC(t, smallCrawl()...))
	wantText(t, ask(t, Request{Out: out, URL: site + "/1000"}), "(shortened to 16 of 2,000): 1 | User-agent: * 2 |",
		"5 | Disallow: /5$ | ... 989 lines left out 995 |", "> 1000 | Disallow: /1000$", "1005 | Disallow: /1005$ | ... 995 lines left out",
		"in force at all times", "confirmed: same body digest")
}

func TestStatementsInForce(t *testing.T) {
	const tdm = site + "/.well-known/tdmrep.json"
	out := run(t, report.Options{Agent: []string{"GPTBot"}, Signals: true}, writeWARC(t,
		warctest.Response(rules, at(0), 200, "License: http://a.example/l.xml\nUser-agent: *\nContent-Usage: /p train-ai=y\nContent-Usage: /q train-ai=n\n"),
		warctest.Response(tdm, at(0), 200, `[{"location":"/p","tdm-reservation":1},{"location":"/q","tdm-reservation":0}]`),
		warctest.Response(site+"/p", at(1), 200, "", "X-Robots-Tag: noindex", "X-Robots-Tag: otherbot: noai"),
		warctest.Response(tdm, at(2), 404, ""),
		warctest.Response(site+"/p", at(3), 200, "")))
	var got []string
	for _, c := range ask(t, Request{Out: out, URL: site + "/p"}).Captures {
		line := string(c.AITraining)
		for _, s := range c.Statements {
			line += fmt.Sprintf(" %s=%s", s.Key, s.Value)
		}
		got = append(got, line)
	}
	want := []string{"reserved noindex= tdm-reservation=1 train-ai=y license=http://a.example/l.xml", "granted train-ai=y license=http://a.example/l.xml"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
	wantText(t, ask(t, Request{Out: out, URL: site + "/q"}), "AI training: reserved", "content-usage: train-ai=n, in "+rules)
}

func TestArchivedTextCannotDriveATerminal(t *testing.T) {
	const hostile = "\x1b[2J\u202e\xff"
	out := run(t, report.Options{}, writeWARC(t,
		warctest.Response(rules, at(0), 200, "User-agent: *\nDisallow: /x"+hostile+" #"+hostile+"\n"),
		warctest.Record("response", site+"/x"+hostile, at(1), warctest.HTTP(200, ""), "WARC-Payload-Digest: "+hostile)))
	text := textOf(ask(t, Request{Out: out, URL: site + "/x" + hostile}))
	if strings.ContainsAny(text, "\x1b\u202e\ufffd") || !strings.Contains(text, "> 2 | Disallow: /x%1B[2J%E2%80%AE%FF") || strings.Contains(text, "CONTRA") {
		t.Errorf("%q", text)
	}
}

func TestEveryReasonAndFaultHasWords(t *testing.T) {
	for _, name := range []string{"verdict.go", "fetch.go"} {
		ast.Inspect(must(parser.ParseFile(token.NewFileSet(), filepath.Join(sharedtest.Root(), "analyze", name), nil, 0)), func(n ast.Node) bool {
			if spec, ok := n.(*ast.ValueSpec); ok && len(spec.Values) == 1 {
				if literal, ok := spec.Values[0].(*ast.BasicLit); ok {
					kind, code := fmt.Sprint(spec.Type), strings.Trim(literal.Value, `"`)
					if kind == "Reason" && reasonWords[analyze.Reason(code)] == "" || kind == "Fault" && faultWords[analyze.Fault(code)] == "" {
						t.Errorf("%s has no words", spec.Names[0])
					}
				}
			}
			return true
		})
	}
}

func TestManualNamesEveryKey(t *testing.T) {
	manual := string(must(os.ReadFile(filepath.Join(sharedtest.Root(), "docs", "evidence.md"))))
	var walk func(reflect.Type)
	walk = func(kind reflect.Type) {
		for kind.Kind() == reflect.Pointer || kind.Kind() == reflect.Slice {
			kind = kind.Elem()
		}
		if kind.Kind() != reflect.Struct || kind == reflect.TypeFor[Time]() {
			return
		}
		for field := range kind.Fields() {
			if key := field.Tag.Get("json"); key != "" && key != "-" && !strings.Contains(manual, "`"+key+"`") {
				t.Errorf("docs/evidence.md lacks the key %s", key)
			}
			walk(field.Type)
		}
	}
	walk(reflect.TypeFor[Explanation]())
}

func TestJSONHasNullsAndEmptyLists(t *testing.T) {
	var text bytes.Buffer
	must(0, ask(t, Request{Out: run(t, report.Options{}, writeWARC(t, smallCrawl()...)), URL: "http://b.example/"}).WriteJSON(&text))
	var e struct{ Captures []map[string]json.RawMessage }
	must(0, json.Unmarshal(text.Bytes(), &e))
	for key, want := range map[string]string{
		"fetch_time": "null", "fetch_status": "null", "rule": "null", "rule_line": "null", "robots": "null", "warc_record_offset": "null",
		"fetches": "[]", "records": "[]", "statements": "[]", "other_agents": "[]", "verdict": `"unknown"`, "confirmation": `"not_confirmed"`,
	} {
		if got := string(e.Captures[0][key]); got != want {
			t.Errorf("%s is %s, want %s", key, got, want)
		}
	}
}

func TestALogsBreachShowsItsOwnClient(t *testing.T) {
	line := func(ip string, second int, path string, status int, userAgent string) string {
		return fmt.Sprintf("%s - SECRET [14/Mar/2025:13:00:%02d +0100] \"GET %s HTTP/1.1\" %d 1 \"-\" \"%s\"\n", ip, second, path, status, userAgent)
	}
	text := line("192.0.2.7", 0, "/robots.txt", 503, "AlphaBot/1")
	for i := range 8 {
		text += line("192.0.2.8", 1+i, "/robots.txt", 200, "BetaBot/1") + line("192.0.2.7", 1+i, "/robots.txt", 200, "AlphaBot/1")
	}
	text += line("192.0.2.7", 20, "/x", 200, "AlphaBot/1") + line("192.0.2.9", 21, "/x/2", 200, "GPTBot/1")
	others := strings.Repeat("User-agent: GPTBot\n", 20)
	file := writeFile(filepath.Join(t.TempDir(), "robots.txt"), []byte(others+"User-agent: AlphaBot\n"+others+"Disallow: /x\n"))
	log := writeFile(filepath.Join(t.TempDir(), "access.log"), []byte(text))
	out := run(t, report.Options{Origin: site, Robots: []string{site + "@2025-01-01=" + file}}, log)

	e := ask(t, Request{Out: out, URL: site + "/x"})
	wantText(t, e, "The finding is breach", "21 | User-agent: AlphaBot", "from 192.0.2.7", "line 18, with these fields as written",
		"14/Mar/2025:13:00:20 +0100", "by AlphaBot in the log (9 in all)", "12:00:00 UTC status 503, from 192.0.2.7")
	if text := textOf(e); strings.Contains(text, "BetaBot") || strings.Contains(text, "SECRET") {
		t.Error(text)
	}

	must(0, os.Remove(log))
	e = ask(t, Request{Out: out, URL: site + "/x/2"})
	wantText(t, e, "DISALLOWED (rule), but unverified", "This accuses nobody", "--addresses", "no request for robots.txt by GPTBot")
	if e.Captures[0].LogLine != nil || strings.Contains(e.Captures[0].Explanation, "breach") {
		t.Error(textOf(e))
	}
}
