package plan

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/sitepath"
	"github.com/robotsaudit/robotsaudit/internal/store"
)

// A foundFile is a file of a folder or glob, with its kind or the error of detecting it.
type foundFile struct {
	Input
	kind ingest.Kind
	err  error
}

func newFoundFile(word string, entry store.Entry, role Role) foundFile {
	name, below := store.Redact(entry.Address), pathBelow(word, entry.Address)
	return foundFile{Input: Input{Name: name, Role: role, Entry: entry, Below: below}}
}

// isStandaloneTable reports whether the file is a table to audit even if it lies among archives.
// The lists of pages that Browsertrix keeps beside its archives are not.
func (f *foundFile) isStandaloneTable() bool {
	base := filepath.Base(f.Name)
	listsPages := base == "pages.jsonl" || base == "extraPages.jsonl"
	isNamedAsOne := tableName.MatchString(base) || corpusName.MatchString(base)
	return f.Role == RoleAudit && f.kind == ingest.Table && isNamedAsOne && !listsPages
}

// addFound adds the inputs among the files of a folder or glob. An index, a list
// of seeds or a log beside an archive describes it, and would count its URLs twice.
func (l *lister) addFound(ctx context.Context, word string, entries []store.Entry, role Role) error {
	if role == RoleRobots {
		return l.addFoundSources(ctx, word, entries)
	}
	return l.addDetected(ctx, word, entries, role)
}

// addDetected adds those of the files whose content is of the wanted kind.
func (l *lister) addDetected(ctx context.Context, word string, entries []store.Entry, role Role) error {
	if sample := sampleOf(entries); len(sample) < len(entries) {
		isInput := func(f foundFile) bool {
			return !errors.Is(f.err, ingest.ErrNotInput) && (role != RoleRobots || f.kind == ingest.Archive)
		}
		if !slices.ContainsFunc(l.detectAll(ctx, word, sample, role), isInput) {
			detail := fmt.Sprintf(", by a look into %d of them", len(sample))
			return l.holdsNothing(word, role, len(entries), detail)
		}
	}
	files := l.detectAll(ctx, word, entries, role)
	for i := range files {
		if f := &files[i]; f.isSideFile() {
			f.err = ingest.ErrNotInput
		}
	}
	if role == RoleAudit && !l.isCopied(role) {
		l.markTableLogs(ctx, files)
	}
	taken, skipped := chooseFiles(files, l.wantedKind(files, role))
	if !slices.ContainsFunc(taken, func(f foundFile) bool { return f.Unreadable == "" }) {
		example := ""
		if len(taken) > 0 {
			example = fmt.Sprintf("; %s: %s", taken[0].Name, taken[0].Unreadable)
		}
		return l.holdsNothing(word, role, len(files), example)
	}
	l.noticeSkipped(word, skipped)
	for _, f := range limited(taken, l.request.Options.Limit) {
		if f.err == nil {
			f.err = l.addOfKind(ctx, f.Input, f.kind)
		}
		if err := l.tolerate(ctx, f.Entry.Address, role, f.Named(f.err)); err != nil {
			return err
		}
	}
	return nil
}

// sampleOf returns the files that are looked into first, so that a large folder with no input is refused quickly.
// They are spread over all its files, and over those that are named like data.
func sampleOf(entries []store.Entry) (sample []store.Entry) {
	const each = 200
	if len(entries) <= 2*each {
		return entries
	}
	named := slices.DeleteFunc(slices.Clone(entries), func(entry store.Entry) bool {
		name := filepath.Base(entry.Address)
		return !archiveName.MatchString(name) && !isNamedLikeSourceTable(name) && !logName.MatchString(name)
	})
	for _, files := range [][]store.Entry{entries, named} {
		for i := range min(each, len(files)) {
			sample = append(sample, files[i*len(files)/min(each, len(files))])
		}
	}
	return sample
}

// holdsNothing is the error for a folder or glob with no input.
func (l *lister) holdsNothing(word string, role Role, files int, detail string) error {
	wanted, advice := "web archive or table of URLs", "a folder of robots.txt files is given with --robots"
	if role == RoleRobots {
		wanted, advice = "web archive, table of robots.txt files, index or file named after a site", sitepath.Advice
	} else if !l.isCopied(role) {
		detail += ", " + l.adviceOnLogs()
	}
	return fmt.Errorf("%s holds no %s among its %s%s; %s",
		store.Redact(word), wanted, plaintext.Count(files, "file"), detail, advice)
}

