package corpus

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/unicode"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
)

// splitEverySecond removes the second row, the fourth and so on. It checks that
// there is a decision for each capture that ingest reads.
func splitEverySecond(t *testing.T, table []byte, opts Options) (kept, removed []byte, weights []float64) {
	t.Helper()
	var k, r bytes.Buffer
	err := Split(t.Context(), bytes.NewReader(table), &k, &r, opts, func(row *tablefile.Row) (bool, []string, error) {
		weights = append(weights, row.Weight)
		return len(weights)%2 == 0, []string{"GPTBot", "CCBot"}[:(len(weights)/2+1)%3], nil
	})
	if err != nil {
		t.Fatal(err)
	}
	captures := 0
	for reader := ingest.NewReader(bytes.NewReader(table), ingest.Options{}); ; {
		if _, err := reader.Next(); err == nil {
			captures++
		} else if _, isDamage := errors.AsType[*ingest.Damage](err); !isDamage {
			break
		}
	}
	if captures != len(weights) {
		t.Errorf("%d decisions for %d captures", len(weights), captures)
	}
	return k.Bytes(), r.Bytes(), weights
}

var urls = strings.NewReplacer("$", "http://a.example/").Replace

func TestText(t *testing.T) {
	for name, test := range map[string]struct{ extension, table, kept, removed string }{
		"CSV": {
			".csv",
			"\ufeffTitle\r\n\r\nurl,text\r\n$1, a \r\n\r\n$2,\"b\r\n\"\"c\"\r\n$3,d\r\n$4\r\n,e\r\n" +
				"$6,f,g\r\n$7,\r\n$8,h,,",
			"\ufeffTitle\r\n\r\nurl,text\r\n$1, a \r\n\r\n$3,d\r\n,e\r\n$7,\r\n",
			"\ufeffTitle\r\n\r\nurl,text,disallowed_agents\r\n$2,\"b\r\n\"\"c\",\"GPTBot,CCBot\"\r\n$4,,\r\n" +
				"$6,f,g\r\n$8,h,\"GPTBot,CCBot\",,",
		},
		"TSV with the column": {".tsv", "disallowed_agents\turl\nx\t$1\ny\t$2\n", "disallowed_agents\turl\nx\t$1\n",
			"disallowed_agents\turl\nGPTBot,CCBot\t$2\n"},
		"one column": {".csv", "url\n$1\n$2,3\n", "url\n$1\n",
			"url,disallowed_agents\n\"$2,3\",\"GPTBot,CCBot\"\n"},
		"no header":             {".tsv", "$1\ta\n$2\tb\n", "$1\ta\n", "$2\tb\tGPTBot,CCBot\n"},
		"caption like Markdown": {".tsv", "| a\t$1\nb\t$2\n", "| a\t$1\n", "b\t$2\tGPTBot,CCBot\n"},
		"no rows":               {".csv", "url;n", "url;n", "url;n;disallowed_agents"},
		"list":                  {".txt", "# seeds\n$1\n$2\n$3", "# seeds\n$1\n$3", "$2\n"},
		"JSON Lines": {
			".jsonl",
			`{"url":"$1", "n":1.10}` + "\n" + `{ "url":"$2","m":{"disallowed_agents":1} } ` + "\r\n{cut\n{}\n{}\n" +
				`{"disallowed_agents":null,"url":"$6"}` + "\n{}\n{cut",
			`{"url":"$1", "n":1.10}` + "\n{cut\n{}\n{}\n",
			`{ "url":"$2","m":{"disallowed_agents":1} ,"disallowed_agents":["GPTBot","CCBot"]} ` + "\r\n" +
				`{"disallowed_agents":[]}` + "\n" + `{"disallowed_agents":["GPTBot"],"url":"$6"}` + "\n{cut",
		},
	} {
		t.Run(name, func(t *testing.T) {
			found, err := Check(strings.NewReader(urls(test.table)), Options{})
			if err != nil || found.Extension != test.extension {
				t.Errorf("Check: got %q, %v; want %q", found.Extension, err, test.extension)
			}
			kept, removed, _ := splitEverySecond(t, []byte(urls(test.table)), Options{})
			if string(kept) != urls(test.kept) || string(removed) != urls(test.removed) {
				t.Errorf("got  %q and %q\nwant %q and %q", kept, removed, urls(test.kept), urls(test.removed))
			}
		})
	}
}

func gzipped(text []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(text)
	_ = w.Close()
	return out.Bytes()
}

