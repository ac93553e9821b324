package bundle

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/report"
)

// A listedCapture is a row of findings.csv.
type listedCapture struct {
	URL, Time, Crawler, ClientKind, UserAgent, Agent string
	Verdict, Reason, Rule, RuleLine, RobotsSHA256    string
	RobotsOrigin, File, Offset, RecordSHA256, Note   string
	Finding, Status, Method, ClientIP                string
	// Line and AsWritten are a log's line: its number, and its fields as JSON.
	Line, AsWritten string
	// These are what else the finding rests on.
	InputKind, CrawlerKind, AddressCheck, RefusedElsewhere, CrawlerDialect, CrawlerVerdict string
}

// A recordRow is a row of records.csv: one record of the bundle.
type recordRow struct {
	BundleFile, BundleOffset, Type, URL, RecordSHA256 string
	File, Offset                                      string // in the source
	FailedDigests                                     string // those that it failed in the source too
	// Masked names the fields that were overwritten, and OriginalSHA256 is then the record's digest in the source.
	Masked, OriginalSHA256 string
}

// A cell is a column's name, and its value in one row.
type cell struct {
	name  string
	value *string
}

// cellsOfCapture returns the cells that the bundle's format has. New columns are added at the end.
func (info *auditInfo) cellsOfCapture(c *listedCapture) []cell {
	if info.FormatVersion == 1 {
		return c.cells()[:16]
	}
	return c.cells()
}

// cellsOfRecord is cellsOfCapture for records.csv.
func (info *auditInfo) cellsOfRecord(r *recordRow) []cell {
	if info.FormatVersion == 1 {
		return r.cells()[:8]
	}
	return r.cells()
}

func (c *listedCapture) cells() []cell {
	return []cell{
		{"url", &c.URL}, {"fetch_time", &c.Time}, {"crawler", &c.Crawler}, {"agent", &c.Agent},
		{"verdict", &c.Verdict}, {"reason", &c.Reason}, {"rule", &c.Rule}, {"rule_line", &c.RuleLine},
		{"warc_filename", &c.File}, {"warc_record_offset", &c.Offset}, {"record_sha256", &c.RecordSHA256},
		{"robots_sha256", &c.RobotsSHA256}, {"client_kind", &c.ClientKind}, {"user_agent", &c.UserAgent},
		{"robots_origin", &c.RobotsOrigin}, {"note", &c.Note},
		{"finding", &c.Finding}, {"fetch_status", &c.Status}, {"method", &c.Method}, {"client_ip", &c.ClientIP},
		{"line", &c.Line}, {"as_written", &c.AsWritten}, {"input_kind", &c.InputKind}, {"crawler_kind", &c.CrawlerKind},
		{"address_check", &c.AddressCheck}, {"refused_elsewhere", &c.RefusedElsewhere},
		{"crawler_dialect", &c.CrawlerDialect}, {"crawler_verdict", &c.CrawlerVerdict},
	}
}

func (c *recordRow) cells() []cell {
	return []cell{
		{"bundle_file", &c.BundleFile}, {"bundle_offset", &c.BundleOffset}, {"record_type", &c.Type}, {"url", &c.URL},
		{"record_sha256", &c.RecordSHA256}, {"warc_filename", &c.File}, {"warc_record_offset", &c.Offset},
		{"failed_digests", &c.FailedDigests}, {"masked", &c.Masked}, {"original_sha256", &c.OriginalSHA256},
	}
}

// listedCaptureOf returns a row of the urls table as the list has it, without its digests and its line.
func listedCaptureOf(row *report.URL) listedCapture {
	c := listedCapture{
		URL: row.URL, Crawler: row.Crawler, ClientKind: row.ClientKind, UserAgent: row.UserAgent, Agent: row.Agent,
		Verdict: row.Verdict, Reason: row.Reason, Rule: row.Rule, File: row.File, Offset: formatOffset(row.Offset),
		RobotsOrigin: rulesOrigin(row), Finding: row.Finding, InputKind: row.InputKind,
		CrawlerDialect: row.CrawlerDialect, CrawlerVerdict: row.CrawlerVerdict, CrawlerKind: row.CrawlerKind,
		Method: row.Method, ClientIP: row.ClientIP, AddressCheck: row.AddressCheck,
		RuleLine: unlessZero(row.RuleLine), Status: unlessZero(row.FetchStatus),
		RefusedElsewhere: strconv.FormatBool(row.RefusedElsewhere),
	}
	if !row.FetchTime.IsZero() {
		c.Time = row.FetchTime.UTC().Format(time.RFC3339Nano)
	}
	for _, cell := range c.cells() {
		*cell.value = plaintext.Terminal(*cell.value)
	}
	return c
}

