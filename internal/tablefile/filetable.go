package tablefile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// The usual names of the columns of a table of files, best first.
var (
	robotsBodyNames = []string{"robots_txt", "robots_txt_content", "robots_content"}
	bodyNames       = slices.Concat(robotsBodyNames, []string{"content", "body", "text"})
	statusNames     = []string{statusName, "status_code", "http_status", "http_code", "response_code", "status"}
)

// ErrNoBodies is matched by the error for a table of sites that has no column of robots.txt files.
var ErrNoBodies = errors.New("no column has a usual name for the text of a robots.txt")

// FileOptions adjust a FileReader.
type FileOptions struct {
	// The columns are found by their names and values when empty. TimeColumn may be NoColumn.
	SiteColumn, BodyColumn, TimeColumn, StatusColumn string
	DateOrder, Quoting                               string
	// TimeColumnShared says that TimeColumn may be meant for other tables, and so counts only if this one has it.
	TimeColumnShared bool
	// BodyLimit is the length to which a body is cut.
	BodyLimit int
}

// Open opens a table for NewFileReader or NewIndexReader.
func (o FileOptions) Open(r io.Reader, limits compression.Limits) (*SiteTable, error) {
	names := []string{o.BodyColumn, o.StatusColumn}
	if !o.TimeColumnShared {
		names = append(names, o.TimeColumn)
	}
	return openSiteTable(r, Options{siteColumn: o.SiteColumn, otherNames: names, Quoting: o.Quoting, Limits: limits})
}

// A FileRow is what a table says about one copy of a robots.txt.
type FileRow struct {
	Site   string        // as written
	Origin weburl.Origin // is zero if Site is neither a host nor the URL of a site or its robots.txt
	Bare   bool          // Site has no scheme

	Time      time.Time // is zero when there is none or BadTime is set
	Precision time.Duration
	BadTime   bool

	Status    int
	HasStatus bool
	Body      string // is empty for a null
}

// A FileReader reads a table of robots.txt files. It is started and moved on as any SiteTable is.
type FileReader struct {
	*SiteTable
	body, status Field
	times        [2]Field // of the time or the date, and of the time of day
	limit        int
}

// NewFileReader picks the columns of a table of robots.txt files.
func NewFileReader(t *SiteTable, opts FileOptions) (*FileReader, error) {
	r := &FileReader{SiteTable: t, limit: opts.BodyLimit}
	err := r.pickBody(opts.BodyColumn)
	if err == nil {
		if opts.SiteColumn == "" {
			r.preferRobotsURLs()
		}
		err = cmp.Or(r.pickStatus(opts.StatusColumn), r.pickTime(opts), r.checkWholeFiles())
	}
	if err := cmp.Or(err, t.chooser.err); err != nil {
		return nil, t.reader.in.rootCause(err)
	}
	return r, nil
}

// targetName matches the name of a column that says where a request ended, and not whose file was asked for.
var targetName = regexp.MustCompile(`(?i)final|redirect|effective|resolved|location|response`)

// preferRobotsURLs takes the sites from a column of the URLs of robots.txt. Another column's URL or host may be
// where the copy is kept, or may lack the scheme and the "www." that were asked.
func (r *FileReader) preferRobotsURLs() {
	c := r.chooser
	isRobotsURL := func(value string) bool {
		u, _, ok := parseCopyURL(value)
		return ok && isRobotsPath(u.Path)
	}
	others := c.where(func(col column) bool { return col.form == text && !targetName.MatchString(col.name) })
	for _, i := range slices.Concat([]int{r.picked[SiteField]}, others) {
		if i != r.picked[r.body] && len(c.holding([]int{i}, mostly, isRobotsURL)) > 0 {
			r.picked[SiteField], c.chosen[urlRole] = i, i
			return
		}
	}
}

// checkWholeFiles refuses a table with a row for each line of a file, as advertools writes.
func (r *FileReader) checkWholeFiles() error {
	if found := r.named([]string{"directive"}); len(found) > 0 && !r.HoldsRules() {
		return errors.New("it has a row for each directive, and so no cell holds a whole robots.txt; " +
			"join each file's lines into one cell")
	}
	return nil
}

