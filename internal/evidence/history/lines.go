package history

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/evidence/confirm"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/report"
)

// IsLogLine reports whether a row was read from a server's or a crawler's log, which it names.
func IsLogLine(row *report.URL) bool {
	kind := analyze.InputKind(row.InputKind)
	return (kind == analyze.InputServerLog || kind == analyze.InputCrawlLog) && !row.Offset.Valid
}

// A LineQuery asks for the line that a row was read from.
type LineQuery struct {
	ID           int   // is the caller's own
	RecordNumber int64 // is 0 for an unknown client's row, which is found by the other two
	URL          string
	Second       int64
}

// QueryFor returns the query for a row.
func QueryFor(id int, row *report.URL) LineQuery {
	return LineQuery{id, row.RecordNumber.Value, row.URL, row.FetchTime.Unix()}
}

// A WrittenLine is a line of a log. It has only the fields that an audit reads, since others may be secret.
type WrittenLine struct {
	Number int64             `json:"line"`
	Fields map[string]string `json:"fields"`
}

// FindLines reads a log again, up to the last line that is asked for. The queries are in order of RecordNumber.
// It reports whether all were found, which they are not if the log has changed or is not at hand.
func (t Tables) FindLines(
	ctx context.Context, archives *confirm.Archives, name string,
	queries iter.Seq[LineQuery], found func(id int, line WrittenLine) error,
) (hasAll bool, _ error) {
	log, err := archives.Open(ctx, name)
	if err != nil {
		return false, ctx.Err()
	}
	defer log.Close() //nolint:errcheck // only read
	next, stop := iter.Pull(queries)
	defer stop()
	unnumbered := map[LineQuery][]int{}
	q, isMore := next()
	for ; isMore && q.RecordNumber == 0; q, isMore = next() {
		key := LineQuery{URL: q.URL, Second: q.Second}
		unnumbered[key] = append(unnumbered[key], q.ID)
	}
	options := (&plan.Plan{Options: t.Manifest.Options}).ReaderOptions(name, compression.Limits{})
	options.AsWritten = true
	reader := ingest.NewReader(log.ReadSeeker, options)
	defer reader.Close() //nolint:errcheck // only read
	for number := int64(1); isMore || len(unnumbered) > 0; number++ {
		c := nextCapture(reader)
		if c == nil || c.Written == nil {
			return false, nil
		}
		key := LineQuery{URL: plaintext.ValidUTF8(c.URL), Second: c.Time.Unix()}
		switch ids := unnumbered[key]; {
		case isMore && q.RecordNumber == number:
			if q.URL != key.URL || q.Second != key.Second {
				return false, nil
			}
			err = found(q.ID, writtenLine(c.Written))
			q, isMore = next()
		case len(ids) > 0 && !c.HasRequest:
			err = found(ids[0], writtenLine(c.Written))
			if unnumbered[key] = ids[1:]; len(ids) == 1 {
				delete(unnumbered, key)
			}
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return false, err
		}
	}
	return true, nil
}

// nextCapture passes over damage, as the audit did. It returns nil at the end, or at any other error.
func nextCapture(reader *ingest.Reader) *ingest.Capture {
	for {
		c, err := reader.Next()
		if _, isDamage := errors.AsType[*ingest.Damage](err); !isDamage {
			return c
		}
	}
}

func writtenLine(line *ingest.WrittenLine) WrittenLine {
	for name, value := range line.Fields {
		line.Fields[name] = plaintext.ValidUTF8(value)
	}
	return WrittenLine(*line)
}
