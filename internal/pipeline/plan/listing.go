package plan

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/store"
)

// isListing reports whether a file is named as Common Crawl names its lists of paths.
func isListing(name string) bool {
	return strings.HasSuffix(name, "paths.gz") || strings.HasSuffix(name, ".paths")
}

// addListing adds the files of a listing, with no request for any remote one unless it is to be filtered.
func (l *lister) addListing(ctx context.Context, listing Input) error {
	base, err := l.baseOf(ctx, &listing)
	if err != nil {
		return err
	}
	paths, err := l.readListing(ctx, listing.Entry)
	if err != nil {
		return fmt.Errorf("%s is not a listing of paths: %w", listing.Name, err)
	}
	paths, err = l.inSubset(&listing, l.withoutIndexMetadata(listing.Name, paths))
	if err != nil {
		return err
	}
	template := Input{Role: listing.Role}
	if listing.Role == RoleRobots && len(paths) > 0 && isNamedLikeSourceTable(paths[0]) {
		if template, err = l.classifyListed(ctx, base, paths[0]); err != nil {
			return err
		}
	}
	for _, path := range limited(paths, l.request.Options.Limit) {
		entry, err := EntryBelow(ctx, l.Client, base, path)
		address := entry.Address
		// A table to filter is read twice, so its version must be known before the first time.
		if store.IsRemote(address) && l.isCopied(listing.Role) {
			entry, err = l.Client.Stat(ctx, address)
		}
		if err == nil {
			l.add(Input{
				Role: template.Role, Kind: template.Kind, Entry: entry, Below: strings.TrimPrefix(path, "/"),
				IsArchive: l.isCopied(listing.Role) && archiveName.MatchString(path),
			})
		} else if err := l.tolerate(ctx, address, listing.Role, err); err != nil {
			return err
		}
	}
	return nil
}

// classifyListed looks into the first table of a listing, which stands for the others.
func (l *lister) classifyListed(ctx context.Context, base, path string) (Input, error) {
	entry, err := EntryBelow(ctx, l.Client, base, path)
	in := Input{Name: store.Redact(entry.Address), Role: RoleRobots, Entry: entry}
	if err == nil {
		err = l.classify(ctx, &in)
	}
	return in, in.Named(err)
}

// withoutIndexMetadata leaves out the two files that Common Crawl lists with the shards of its CDX
// index. cluster.idx is an index of the shards, and metadata.yaml holds the collection's title.
func (l *lister) withoutIndexMetadata(listing string, paths []string) (kept []string) {
	var skipped []string
	for _, file := range paths {
		if name := path.Base(file); name == "cluster.idx" || name == "metadata.yaml" {
			skipped = append(skipped, name)
		} else {
			kept = append(kept, file)
		}
	}
	if len(skipped) > 0 {
		l.Notice(fmt.Sprintf("skipped what only describes the index in %s: %s", listing, firstFew(skipped)))
	}
	return kept
}

// subsetFolder matches the folders into which Common Crawl divides its columnar index.
var subsetFolder = regexp.MustCompile(`(?:^|/)subset=([^/]+)/`)

// robotsSubset is the part of Common Crawl's index that locates robots.txt files and their redirects.
const robotsSubset = "robotstxt"

// inSubset returns the paths that --subset chooses, or for a source of robots.txt those of robotsSubset.
// A listing that has no subsets is taken whole.
func (l *lister) inSubset(in *Input, paths []string) ([]string, error) {
	listing, wanted := in.Name, l.request.Options.Subset
	bySubset := map[string][]string{}
	for _, file := range paths {
		if found := subsetFolder.FindStringSubmatch(file); found != nil {
			bySubset[found[1]] = append(bySubset[found[1]], file)
		}
	}
	if in.Role == RoleRobots && bySubset[robotsSubset] != nil {
		l.subsetTaken = l.subsetTaken || wanted == robotsSubset
		return bySubset[robotsSubset], nil
	}
	names := strings.Join(slices.Sorted(maps.Keys(bySubset)), ", ")
	if wanted == "" && len(bySubset) > 1 {
		l.Notice(fmt.Sprintf("reading every subset of %s (%s); --subset takes one", listing, names))
	}
	if wanted == "" || len(bySubset) == 0 {
		return paths, nil
	}
	if bySubset[wanted] == nil {
		return nil, usage.Errorf("%s has no subset %q; it has %s", listing, wanted, names)
	}
	l.subsetTaken = true
	return bySubset[wanted], nil
}

func (l *lister) readListing(ctx context.Context, entry store.Entry) (paths []string, err error) {
	object, err := l.Client.Open(ctx, entry)
	if err != nil {
		return nil, err
	}
	defer object.Close() //nolint:errcheck // only read
	text, err := compression.Gunzip(object)
	if err != nil {
		return nil, err
	}
	lines := bufio.NewScanner(text)
	for number := 1; lines.Scan(); number++ {
		path := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff"))
		if !StaysBelowBase(path) {
			return nil, fmt.Errorf("line %d is not a path below --base", number)
		}
		if path != "" {
			paths = append(paths, path)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, errors.New("it has a line of over 64 KiB")
	}
	if lines.Err() == nil && len(paths) == 0 {
		return nil, errors.New("it is empty")
	}
	return paths, cmp.Or(lines.Err(), object.Verify())
}
