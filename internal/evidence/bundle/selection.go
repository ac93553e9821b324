package bundle

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// A selection is the captures that a bundle lists: those of the sites and URLs named, or else the disallowed ones.
// A line of a server's log that may be a person's is listed only if its URL is named.
type selection struct {
	tables history.Tables
	named  map[weburl.Origin][]*namedPart
	parts  []*namedPart
	// crawlers, if not nil, has the only ones to list, in lower case.
	crawlers map[string]bool
	// withheld counts the private rows that the last reading left out.
	withheld int
}

// A namedPart is the value of one --site or --url.
type namedPart struct {
	flag, word string
	pathKey    string // empty for a site
	isFound    bool
}

func newSelection(tables history.Tables, request Request) (*selection, error) {
	s := &selection{tables: tables, named: map[weburl.Origin][]*namedPart{}}
	for _, site := range request.Sites {
		origins := originsOfSite(strings.TrimSpace(site))
		if origins == nil {
			return nil, usage.Errorf("--site %q is not a site; write it like example.com or https://example.com", site)
		}
		s.add(&namedPart{flag: "--site", word: site}, origins...)
	}
	for _, url := range request.URLs {
		u, ok := weburl.Parse(url)
		if !ok {
			return nil, usage.Errorf("--url %q is not a whole URL; write it like https://example.com/page", url)
		}
		s.add(&namedPart{flag: "--url", word: url, pathKey: pathKeyOf(u)}, u.Origin)
	}
	return s, s.setCrawlers(request.Crawlers)
}

// setCrawlers fails if the audit has no capture by any of them.
func (s *selection) setCrawlers(tokens []string) error {
	if len(tokens) == 0 {
		return nil
	}
	s.crawlers = map[string]bool{}
	for _, token := range tokens {
		s.crawlers[strings.ToLower(token)] = true
	}
	const maxNamed = 20
	var others []string
	for row, err := range s.rowsOfOrigins(report.Equal{Column: "client_kind", Value: "crawler"}) {
		if err != nil || s.crawlers[strings.ToLower(row.Crawler)] {
			return err
		}
		if len(others) < maxNamed && !slices.Contains(others, row.Crawler) {
			others = append(others, row.Crawler)
		}
	}
	slices.Sort(others)
	return usage.Errorf("--crawler leaves no capture; the crawlers that made some include: %s",
		cmp.Or(strings.Join(others, ", "), "none"))
}

func pathKeyOf(u weburl.URL) string { return string(weburl.AppendPathKey(nil, u.Path)) }

// originsOfSite returns an origin as it is, and for a bare host both schemes, with and without "www.".
func originsOfSite(site string) (origins []weburl.Origin) {
	spellings := []string{site}
	if !strings.Contains(site, "://") {
		host := strings.TrimPrefix(strings.ToLower(site), "www.")
		spellings = []string{"https://" + host, "http://" + host, "https://www." + host, "http://www." + host}
	}
	for _, spelling := range spellings {
		if u, ok := weburl.Parse(spelling); ok && u.Path == "/" {
			origins = append(origins, u.Origin)
		}
	}
	return origins
}

func (s *selection) add(part *namedPart, origins ...weburl.Origin) {
	s.parts = append(s.parts, part)
	for _, origin := range origins {
		s.named[origin] = append(s.named[origin], part)
	}
}

func (s *selection) isNamed() bool { return len(s.parts) > 0 }

// rows yields the selected rows, in the order of the table.
func (s *selection) rows() iter.Seq2[*report.URL, error] {
	var where []report.Equal
	if !s.isNamed() {
		where = []report.Equal{{Column: "verdict", Value: analyze.Disallowed.String()}}
	}
	return func(yield func(*report.URL, error) bool) {
		s.withheld = 0
		for row, err := range s.rowsOfOrigins(where...) {
			if (err != nil || s.includes(row)) && !yield(row, err) {
				return
			}
		}
	}
}

// rowsOfOrigins yields the rows of the named origins that meet the conditions, or of all origins if none is named.
func (s *selection) rowsOfOrigins(where ...report.Equal) iter.Seq2[*report.URL, error] {
	if !s.isNamed() {
		return report.URLs.Rows(s.tables.Folder, where...)
	}
	byKey := func(a, b weburl.Origin) int { return bytes.Compare(a.AppendKey(nil), b.AppendKey(nil)) }
	return func(yield func(*report.URL, error) bool) {
		for _, origin := range slices.SortedFunc(maps.Keys(s.named), byKey) {
			for row, err := range history.RowsOf(s.tables, report.URLs, origin, where...) {
				if !yield(row, err) || err != nil {
					return
				}
			}
		}
	}
}

func (s *selection) includes(row *report.URL) bool {
	if s.crawlers != nil && !s.crawlers[strings.ToLower(row.Crawler)] {
		return false
	}
	isSelected, isNamedURL := !s.isNamed(), false
	if s.isNamed() {
		u, _ := weburl.Parse(row.URL)
		pathKey := pathKeyOf(u)
		for _, part := range s.named[history.OriginOf(row.Origin)] {
			if part.pathKey == "" || part.pathKey == pathKey {
				part.isFound, isSelected, isNamedURL = true, true, isNamedURL || part.pathKey != ""
			}
		}
	}
	if isSelected && !isNamedURL && row.IsPrivate() {
		s.withheld++
		return false
	}
	return isSelected
}

// checkAllFound fails if a site or URL matched none of the rows that have been read.
func (s *selection) checkAllFound() error {
	for _, part := range s.parts {
		if !part.isFound {
			return fmt.Errorf("%s has no capture for %s %s; check its scheme, host and port, and any --crawler",
				s.tables.Name, part.flag, part.word)
		}
	}
	return nil
}
