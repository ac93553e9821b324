package tablefile

import (
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/logfield"
	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
)

// readRequests returns a table's rows, without their times and places.
func readRequests(t *testing.T, text string, opts Options) (rows []Row) {
	t.Helper()
	r, err := NewReader(strings.NewReader(text), opts)
	for err == nil {
		var row *Row
		if row, err = r.Next(); err == nil {
			rows = append(rows, *row)
			last := &rows[len(rows)-1]
			last.Time, last.Precision, last.Offset, last.Length = time.Time{}, 0, 0, 0
		}
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	return rows
}

const caddyLog = `{"level":"info","ts":1714564801.5,"msg":"serving initial configuration"}
{"level":"info","ts":1714564802.5,"msg":"handled request","request":{"remote_ip":"10.0.0.1","client_ip":"192.0.2.7",` +
	`"method":"GET","host":"a.example","uri":"/x?q=1","headers":{"User-Agent":["Bot/1"],"Referer":["https://r/"]},` +
	`"tls":{"version":772,"server_name":"b.example"}},"status":200}
{"level":"info","ts":1714564803.5,"msg":"handled request","request":{"method":"GET","host":"a.example","uri":"/",` +
	`"headers":{}},"status":308,"resp_headers":{"Location":["https://a.example/"]}}
`

func TestRequestColumns(t *testing.T) {
	const a = "https://a.example/"
	for name, test := range map[string]struct {
		text     string
		defaults logfield.Defaults
		want     []Row
	}{
		"clients": {
			text: "url,User-Agent,method,referer,status,redirect_url\n" +
				a + ",Bot/1,get,https://r/,301 Moved,/to\n" + a + ",-,-,-,-9998,\n" + a + ",,,,,\n",
			want: []Row{
				{URL: a, HasClient: true, UserAgent: "Bot/1", Method: "GET", Referrer: "https://r/", Status: 301, Redirect: "/to"},
				{URL: a, HasClient: true, Status: -9998},
				{URL: a},
			},
		},
		"our own urls table": {
			text: "url,user_agent,client_kind,client_ip\n" +
				a + ",,unnamed,\n" + a + ",,,\n" + a + ",None,crawler,\n" + a + ",Mozilla/5.0,browser,::1\n",
			want: []Row{
				{URL: a, HasClient: true},
				{URL: a},
				{URL: a, HasClient: true, UserAgent: "None"},
				{URL: a, HasClient: true, UserAgent: "Mozilla/5.0", ClientIP: "::1", Peer: "::1", FromServer: true},
			},
		},
		"our own urls table with its inputs": {
			text: "url,user_agent,client_kind,input_kind,reason\n" +
				a + ",,,server_log,rule\n" + a + ",,,har,not_fetched\n",
			want: []Row{{URL: a, FromServer: true}, {URL: a, NotSent: true}},
		},
		"a corpus's method, status and path": {
			text: "source,method2,status,domain,path\n" + a + ",ocr,-1,a.example,/data/1.json\n",
			want: []Row{{URL: a}},
		},
		"a parent is not the URL": {
			text: `{"parent":{"url":"https://p/"},"redirected_from":"https://q/","page":"` + a + `"}`,
			want: []Row{{URL: a}},
		},
		"Caddy": {
			text: caddyLog,
			want: []Row{
				{FromServer: true, NoRequest: true, HasClient: true},
				{
					URL: a + "x?q=1", FromServer: true, HasClient: true, UserAgent: "Bot/1", Method: "GET",
					Referrer: "https://r/", ClientIP: "192.0.2.7", Peer: "10.0.0.1", ForwardedFor: "192.0.2.7",
					Status: 200,
				},
				{URL: "http://a.example/", FromServer: true, HasClient: true, Method: "GET", Status: 308, Redirect: a},
			},
		},
		"semicolons and a URL in the User-Agent": {
			text: "host,path,args,server_port,ua\na.example,/,q=1,80,Bot (a; http://b.example/; c)\n",
			want: []Row{{
				URL: "http://a.example/?q=1", FromServer: true, HasClient: true, UserAgent: "Bot (a; http://b.example/; c)",
			}},
		},
		"a request line and no host": {
			text:     `{"remote_addr":"::1","request":"HEAD /a HTTP/1.1","args":"rewritten"}`,
			defaults: logfield.Defaults{Origin: "https://a.example"},
			want:     []Row{{URL: a + "a", FromServer: true, Method: "HEAD", ClientIP: "::1", Peer: "::1"}},
		},
		"CloudFront": {
			text: `{"cs(Host)":"d1.example","x-host-header":"a.example","cs-uri-stem":"/a%2520b","cs-uri-query":"-",` +
				`"cs(User-Agent)":"Bot/1%20(x)"}`,
			want: []Row{{URL: a + "a%20b", FromServer: true, HasClient: true, UserAgent: "Bot/1 (x)"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := readRequests(t, test.text, Options{Requests: true, Defaults: test.defaults})
			if !reflect.DeepEqual(got, test.want) {
				t.Errorf("got  %+v\nwant %+v", got, test.want)
			}
		})
	}
}

func TestALogWithNoHostAsksForTheOrigin(t *testing.T) {
	wantError(t, pipe("path,referer,user_agent\n/a,https://r.example/,Bot\n"), Options{Requests: true}, "--origin")
}

func TestAReferrerAloneIsNoURL(t *testing.T) {
	wantError(t, pipe("id,referrer_url\n1,https://r.example/\n"), Options{}, "--url-column")
}

func TestOnlyTheColumnsAskedForAreChosen(t *testing.T) {
	r, err := NewReader(strings.NewReader(caddyLog), Options{})
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"host": "request.host", "path": "request.uri", "time": "ts"}
	if !maps.Equal(r.Columns(), want) {
		t.Errorf("got %v, want %v", r.Columns(), want)
	}
}

func TestAStatedPrecisionOutranksTheDigits(t *testing.T) {
	const row = "http://a.example/,2025-03-04T10:00:00.000000Z,"
	r, err := NewReader(pipe("url,fetch_time,time_precision_us\n"+row+"1000\n"+row+"\n"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []time.Duration{time.Millisecond, time.Second} {
		if got, err := r.Next(); err != nil || got.Precision != want {
			t.Errorf("got %+v, %v; want a precision of %v", got, err, want)
		}
	}
}

func TestTheManualListsEveryNameOfARequestsColumns(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(sharedtest.Root(), "docs", "inputs.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, names := range [][]string{userAgentNames, referrerNames, redirectNames, methodNames, clientIPNames,
		forwardedForNames, logStatusNames, pathNames, queryNames, hostNames, portNames, schemeNames, logTimeNames} {
		if cell := "| `" + strings.Join(names, "`, `") + "` |"; !strings.Contains(string(manual), cell) {
			t.Errorf("the manual lacks %s", cell)
		}
	}
}
