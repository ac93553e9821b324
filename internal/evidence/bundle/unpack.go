package bundle

import (
	"archive/zip"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/store"
)

// A bundle may expand to baseBudget bytes, and maxExpansion more for each of its own.
const (
	baseBudget   = 1 << 30
	maxExpansion = 200
)

// unpack copies the files of a bundle, zipped or not, into the folder. Working on a copy makes sure that
// each digest is that of the bytes that are checked.
func (v *verifier) unpack(client *store.Client, address string) error {
	v.budget, v.unpacked = baseBudget, map[string]resource{}
	entry, err := client.Stat(v.ctx, address)
	switch {
	case err != nil:
		return err
	case entry.IsFolder:
		return v.copyFolder(address)
	}
	copyPath := filepath.Join(v.tempDir, "bundle.wacz")
	if err := v.download(client, entry, copyPath); err != nil {
		return err
	}
	archive, err := zip.OpenReader(copyPath)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // isKnownName refuses those.
		return refusal("it is not a zip file, or its end is missing")
	}
	defer archive.Close() //nolint:errcheck // only read
	for _, file := range archive.File {
		if strings.HasSuffix(file.Name, "/") && file.UncompressedSize64 == 0 { // Some tools list folders.
			continue
		}
		if err := v.extract(file.Name, file.UncompressedSize64, file.Open); err != nil {
			return err
		}
	}
	return nil
}

func (v *verifier) download(client *store.Client, entry store.Entry, to string) (err error) {
	source, err := client.Open(v.ctx, entry)
	if err != nil {
		return err
	}
	defer source.Close() //nolint:errcheck // only read
	file, err := createOutput(to)
	if err != nil {
		return err
	}
	defer closeInto(&err, file)
	sum := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, sum), source)
	v.SHA256 = hex.EncodeToString(sum.Sum(nil))
	v.budget += maxExpansion * size
	return err
}

func (v *verifier) copyFolder(address string) error {
	files := os.DirFS(address)
	if _, err := fs.Stat(files, packageFile); err != nil || store.IsRemote(address) {
		return usage.Errorf("%s is not a local folder with a %s; give a bundle that export wrote, zipped or not",
			store.Redact(address), packageFile)
	}
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == ".DS_Store" { // macOS adds that on opening a folder.
			return err
		}
		info, err := entry.Info()
		switch {
		case err != nil:
			return err
		case !info.Mode().IsRegular():
			v.differ("%.200q is a link or a device, and was not opened", name)
			return nil
		}
		v.budget += maxExpansion * info.Size()
		return v.extract(name, uint64(info.Size()), func() (io.ReadCloser, error) { return files.Open(name) })
	})
}

func (v *verifier) extract(name string, size uint64, open func() (io.ReadCloser, error)) (err error) {
	switch _, isRepeated := v.unpacked[name]; {
	case isRepeated:
		v.differ("%s is in the bundle twice", name)
		return nil
	case !isKnownName(name):
		v.differ("%.200q is not a file of a bundle, and was not unpacked", name)
		return nil
	case size > uint64(v.budget):
		return errTooLarge
	}
	v.budget -= int64(size)
	out, err := createOutput(v.path(name))
	if err != nil {
		return err
	}
	defer closeInto(&err, out)
	sum := sha256.New()
	content, err := open()
	if err == nil { // The zip reader stops at the stated size.
		_, err = io.Copy(io.MultiWriter(out, sum), content)
		err = cmp.Or(err, content.Close())
	}
	if err != nil {
		v.differ("%s is damaged: %v", name, err)
	}
	v.unpacked[name] = resource{Hash: labelled(sum), Bytes: out.size}
	return v.ctx.Err()
}