// row undoes listedCaptureOf. A value that cannot be read is left out, and so shows as a difference.
func (c *listedCapture) row() *report.URL {
	row := &report.URL{
		URL: c.URL, Origin: history.NameOf(history.OriginOf(c.URL)), Agent: c.Agent, RecordType: string(ingest.Listed),
		Request:   report.Request{UserAgent: c.UserAgent, Crawler: c.Crawler, ClientKind: c.ClientKind},
		InputKind: c.InputKind, CrawlerDialect: c.CrawlerDialect, CrawlerVerdict: c.CrawlerVerdict,
		CrawlerKind: c.CrawlerKind, Method: c.Method, ClientIP: c.ClientIP, AddressCheck: c.AddressCheck,
		RefusedElsewhere: c.RefusedElsewhere == "true",
	}
	row.FetchStatus, _ = strconv.Atoi(c.Status)
	row.FetchTime, _ = time.Parse(time.RFC3339, c.Time)
	return row
}

// rulesOrigin returns the origin whose history judges a row. Only --match makes that another than its own.
func rulesOrigin(row *report.URL) string { return cmp.Or(row.RobotsOrigin, row.Origin) }

func unlessZero(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

func formatOffset(offset report.Optional[int64]) string {
	if !offset.Valid {
		return ""
	}
	return strconv.FormatInt(offset.Value, 10)
}

func (c *listedCapture) isDisallowed() bool { return c.Verdict == analyze.Disallowed.String() }

// A listWriter writes a CSV file that is safe to open in a spreadsheet. Each row is one line.
type listWriter struct {
	file *output
	csv  *csv.Writer
}

func createList(path string, columns []cell) (*listWriter, error) {
	file, err := createOutput(path)
	if err != nil {
		return nil, err
	}
	w := &listWriter{file, csv.NewWriter(file)}
	return w, w.csv.Write(columnNames(columns))
}

func columnNames(cells []cell) (names []string) {
	for _, c := range cells {
		names = append(names, c.name)
	}
	return names
}

func (w *listWriter) write(cells []cell) error {
	var values []string
	for _, c := range cells {
		values = append(values, plaintext.SpreadsheetCell(*c.value))
	}
	return w.csv.Write(values)
}

func (w *listWriter) Close() error {
	w.csv.Flush()
	return errors.Join(w.csv.Error(), w.file.Close())
}

// maxLineBytes allows for a URL and a rule of the greatest length, with every byte escaped.
const maxLineBytes = 4 << 20

// readList fills the cells from each row after the header, and yields its line. An error ends the sequence.
func readList(path string, cells []cell) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		file, err := os.Open(path)
		if err != nil {
			yield(0, errors.New("it cannot be opened"))
			return
		}
		defer file.Close() //nolint:errcheck // only read
		limited := &io.LimitedReader{R: file, N: maxLineBytes}
		list := csv.NewReader(limited)
		list.ReuseRecord = true
		if header, _ := list.Read(); !slices.Equal(header, columnNames(cells)) {
			yield(0, errors.New("its header is not that of a bundle"))
			return
		}
		for line := 2; ; line++ {
			limited.N = maxLineBytes
			values, err := list.Read()
			if errors.Is(err, io.EOF) && limited.N > 0 {
				return
			}
			if err != nil || limited.N == 0 {
				yield(line, fmt.Errorf("line %d is not a row of %d values within 4 MiB", line, len(cells)))
				return
			}
			for i, value := range values {
				*cells[i].value = strings.TrimPrefix(value, "'")
			}
			if !yield(line, nil) {
				return
			}
		}
	}
}
