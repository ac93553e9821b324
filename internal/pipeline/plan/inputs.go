package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/crawlers"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/report"
)

// A lister turns the words of a request into inputs.
type lister struct {
	Environment
	plan    *Plan // has all but its inputs and tasks
	request Request
	inputs  []Input
	seen    map[string]bool // has what tells each input from the others
	source  int             // the index of the word of --robots that is being listed

	// tableChecked says that the first row of some table has been read.
	tableChecked bool
	// subsetTaken says that --subset has applied to some listing.
	subsetTaken bool
}

func (l *lister) listAll(ctx context.Context) ([]Input, error) {
	// Audited inputs come first, so that a file named in both roles is audited.
	for _, word := range l.request.Inputs {
		err := l.addWord(ctx, word, RoleAudit)
		if err := l.tolerate(ctx, word, RoleAudit, err); err != nil {
			return nil, err
		}
	}
	for i, word := range l.request.Options.Robots {
		l.source = i
		err := l.addRobotsSource(ctx, word)
		if err := l.tolerate(ctx, word, RoleRobots, err); err != nil {
			return nil, err
		}
	}
	if copies := l.request.Copies; len(copies) > 0 {
		l.inputs = append(l.inputs, Input{Name: copies[0].Name, Role: RoleRobots, Kind: KindCopies, Copies: copies})
	}
	if err := l.addSiteList(ctx); err != nil {
		return nil, err
	}
	if l.request.Options.Subset != "" && !l.subsetTaken {
		return nil, usage.Errorf(
			"--subset needs a listing with folders named subset=NAME, such as cc-index-table.paths.gz")
	}
	if err := l.addIndexBases(ctx); err != nil {
		return nil, err
	}
	// The result must not depend on the order of the words.
	slices.SortStableFunc(l.inputs, func(a, b Input) int { return cmp.Compare(a.Name, b.Name) })
	return l.inputs, nil
}

// tolerate returns an input's error, unless --keep-going allows the input to be added as unreadable instead.
func (l *lister) tolerate(ctx context.Context, address string, role Role, err error) error {
	if err == nil || !l.request.Options.KeepGoing || ctx.Err() != nil || usage.Is(err) {
		return err
	}
	words := slices.Values(slices.Concat(l.request.Inputs, l.request.Options.Robots))
	if err := l.Client.CheckSkippable(ctx, address, err, words); err != nil {
		return err
	}
	l.add(Input{Role: role, Entry: store.Entry{Address: address}, Unreadable: err.Error()})
	return nil
}

// add adds an input, unless it is there already. It names the input after its
// address, if need be, and makes a local address absolute.
func (l *lister) add(in Input) {
	in.Name = cmp.Or(in.Name, store.Redact(in.Entry.Address))
	in.Entry.Address = absolute(in.Entry.Address)
	in.Source = l.source
	identity := fmt.Sprint(in.Kind == KindGit, len(in.Files), canonicalAddress(in.Entry.Address))
	if len(in.Copies) > 0 { // One file may serve several origins, or one at several times.
		identity = fmt.Sprint(identity, in.Copies[0].Origin, in.Copies[0].Time)
	}
	if !l.seen[identity] {
		l.seen[identity] = true
		l.inputs = append(l.inputs, in)
	}
}

func absolute(address string) string {
	if store.IsRemote(address) {
		return store.Normalize(address)
	}
	if path, err := filepath.Abs(address); err == nil {
		return path
	}
	return address
}

// canonicalAddress returns the same address for every name of one file.
func canonicalAddress(address string) string {
	address = absolute(address)
	if store.IsRemote(address) {
		return address
	}
	if path, err := filepath.EvalSymlinks(address); err == nil {
		return path
	}
	return address
}

// statFile looks a word up, and copies it if it can be read only once.
func (l *lister) statFile(ctx context.Context, word string) (Input, error) {
	if word == "-" {
		return l.copyPipe(ctx, word, l.request.Stdin)
	}
	entry, err := l.Client.Stat(ctx, word)
	if err != nil || entry.IsFolder || entry.Size >= 0 || store.IsRemote(word) {
		return Input{Name: store.Redact(word), Entry: entry}, err
	}
	pipe, err := l.Client.Open(ctx, entry)
	if err != nil {
		return Input{}, err
	}
	defer pipe.Close() //nolint:errcheck // only read
	return l.copyPipe(ctx, word, pipe)
}

func (l *lister) addWord(ctx context.Context, word string, role Role) error {
	if word == "-" && slices.ContainsFunc(l.inputs, func(in Input) bool { return in.Name == word }) {
		return nil
	}
	in, err := l.statFile(ctx, word)
	in.Role = role
	switch {
	case err != nil && store.IsGlob(word):
		return l.addGlob(ctx, word, role)
	case errors.Is(err, fs.ErrNotExist) && l.mayBeAgent(word):
		return fmt.Errorf("%w; if that is an agent, put commas between agents", err)
	case err != nil:
		return err
	case in.Entry.IsFolder:
		return l.addFolder(ctx, word, role)
	case isListing(in.Name):
		return l.addListing(ctx, in)
	}
	return l.addNamed(ctx, in)
}

// mayBeAgent reports whether a word looks like the second agent of "--agent A B".
func (l *lister) mayBeAgent(word string) bool {
	return len(l.request.Options.Agent) > 0 && crawlers.IsName(word) && !strings.ContainsAny(word, "./")
}

func (l *lister) addGlob(ctx context.Context, pattern string, role Role) error {
	matches, err := l.Client.Glob(ctx, pattern)
	if err != nil {
		return err
	}
	if len(matches) == 0 {
		return fmt.Errorf("no file matches %s", store.Redact(pattern))
	}
	var files []store.Entry
	for _, match := range matches {
		inside := []store.Entry{match}
		if match.IsFolder {
			if inside, err = l.Client.List(ctx, match.Address); err != nil {
				return err
			}
		}
		files = append(files, inside...)
	}
	exists, err := l.existence(ctx, pattern, files)
	if err != nil {
		return err
	}
	return l.addFound(ctx, pattern, l.withoutOutputs(pattern, files, exists), role)
}

func (l *lister) addFolder(ctx context.Context, folder string, role Role) error {
	audit, err := OpenAudit(ctx, l.Client, folder)
	if err == nil {
		return l.addEarlierAudit(audit, role)
	}
	if !errors.Is(err, report.ErrNoManifest) {
		return err
	}
	files, err := l.Client.List(ctx, folder)
	if err != nil {
		return err
	}
	return l.addFound(ctx, folder, l.withoutOutputs(folder, files, among(files)), role)
}

// limited applies --limit to the files of one listing, folder or glob.
func limited[T any](files []T, limit int) []T {
	if limit > 0 && len(files) > limit {
		return files[:limit]
	}
	return files
}
