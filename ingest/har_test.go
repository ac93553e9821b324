package ingest_test

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
)

func harEntry(path, response string) string {
	return fmt.Sprintf(`{"startedDateTime":"2024-01-02T13:00:00.250+01:00","request":{"method":"GET",`+
		`"url":"http://example.com%s","headers":[{"name":"user-agent","value":"Bot/1"}]},"response":{%s}}`, path, response)
}

func harOf(entries ...string) []byte {
	return fmt.Appendf(nil, "\ufeff"+`{"log": {"creator":{"name":"Tool","version":2},"pages":[{"id":"]"}],"entries":[%s]}}`,
		strings.Join(entries, ",\n"))
}

func TestHAR(t *testing.T) {
	file := harOf(
		harEntry("/robots.txt", `"status":200,"headers":[{"name":":status","value":200},`+
			`{"name":"cache-control","value":"public\nmax-age=60"}],"content":{"mimeType":"text/plain","text":"a\n"}`),
		harEntry("/moved", `"status":"301","redirectURL":"/b","content":{"size":-1}`),
		harEntry("/failed", `"status":0`),
		harEntry("/blocked", `"status":0,"_error":"net::ERR_BLOCKED_BY_CLIENT"`),
		`{"request":{"url":"data:,a"}}`)
	for _, file := range [][]byte{file, gz(file)} {
		got := read(t, file, ingest.Options{})
		got.expect(t, "/robots.txt /moved request:/failed /blocked", "")
		c := got.captures[0]
		if got.clients() != "GET:Bot/1 GET:Bot/1 (GET:Bot/1) GET:Bot/1" || c.Kept != "a\n" ||
			c.CacheMaxAge != time.Minute ||
			c.Time.Sub(noon) != 250*time.Millisecond || c.ContentType != "text/plain" || c.Info.Software != "Tool 2" ||
			got.captures[1].Location != "/b" || got.captures[1].Status != 301 || got.counts.OtherTargets != 1 {
			t.Errorf("%+v", got.captures)
		}
		checkOtherWays(t, file, got)
	}
}

func TestHARBodies(t *testing.T) {
	for content, want := range map[string]struct {
		body  string
		fault ingest.BodyFault
	}{
		`"encoding":"base64","text":"` + base64.StdEncoding.EncodeToString([]byte("a\xff")) + `"`: {"a\xff", 0},
		`"encoding":"base64","text":"!"`:            {"", ingest.BodyUndecodable},
		`"encoding":"base64","size":3,"text":"a: "`: {"a: ", 0},
		`"size":2,"text":"YQo="`:                    {"a\n", 0},
		`"size":4,"text":"YQo="`:                    {"YQo=", 0},
		`"size":0,"text":""`:                        {"", 0},
		`"size":0`:                                  {"", ingest.BodyCut},
		`"size":34,"text":""`:                       {"", ingest.BodyCut},
		`"size":34,"text":"Disallow: /"`:            {"Disallow: /", ingest.BodyCut},
	} {
		c := read(t, harOf(harEntry("/robots.txt", `"status":200,"content":{`+content+`}`)), ingest.Options{}).captures[0]
		if c.Kept != want.body || c.BodyFault != want.fault {
			t.Errorf("%s: body %q, fault %d", content, c.Kept, c.BodyFault)
		}
	}
}

func TestHARClipsALongBody(t *testing.T) {
	text := strings.Repeat(`\u0041\"`, 600<<10)
	file := harOf(harEntry("/robots.txt", `"status":200,"content":{"text":"x`+text+`"}`), harEntry("/a", `"status":200`))
	got := read(t, file, ingest.Options{})
	got.expect(t, "/robots.txt /a", "")
	if body := got.captures[0].Kept.(string); len(body) != 1<<20+1 || !strings.HasSuffix(body, `A"`) {
		t.Errorf("%d bytes are kept", len(body))
	}
}

func TestDamagedHAR(t *testing.T) {
	a, b := harEntry("/a", `"status":200`), harEntry("/b", `"status":200`)
	read(t, harOf(a, `7`, `{}`, harEntry("/c", `"headers":1`), b), ingest.Options{}).
		expect(t, "/a /b", "bad_har! bad_har! bad_har!")
	read(t, harOf(a, `{"a":}`, b), ingest.Options{}).expect(t, "/a", "bad_har!")
	file := harOf(a, b)
	for size := 30; size < len(file); size++ {
		if got := read(t, file[:size], ingest.Options{}); got.codes() != "truncated!" {
			t.Fatalf("cut at %d: %v", size, got)
		}
	}
}

func FuzzHAR(f *testing.F) {
	f.Add(harEntry("/robots.txt", `"status":200,"content":{"text":"a"}`))
	f.Fuzz(func(t *testing.T, entries string) {
		if got := read(t, harOf(entries), ingest.Options{}); got.end != int64(len(harOf(entries))) {
			t.Errorf("the span ends at %d", got.end)
		}
	})
}

