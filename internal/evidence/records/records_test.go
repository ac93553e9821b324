package records

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
)

const page = "http://a.example/"

var noon = time.Date(2025, 3, 14, 12, 0, 0, 0, time.UTC)

// readAll returns a file's records, read, with the bytes of each.
func readAll(t *testing.T, file []byte) (all []*Record, copies [][]byte, skipped bool) {
	t.Helper()
	reader, err := NewReader(bytes.NewReader(file), 0)
	for err == nil {
		var r *Record
		if r, err = reader.Next(); err == nil {
			var copied bytes.Buffer
			r.Read(ReadOptions{Copy: &copied, KeepPayload: true})
			all, copies = append(all, r), append(copies, copied.Bytes())
		}
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	return all, copies, reader.Skipped
}

func TestEveryLayoutGivesTheSameRecords(t *testing.T) {
	a, b := warctest.Response(page, noon, 200, "first"), warctest.Request(page+"b", noon, "AlphaBot")
	firstMember := int64(len(warctest.Gzip(a)))
	for name, c := range map[string]struct {
		file         []byte
		secondOffset int64
	}{
		"plain":               {slices.Concat(a, b), int64(len(a))},
		"a member for each":   {warctest.Gzip(a, b), firstMember},
		"one member":          {warctest.Gzip(slices.Concat(a, b)), NoOffset},
		"members of any size": {warctest.Gzip(a[:40], slices.Concat(a[40:], b[:40]), b[40:]), NoOffset},
		"zstd":                {slices.Concat(warctest.ZstdWithWindow(20, a), warctest.ZstdWithWindow(20, b)), int64(len(a) + 9)},
	} {
		all, copies, skipped := readAll(t, c.file)
		if skipped || !slices.EqualFunc(copies, [][]byte{a, b}, bytes.Equal) {
			t.Fatalf("%s: %q", name, copies)
		}
		first, second := all[0], all[1]
		got := fmt.Sprintln(first.Offset, first.Content.Status, first.Time().Equal(noon), second.Offset, second.Target(), second.Content.Method)
		if want := fmt.Sprintln(0, 200, true, c.secondOffset, page+"b", "GET"); got != want {
			t.Errorf("%s: got %swant %s", name, got, want)
		}
	}
}

func TestReadingGoesOnAfterDamage(t *testing.T) {
	member := func(path string) []byte { return warctest.Gzip(warctest.Response(page+path, noon, 200, "body")) }
	all, _, skipped := readAll(t, slices.Concat(member("a"), []byte("no member"), member("b")))
	if len(all) != 2 || all[1].Target() != page+"b" || !skipped {
		t.Errorf("%d records; skipped is %v", len(all), skipped)
	}
}

func TestAnARCRecordIsAResponse(t *testing.T) {
	block := warctest.HTTP(404, "none")
	all, _, _ := readAll(t, fmt.Appendf(nil, "%s 192.0.2.1 20250314120000 text/html %d\n%s\n", page, len(block), block))
	if r := all[0]; !r.IsARC || r.Type() != "response" || r.Target() != page || !r.Time().Equal(noon) || r.Content.Status != 404 {
		t.Errorf("%+v", r)
	}
}

func TestDigestsAndCodings(t *testing.T) {
	payload := string(warctest.Gzip([]byte("rules")))
	all, _, _ := readAll(t, warctest.Record("response", page, noon, warctest.HTTP(200, payload, "Content-Encoding: gzip"),
		fmt.Sprintf("%s: sha256:%x", payloadDigest, sha256.Sum256([]byte(payload))),
		fmt.Sprintf("%s: sha256:%x", blockDigest, sha256.Sum256(nil))))
	decodings, err := all[0].Content.Decodings()
	if got := fmt.Sprint(all[0].Content.Digests); got != "{["+payloadDigest+"] ["+blockDigest+"]}" || err != nil || string(decodings[1]) != "rules" {
		t.Errorf("%s, %q, %v", got, decodings, err)
	}
}

// A file is written as words: q for a request or r for a response, the target's letter, and after ">" the number
// of the record that it names. The result gives each record's partner, and the requests that may be an answer's.
func TestPairing(t *testing.T) {
	between := func(count int) string { return "ra " + strings.Repeat("rb ", count) + "qa>0" }
	for file, want := range map[string]string{
		"qa ra qb rb":             "1 0[0] 3 2[2]",
		"ra qa ra qa":             "1[1] 0 3[1 3] 2",
		"qa rb":                   "- -",
		"qa qa ra>0 ra>1":         "2 3 0[0] 1[1]",
		"ra qa>3 rb ra":           "-[1] 3 - 1[1]",
		between(PairWindow - 1):   "16[16] " + strings.Repeat("- ", PairWindow-1) + "0",
		between(PairWindow):       strings.Repeat("- ", PairWindow+1) + "-",
		"qa>1 qa>0 ra>3 ra>2 qb ": "- 2 1[1] - -",
	} {
		var content []byte
		for i, word := range strings.Fields(file) {
			fields := []string{fmt.Sprintf("WARC-Record-ID: <%d>", i)}
			if _, link, isLinked := strings.Cut(word, ">"); isLinked {
				fields = append(fields, "WARC-Concurrent-To: <"+link+">")
			}
			record := warctest.Request(page+word[1:2], noon, fmt.Sprint(i), fields...)
			if word[0] == 'r' {
				record = warctest.Record("response", page+word[1:2], noon, warctest.HTTP(200, ""), fields...)
			}
			content = append(content, record...)
		}
		var got []string
		pairer := Pairer[*Record]{Settled: func(r, partner *Record) error {
			var requests []string
			for _, request := range r.Requests {
				requests = append(requests, request.Fields.Get("User-Agent"))
			}
			got = append(got, cmp.Or(cmp.Or(partner, new(Record)).id, "-")+strings.TrimPrefix(fmt.Sprint(requests), "[]"))
			return nil
		}}
		all, _, _ := readAll(t, content)
		var err error
		for _, r := range all {
			err = cmp.Or(err, pairer.Add(r))
		}
		if err := cmp.Or(err, pairer.Flush()); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %s, want %s (%v)", file, got, want, err)
		}
	}
}
