package plan

import (
	"context"
	"strings"
	"unicode"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/store"
)

// baseOf returns the address that the paths in a listing or an index are relative to. Without --base, it is the root
// of the copy of Common Crawl that the file lies in.
func (l *lister) baseOf(ctx context.Context, in *Input) (string, error) {
	base := l.request.Options.Base
	for _, folder := range []string{"/crawl-data/", "/cc-index/"} {
		if root, _, ok := strings.Cut(in.Entry.Address, folder); ok && base == "" {
			base = root
		}
	}
	if base == "" {
		return "", usage.Errorf("%s lists relative paths; "+
			"say where they are with --base, such as --base https://data.commoncrawl.org/", in.Name)
	}
	if !store.IsRemote(base) {
		if _, err := l.Client.Stat(ctx, base); err != nil {
			return "", usage.Errorf(
				"--base %s is neither a folder nor an address that starts with http://, https:// or s3://", base)
		}
	}
	return base, nil
}

// StaysBelowBase reports whether a path from a listing or an index can lead only to a file below the base.
func StaysBelowBase(path string) bool {
	leavesBase := strings.Contains(path, "://") || strings.Contains("/"+path+"/", "/../")
	return !leavesBase && !strings.ContainsFunc(path, unicode.IsControl)
}

// AddressBelow returns the address of a path below the base. A signature in the base's query goes after the path.
func AddressBelow(base, path string) string {
	query := ""
	if i := strings.IndexByte(base, '?'); i >= 0 && store.IsRemote(base) {
		base, query = base[:i], base[i:]
	}
	return strings.TrimSuffix(base, "/") + "/" + strings.TrimPrefix(path, "/") + query
}

// EntryBelow returns the file at a path below the base, with no request if it is remote.
// Even with an error, the entry has its address.
func EntryBelow(ctx context.Context, client *store.Client, base, path string) (store.Entry, error) {
	address := AddressBelow(base, path)
	if store.IsRemote(address) {
		return store.Entry{Address: address, Size: -1}, nil
	}
	entry, err := client.Stat(ctx, address)
	entry.Address = address
	return entry, err
}
