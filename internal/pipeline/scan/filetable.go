package scan

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
	"github.com/robotsaudit/robotsaudit/report"
)

// importFileTable emits a fetch for each row of a table of robots.txt files, or of the unit's piece of one.
func (s *scanner) importFileTable(ctx context.Context) error {
	source, err := s.openInput(ctx)
	if err != nil {
		return s.inputFailed(err)
	}
	defer source.finish()

	rows, err := s.openFileTable(source)
	if err != nil {
		return s.inputFailed(err)
	}
	err = s.emitFileRows(rows)
	if err := source.Verify(); err != nil {
		return s.inputFailed(err)
	}
	s.unit.readFrom, s.unit.readTo = rows.Span()
	return err
}

func (s *scanner) openFileTable(source io.Reader) (*tablefile.FileReader, error) {
	options := s.job.Plan.FileOptions()
	table, err := options.Open(source, s.limits)
	if err != nil {
		return nil, err
	}
	options.BodyLimit = bodies.CopyLimit
	rows, err := tablefile.NewFileReader(table, options)
	if err != nil {
		return nil, err
	}
	return rows, rows.Start(s.unit.piece.From, s.unit.piece.To)
}

func (s *scanner) emitFileRows(rows *tablefile.FileReader) error {
	for {
		err := rows.Next()
		fault, isFault := errors.AsType[*problem.Fault](err)
		switch {
		case err == nil:
			err = s.emitFileRow(rows)
		case isFault:
			damage := ingest.Damage{
				File: s.input.Name, Offset: fault.Offset, Code: fault.Code, Detail: fault.Detail, Lost: fault.Lost,
			}
			err = s.emitDamage(&damage)
		case err == io.EOF: //nolint:errorlint // an error that wraps it is no clean end
			return nil
		default:
			return s.inputFailed(err)
		}
		if err != nil {
			return err
		}
	}
}

func (s *scanner) emitFileRow(rows *tablefile.FileReader) error {
	row, err := rows.Row()
	if err != nil {
		return s.inputFailed(err)
	}
	s.counts.Records++
	s.next.Ordinal++
	switch {
	case row.Body == "" && !row.HasStatus:
		s.counts.SkippedRows++
		return nil
	case row.Origin.Host == "":
		const format = "%s: %.200q is not a host, or the URL of a site or of its robots.txt"
		return s.emitLostRow(problem.BadURL, fmt.Sprintf(format, rows.Place(), row.Site))
	case !s.sites.Covers(row.Origin):
		s.counts.Copies.MayBeUsable++
		return nil
	case row.BadTime:
		detail := fmt.Sprintf("%s: the time of %.200q cannot be read", rows.Place(), row.Site)
		if err := s.emitLostRow(problem.BadTime, detail); err != nil {
			return err
		}
	}
	fetch := s.fetchOfRow(&row)
	s.countCopy(&fetch)
	return s.addSupplied(row.Origin, &fetch)
}

func (s *scanner) emitLostRow(code, detail string) error {
	row := report.Problem{File: s.input.Name, Code: code, Detail: detail, Lost: true}
	return s.emitProblem(record.Problem{Row: row})
}

func (s *scanner) fetchOfRow(row *tablefile.FileRow) record.Fetch {
	fetch := newSupplied(s.input.Name, analyze.FetchSnapshot)
	fetch.Time, fetch.TimePrecision, fetch.BadTime, fetch.AnyScheme = row.Time, row.Precision, row.BadTime, row.Bare
	if row.HasStatus {
		fetch.Status = row.Status
	}
	setAnswer(&fetch, fetch.Status, []byte(row.Body))
	return fetch
}

// setAnswer gives a supplied fetch its status, and the body or the fault that goes with that.
func setAnswer(fetch *record.Fetch, status int, body []byte) {
	fetch.Status = status
	switch class := status / 100; {
	case record.HasRules(status):
		fetch.SetCopy(body)
	case class == 3: // The source does not say where a redirect led, or what a 304 stood for.
		fetch.Fault = analyze.FaultUnresolved
	case class != 4 && class != 5:
		fetch.Fault = analyze.FaultBadStatus
	}
}

// newSupplied returns a successful fetch of a file that has no record in an archive.
func newSupplied(file string, kind analyze.FetchKind) record.Fetch {
	return record.Fetch{Fetch: analyze.Fetch{Status: http.StatusOK, Kind: kind}, Place: report.Place{File: file}}
}
