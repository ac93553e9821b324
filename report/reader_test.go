package report

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// longText is the length from which a Parquet footer has no bounds for a string.
const longText = 1 << 10

// A countingReader counts reads, and fails from a given one on.
type countingReader struct {
	file                   []byte
	reads, bytes, failFrom int
}

var errUnplugged = errors.New("unplugged")

func (r *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	r.reads++
	if r.failFrom > 0 && r.reads >= r.failFrom {
		return 0, errUnplugged
	}
	r.bytes += len(p)
	return bytes.NewReader(r.file).ReadAt(p, offset)
}

func selected[Row any](rows []Row, keep func(Row) bool) []Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return !keep(row) })
}

func TestWhereSelectsExactly(t *testing.T) {
	given, stored := randomRows[URL](400)
	given[7].URL = strings.Repeat("z", 2*longText)
	stored[7].URL = given[7].URL
	eachFormat(t, func(t *testing.T, f Format) {
		file := write(t, withGroups(URLs, 1500), f, given)
		for i := range 25 {
			where := []Equal{{"url", given[i].URL}, {"ai_training", given[i].AITraining}}
			got, err := readAll(URLs, bytes.NewReader(file), len(file), where...)
			checkRows(t, got, err, selected(stored, func(r URL) bool {
				return r.URL == stored[i].URL && r.AITraining == stored[i].AITraining
			}))
		}
		got, err := readAll(URLs, bytes.NewReader(file), len(file), Equal{"origin", "absent"})
		checkRows(t, got, err, nil)
	})
}

func TestReadsLittleAndInBigPieces(t *testing.T) {
	rows := crawlRows(40_000)
	wanted := rows[23_456]
	tests := []struct {
		format Format
		where  []Equal
		want   func(URL) bool
		share  float64 // of the file's bytes, at most
		reads  int     // at most
	}{
		{Parquet, nil, func(URL) bool { return true }, 1.1, 20},
		{Parquet, []Equal{{"url", wanted.URL}}, func(r URL) bool { return r.URL == wanted.URL }, 0.2, 4},
		// Statistics say nothing of a column of hashes.
		{Parquet, []Equal{{"robots_id", wanted.RobotsID}}, func(r URL) bool { return r.RobotsID == wanted.RobotsID },
			0.25, 20},
		{Arrow, nil, func(URL) bool { return true }, 1.1, 60},
		{Arrow, []Equal{{"origin", wanted.Origin}}, func(r URL) bool { return r.Origin == wanted.Origin }, 0.15, 120},
	}
	// A row takes more room in Arrow, where even a null has its bytes.
	groupBytes := map[Format]int{Parquet: 672 << 10, Arrow: 800 << 10}
	for _, test := range tests {
		r := &countingReader{file: write(t, withGroups(URLs, groupBytes[test.format]), test.format, rows)}
		got, err := readAll(URLs, r, len(r.file), test.where...)
		checkRows(t, got, err, selected(rows, test.want))
		if share := float64(r.bytes) / float64(len(r.file)); share > test.share || r.reads > test.reads {
			t.Errorf("%s %v: %d reads took %.2f of the file; want at most %d and %.2f",
				test.format, test.where, r.reads, share, test.reads, test.share)
		}
	}
}

func TestAbsentAndUnknownColumns(t *testing.T) {
	eachFormat(t, func(t *testing.T, f Format) {
		file := write(t, Groups, f, []Group{{Origin: "https://a.example", Agent: "gptbot", Policy: "all"}})
		got, err := readAll(URLs, bytes.NewReader(file), len(file), Equal{"agent", "gptbot"}, Equal{"rule", ""})
		checkRows(t, got, err, []URL{{Origin: "https://a.example", Agent: "gptbot"}})
		got, err = readAll(URLs, bytes.NewReader(file), len(file), Equal{"verdict", "allowed"})
		checkRows(t, got, err, nil)
	})
}

