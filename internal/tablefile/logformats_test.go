package tablefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/logfield"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/logformat"
	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
)

var logOptions = Options{Requests: true, Defaults: logfield.Defaults{Origin: "https://origin.example"}}

// logged describes each request of a log, and each line that gives none.
func logged(t *testing.T, text string, opts Options) (lines []string) {
	t.Helper()
	r, err := NewReader(strings.NewReader(text), opts)
	for err == nil {
		var row *Row
		row, err = r.Next()
		switch {
		case errors.As(err, new(*problem.Fault)):
			lines, err = append(lines, "problem"), nil
		case err == nil && row.NoRequest:
			lines = append(lines, "no request")
		case err == nil:
			lines = append(lines, describeRequest(row))
		}
	}
	if !errors.Is(err, io.EOF) {
		t.Errorf("%s\ngives %v", text, err)
	}
	return lines
}

func describeRequest(row *Row) string {
	agent := "unknown"
	if row.HasClient {
		agent = "'" + row.UserAgent + "'"
	}
	text := fmt.Sprintln(row.Time.Add(-row.StartOffset).Format("15:04:05.999"), row.ForwardedFor, row.Peer, row.Method,
		row.URL, row.Status, agent)
	return strings.Join(strings.Fields(text), " ")
}

// sample fills a line in. Each sample is of the same request, as far as its format can tell it.
var sample = strings.NewReplacer("TIME", "01/May/2024:14:00:01 +0200", "ISO", "2024-05-01T12:00:01Z",
	"REQUEST", "GET /x?q=1 HTTP/1.1", "BOT", "Bot/1 (a; b)", "ClientIP", "ClientIP", "clientIP", "clientIP",
	"IP", "192.0.2.7").Replace

const (
	sampleRequest   = "12:00:01 192.0.2.7 GET https://a.example/x?q=1 200 'Bot/1 (a; b)'"
	sampleForwarded = "12:00:01 198.51.100.1 192.0.2.7 GET https://a.example/x?q=1 200 'Bot/1 (a; b)'"
)