func TestCompressionAndEncodingAreKept(t *testing.T) {
	wide := func(text string) []byte {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(urls(text)))
		return encoded
	}
	table := gzipped(wide("url\tn\n$é\t1\n$😀\t2\n"))
	if found, err := Check(bytes.NewReader(table), Options{}); err != nil || found.Extension != ".tsv.gz" {
		t.Errorf("Check: got %q, %v", found.Extension, err)
	}
	kept, removed, weights := splitEverySecond(t, table, Options{Options: tablefile.Options{WeightColumn: "n"}})
	if !bytes.Equal(kept, gzipped(wide("url\tn\n$é\t1\n"))) ||
		!bytes.Equal(removed, gzipped(wide("url\tn\tdisallowed_agents\n$😀\t2\tGPTBot,CCBot\n"))) ||
		!slices.Equal(weights, []float64{1, 2}) {
		t.Errorf("got %q and %q, with weights %v", kept, removed, weights)
	}

	encoder, _ := zstd.NewWriter(nil)
	row := []byte(urls(`{"url":"$1"}`))
	kept, removed, _ = splitEverySecond(t, encoder.EncodeAll(row, nil), Options{})
	gotKept, keptErr := zstd.DecodeTo(nil, kept)
	gotRemoved, removedErr := zstd.DecodeTo(nil, removed)
	if keptErr != nil || removedErr != nil || !bytes.Equal(gotKept, row) || len(gotRemoved) > 0 || len(removed) == 0 {
		t.Errorf("got %q, %v and %q, %v; want the row, and an empty frame", gotKept, keptErr, gotRemoved, removedErr)
	}
}

func TestARowTooLongToReadIsCopied(t *testing.T) {
	short, long := urls(`{"url":"$1"}`+"\n"), `{"text":"`+strings.Repeat("x", textfile.MaxWindow+1e6)+"\"}\n"
	kept, removed, _ := splitEverySecond(t, []byte(short+long+short), Options{})
	if string(kept) != short+short || string(removed) != long {
		t.Errorf("got %d and %d bytes, want %d and %d", len(kept), len(removed), 2*len(short), len(long))
	}
}

func TestCheckRefuses(t *testing.T) {
	for table, want := range map[string]string{

		"url\n$1\n":                      `no column "n"`,
		"url,n\n$1,many\n":               "not a number",
		"url,n,date\n$1,1,03/04/2025\n":  "--date-order",
		"Nothing of interest is here.\n": "not a URL table",
	} {
		_, err := Check(strings.NewReader(urls(table)), Options{Name: "t", Options: tablefile.Options{WeightColumn: "n"}})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "t: ") {
			t.Errorf("%q: got %v, want %q", table, err, want)
		}
	}
}

type fullDisk struct{}

var errFull = errors.New("the disk is full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestFailuresEndTheSplit(t *testing.T) {
	keep := func(*tablefile.Row) (bool, []string, error) { return false, nil, nil }
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	text := gzipped([]byte("url\n" + strings.Repeat(urls("$1\n"), 1e4)))
	for _, table := range [][]byte{text, documents(t, 100)} {
		split := func(ctx context.Context, table []byte, kept, removed io.Writer,
			decide func(*tablefile.Row) (bool, []string, error)) error {
			return Split(ctx, bytes.NewReader(table), kept, removed, Options{}, decide)
		}
		for _, test := range []struct{ got, want error }{
			{split(cancelled, table, io.Discard, io.Discard, keep), context.Canceled},
			{split(t.Context(), table, fullDisk{}, io.Discard, keep), errFull},
			{split(t.Context(), table, io.Discard, fullDisk{}, keep), errFull},
			{split(t.Context(), table, io.Discard, io.Discard,
				func(*tablefile.Row) (bool, []string, error) { return false, nil, io.EOF }), io.EOF},
		} {
			if !errors.Is(test.got, test.want) {
				t.Errorf("got %v, want %v", test.got, test.want)
			}
		}
		damaged := bytes.Clone(table)
		clear(damaged[len(table)/2:][:20])
		if split(t.Context(), damaged, io.Discard, io.Discard, keep) == nil {
			t.Error("a damaged table was split")
		}
	}
}

func TestAnIndexIsNoCorpus(t *testing.T) {
	_, err := Check(strings.NewReader(" CDX N b a\n"), Options{})
	if err == nil || !strings.Contains(err.Error(), "filter takes WARC") {
		t.Errorf("got %v", err)
	}
}

func TestXZStaysXZ(t *testing.T) {
	var table bytes.Buffer
	w, _ := xz.NewWriter(&table)
	_, err := io.WriteString(w, urls("$1\n$2\n"))
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	kept, _, _ := splitEverySecond(t, table.Bytes(), Options{})
	r, err := xz.NewReader(bytes.NewReader(kept))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(r); err != nil || string(got) != urls("$1\n") {
		t.Errorf("kept %q, %v", got, err)
	}
}
