package sitepath

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// Advice says how to name files so that they are read.
const Advice = "name each robots.txt after its site, with any date, " +
	"as in example.com.txt, example.com/robots.txt or 2024-03-01/example.com.txt"

// A File is what a path says of a robots.txt.
type File struct {
	// Origin has the scheme https and stands for http too, if the path names no scheme. AnyScheme says so.
	Origin    weburl.Origin
	AnyScheme bool
	Time      timetext.Time // is null if the path has no date
	// Doubtful says that the name could as well be that of a script or a document, as "update.sh" could.
	Doubtful bool
}

// A Naming holds what one path cannot tell, and the paths of a folder can together.
type Naming struct {
	// Above has the last names of the folder's own path. They count only for a path that has no host.
	Above []string       `json:",omitempty"`
	Order timetext.Order `json:",omitempty"`
	// Joined says that the names begin with a date or "robots" and then a hyphen or a dot, which could otherwise
	// be the start of their hosts.
	Joined bool `json:",omitempty"`
}

// NamingOf returns the naming of the paths, with slashes, below a folder. order may be 0.
func NamingOf(folder string, paths []string, order timetext.Order) (Naming, error) {
	above := strings.Split(strings.Trim(folder, "/"), "/")
	n := Naming{Above: above[max(0, len(above)-2):], Order: order, Joined: areJoined(paths)}
	if order != 0 {
		return n, nil
	}
	var seen timetext.Order
	var ambiguous string
	for _, file := range paths {
		if !dayAndMonth.MatchString(file) {
			continue
		}
		f, err := n.parse(file)
		if seen |= f.Time.Order; errors.Is(err, timetext.ErrAmbiguous) {
			ambiguous = file
		}
	}
	if seen == timetext.DayFirst || seen == timetext.MonthFirst {
		n.Order = seen
	} else if ambiguous != "" {
		return n, fmt.Errorf("the date in %.200q could be day first or month first, and the other names do not "+
			"settle it; say which with --date-order dmy or --date-order mdy", ambiguous)
	}
	return n, nil
}

// areJoined goes by the majority, since a program names all its files alike. A lone name with a dot there is more
// likely that of a host such as robots.example.com.
func areJoined(paths []string) bool {
	var hosts, hyphens, dots int
	for _, file := range paths {
		for name := range strings.SplitSeq(file, "/") {
			if !strings.ContainsFunc(name, unicode.IsLetter) {
				continue
			}
			rest := new(reading).cutSuffixes(name)
			if !isHost(rest) {
				continue
			}
			hosts++
			if found := prefix().FindStringSubmatch(rest); found != nil && isHost(rest[len(found[0]):]) {
				hyphens += strings.Count(found[2][:1], "-")
				dots += strings.Count(found[2][:1], ".")
			}
		}
	}
	return 2*hyphens > hosts || 2*dots > hosts && dots > 1
}

// Parse reads a path below the folder. It reports false if that is not the path of a site's robots.txt.
func (n Naming) Parse(file string) (File, bool) {
	f, err := n.parse(file)
	return f, err == nil
}

var (
	errOtherFile = errors.New("not named after one site")
	// document matches the files that describe a folder, whose ending is also that of Moldova's domains.
	document = regexp.MustCompile(`(?i)^(readme|licen[cs]e|changelog|contributing|notes|todo)\.md$`)
	// numbered matches the end of a name under which wget or a browser saves a file for the second time.
	numbered        = regexp.MustCompile(`(\.txt\.\d{1,3}| ?\(\d{1,3}\)\.txt)$`)
	doubtfulEndings = []string{".md", ".py", ".sh", ".pl", ".rs", ".zip", ".java", ".data"}
)

func (n Naming) parse(file string) (File, error) {
	if strings.Count(file, "/") >= 2 {
		file = yearMonthDayFolders.ReplaceAllString(file, "$1$2-$3-$4$5")
	}
	folder, name := path.Split(file)
	name = numbered.ReplaceAllString(name, ".txt")
	r := reading{joined: n.Joined}
	for part := range strings.SplitSeq(folder, "/") {
		r.readFolder(part)
	}
	if strings.Contains("/"+file, "/.") || document.MatchString(name) || !r.readName(name) {
		return File{}, errOtherFile
	}
	for i := len(n.Above) - 1; i >= 0 && len(r.hosts) == 0; i-- {
		r.readFolder(n.Above[i])
	}
	host, ok := oneHost(r.hosts)
	if !ok {
		return File{}, errOtherFile
	}
	u, _, _ := weburl.ParseSite(cmp.Or(r.scheme, "https") + "://" + host)
	f := File{Origin: u.Origin, AnyScheme: r.scheme == ""}
	f.Doubtful = host == name && slices.Contains(doubtfulEndings, strings.ToLower(path.Ext(name)))
	var err error
	f.Time, err = oneTime(r.dates, n.Order)
	return f, err
}

