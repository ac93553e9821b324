package plan

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
)

// detectors is how many files are looked into at once.
const detectors = 8

// addNamed adds a file that was named outright, and so must be an input.
func (l *lister) addNamed(ctx context.Context, in Input) error {
	kind, err := l.detect(ctx, in.Entry)
	if errors.Is(err, errEmptyShard) && l.isCopied(in.Role) && len(l.request.Inputs) > 1 {
		l.Notice(fmt.Sprintf("skipped %s, which has no rows", in.Name))
		return nil
	}
	if errors.Is(err, ingest.ErrNotInput) && in.Role == RoleAudit && l.request.Options.URLColumn != "" {
		// It may be a table after all, once its column is named. Its first row will tell.
		kind, err = ingest.Table, nil
		l.tableChecked = false
	}
	switch {
	case in.Role == RoleRobots && err == nil && kind == ingest.Log:
		return fmt.Errorf("%s is a log, which holds no robots.txt files; audit it as an INPUT of run", in.Name)
	case in.Role == RoleRobots && (errors.Is(err, ingest.ErrNotInput) || err == nil && kind != ingest.Archive):
		return l.addSourceTable(ctx, in)
	case errors.Is(err, ingest.ErrNotInput) && l.seemsFileTable(ctx, &in):
		return errors.New(adviceOnFileTable(&in))
	case errors.Is(err, ingest.ErrNotInput) && in.Entry.Size == 0:
		return fmt.Errorf("%s is empty: %w", in.Name, err)
	case err != nil && err.Error() == ingest.ErrNotInput.Error() && !l.isCopied(in.Role):
		return fmt.Errorf("%s: %w, %s; if it is a robots.txt, give it as --robots ORIGIN=FILE",
			in.Name, err, l.adviceOnLogs())
	case err != nil:
		return in.Named(err)
	case kind == ingest.Log && l.isCopied(in.Role):
		return fmt.Errorf("%s is a log; %s takes tables and archives, so audit it with run", in.Name, l.plan.Command)
	}
	return l.addOfKind(ctx, in, kind)
}

// isCopied reports whether the inputs of a role are a corpus, whose rows are copied to the output.
func (l *lister) isCopied(role Role) bool { return role == RoleAudit && l.plan.Needs.EveryRow }

func (l *lister) detect(ctx context.Context, entry store.Entry) (kind ingest.Kind, err error) {
	err = lookInto(ctx, l.Client, l.Buffers, store.Growing(entry), func(object store.Object, limits compression.Limits) error {
		kind, err = l.plan.ReaderOptions("", limits).Detect(object)
		if errors.Is(err, ingest.ErrNotInput) && isEmptyShard(entry, object, limits) {
			return errEmptyShard
		}
		return err
	})
	return kind, err
}

var errEmptyShard = fmt.Errorf("%w: it is whole, but has nothing in it", ingest.ErrNotInput)

// isEmptyShard reports whether a file shows that nothing was put into it: it decompresses to no bytes, or is a tar file
// with only its end. A file of no bytes does not, since a failed download leaves one too.
func isEmptyShard(entry store.Entry, object store.Object, limits compression.Limits) bool {
	const shortestTar, longestTar = 2 * tablefile.TarBlock, 20 * tablefile.TarBlock
	if entry.Size <= 0 || entry.Size > longestTar {
		return false
	}
	stream, _, err := compression.NewReader(bufio.NewReader(io.NewSectionReader(object, 0, entry.Size)), limits)
	if err != nil {
		return false
	}
	content, err := io.ReadAll(io.LimitReader(stream, longestTar+1))
	isTarEnd := bundleName.MatchString(store.Redact(entry.Address)) && len(content) >= shortestTar &&
		len(content) <= longestTar && len(bytes.Trim(content, "\x00")) == 0
	return err == nil && (len(content) == 0 || isTarEnd)
}

// readFirstRow returns the columns that a table or log is read by, and any fault that would end its scan at once.
func (l *lister) readFirstRow(ctx context.Context, in *Input, urlsOnly bool) (columns map[string]string, err error) {
	entry := store.Growing(in.Entry)
	err = lookInto(ctx, l.Client, l.Buffers, entry, func(object store.Object, limits compression.Limits) error {
		opts := l.plan.ReaderOptions(in.Name, limits)
		opts.URLsOnly = opts.URLsOnly || urlsOnly
		reader := ingest.NewReader(object, opts)
		defer reader.Close() //nolint:errcheck // only read
		_, err := reader.Next()
		columns = reader.Counts().Columns
		if errors.Is(err, io.EOF) || errors.As(err, new(*ingest.Damage)) {
			return nil
		}
		return err
	})
	return columns, in.Named(err)
}

// addOfKind adds an input. It also reads a row of the first table or log, so that a wrong column or
// a missing --origin is found before any long work.
func (l *lister) addOfKind(ctx context.Context, in Input, kind ingest.Kind) error {
	in.IsArchive = kind == ingest.Archive && l.isCopied(in.Role) && in.Unreadable == ""
	if l.mayGrow(ctx, in, kind) {
		in.Entry = store.Growing(in.Entry)
	}
	if (kind == ingest.Table || kind == ingest.Log) && !l.tableChecked {
		if kind == ingest.Table && l.seemsFileTable(ctx, &in) {
			l.Notice(adviceOnFileTable(&in))
		}
		if _, err := l.readFirstRow(ctx, &in, false); err != nil {
			return err
		}
		l.tableChecked = true
	}
	l.add(in)
	return nil
}
