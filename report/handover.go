package report

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
)

// This file holds the rules for what a report or a bundle, which go to strangers, may show.

// IsPrivate reports whether the row is a line of a server's log, or of a table with addresses, whose client is not
// shown to be a crawler. Its URL, address and referrer may be a person's.
func (u *URL) IsPrivate() bool {
	return (u.InputKind == string(analyze.InputServerLog) || u.ClientIP != "") && !new(u.asShown()).ShowsCrawler()
}

// LocalNames name the local inputs of an audit without the folders above them, which may name a user or a case.
type LocalNames struct {
	// These are the folders that all absolute paths, and all relative ones, have in common. Each is
	// empty or ends in a separator.
	absolute, relative string
}

// LocalNames returns the names for the manifest's inputs.
func (m *Manifest) LocalNames() LocalNames {
	var absolute, relative []string
	for _, in := range m.Inputs {
		switch path := strings.TrimPrefix(in.Name, GitPrefix); {
		case isWebAddress(path):
		case filepath.IsAbs(path):
			absolute = append(absolute, path)
		default:
			relative = append(relative, path)
		}
	}
	return LocalNames{commonFolder(absolute), commonFolder(relative)}
}

func isWebAddress(name string) bool { return strings.Contains(name, "://") }

func commonFolder(paths []string) (folder string) {
	for i, path := range paths {
		if i == 0 {
			folder, _ = filepath.Split(path)
		}
		for !strings.HasPrefix(path, folder) {
			folder, _ = filepath.Split(folder[:len(folder)-1])
		}
	}
	return folder
}

// Of returns a file's path below the inputs' common folder, or its own name if it lies elsewhere.
// A web address stays as it is.
func (n LocalNames) Of(path string) string {
	if inRepository, ok := strings.CutPrefix(path, GitPrefix); ok {
		return GitPrefix + n.Of(inRepository)
	}
	folder := n.relative
	if filepath.IsAbs(path) {
		folder = n.absolute
	}
	switch below, isBelow := strings.CutPrefix(path, folder); {
	case path == "" || isWebAddress(path):
		return path
	case isBelow && filepath.IsLocal(below):
		return below
	}
	return filepath.Base(path)
}

// In shortens the paths of inputs within a message.
func (n LocalNames) In(text string) string {
	if filepath.Dir(n.absolute) != n.absolute && n.absolute != "" { // The root is no secret, and is in every URL.
		text = strings.ReplaceAll(text, n.absolute, "")
	}
	return text
}

// Options returns the options with the paths in them shortened.
func (n LocalNames) Options(o Options) Options {
	o.Base, o.Sites = n.inOption(o.Base), n.inOption(o.Sites)
	for _, list := range []*[]string{&o.Robots, &o.Agent, &o.Crawler, &o.Addresses, &o.Proxies} {
		*list = slices.Clone(*list)
		for i, value := range *list {
			(*list)[i] = n.inOption(value)
		}
	}
	return o
}

// beforePath matches what may stand before a path in an option: a crawler or an origin with "=", "git:", and "@".
var beforePath = regexp.MustCompile(`^((\w+://)?[^=/\\]*/?(@[^=]*)?=)?(git:)?@?`)

func (n LocalNames) inOption(value string) string {
	end := len(beforePath.FindString(value))
	if path, rest, isList := strings.Cut(value[end:], ","); isList && strings.Contains(rest, "@") {
		return value[:end] + n.Of(path) + "," + n.inOption(rest)
	}
	return value[:end] + n.Of(value[end:])
}
