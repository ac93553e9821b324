package ingest_test

import (
	"slices"
	"testing"

	"github.com/robotsaudit/robotsaudit/ingest"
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
		if got.start != whole.end {
			opts.Piece = ingest.Piece{From: whole.end, To: to, Exact: true}
			if got = read(t, file, opts); got.start != whole.end {
				t.Fatalf("%+v starts at %d", opts.Piece, got.start)
			}
		}
		whole.captures = append(whole.captures, got.captures...)
		whole.damages = append(whole.damages, got.damages...)
		whole.counts.Records += got.counts.Records
		whole.counts.OtherTargets += got.counts.OtherTargets
		for _, agent := range got.counts.UserAgents {
			if !slices.Contains(whole.counts.UserAgents, agent) {
				whole.counts.UserAgents = append(whole.counts.UserAgents, agent)
			}
		}
		from, whole.end = to, got.end
	}
	return whole
}
