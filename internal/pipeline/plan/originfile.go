package plan

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// An originFile is a word of the form ORIGIN=FILE or ORIGIN@TIME=FILE.
type originFile struct {
	origin, file string
	dated        bool
	from         string // is TIME as written
}

// datedOrigin matches ORIGIN@TIME. Otherwise what follows an "@" is a host, which has a dot before any colon.
var datedOrigin = regexp.MustCompile(`^(.+://.+)@([^@.:]*|\d[^@.:]*[T ][^@]*|\d+\.\d+\.\d+)$`)

// cutOriginFile reads such a word. An address such as s3://bucket/crawl=x does not count as one.
func cutOriginFile(word string) (f originFile, ok bool) {
	origin, file, found := strings.Cut(word, "=")
	if match := datedOrigin.FindStringSubmatch(origin); match != nil && match[2] != "localhost" {
		origin, f.from, f.dated = match[1], match[2], true
	}
	u, ok := weburl.Parse(origin)
	f.origin, f.file = u.Origin.String(), file
	return f, found && ok && (u.Path == "/" || u.IsRobots())
}

// checkOriginFiles refuses the words that were meant as ORIGIN=FILE and would be taken for web addresses. The site
// that they name must never be asked for anything.
func checkOriginFiles(request *Request) error {
	for i, word := range slices.Concat(request.Inputs, request.Options.Robots) {
		f, isOriginFile := cutOriginFile(word)
		switch {
		case isOriginFile && i < len(request.Inputs):
			return usage.Errorf("%s is no INPUT; give it as --robots %[1]s", f.redacted())
		case !isOriginFile && seemsOriginFile(word):
			origin, _, _ := strings.Cut(word, "=")
			return usage.Errorf("%s=...: an ORIGIN is a scheme and a host with no path, since one robots.txt serves "+
				"a whole site; write it like https://example.com=robots.txt. In a web address, write = as %%3D",
				store.Redact(origin))
		}
	}
	return nil
}

// seemsOriginFile reports whether a web address ends in "=FILE". An "=" is also part of a query, and of the
// folders of a data set, such as crawl=CC-MAIN-2024-10/.
func seemsOriginFile(word string) bool {
	address, query, _ := strings.Cut(word, "?")
	if _, isURL := weburl.Parse(strings.SplitN(address, "=", 2)[0]); !isURL {
		return false
	}
	isData := func(name string) bool {
		return archiveName.MatchString(name) || isNamedLikeSourceTable(name) ||
			isListing(name) || logName.MatchString(name)
	}
	if _, file, found := strings.Cut(address, "="); found {
		isShard := strings.Contains(file, "/") && otherTableName.MatchString(file)
		return isLocalFile(file) || !isData(file) && !isShard
	}
	file := query[strings.LastIndexByte(query, '=')+1:]
	return strings.Contains(query, "=") && !isData(address) && !isData(file) &&
		(isLocalFile(file) || strings.HasPrefix(file, report.GitPrefix))
}

func isLocalFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// redacted returns the word in its one spelling, and without credentials.
func (f originFile) redacted() string {
	origin := f.origin
	switch {
	case f.precision() == timetext.Day:
		origin += "@" + ParseTime(f.from).Format(time.DateOnly)
	case f.dated:
		origin += "@" + ParseTime(f.from).Format(time.RFC3339Nano)
	}
	return origin + "=" + store.Redact(f.file)
}

// precision is a day for a TIME that is a date alone, and otherwise 0.
func (f originFile) precision() time.Duration {
	if t, _ := timetext.Parse(f.from, 0); t.Precision == timetext.Day { // A time that cannot be read is refused.
		return timetext.Day
	}
	return 0
}

func (l *lister) addOriginFile(ctx context.Context, f originFile) error {
	from := ParseTime(f.from)
	if f.dated && from.IsZero() {
		return usage.Errorf("%s@TIME=FILE: the time is not known; "+
			"write it like 2025-03-14 or 2025-03-14T06:00:00Z", l.asSource(f.origin))
	}
	open, kind := l.statFile, KindCopies
	if strings.HasPrefix(f.file, report.GitPrefix) {
		open, kind = l.openFileHistory, KindGit
	}
	if f.dated && kind == KindGit {
		return usage.Errorf("%s has the times of its commits; give it as ORIGIN=git:FILE, with no @TIME", f.file)
	}
	in, err := open(ctx, f.file)
	if err != nil {
		return err
	}
	if in.Entry.IsFolder {
		return fmt.Errorf("%s is a folder; ORIGIN=FILE takes one robots.txt", in.Name)
	}
	site, _ := weburl.Parse(f.origin)
	for _, other := range l.inputs {
		for _, c := range other.Copies {
			// A history fits beside a dated file or another history, such as that of the file's earlier name.
			isAlways := c.Time.IsZero() && other.Kind != KindGit || from.IsZero() && kind != KindGit
			overlaps := isAlways || f.dated && c.Time.Equal(from)
			if c.Origin == site.Origin && overlaps && other.Name != in.Name {
				return usage.Errorf("%s is given two files, %s and %s; keep one, "+
					"or give each the time from which it held: ORIGIN@TIME=FILE", f.origin, other.Name, in.Name)
			}
		}
	}
	in.Role, in.Kind, in.Entry.Address = RoleRobots, kind, absolute(in.Entry.Address)
	in.Copies = []Copy{{
		Name: in.Name, File: in.Entry, Origin: site.Origin,
		Kind: analyze.FetchSupplied, Time: from, TimePrecision: f.precision(), Status: http.StatusOK,
	}}
	l.add(in)
	return nil
}
