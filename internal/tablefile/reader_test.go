package tablefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/robotsaudit/robotsaudit/internal/problem"
)

// describe writes a row as its URL, then whatever else it has.
func describe(row *Row) string {
	line := row.URL
	if !row.Time.IsZero() {
		line += " " + row.Time.Format(time.RFC3339Nano)
	}
	if row.BadTime {
		line += " bad time"
	}
	if row.Status != 0 {
		line += fmt.Sprint(" ", row.Status)
	}
	if row.File != "" || row.Offset >= 0 {
		line += fmt.Sprintf(" %s@%d+%d", row.File, row.Offset, row.Length)
	}
	if row.Weight != 0 {
		line += fmt.Sprint(" weighs ", row.Weight)
	}
	return line
}

// drain describes each row and fault of a table.
func drain(r *Reader) (lines []string, err error) {
	for {
		row, err := r.Next()
		if fault, ok := errors.AsType[*problem.Fault](err); ok {
			place, _, _ := strings.Cut(fault.Detail, ":")
			lines = append(lines, fmt.Sprintf("%s lost=%v %s", fault.Code, fault.Lost, place))
		} else if err == nil {
			lines = append(lines, describe(row))
		} else if errors.Is(err, io.EOF) {
			return lines, nil
		} else {
			return lines, err
		}
	}
}

func read(in io.Reader, opts Options) ([]string, error) {
	r, err := NewReader(in, opts)
	if err != nil {
		return nil, err
	}
	return drain(r)
}

// pipe hides all but Read.
func pipe(data string) io.Reader { return iotest.HalfReader(strings.NewReader(data)) }

func wantRows(t *testing.T, in io.Reader, opts Options, want ...string) {
	t.Helper()
	if got, err := read(in, opts); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
}

func wantError(t *testing.T, in io.Reader, opts Options, parts ...string) {
	t.Helper()
	got, err := read(in, opts)
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %q, %v; want an error with %q", got, err, part)
		}
	}
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func zstdOf(text string) string {
	w, _ := zstd.NewWriter(nil)
	return string(w.EncodeAll([]byte(text), nil))
}

func utf16(text string, order unicode.Endianness, mark unicode.BOMPolicy) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
	return encoded
}

// fill puts two rows' URLs and times into a table.
var fill = strings.NewReplacer(
	"$A", "http://a.example/é", "$B", "https://b.example/?q=1",
	"$1", "2025-03-04T10:00:00Z", "$2", "2025-03-24T11:30:15Z",
).Replace

