package tablefile

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
)

// A delimited table does not declare its separator or where its header is. It may start with title lines, or have no
// header at all. So the head of the text is split by each separator in turn, each split is searched for a header,
// and the separator with the strongest evidence wins. Ties go to the one that gives more columns.

// An evidence says how sure it is that a text is a table under some separator.
type evidence int

// The kinds of evidence, weakest first.
const (
	noEvidence  evidence = iota
	evenRows             // the first row looks like names and nearly all rows have one width, but few hold URLs
	bareURLRows          // most rows hold URLs, and there is no header
	urlRows              // most rows hold URLs, under a row that looks like names
	namedHeader          // a row has a usual name of a URL column, or the one that the user gave
)

// A grid is the head of a text, split by one separator, without its empty rows.
type grid struct {
	separator byte
	quoting   string // as in Options
	rows      []gridRow
}

type gridRow struct {
	values     []string
	raw        string // the row's text, trimmed
	start, end int    // its place in the head
	filled     int    // how many values are not empty
	urls       int    // how many values are URLs
}

// sniffDelimited finds the separator and the header. With hasURLs false, it may
// still return a table, so that the error can name its columns.
func sniffDelimited(h *head, urlColumn string) (best shape, hasURLs bool) {
	names := slices.Concat(urlNames, pathNames)
	if urlColumn != "" {
		names = []string{urlColumn}
	}
	strongest := noEvidence
	for _, separator := range []byte{noSeparator, '\t', ',', ';', '|'} {
		g := newGrid(h, separator)
		header, found := g.findHeader(names)
		isWider := found != noEvidence && len(g.rows[header].values) > len(best.schema)
		if found > strongest || found == strongest && isWider {
			best = g.shape(header, found != bareURLRows)
			strongest = found
		}
	}
	if strongest <= evenRows {
		if found, ok := sniffSpaces(h, names); ok {
			return found, true
		}
	}
	return best, strongest > evenRows
}

// sniffSpaces tries the space as a separator. Titles and URLs contain spaces too, so it demands more than the others
// do: a named header, and below it rows that mostly have its width and hold a URL.
func sniffSpaces(h *head, names []string) (shape, bool) {
	g := newGrid(h, ' ')
	header, found := g.findHeader(names)
	if found != namedHeader || header == len(g.rows)-1 {
		return shape{}, false
	}
	width := len(g.rows[header].values)
	fits := g.share(header+1, func(row gridRow) bool { return len(row.values) == width && row.urls > 0 })
	return g.shape(header, true), width > 1 && fits > mostly
}

func newGrid(h *head, separator byte) *grid {
	g := &grid{separator: separator, quoting: h.quoting}
	d := &delimited{separator: separator, stated: h.quoting}
	s := textfile.Over(h.text, h.lineEnd)
	for start := 0; start < len(h.text) && len(g.rows) < sampleRows; start = int(s.Offset()) {
		length := d.splitAnyWidth(s)
		row := gridRow{raw: string(trim(s.Window()[:length])), start: start, end: start + length}
		for _, f := range d.fields {
			row.values = append(row.values, d.value(s.Window(), f))
		}
		row.filled = len(filter(row.values, func(value string) bool { return value != "" }))
		row.urls = len(filter(row.values, isURL))
		// Excel's "sep=;" belongs to the title, and a line that starts with a bar is Markdown. A caption may start
		// either way, so a URL between tabs outweighs both.
		isMarkup := isFiller([]byte(row.raw)) || strings.HasPrefix(row.raw, "sep=") || strings.HasPrefix(row.raw, "|")
		if row.filled > 0 && (!isMarkup || separator == '\t' && row.urls > 0) {
			g.rows = append(g.rows, row)
		}
		s.Advance(length)
	}
	return g
}

// findHeader returns the index of the header, or for bareURLRows 0, and the evidence that the grid is a table.
// names are those that the URL column may have. Where several rows could be the header, the one with most values
// wins, since a title has few.
func (g *grid) findHeader(names []string) (int, evidence) {
	if header, ok := g.fullest(maxTitle, func(i int) bool { return g.isNamedHeader(i, names) }); ok {
		return header, namedHeader
	}
	width := g.usualWidth()
	if width < 2 {
		return 0, noEvidence
	}
	hasWidth := func(row gridRow) bool { return len(row.values) == width }
	hasURL := func(row gridRow) bool { return row.urls > 0 }
	firstData := slices.IndexFunc(g.rows, func(row gridRow) bool { return hasWidth(row) && hasURL(row) })
	if firstData < 0 || firstData >= maxTitle || g.share(firstData, hasURL) < mostly {
		if g.rows[0].looksLikeNames() && g.share(0, hasWidth) > 0.9 {
			return 0, evenRows
		}
		return 0, noEvidence
	}
	// The header is normally above firstData. But that row may be a title that holds a URL and is padded to the
	// table's width, so a later row can be the header too, if it has more values than every row above it.
	isHeader := func(i int) bool {
		row := g.rows[i]
		isAsFull := func(above gridRow) bool { return above.filled >= row.filled }
		return hasWidth(row) && row.looksLikeNames() && (i < firstData || !slices.ContainsFunc(g.rows[:i], isAsFull))
	}
	if header, ok := g.fullest(min(len(g.rows)-1, maxTitle), isHeader); ok {
		return header, urlRows
	}
	// One row that shows where its URL ends speaks for all, if they have the same width.
	endsURL := func(row gridRow) bool { return row.endsURLAt(g.separator) }
	isEven := g.share(firstData, hasWidth) > 0.9 && slices.ContainsFunc(g.rows[firstData:], endsURL)
	if g.separator == '\t' || isEven || g.share(firstData, gridRow.isMoreThanURL) > mostly {
		return 0, bareURLRows
	}
	return 0, noEvidence
}