func (r *FileReader) pickBody(name string) (err error) {
	if name != "" {
		r.body, err = r.PickNamed(name, "--body-column")
		return err
	}
	candidates := filter(r.named(bodyNames), func(i int) bool { return r.chooser.columns[i].form == text })
	if len(candidates) == 0 {
		return fmt.Errorf("%w; the columns are %s; name one with --body-column", ErrNoBodies, r.ColumnNames())
	}
	if len(candidates) > 1 {
		candidates = append(r.chooser.holding(candidates, 0, hasAgentLine), candidates...)
	}
	r.body = r.pick(candidates[0])
	return nil
}

// pickStatus prefers a column of numbers, since one named "status" may hold words.
func (r *FileReader) pickStatus(name string) (err error) {
	if name != "" {
		r.status, err = r.PickNamed(name, "--column robots.status")
		return err
	}
	r.status = NoField
	candidates := r.named(statusNames)
	if len(candidates) > 1 {
		candidates = append(r.chooser.holding(candidates, 0, isNumber), candidates...)
	}
	if len(candidates) > 0 {
		r.status = r.pick(candidates[0])
	}
	return nil
}

func (r *FileReader) pickTime(opts FileOptions) error {
	c, name := r.chooser, opts.TimeColumn
	if opts.TimeColumnShared && lacks(c.columns, name) {
		name = ""
	}
	if err := c.chooseTime(name); err != nil {
		return err
	}
	if name == "" && (c.chosen[timeRole] == absent || len(c.values(c.chosen[timeRole])) == 0) {
		const flag = "--column robots.time=NAME, or =none"
		if err := c.chooseOnly(timeRole, r.dateColumns(), "fetch time", flag); err != nil {
			return err
		}
	}
	r.times = [2]Field{NoField, NoField}
	for i, column := range []int{c.chosen[timeRole], c.chosen[clockRole]} {
		if column != absent {
			r.times[i] = r.pick(column)
		}
	}
	r.reader.dates = c.dateOrder(opts.DateOrder)
	return nil
}

// momentName matches the name of a column that says when something happened.
var momentName = regexp.MustCompile(`(?i)(^|[^p])date|stamp|epoch|(snapshot|seen|when|day|[_ ]at|ed[_ ]?(at|on))$|` +
	`^(scrap|crawl|fetch|retriev|collect|download|archiv|captur|updat|creat)ed$`)

// dateColumns returns the columns of any name that hold dates. A size or an ID could pass for a count of days or
// seconds, so such a number counts only under a momentName.
func (r *FileReader) dateColumns() []int {
	isDated := func(value string) bool {
		const dayDigits = len("20060102")
		if len(value) == dayDigits && isNumber(value) {
			_, err := timetext.ParseDate(value)
			return err == nil
		}
		return isSpelledTime(value)
	}
	readable := r.chooser.where(func(col column) bool { return col.form != unreadable })
	unused := filter(readable, func(i int) bool { return !slices.Contains(r.picked, i) })
	return filter(unused, func(i int) bool {
		test := isDated
		if momentName.MatchString(r.chooser.columns[i].name) {
			test = isTime
		}
		return len(r.chooser.holding([]int{i}, mostly, test)) > 0
	})
}

var agentLine = regexp.MustCompile(`(?im)(^|\r|\\n)\W*user-agent\s*:`)

func hasAgentLine(body string) bool { return agentLine.MatchString(body) }

// NamesSites reports whether the first rows are about sites, as opposed to the pages of a corpus.
func (r *FileReader) NamesSites() bool {
	isOrigin := func(site string) bool {
		_, _, ok := r.originOf(site)
		return ok || !isSite(site)
	}
	sites := r.chooser.values(r.picked[SiteField])
	return 2*len(filter(sites, isOrigin)) >= len(sites)
}

// HoldsRules reports whether any of the first rows has a body with a User-agent line.
func (r *FileReader) HoldsRules() bool {
	return len(r.chooser.holding([]int{r.picked[r.body]}, 0, hasAgentLine)) > 0
}

