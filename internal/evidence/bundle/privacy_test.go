package bundle

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/report"
)

// text returns all that a bundle's files hold.
func (f files) text() string {
	var all []byte
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if all = append(all, f[name]...); strings.HasSuffix(name, ".gz") {
			all = append(all, gunzip(f[name])...)
		}
	}
	return string(all)
}

func wantHolds(t *testing.T, text string, holds bool, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) != holds {
			t.Errorf("it is not %v that the bundle holds %q", holds, phrase)
		}
	}
}

func secretCrawl(body string) [][]byte {
	withDigests := func(recordType, url string, minutes int, head, payload string) []byte {
		return warctest.Record(recordType, url, at(minutes), head+payload,
			"WARC-Block-Digest: "+hashOf([]byte(head+payload)), "WARC-Payload-Digest: "+hashOf([]byte(payload)))
	}
	return [][]byte{
		withDigests("response", rules, 0, warctest.HTTP(200, "", "Set-Cookie: SECRET1"), closed),
		withDigests("request", site+"/x", 1, "GET /x HTTP/1.1\r\nUser-Agent: AlphaBot\r\nAuthorization: SECRET2\r\n\r\n", ""),
		withDigests("response", site+"/x", 1, warctest.HTTP(200, "", "Set-Cookie: SECRET3"), body),
	}
}

func TestSecretsAreMasked(t *testing.T) {
	t.Parallel()
	crawl := secretCrawl(strings.Repeat("Too long to be held in memory. ", 100_000))
	source := writeFile(t, "crawl.warc.gz", warctest.Gzip(crawl...))
	if n := roundTrip(t, report.Options{}, source); n != 1 {
		t.Errorf("%d findings", n)
	}
	out := run(t, report.Options{}, source)
	path, summary := export(t, Request{Out: out})
	bundle := unzip(path)
	wantHolds(t, bundle.text(), false, "SECRET", filepath.Dir(source))
	for _, record := range crawl {
		wantHolds(t, string(bundle[auditFolder+recordsFile]), true, fmt.Sprintf(",%x\n", sha256.Sum256(record)))
	}
	wantHolds(t, string(bundle[packageFile]), true, hashOf(must(os.ReadFile(source)))[len("sha256:"):])
	if summary.Masked != 3 || summary.NoteCount != 0 {
		t.Errorf("%+v", summary)
	}
	path, _ = export(t, Request{Out: out, KeepSecrets: true})
	if !bytes.Equal(gunzip(unzip(path)[firstArchive]), slices.Concat(crawl...)) {
		t.Error("--keep-secrets changed a record")
	}
}

func TestTrailersAndTheUsersOfURLsAreMasked(t *testing.T) {
	t.Parallel()
	const withUser, head = "http://SECRET1:SECRET2@a.example", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
	inChunks := func(url string, minutes int, body string) []byte {
		stored := fmt.Sprintf("%x\r\n%s\r\n0\r\nSet-Cookie: SECRET3\r\n\r\n", len(body), body)
		return warctest.Record("response", url, at(minutes), head+stored, "WARC-Payload-Digest: "+hashOf([]byte(stored)))
	}
	crawl := writeFile(t, "crawl.warc.gz", warctest.Gzip(
		warctest.Record("response", rules, at(0), warctest.HTTP(301, "", "Location: "+withUser+"/rules")),
		inChunks(withUser+"/rules", 0, closed), warctest.Request(withUser+"/x", at(1), "AlphaBot"),
		inChunks(withUser+"/x", 1, strings.Repeat("Too long to be held in memory. ", 100_000))))
	log := writeFile(t, "access.log", []byte(`192.0.2.7 - - [14/Mar/2025:12:02:00 +0000] "GET `+withUser+
		`/x/2 HTTP/1.1" 200 1 "`+withUser+`/" "GPTBot/1.0"`+"\n"))
	out := run(t, report.Options{Origin: site}, crawl, log)
	wantHolds(t, string(must(os.ReadFile(filepath.Join(out, reportFile)))), false, "SECRET")
	for _, keeps := range []bool{false, true} {
		path, _ := export(t, Request{Out: out, KeepSecrets: keeps})
		wantHolds(t, unzip(path).text(), keeps, "SECRET1", "SECRET2", "SECRET3")
		wantHolds(t, string(unzip(path)[auditFolder+findingsFile]), !keeps, "http://***************@a.example/x,")
		if v := verify(t, path); v.DifferenceCount+v.NoteCount > 0 || v.Judged != 2 {
			t.Errorf("%+v", v)
		}
	}
}

// The forger mends every list and hash, so only the record's own digests and the judge are left to object.
func TestAMaskedRecordCannotBeChanged(t *testing.T) {
	t.Parallel()
	path, _ := export(t, Request{Out: auditOf(t, secretCrawl("page")...)})
	sound := unzip(path)
	records := bytes.SplitAfter(gunzip(sound[firstArchive]), []byte("\r\n\r\nWARC/"))
	for i := range records[:len(records)-1] {
		records[i], records[i+1] = bytes.TrimSuffix(records[i], []byte("WARC/")), append([]byte("WARC/"), records[i+1]...)
	}
	for _, c := range []struct{ old, new, phrase string }{
		{"*******", "******x", "does not match its own WARC-Block-Digest"}, {"200 OK", "200 Ok", "own WARC-Block-Digest"},
		{"page", "fake", "WARC-Payload-Digest"}, {"12:01:00", "12:01:01", "fetch_time is"},
	} {
		f, changed := maps.Clone(sound), bytes.Replace(records[2], []byte(c.old), []byte(c.new), 1)
		f[firstArchive] = warctest.Gzip(records[0], records[1], changed)
		f.rehash()
		wantDifference(t, f.zip(t), "(response "+site+"/x) was changed")
		for _, list := range []string{recordsFile, findingsFile} {
			f.replace(auditFolder+list, hashOf(records[2])[len("sha256:"):], hashOf(changed)[len("sha256:"):])
		}
		f.rehash()
		wantDifference(t, f.zip(t), c.phrase)
	}
}

