package tablefile

import (
	"time"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
)

// An IndexRow says where the record of a capture is.
type IndexRow struct {
	URL            string
	Time           time.Time // is zero when not given, or not readable
	Status         int       // is -1 when not given
	Redirect       string    // is the Location header, in the indexes that have it
	File           string
	Offset, Length int64 // are -1 when not given
}

// An IndexReader reads a CDX file, or a table with the columns of Common Crawl's index. It is started and moved on as
// any SiteTable is.
type IndexReader struct {
	*SiteTable
	time, status, redirect, file, offset, length Field
}

// NewIndexReader picks the columns of an index. It reports false if the table is not one.
func NewIndexReader(t *SiteTable) (*IndexReader, bool) {
	r := &IndexReader{
		SiteTable: t, status: t.Pick(statusName, "status"), redirect: t.Pick("fetch_redirect", "redirect"),
		time: t.Pick("fetch_time", "timestamp"),
		file: t.Pick(fileName, "filename"), offset: t.Pick(offsetName, "offset"), length: t.Pick(lengthName, "length"),
	}
	return r, r.file != NoField && r.offset != NoField
}

// Row returns the current row.
func (r *IndexReader) Row() IndexRow {
	row := IndexRow{
		URL: r.Text(SiteField), Status: int(r.Count(r.status)),
		File: r.Text(r.file), Offset: r.Count(r.offset), Length: r.Count(r.length),
	}
	if t, err := timetext.Parse(r.Text(r.time), 0); err == nil {
		row.Time = t.Instant()
	}
	if !r.IsNull(r.redirect) {
		row.Redirect = r.Text(r.redirect)
	}
	return row
}

// SkipGroupsWithout lets a Parquet index leave out the row groups whose statistics show that they hold none of the
// sites. Rows of other sites may still be read.
func (r *IndexReader) SkipGroupsWithout(sites *SiteKeys) {
	file, ok := r.reader.source.(*parquetSource)
	if !ok {
		return
	}
	keys, urls := r.named([]string{"url_surtkey", "surtkey", "urlkey"}), r.picked[SiteField]
	file.skips = func(group int) bool {
		if len(keys) > 0 {
			least, greatest, ok := file.bounds(group, keys[0])
			return ok && !anyStartsWithin(sites.reversed, least, greatest)
		}
		least, greatest, ok := file.bounds(group, urls)
		return ok && !sites.mayHaveURLWithin(least, greatest)
	}
}

// bounds returns what the footer states as the least and the greatest text of a column in a row group. The older
// fields min and max are not used, because writers compared their bytes as signed numbers.
func (s *parquetSource) bounds(group, leaf int) (least, greatest string, ok bool) {
	statistics := &s.file.Meta.RowGroups[group].Columns[leaf].MetaData.Statistics
	least, greatest = string(statistics.MinValue), string(statistics.MaxValue)
	return least, greatest, s.list[leaf].form == text && greatest != "" && least <= greatest
}

// skipGroups moves past the next row groups that are not wanted.
func (s *parquetSource) skipGroups() {
	for s.skips != nil && s.group < s.endGroup && s.skips(s.group) {
		s.nextRow += s.file.Meta.RowGroups[s.group].NumRows
		s.group++
	}
}