var formatSamples = []struct{ format, line, want string }{
	{"combined", `a.example:443 IP - - [TIME] "REQUEST" 200 5 "-" "BOT" "198.51.100.1"`, sampleForwarded},
	{"combined", `a.example 198.51.100.1, IP - - [TIME] "REQUEST" 200 5 "-" "BOT" "0.004"`, sampleForwarded},
	{"combined", `a.example IP - a [b] c [TIME] "REQUEST" 200 5 "-" "BOT"`, sampleRequest},
	{"combined", `IP a.example - [TIME] "REQUEST" 200 5 "BOT"`, sampleRequest},
	{"combined", `a.example IP ann [TIME] "REQUEST" 200 5 - "BOT" "-"`, sampleRequest},
	{"w3c", "#Fields: date time c-ip cs-method cs-uri cs-uri-query sc-status cs(User-Agent) time-taken X-Forwarded-For\n" +
		`2024-05-01 12:00:03 IP GET a.example/x q=1 200 "BOT" 2000 198.51.100.1`, sampleForwarded},
	{"w3c", "#Fields: date time c-ip cs-method x-host-header cs-uri-stem sc-status cs(User-Agent) time-taken\n" +
		`2024-05-01 12:00:03 IP GET a.example /x?q=1 200 Bot/1%20(a;%20b) 2.000`, sampleRequest},
	{"heritrix", `ISO 200 5 https://a.example/ - - text/html #001 - - - -`, "12:00:01 https://a.example/ 200 unknown"},
	{"aws-elb", `h2 2024-05-01T12:00:09Z app/a/1 IP:4711 10.0.0.1:80 0.1 -1 0.0 200 - 1 2 ` +
		`"GET https://a.example/x?q=1 HTTP/2.0" "BOT" - - arn:aws:a "Root=1" "-" "-" 0 ISO "forward" "-" "-"`,
		sampleRequest},
	{"aws-elb", `ISO classic 2001:db8::1:4711 - 0.1 0.1 0.1 200 200 0 2 "GET http://a.example:80/ HTTP/1.1" "BOT" - -`,
		"12:00:01 2001:db8::1 GET http://a.example:80/ 200 'Bot/1 (a; b)'"},
	{"nginx-proxy-manager", `[TIME] - 502, 404 200 - GET https a.example "/x?q=1" [Client IP] [Length 5] [Gzip -] ` +
		`[Sent-to app] "BOT" "-"`, sampleRequest},
	{"nginx-proxy-manager", `[TIME] - - 200 - GET https a.example "/x?q=1" [Client IP] [Length 5] [Gzip -] ` +
		`[Sent-to app] "BOT" "-"`, sampleRequest},
	{"nginx-proxy-manager", `[TIME] 200 - GET https a.example "/x?q=1" [Client IP] [Length 5] [Gzip 1.5] "BOT" "-"`,
		sampleRequest},
	{"caddy", `{"level":"info","ts":1714564803,"logger":"http.log.access","msg":"handled request","request":{` +
		`"remote_ip":"IP","method":"GET","host":"a.example","uri":"/x?q=1","headers":{"User-Agent":["BOT"],` +
		`"X-Forwarded-For":["198.51.100.1"]}},"duration":2.0,"status":200}`, sampleForwarded},
	{"caddy", "2024/05/01 12:00:01.000\t\x1b[34mINFO\x1b[0m\thttp.log.access\thandled request\t" + `{"request": {` +
		`"remote_addr": "IP:4711", "method": "GET", "host": "a.example", "uri": "/x?q=1", ` +
		`"headers": {"User-Agent": ["BOT"]}}, "status": 200}`, sampleRequest},
	{"cloudflare", `{"ClientIP":"IP","ClientRequestHost":"a.example","ClientRequestMethod":"GET",` +
		`"ClientRequestURI":"/x?q=1","ClientRequestUserAgent":"BOT","EdgeResponseStatus":200,"EdgeStartTimestamp":"ISO"}`,
		sampleRequest},
	{"traefik", `{"ClientAddr":"IP:4711","ClientHost":"198.51.100.1","DownstreamStatus":200,"OriginStatus":0,` +
		`"RequestAddr":"a.example","RequestMethod":"GET","RequestPath":"/x?q=1","RequestScheme":"https","Duration":5,` +
		`"ServiceURL":"http://10.0.0.1:80","StartUTC":"ISO","level":"info","msg":"","request_User-Agent":"BOT",` +
		`"time":"2024-05-01T12:00:09Z"}`, sampleForwarded},
	{"google-cloud", `{"httpRequest":{"remoteIp":"IP","requestMethod":"GET","requestUrl":"https://a.example/x?q=1",` +
		`"serverIp":"10.0.0.1","status":200,"userAgent":"BOT"},"severity":"INFO","timestamp":"ISO"}`, sampleRequest},
	{"azure-gateway", `{"timeStamp":"ISO","properties":{"clientIP":"IP","httpMethod":"GET","requestUri":"/y",` +
		`"originalRequestUriWithArgs":"/x?q=1","requestQuery":"r=2","userAgent":"BOT","httpStatus":200,` +
		`"host":"10.0.0.4","originalHost":"a.example"}}`, sampleRequest},
	{"ecs", `{"@timestamp":"ISO","source":{"ip":"198.51.100.1"},"url":{"full":"https://a.example/x?q=1"},` +
		`"nginx":{"access":{"remote_ip_list":["198.51.100.1","IP"]}},"user_agent":{"original":"BOT"},` +
		`"http":{"request":{"method":"GET"},"response":{"status_code":200}}}`, sampleForwarded},
	{"azure-front-door", `{"time":"2024-05-01T12:00:03Z","properties":{"httpMethod":"GET","userAgent":"BOT",` +
		`"requestUri":"https://a.example/x?q=1","clientIp":"198.51.100.1","socketIp":"IP","timeTaken":"2.0",` +
		`"httpStatusCode":"200","originUrl":"https://b.example/y","hostName":"a.example"}}`, sampleForwarded},
	{"vercel", `{"source":"lambda","host":"a.vercel.app","path":"/api/[id]","timestamp":1714564809000,"proxy":{` +
		`"timestamp":1714564801000,"method":"GET","host":"a.example","path":"/x?q=1","userAgent":["BOT"],` +
		`"statusCode":200,"clientIp":"IP","scheme":"https"}}`, sampleRequest},
	{"aws-waf", `{"timestamp":1714564801000,"httpRequest":{"clientIp":"IP","uri":"/x","args":"q=1","httpMethod":"GET",` +
		`"headers":[{"name":"host","value":"a.example"},{"name":"User-Agent","value":"BOT"}]}}`,
		"12:00:01 192.0.2.7 GET https://a.example/x?q=1 0 'Bot/1 (a; b)'"},
	{"ecs", `{"@timestamp":"ISO","source":{"ip":"IP"},"host":{"hostname":"web1","ip":"10.0.0.1"},` +
		`"http":{"request":{"method":"GET"},"response":{"status_code":200}},"user_agent":{"original":"BOT"},` +
		`"url":{"domain":"a.example","original":"/x?q=1","query":"q=1"},"log":{"file":{"path":"/a.log"}}}`, sampleRequest},
	{"", `{"time":"2024-05-01T12:00:03Z","remote_addr":"IP","host":"a.example","request":"REQUEST","status":200,` +
		`"agent":"Bot/1 \x28a; b)","http_x_forwarded_for":"198.51.100.1","request_time":2}`, sampleForwarded},
}