func TestTablesAsPeopleSaveThem(t *testing.T) {
	clean := fill("url,fetch_time\n$A,$1\n$B,$2\n")
	for name, table := range map[string]string{
		"clean":             clean,
		"gzip":              gzipped(clean),
		"gzip in members":   gzipped(clean[:20]) + gzipped(clean[20:]),
		"zstd":              zstdOf(clean),
		"byte order mark":   "\ufeff" + clean,
		"UTF-16":            utf16(clean, unicode.LittleEndian, unicode.UseBOM),
		"UTF-16 in gzip":    gzipped(utf16(clean, unicode.BigEndian, unicode.UseBOM)),
		"CRLF":              fill("url,fetch_time\r\n$A,$1\r\n$B,$2"),
		"CR":                fill("url,fetch_time\r$A,$1\r$B,$2\r"),
		"tabs":              fill("Fetch Time\tnote\t URL \n$1\t\"open\t$A\n$2\t5\" disk\t$B\n"),
		"semicolons":        fill("sep=;\nLink;Date;\n$A;$1;\n;;\n$B;$2;\n"),
		"bars":              fill("uri|timestamp\n$A|$1\n$B|$2\n"),
		"spaces":            fill("id  URL  Date\n1  $A  \"$1\"\n22 $B \"$2\"\n"),
		"spaces and quotes": fill("\"url\" \"fetch time\"\n\"$A\" \"$1\"\n\"$B\" \"$2\"\n"),
		"quotes and spaces": fill("\"url\", \"time\", \"text\"\n \"$A\" , $1, \"a,\"\"b\"\"\n" +
			"$B,c\"\n\"<$B>\", \"$2\", \"\"\n"),
		"Spark's quotes": fill("text,url,date\n\"say \\\"a\\\", b\",$A,$1\n\"\\\"\",$B,$2\n"),
		"titles": fill("Crawl report,,\nURL:,http://c.example/,\n,,\nid,url,date\n1,$A,$1\n\n  \n" +
			"2,$B,$2\n"),
		"two files joined":    fill("\ufeffurl,date\n$A,$1\n\ufeffurl,date\n$B,$2\n"),
		"code fence":          "```csv\n" + clean + "```\n",
		"no header":           fill("$A,$1\n$B,$2\n"),
		"unusual name":        fill("Export\n\n,page,date\n0,$A,$1\n1,$B,$2\n"),
		"street address":      fill("address,link,date\n1 High St,$A,$1\n2 Low Rd,$B,$2\n"),
		"street and site":     fill("address,site,date\n1 High St,$A,$1\n2 Low Rd,$B,$2\n"),
		"a value like a name": fill("page,kind,date\n$A,link,$1\n$B,url,$2\n"),
		"other URL columns":   fill("image_url,url,date\n$B,$A,$1\n$A,$B,$2\n"),
		"two kinds of time":   fill("url,date,fetch_time\n$A,2001-01-01,$1\n$B,2001-01-01,$2\n"),
		"time as a duration":  fill("url,time,timestamp\n$A,0.25,$1\n$B,1.5,$2\n"),
		"date and time apart": fill("url,date,time\n$A,04/03/2025,10:00:00\n$B,24/03/2025,11:30:15\n"),
		"month first":         fill("url,date\n$A,3/4/2025 10:00\n$B,3/24/2025 11:30:15\n"),
		"JSON Lines": fill(`{"text":"\"url\":\\","url":"$A","n":[{"url":1}],"date":"$1"}` + "\n\n// note\n" +
			`{ "date": 1742815815, "x": NaN, "url": "https:\/\/b.example\/?q=1" }`),
		"nested JSON": zstdOf(fill(`{"metadata":{"url":"http://a.example/\u00e9","date":"$1"}}` + "\n" +
			`{"metadata":{"url":"$B","date":"$2"}}`)),
		"top before nested": fill(`{"url":"$A","image":{"url":"$B","date":"$2"},"date":"$1"}` + "\n" +
			`{"url":"$B","date":"$2"}`),
		"the pages of a WACZ": fill(`{"format":"json-pages-1.0","id":"pages"}` + "\n" + `{"url":"$A","ts":"$1"}` +
			"\n" + `{"url":"$B","ts":"$2"}`),
		"JSON, an unusual key": fill(`{"source":"$A","date":"$1"}` + "\n" + `{"source":"$B","date":"$2"}`),
	} {
		t.Run(name, func(t *testing.T) {
			if format, err := Detect(pipe(table), Options{}); err != nil || format != Delimited && format != JSONLines {
				t.Errorf("Detect: got %v, %v", format, err)
			}
			wantRows(t, strings.NewReader(table), Options{}, fill("$A $1"), fill("$B $2"))
			wantRows(t, pipe(table), Options{}, fill("$A $1"), fill("$B $2"))
		})
	}
}

