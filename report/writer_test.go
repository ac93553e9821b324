package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
)

func eachFormat(t *testing.T, test func(*testing.T, Format)) {
	for _, f := range formats {
		t.Run(string(f), func(t *testing.T) { test(t, f) })
	}
}

func TestRoundTrip(t *testing.T) {
	sizes := []struct{ rows, groupBytes int }{{0, 1}, {1, 1}, {20, 1}, {500, 8 << 10}, {3000, 8 << 20}}
	eachFormat(t, func(t *testing.T, f Format) {
		for _, table := range allTables {
			for _, size := range sizes {
				t.Run(fmt.Sprint(table.name, size), func(t *testing.T) {
					file, want := table.random(t, f, size.rows, size.groupBytes)
					got, err := table.read(file)
					checkRows(t, got, err, want)
				})
			}
		}
	})
}

func TestRoundTripOfManyPages(t *testing.T) {
	rows := crawlRows(70_000)
	for i := range 40_000 {
		rows[i].CleanURL = rows[i].URL
	}
	file := write(t, URLs, Parquet, rows)
	got, err := readAll(URLs, bytes.NewReader(file), len(file))
	checkRows(t, got, err, rows)
}

func TestRoundTripOfLargeValues(t *testing.T) {
	var bodies []Body
	for i := range 6 {
		body := make([]byte, 512_001)
		_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(body)
		bodies = append(bodies, Body{fmt.Sprint(i), body})
	}
	fetches := []Fetch{{}, {Sitemaps: make([]string, maxGroupRows+1), RedirectChain: make([]Hop, 3000)}, {}}
	eachFormat(t, func(t *testing.T, f Format) {
		file := write(t, Bodies, f, bodies)
		gotBodies, err := readAll(Bodies, bytes.NewReader(file), len(file))
		checkRows(t, gotBodies, err, bodies)

		file = write(t, Robots, f, fetches)
		gotFetches, err := readAll(Robots, bytes.NewReader(file), len(file))
		checkRows(t, gotFetches, err, fetches)
	})
}

func TestRowGroupsAreCutByRows(t *testing.T) {
	rows := make([]Problem, maxGroupRows+1)
	file := write(t, withGroups(Problems, 1<<30), Parquet, rows)
	w := &window{r: bytes.NewReader(file), size: int64(len(file))}
	decoder, err := newParquetDecoder(w, Problems.columns(new(Problem)))
	if err != nil || decoder.groups() != 2 {
		t.Fatalf("got %+v, %v; want 2 row groups", decoder, err)
	}
}

func TestCallerMayReuseRow(t *testing.T) {
	eachFormat(t, func(t *testing.T, f Format) {
		var file bytes.Buffer
		w := Bodies.NewWriter(&file, f)
		row := Body{Body: []byte("a")}
		err := w.Write(&row)
		row.Body[0] = 'b'
		if err := errors.Join(err, w.Write(&row), w.Close()); err != nil {
			t.Fatal(err)
		}
		got, err := readAll(Bodies, bytes.NewReader(file.Bytes()), file.Len())
		checkRows(t, got, err, []Body{{Body: []byte("a")}, {Body: []byte("b")}})
	})
}

func TestSameRowsGiveSameBytes(t *testing.T) {
	eachFormat(t, func(t *testing.T, f Format) {
		for _, table := range allTables {
			first, _ := table.random(t, f, 800, 32<<10)
			for i := range 3 {
				if i == 2 { // with new compressors and buffers, not used ones
					runtime.GC()
					runtime.GC()
				}
				if again, _ := table.random(t, f, 800, 32<<10); !bytes.Equal(first, again) {
					t.Errorf("%s differs between runs", table.name)
				}
			}
		}
	})
}

func TestKeysOfUserAgentsChangeNoByte(t *testing.T) {
	write := func(keyOf func(row, userAgent int) int) []byte {
		var file bytes.Buffer
		w := URLs.NewWriter(&file, Parquet)
		for i := range maxGroupRows + 1000 {
			n := i * i % 97
			row := URL{Request: Request{UserAgent: strings.Repeat("\xff", n)}}
			row.SetUserAgentKey(keyOf(i, n))
			_ = w.Write(&row) // Close repeats any error.
		}
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		return file.Bytes()
	}
	withNone := write(func(_, _ int) int { return 0 })
	withSeveralOrNone := write(func(row, userAgent int) int { return (3*userAgent + row%3) * min(row%5, 1) })
	if !bytes.Equal(withNone, withSeveralOrNone) {
		t.Error("the keys changed the file")
	}
}

var errDiskFull = errors.New("disk full")

// A failingWriter fails one write, and accepts those before and after it.
type failingWriter struct{ writes, failAt int }

func (w *failingWriter) Write(p []byte) (int, error) {
	w.writes++
	if w.writes == w.failAt {
		return 0, errDiskFull
	}
	return len(p), nil
}

func TestEveryFailedWriteIsReported(t *testing.T) {
	rows, _ := randomRows[Fetch](12)
	eachFormat(t, func(t *testing.T, f Format) {
		for failAt := 1; ; failAt++ {
			out := &failingWriter{failAt: failAt}
			w := withGroups(Robots, 2000).newWriter(out, f, 1) // no buffer to hide the libraries' writes
			err := writeAll(w, rows)
			if out.writes < failAt {
				if err != nil || failAt < 50 {
					t.Fatalf("with no failure: %d writes, %v", out.writes, err)
				}
				return
			}
			if !errors.Is(err, errDiskFull) || !errors.Is(w.Close(), errDiskFull) {
				t.Fatalf("write %d failed, and the writer said %v", failAt, err)
			}
		}
	})
}

func TestMisuseOfWriter(t *testing.T) {
	w := Rules.NewWriter(io.Discard, "csv")
	for _, err := range []error{w.Write(&Rule{}), w.Close()} {
		if err == nil || !strings.Contains(err.Error(), `unknown format "csv"`) {
			t.Errorf("got %v for an unknown format", err)
		}
	}
	w = Rules.NewWriter(io.Discard, Parquet)
	if err := errors.Join(w.Close(), w.Close()); err != nil {
		t.Errorf("closing twice: %v", err)
	}
	if err := w.Write(&Rule{}); !errors.Is(err, errClosed) {
		t.Errorf("writing after Close: %v", err)
	}
}