func inDocker(line string) string {
	text, _ := json.Marshal(line + "\n")
	return `{"log":` + string(text) + `,"stream":"stdout","time":"2030-01-01T00:00:00Z"}`
}

var envelopes = map[string]func(string) string{
	"none":       func(line string) string { return line },
	"RFC 3164":   func(line string) string { return "<190>May  1 12:00:09 web1 nginx: " + line },
	"rsyslog":    func(line string) string { return "2024-05-01T12:00:09.1+00:00 web1 nginx[7]: " + line },
	"RFC 5424":   func(line string) string { return `<190>1 2024-05-01T12:00:09Z web1 nginx 7 - [a b="\]"] ` + line },
	"Kubernetes": func(line string) string { return "2024-05-01T12:00:09.1Z stdout F " + line },
	"Compose":    func(line string) string { return "web-1  | " + line },
	"Docker":     inDocker,
}

func TestEveryFormatInEveryEnvelope(t *testing.T) {
	untested := logformat.Names()
	for _, test := range formatSamples {
		untested = slices.DeleteFunc(untested, func(name string) bool { return name == test.format })
		for envelope, wrap := range envelopes {
			var text string
			for line := range strings.SplitSeq(sample(test.line), "\n") {
				text += wrap(line) + "\n"
			}
			for _, given := range []string{"", test.format} {
				opts := logOptions
				opts.LogFormat = given
				if got := logged(t, text, opts); !slices.Equal(got, []string{test.want}) {
					t.Errorf("%s in %s, given %q:\ngot  %q\nwant %q", test.format, envelope, given, got, test.want)
				}
			}
		}
	}
	if len(untested) > 0 {
		t.Errorf("there is no sample of %v", untested)
	}
}

func TestTheManualNamesEveryFormat(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(sharedtest.Root(), "docs", "inputs.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range logformat.Names() {
		if !strings.Contains(string(manual), "`"+name+"`") {
			t.Errorf("the manual lacks %s", name)
		}
	}
}