func TestRows(t *testing.T) {
	for name, test := range map[string]struct {
		table string
		opts  Options
		want  []string
	}{
		"list": {"My seeds\nexample.com/a\n# note\n\n $A \nhttp://c.example/?a=1,2\nnonsense\n\"$B\"",
			Options{URLColumn: "other"}, []string{"example.com/a", "$A", "http://c.example/?a=1,2", "nonsense", "$B"}},
		"commas": {"http://c.example/1,2\nhttp://c.example/3,4\n", Options{},
			[]string{"http://c.example/1,2", "http://c.example/3,4"}},
		"one column":  {"URL\nhttp://c.example/1,2\n\"$A\"\n", Options{}, []string{"http://c.example/1,2", "$A"}},
		"header only": {"link,date\n", Options{}, nil},
		"no URL":      {"url,date\n,$1\nnonsense,\n$A,soon\n", Options{}, []string{" $1", "nonsense", "$A bad time"}},
		"named": {"url,link,Seen At,date\n$A,$B,$1,$2\n", Options{URLColumn: "link", TimeColumn: "seen_at"},
			[]string{"$B $1"}},
		"numbered": {"url,url,date\n$A,$B,$1\n", Options{URLColumn: "2", TimeColumn: NoColumn}, []string{"$B"}},
		"date order": {"url,date\n$A,03/04/2025\n$B,24/03/2025\n", Options{DateOrder: "mdy"},
			[]string{"$A 2025-03-04T00:00:00Z", "$B bad time"}},
		"weights": {"url,tokens\n$A,1.5e3\n$B,\n", Options{WeightColumn: "tokens"},
			[]string{"$A weighs 1500", "$B"}},
		"places": {
			"url,fetch_status,warc_filename,warc_record_offset,warc_record_length\n$A,200.0,a.warc.gz,0,12\n$B,,,5,6\n",
			Options{}, []string{"$A 200 a.warc.gz@0+12", "$B"},
		},
		"malformed CSV": {
			"url,date,text\n$A,1,2,$1,x\n$A,$1,\"open\n$B,$2,\"two\nlines\"\n$A\n\"$B", Options{},
			[]string{"bad_row lost=true line 2", "", "bad_row lost=false line 3", "$A $1", "$B $2",
				"bad_row lost=false line 6", "$A", "bad_row lost=true line 7", ""},
		},
		"zeroed text": {
			strings.Repeat("# padding\n", 60) + "$A\n$A" + strings.Repeat("\x00", 512) + "end\n$B\n", Options{},
			[]string{"$A", "bad_row lost=true line 62", "", "$B"},
		},
		"malformed JSON": {
			`{"url":"$A"}` + "\n" + `{"url":"$B"} x` + "\n" + `{"url":null}` + "\n" + `{"url":"$B`, Options{},
			[]string{"$A", "bad_row lost=true line 2", "", "", "bad_row lost=true line 4", ""},
		},
		"CDX": {
			" CDX N b a m s k r M S V g\nk 20250304100000 dns:a.example text/dns - D - - 1 2 f\n" +
				"k 20250304100000 $A text/html 200 D - - 30 40 f\n" +
				"k 20250304100000 $A warc/request - D - - 1 2 f\n" +
				"k 20250324113015 http://c.example/a b warc/revisit - D - - - 50 f\nk 2025\n",
			Options{}, []string{"$A $1 200 f@40+30", "http://c.example/a b $2 f@50+-1", "bad_row lost=true line 6", ""},
		},
		"Wayback CDX": {"example,a)/ 20250304100000 $A text/html 301 D 30\n", Options{}, []string{"$A $1 301"}},
		"CDXJ": {
			"!meta 0 {\"format\":\"cdxj\"}\n" +
				`k 20250304100000 {"url": "$A", "status": "200", "length": "30", "offset": 40, "filename": "f"}` +
				"\n" +
				`k 20250304100000000 {"url": "urn:pageinfo:$A"}`,
			Options{}, []string{"$A $1 200 f@40+30"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			for i := range test.want {
				test.want[i] = fill(test.want[i])
			}
			wantRows(t, pipe(fill(test.table)), test.opts, test.want...)
		})
	}
}

