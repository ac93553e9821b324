package plan

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// An originFile is a word of the form ORIGIN=FILE or ORIGIN@TIME=FILE.
type originFile struct {
	origin, file string
	dated        bool
	from         string // is TIME as written
}

// datedOrigin matches ORIGIN@TIME. Otherwise what follows an "@" is a host, which has a dot before any colon.
var datedOrigin = regexp.MustCompile(`^(.+://[^@]+)@([^@.:]*|\d[^@.:]*[T ][^@]*|\d+\.\d+\.\d+)$`)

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
	in, err := l.statFile(ctx, f.file)
	if err != nil {
		return err
	}
	if in.Entry.IsFolder {
		return fmt.Errorf("%s is a folder; ORIGIN=FILE takes one robots.txt", in.Name)
	}
	site, _ := weburl.Parse(f.origin)
	for _, other := range l.inputs {
		for _, c := range other.Copies {
			overlaps := c.Time.Equal(from) || c.Time.IsZero() || from.IsZero()
			if c.Origin == site.Origin && overlaps && other.Name != in.Name {
				return usage.Errorf("%s is given two files, %s and %s; keep one, "+
					"or give each the time from which it held: ORIGIN@TIME=FILE", f.origin, other.Name, in.Name)
			}
		}
	}
	in.Role, in.Kind, in.Entry.Address = RoleRobots, KindCopies, absolute(in.Entry.Address)
	in.Copies = []Copy{{
		Name: in.Name, File: in.Entry, Origin: site.Origin,
		Kind: analyze.FetchSupplied, Time: from, TimePrecision: f.precision(), Status: http.StatusOK,
	}}
	l.add(in)
	return nil
}