func (l *lister) noticeSkipped(word string, skipped []string) {
	if len(skipped) > 0 {
		l.Notice(fmt.Sprintf("skipped %s in %s (name a list, index or log itself to read it): %s",
			plaintext.Count(len(skipped), "file"), store.Redact(word), firstFew(skipped)))
	}
}

// chooseFiles returns the files to take and the names of the others. A file that looks like data and cannot be read
// is taken as Unreadable, so that it counts as a loss.
func chooseFiles(files []foundFile, wanted ingest.Kind) (taken []foundFile, skipped []string) {
	series := (*foundFile).series
	if wanted == ingest.Log {
		series = (*foundFile).logSeries
	}
	isRead := map[string]bool{} // by series
	for _, f := range files {
		if f.err == nil && f.kind == wanted && series(&f) != "" {
			isRead[series(&f)] = true
		}
	}
	for _, f := range files {
		notInput := errors.Is(f.err, ingest.ErrNotInput)
		switch {
		case notInput && !f.isSideFile() && !errors.Is(f.err, errEmptyShard) &&
			(f.looksLikeData(wanted) || isRead[series(&f)]):
			f.Unreadable, f.err = whyUnreadable(f.err), nil
			taken = append(taken, f)
		case notInput, f.err == nil && f.kind != wanted && !f.isStandaloneTable():
			skipped = append(skipped, f.Name)
		default:
			taken = append(taken, f)
		}
	}
	return taken, skipped
}

// whyUnreadable words an ErrNotInput for the problems table, keeping what it says about the file.
func whyUnreadable(err error) string {
	if err.Error() == ingest.ErrNotInput.Error() {
		return "it is named like an input, but is empty or holds something else"
	}
	return err.Error()
}

// pathBelow returns what is left of an address after the folders that it shares with a word.
func pathBelow(word, address string) string {
	shared := strings.Split(filepath.ToSlash(absolute(word)), "/")
	parts := strings.Split(filepath.ToSlash(absolute(address)), "/")
	for len(shared) > 0 && len(parts) > 1 && shared[0] == parts[0] {
		shared, parts = shared[1:], parts[1:]
	}
	return strings.Join(parts, "/")
}

// wantedKind returns the one kind of input to take from a folder or glob.
func (l *lister) wantedKind(files []foundFile, role Role) ingest.Kind {
	has := func(kind ingest.Kind) bool {
		return slices.ContainsFunc(files, func(f foundFile) bool { return f.err == nil && f.kind == kind })
	}
	switch {
	case role == RoleRobots, has(ingest.Archive):
		return ingest.Archive
	case l.isCopied(role):
		return ingest.Table
	case has(ingest.Log):
		return ingest.Log
	case has(ingest.Table):
		return ingest.Table
	case has(ingest.Index):
		return ingest.Index
	}
	return ingest.Archive
}

// detectAll finds each file's kind. It goes by a remote file's name where it can, to save a request for each.
func (l *lister) detectAll(ctx context.Context, word string, entries []store.Entry, role Role) []foundFile {
	return examineAll(word, entries, role, func(f *foundFile) {
		switch remote := store.IsRemote(f.Entry.Address) && f.Entry.Size > 0; {
		case remote && archiveName.MatchString(f.Name):
			f.kind = ingest.Archive
		case remote && strings.HasSuffix(f.Name, ".parquet"):
			f.kind = ingest.Table
		default:
			f.kind, f.err = l.detect(ctx, f.Entry)
		}
	})
}

// examineAll returns the files of a folder or glob, having given them to examine, several at once.
func examineAll(word string, entries []store.Entry, role Role, examine func(*foundFile)) []foundFile {
	files := make([]foundFile, len(entries))
	var group errgroup.Group
	group.SetLimit(detectors)
	for i, entry := range entries {
		files[i] = newFoundFile(word, entry, role)
		group.Go(func() error {
			examine(&files[i])
			return nil
		})
	}
	_ = group.Wait() // Each file keeps its own error.
	return files
}

func firstFew(names []string) string {
	const few = 3
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %s more", strings.Join(names[:few], ", "), plaintext.Number(len(names)-few))
}