func TestErrorsNameTheCauseAndTheFlag(t *testing.T) {
	for _, test := range []struct {
		table string
		opts  Options
		want  []string
	}{
		{"url,link\n$A,$B\n", Options{}, []string{`"url", "link"`, "--url-column"}},
		{"from,to\n$A,$B\n", Options{}, []string{`"from", "to"`, "--url-column"}},
		{"id,title\n1,a\n", Options{}, []string{`"id", "title"`, "--url-column"}},
		{"id,title\n", Options{}, []string{`"id", "title"`, "--url-column"}},
		{`{"id":1,"text":"a"}`, Options{}, []string{`"id", "text"`, "--url-column"}},
		{"url,n\n$A,1\n", Options{URLColumn: "page"}, []string{`no column "page"`, `"url", "n"`}},
		{"url,date,timestamp\n$A,$1,$2\n", Options{}, []string{`"date", "timestamp"`, "--time-column"}},
		{"url,date\n$A,03/03/2025\n$A,03/04/2025\n", Options{}, []string{"line 3", `"03/04/2025"`, "--date-order dmy"}},
		{"url,date\n$A,13/04/2025\n$A,03/04/2025\n$A,04/13/2025\n", Options{}, []string{"both kinds", "--date-order"}},
		{"url\n$A\n", Options{DateOrder: "ymd"}, []string{"--date-order", "dmy or mdy"}},
		{"url,n\n$A,many\n", Options{WeightColumn: "n"}, []string{"--weight-column", `"many"`}},
		{"[\n{\"url\":\"$A\"}\n]\n", Options{}, []string{"JSON Lines"}},
		{gzipped("url\n$A\n")[:12], Options{}, []string{"cut short"}},
	} {
		wantError(t, strings.NewReader(fill(test.table)), test.opts, test.want...)
		wantError(t, pipe(fill(test.table)), test.opts, test.want...)
	}
}

func TestWhatIsNoTable(t *testing.T) {
	for name, text := range map[string]string{
		"empty":      "",
		"robots.txt": "User-agent: *\nDisallow: /a\nSitemap: $A\n",
		"checksums":  "d41d8cd98f00b204e9800998ecf8427e  a.warc.gz\n0cc175b9c0f1b6a831c399e269772661  b.warc.gz\n",
		"README": "# A crawl\n\nIt was made in March, from\n$A\nand has one column:\n\nurl\n\n" +
			"| name | url |\n|---|---|\n| a | $A |\n\nThat is all.\n",
		"HTML": "<!doctype html>\n$A\n$B\n",
		"wget log": "--2025-03-04 10:00:00--  $A\nResolving a.example... 192.0.2.1\n" +
			"HTTP request sent, awaiting response... 200 OK\n",
		"Python log":          "2025-03-04 10:00:00,123 INFO got $A\n2025-03-04 10:00:01,456 INFO got $B\n",
		"JSON log":            `{"timestamp":"$1","logLevel":"info","message":"Page","details":{"url":"$A"}}` + "\n",
		"JSON manifest":       "{\n  \"url\": \"$A\"\n}\n",
		"on one line":         `{"profile":"data-package","mainPageUrl":"$A"}`,
		"of archives":         `{"file":"a.warc.gz","source":"$A"}` + "\n" + `{"file":"b.warc.gz","source":"$B"}`,
		"streets":             "name,address\nAda,1 High St\n",
		"paths":               gzipped("crawl-data/a.warc.gz\ncrawl-data/b.warc.gz\n"),
		"UTF-16 with no mark": utf16(fill("url\n$A\n"), unicode.LittleEndian, unicode.IgnoreBOM),
		"binary":              "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\nurl\n$A\n",
		"zeros":               strings.Repeat("\x00", 1000),
		"ones":                strings.Repeat("\xff", 1000),
	} {
		_, detectErr := Detect(pipe(fill(text)), Options{})
		if _, err := NewReader(pipe(fill(text)), Options{}); !errors.Is(err, ErrNotTable) ||
			!errors.Is(detectErr, ErrNotTable) {
			t.Errorf("%s: got %v and %v, want ErrNotTable", name, detectErr, err)
		}
	}
}