func TestAServersOwnFormat(t *testing.T) {
	for _, test := range []struct{ format, line, want string }{
		{`$time_iso8601|$host|$request_method|$request_uri|$status|$remote_addr|$http_user_agent`,
			`ISO|a.example|GET|/x?q=1|200|IP|BOT`, sampleRequest},
		{`$remote_addr $time_local $request_method $scheme://$host$uri$is_args$args $status "$http_user_agent"`,
			`IP TIME GET https://a.example/x?q=1 200 "BOT" and more`, sampleRequest},
		{"log_format main '$msec\\t$request_time\\t$http_host\\t$server_name\\t${request}\\t$uri\\t$args\\t'\n" +
			`  '$status\t$http_x_forwarded_for\t$remote_addr\t$a$b\t$http_user_agent';`,
			"1714564803.000\t2.000\ta.example\t_\tREQUEST\t/index.php\tp=2\t200\t198.51.100.1\tIP\tab\tBOT",
			sampleForwarded},
		{`{"t":"$time_iso8601","c":"$http_x_forwarded_for","h":"$host","r":"$request","s":$status,"a":"$http_user_agent"}`,
			`{"t":"ISO","c":"198.51.100.1, IP","h":"a.example","r":"REQUEST","s":200,"a":"Bot/1 \u0028a; b)"}`,
			sampleForwarded},
		{`LogFormat "%v:%p %h %l %u %t \"%r\" %>s %O %D \"%{Referer}i\" \"%{User-Agent}i\"" vhost`,
			`a.example:443 IP - - [TIME] "REQUEST" 200 5 2000000 "-" "BOT"`, sampleRequest},
		{`[%{%d/%b/%Y:%H:%M:%S}t.%{msec_frac}t %{%z}t] %a %m %{Host}i%U%q %s 100%% %{User-agent}i`,
			`[01/May/2024:14:00:01.000 +0200] IP GET a.example/x?q=1 200 100% BOT`, sampleRequest},
		{`%{X-Forwarded-For}i %l %u %t "%r" %>s %b %{Host}i "%{User-Agent}i"`,
			`198.51.100.1, IP - - [TIME] "REQUEST" 200 5 a.example "BOT"`, sampleForwarded},
		{`$request_uri $status`, `/x 200`, "00:00:00 https://origin.example/x 200 unknown"},
	} {
		opts := logOptions
		opts.LogFormat = test.format
		got := logged(t, sample(test.line)+"\nsomething else\n", opts)
		if want := []string{test.want, "problem"}; !slices.Equal(got, want) {
			t.Errorf("%s:\ngot  %q\nwant %q", test.format, got, want)
		}
	}
}

func TestAFormatThatCannotBeUsed(t *testing.T) {
	for format, want := range map[string]string{
		"squid":                        "none of combined, w3c",
		`$remote_addr $status`:         "no variable for the path",
		`$request $status$remote_addr`: "nothing stands between $status and $remote_addr",
	} {
		wantError(t, pipe("a\n"), Options{LogFormat: format}, "--log-format", want)
	}
	wantError(t, pipe(sample("ISO|IP|/x|200|https://referrer.example/|BOT\n")), logOptions, "--log-format")
}

func TestALineIsNoRequestOnlyIfItShowsThat(t *testing.T) {
	const (
		combined = `IP - - [TIME] "REQUEST" 200 5 "-" "BOT"`
		table    = `{"time":"ISO","remote_addr":"IP","uri":"/","method":"GET","status":200,"level":"","msg":""}`
		edge     = `{"ClientIP":"IP","ClientRequestURI":"/","ClientRequestSource":"eyeball"}`
		caddy    = `{"logger":"http.log.access","request":{"uri":"/","method":"GET"}}`
		vercel   = `{"source":"edge","requestId":"1","proxy":{"path":"/","method":"GET","statusCode":200}}`
		nginx    = `2024/05/01 12:00:01 [error] 7#7: *1 open() "/x" failed, request: "GET /x HTTP/1.1"`
	)
	for _, test := range []struct{ first, line, want string }{
		{combined, `IP - - [TIME] "" 400 0 "-" "-"`, "no request"},
		{combined, `IP - - [TIME] "CONNECT a.example:443 HTTP/1.1" 405 0 "-" "-"`, "no request"},
		{combined, `IP - - [TIME] "PRI * HTTP/2.0" 404 0 "-" "-"`, "no request"},
		{combined, `[Wed May 01 12:00:01.123456 2024] [core:error] [pid 7] AH00126: Invalid URI`, "no request"},
		{combined, `May  1 12:00:01 web1 newsyslog[7]: logfile turned over`, "no request"},
		{combined, nginx, "no request"},
		{combined, nginx + combined, "problem"},
		{combined, `IP - - [TIME] "GET a.example/x HTTP/1.1" 200 5 "-" "BOT"`, "problem"},
		{combined, `IP - - [TIME] "REQUEST" 200 5 "-" "BOT" "198.51`, "problem"},
		{combined, `IP - - [TIME] "GET x?a * b HTTP/1.1" 200 5 "-" "BOT"`, "problem"},
		{combined, `GET /x took 5 ms`, "problem"},
		{table, nginx, "no request"},
		{table, `{"level":"info","msg":"started"}`, "no request"},
		{table, `{"level":"info","remote_addr":"IP","target":"/x","status":200}`, "00:00:00 192.0.2.7 200 unknown"},
		{combined, `IP - - [TIME] "été" 200 5 "-" "BOT"`, "problem"},
		{table, `{"uri":"","status":400}`, "no request"},
		{table, `{"target":"/x","status":200}`, "00:00:00 200 unknown"}, // a row with a bad URL
		{edge, strings.Replace(edge, "eyeball", "edgeWorkerFetch", 1), "no request"},
		{caddy, strings.Replace(caddy, "access", "error", 1), "no request"},
		{vercel, vercel, "no request"},
		{vercel, `{"source":"build","message":"done"}`, "no request"},
	} {
		got := logged(t, sample(test.first+"\n"+test.line+"\n"), logOptions)
		if len(got) != 2 || got[0] == "no request" || got[1] != test.want {
			t.Errorf("%s: got %q, want a request and %q", test.line, got, test.want)
		}
	}
}

