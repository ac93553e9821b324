package ingest_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
)

func evenCuts(size, pieces int) (cuts []int64) {
	for i := 1; i < pieces; i++ {
		cuts = append(cuts, int64(i*size/pieces))
	}
	return cuts
}

// readInPieces follows the protocol that Piece describes, and adds the pieces up.
func readInPieces(t testing.TB, file []byte, opts ingest.Options, cuts ...int64) (whole reading) {
	t.Helper()
	from := int64(0)
	for _, to := range append(cuts, int64(len(file))) {
		if to == from {
			continue
		}
		opts.Piece = ingest.Piece{From: from, To: to}
		got := read(t, file, opts)
		if got.start != whole.end || got.startInfo != whole.endInfo {
			opts.Piece = ingest.Piece{From: whole.end, To: to, Exact: true, Info: whole.endInfo}
			if got = read(t, file, opts); got.start != whole.end {
				t.Fatalf("%+v starts at %d", opts.Piece, got.start)
			}
		}
		whole.captures = append(whole.captures, got.captures...)
		whole.damages = append(whole.damages, got.damages...)
		whole.counts.Records += got.counts.Records
		whole.counts.OtherTargets += got.counts.OtherTargets
		from, whole.end, whole.endInfo = to, got.end, got.endInfo
	}
	return whole
}

func TestPiecesAddUpAtEveryCut(t *testing.T) {
	for _, l := range []layout{plainLayout, {"stored gzip", stored}, layouts[3], layouts[4]} {
		inner := l.join(request("/inner1"), response("/inner1"), response("/inner2"), response("/inner3"))
		info := warctest.Record("warcinfo", "", noon, "")
		file := l.join(info, info, request("/orphan1"), request("/a"), response("/a"), page("/nested", string(inner)),
			request("/orphan2"), response("/b"), info, request("/b"), misstate(page("/robots.txt", rules), -3),
			request("/orphan3"), info)
		want := read(t, file, ingest.Options{})
		want.expect(t, "request:/orphan1 /a /nested request:/orphan2 /b /robots.txt request:/orphan3", "wrong_length")
		for cut := int64(1); cut < int64(len(file)); cut++ {
			if got := readInPieces(t, file, ingest.Options{}, cut,
				min(cut+400, int64(len(file)))); !reflect.DeepEqual(got, want) {
				t.Fatalf("%s cut at %d: %+v\nwant %+v", l.name, cut, got.captures, want.captures)
			}
		}
	}
}

func TestPiecesOfAnOrdinaryFileGuessRightAndShareTheWork(t *testing.T) {
	for _, l := range []layout{plainLayout, gzipLayout} {
		info := warctest.Record("warcinfo", "", noon, "software: a")
		file := l.join(append([][]byte{info}, pages(seeded(1), "/", 100, 2000)...)...)
		var from, end int64
		for _, to := range append(evenCuts(len(file), 4), int64(len(file))) {
			got := read(t, file, ingest.Options{Piece: ingest.Piece{From: from, To: to}})
			if got.start != end || got.captures[0].Info == nil || len(got.captures) < 15 {
				t.Errorf("%s: the piece from %d starts at %d, not %d, with %d captures", l.name, from, got.start, end,
					len(got.captures))
			}
			from, end = to, got.end
		}
	}
}

// interleavedRecords returns what two clients might write to one file. Either record of a pair may come
// first, name the other or be missing, and the two may lie too far apart to be paired.
func interleavedRecords(rng *rand.Rand) (records [][]byte) {
	const pairs = 20
	reach := []int{1, 2, 4, 30}[rng.IntN(4)]
	places := make([][][]byte, pairs+reach)
	linkedShare := rng.IntN(5) // in quarters
	for i := range pairs {
		path, seconds := fmt.Sprint("/", rng.IntN(4)), time.Duration(i/3)
		fields := [2][]string{{id(2 * i)}, {id(2*i + 1)}}
		if rng.IntN(4) < linkedShare {
			side := rng.IntN(2)
			fields[side] = append(fields[side], link(2*i+1-side))
		}
		agent := []string{"A", "B"}[rng.IntN(2)]
		for _, record := range [][]byte{ask(path, "GET", agent, seconds, fields[0]...), answer(path, seconds, fields[1]...)} {
			place := i + rng.IntN(reach)
			if rng.IntN(20) > 0 {
				places[place] = slices.Insert(places[place], rng.IntN(len(places[place])+1), record)
			}
		}
	}
	return slices.Concat(places...)
}

func TestInterleavedClientsAreTheSameAtEveryCut(t *testing.T) {
	var cuts, cutsKept int
	for seed := range uint64(60) {
		l := []layout{plainLayout, plainLayout, gzipLayout}[seed%3]
		var file []byte
		var offsets []int64
		for _, record := range interleavedRecords(seeded(seed)) {
			offsets = append(offsets, int64(len(file)))
			file = append(file, l.join(record)...)
		}
		want := read(t, file, ingest.Options{})
		for i, cut := range offsets[1:] {
			got := readInPieces(t, file, ingest.Options{}, cut, offsets[min(i+8, len(offsets)-1)])
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d, cut at %d:\n got %s\nwant %s", seed, cut, got.clients(), want.clients())
			}
			cuts++
			if read(t, file, ingest.Options{Piece: ingest.Piece{To: cut}}).end < int64(len(file)) {
				cutsKept++
			}
		}
	}
	if cutsKept < cuts/4 {
		t.Errorf("only %d of %d first pieces left anything to the next", cutsKept, cuts)
	}
}
