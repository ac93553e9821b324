package sitelist

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// unzip returns the one list in a zip, or r itself if it is no zip.
func unzip(r io.Reader) (io.Reader, error) {
	const magic = "PK\x03\x04"
	file, ok := r.(interface {
		io.ReaderAt
		Size() int64
	})
	if !ok {
		return r, nil
	}
	start := make([]byte, len(magic))
	if n, _ := file.ReadAt(start, 0); string(start[:n]) != magic { // The table's reader reports a failure.
		return r, nil
	}
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, fmt.Errorf("the zip is damaged or cut short (%w); fetch it again", err)
	}
	lists := slices.DeleteFunc(slices.Clone(archive.File), func(f *zip.File) bool {
		name := strings.ToLower(path.Base(f.Name))
		return f.FileInfo().IsDir() || name[0] == '.' ||
			strings.HasPrefix(name, "readme") || strings.HasPrefix(name, "licen")
	})
	isWorkbook := func(f *zip.File) bool { return f.Name == "[Content_Types].xml" || f.Name == "content.xml" }
	switch {
	case slices.ContainsFunc(lists, isWorkbook):
		return nil, errors.New("it is a spreadsheet; save it as CSV")
	case len(lists) != 1:
		return nil, fmt.Errorf("the zip holds %d files; unzip it, and name the one that is the list", len(lists))
	}
	return lists[0].Open()
}
