package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/gitlog"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/sitepath"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/report"
)

// openHistory returns the input for a word with report.GitPrefix, and the paths that its history has had.
func (l *lister) openHistory(ctx context.Context, word string) (in Input, paths []string, err error) {
	path := strings.TrimPrefix(word, report.GitPrefix)
	if path == "" || strings.Contains(path, "://") || strings.HasPrefix(path, "//") || strings.HasPrefix(path, "git@") {
		return in, nil, usage.Errorf("%s takes a path in a repository on this machine; clone it first", report.GitPrefix)
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") { // No shell expands it there.
		path = filepath.Join(home, path[2:])
	}
	in = Input{Name: word, Role: RoleRobots, Kind: KindGit, Entry: store.Entry{Address: absolute(path)}}
	if in.History, err = gitlog.Open(ctx, in.Entry.Address); err != nil {
		return in, nil, in.Named(err)
	}
	in.Digest = in.History.Head
	changed := map[string]bool{}
	err = in.History.Versions(ctx, func(v gitlog.Version) error {
		changed[v.Path] = true
		in.Versions++
		return nil
	})
	if err == nil && len(changed) == 0 {
		err = errors.New("no commit of the current branch has a file there")
	}
	if in.History.Shallow {
		l.Notice(word + " is in a shallow clone, which lacks its earlier versions; git fetch --unshallow gets them")
	}
	return in, slices.Sorted(maps.Keys(changed)), in.Named(err)
}

// addGitFolder adds the source git:FOLDER.
func (l *lister) addGitFolder(ctx context.Context, word string) error {
	in, paths, err := l.openHistory(ctx, word)
	if err != nil {
		return err
	}
	if slices.Equal(paths, []string{""}) {
		return usage.Errorf("%s is one file; name its site: %s", word, l.asSource("https://example.com="+word))
	}
	if in.Naming, err = l.namingOf(word, in.Entry.Address, paths); err != nil {
		return err
	}
	paths = slices.DeleteFunc(paths, isHidden)
	skipped := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, ok := in.Naming.Parse(path)
		return ok
	})
	if len(skipped) == len(paths) {
		return fmt.Errorf("%s has no file that is named after a site; %s, or give one file as %s",
			word, sitepath.Advice, l.asSource("https://example.com=git:FILE"))
	}
	l.noticeUnnamed(word, skipped)
	l.add(in)
	return nil
}

// openFileHistory returns the input for the FILE of ORIGIN=git:FILE.
func (l *lister) openFileHistory(ctx context.Context, word string) (Input, error) {
	in, paths, err := l.openHistory(ctx, word)
	if err == nil && !slices.Equal(paths, []string{""}) {
		err = usage.Errorf("%s is a folder; ORIGIN=git:FILE takes one robots.txt", word)
	}
	return in, err
}
