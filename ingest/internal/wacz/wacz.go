// Package wacz finds the archives in a WACZ, which is a zip file with WARCs in its
// "archive" folder. It also takes a WACZ of WACZs, and a plain zip of archives.
package wacz

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/ingest/internal/stream"
)

// ErrDamaged is wrapped by the error for a zip file whose directory cannot be read.
var ErrDamaged = errors.New("the zip directory is missing or damaged")

// ErrChecksum is the error for a file that decodes, but not to what was stored.
var ErrChecksum = zip.ErrChecksum

// Starts reports whether head is the start of a zip file.
func Starts(head []byte) bool { return bytes.HasPrefix(head, []byte("PK\x03\x04")) }

// A Package is an open WACZ.
type Package struct {
	Files []*File // those that should be archives
	Size  int64
	Names []string // of all its files, if none is an archive

	directory *zip.Reader
	source    io.ReaderAt
	spool     *os.File
	err       error
	opened    []extent // of the files that have been opened, in order of offset
}

// An extent is the bytes of the zip file that hold one of its files.
type extent struct{ start, end int64 }

// A File is one file of a Package.
type File struct {
	*zip.File
	pack *Package
}

var archiveName = regexp.MustCompile(`(?i)\.(wacz|(w?arc|wet|har)(\.(gz|zstd?|bz2|xz))?(\.open)?)$`)

// Open reads the directory of the zip file in source. It lies at the end, so a
// source that cannot seek there is first copied to a temporary file.
func Open(source *stream.Source) (*Package, error) {
	p := &Package{source: source}
	var err error
	if source.Seekable() {
		p.Size, err = source.Size()
	}
	if !source.Seekable() || err != nil {
		err = p.copyToSpool(source)
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	directory, err := zip.NewReader(p, p.Size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // No name is ever used as a path.
		return nil, errors.Join(cmp.Or(p.err, ErrDamaged), p.Close())
	}
	p.directory = directory
	for _, f := range directory.File {
		base := f.Name[strings.LastIndexByte(f.Name, '/')+1:]
		isHidden := base == "" || base[0] == '.' // a folder, or what macOS adds
		isArchive := archiveName.MatchString(base) || strings.HasPrefix(f.Name, "archive/") && isPackage(directory)
		if isArchive && !isHidden {
			p.Files = append(p.Files, &File{f, p})
		}
	}
	if slices.ContainsFunc(p.Files, (*File).hasTwoSizes) {
		return nil, errors.Join(ErrDamaged, p.Close())
	}
	if len(p.Files) == 0 {
		for _, f := range directory.File {
			p.Names = append(p.Names, f.Name)
		}
	}
	return p, nil
}

// isPackage reports whether a zip file has the manifest of a WACZ.
func isPackage(directory *zip.Reader) bool {
	f, err := directory.Open("datapackage.json")
	return err == nil && f.Close() == nil
}

// maxSpoolRatio limits how far a nested WACZ may expand, since it is copied to disk. A real one hardly compresses.
const maxSpoolRatio = 200

func (p *Package) copyToSpool(source *stream.Source) (err error) {
	r, err := source.ReaderFromStart()
	if err != nil {
		return err
	}
	if p.spool, err = os.CreateTemp("", "robotsaudit-*.wacz"); err != nil {
		return err
	}
	p.source = p.spool
	p.Size, err = io.Copy(p.spool, r)
	return err
}

// ReadAt reads the zip file, and keeps the source's errors apart from those of its content.
func (p *Package) ReadAt(b []byte, offset int64) (int, error) {
	if offset < 0 || offset >= p.Size {
		return 0, io.EOF
	}
	n, err := p.source.ReadAt(b, offset)
	if err != nil && err != io.EOF && p.err == nil { //nolint:errorlint // A failure that wraps io.EOF is not the end.
		p.err = err
	}
	return n, err
}

// Err returns the source's own first error.
func (p *Package) Err() error { return p.err }

// Close removes the temporary file, if there is one.
func (p *Package) Close() error {
	if p.spool == nil {
		return nil
	}
	return errors.Join(p.spool.Close(), os.Remove(p.spool.Name()))
}

// Folder returns the files that lie beside f in the zip file, or nil if its name is no proper path.
func (f *File) Folder() fs.FS {
	folder, _ := fs.Sub(f.pack.directory, path.Dir(f.Name))
	return folder
}

// IsStored reports whether f lies in the zip file as it is, as the specification advises.
func (f *File) IsStored() bool { return f.Method == zip.Store }

// hasTwoSizes reports whether the directory contradicts itself on the size of a file that is stored as it is.
func (f *File) hasTwoSizes() bool {
	return f.IsStored() && !f.isEncrypted() && f.CompressedSize64 != f.UncompressedSize64
}

func (f *File) isEncrypted() bool { return f.Flags&1 != 0 }

// claim fails if a file that has been opened shares bytes with e, whose captures would then count twice.
func (p *Package) claim(e extent) error {
	i, _ := slices.BinarySearchFunc(p.opened, e.start, func(other extent, start int64) int {
		return cmp.Compare(other.start, start)
	})
	if i > 0 && p.opened[i-1].end > e.start || i < len(p.opened) && p.opened[i].start < e.end {
		return errors.New("the zip directory is damaged, and puts it where another file lies")
	}
	p.opened = slices.Insert(p.opened, i, e)
	return nil
}

// Open returns f's content, which can seek if it is stored. Its checksum is left to Verify.
func (f *File) Open() (*stream.Source, error) {
	if f.isEncrypted() {
		return nil, errors.New("it is encrypted")
	}
	offset, err := f.DataOffset()
	if err != nil {
		return nil, err
	}
	size := int64(min(f.CompressedSize64, uint64(f.pack.Size)))
	if err := f.pack.claim(extent{offset, offset + size}); err != nil {
		return nil, err
	}
	if f.IsStored() {
		return stream.NewSource(io.NewSectionReader(f.pack, offset, size)), nil
	}
	isWACZ := strings.HasSuffix(strings.ToLower(f.Name), ".wacz")
	if isWACZ && f.UncompressedSize64/maxSpoolRatio > max(f.CompressedSize64, 1<<20) {
		return nil, fmt.Errorf("it is a WACZ that expands over %d times", maxSpoolRatio)
	}
	r, err := f.File.Open()
	return stream.NewSource(unchecked{r}), err
}

// Verify reads f and checks it against the directory.
func (f *File) Verify() error {
	r, err := f.File.Open()
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, r)
	return errors.Join(err, r.Close())
}

// An unchecked reader ends without an error when the zip's checksum is wrong.
type unchecked struct{ r io.Reader }

func (u unchecked) Read(b []byte) (int, error) {
	n, err := u.r.Read(b)
	if errors.Is(err, ErrChecksum) {
		err = io.EOF
	}
	return n, err
}
