package ingest_test

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
)

func TestCaptureFields(t *testing.T) {
	const url, sha1 = "http://example.com/a", "sha1:3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ"
	ok := warctest.HTTP(200, "x")
	record := func(kind, block string, fields ...string) []byte {
		return warctest.Record(kind, url, noon, block, fields...)
	}
	longURL := url + strings.Repeat("x", 70<<10)
	cases := map[string]struct {
		record []byte
		want   ingest.Capture // Response, url and noon go without saying
	}{
		"links": {
			record("response", warctest.HTTP(302, "", "location:  /b ", "CONTENT-TYPE: text/html"),
				"Content-Type: application/http",
				"WARC-Record-ID: <urn:a>", "WARC-Concurrent-To: <urn:b>",
				"WARC-Payload-Digest: SHA-1:da39a3ee5e6b4b0d3255bfef95601890afd80709"),
			ingest.Capture{Status: 302, Location: "/b", ContentType: "text/html", ID: "urn:a", ConcurrentTo: "urn:b",
				PayloadDigest: sha1},
		},
		"folded and in small letters": {
			[]byte("WARC/0.17\nwarc-type:\n Response\nwarc-target-uri:\n\t<" + url +
				">\nwarc-date : 2024-01-02T12:00:00Z\ncontent-length:26\n\nHTTP/2 301\nLocation:\n /b\n\n\n\n"),
			ingest.Capture{Status: 301, Location: "/b"},
		},
		"interim head": {record("response", "HTTP/1.1 100 Continue\r\n\r\n"+warctest.HTTP(404, "")),
			ingest.Capture{Status: 404}},
		"no head": {record("response", "<html>", "Content-Type: application/http"), ingest.Capture{}},
		"unended head": {record("response", "HTTP/1.1 200 OK\r\nUser-agent: *\n"),
			ingest.Capture{Status: 200, BodyFault: ingest.BodyCut}},
		"resource": {record("resource", ok, "Content-Type: text/plain"),
			ingest.Capture{Type: ingest.Resource, Status: 200, ContentType: "text/plain"}},
		"WET": {record("conversion", "text", "Content-Type: text/plain"),
			ingest.Capture{Type: ingest.Conversion, ContentType: "text/plain"}},
		"ftp": {
			warctest.Record("response", "FTP://example.com/a", noon, "x", "Content-Type: text/plain"),
			ingest.Capture{URL: "FTP://example.com/a", Status: 200, ContentType: "text/plain"},
		},
		"revisit": {
			record("revisit", "HTTP/1.1 200 OK\r\n", "WARC-Truncated: length", "WARC-Refers-To: <urn:a>",
				"WARC-Refers-To-Target-URI: <http://b/>", "WARC-Refers-To-Date: 2024-01-02T12:00:00Z"),
			ingest.Capture{Type: ingest.Revisit, Status: 200, RefersTo: "urn:a", RefersToURL: "http://b/",
				RefersToTime: noon},
		},
		"not modified": {
			record("revisit", "", "WARC-Profile: http://netpreserve.org/warc/1.1/revisit/server-not-modified"),
			ingest.Capture{Type: ingest.Revisit, NotModified: true},
		},
		"truncated": {record("response", ok, "WARC-Truncated: length"),
			ingest.Capture{Status: 200, BodyFault: ingest.BodyCut}},
		"disconnected": {record("response", ok, "WARC-Truncated: disconnect"),
			ingest.Capture{Status: 200, BodyFault: ingest.BodyInterrupted}},
		"segmented": {
			join(record("response", ok, "WARC-Segment-Number: 1"),
				record("continuation", "y", "WARC-Segment-Number: 2")),
			ingest.Capture{Status: 200, BodyFault: ingest.BodyCut},
		},
		"no date": {warctest.Record("response", url, time.Time{}, ok), ingest.Capture{Status: 200, BadTime: true}},
		"no scheme": {warctest.Record("response", "example.com/a", noon, ok),
			ingest.Capture{URL: "example.com/a", Status: 200}},
		"long target": {warctest.Record("response", longURL, noon, ok), ingest.Capture{URL: longURL, Status: 200}},
	}
	for name, c := range cases {
		got := read(t, c.record, ingest.Options{})
		want := c.want
		if want.Type == "" {
			want.Type = ingest.Response
		}
		if want.URL == "" {
			want.URL = url
		}
		if !want.BadTime {
			want.Time, want.TimePrecision = noon, time.Second
		}
		if len(got.captures) == 1 {
			want.Length = got.captures[0].Length
		}
		if !slices.Equal(got.captures, []ingest.Capture{want}) || len(got.damages) > 0 {
			t.Errorf("%s: %.300v\n%v\nwant %+.300v", name, got.captures, got, want)
		}
	}
}

func TestRecordNumbersGrow(t *testing.T) {
	r := ingest.NewReader(bytes.NewReader(join(page("/a", ""), page("/a", ""), page("/b", ""))), ingest.Options{})
	last := int64(-1)
	for range 3 {
		c, err := r.Next()
		if err != nil {
			t.Fatal(err)
		}
		if c.RecordNumber <= last {
			t.Errorf("record %d follows record %d", c.RecordNumber, last)
		}
		last = c.RecordNumber
	}
}

