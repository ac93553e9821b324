package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
	"github.com/robotsaudit/robotsaudit/report"
)

// addRobotsSource adds the inputs that one word of --robots leads to.
func (l *lister) addRobotsSource(ctx context.Context, word string) error {
	if supplied, ok := cutOriginFile(word); ok {
		return l.addOriginFile(ctx, supplied)
	}
	if strings.HasPrefix(word, report.GitPrefix) {
		return l.addGitFolder(ctx, word)
	}
	err := l.addWord(ctx, word, RoleRobots)
	if errors.Is(err, fs.ErrNotExist) && strings.Contains(word, "=") && !store.IsRemote(word) {
		return fmt.Errorf("%w; for a plain robots.txt, write the origin in full: %s",
			err, l.asSource("https://example.com=robots.txt"))
	}
	return err
}

// asSource writes a source of robots.txt as the command takes it.
func (l *lister) asSource(word string) string {
	if l.plan.Needs.BySite {
		return word
	}
	return "--robots " + word
}

// addSourceTable adds a source that was named outright and is no archive, and so must be a table of files or an index.
func (l *lister) addSourceTable(ctx context.Context, in Input) error {
	err := l.classify(ctx, &in)
	hasNoCause := err == tablefile.ErrNotTable //nolint:errorlint // An error that wraps it has one.
	if hasNoCause || isNoSourceTable(err) && l.startsLikeRobots(ctx, in.Entry) {
		return fmt.Errorf("%s is not a web archive, a table of robots.txt files or an index; "+
			"for a plain robots.txt, name its site: %s", in.Name, l.asSource("https://example.com="+in.Name))
	}
	if errors.Is(err, tablefile.ErrNoBodies) {
		return fmt.Errorf("%s lists URLs and holds no robots.txt: %w", in.Name, err)
	}
	if err != nil {
		return in.Named(err)
	}
	l.add(in)
	return nil
}

// isNoSourceTable reports whether an error of classify is about a file of another kind, and not a damaged one.
func isNoSourceTable(err error) bool {
	return errors.Is(err, tablefile.ErrNotTable) || errors.Is(err, tablefile.ErrNoBodies)
}

var robotsLine = regexp.MustCompile(`(?im)^\W*(user-agent|disallow|sitemap)\s*:`)

// LooksLikeRobots reports whether a text has a line that only a robots.txt would.
func LooksLikeRobots(text []byte) bool { return robotsLine.Match(text) }

// startsLikeRobots reports whether a file whose name does not tell seems to be a robots.txt.
func (l *lister) startsLikeRobots(ctx context.Context, entry store.Entry) bool {
	object, err := l.Client.OpenPart(ctx, entry, store.Range{})
	if err != nil {
		return false
	}
	defer object.Close() //nolint:errcheck // only read
	head := make([]byte, 16<<10)
	n, _ := object.Read(head) // A file that cannot be read seems to be nothing.
	return !tableName.MatchString(store.Redact(entry.Address)) && LooksLikeRobots(head[:n])
}

// indexName matches the usual names of CDX files.
var indexName = regexp.MustCompile(`(?i)\.cdxj?(` + compressed + `)?$|(^|/)cdx-\d+\.gz$`)

func isNamedLikeSourceTable(name string) bool {
	return tableName.MatchString(name) || indexName.MatchString(name)
}

// addFoundSources adds the sources among the files of a folder or glob: archives, files that are named after sites
// and tables of files. It takes indexes only if there are none of those, which they would describe.
func (l *lister) addFoundSources(ctx context.Context, word string, entries []store.Entry) error {
	hasArchives := slices.ContainsFunc(entries, func(e store.Entry) bool { return archiveName.MatchString(e.Address) })
	others, err := l.addSiteFiles(ctx, word, entries, hasArchives)
	if err != nil {
		return err
	}
	if !hasArchives && len(others) == len(entries) {
		return l.addFoundTables(ctx, word, entries)
	}
	var rest []store.Entry
	var skipped []string
	for _, entry := range others {
		if f := newFoundFile(word, entry, RoleRobots); f.mayBeSourceTable() && l.seemsFileTable(ctx, &f.Input) {
			err = cmp.Or(err, l.tolerate(ctx, entry.Address, RoleRobots, l.addSourceTable(ctx, f.Input)))
		} else if rest = append(rest, entry); !isHidden(f.Below) {
			skipped = append(skipped, f.Name)
		}
	}
	switch {
	case err != nil:
		return err
	case hasArchives:
		return l.addDetected(ctx, word, rest, RoleRobots)
	}
	l.noticeUnnamed(word, skipped)
	return nil
}

// isHidden reports whether a name in a path, with slashes, starts with a dot.
func isHidden(path string) bool { return strings.Contains("/"+path, "/.") }

// addFoundTables adds the tables of files or the indexes of a folder or glob, or else its oddly named archives.
func (l *lister) addFoundTables(ctx context.Context, word string, entries []store.Entry) error {
	isTable := func(f foundFile) bool { return !isNoSourceTable(f.err) }
	sample := sampleOf(entries)
	files := l.classifyAll(ctx, word, sample)
	if !slices.ContainsFunc(files, isTable) {
		return l.addDetected(ctx, word, entries, RoleRobots)
	}
	if len(sample) < len(entries) {
		files = l.classifyAll(ctx, word, entries)
	}
	return l.addSourceTables(ctx, word, files)
}

// classifyAll looks into the files that are named like tables or indexes.
func (l *lister) classifyAll(ctx context.Context, word string, entries []store.Entry) []foundFile {
	return examineAll(word, entries, RoleRobots, func(f *foundFile) {
		f.err = tablefile.ErrNotTable
		if f.mayBeSourceTable() {
			f.err = l.classify(ctx, &f.Input)
		}
	})
}

func (f *foundFile) mayBeSourceTable() bool {
	return isNamedLikeSourceTable(f.Name) && !f.isSideFile() && !isHidden(f.Below)
}

func (l *lister) addSourceTables(ctx context.Context, word string, files []foundFile) error {
	hasBodies := slices.ContainsFunc(files, func(f foundFile) bool { return f.Kind == KindFileTable })
	isRead := map[string]bool{} // by series
	for _, f := range files {
		if f.err == nil && f.series() != "" {
			isRead[f.series()] = true
		}
	}
	var taken []foundFile
	var skipped []string
	for _, f := range files {
		switch {
		case isNoSourceTable(f.err) && isRead[f.series()]: // It is a shard that cannot be read, and so a loss.
			f.Unreadable, f.err = f.err.Error(), nil
			taken = append(taken, f)
		case isNoSourceTable(f.err), hasBodies && f.Kind == KindIndex:
			skipped = append(skipped, f.Name)
		default:
			taken = append(taken, f)
		}
	}
	l.noticeSkipped(word, skipped)
	for _, f := range limited(taken, l.request.Options.Limit) {
		if f.err == nil {
			l.add(f.Input)
		} else if err := l.tolerate(ctx, f.Entry.Address, RoleRobots, f.Named(f.err)); err != nil {
			return err
		}
	}
	return nil
}
