package explain

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// A match is a URL and what the audit has of it.
type match struct {
	url    string
	parsed weburl.URL // zero if it cannot be read
	sample
	notes []string
}

// find looks for the URL as it was typed, and then for what the user may have meant.
func (t *tables) find(url string, limit int) *match {
	m := t.lookUp(url, limit)
	if m.count > 0 {
		return m
	}
	if m.parsed.Host == "" && lacksScheme(m.url) {
		m = t.guessScheme(strings.TrimPrefix(m.url, "//"), limit)
	}
	t.noteOtherScheme(m)
	return m
}

// lookUp takes the rows that spell the URL as given, or else those that mean the same.
func (t *tables) lookUp(url string, limit int) *match {
	m := &match{url: plaintext.ValidUTF8(weburl.Unbracket(strings.TrimSpace(url))), sample: sample{limit: limit}}
	m.parsed, _ = weburl.Parse(url)
	for row := range t.captures(m.parsed.Origin, m.url) {
		m.add(row)
	}
	if m.count > 0 || m.parsed.Host == "" {
		return m
	}
	wanted := weburl.AppendPathKey(nil, m.parsed.Path)
	var key []byte
	for row := range t.captures(m.parsed.Origin, "") {
		u, _ := weburl.Parse(row.URL.URL)
		key = weburl.AppendPathKey(key[:0], u.Path)
		if bytes.Equal(key, wanted) {
			m.add(row)
		}
	}
	if m.count > 0 {
		m.notes = append(m.notes, "The audit does not have this spelling of the URL, "+
			"but has others with the same origin and path.")
	}
	return m
}

func lacksScheme(url string) bool {
	host, _, _ := strings.Cut(strings.TrimPrefix(url, "//"), "/")
	_, ok := weburl.Parse("https://" + host)
	return ok && !strings.Contains(host, "@") && !strings.HasSuffix(host, ":")
}

// guessScheme prefers the scheme with captures, then the one with a robots.txt, then https.
func (t *tables) guessScheme(rest string, limit int) *match {
	var best *match
	bestRank := -1
	for _, scheme := range []string{"https", "http"} {
		m := t.lookUp(scheme+"://"+rest, limit)
		rank := 0
		if hasAny(rowsOf(t, report.Robots, m.parsed.Origin)) {
			rank = 1
		}
		if m.count > 0 {
			rank = 2
		}
		if rank > bestRank {
			best, bestRank = m, rank
		}
	}
	best.notes = append(best.notes, fmt.Sprintf(
		"No scheme was given, so %s:// was assumed. Under another scheme it is another site, "+
			"with its own robots.txt.", best.parsed.Scheme))
	return best
}

// noteOtherScheme points from http to https, or back, if the audit has the URL there.
func (t *tables) noteOtherScheme(m *match) {
	other := m.parsed
	other.Scheme = map[string]string{"http": "https", "https": "http"}[other.Scheme]
	if other.Scheme != "" && hasAny(t.captures(other.Origin, other.String())) {
		m.notes = append(m.notes, "The audit has this path on another site, judged apart: "+other.String())
	}
}

// A sample counts any number of rows, and keeps a few: the first of each verdict and
// reason, then the last row, then those where the deciding rule changes, then the earliest.
type sample struct {
	limit  int // 0 keeps all
	count  int64
	totals []Total

	firsts, changes, earliest []numberedRow
	last                      numberedRow
}

type numberedRow struct {
	number int64
	judgedRow
}

func (s *sample) add(row judgedRow) {
	s.count++
	this := numberedRow{s.count, row}
	i := slices.IndexFunc(s.totals, func(t Total) bool { return t.Verdict == row.Verdict && t.Reason == row.Reason })
	switch {
	case i < 0:
		i = len(s.totals)
		s.totals = append(s.totals, Total{row.Verdict, row.Reason, 0})
		s.firsts = append(s.firsts, this)
	case len(s.changes) < s.limit && (row.Verdict != s.last.Verdict || row.Rule != s.last.Rule):
		s.changes = append(s.changes, this)
	}
	if s.limit == 0 || len(s.earliest) < s.limit {
		s.earliest = append(s.earliest, this)
	}
	s.totals[i].Captures++
	s.last = this
}

// rows returns the kept rows in the table's order.
func (s *sample) rows() []judgedRow {
	// However low the limit, a disallowed capture is among those shown.
	rank := func(r numberedRow) int { return slices.Index([]string{"disallowed", "unknown", "allowed"}, r.Verdict) }
	slices.SortStableFunc(s.firsts, func(a, b numberedRow) int { return cmp.Compare(rank(a), rank(b)) })
	kept := map[int64]judgedRow{}
	for _, row := range slices.Concat(s.firsts, []numberedRow{s.last}, s.changes, s.earliest) {
		if row.URL != nil && (s.limit == 0 || len(kept) < s.limit) {
			kept[row.number] = row.judgedRow
		}
	}
	var rows []judgedRow
	for _, number := range slices.Sorted(maps.Keys(kept)) {
		rows = append(rows, kept[number])
	}
	return rows
}
