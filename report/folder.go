package report

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"path"
	"regexp"
	"sync"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// The files that make a folder an output folder.
const (
	ManifestFile = "manifest.json"
	SuccessFile  = "_SUCCESS" // is written last, and so marks a whole result
)

// The errors of [OpenFolder] for a folder that holds no whole result.
var (
	ErrNoManifest = errors.New("not an output folder of robotsaudit")
	ErrUnfinished = errors.New("unfinished: it has no " + SuccessFile + "; repeat the command that began it")
)

// smallPart is the size up to which checking a part's digest costs no more than reading its footer.
const smallPart = 64 << 10

// A Folder is an output folder. It checks what it reads against the manifest,
// and is safe for concurrent use.
type Folder struct {
	Name     string // is what errors call the folder
	FS       fs.FS  // has files that implement io.ReaderAt, as those of os.DirFS do
	Manifest *Manifest

	verified sync.Map // has a key for each File whose digest has been checked
}

// OpenFolder opens a finished output folder, and refuses a format newer than FormatVersion.
// With ErrUnfinished it still returns the Folder, whose manifest may list files that are not there.
func OpenFolder(files fs.FS, name string) (*Folder, error) {
	foreign := fmt.Errorf("%s is %w", name, ErrNoManifest)
	text, err := fs.ReadFile(files, ManifestFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if !bytes.Contains(text, []byte(`"format_version"`)) {
		return nil, foreign
	}
	manifest, err := ReadManifest(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if manifest.PlanHash == "" { // Other programs write a manifest with a format_version too.
		return nil, foreign
	}
	_, err = fs.Stat(files, SuccessFile)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s is %w", name, ErrUnfinished)
	}
	return &Folder{Name: name, FS: files, Manifest: manifest}, err
}

// PartName returns the name, within an output folder, of the table's nth file.
func (t Table[Row]) PartName(n int, format Format) string {
	return fmt.Sprintf("%s/part-%05d.%s", t.name, n, format)
}

var partPattern = regexp.MustCompile(`^[a-z_]+/part-\d{5}\.[a-z]+$`)

// Parts returns the files of a table, in order.
func (f *Folder) Parts(table string) []File {
	var parts []File
	for _, file := range f.Manifest.Files {
		if path.Dir(file.Name) == table && partPattern.MatchString(file.Name) {
			parts = append(parts, file)
		}
	}
	return parts
}

// PartOf returns the only part of a table that may hold the rows of an origin.
// Rows whose URL cannot be read have the origin "", and are in the first part.
func (f *Folder) PartOf(table, origin string) (File, bool) {
	key := sortKey(origin)
	for _, part := range f.Parts(table) {
		if key == "" || (sortKey(part.FirstOrigin) <= key && key <= sortKey(part.LastOrigin)) {
			return part, true
		}
	}
	return File{}, false
}

// sortKey returns what the rows of an origin are sorted by.
func sortKey(origin string) string {
	u, _ := weburl.Parse(origin)
	return string(u.AppendKey(nil))
}

// Companion returns the part of a table that covers the same origins as a part of another table,
// such as the bodies that a part of robots refers to. There is none if it would have no rows.
func (f *Folder) Companion(part File, table string) (File, bool) {
	for _, file := range f.Parts(table) {
		if path.Base(file.Name) == path.Base(part.Name) {
			return file, true
		}
	}
	return File{}, false
}

// Rows yields the rows of all the table's parts that meet every condition. See [Table.ReadPart].
func (t Table[Row]) Rows(f *Folder, where ...Equal) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		for _, part := range f.Parts(t.name) {
			for row, err := range t.ReadPart(f, part, where...) {
				if !yield(row, err) || err != nil {
					return
				}
			}
		}
	}
}

// ReadPart yields the rows of one part that meet every condition. An error ends the sequence.
//
// Before the first row it checks the part's size and SHA-256. The one exception is a read with
// conditions from a large Parquet part, which fetches only the row groups that may match. That
// checks the size, and relies on the checksums of the pages.
func (t Table[Row]) ReadPart(f *Folder, part File, where ...Equal) iter.Seq2[*Row, error] {
	return readChecked(f, part, len(where) > 0, func(content io.ReaderAt) iter.Seq2[*Row, error] {
		return t.Read(content, part.Size, where...)
	})
}

// readChecked checks a part against the manifest, and yields the rows that read finds in it.
func readChecked[Row any](
	f *Folder, part File, isSelective bool, read func(io.ReaderAt) iter.Seq2[*Row, error],
) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		selective := isSelective && part.Size > smallPart && path.Ext(part.Name) == "."+string(Parquet)
		file, err := f.open(part, !selective)
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close() //nolint:errcheck // only read
		content, ok := file.(io.ReaderAt)
		if !ok {
			yield(nil, fmt.Errorf("%s: %s cannot be read by ranges", f.Name, part.Name))
			return
		}
		for row, err := range read(content) {
			if err != nil {
				err = fmt.Errorf("%s: %s: %w", f.Name, part.Name, err)
			} else if url, ok := any(row).(*URL); ok && url.InputKind == "" {
				url.SetFinding(&f.Manifest.Options)
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

// Verify checks that one of the manifest's files has the size and SHA-256 that the manifest gives.
func (f *Folder) Verify(entry File) error {
	file, err := f.open(entry, true)
	if err != nil {
		return err
	}
	return file.Close()
}

// open opens a file, and checks it against its entry in the manifest.
func (f *Folder) open(entry File, withDigest bool) (fs.File, error) {
	file, err := f.FS.Open(entry.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, f.damaged("%s is missing", entry.Name)
	}
	if err != nil {
		return nil, err
	}
	if err := f.check(file, entry, withDigest); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (f *Folder) check(file fs.File, entry File, withDigest bool) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() != entry.Size {
		return f.damaged("%s has %s, and the manifest says %s",
			entry.Name, plaintext.Count(info.Size(), "byte"), plaintext.Number(entry.Size))
	}
	if _, verified := f.verified.Load(entry); verified || !withDigest {
		return nil
	}
	digest := sha256.New()
	if _, err := io.Copy(digest, file); err != nil {
		return err
	}
	if hex.EncodeToString(digest.Sum(nil)) != entry.SHA256 {
		return f.damaged("%s does not have the SHA-256 that the manifest gives", entry.Name)
	}
	f.verified.Store(entry, true)
	return nil
}

func (f *Folder) damaged(format string, args ...any) error {
	return fmt.Errorf("%s is damaged: %s; restore it from a copy, or repeat the audit with --overwrite",
		f.Name, fmt.Sprintf(format, args...))
}
