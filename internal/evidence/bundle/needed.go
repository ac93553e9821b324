package bundle

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/evidence/records"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// A neededRecord asks for one record of a source file. They are sorted by file, and then by offset.
type neededRecord struct {
	// A record that has no offset is found by its target and time, or else by its payload's digest.
	URL       string
	Time      time.Time
	IsRequest bool
	Digest    string
	UserAgent string // tells apart the captures of one URL and second

	// Number counts the listed captures from 1. It is 0 for a record that only supports one.
	Number int
	// OmitRequest is set where the audit found no request. One that lay far off in the source
	// would lie near in the bundle, and make the client known.
	OmitRequest bool
	// IsOutage is set for a request that was never answered.
	IsOutage bool
	// MayBeMissing is set where the audit does not show that such a record can be read.
	MayBeMissing bool
}

// orderOf puts the needs with no offset first.
func orderOf(offset report.Optional[int64]) uint64 {
	if !offset.Valid {
		return 0
	}
	return uint64(offset.Value) + 1
}

// gatherNeeds asks for the records of the selected captures, and of all the fetches of their origins.
// Which fetches bear on a verdict is the judge's business alone, so none is left out.
func (b *builder) gatherNeeds() error {
	var number int
	var hasUnknownClient bool
	for row, err := range b.selection.rows() {
		if err = cmp.Or(err, b.ctx.Err()); err != nil {
			return err
		}
		number++
		if err := b.needOrigins(row); err != nil {
			return err
		}
		hasUnknownClient = hasUnknownClient || row.ClientKind == ""
		if token := strings.ToLower(row.Crawler); row.AddressCheck != "" && b.tables.Manifest.Addresses[token] != nil {
			b.info.Addresses[token] = b.tables.Manifest.Addresses[token]
		}
		if b.leftOut[number] {
			continue
		}
		if err := b.needCapture(row, number); err != nil {
			return err
		}
	}
	b.info.Withheld = b.selection.withheld
	if err := b.selection.checkAllFound(); err != nil || !hasUnknownClient || b.info.Agent != "" {
		return err
	}
	return b.needCrawlers()
}