func TestCounts(t *testing.T) {
	records := [][]byte{
		warctest.Record("warcinfo", "", noon, ""), warctest.Record("response", "dns:example.com", noon, ""),
		warctest.Record("resource", "urn:pageinfo:http://example.com/", noon, ""),
		warctest.Request("dns:a", noon, "Resolver"),
		warctest.Record("response", "", noon, ""), warctest.Record("metadata", robotsURL, noon, ""),
	}
	for i := range 200 {
		records = append(records, warctest.Request(robotsURL, noon, fmt.Sprint("Bot/", i/2)))
	}
	got := read(t, gz(records...), ingest.Options{})
	if got.counts.Records != 206 || got.counts.OtherTargets != 2 {
		t.Errorf("%+v", got.counts)
	}
	if c := got.captures[0]; len(got.captures) != 201 || c.Type != ingest.Response || c.URL != "" {
		t.Errorf("%d captures, the first %+v", len(got.captures), c)
	}
	got = read(t, join(flip(gz(request("/a")), -6), gz(response("/a"))), ingest.Options{})
	if c := got.captures[0]; c.UserAgent != "" {
		t.Errorf("a damaged request names the crawler: %q", c.UserAgent)
	}
}

func TestPairing(t *testing.T) {
	const id, link = "WARC-Record-ID: <urn:1>", "WARC-Concurrent-To: <urn:1>"
	metadata := warctest.Record("metadata", "http://example.com/a", noon, "")
	cases := []struct {
		records [][]byte
		want    string
	}{
		{[][]byte{request("/a"), response("/a"), response("/b"), request("/b")}, "/a /b"},
		{[][]byte{response("/a"), metadata, request("/a")}, "/a"},
		{[][]byte{request("/a"), request("/a"), response("/a")}, "request:/a /a"},
		{[][]byte{request("/a"), response("/b"), response("/a")}, "request:/a /b /a"},
		{[][]byte{request("/a", id), response("/b"), response("/a", link)}, "/b /a"},
		{[][]byte{request("/a", link), response("/b"), response("/a", id)}, "/b /a"},
		{[][]byte{response("/a", link), response("/b"), request("/a", id)}, "/a /b"},
		{[][]byte{request("/a"), response("/a", id), response("/b"), request("/c", link)}, "request:/a /a /b"},
	}
	for _, c := range cases {
		got := read(t, gz(c.records...), ingest.Options{})
		if got.expect(t, c.want, ""); slices.ContainsFunc(got.captures,
			func(c ingest.Capture) bool { return c.ConcurrentTo != "" }) {
			t.Errorf("%s: a paired capture keeps its link", c.want)
		}
	}

	far := slices.Concat([][]byte{metadata, request("/a", id), request("/middle")}, pages(seeded(1), "/", 40, 9),
		[][]byte{response("/a", link), request("/z")})
	got := read(t, gz(far...), ingest.Options{}).captures
	if len(got) != 44 || got[0].ID != "urn:1" || got[42].ConcurrentTo != "urn:1" || !got[0].AtFileEdge ||
		got[1].AtFileEdge || !got[43].AtFileEdge {
		t.Errorf("far apart: %+v", got)
	}
}

func TestPayloadFaults(t *testing.T) {
	zipped := string(gz([]byte(rules)))
	for _, c := range []struct {
		body, header string
		want         ingest.BodyFault
	}{
		{zipped, "Content-Encoding: gzip", 0},
		{zipped[:len(zipped)-9], "Content-Encoding: gzip", ingest.BodyCut},
		{string(flip([]byte(zipped), -6)), "Content-Encoding: gzip", ingest.BodyUndecodable},
		{"ff\r\n" + rules, "Transfer-Encoding: chunked", ingest.BodyInterrupted},
	} {
		if got := read(t, page("/robots.txt", c.body, c.header),
			ingest.Options{}).captures[0]; got.BodyFault != c.want {
			t.Errorf("%q: fault %d, want %d", c.body, got.BodyFault, c.want)
		}
	}
}

func TestHeadStaysValidWhileThePayloadIsRead(t *testing.T) {
	body := prose(seeded(1), 3<<20)
	for _, l := range layouts[:4] {
		got := read(t, l.join(page("/a", body, "X-Robots-Tag: noai")),
			ingest.Options{Keep: func(_ *ingest.Capture, head []byte, payload io.Reader) any {
				all, _ := io.ReadAll(payload)
				return string(head) + string(all)
			}})
		if got.captures[0].Kept != warctest.HTTP(200, body, "X-Robots-Tag: noai") {
			t.Errorf("%s: head or body differs", l.name)
		}
	}
}

func TestOneAllocationForEachCapture(t *testing.T) {
	const n = 5000
	file := bytes.Repeat(gz(request("/a"), response("/a"),
		warctest.Record("metadata", "http://example.com/a", noon, "")), n)
	allocations := testing.AllocsPerRun(3, func() {
		r := ingest.NewReader(bytes.NewReader(file), ingest.Options{Keep: keepRobots})
		for range n {
			if _, err := r.Next(); err != nil {
				t.Fatal(err)
			}
		}
		_ = r.Close()
	})
	if allocations > n*1.1 {
		t.Errorf("%v allocations for %d captures", allocations, n)
	}
}