func TestFilesThatAreNotReadSayWhatTheyAre(t *testing.T) {
	tar := join(make([]byte, 257), []byte("ustar\x0000"), make([]byte, 247), page("/a", ""))
	for want, file := range map[string][]byte{
		"git lfs pull": []byte("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"),
		"a tar file":   tar,
		"unpack it":    gz(tar),
		"SQLite":       []byte("SQLite format 3\x00"),
		"PDF":          []byte("%PDF-1.7\nhttp://example.com/\n"),
		"as CSV":       zipOf(t, true, "xl/workbook.xml", []byte("<a/>")),
		"unzip it":     zipOf(t, true, "urls.csv", []byte("url\n")),
	} {
		_, err := ingest.Detect(stream(file))
		if !errors.Is(err, ingest.ErrNotInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestAWindowIsReadIfItIsWithinMaxWindow(t *testing.T) {
	const window = 1 << 28
	file := warctest.ZstdWithWindow(28, page("/a", "a"))
	if kind, err := ingest.Detect(stream(file)); kind != ingest.Archive || err != nil {
		t.Errorf("Detect gives %v, %v", kind, err)
	}
	read(t, file, ingest.Options{MaxWindow: window}).expect(t, "/a", "")
	if err := readFrom(stream(file), ingest.Options{}).err; err == nil || !strings.Contains(err.Error(), "--memory") {
		t.Errorf("with the default limit: %v", err)
	}
}

func TestHAREntriesThatNeverLeftTheBrowser(t *testing.T) {
	const answer = `"status":200,"content":{"text":"a\n"}`
	with := func(member, entry string) string { return "{" + member + "," + entry[1:] }
	aborted := harEntry("/robots.txt", `"status":0,"_error":"net::ERR_ABORTED"`)
	for entry, want := range map[string]ingest.RecordType{
		with(`"_wasAborted":true`, harEntry("/robots.txt", `"status":-1`)):                                     ingest.Listed,
		with(`"_wasFulfilled":true`, harEntry("/robots.txt", answer)):                                          ingest.Listed,
		harEntry("/robots.txt", answer+`,"_fetchedViaServiceWorker":true`):                                     ingest.Listed,
		with(`"_fromCache":"disk"`, harEntry("/robots.txt", answer)):                                           ingest.Response,
		with(`"_fromCache":"disk"`, harEntry("/robots.txt", `"status":304`)):                                   "",
		harEntry("/robots.txt", answer+`,"_transferSize":0`):                                                   ingest.Response,
		harEntry("/robots.txt", answer+`,"_transferSize":-1`):                                                  "",
		with(`"_wasFulfilled":false`, harEntry("/robots.txt", answer)):                                         "",
		with(`"_fetchType":"Disk Cache"`, harEntry("/robots.txt", answer)):                                     ingest.Response,
		with(`"_fetchType":"Network Load"`, harEntry("/robots.txt", answer)):                                   "",
		harEntry("/robots.txt", `"status":0,"_error":"net::ERR_NAME_NOT_RESOLVED"`):                            ingest.Listed,
		harEntry("/robots.txt", `"status":0,"_error":"net::ERR_EMPTY_RESPONSE"`):                               "",
		harEntry("/robots.txt", `"status":307,"headers":[{"name":"Non-Authoritative-Reason","value":"HSTS"}]`): ingest.Listed,

		aborted:                                 ingest.Listed,
		with(`"timings":{"wait":0.5}`, aborted): "",
	} {
		c := read(t, harOf(entry), ingest.Options{}).captures[0]
		if c.NotSent != (want != "") || c.NotSent && (c.Type != want || (c.Kept != nil) != (want == ingest.Response)) {
			t.Errorf("%s: got %+v", entry, c)
		}
	}
}

func TestHARInPlaywrightsZip(t *testing.T) {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	entry := func(name string) string {
		return harEntry("/robots.txt", `"status":200,"content":{"size":2,"_file":"`+name+`"}`)
	}
	err := w.AddFS(fstest.MapFS{
		"har.har": {Data: harOf(entry("1.txt"), entry("../1.txt"))}, "1.txt": {Data: []byte("a\n")},
	})
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	got := read(t, file.Bytes(), ingest.Options{}).captures
	if len(got) != 2 || got[0].Kept != "a\n" || got[0].BodyFault != 0 || got[1].BodyFault != ingest.BodyCut {
		t.Errorf("got %+v", got)
	}
}

func TestHAREntryWithTooManyHeadersIsLostAlone(t *testing.T) {
	entry := func(path string, headers int) string {
		return harEntry(path, `"status":200,"headers":[`+strings.Repeat(`{"name":"a","value":"b"},`, headers-1)+`{}]`)
	}
	read(t, harOf(entry("/a", 10_001), entry("/b", 10_000)), ingest.Options{}).expect(t, "/b", "bad_har!")
}
