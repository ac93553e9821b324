package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// localSource reads the file system.
type localSource struct{}

func localEntry(path string, info fs.FileInfo) Entry {
	if !info.Mode().IsRegular() {
		return Entry{Address: path, Size: -1, IsFolder: info.IsDir()}
	}
	return Entry{Address: path, Size: info.Size(), Version: info.ModTime().UTC().Format(time.RFC3339Nano)}
}

func (localSource) stat(_ context.Context, path string) (Entry, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Entry{}, err
	}
	return localEntry(path, info), nil
}

func (localSource) list(ctx context.Context, folder string) ([]Entry, error) {
	info, err := os.Stat(folder)
	if err != nil {
		return nil, err
	}
	return appendFiles(ctx, nil, folder, []fs.FileInfo{info})
}

// appendFiles walks folder, following links except those back to an ancestor.
func appendFiles(ctx context.Context, files []Entry, folder string, ancestors []fs.FileInfo) ([]Entry, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	children, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	if !os.IsPathSeparator(folder[len(folder)-1]) {
		folder += string(os.PathSeparator)
	}
	for _, child := range children {
		path := folder + child.Name()
		info, err := os.Stat(path)
		isSame := func(ancestor fs.FileInfo) bool { return os.SameFile(ancestor, info) }
		switch {
		case err != nil:
			files = append(files, Entry{Address: path, Size: -1})
		case info.Mode().IsRegular():
			files = append(files, localEntry(path, info))
		case info.IsDir() && !slices.ContainsFunc(ancestors, isSame):
			if files, err = appendFiles(ctx, files, path, append(ancestors, info)); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

func (s localSource) glob(ctx context.Context, pattern string) ([]Entry, error) {
	options := []doublestar.GlobOption{doublestar.WithFailOnIOErrors()}
	if strings.Contains(pattern, "**") {
		options = append(options, doublestar.WithNoFollow()) // As in a shell, because a link could loop.
	}
	paths, err := doublestar.FilepathGlob(pattern, options...)
	if err != nil {
		return nil, describeGlobError(pattern, err)
	}
	entries := make([]Entry, len(paths))
	for i, path := range paths {
		if entries[i], err = s.stat(ctx, path); err != nil {
			entries[i] = Entry{Address: path, Size: -1}
		}
	}
	return entries, nil
}

func describeGlobError(pattern string, err error) error {
	if errors.Is(err, doublestar.ErrBadPattern) {
		return fmt.Errorf("%s is no file, and as a pattern it has a bracket or brace that is not closed", pattern)
	}
	return fmt.Errorf("%s: %w", pattern, err)
}

func (localSource) open(_ context.Context, e Entry) (Object, error) {
	file, err := os.Open(e.Address)
	if err != nil {
		return nil, err
	}
	if e.Ends != "" {
		object := &growingObject{io.NewSectionReader(file, 0, e.Size), file, e}
		if err := object.verify(); err != nil {
			return nil, errors.Join(err, file.Close())
		}
		return object, nil
	}
	object := &localObject{file: file, entry: e}
	if object.entry, err = object.verify(); err != nil {
		_ = file.Close()
		return nil, err
	}
	return object, nil
}

// A localObject is an open local file. On reaching the end it checks that the size and modification
// time are unchanged, so that a file truncated during the read does not pass for a complete one.
type localObject struct {
	file  *os.File
	entry Entry
}

// verify returns the file's current Entry, or ErrChanged if that contradicts o.entry.
func (o *localObject) verify() (Entry, error) {
	info, err := o.file.Stat()
	if err != nil {
		return Entry{}, err
	}
	now := localEntry(o.entry.Address, info)
	switch {
	case now.IsFolder:
		return Entry{}, fmt.Errorf("%s: is a folder, not a file", now.Address)
	case now.contradicts(o.entry):
		return Entry{}, fmt.Errorf("%s: %w", now.Address, ErrChanged)
	}
	return now, nil
}

func (o *localObject) Verify() error {
	_, err := o.verify()
	return markChangedWhileRead(err)
}

func (o *localObject) verifyAtEnd(n int, err error) (int, error) {
	if errors.Is(err, io.EOF) {
		if err := o.Verify(); err != nil {
			return n, err
		}
	}
	return n, err
}

func (o *localObject) Read(p []byte) (int, error) { return o.verifyAtEnd(o.file.Read(p)) }

func (o *localObject) ReadAt(p []byte, offset int64) (int, error) {
	return o.verifyAtEnd(o.file.ReadAt(p, offset))
}

func (o *localObject) Seek(offset int64, whence int) (int64, error) {
	return o.file.Seek(offset, whence)
}

func (o *localObject) Close() error { return o.file.Close() }

func (o *localObject) Size() int64 { return o.entry.Size }
