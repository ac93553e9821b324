package plan

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/report"
)

// This file keeps inputs and outputs apart.

// literalFolder returns the start of the entries' addresses that a folder's or a glob's word spells out. It is empty,
// or ends with a separator.
func literalFolder(word string, entries []store.Entry) string {
	if len(entries) == 0 {
		return ""
	}
	first := entries[0].Address
	folder := first[:max(0, len(first)-len(pathBelow(word, first)))]
	// A folder's name may match its own wildcard, and a pattern may climb with "..".
	for _, entry := range entries {
		for !strings.HasPrefix(entry.Address, folder) {
			folder = folder[:strings.LastIndexAny(folder[:len(folder)-1], `/\`)+1]
		}
	}
	return folder
}

// withoutOutputs leaves out the files of the output folders below what the word spells out, this run's among them.
// Otherwise "run . -o audit" would have other inputs when it is resumed, and "**/*.csv" would filter an earlier
// filter's rows again. exists tells whether there is a file at an address.
func (l *lister) withoutOutputs(word string, entries []store.Entry, exists func(string) bool) []store.Entry {
	own, literal := strings.TrimSuffix(canonicalAddress(l.Out.Address("")), "/"), len(literalFolder(word, entries))
	var others []string
	isOutput := map[string]bool{}
	check := func(folder string) bool {
		if found, isKnown := isOutput[folder]; isKnown {
			return found
		}
		isOwn := strings.TrimSuffix(canonicalAddress(folder), "/") == own
		isOutput[folder] = isOwn || exists(folder+filepath.FromSlash(ClaimFile)) ||
			exists(folder+report.ManifestFile) && exists(folder+SummaryFile) && exists(folder+report.SuccessFile)
		if isOutput[folder] && !isOwn {
			others = append(others, store.Redact(folder))
		}
		return isOutput[folder]
	}
	kept := slices.DeleteFunc(slices.Clone(entries), func(entry store.Entry) bool {
		for end := literal; end < len(entry.Address); end++ {
			if c := entry.Address[end]; (c == '/' || c == filepath.Separator) && check(entry.Address[:end+1]) {
				return true
			}
		}
		return false
	})
	if len(others) > 0 {
		l.Notice(fmt.Sprintf("skipped the output of earlier runs in %s (name a folder itself to read it): %s",
			store.Redact(word), firstFew(others)))
	}
	return kept
}

// among returns a test of whether a file is one of the entries.
func among(entries []store.Entry) func(address string) bool {
	return func(address string) bool {
		_, found := slices.BinarySearchFunc(entries, address, func(e store.Entry, address string) int {
			return strings.Compare(e.Address, address)
		})
		return found
	}
}

// existence returns a test of whether a file lies near those that a glob has matched. A server is asked for one
// listing, and not about each folder.
func (l *lister) existence(ctx context.Context, pattern string, matches []store.Entry) (func(string) bool, error) {
	folder := literalFolder(pattern, matches)
	isNested := func(e store.Entry) bool { return strings.Contains(e.Address[len(folder):], "/") }
	if store.IsRemote(pattern) && slices.ContainsFunc(matches, isNested) {
		all, err := l.Client.List(ctx, folder)
		return among(all), err
	}
	return func(address string) bool {
		_, err := l.Client.Stat(ctx, address)
		return err == nil
	}, nil
}

// CheckOutput refuses a plan that reads a file which it would replace or delete in the output folder: one of the
// result that is there, or one of the work folder that is not its own copy of a pipe. result may be nil.
func (p *Plan) CheckOutput(environment Environment, result *report.Manifest) error {
	slashed := func(address string) string { return filepath.ToSlash(canonicalAddress(address)) }
	out := strings.TrimSuffix(slashed(environment.Out.Address("")), "/") + "/"
	replaced := map[string]bool{}
	if result != nil {
		replaced[out+report.ManifestFile] = true
		for _, file := range result.Files {
			replaced[slashed(environment.Out.Address(file.Name))] = true // Its folder may have become a link.
		}
	}
	for _, in := range p.Inputs {
		address := slashed(in.Entry.Address)
		if in.Name == "-" {
			address = slashed("/dev/stdin") // That is a link to the file, if one was redirected.
		}
		isWork := strings.HasPrefix(address, out+WorkFolder+"/") && path.Dir(address) != out+environment.PipeFolder
		if replaced[address] || isWork {
			return usage.Errorf("%s is an input, and the output would replace it; choose another output folder", in.Name)
		}
	}
	return nil
}
