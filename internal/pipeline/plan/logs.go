package plan

import (
	"context"
	"regexp"
	"slices"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/logformat"
)

// leastLogSize is less than any log with a line in it. Servers that have had no request leave smaller files, which
// are empty, or empty and compressed.
const leastLogSize = 56

var (
	logName = regexp.MustCompile(`(?i)[._-]log\b[^/\\]*$`)
	// closedFile matches the names of files that are whole only once they have been closed.
	closedFile = regexp.MustCompile(`(?i)(\.parquet|\.arrow|` + anyCompression + `)$`)
	// rotation matches what is added to a log's name when it is rotated and compressed.
	rotation = regexp.MustCompile(`(?i)[._-]?[0-9]+|` + anyCompression + `$`)
)

func checkLogFormat(format string) error {
	if _, err := logformat.Find(format); err != nil && format != "" {
		return usage.Errorf("--log-format: %v", err)
	}
	return nil
}

// markTableLogs gives the kind Log to the tables that are servers' logs, so that a folder's logs are taken or
// skipped together, whatever their format. It costs a read of each table, so a folder of only tables is left alone.
func (l *lister) markTableLogs(ctx context.Context, files []foundFile) {
	matters := func(f foundFile) bool { return f.err == nil && (f.kind != ingest.Table || logName.MatchString(f.Name)) }
	if !slices.ContainsFunc(files, matters) {
		return
	}
	for i := range files {
		f := &files[i]
		if f.err == nil && f.kind == ingest.Table && l.isTableLog(ctx, f.Input) {
			f.kind = ingest.Log
		}
	}
}

// isTableLog reports whether a table's URLs are put together from paths. If the table cannot be read, it reports
// false, and leaves the error to whoever reads it next.
func (l *lister) isTableLog(ctx context.Context, in Input) bool {
	columns, _ := l.readFirstRow(ctx, &in, true) // For the URLs alone, a missing --origin is no error.
	return columns["path"] != ""
}

// mayGrow reports whether an input is a local log, which its server may still be writing.
func (l *lister) mayGrow(ctx context.Context, in Input, kind ingest.Kind) bool {
	isOpen := !store.IsRemote(in.Entry.Address) && !closedFile.MatchString(in.Name)
	if !isOpen || in.Role != RoleAudit || l.plan.Needs.EveryRow {
		return false
	}
	return kind == ingest.Log || kind == ingest.Table && l.isTableLog(ctx, in)
}

// adviceOnLogs ends the message for files of which no line is understood.
func (l *lister) adviceOnLogs() string {
	if l.request.Options.LogFormat != "" {
		return "and none of the first lines fits --log-format"
	}
	return "nor a log of a known format, which --log-format or --column can describe"
}

// logSeries returns what a log's name shares with its other rotations, or "" if it is too small to hold a line.
func (f *foundFile) logSeries() string {
	if f.Entry.Size < leastLogSize {
		return ""
	}
	return rotation.ReplaceAllString(f.Name, "")
}
