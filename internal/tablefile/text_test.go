package tablefile

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
)

// readInPieces reads as the pipeline does: a piece that did not start where the
// one before it ended is read again.
func readInPieces(t *testing.T, data []byte, step int64) (lines []string, filledPieces int) {
	t.Helper()
	var end int64
	for from := int64(0); from < int64(len(data)); from += step {
		for _, guess := range []int64{from, end} {
			r, err := NewReader(bytes.NewReader(data), Options{From: guess, To: from + step})
			if err != nil {
				t.Fatal(err)
			}
			got, err := drain(r)
			if err != nil {
				t.Fatal(err)
			}
			if start, stop := r.Span(); start == end {
				lines, end, filledPieces = append(lines, got...), stop, filledPieces+min(len(got), 1)
				break
			} else if guess == end {
				t.Fatalf("a piece from the boundary at %d started at %d", end, start)
			}
		}
	}
	if end != int64(len(data)) {
		t.Errorf("the pieces end at %d of %d", end, len(data))
	}
	return lines, filledPieces
}

func numbered(header, format string, rows int) string {
	var table strings.Builder
	table.WriteString(header)
	for i := range rows {
		fmt.Fprintf(&table, format, i)
	}
	return table.String()
}

func TestPiecesOfText(t *testing.T) {
	for name, test := range map[string]struct {
		table string
		cut   bool
	}{
		"CSV": {numbered("\ufeffA title\n\nurl,n\r\n", "http://a.example/%d,1\r\n", 30) +
			"http://a.example/,1,2\n", true},
		"JSON Lines": {numbered("", "{\"url\":\"http://a.example/%d\"}\n", 30) + "{\n{}", true},
		"list":       {numbered("", "http://a.example/%d\n\n", 30), true},
		"late lines": {numbered("url,n\n", "http://a.example/%d,1\n", sampleRows) +
			numbered("", "http://a.example/%d,\"\nhttp://b.example/,1\n\"\n", 200), true},
		"gzip": {gzipped(numbered("", "http://a.example/%d\n", 300)), false},
		"day first": {numbered("url,date\n", "http://a.example/%d,03/04/2025\n", 30) +
			"http://a.example/,13/04/2025\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			want, _ := read(pipe(test.table), Options{})
			for _, pieces := range []int{2, 7, 61} {
				got, filled := readInPieces(t, []byte(test.table), int64(len(test.table)/pieces+1))
				if len(want) < 30 || !slices.Equal(got, want) || filled > 1 != test.cut {
					t.Errorf("in %d pieces, %d with rows: got %q\nwant %q", pieces, filled, got, want)
				}
			}
		})
	}
}

func TestTheLastDateGivesTheOrderOfTheFirst(t *testing.T) {
	table := gzipped(numbered("url,date\n", "http://a.example/%d,03/04/2025\n", 20000) +
		"http://a.example/,04/13/2025\n")
	for _, in := range []io.Reader{strings.NewReader(table), pipe(table)} {
		if got, err := read(in, Options{}); err != nil || len(got) != 20001 ||
			got[0] != "http://a.example/0 2025-03-04T00:00:00Z" {
			t.Errorf("got %d rows, starting %q, and %v", len(got), got[:min(1, len(got))], err)
		}
	}
}

func TestBrokenCompressionIsALoss(t *testing.T) {
	text := numbered("", "http://a.example/%d/end\n", 40000)
	compressed := gzipped(text)
	for name, table := range map[string]string{
		"cut gzip":     compressed[:len(compressed)/2],
		"bad checksum": compressed[:len(compressed)-8] + "\x00\x00\x00\x00" + compressed[len(compressed)-4:],
		"cut zstd":     zstdOf(text)[:len(zstdOf(text))-100],
	} {
		got, err := read(pipe(table), Options{})
		if err != nil || len(got) < 2 || !strings.HasPrefix(got[len(got)-1], "bad_table_data lost=true line ") ||
			!strings.HasSuffix(got[len(got)-2], "/end") {
			t.Errorf("%s: got %q, %v", name, got[max(0, len(got)-2):], err)
		}
	}
}

func TestAFailedReadIsNoDamage(t *testing.T) {
	failure := fmt.Errorf("connection lost: %w", io.ErrUnexpectedEOF)
	text := numbered("", "http://a.example/%d\n", 40000)
	for _, table := range []string{text[:5], text[:100], text, gzipped(text)[:50000]} {
		got, err := read(io.MultiReader(pipe(table), iotest.ErrReader(failure)), Options{})
		if !errors.Is(err, failure) || strings.Contains(strings.Join(got, "\n"), "lost") {
			t.Errorf("after %d bytes: got %v", len(table), err)
		}
	}
}

func TestLongRows(t *testing.T) {
	row := func(size int) io.Reader {
		return strings.NewReader(`{"text":"` + strings.Repeat("x", size) + `","url":"http://a.example/"}` + "\n")
	}
	wantRows(t, io.MultiReader(row(3<<20), row(textfile.MaxWindow), row(1)), Options{},
		"http://a.example/", "row_too_long lost=true line 2", "", "http://a.example/")
}

func TestReadsWhatEncodingCSVWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	noise := func() (text string) {
		for range random.IntN(8) {
			text += []string{`"`, `\`, ",", ";", "\t", "\n", " ", "a"}[random.IntN(8)]
		}
		return text
	}
	for range 300 {
		var table strings.Builder
		w := csv.NewWriter(&table)
		w.Comma = rune(",;\t"[random.IntN(3)])
		records, want := [][]string{{"before", "url", "after"}}, []string(nil)
		for range 10 {
			url := "http://a.example/" + noise() + "."
			records, want = append(records, []string{noise(), url, noise()}), append(want, url)
		}
		if err := w.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		wantRows(t, pipe(table.String()), Options{}, want...)
	}
}

// FuzzText checks that every byte of a table is handed out once, as filter needs.
func FuzzText(f *testing.F) {
	for _, seed := range []string{
		"Title\nurl,date,text\n$A,03/04/2025,\"a\n\"\"b\"\n\n$B,13/04/2025,\"\\\"\"\n", "url\n$A\n", "$A\t$1\n$B\t$2",
		"$A\r$B\r",
		`{"a":{"url":"$A"},"b":[1,{}]}` + "\n{}\n", " CDX N b a\nk 20250304100000 $A\n",
		`k 20250304100000 {"url":"$A"}`,
	} {
		f.Add(fill(seed))
	}
	f.Fuzz(func(t *testing.T, table string) {
		r, err := NewReader(strings.NewReader(table), Options{})
		if err != nil || r.Text() == nil || !r.Text().Layout().IsPlain() {
			return
		}
		text, copied := r.Text(), ""
		text.Skipped = func(kind LineKind) error {
			copied += string(text.Raw())
			if kind == Header {
				text.SetColumn("new", nil)
			}
			return nil
		}
		for {
			_, err := r.Next()
			if _, isFault := errors.AsType[*problem.Fault](err); err == nil {
				copied += string(text.Raw())
				if edit := text.SetColumn("new", []string{"a", "b"}); edit.From > edit.To || edit.To > len(text.Raw()) {
					t.Fatalf("edit %v lies outside %q", edit, text.Raw())
				}
			} else if !isFault {
				if errors.Is(err, io.EOF) && copied != strings.TrimPrefix(table, textfile.ByteOrderMark) {
					t.Fatalf("got %q", copied)
				}
				return
			}
		}
	})
}

// FuzzJSON checks against encoding/json, where that takes the text for an object.
func FuzzJSON(f *testing.F) {
	f.Add(`{"a":[1,{"url":2}],"b":"\\","url":"\u00e9\/\\/"}`)
	f.Fuzz(func(t *testing.T, line string) {
		row := cells{[]string{""}, []bool{true}}
		r := newJSONLines(map[string]int{"url": 0}).parseObject([]byte(line), len(line), row)
		var object map[string]any
		if json.Unmarshal([]byte(line), &object) != nil || object == nil || len(line) > maxJSONDepth ||
			strings.ToValidUTF8(line, "") != line {
			return
		}
		if want, isText := object["url"].(string); r.lost || isText && row.values[0] != want {
			t.Errorf("got %q, %+v; want %q", row.values[0], r, want)
		}
	})
}

func TestAColumnWithFewURLsCanBeNamed(t *testing.T) {
	table := fill("id,source\n1,book\n2,$A\n3,book\n")
	if format, err := Detect(pipe(table), Options{}); err != nil || format != Delimited {
		t.Errorf("Detect: got %v, %v", format, err)
	}
	wantError(t, pipe(table), Options{}, `"id", "source"`, "--url-column")
	wantRows(t, pipe(table), Options{URLColumn: "source"}, "book", fill("$A"), "book")
}

func TestATSVFileThatReadsTwoWays(t *testing.T) {
	table := fill("url\ttext\n$A\t\"opens\n$B\tcloses\"\n")
	wantError(t, pipe(table), Options{}, "line 2", "--quoting none", "--quoting standard")
	wantRows(t, pipe(table), Options{Quoting: QuotingNone}, fill("$A"), fill("$B"))
	wantRows(t, pipe(table), Options{Quoting: QuotingStandard}, fill("$A"))
	// A quote in mid-field shows that quotes are text, and a line that is no row shows that they are not.
	wantRows(t, pipe(fill("url\ttext\n$A\t\"opens\n$B\ta 5\" disk\n")), Options{}, fill("$A"), fill("$B"))
	wantRows(t, pipe(fill("url\ttext\n$A\t\"one\ntwo\tthree\"\n")), Options{}, fill("$A"))
}

func TestAURLInAnotherEncodingIsNoURL(t *testing.T) {
	wide := utf16("url\nhttp://a.example/caf", unicode.LittleEndian, unicode.UseBOM) + "\x00\xd8\n\x00"
	for _, table := range []string{"url,n\nhttp://a.example/caf\xe9,1\n", "http://a.example/caf\xe9\n", wide} {
		if row := readRequests(t, table, Options{})[0]; isURL(row.URL) || !strings.Contains(row.URLFault, "UTF-8") {
			t.Errorf("%q: got %+v", table, row)
		}
	}
	wantRows(t, pipe("url,note\nhttp://a.example/café,caf\xe9\n"), Options{}, "http://a.example/café")
}

func TestTooManyKeysAreRefused(t *testing.T) {
	line := numbered(`{"url":"http://a.example/"`, `,"k%d":1`, maxColumns) + "}\n"
	wantError(t, pipe(line), Options{}, "over 20,000 columns or keys")
}