// fullest returns the row with most values among those before end that pass a test. Ties go to the first.
func (g *grid) fullest(end int, test func(i int) bool) (best int, ok bool) {
	for i := range min(end, len(g.rows)) {
		if (!ok || g.rows[i].filled > g.rows[best].filled) && test(i) {
			best, ok = i, true
		}
	}
	return best, ok
}

// share returns the fraction of the rows from start on that pass a test. There must be at least one.
func (g *grid) share(start int, test func(gridRow) bool) float64 {
	return float64(len(filter(g.rows[start:], test))) / float64(len(g.rows)-start)
}

// usualWidth returns the commonest number of fields. Ties go to later rows, which are less likely to be titles.
func (g *grid) usualWidth() int {
	widths := make([]int, len(g.rows))
	for i, row := range g.rows {
		widths[i] = len(row.values)
	}
	return commonest(widths)
}

// isNamedHeader reports whether row i is a header that has one of the names.
func (g *grid) isNamedHeader(i int, names []string) bool {
	row := g.rows[i]
	// Names are compared without their punctuation. A value that holds another separator was split by the wrong one,
	// and one such as "URL:" is a label in a title.
	urlColumn := slices.IndexFunc(row.values, func(value string) bool {
		return column{name: value}.hasName(names...) && !strings.ContainsAny(value, ",;\t|:/")
	})
	// Below a full row of data, the name is only a value, such as "link" in a column of kinds.
	isData := func(above gridRow) bool { return above.urls > 0 && above.filled >= max(row.filled, 3) }
	switch {
	case urlColumn < 0 || row.urls > 0 || slices.ContainsFunc(g.rows[:i], isData):
		return false
	case i == 0:
		return true
	case i == len(g.rows)-1: // a table with a short title and no rows
		return i < 4 && row.filled > 1
	}
	// Below the first line the name could be a word of prose, so a third of the later rows must have a URL under it.
	hasURL := func(below gridRow) bool {
		return urlColumn < len(below.values) && (isURL(below.values[urlColumn]) || holdsTarget(below.values[urlColumn]))
	}
	return g.share(i+1, hasURL) >= 1.0/3
}

// looksLikeNames reports whether a row has several values, and none is a URL, a number, a time or a long text.
func (row gridRow) looksLikeNames() bool {
	const longestName = 64
	isData := func(value string) bool {
		return value != "" && (isNumber(value) || isTime(value) || len(value) > longestName)
	}
	return row.urls == 0 && row.filled > 1 && utf8.ValidString(row.raw) && !slices.ContainsFunc(row.values, isData)
}

// isMoreThanURL tells a row of several values from a single URL that contains the separator. It is several values if
// the first is quoted or is no URL, or a later one is a time.
func (row gridRow) isMoreThanURL() bool {
	hasTime := slices.ContainsFunc(row.values[1:], func(v string) bool { return v != "" && isSpelledTime(v) })
	return len(row.values) > 1 && (!isURL(row.values[0]) || row.raw[0] == '"' || hasTime)
}

// endsURLAt reports whether the row's first separator is unlikely to be part of a URL. It is if it is a bar, has a
// space after it, or follows a whole file name with no parameter such as ";jsessionid=1" to come.
func (row gridRow) endsURLAt(separator byte) bool {
	url, rest, found := strings.Cut(row.raw, string(separator))
	if !found || strings.Contains(url, " ") {
		return false
	}
	inQuery := strings.Contains(url, "?")
	return strings.HasPrefix(rest, " ") ||
		!inQuery && (separator == '|' || pathEnd.MatchString(url) && !strings.Contains(rest, "="))
}

// shape describes the table that starts at row first. Without a header, its columns are named 1, 2 and so on.
func (g *grid) shape(first int, isHeader bool) shape {
	row := g.rows[first]
	d := &delimited{separator: g.separator, width: len(row.values), stated: g.quoting}
	found := shape{format: Delimited, syntax: d, title: row.start, headerless: !isHeader}
	if isHeader {
		d.header = row.raw
		found.header = row.end - row.start
		found.schema = textColumns(row.values...)
		return found
	}
	d.width = g.usualWidth()
	for i := range d.width {
		found.schema = append(found.schema, textColumns(strconv.Itoa(i+1))...)
	}
	return found
}