// oneHost returns the last host, if the others only group it or served it: they are its parent domains, or an archive.
func oneHost(hosts []string) (string, bool) {
	if len(hosts) == 0 {
		return "", false
	}
	last := hosts[len(hosts)-1]
	return last, !slices.ContainsFunc(hosts, func(host string) bool {
		host = strings.TrimPrefix(strings.ToLower(host), "www.")
		return !strings.HasSuffix("."+strings.ToLower(last), "."+host) && host != "web.archive.org"
	})
}

// A reading holds what the names of one path have shown so far.
type reading struct {
	joined       bool
	hosts, dates []string
	scheme       string
}

func (r *reading) readFolder(name string) {
	_, value, _ := strings.Cut(name, "=") // Spark writes host=example.com.
	if rest := r.cutAll(cmp.Or(value, name)); rest != "" {
		if found := dateInWords().FindStringSubmatch(rest); found != nil {
			r.dates = append(r.dates, found[1])
		}
	}
}

// readName reports whether nothing else is in a file's name.
func (r *reading) readName(name string) bool {
	if r.cutAll(name) == "" {
		return true
	}
	// A tool that saves each version under its time may take the extension from the server.
	extension := path.Ext(name)
	return !otherExtension.MatchString(extension) && wholeDate().MatchString(strings.TrimSuffix(name, extension)) &&
		r.cutAll(strings.TrimSuffix(name, extension)) == ""
}

var otherExtension = regexp.MustCompile(
	`(?i)^\.(parquet|arrow|(nd)?jsonl?|[ct]sv|cdxj?|w?arc|png|jpe?g|pdf|log|err|headers?|meta|ya?ml)$`)

// cutAll notes the dates and the host of a name, and returns what is left. It takes words from the two ends, so the
// digits inside a host are no date.
func (r *reading) cutAll(name string) (rest string) {
	rest = r.cutSuffixes(name)
	for {
		found := prefix().FindStringSubmatch(rest)
		if found == nil {
			break
		}
		after := rest[len(found[0]):]
		mayStartHost := strings.Trim(found[2], "-.") == "" && isHost(rest)
		if mayStartHost && (!r.joined || !isHost(after)) {
			break
		}
		r.note(found[1])
		rest = after
	}
	if !isHost(rest) {
		return rest
	}
	r.hosts = append(r.hosts, rest)
	return ""
}

// separators may stand between the parts of a name.
const separators = "-_. @+"

// plainWords are the extensions and other words that say nothing.
var plainWords = []string{"robots", "robotstxt", "txt", "text", "html", "htm", "dat", "raw", "body", "snapshot", "gz"}

func (r *reading) cutSuffixes(name string) string {
	for {
		name = strings.TrimRight(name, separators)
		start := strings.LastIndexAny(name, separators) + 1
		if slices.Contains(plainWords, strings.ToLower(name[start:])) {
			name = name[:start]
			continue
		}
		if !strings.ContainsAny(name[start:], "0123456789") {
			return name
		}
		found := dateSuffix().FindStringSubmatch(name)
		if found == nil {
			return name
		}
		r.dates, name = append(r.dates, found[1]), name[:len(name)-len(found[0])]
	}
}

var prefix = lazily(`(?i)^(` + date + `|robots(?:[._]?txt)?|https?:?)([` + separators + `]+)`)

// note takes in a word that prefix has matched.
func (r *reading) note(word string) {
	switch lower := strings.ToLower(word); {
	case strings.HasPrefix(lower, "http"):
		r.scheme = strings.TrimSuffix(lower, ":")
	case !strings.HasPrefix(lower, "robots"):
		r.dates = append(r.dates, word)
	}
}

func isHost(name string) bool {
	u, bare, ok := weburl.ParseSite(name)
	// Nobody can register a name with an underscore, so there it joins the host to another word.
	return ok && bare && u.HasKnownEnding() && !strings.Contains(u.RegisteredDomain(), "_")
}
