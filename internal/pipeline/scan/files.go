package scan

import (
	"cmp"
	"context"
	"io"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// importPlainFile emits the robots.txt of ORIGIN=FILE or ORIGIN@TIME=FILE.
func (s *scanner) importPlainFile(ctx context.Context) error {
	defer s.job.Advance(s.input.Cost())
	body, err := s.readFile(ctx, s.input.Entry)
	if err != nil {
		return s.inputFailed(err)
	}
	site, _ := weburl.Parse(s.input.Origin)
	s.counts.Records++
	fetch := newSupplied(s.input.Name, analyze.FetchSupplied)
	fetch.Time = s.input.From
	fetch.SetBody(body)
	return s.addSupplied(site.Origin, &fetch)
}

// importSiteFiles emits a fetch for each of the input's files, whose paths name their sites.
func (s *scanner) importSiteFiles(ctx context.Context) error {
	defer s.job.Advance(s.input.Cost())
	sites, err := s.job.Sites(ctx)
	if err != nil {
		return err
	}
	for _, file := range s.input.SiteFiles() {
		if !sites.Covers(file.Origin) {
			continue
		}
		if err := cmp.Or(s.importSiteFile(ctx, &file), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) importSiteFile(ctx context.Context, file *plan.SiteFile) error {
	s.counts.Records++
	s.next.Ordinal++
	fetch := newSupplied(file.Name, analyze.FetchSupplied)
	fetch.Time, fetch.TimePrecision, fetch.AnyScheme = file.Time.Instant(), file.Time.Precision, true
	if !fetch.Time.IsZero() {
		fetch.Kind = analyze.FetchSnapshot
	}
	body, err := s.readFile(ctx, store.Entry{Address: file.Address, Size: -1})
	if err == nil {
		fetch.SetBody(body)
		return s.addSupplied(file.Origin, &fetch)
	}
	failed := &plan.Input{Name: file.Name, Entry: store.Entry{Address: file.Address}}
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

// readFile returns as much of a robots.txt as is kept. It undoes gzip, in which downloads are often saved.
func (s *scanner) readFile(ctx context.Context, entry store.Entry) ([]byte, error) {
	object, err := s.job.Client.Open(ctx, entry)
	if err != nil {
		return nil, err
	}
	defer object.Close() //nolint:errcheck // only read
	text, err := compression.Gunzip(object)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(text, int64(record.BodyLimit)+1))
	return body, cmp.Or(err, object.Verify())
}
