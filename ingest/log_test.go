package ingest

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/text/encoding/unicode"
)

// readLog describes each capture and fault of a log.
func readLog(r *Reader) (lines []string, err error) {
	for {
		c, err := r.Next()
		damage, isDamage := errors.AsType[*Damage](err)
		switch {
		case isDamage:
			place, _, _ := strings.Cut(damage.Detail, ":")
			lines = append(lines, damage.Code+" "+place)
		case errors.Is(err, io.EOF):
			return lines, nil
		case err != nil:
			return lines, err
		default:
			lines = append(lines, describeLogged(c))
		}
	}
}

func describeLogged(c *Capture) string {
	when, agent := c.Time.Format("15:04:05.999"), "unknown"
	if c.BadTime {
		when = "bad time"
	}
	if c.HasRequest {
		agent = fmt.Sprintf("%q", c.UserAgent)
	}
	fields := fmt.Sprint(when, " ", c.ClientIP, " ", c.Method, " ", c.URL, " ", c.Status, " ", c.Referrer)
	return strings.Join(strings.Fields(fields), " ") + " " + agent
}

const logTime = "[01/May/2024:14:00:01 +0200]"

var siteOptions = Options{Origin: "https://a.example"}

// logCases hold whole logs, in which @ stands for logTime.
var logCases = map[string]struct {
	text      string
	kind      LogKind
	want      []string
	noRequest int64
}{
	"access": {
		text: `192.0.2.7 - - @ "GET /x?q=1 HTTP/1.1" 200 12 "https://r.example/" "Bot/1"
2001:db8::1 - ann lee @ "head /common HTTP/1.0" 304 -
b.example:80 192.0.2.7 - - @ "GET / HTTP/2.0" 200 1 "-" "-" "10.0.0.1" rt=0.1
b.example:8443 ::1 - - @ "GET /a b" 400 1 "" "Bot"
192.0.2.7, 10.0.0.1 - - @ "GET http://c.example/p HTTP/1.1" 200 1 35 "-" "a \"b\" \x22c\x22 \\"

192.0.2.7 - - [01/Mai/2024:14:00:01 +0200] "GET /caf\xC3\xa9 HTTP/1.1" 499 0 "-" "Bot"
192.0.2.7 - - @ "-" 408 0 "-" "-"
192.0.2.7 - - @ "\x16\x03\x01\x02\x00 /" 400 157 "-" "-"
::1 - - @ "OPTIONS * HTTP/1.0" 200 126 "-" "Apache"
2024/05/01 14:00:01 [error] 7#7: open() failed
192.0.2.7 - - @ "GET /cut HT192.0.2.8 - - @ "GET /next HTTP/1.1" 200 1 "-" "Bot"
192.0.2.7 - - @ "GET /cut HTTP/1.1" 200 1 "-" "Mozil`,
		kind: ServerLog,
		want: []string{
			`12:00:01 192.0.2.7 GET https://a.example/x?q=1 200 https://r.example/ "Bot/1"`,
			`12:00:01 2001:db8::1 HEAD https://a.example/common 304 unknown`,
			`12:00:01 192.0.2.7 GET http://b.example/ 200 ""`,
			`12:00:01 ::1 GET https://b.example:8443/a b 400 "Bot"`,
			`12:00:01 192.0.2.7 GET http://c.example/p 200 "a \"b\" \"c\" \\"`,
			`bad time 192.0.2.7 GET https://a.example/café 499 "Bot"`,
			"bad_row line 12", "bad_row line 13",
		},
		noRequest: 4,
	},
	"IIS": {
		text: `#Software: Microsoft Internet Information Services 10.0
#Fields: date time cs-method cs-uri-stem cs-uri-query s-port c-ip cs(User-Agent) cs(Referer) sc-status
2024-05-01 12:00:01 GET /x q=1 443 ::1 Mozilla/5.0+(compatible;+Bot/2.1;++http://b.example/) - 200
2024-05-01 12:00:01 GET /cut
#Date: 2024-05-01 12:00:02
#Fields: time cs-host s-port cs-uri-stem cs(User-Agent)
12:00:02.5 b.example 80 /y "A ""quoted"" one" extra
12:00:03 - 80 /z -
12:00:04 - 80 - -
`,
		kind: ServerLog,
		want: []string{
			`12:00:01 ::1 GET https://a.example/x?q=1 200 "Mozilla/5.0 (compatible; Bot/2.1; +http://b.example/)"`,
			"bad_row line 4",
			`12:00:02.5 http://b.example/y 0 "A \"quoted\" one"`,
			`12:00:03 https://a.example/z 0 ""`,
		},
		noRequest: 1,
	},
	"CloudFront": {
		text: "#Version: 1.0\n#Fields: date time cs(Host) cs-uri-stem sc-status cs(User-Agent) x-host-header cs-protocol\n" +
			"2024-05-01\t12:00:01\td1.example\t/%7Ea%2520b\t000\tBot/1%2520(+x)\tb.example\thttp\n",
		kind: ServerLog,
		want: []string{`12:00:01 http://b.example/~a%20b 0 "Bot/1 (+x)"`},
	},
	"Heritrix": {
		text: `2024-05-01T12:00:00.100Z     1    56 dns:a.example P https://a.example/ text/dns #001 20240501120000090+5 - - -
2024-05-01T12:00:09.100Z   200    12 https://a.example/ - - text/html #002 20240501120002090+7000 sha1:A - 3t
2024-05-01T12:00:10.100Z -9998     - https://a.example/x L https://a.example/ unknown #001 - - - -
2024-05-01T12:00:11.100Z   200    12 https://a.exam
`,
		kind: CrawlerLog,
		want: []string{
			"12:00:02.09 https://a.example/ 200 unknown",
			"12:00:10.1 https://a.example/x -9998 https://a.example/ unknown",
			"bad_row line 4",
		},
	},
}