func TestAFieldInDoubtIsNoUserAgent(t *testing.T) {
	for _, end := range []string{`"https://a.example/1"`, `"-"`, `"198.51.100.1"`, `"a.example"`, `"text/html"`,
		`"HTTP/1.1"`, `"-" "a.example" "Mozilla/5.0 (X11) Firefox/128.0"`, `"-" "TLSv1.3" "-" "okhttp/4.9"`} {
		got := logged(t, sample(`IP - - [TIME] "REQUEST" 200 5 `+end), logOptions)
		if len(got) != 1 || !strings.HasSuffix(got[0], " unknown") {
			t.Errorf("%s: got %q", end, got)
		}
	}
}

func TestATableWithAClientsAddressIsAServersLog(t *testing.T) {
	for address, want := range map[string]bool{"client_ip": true, "remote_addr": true, "ip": false, "note": false,
		"Source IP": true, "X-Real-IP": true, "ip_address": false} {
		rows := readRequests(t, "url,user_agent,"+address+"\nhttps://a.example/,Bot,192.0.2.7\n", Options{Requests: true})
		if rows[0].FromServer != want {
			t.Errorf("%s: got %+v", address, rows[0])
		}
	}
}

func TestTheReferrersOfAnUnknownLogAreNotItsURLs(t *testing.T) {
	for _, text := range []string{
		`{"who":"IP","what":"REQUEST","from":"https://a.example/reset?key=1"}`,
		"what,from,ua\n/x,https://a.example/reset?key=1,Bot",
	} {
		wantError(t, pipe(sample(text+"\n")), logOptions, "--column path=NAME")
	}
}

func TestColumnsNamedByRole(t *testing.T) {
	opts := Options{Requests: true, TimeColumn: "t", Columns: map[string]string{
		"host": "h", "path": "p", "query": "q", "status": "s", "method": "m", "user_agent": "Who", "client_ip": "c",
		"forwarded_for": "f", "referrer": "r", "robots.site": "meant for another table",
	}}
	text := sample("t,h,p,q,s,m,who,c,f,r,user_agent,host\n" +
		"ISO,a.example,/x,q=1,200,get,BOT,IP,198.51.100.1,https://r/,A,b\n")
	if got := logged(t, text, opts); !slices.Equal(got, []string{sampleForwarded}) {
		t.Errorf("got %q", got)
	}
	opts.Columns["status"] = "code"
	wantError(t, pipe(text), opts, "--column status", `"code"`)
}

func TestANamedKeyIsLookedForInEveryRow(t *testing.T) {
	for _, rows := range [][2]string{
		{`{"meta":{"book":1}}`, `{"meta":{"url":"$A"}}`},
		{`{"meta":"{\"book\":1}"}`, `{"meta":"{\"url\":\"$A\"}"}`},
	} {
		text := strings.Repeat(rows[0]+"\n", sampleRows) + fill(rows[1])
		got, err := read(strings.NewReader(text), Options{URLColumn: "meta.url"})
		if err != nil || len(got) != sampleRows+1 || got[sampleRows] != fill("$A") {
			t.Errorf("%s: got %d rows, %v", rows[1], len(got), err)
		}
		wantError(t, strings.NewReader(text), Options{URLColumn: "meta.link"}, `"meta.link" in any row`, `"meta.book"`)
	}
}

