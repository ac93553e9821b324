package confirm

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// A File is an open file that an audit cites.
type File struct {
	io.ReadSeeker
	io.Closer
	// Address is where it was found.
	Address string
	// Size is that of the file itself or its WACZ, and AuditedSize what it was, or 0 if that is not known.
	Size, AuditedSize int64
	// Change says how its size differs from the audited one, or is empty.
	Change string
}

// Open opens the file that the audit calls name, which may lie inside a WACZ.
func (a *Archives) Open(ctx context.Context, name string) (*File, error) {
	container, member := a.CutMember(name)
	entry, err := a.find(ctx, container)
	if err != nil {
		return nil, err
	}
	object, err := a.client.Open(ctx, entry)
	if err != nil {
		return nil, err
	}
	file := &File{ReadSeeker: object, Closer: object, Address: entry.Address}
	file.Size, file.AuditedSize = entry.Size, max(0, a.sizes[container])
	if size, known := a.sizes[container]; known && size >= 0 && entry.Size >= 0 && size != entry.Size {
		file.Change = fmt.Sprintf("the file now has %s, and had %s when audited",
			plaintext.Count(entry.Size, "byte"), plaintext.Number(size))
	}
	if member != "" {
		file.Address += "#" + member
		if file.ReadSeeker, err = openMember(object, object.Size(), member); err != nil {
			return nil, errors.Join(fmt.Errorf("the WACZ cannot be read: %w", err), object.Close())
		}
	}
	return file, nil
}

// CutMember splits a name such as "crawl.wacz#archive/data.warc.gz". A file's own name may have a "#" too.
func (a *Archives) CutMember(name string) (container, member string) {
	if _, isInput := a.sizes[name]; isInput {
		return name, ""
	}
	for i := range len(name) {
		if name[i] != '#' {
			continue
		}
		if _, isInput := a.sizes[name[:i]]; isInput || strings.HasSuffix(name[:i], ".wacz") {
			return name[:i], name[i+1:]
		}
	}
	return name, ""
}

// openMember opens a file of a zip, or of a zip inside it.
func openMember(container io.ReadSeeker, size int64, name string) (io.ReadSeeker, error) {
	content := readerAt{container}
	directory, err := zip.NewReader(content, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // No name is used as a path.
		return nil, err
	}
	i := slices.IndexFunc(directory.File, func(f *zip.File) bool {
		return f.Name == name || strings.HasPrefix(name, f.Name+"#")
	})
	if i < 0 {
		return nil, fmt.Errorf("it has no file %s", name)
	}
	file := directory.File[i]
	var member io.ReadSeeker = &deflatedMember{file: file}
	if file.Method == zip.Store {
		offset, err := file.DataOffset()
		if err != nil {
			return nil, err
		}
		member = io.NewSectionReader(content, offset, int64(file.CompressedSize64))
	}
	if file.Name == name {
		return member, nil
	}
	return openMember(member, int64(file.UncompressedSize64), name[len(file.Name+"#"):])
}

// A readerAt reads by seeking. Unlike a remote file's own ReadAt, it makes no new request for a
// read that follows on from the last.
type readerAt struct{ io.ReadSeeker }

func (r readerAt) ReadAt(p []byte, offset int64) (int, error) {
	if _, err := r.Seek(offset, io.SeekStart); err != nil {
		return 0, err
	}
	n, err := io.ReadFull(r.ReadSeeker, p)
	if err == io.ErrUnexpectedEOF { //nolint:errorlint // Only ReadFull's own error means the end of the file.
		err = io.EOF
	}
	return n, err
}

// A deflatedMember is a file that the zip has compressed. It seeks by reading, from the start if need be.
type deflatedMember struct {
	file     *zip.File
	content  io.Reader
	position int64
}

func (m *deflatedMember) Read(p []byte) (int, error) {
	if _, err := m.Seek(m.position, io.SeekStart); err != nil {
		return 0, err
	}
	n, err := m.content.Read(p)
	m.position += int64(n)
	return n, err
}

func (m *deflatedMember) Seek(offset int64, whence int) (int64, error) {
	if whence != io.SeekStart {
		return 0, errors.ErrUnsupported
	}
	if m.content == nil || offset < m.position {
		content, err := m.file.Open()
		if err != nil {
			return 0, err
		}
		m.content, m.position = content, 0
	}
	n, err := io.CopyN(io.Discard, m.content, offset-m.position)
	m.position += n
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return m.position, err
}
