package parquetfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
)

func TestRunsSpanPagesAndRowGroups(t *testing.T) {
	const long = pageEntries + 5 // A run of this length fills a page.
	var out bytes.Buffer
	w, err := NewWriter(&out, GroupField("schema", format.Required,
		StringField("indexed", format.Optional), StringField("nulls", format.Optional),
		StringField("plain", format.Optional), TimestampField("time", format.Optional)), nil)
	if err != nil {
		t.Fatal(err)
	}
	indexed := w.NewHeldChunk(&w.Leaves[0], format.RLEDictionary)
	nulls := w.NewHeldChunk(&w.Leaves[1], format.RLEDictionary)
	plain := w.NewHeldChunk(&w.Leaves[2], format.Plain)
	times := w.NewHeldChunk(&w.Leaves[3], format.DeltaBinaryPacked)
	for range 2 {
		for _, chunk := range []*Chunk{indexed, plain, times} {
			chunk.AppendRuns(Run{Count: long}, Run{Text: "z", Number: 7, Count: long, Definition: 1})
			chunk.AppendRuns(Run{Text: "\xff", Number: -3, Count: 1, Definition: 1})
		}
		nulls.AppendRuns(Run{Count: 2*long + 1})
		for _, chunk := range []*Chunk{indexed, nulls, plain, times} {
			chunk.Close()
		}
		err = errors.Join(err, w.EndRowGroup(2*long+1))
	}
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}

	number := func(n int64) string { return string(binary.LittleEndian.AppendUint64(nil, uint64(n))) }
	column := func(repeated, last string) []level {
		group := slices.Concat(make([]level, long), slices.Repeat([]level{{0, 1, repeated}}, long))
		return slices.Repeat(append(group, level{0, 1, last}), 2)
	}
	want := [][]level{column("z", "%FF"), make([]level, 4*long+2), column("z", "%FF"), column(number(7), number(-3))}
	got, err := readWithLibrary(out.Bytes())
	wantSame(t, got, err, want)
	got, err = readAll(out.Bytes(), maxWholePage)
	wantSame(t, got, err, want)

	file, _ := Open(bytes.NewReader(out.Bytes()), int64(out.Len()))
	wantBounds := [][2]string{{"%FF", "z"}, {}, {"%FF", "z"}, {number(-3), number(7)}}
	for i, chunk := range file.Meta.RowGroups[1].Columns {
		statistics := chunk.MetaData.Statistics
		bounds := [2]string{string(statistics.MinValue), string(statistics.MaxValue)}
		if bounds != wantBounds[i] {
			t.Errorf("leaf %d has the bounds %q, want %q", i, bounds, wantBounds[i])
		}
	}
}

func TestTheLibraryDecodesRunsOfAnyLengthAndWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		width, longest := 1+random.IntN(24), 1<<random.IntN(8)
		var runs runLengths
		var want []int32
		for range random.IntN(20) {
			number, count := random.Int32N(1<<width), 1+random.IntN(longest)
			runs.add(uint32(number), count)
			want = append(want, slices.Repeat([]int32{number}, count)...)
		}
		got, err := (&rle.Encoding{BitWidth: width}).DecodeInt32(nil, runs.appendEncoded(nil, width))
		if padding := len(got) - len(want); err != nil || padding < 0 || padding > 7 || !slices.Equal(got[:len(want)], want) {
			t.Fatalf("%v in %d bits came back as %v (%v)", runs, width, got, err)
		}
	}
}
