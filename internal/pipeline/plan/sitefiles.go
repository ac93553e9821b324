package plan

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/sitepath"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
)

// maxSiteFileInputs is how many inputs a folder of files becomes, at most. Beyond that, each input holds several
// files, so that a million of them do not make a plan and a manifest of hundreds of megabytes.
const maxSiteFileInputs = 10_000

// SiteFiles returns the copies of an input of KindSiteFiles.
func (in *Input) SiteFiles() []Copy {
	copies := make([]Copy, len(in.Files))
	folder := in.Entry.Address[:len(in.Entry.Address)-len(in.Files[0])]
	for i, below := range in.Files {
		file, _ := in.Naming.Parse(below) // The plan has taken only the paths that can be read.
		copies[i] = CopyOf(file)
		copies[i].Name, copies[i].File = in.FolderName+below, store.Entry{Address: folder + below, Size: -1}
	}
	return copies
}

// CopyOf returns what a file's path says of the copy in it.
func CopyOf(file sitepath.File) Copy {
	return Copy{
		Origin: file.Origin, AnyScheme: file.AnyScheme, Kind: analyze.FetchSnapshot,
		Time: file.Time.Instant(), TimePrecision: file.Time.Precision, Status: http.StatusOK,
	}
}

// namingOf returns how the paths below a folder name their sites and times.
func (l *lister) namingOf(word, folder string, paths []string) (sitepath.Naming, error) {
	folder = filepath.ToSlash(store.Redact(absolute(folder)))
	naming, err := sitepath.NamingOf(folder, paths, tablefile.DateOrders[l.request.Options.DateOrder])
	if err != nil {
		return naming, fmt.Errorf("%s: %w", store.Redact(word), err)
	}
	return naming, nil
}

// addSiteFiles adds those files of a folder or glob whose paths name their sites, and returns the others.
// It opens only those whose names leave a doubt, as all do among archives: they may be lists of seeds.
func (l *lister) addSiteFiles(
	ctx context.Context, word string, entries []store.Entry, amongArchives bool,
) (others []store.Entry, _ error) {
	folder := literalFolder(word, entries)
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = filepath.ToSlash(entry.Address[len(folder):])
	}
	naming, err := l.namingOf(word, folder, paths)
	if err != nil {
		return nil, err
	}
	var taken []store.Entry
	for i, entry := range entries {
		file, ok := naming.Parse(paths[i])
		if ok && (!file.Doubtful && !amongArchives || l.startsLikeRobots(ctx, entry)) {
			taken = append(taken, entry)
		} else {
			others = append(others, entry)
		}
	}
	taken = limited(taken, l.request.Options.Limit)
	for batch := range slices.Chunk(taken, max(len(taken)-1, 0)/maxSiteFileInputs+1) {
		l.add(siteFilesInput(folder, naming, batch))
	}
	return others, nil
}

func (l *lister) noticeUnnamed(word string, skipped []string) {
	if len(skipped) > 0 {
		l.Notice(fmt.Sprintf("skipped %s in %s, not named after one site and at most one date: %s",
			plaintext.Count(len(skipped), "file"), store.Redact(word), firstFew(skipped)))
	}
}

// siteFilesInput returns one input for some files of a folder.
func siteFilesInput(folder string, naming sitepath.Naming, entries []store.Entry) Input {
	in := Input{
		Name: store.Redact(entries[0].Address), Role: RoleRobots, Kind: KindSiteFiles,
		Entry: entries[0], FolderName: store.Redact(folder), Naming: naming,
	}
	for _, entry := range entries {
		in.Files = append(in.Files, filepath.ToSlash(entry.Address[len(folder):]))
	}
	if len(entries) == 1 {
		return in
	}
	digest := sha256.New()
	in.Entry.Size = 0
	for i, entry := range entries {
		digest.Write(fmt.Appendf(nil, "%q %d %q\n", in.Files[i], entry.Size, entry.Version))
		in.Entry.Size += max(entry.Size, 0)
	}
	in.Name += fmt.Sprintf(" and %d more", len(entries)-1)
	in.Digest = hex.EncodeToString(digest.Sum(nil))
	return in
}
