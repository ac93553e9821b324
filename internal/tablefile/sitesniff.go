package tablefile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// siteNames are the usual names of a column of sites. The more exact a name is about the origin, the earlier it is.
var siteNames = slices.Concat([]string{"url", "uri", "robots_url", "robots_txt_url", "warc_target_uri", "origin"},
	[]string{"host", "hostname", "fqdn", "domain", "domain_name", "site", "website", "link", "address"},
	reversedSiteNames)

// reversedSiteNames are those of a column of hosts written as "com.example", as in Common Crawl's ranks.
var reversedSiteNames = []string{"host_rev", "domain_rev", "rev_host", "reversed_host", "host_reversed"}

func isSite(value string) bool {
	_, _, ok := weburl.ParseSite(value)
	return ok
}

// sniffSites finds the separator and the header of a text whose rows each name a site. It differs from sniffDelimited
// in that a site may be a bare host, and in that the rest of a row may be a file of many lines, and longer than the
// head. So a header is recognised by the one row below it, and not by the shares of rows that agree with it.
func sniffSites(h *head, siteColumn string) (shape, error) {
	if title, ok := listsSites(h); ok {
		lines := &siteRows{delimited: &delimited{separator: noSeparator, width: 1}, verbatim: absent}
		return shape{format: Delimited, syntax: lines, schema: textColumns("1"), title: title, headerless: true}, nil
	}
	names := siteNames
	if siteColumn != "" {
		names = []string{siteColumn}
	}
	var best shape
	strongest := noEvidence
	for _, separator := range []byte{noSeparator, '\t', ',', ';', '|', ' '} {
		g := newGrid(h, separator)
		g.rows = slices.DeleteFunc(g.rows, func(row gridRow) bool { return isComment([]byte(row.raw), separator) })
		first, found := g.findSiteHeader(names)
		if found == noEvidence {
			continue
		}
		// Titles and names contain spaces too, so the space must do better than the others, and not only as well.
		isWider := len(g.rows[first].values) > len(best.schema) && separator != ' '
		if found > strongest || found == strongest && isWider {
			best, strongest = g.shape(first, found != bareURLRows), found
		}
	}
	if strongest == noEvidence {
		return shape{}, ErrNotTable
	}
	best.syntax = &siteRows{delimited: best.syntax.(*delimited), verbatim: absent}
	return best, nil
}

// SitesIn returns the hosts and URLs of a cell of a list, which may have several, and a comment after them.
func SitesIn(cell string) (sites []weburl.URL) {
	words := siteWords(cell)
	for i, word := range words {
		u, bare, ok := weburl.ParseSite(word)
		switch {
		case !ok && i == 0: // It is a sentence, which may mention a site.
			return nil
		case ok && (i == 0 || !bare || u.HasKnownEnding()): // What follows a comma in a URL's path is no host.
			sites = append(sites, u)
		}
	}
	return sites
}

func namesSite(cell string) bool { return len(SitesIn(cell)) > 0 }

func siteWords(text string) []string {
	if text != "" && !strings.ContainsAny(text, " \t,;|") {
		return []string{strings.Trim(text, `"'`)} // Brackets may be those of an IPv6 address.
	}
	isBetween := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;|"'[]`, r) }
	words := strings.FieldsFunc(text, isBetween)
	if comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); comment >= 0 {
		return words[:comment]
	}
	return words
}

// listsSites reports whether the text is no table, but has several sites on some lines and mostly nothing else.
// title is the length of what precedes the first site.
func listsSites(h *head) (title int, ok bool) {
	isName := func(word string) bool { return column{name: word}.hasName(siteNames...) }
	var above []string // the words of the line before the first site
	var lines, onlySites, several int
	for _, line := range h.lines {
		words := siteWords(line.text)
		if len(words) == 0 || line.text[0] == '#' {
			continue
		}
		if lines == 0 && !slices.ContainsFunc(words, isSite) {
			above, title = words, line.end
			continue
		}
		if lines++; lines == 1 && len(above) > 1 && len(above) >= len(words) && slices.ContainsFunc(above, isName) {
			return 0, false // That is a header, which says which one column is the site.
		}
		if !slices.ContainsFunc(words, func(word string) bool { return !isSite(word) }) {
			onlySites++
			several += min(1, len(words)-1)
		}
	}
	return title, several > 0 && 2*onlySites >= lines
}

