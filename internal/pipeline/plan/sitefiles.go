package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// maxSiteFileInputs is how many inputs a folder of files becomes, at most. Beyond that, each input holds several
// files, so that a million of them do not make a plan and a manifest of hundreds of megabytes.
var maxSiteFileInputs = 10_000

// SiteFiles returns the copies of an input of KindSiteFiles.
func (in *Input) SiteFiles() []Copy {
	files := make([]Copy, len(in.Files))
	folder := strings.TrimSuffix(in.Entry.Address, in.Files[0])
	for i, below := range in.Files {
		files[i], _ = parseSiteFile(folder + below)
		files[i].Name = in.FolderName + below
	}
	return files
}

var (
	// hostFileName matches HOST.txt, where "robots" may follow the host.
	hostFileName = regexp.MustCompile(`(?i)^(.+?)([._-]robots)?\.txt$`)
	// snapshotName matches TIMESTAMP.*, where one of the Wayback Machine's modifiers may follow the time.
	snapshotName = regexp.MustCompile(`^(\d{8}|\d{12}|\d{14}|\d{4}-\d\d-\d\d(T[\d:]+Z?)?)([a-z]{2}_)?(\.|$)`)
)

// parseSiteFile reads an absolute address that ends in HOST.txt, HOST/robots.txt, HOST/TIMESTAMP.* or
// HOST/TIMESTAMP/robots.txt.
func parseSiteFile(address string) (f Copy, ok bool) {
	slashed := filepath.ToSlash(address)
	if strings.EqualFold(path.Base(slashed), "robots.txt") {
		slashed = path.Dir(slashed)
		if !snapshotName.MatchString(path.Base(slashed)) {
			return siteFileOf(address, path.Base(slashed), "")
		}
	}
	name := path.Base(slashed)
	if match := snapshotName.FindStringSubmatch(name); match != nil && !isNamedLikeSourceTable(name) {
		if f, ok := siteFileOf(address, path.Base(path.Dir(slashed)), match[1]); ok {
			return f, true
		}
	}
	if match := hostFileName.FindStringSubmatch(name); match != nil {
		return siteFileOf(address, match[1], "")
	}
	return Copy{}, false
}

func siteFileOf(address, host, timestamp string) (Copy, bool) {
	u, _, ok := weburl.ParseSite(host)
	t, err := timetext.Parse(timestamp, 0)
	c := Copy{
		File: store.Entry{Address: address, Size: -1}, Origin: u.Origin, AnyScheme: true,
		Kind: analyze.FetchSnapshot, Time: t.Instant(), TimePrecision: t.Precision, Status: http.StatusOK,
	}
	return c, ok && err == nil
}

func isSiteFile(entry store.Entry) bool {
	_, ok := parseSiteFile(absolute(entry.Address))
	return ok
}

// addSiteFiles adds those files of a folder or glob whose paths name their sites. It opens none of them.
func (l *lister) addSiteFiles(word string, entries []store.Entry) {
	var skipped []string
	entries = slices.DeleteFunc(entries, func(entry store.Entry) bool {
		isOther := !isSiteFile(entry)
		if isOther {
			skipped = append(skipped, store.Redact(entry.Address))
		}
		return isOther
	})
	if len(skipped) > 0 {
		l.Notice(fmt.Sprintf("skipped %s in %s, not named HOST.txt, HOST/robots.txt or HOST/TIMESTAMP.*: %s",
			plaintext.Count(len(skipped), "file"), store.Redact(word), firstFew(skipped)))
	}
	entries = limited(entries, l.request.Options.Limit)
	for batch := range slices.Chunk(entries, (len(entries)-1)/maxSiteFileInputs+1) {
		l.add(siteFilesInput(batch))
	}
}

// siteFilesInput returns one input for some files, which are sorted by address.
func siteFilesInput(entries []store.Entry) Input {
	first, last := entries[0].Address, entries[len(entries)-1].Address
	folder := first[:strings.LastIndexAny(first, `/\`)+1]
	for !strings.HasPrefix(last, folder) {
		folder = folder[:strings.LastIndexAny(folder[:len(folder)-1], `/\`)+1]
	}
	in := Input{
		Name: store.Redact(first), Role: RoleRobots, Kind: KindSiteFiles,
		Entry: entries[0], FolderName: store.Redact(folder),
	}
	for _, entry := range entries {
		in.Files = append(in.Files, entry.Address[len(folder):])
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
