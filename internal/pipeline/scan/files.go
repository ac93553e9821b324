package scan

import (
	"cmp"
	"context"
	"io"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/report"
)

// importCopies emits a fetch for each copy whose site is listed.
func (s *scanner) importCopies(ctx context.Context, copies []plan.Copy) error {
	defer s.job.Advance(s.input.Cost())
	var err error
	for i := 0; err == nil && i < len(copies); i++ {
		if s.sites.Covers(copies[i].Origin) {
			err = cmp.Or(s.importCopy(ctx, &copies[i]), ctx.Err())
		} else {
			s.counts.Copies.MayBeUsable++
		}
	}
	return err
}

func (s *scanner) importCopy(ctx context.Context, file *plan.Copy) error {
	s.counts.Records++
	s.next.Ordinal++
	fetch := fetchOfCopy(file)
	body, err := s.readFile(ctx, file.File)
	if err == nil {
		setAnswer(&fetch, file.Status, body)
		if file.IsVerbatim && fetch.HasBody {
			fetch.Fault = ""
			fetch.SetBody(body)
		}
		s.countCopy(&fetch)
		return s.addSupplied(file.Origin, &fetch)
	}
	failed := &plan.Input{Name: file.Name, Entry: file.File}
	if !s.job.Plan.Options.KeepGoing {
		return inputError{failed.Named(err)}
	}
	if err := s.job.Plan.CheckSkippable(ctx, s.job.Client, failed, err); err != nil {
		return err
	}
	// The fetch stays, so that an older copy does not quietly take its place.
	fetch.Fault = analyze.FaultLostRecord
	row := report.Problem{File: file.Name, Code: problem.Unreadable, Detail: err.Error(), Lost: true}
	return cmp.Or(s.emitProblem(record.Problem{Row: row}), s.addSupplied(file.Origin, &fetch))
}

// fetchOfCopy returns a fetch that still lacks its answer.
func fetchOfCopy(file *plan.Copy) record.Fetch {
	fetch := newSupplied(file.Name, file.Kind)
	fetch.Time, fetch.TimePrecision, fetch.AnyScheme = file.Time, file.TimePrecision, file.AnyScheme
	return fetch
}

func (s *scanner) readFile(ctx context.Context, entry store.Entry) ([]byte, error) {
	if entry.Address == "" {
		return nil, nil
	}
	object, err := s.job.Client.Open(ctx, entry)
	if err != nil {
		return nil, err
	}
	defer object.Close() //nolint:errcheck // only read
	body, err := readCopy(object)
	return body, cmp.Or(err, object.Verify())
}

// readCopy returns as much of a robots.txt as is kept. It undoes gzip, in which downloads are often saved.
func readCopy(file io.Reader) ([]byte, error) {
	text, err := compression.Gunzip(file)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(text, int64(bodies.CopyLimit)))
}