// needOrigins asks for the fetches of the row's origin, and of any other whose rules judged it.
func (b *builder) needOrigins(row *report.URL) error {
	if b.info.Options.Match == "" && !b.neededOrigins[row.Origin] {
		clear(b.neededOrigins) // The rows are sorted by origin, so no earlier one can come again.
	}
	for _, origin := range []string{row.Origin, rulesOrigin(row)} {
		if origin == "" || b.neededOrigins[origin] {
			continue
		}
		b.neededOrigins[origin] = true
		if err := b.needFetches(origin); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) needCapture(row *report.URL, number int) error {
	// A row of an index names an archive that the audit did not read.
	if row.RecordType != string(ingest.Listed) || !row.Offset.Valid {
		b.sources[row.File] = judgeBySize
	}
	if number != 0 && history.IsLogLine(row) {
		return b.lineQueries.add(row.File, uint64(row.RecordNumber.Value), history.QueryFor(number, row))
	}
	if row.RecordType == string(ingest.Listed) {
		return nil
	}
	if isArchive, err := b.isArchive(row.File, row.Offset); !isArchive {
		return err
	}
	return b.needs.add(row.File, orderOf(row.Offset), neededRecord{
		URL: row.URL, Time: row.FetchTime, IsRequest: row.RecordType == string(ingest.Request),
		UserAgent: row.UserAgent, Number: number, OmitRequest: !history.ShowsClient(&row.Request),
	})
}

// needCrawlers asks for a capture by each of two crawlers. An audit judges an unknown client for the only
// crawler of its inputs, so the bundle must show whether there was none, one or more.
func (b *builder) needCrawlers() error {
	var first string
	for row, err := range b.selection.rowsOfOrigins(report.Equal{Column: "client_kind", Value: "crawler"}) {
		if err != nil {
			return err
		}
		isListed := row.Verdict == analyze.Disallowed.String() && !b.selection.isNamed()
		if strings.EqualFold(row.Crawler, first) || maySeemDisallowed(row) && !isListed {
			continue
		}
		if err := b.needCapture(row, 0); err != nil || first != "" {
			return err
		}
		first = row.Crawler
	}
	return nil
}

// maySeemDisallowed reports whether a capture is disallowed, or might seem so without the records round it.
func maySeemDisallowed(row *report.URL) bool {
	switch u, _ := weburl.Parse(row.URL); analyze.Reason(row.Reason) {
	case analyze.ReasonExempt:
		return !u.IsRobots()
	case analyze.ReasonDamaged:
		return true
	}
	return row.Verdict == analyze.Disallowed.String()
}

func (b *builder) needFetches(origin string) error {
	h, err := b.histories.Of(origin)
	if err != nil {
		return err
	}
	for _, row := range h.All {
		inArchive := len(row.RedirectChain) > 0 && row.FetchKind == ""
		if inArchive {
			if inArchive, err = b.isArchive(row.RedirectChain[0].File, row.RedirectChain[0].Offset); err != nil {
				return err
			}
		}
		switch {
		case inArchive:
			err = b.needChain(row)
		case row.FetchKind == string(analyze.FetchLogged), row.Fault != "" && row.BodySHA256 == "":
			b.info.FetchesLeftOut++
		case !row.FetchTime.IsZero() || h.Judging[row] != nil: // Not every undated file counts.
			err = b.addSupplied(h, row)
		}
		if err != nil {
			return err
		}
	}
	return h.Bodies.Err()
}

func (b *builder) needChain(row *report.Fetch) error {
	isLost := row.Fault == string(analyze.FaultLostRecord)
	for i, hop := range row.RedirectChain {
		n := neededRecord{
			URL: hop.URL, Time: hop.FetchTime, OmitRequest: i == 0 && !history.ShowsClient(&row.Request),
			MayBeMissing: isLost || hop.Status == 0 && !hop.Offset.Valid,
		}
		if err := b.needs.add(hop.File, orderOf(hop.Offset), n); err != nil {
			return err
		}
		if hop.Status == 0 && !isLost { // The row does not say whether such a hop is a request.
			n.IsRequest, n.IsOutage = true, row.Fault == string(analyze.FaultNoResponse)
			if err := b.needs.add(hop.File, orderOf(hop.Offset), n); err != nil {
				return err
			}
		}
	}
	if row.File == "" || !row.Offset.Valid && (row.PayloadDigest == "" || row.BodySHA256 == "") {
		return nil
	}
	// This is the last hop again, or the original of a revisit.
	answer := neededRecord{Digest: row.PayloadDigest, MayBeMissing: isLost || !row.Offset.Valid}
	return b.needs.add(row.File, orderOf(row.Offset), answer)
}

// addSupplied carries a robots.txt that has no record, as the audit's tables hold it.
func (b *builder) addSupplied(h *history.History, row *report.Fetch) error {
	file := suppliedFile{
		Origin: row.Origin, Kind: string(cmp.Or(row.ForJudging().Kind, analyze.FetchSnapshot)),
		Time: row.FetchTime.UTC(), TimePrecisionMicros: row.TimePrecisionMicros.Value,
		Status: row.FetchStatus, Source: b.names.Of(row.File),
	}
	if row.BodySHA256 != "" {
		file.Path = "supplied/" + row.BodySHA256 + ".txt"
		if !suppliedName.MatchString(file.Path) {
			return b.tables.Damaged("%.80q is no SHA-256", row.BodySHA256)
		}
		if err := writeOutput(b.path(file.Path), h.Bodies.Named(row.BodySHA256).Body()); err != nil {
			return err
		}
	}
	if !history.IsFromGit(row) {
		b.sources[row.File] = judgeBySize
	}
	b.info.Supplied = append(b.info.Supplied, file)
	return nil
}

// isArchive reports whether a file that a row cites holds WARC or ARC records. A HAR does not.
func (b *builder) isArchive(name string, offset report.Optional[int64]) (bool, error) {
	if is, known := b.archiveByName[name]; known {
		return is, nil
	}
	file, err := b.archives.Open(b.ctx, name)
	if err != nil {
		return false, fmt.Errorf("%s: %w", name, err)
	}
	defer file.Close() //nolint:errcheck // only read
	for _, at := range []int64{0, offset.Value} {
		reader, err := records.NewReader(file, at)
		if err != nil {
			return false, fmt.Errorf("%s: %w", name, err)
		}
		if reader.WhyNoRecord() == nil {
			b.archiveByName[name] = true
			return true, nil
		}
	}
	if file.Change != "" {
		return false, fmt.Errorf("%s holds no records: %s; restore it, or repeat the audit", name, file.Change)
	}
	b.archiveByName[name] = false
	return false, nil
}
