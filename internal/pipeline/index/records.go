package index

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/store"
)

// recordEnd is the length of the blank lines after a record, which some indexers leave out of its length.
const recordEnd = int64(len("\r\n\r\n"))

// sorted sorts the places of records, and drops those that repeat an offset.
func sorted(places []store.Range) []store.Range {
	slices.SortFunc(places, func(a, b store.Range) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(b.Length, a.Length))
	})
	return slices.CompactFunc(places, func(a, b store.Range) bool { return a.Offset == b.Offset })
}

// OpenRecords opens an archive for NewRecordReader to read its Records.
func OpenRecords(ctx context.Context, client *store.Client, archive *plan.Input) (store.Object, error) {
	var padded []store.Range
	for _, place := range archive.Records {
		if place.Length > 0 {
			padded = append(padded, store.Range{Offset: place.Offset, Length: place.Length + recordEnd})
		}
	}
	return client.OpenSparse(ctx, archive.Entry, padded)
}

// NewRecordReader returns a reader of the one record at a place in an archive. It sees the archive as ending after
// that record, if its length is known, so that reading ahead downloads nothing more.
func NewRecordReader(archive store.Object, place store.Range, opts ingest.Options) *ingest.Reader {
	end := archive.Size()
	if place.Length > 0 && (end < 0 || place.Length < end-place.Offset) {
		end = place.Offset + place.Length + recordEnd
	}
	if archive.Size() >= 0 {
		end = min(end, archive.Size())
	}
	opts.Piece = ingest.Piece{From: place.Offset, To: place.Offset + 1, Exact: true}
	return ingest.NewReader(io.NewSectionReader(archive, 0, end), opts)
}

// IsNoRecord reports whether an error of a NewRecordReader says that no capture is at its place.
func IsNoRecord(err error) bool {
	return err == io.EOF || errors.Is(err, ingest.ErrNotInput) //nolint:errorlint // a wrapped EOF is a broken transfer
}
