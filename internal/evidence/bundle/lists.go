package bundle

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"iter"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/report"
)

// A finding is a row of findings.csv.
type finding struct {
	URL, Time, Crawler, ClientKind, UserAgent, Agent string
	Verdict, Reason, Rule, RuleLine, RobotsSHA256    string
	RobotsOrigin, File, Offset, RecordSHA256, Note   string
}

// A carried is a row of records.csv: one record of the bundle.
type carried struct {
	BundleFile, BundleOffset, Type, URL, RecordSHA256 string
	File, Offset                                      string // in the source
	FailedDigests                                     string // those that it failed in the source too
}

// A cell is a column's name, and its value in one row.
type cell struct {
	name  string
	value *string
}

// A listRow is a pointer to a finding or to a carried.
type listRow interface{ cells() []cell }

func (f *finding) cells() []cell {
	return []cell{
		{"url", &f.URL}, {"fetch_time", &f.Time}, {"crawler", &f.Crawler}, {"agent", &f.Agent},
		{"verdict", &f.Verdict}, {"reason", &f.Reason}, {"rule", &f.Rule}, {"rule_line", &f.RuleLine},
		{"warc_filename", &f.File}, {"warc_record_offset", &f.Offset}, {"record_sha256", &f.RecordSHA256},
		{"robots_sha256", &f.RobotsSHA256}, {"client_kind", &f.ClientKind}, {"user_agent", &f.UserAgent},
		{"robots_origin", &f.RobotsOrigin}, {"note", &f.Note},
	}
}

func (c *carried) cells() []cell {
	return []cell{
		{"bundle_file", &c.BundleFile}, {"bundle_offset", &c.BundleOffset}, {"record_type", &c.Type}, {"url", &c.URL},
		{"record_sha256", &c.RecordSHA256}, {"warc_filename", &c.File}, {"warc_record_offset", &c.Offset},
		{"failed_digests", &c.FailedDigests},
	}
}

// findingOf returns a row of the urls table as the list has it, without the two digests.
func findingOf(row *report.URL) finding {
	f := finding{
		URL: row.URL, Crawler: row.Crawler, ClientKind: row.ClientKind, UserAgent: row.UserAgent, Agent: row.Agent,
		Verdict: row.Verdict, Reason: row.Reason, Rule: row.Rule, File: row.File, Offset: formatOffset(row.Offset),
	}
	f.RobotsOrigin = rulesOrigin(row)
	if !row.FetchTime.IsZero() {
		f.Time = row.FetchTime.UTC().Format(time.RFC3339Nano)
	}
	if row.RuleLine != 0 {
		f.RuleLine = strconv.Itoa(row.RuleLine)
	}
	for _, c := range f.cells() {
		*c.value = plaintext.Terminal(*c.value)
	}
	return f
}

// rulesOrigin returns the origin whose history judges a row. Only --match makes that another than its own.
func rulesOrigin(row *report.URL) string { return cmp.Or(row.RobotsOrigin, row.Origin) }

func formatOffset(offset report.Optional[int64]) string {
	if !offset.Valid {
		return ""
	}
	return strconv.FormatInt(offset.Value, 10)
}

func (f *finding) isDisallowed() bool { return f.Verdict == analyze.Disallowed.String() }

// A listWriter writes a CSV file that is safe to open in a spreadsheet. Each row is one line.
type listWriter struct {
	file *output
	csv  *csv.Writer
}

func createList(path string, columns listRow) (*listWriter, error) {
	file, err := createOutput(path)
	if err != nil {
		return nil, err
	}
	w := &listWriter{file, csv.NewWriter(file)}
	return w, w.csv.Write(columnNames(columns))
}

func columnNames(row listRow) (names []string) {
	for _, c := range row.cells() {
		names = append(names, c.name)
	}
	return names
}

func (w *listWriter) write(row listRow) error {
	var values []string
	for _, c := range row.cells() {
		values = append(values, plaintext.SpreadsheetCell(plaintext.Terminal(*c.value)))
	}
	return w.csv.Write(values)
}

func (w *listWriter) Close() error {
	w.csv.Flush()
	return errors.Join(w.csv.Error(), w.file.Close())
}

// maxLineBytes allows for a URL and a rule of the greatest length, with every byte escaped.
const maxLineBytes = 4 << 20

// readList fills row from each line after the header, and yields the line's number. An error ends the sequence.
func readList(path string, row listRow) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		file, err := os.Open(path)
		if err != nil {
			yield(0, errors.New("it cannot be opened"))
			return
		}
		defer file.Close() //nolint:errcheck // only read
		lines := bufio.NewScanner(file)
		lines.Buffer(nil, maxLineBytes)
		if !lines.Scan() || lines.Text() != strings.Join(columnNames(row), ",") {
			yield(0, errors.New("its header is not that of a bundle"))
			return
		}
		for number := 2; lines.Scan(); number++ {
			if err := parseLine(lines.Text(), row.cells()); err != nil {
				yield(number, fmt.Errorf("line %d: %w", number, err))
				return
			}
			if !yield(number, nil) {
				return
			}
		}
		if lines.Err() != nil {
			yield(0, lines.Err())
		}
	}
}

func parseLine(line string, cells []cell) error {
	values, err := csv.NewReader(strings.NewReader(line)).Read()
	if err != nil || len(values) != len(cells) {
		return fmt.Errorf("it is not a row of %d values", len(cells))
	}
	for i, value := range values {
		*cells[i].value = strings.TrimPrefix(value, "'")
	}
	return nil
}
