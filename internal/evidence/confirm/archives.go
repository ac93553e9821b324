package confirm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/report"
)

// Archives finds the files that an audit cites.
type Archives struct {
	client *store.Client
	sizes  map[string]int64 // the size of each of the audit's inputs, by name
	parent string           // the folder that holds the output folder, if that is local
	folder string           // where the user says the archives are now
	found  map[string]store.Entry
	failed map[string]error
}

// NewArchives returns the archives of the audit at out. folder may be empty.
func NewArchives(client *store.Client, inputs []report.Input, out, folder string) *Archives {
	a := &Archives{client: client, sizes: map[string]int64{}, folder: folder}
	a.found, a.failed = map[string]store.Entry{}, map[string]error{}
	for _, input := range inputs {
		a.sizes[input.Name] = input.Size
	}
	if !store.IsRemote(out) {
		a.parent = filepath.Join(out, "..")
	}
	return a
}

// find is search with a cache, because giving up on an unreachable server takes long.
func (a *Archives) find(ctx context.Context, name string) (store.Entry, error) {
	if _, known := a.found[name]; !known {
		a.found[name], a.failed[name] = a.search(ctx, name)
	}
	return a.found[name], a.failed[name]
}

// IsAt reports whether the file that the audit calls name may be the one at an address.
func (a *Archives) IsAt(name, address string) bool {
	if name == address || isOnNetwork(address) {
		return name == address
	}
	otherInfo, _ := os.Stat(address)
	return slices.ContainsFunc(a.localCandidates(name), func(c candidate) bool {
		info, err := os.Stat(c.path)
		return err == nil && otherInfo != nil && os.SameFile(info, otherInfo)
	})
}

// search locates the file that the audit calls name. It prefers a local file that still has its
// audited size, then a local file of another size, and only then the remote address.
func (a *Archives) search(ctx context.Context, name string) (store.Entry, error) {
	size, isInput := a.sizes[name]
	var resized []store.Entry
	for _, candidate := range a.localCandidates(name) {
		entry, err := a.client.Stat(ctx, candidate.path)
		switch {
		case err != nil || entry.IsFolder || entry.Size < 0: // a pipe or a device might never end
		case entry.Size == size || !isInput && !candidate.ambiguous:
			return entry, nil
		case !candidate.ambiguous:
			resized = append(resized, entry)
		}
	}
	switch {
	case len(resized) > 0:
		return resized[0], nil
	case strings.HasPrefix(name, report.GitPrefix):
		return store.Entry{}, errors.New("it is in a git repository; git show COMMIT:PATH prints it")
	case !isOnNetwork(name):
		return store.Entry{}, errors.New("the file is not at hand; if it has moved, name its folder with --archives")
	case !isInput:
		// Whoever wrote a table or an archive must not choose what this machine connects to.
		return store.Entry{}, errors.New("the address is not one of the audit's inputs, so it was not opened; " +
			"download the file, and name its folder with --archives")
	}
	entry, err := a.client.Stat(ctx, name)
	if err != nil {
		return entry, fmt.Errorf("the file is not at hand: %w", err)
	}
	return entry, nil
}

// isOnNetwork reports whether name is a remote address or a Windows network path.
func isOnNetwork(name string) bool {
	return store.IsRemote(name) || filepath.Separator == '\\' && len(filepath.VolumeName(name)) > len("C:")
}

// A candidate is a local path at which a cited file may be.
type candidate struct {
	path      string
	ambiguous bool // the path would fit another input just as well
}

func (a *Archives) localCandidates(name string) []candidate {
	var candidates []candidate
	if a.folder != "" {
		// The folder may replace any leading part of the name, so try every suffix of the name in it.
		steps := strings.Split(filepath.ToSlash(name), "/")
		for i := range steps {
			if !slices.Contains(steps[i:], "..") {
				tail := strings.Join(steps[i:], "/")
				candidates = append(candidates, candidate{filepath.Join(a.folder, tail), a.endsOtherInput(name, tail)})
			}
		}
	}
	if isOnNetwork(name) {
		return candidates
	}
	candidates = append(candidates, candidate{path: name})
	if a.parent != "" && !filepath.IsAbs(name) {
		candidates = append(candidates, candidate{path: filepath.Join(a.parent, name)})
	}
	return candidates
}

// endsOtherInput reports whether the path of an input other than name ends in tail.
func (a *Archives) endsOtherInput(name, tail string) bool {
	for input := range a.sizes {
		if input != name && strings.HasSuffix("/"+filepath.ToSlash(input), "/"+tail) {
			return true
		}
	}
	return false
}
