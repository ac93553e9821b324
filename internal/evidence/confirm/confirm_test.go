package confirm

import (
	"bytes"
	"compress/flate"
	"crypto/sha1"
	"encoding/base32"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/report"
)

const (
	target = "http://a.example/robots.txt"
	rules  = "User-agent: *\nDisallow: /x\n"
)

var (
	noon  = time.Date(2025, 3, 14, 12, 0, 0, 0, time.UTC)
	claim = Claim{Type: "response", URL: target, Time: noon, Status: 200, BodySHA256: hexDigest([]byte(rules))}
)

func checkIn(file io.ReadSeeker, claim Claim) Check {
	claim.Offset = report.Some[int64](0)
	return checker{Claim: claim, file: file}.check()
}

func response(body string, headers ...string) []byte {
	return warctest.Response(target, noon, 200, body, headers...)
}

func replace(data []byte, old, new string) []byte {
	return bytes.Replace(data, []byte(old), []byte(new), 1)
}

func deflated(text string) string {
	var out strings.Builder
	w, _ := flate.NewWriter(&out, flate.BestSpeed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func TestRecords(t *testing.T) {
	sound, gzipped := response(rules), string(warctest.Gzip([]byte(rules)))
	length := len(warctest.HTTP(200, rules))
	badSum := warctest.Gzip(sound)
	badSum[len(badSum)-6]++
	block := func(text string) []byte { return warctest.Record("response", target, noon, text) }
	for _, c := range []struct {
		name   string
		file   []byte
		result Result
		detail string
	}{
		{"plain", slices.Concat(sound, sound), Confirmed, "same target, time, status, body digest"},
		{"gzip", warctest.Gzip(sound, sound), Confirmed, ""},
		{"wrong HTTP length", response(rules, "Content-Length: 3"), Confirmed, ""},
		{"stored decoded", response(rules, "Content-Encoding: br", "Transfer-Encoding: chunked"), Confirmed, ""},
		{"stored unchunked", response(gzipped, "Content-Encoding: gzip", "Transfer-Encoding: chunked"), Confirmed, ""},
		{"bytes after gzip", response(gzipped+"trailing bytes", "Content-Encoding: gzip"), Confirmed, ""},
		{"bare deflate", response(deflated(rules), "Content-Encoding: deflate"), Confirmed, ""},
		{"interim head", block("HTTP/1.1 100 Continue\r\n\r\n" + warctest.HTTP(200, rules)), Confirmed, ""},
		{"time zone", replace(sound, "12:00:00Z", "13:00:00.5+01:00"), Confirmed, ""},

		{"other body", response("other"), Contradicted, "body's SHA-256"},
		{"other coded body", response(deflated("other"), "Content-Encoding: deflate"), Contradicted, "body's SHA-256"},
		{"other type", replace(sound, "response", "metadata"), Contradicted, "type is metadata"},

		// The audit's reader mends these, so the difference may be the independent reader's.
		{"short length", replace(sound, fmt.Sprint("Length: ", length), fmt.Sprint("Length: ", length-3)), NotConfirmed, "stated length"},
		{"long length", replace(sound, fmt.Sprint("Length: ", length), fmt.Sprint("Length: ", length+3)), NotConfirmed, "stated length"},
		{"negative length", replace(sound, "Length: ", "Length: -"), NotConfirmed, "no HTTP status"},
		{"no length", replace(sound, "Content-Length", "Other"), NotConfirmed, "cannot read the record's header"},
		{"folded target", replace(sound, "example/", "example/\r\n "), NotConfirmed, "folded"},
		{"repeated date", replace(sound, "Content-Length", "WARC-Date: 2020-01-01\r\nContent-Length"), NotConfirmed, "repeated"},
		{"odd date", replace(sound, "2025-03-14T12:00:00Z", "20250314120000"), NotConfirmed, "cannot read the date"},
		{"line before the head", block("\r\n" + warctest.HTTP(200, rules)), NotConfirmed, "status line"},
		{"malformed field", response(gzipped, "no colon", "Content-Encoding: gzip"), NotConfirmed, "cannot decode"},
		{"space before colon", response(gzipped, "Content-Encoding : gzip"), NotConfirmed, "cannot decode"},
		{"mislabelled coding", response(gzipped, "Content-Encoding: deflate"), NotConfirmed, "cannot decode"},

		{"bad checksum", badSum, NotConfirmed, "invalid checksum"},
		{"cut member", badSum[:40], NotConfirmed, "cut short"},
		{"no record", []byte("BZh9 and so on"), NotConfirmed, "no WARC record"},
		{"empty", nil, NotConfirmed, "ends before"},
	} {
		if got := checkIn(bytes.NewReader(c.file), claim); got.Result != c.result || !strings.Contains(got.Detail, c.detail) {
			t.Errorf("%s: %+v", c.name, got)
		}
	}
}

func TestBodiesAtTheSizeLimit(t *testing.T) {
	long := strings.Repeat(rules, 30_000)
	for stored, audited := range map[string]string{long: long[:bodyLimit+1], long[:bodyLimit]: long[:strings.LastIndex(long[:bodyLimit], "\n")+1]} {
		if got := checkIn(bytes.NewReader(response(stored)), Claim{BodySHA256: hexDigest([]byte(audited))}); got.Result != Confirmed {
			t.Errorf("%d bytes: %+v", len(stored), got)
		}
	}
}

// A stream is a file that can only be read from its start.
type stream struct{ io.Reader }

func (stream) Seek(int64, int) (int64, error) { return 0, nil }

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("boom") }

func TestHugeRecordsTakeLittleMemory(t *testing.T) {
	header := "WARC/1.1\r\nWARC-Target-URI: " + target + "\r\nContent-Length: 5368709120\r\n\r\n"
	for _, c := range []struct {
		start  string
		claim  Claim
		result Result
	}{
		{"WARC/1.1\r\nEndless: ", claim, NotConfirmed},
		{header + "HTTP/1.1 200 OK\r\nEndless: ", Claim{BodySHA256: hexDigest(nil)}, NotConfirmed},
		{header + "HTTP/1.1 200 OK\r\n\r\n", Claim{URL: target, Status: 200}, Confirmed},
		{header + "HTTP/1.1 200 OK\r\n\r\n", Claim{BodySHA256: hexDigest(make([]byte, bodyLimit+1))}, Confirmed},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got := checkIn(stream{io.MultiReader(strings.NewReader(c.start), endless{})}, c.claim)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; got.Result != c.result || used > 128<<20 {
			t.Errorf("%q: %.300v, with %d bytes", c.start, got, used)
		}
	}
}

func TestPanicIsNotConfirmed(t *testing.T) {
	if got := checkIn(stream{panicking{}}, claim); got.Result != NotConfirmed || !strings.Contains(got.Detail, "boom") {
		t.Errorf("%+v", got)
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(response(rules))
	f.Add(warctest.Gzip(response("3\r\nabc\r\n0\r\n\r\n", "Transfer-Encoding: chunked", "Content-Encoding: deflate")))
	f.Fuzz(func(t *testing.T, file []byte) {
		if got := checkIn(bytes.NewReader(file), claim); got.Detail == "" || strings.Contains(got.Detail, "the independent reader failed") {
			t.Errorf("%+v", got)
		}
	})
}

func TestDigests(t *testing.T) {
	const chunked = "3\r\nabc\r\n0\r\n\r\n"
	block := warctest.HTTP(200, chunked, "Transfer-Encoding: chunked")
	sum := func(text string) []byte { s := sha1.Sum([]byte(text)); return s[:] }
	wrong := "WARC-Block-Digest: sha1:" + hex.EncodeToString(sum("other"))
	for _, c := range []struct {
		recordType string
		fields     []string
		detail     string
	}{
		{"response", []string{"WARC-Block-Digest: SHA-1:" + hex.EncodeToString(sum(block))}, "matches its WARC-Block"},
		{"response", []string{"WARC-Payload-Digest: sha1:" + base32.StdEncoding.EncodeToString(sum("abc"))}, "matches its"},
		{"response", []string{"WARC-Payload-Digest: sha1:" + base64.StdEncoding.EncodeToString(sum(chunked))}, "matches its"},
		{"response", []string{wrong}, "does not match its own WARC-Block-Digest"},
		{"response", []string{wrong, "WARC-Truncated: length"}, "same status"},
		{"revisit", []string{wrong}, "same status"},
		{"response", []string{"WARC-Block-Digest: blake3:00"}, "same status"},
	} {
		got := checkIn(bytes.NewReader(warctest.Record(c.recordType, target, noon, block, c.fields...)), Claim{Status: 200})
		if !strings.Contains(got.Detail, c.detail) || got.FailsDigest != (got.Result != Confirmed) {
			t.Errorf("%s %q: %+v", c.recordType, c.fields, got)
		}
	}
}

func TestZstdWithADictionary(t *testing.T) {
	record := response(rules)
	var samples [][]byte
	for i := range 64 {
		samples = append(samples, response(strings.Repeat(fmt.Sprintf("Disallow: /%d\n", i*i*i), i)))
	}
	dictionary, err := zstd.BuildDict(zstd.BuildDictOptions{ID: 7, Contents: samples, History: record, Offsets: [3]int{1, 4, 8}})
	if err != nil {
		t.Fatal(err)
	}
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderDict(dictionary))
	file := append(binary.LittleEndian.AppendUint32([]byte("\x5d\x2a\x4d\x18"), uint32(len(dictionary))), dictionary...)
	byOffset := claim
	byOffset.Offset = report.Some(int64(len(file)))
	file = encoder.EncodeAll(record, file)
	for _, c := range []Claim{byOffset, claim} {
		if got := (checker{Claim: c, file: bytes.NewReader(file)}).check(); got.Result != Confirmed {
			t.Errorf("%+v", got)
		}
	}
}