func logText(name string) string { return strings.ReplaceAll(logCases[name].text, "@", logTime) }

func gzipText(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func TestLogsHoweverTheyAreSaved(t *testing.T) {
	for name, test := range logCases {
		text := logText(name)
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for how, in := range map[string]io.Reader{
			"plain":   strings.NewReader(text),
			"pipe":    iotest.HalfReader(strings.NewReader(text)),
			"gzip":    strings.NewReader(gzipText(text)),
			"Windows": strings.NewReader("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")),
			"UTF-16":  strings.NewReader(wide),
		} {
			r := NewReader(in, siteOptions)
			got, err := readLog(r)
			if err != nil || !slices.Equal(got, test.want) || r.Counts().NoRequest != test.noRequest {
				t.Errorf("%s, %s: got %v, %d lines with no request, and\n%s",
					name, how, err, r.Counts().NoRequest, strings.Join(got, "\n"))
			}
		}
		if kind, err := Detect(strings.NewReader(text)); kind != Log || err != nil {
			t.Errorf("%s: detected %v, %v", name, kind, err)
		}
		if c, err := NewReader(strings.NewReader(text), siteOptions).Next(); err != nil || c.Log != test.kind {
			t.Errorf("%s: got %+v, %v; want a log of kind %d", name, c, err, test.kind)
		}
	}
}

func TestALogCutAnywhereGivesTheSameLines(t *testing.T) {
	for name, test := range logCases {
		text := logText(name)
		size := int64(len(text))
		for cut := int64(1); cut < size; cut += 7 {
			var got []string
			var at int64
			for _, piece := range []Piece{{To: cut}, {From: cut, To: size}} {
				r := NewReader(strings.NewReader(text), Options{Origin: siteOptions.Origin, Piece: piece})
				lines, err := readLog(r)
				start, end := r.Span()
				if err != nil || start != at {
					t.Fatalf("%s, %+v: got %v and a start at %d, want %d", name, piece, err, start, at)
				}
				got, at = append(got, lines...), end
			}
			if !slices.Equal(got, test.want) || at != size {
				t.Fatalf("%s cut at %d: ended at %d of %d with\n%s", name, cut, at, size, strings.Join(got, "\n"))
			}
		}
	}
}

func TestALogWithNoHostNeedsAnOrigin(t *testing.T) {
	const line = "192.0.2.7 - - " + logTime + ` "GET / HTTP/1.1" 200 1` + "\n"
	if _, err := readLog(NewReader(strings.NewReader(line), Options{})); err == nil ||
		!strings.Contains(err.Error(), "--origin") {
		t.Errorf("got %v, want an error that names --origin", err)
	}
	// One such line among others is only a fault of that line.
	got, err := readLog(NewReader(strings.NewReader("b.example:81 "+line+"_:80 "+line), Options{Scheme: "http"}))
	want := []string{"12:00:01 192.0.2.7 GET http://b.example:81/ 200 unknown", "bad_row line 2"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestACutOrFailingLogIsNeverWhole(t *testing.T) {
	text := strings.Repeat(logText("Heritrix"), 400)
	compressed := gzipText(text)
	got, err := readLog(NewReader(strings.NewReader(compressed[:len(compressed)-9]), Options{}))
	if err != nil || !strings.HasPrefix(got[len(got)-1], "bad_table_data") {
		t.Errorf("got %v, and last %q; want bad_table_data", err, got[len(got)-1])
	}
	failing := io.MultiReader(strings.NewReader(text), iotest.ErrReader(io.ErrClosedPipe))
	if _, err := readLog(NewReader(failing, Options{})); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v, want the source's own error", err)
	}
}

func BenchmarkCombinedLog(b *testing.B) {
	const lines = 10_000
	var text strings.Builder
	for i := range lines {
		when := time.Unix(1714564800+int64(i/10), 0).UTC().Format("02/Jan/2006:15:04:05 -0700")
		fmt.Fprintf(&text, `192.0.2.%d - - [%s] "GET /articles/%d.html HTTP/1.1" 200 5120 "https://a.example/" `+
			`"Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.%d"`+"\n", i%250, when, i, i%5000)
	}
	b.ReportAllocs()
	for b.Loop() {
		r := NewReader(strings.NewReader(text.String()), siteOptions)
		for range lines {
			if _, err := r.Next(); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*lines), "ns/line")
}