func TestFieldsAsWritten(t *testing.T) {
	opts := logOptions
	opts.AsWritten = true
	r, err := NewReader(pipe(sample("\n"+`IP - secret [TIME] "GET /\x22 HTTP/1.1" 200 5 "-" "BOT" "session=1"`)), opts)
	if err == nil {
		_, err = r.Next()
	}
	if err != nil {
		t.Fatal(err)
	}
	want := sample(`[{path GET /\x22 HTTP/1.1} {time TIME} {status 200} {user_agent BOT} {referrer -} {client_ip IP}]`)
	if line, got := r.Written(); line != 2 || fmt.Sprint(got) != want {
		t.Errorf("got line %d with %v", line, got)
	}
}

func TestOtherHeadersAreNotAmongTheFieldsAsWritten(t *testing.T) {
	opts := logOptions
	opts.AsWritten = true
	r, err := NewReader(pipe(`{"httpRequest":{"uri":"/x","httpMethod":"GET","headers":[{"name":"Cookie","value":"a"},`+
		`{"name":"User-Agent","value":"Bot"}]}}`), opts)
	if err == nil {
		_, err = r.Next()
	}
	if err != nil {
		t.Fatal(err)
	}
	if _, got := r.Written(); fmt.Sprint(got) != "[{path /x} {user_agent Bot} {method GET}]" {
		t.Errorf("got %v", got)
	}
}

// FuzzLogFormat checks that no format and line make the reader panic.
func FuzzLogFormat(f *testing.F) {
	f.Add(`$time_local $host$request_uri "$a"$b$c`, sample(`TIME a.example/x "b"c`))
	f.Add(`%h %{%F %T}t "%r"`, sample(`IP 2024-05-01 12:00:01 "REQUEST"`))
	f.Fuzz(func(t *testing.T, format, line string) {
		if r, err := NewReader(pipe(line), Options{Requests: true, LogFormat: format}); err == nil {
			if rows, _ := drain(r); len(rows) > 2*len(line) {
				t.Errorf("got %d rows", len(rows))
			}
		}
	})
}

func TestRowsShareTheirAllocations(t *testing.T) {
	const rows = 20_000
	for name, line := range map[string]string{
		"combined": `IP - - [TIME] "REQUEST" 200 5 "https://a.example/" "BOT"`,
		"JSON":     `{"time":"ISO","remote_addr":"IP","request":"REQUEST","status":200,"user_agent":"BOT"}`,
		"CSV":      `https://a.example/,ISO,"BOT"`,
	} {
		r, err := NewReader(pipe(strings.Repeat(sample(line)+"\n", 2*rows)), logOptions)
		allocations := testing.AllocsPerRun(1, func() {
			for i := 0; i < rows && err == nil; i++ {
				_, err = r.Next()
			}
		})
		if err != nil || allocations > rows/10 {
			t.Errorf("%s: %v allocations for %d rows, and %v", name, allocations, rows, err)
		}
	}
}

// A growingText is the start of a log that is in use.
type growingText struct {
	*strings.Reader
	hasGrown bool
}

func (g growingText) HasGrown() bool { return g.hasGrown }

func TestALineThatWasBeingWrittenIsLeftOut(t *testing.T) {
	for _, line := range []string{`IP - - [TIME] "REQUEST" 200 5 "-" "BOT"`, `{"remote_addr":"IP","request":"REQUEST"}`} {
		text := sample(line + "\n" + line[:len(line)-3])
		for _, hasGrown := range []bool{true, false} {
			got, err := read(growingText{strings.NewReader(text), hasGrown}, logOptions)
			if err != nil || (len(got) == 1) != hasGrown {
				t.Errorf("%s, grown %v: got %q, %v", line, hasGrown, got, err)
			}
		}
	}
}