const serverLog = `192.0.2.7 - - [14/Mar/2025:12:00:00 +0000] "GET /robots.txt HTTP/1.1" 503 1 "-" "GPTBot/1.0"
not a line
192.0.2.61 - - [14/Mar/2025:12:00:02 +0000] "GET /x/reset?token=SECRET1 HTTP/1.1" 200 1 "http://SECRET2.example/" "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
192.0.2.62 - - [14/Mar/2025:12:00:03 +0000] "GET /x/api?key=SECRET3 HTTP/1.1" 200 1 "-" "okhttp/4.9.0"
192.0.2.7 - SECRET4 [14/Mar/2025:13:00:04 +0100] "GET /x/real HTTP/1.1" 200 1 "-" "GPTBot/1.0"
198.51.100.9 - - [14/Mar/2025:12:00:05 +0000] "GET /x/forged HTTP/1.1" 403 1 "-" "GPTBot/1.0"
203.0.113.8 - - [14/Mar/2025:12:00:05 +0000] "GET /x/other HTTP/1.1" 200 1 "-" "ClaudeBot/1.0"
`

func auditOfLog(t *testing.T, crawlers ...string) (out, log string) {
	log = writeFile(t, "access.log", []byte(serverLog))
	return run(t, report.Options{
		Origin: site, Robots: []string{site + "@2025-01-01=" + writeFile(t, "robots.txt", []byte(closed))},
		Addresses: []string{"GPTBot=" + writeFile(t, "gptbot.txt", []byte("192.0.2.0/28\n"))}, Crawler: crawlers,
	}, log), log
}

func TestALogsBundleHoldsOnlyCrawlers(t *testing.T) {
	t.Parallel()
	out, log := auditOfLog(t)
	for _, request := range []Request{{Out: out}, {Out: out, Sites: []string{site}}} {
		path, summary := export(t, request)
		text := unzip(path).text()
		wantHolds(t, text, false, "SECRET", "192.0.2.6", filepath.Dir(filepath.Dir(log)))
		wantHolds(t, text, true, ",breach,200,GET,192.0.2.7,5,", "14/Mar/2025:13:00:04 +0100", ",outside_range,403,", ",unverified,")
		if v := verify(t, path); v.DifferenceCount > 0 || v.Judged != 3 || summary.info.Withheld != 1+len(request.Sites) {
			t.Errorf("%+v", v)
		}
	}
	path, _ := export(t, Request{Out: out, URLs: []string{site + "/x/api?key=SECRET3"}})
	wantHolds(t, unzip(path).text(), true, "SECRET3", ",unidentified,")
	path, _ = export(t, Request{Out: out, Crawlers: []string{"claudebot"}})
	wantHolds(t, string(unzip(path)[auditFolder+findingsFile]), true, "/x/other")
	wantHolds(t, unzip(path).text(), false, "/x/real", "/x/forged", "192.0.2.")
	_, err := Export(t.Context(), client, Request{Out: out, File: path, Crawlers: []string{"CCBot"}})
	wantHolds(t, fmt.Sprint(err), true, "ClaudeBot, GPTBot")
}

func TestALogsFindingsFollowFromTheCarriedAddresses(t *testing.T) {
	t.Parallel()
	out, _ := auditOfLog(t)
	path, _ := export(t, Request{Out: out})
	first := strings.Split(string(unzip(path)[auditFolder+findingsFile]), "\n")[1]
	for _, c := range [][4]string{
		{auditFolder + findingsFile, ",unverified,", ",breach,", `finding is "breach"`},
		{auditFolder + findingsFile, ",GET,192.0.2.7,", ",GET,192.0.2.99,", `give "outside_range"`},
		{auditFolder + findingsFile, "\n", "\n" + first + "\n", "access.log twice"},
		{packageFile, "192.0.2.0/28", "192.0.3.0/28", `give "outside_range"`},
	} {
		f := unzip(path)
		f.replace(c[0], c[1], c[2])
		f.rehash()
		wantDifference(t, f.zip(t), c[3])
	}
}

func TestALogMayHaveGrownButNotChanged(t *testing.T) {
	t.Parallel()
	out, log := auditOfLog(t, "GPTBot")
	digest, lines := hashOf([]byte(serverLog))[len("sha256:"):], strings.SplitAfter(serverLog, "\n")
	for content, isSame := range map[string]bool{serverLog + serverLog: true, lines[0] + serverLog: false, "": false} {
		must(0, os.WriteFile(log, []byte(content), 0o666))
		path, _ := export(t, Request{Out: out})
		text := unzip(path).text()
		wantHolds(t, text, isSame, digest, "13:00:04 +0100")
		wantHolds(t, text, !isSame, "1 source file named with no SHA-256")
	}
}

func TestTheCrawlerThatTheUserNamedIsCarried(t *testing.T) {
	t.Parallel()
	crawl := warctest.Gzip(
		warctest.Response(rules, at(0), 200, "User-agent: AlphaBot\nDisallow: /"), warctest.Response(site+"/x", at(1), 200, ""))
	options := report.Options{Crawler: []string{"AlphaBot"}}
	path, _ := export(t, Request{Out: run(t, options, writeFile(t, "crawl.warc.gz", crawl))})
	if v := verify(t, path); v.DifferenceCount > 0 || v.Judged != 1 || !strings.Contains(fmt.Sprint(v.Notes), "only the list says that it was AlphaBot") {
		t.Errorf("%+v", v)
	}
}
