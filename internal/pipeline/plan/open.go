package plan

import (
	"context"
	"regexp"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/budget"
	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
)

// readFromEnd matches the names of formats whose reader goes first to a directory at the file's end.
var readFromEnd = regexp.MustCompile(`(?i)\.(wacz|zip|parquet|arrow)$`)

// Open opens the input to read a piece of it, or all of it if the piece is zero. A server is asked
// for the whole file only if the reader is expected to take it from start to end.
func (in *Input) Open(ctx context.Context, client *store.Client, piece ingest.Piece) (store.Object, error) {
	switch {
	case readFromEnd.MatchString(in.Name):
		return client.OpenPart(ctx, in.Entry, store.Range{})
	case piece.To > 0:
		return client.OpenPart(ctx, in.Entry, store.Range{Offset: piece.From, Length: piece.To - piece.From})
	}
	return client.Open(ctx, in.Entry)
}

// lookInto opens a file of which only a part is needed, with a share of the memory for buffers.
func lookInto(
	ctx context.Context, client *store.Client, buffers *budget.Budget, entry store.Entry,
	read func(store.Object, compression.Limits) error,
) error {
	object, err := client.OpenPart(ctx, entry, store.Range{})
	if err != nil {
		return err
	}
	defer object.Close() //nolint:errcheck // only read
	limits, release := buffers.Claim()
	defer release()
	return read(object, limits)
}

// ReadTable opens the input as a table of sites with the named columns, and gives it to read.
func (in *Input) ReadTable(
	ctx context.Context, client *store.Client, buffers *budget.Budget, named tablefile.FileOptions,
	read func(*tablefile.SiteTable) error,
) error {
	return lookInto(ctx, client, buffers, in.Entry, func(object store.Object, limits compression.Limits) error {
		table, err := named.Open(object, limits)
		if err != nil {
			return err
		}
		return read(table)
	})
}

// CheckSkippable returns nil if --keep-going may go on without an input whose reading ended with
// failure. Otherwise it returns the error that must end the run.
func (p *Plan) CheckSkippable(ctx context.Context, client *store.Client, in *Input, failure error) error {
	return client.CheckSkippable(ctx, in.Entry.Address, failure, func(yield func(string) bool) {
		for i := range p.Inputs {
			if !yield(p.Inputs[i].Entry.Address) {
				return
			}
		}
	})
}
