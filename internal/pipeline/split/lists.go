package split

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"math"
	"strconv"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// A listWriter writes the lines of a list from sorted records, and returns how many.
type listWriter func(to io.Writer, records *work.StreamReader) (lines int64, err error)

func stageList(
	ctx context.Context, job *work.Job, name string, sorted []spill.SortedFile, writeLines listWriter,
) (report.File, error) {
	records, err := job.OpenStream(ctx, sorted, spill.Range{}, job.Memory/4)
	if err != nil {
		return report.File{}, err
	}
	defer records.Close()
	var lines int64
	file, err := job.StageWhole(ctx, name, func(w io.Writer) (err error) {
		lines, err = writeLines(w, records)
		return cmp.Or(err, records.Err())
	})
	file.Rows = lines
	return file, err
}

// appendRemoval encodes one removed row, for addRemoval to read once the rows are sorted by domain.
func appendRemoval(e record.Encoder, weight float64, agents []int) record.Encoder {
	e = e.Uint(math.Float64bits(weight))
	for _, agent := range agents {
		e = e.Uint(uint64(agent))
	}
	return e
}

func addRemoval(d *tally.Domain, value record.Decoder, agents []string) {
	row := tally.Amount{Rows: 1, Weight: math.Float64frombits(value.Uint())}
	d.Add(row)
	for value.More() {
		agent := agents[value.Uint()]
		total := d.Agents[agent]
		total.Add(row)
		d.Agents[agent] = total
	}
}

// lists has the listWriters, which also rank their first lines for the report.
type lists struct {
	counted *tally.Filter
	agents  []string
}

// domains writes what was removed of each domain.
func (l lists) domains(to io.Writer, removals *work.StreamReader) (_ int64, err error) {
	for lines := plaintext.NewJSONEncoder(to); err == nil && removals.More(); {
		d := tally.Domain{Domain: string(removals.Record().Group), Agents: map[string]tally.Amount{}}
		removals.Take([]byte(d.Domain), func(value []byte) { addRemoval(&d, record.NewDecoder(value), l.agents) })
		l.counted.Domains.Add(d)
		err = lines.Encode(d)
	}
	return l.counted.Domains.Total, err
}

// unknownHosts writes the hosts whose rows have no verdict, those with most rows first.
func (l lists) unknownHosts(to io.Writer, hosts *work.StreamReader) (int64, error) {
	lines := csv.NewWriter(to)
	err := lines.Write([]string{"host", "rows", "reason"})
	for ; err == nil && hosts.More(); hosts.Advance() {
		h := record.DecodeUnjudged(hosts.Record().Value)
		l.counted.UnknownHosts.Add(tally.UnknownHost{Host: h.Name, Rows: h.Rows, Reason: h.Reason})
		err = lines.Write([]string{plaintext.SpreadsheetCell(h.Name), strconv.FormatInt(h.Rows, 10), h.Reason})
	}
	lines.Flush()
	return l.counted.UnknownHosts.Total, cmp.Or(err, lines.Error())
}

// robotsToFetch writes the URL of the robots.txt of each origin that has no rules, those with most rows first.
func (l lists) robotsToFetch(to io.Writer, origins *work.StreamReader) (_ int64, err error) {
	for ; err == nil && origins.More(); origins.Advance() {
		l.counted.OriginsToFetch++
		_, err = io.WriteString(to, record.DecodeUnjudged(origins.Record().Value).Name+weburl.RobotsPath+"\n")
	}
	return l.counted.OriginsToFetch, err
}