func TestRefusals(t *testing.T) {
	mistyped := Table[Rule]{"rules", "", 1, func(r *Rule) []column {
		return []column{countColumn("origin", &r.Captures, ""), stringColumn("sitemaps", &r.Rule, required, "")}
	}}
	eachFormat(t, func(t *testing.T, f Format) {
		bodies := write(t, Bodies, f, []Body{{}})
		tests := []struct {
			file  []byte
			where []Equal
			want  string
		}{
			{nil, nil, "neither Parquet nor Arrow"},
			{[]byte("url\nhttps://a.example/\n"), nil, "neither Parquet nor Arrow"},
			{bodies, nil, "none of the table's columns"},
			{bodies, []Equal{{"fetch_time", "1"}}, `no string column "fetch_time"`},
			{write(t, mistyped, f, nil), nil, "column origin has type"},
		}
		for _, test := range tests {
			_, err := readAll(URLs, bytes.NewReader(test.file), len(test.file), test.where...)
			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		}
	})
}

func TestEveryFailedReadIsReported(t *testing.T) {
	eachFormat(t, func(t *testing.T, f Format) {
		file := write(t, withGroups(URLs, 256<<10), f, crawlRows(5000))
		for failFrom := 1; ; failFrom++ {
			r := &countingReader{file: file, failFrom: failFrom}
			_, err := readAll(URLs, r, len(file), Equal{"verdict", "disallowed"})
			if r.reads < failFrom {
				return
			}
			if !errors.Is(err, errUnplugged) {
				t.Fatalf("read %d failed, and Read said %v", failFrom, err)
			}
		}
	})
}

func TestCutFileIsAnError(t *testing.T) {
	eachFormat(t, func(t *testing.T, f Format) {
		file := write(t, URLs, f, crawlRows(3))
		for size := range len(file) {
			if _, err := readAll(URLs, bytes.NewReader(file[:size]), size); err == nil {
				t.Fatalf("no error for %d bytes of %d", size, len(file))
			}
		}
		if _, err := readAll(URLs, bytes.NewReader(file[:100]), len(file)); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("got %v for a file shorter than its size", err)
		}
	})
}

func TestDamageNeverLosesRows(t *testing.T) {
	given, stored := randomRows[Fetch](6)
	damages := map[string]func([]byte){
		"flipped bit": func(b []byte) { b[0] ^= 2 },
		"large byte":  func(b []byte) { b[0] = 0x7f },
		"zeroed run":  func(b []byte) { clear(b[:min(len(b), 16)]) },
	}
	eachFormat(t, func(t *testing.T, f Format) {
		whole := write(t, withGroups(Robots, 2500), f, given)
		checked := 0 // only Parquet's pages have checksums
		if f == Parquet {
			checked = len(whole) - 8 - int(binary.LittleEndian.Uint32(whole[len(whole)-8:]))
		}
		for name, damage := range damages {
			for at := 0; at < len(whole); at += *damageStride {
				file := slices.Clone(whole)
				damage(file[at:])
				got, err := readAll(Robots, bytes.NewReader(file), len(file))
				if err == nil && len(got) != len(stored) {
					t.Fatalf("%s at byte %d: %d rows of %d, and no error", name, at, len(got), len(stored))
				}
				if err == nil && at < checked && !reflect.DeepEqual(got, stored) {
					t.Errorf("%s at byte %d of %d: other values, and no error", name, at, len(file))
				}
			}
		}
	})
}

var damageStride = flag.Int("damage-stride", 23, "damage a file at every nth byte")

func FuzzRead(f *testing.F) {
	rows, _ := randomRows[Fetch](4)
	for _, format := range formats {
		f.Add(write(f, Robots, format, rows))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		all, err := readAll(Robots, bytes.NewReader(file), len(file))
		some, _ := readAll(Robots, bytes.NewReader(file), len(file), Equal{"outcome", "a"})
		if err == nil && len(some) > len(all) {
			t.Errorf("selected %d rows of %d", len(some), len(all))
		}
	})
}