// siteRows is the syntax of a delimited table that may have comments between its rows.
type siteRows struct {
	*delimited
	verbatim int // the column of robots.txt files, whose values keep their spaces and line ends, or absent
}

func (d *siteRows) parse(s *textfile.Scanner, lineEnd int, row cells) record {
	line := trim(s.Window()[:lineEnd])
	if bytes.HasPrefix(line, []byte("#")) && (d.width == 1 || isComment(line, d.separator)) {
		return record{length: lineEnd}
	}
	r := d.delimited.parse(s, lineEnd, row)
	if d.verbatim == absent || !r.isRow || r.lost {
		return r
	}
	if len(d.fields) < d.width && !slices.ContainsFunc(row.values, isSite) {
		// This may be a line of a file whose quotes are missing.
		return lostRow(r.length, fmt.Sprintf("the row has %d of %d fields; "+
			"put quotes round a robots.txt, and double those within it", len(d.fields), d.width))
	}
	if d.verbatim >= len(d.fields) {
		return r
	}
	f := d.fields[d.verbatim]
	value := trim(s.Window()[f.start:f.end])
	switch {
	case d.quoting == noQuotes && bytes.HasPrefix(value, []byte(`"`)):
		// The rest of the file may be on the following lines, so this line's part of it must not pass for all.
		return lostRow(r.length, "the quote round the robots.txt is not closed, or is followed by more text")
	case f.quoted && d.quoting == backslashQuotes:
		row.values[d.verbatim] = unescapeBackslashes.Replace(string(value[1 : len(value)-1]))
	case f.quoted:
		row.values[d.verbatim] = strings.ReplaceAll(string(value[1:len(value)-1]), `""`, `"`)
	}
	return r
}

// isComment reports whether a line starts with "#" and is not a header such as "#,domain".
func isComment(line []byte, separator byte) bool {
	rest, ok := bytes.CutPrefix(line, []byte("#"))
	return ok && (bytes.HasPrefix(rest, []byte(" ")) || bytes.IndexByte(rest, separator) < 0)
}

// findSiteHeader returns the index of the header, or of the first row if there is none.
func (g *grid) findSiteHeader(names []string) (int, evidence) {
	if header, ok := g.fullest(maxTitle, func(i int) bool { return g.namesSiteColumn(i, names) }); ok {
		return header, namedHeader
	}
	width := g.usualWidth()
	isData := func(row gridRow) bool { return len(row.values) == width && slices.ContainsFunc(row.values, isSite) }
	first := slices.IndexFunc(g.rows, isData)
	switch {
	case first < 0 || first >= maxTitle || g.share(first, isData) < mostly:
		if len(g.rows) > 1 && g.separator != ' ' && g.rows[0].looksLikeNames() && width == len(g.rows[0].values) {
			return 0, evenRows // so that the error can name the columns
		}
		return 0, noEvidence
	case first > 0 && len(g.rows[first-1].values) == width && g.rows[first-1].looksLikeNames():
		return first - 1, urlRows
	}
	return first, bareURLRows
}

// namesSiteColumn reports whether row i has one of the names of a column of sites, with a site soon below it.
func (g *grid) namesSiteColumn(i int, names []string) bool {
	const nearRows = 8
	row := g.rows[i]
	isData := func(above gridRow) bool {
		return above.filled >= row.filled && slices.ContainsFunc(above.values, isSite)
	}
	if slices.ContainsFunc(g.rows[:i], isData) {
		return false
	}
	below := g.rows[i+1 : min(i+1+nearRows, len(g.rows))]
	for at, name := range row.values {
		if !(column{name: name}).hasName(names...) || strings.ContainsAny(name, ",;\t|:/") {
			continue
		}
		hasSite := func(r gridRow) bool { return len(r.values) == len(row.values) && isSite(r.values[at]) }
		// A table may have no rows, or bad ones, so a header on the first line needs no site below it.
		isFirstLine := i == 0 && g.separator != ' ' && (row.filled > 1 || len(below) == 0) && !isData(row)
		if isFirstLine || slices.ContainsFunc(below, hasSite) {
			return true
		}
	}
	return false
}