// Start begins to read the rows that start in a range of bytes.
func (r *FileReader) Start(from, to int64) error {
	if table := r.reader.Text(); table != nil {
		r.prepareText(table)
	}
	if err := r.SiteTable.Start(from, to); err != nil {
		return err
	}
	if file, ok := r.reader.source.(*parquetSource); ok {
		file.readers[r.body].limit = r.limit
		file.batch = bodyBatchRows
	}
	for i, role := range []role{timeRole, clockRole} {
		if r.times[i] != NoField {
			r.reader.vectors[role] = r.vectors[r.times[i]]
		}
	}
	return nil
}

// bodyBatchRows is how many rows are read at once when each may hold half a megabyte.
const bodyBatchRows = 32

func (r *FileReader) prepareText(table *Text) {
	if rows, ok := table.syntax.(*siteRows); ok {
		rows.verbatim = r.picked[r.body]
		table.cuttable = false // A line end is more often within a body than between two rows.
	}
	if r.times[0] != NoField && needsOrder(table.samples[r.picked[r.times[0]]]) {
		table.cuttable = false
	}
}

// Row returns the current row. An error is final.
func (r *FileReader) Row() (FileRow, error) {
	row := FileRow{Site: r.Text(SiteField), Body: r.readBody()}
	row.Origin, row.Bare, _ = r.originOf(row.Site)
	row.Status, row.HasStatus = parseStatus(r.Text(r.status))
	if r.times[0] == NoField {
		return row, nil
	}
	err := r.reader.readTime(r.reader.index - 1)
	row.Time, row.Precision, row.BadTime = r.reader.row.Time, r.reader.row.Precision, r.reader.row.BadTime
	return row, err
}

// parseStatus reads a number such as 404 or 404.0, perhaps followed by its phrase.
func parseStatus(value string) (status int, ok bool) {
	first, _, _ := strings.Cut(strings.TrimSpace(value), " ")
	x, ok := parseNumber(first)
	if !ok || x != math.Floor(x) { // A null is NaN, which differs from itself.
		return 0, false
	}
	return int(max(0, min(x, 999))), true
}

var unescapeLines = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r", `\t`, "\t")

// literalStart matches the start of JSON, or of a string as a program prints it, such as b'...'. With its
// line breaks restored, such a text would pass for a robots.txt, and lose its first line.
var literalStart = regexp.MustCompile(`^\s*([bu]?['"]|[{\[])`)

func (r *FileReader) readBody() string {
	body := r.Text(r.body)
	word := strings.TrimSpace(body)
	if word != "" && timetext.IsNull(word) {
		return ""
	}
	// Databases write a line break as \n in TSV, so that each row stays on one line.
	if !strings.ContainsAny(body, "\r\n") && strings.Contains(body, `\n`) && hasAgentLine(body) &&
		!literalStart.MatchString(body) {
		body = unescapeLines.Replace(body)
	}
	return body[:min(len(body), r.limit)]
}

// replayPath matches the path under which the Wayback Machine serves a copy of the URL that follows it.
var replayPath = regexp.MustCompile(`^/web/\d{4,14}([a-z]{2}_)?/`)

// parseCopyURL is weburl.ParseSite, but returns the URL that the Wayback Machine's address stands for.
func parseCopyURL(site string) (u weburl.URL, bare, ok bool) {
	u, bare, ok = weburl.ParseSite(site)
	if prefix := replayPath.FindString(u.Path); prefix != "" {
		return weburl.ParseSite(u.Path[len(prefix):])
	}
	return u, bare, ok
}

func isRobotsPath(path string) bool {
	path, _, _ = strings.Cut(path, "?")
	return strings.EqualFold(path, weburl.RobotsPath)
}

// originOf returns the origin whose robots.txt a row holds. The URL of a page gives none, since the text beside it is
// probably the page's own, unless the name of the column of bodies says otherwise.
func (r *FileReader) originOf(site string) (origin weburl.Origin, bare, ok bool) {
	u, bare, ok := parseCopyURL(site)
	isSiteURL := u.Path == "/" || strings.HasPrefix(u.Path, "/?") || isRobotsPath(u.Path)
	if !ok || !isSiteURL && !r.chooser.columns[r.picked[r.body]].hasName(robotsBodyNames...) {
		return weburl.Origin{}, false, false
	}
	return u.Origin, bare, true
}
