package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// recordEnd is the length of the blank lines after a record, which some indexers leave out of its length.
const recordEnd = int64(len("\r\n\r\n"))

// sorted sorts the places of records, and drops those that repeat one. Two URLs at one offset both stay, since at most
// one of them can be there.
func sorted(places []plan.Record) []plan.Record {
	slices.SortFunc(places, func(a, b plan.Record) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.URL, b.URL), cmp.Compare(b.Length, a.Length))
	})
	return slices.CompactFunc(places, func(a, b plan.Record) bool { return a.Offset == b.Offset && a.URL == b.URL })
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

// Mismatch says how the capture at a record's place differs from what the index lists, or returns "".
func Mismatch(listed *plan.Record, c *ingest.Capture) string {
	// An index may give a date alone, or a time in its maker's zone.
	const leeway = 38 * time.Hour
	want, _ := weburl.Parse(listed.URL)
	got, _ := weburl.Parse(c.URL)
	switch {
	case urlKey(got) != urlKey(want):
		return fmt.Sprintf("the record is of %.200q", c.URL)
	case !listed.Time.IsZero() && !c.Time.IsZero() && c.Time.Sub(listed.Time).Abs() > leeway:
		return "the record is of " + c.Time.Format(time.DateOnly) + ", not " + listed.Time.Format(time.DateOnly)
	case listed.Status > 0 && c.Status > 0 && c.Status != listed.Status && c.Type == ingest.Response:
		return fmt.Sprintf("the record has the status %d, not %d", c.Status, listed.Status)
	}
	return ""
}

// IsNoRecord reports whether an error of a NewRecordReader says that no capture is at its place.
func IsNoRecord(err error) bool {
	return err == io.EOF || errors.Is(err, ingest.ErrNotInput) //nolint:errorlint // a wrapped EOF is a broken transfer
}
