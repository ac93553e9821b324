package bundle

import (
	"archive/zip"
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/store"
)

// createBundle starts the file. It will replace an earlier bundle, but no other file, since that may be a crawl.
func createBundle(ctx context.Context, client *store.Client, address string) (store.Writer, error) {
	if !strings.HasSuffix(address, ".wacz") {
		return nil, usage.Errorf("-o %s: the name of a bundle must end in .wacz", store.Redact(address))
	}
	parent, name := filepath.Split(address)
	folder, err := client.Folder(cmp.Or(parent, "."))
	if err != nil {
		return nil, err
	}
	existing, err := folder.Open(ctx, name)
	if err == nil {
		mayReplace := existing.Size() == 0 || isBundle(existing)
		_ = existing.Close() // It was only read.
		if !mayReplace {
			return nil, usage.Errorf("%s exists and is not a bundle; remove it, or choose another name", address)
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return folder.Create(ctx, name)
}

func isBundle(file store.Object) bool {
	directory, err := zip.NewReader(file, file.Size())
	if err != nil {
		return false
	}
	return slices.ContainsFunc(directory.File, func(f *zip.File) bool {
		return strings.TrimPrefix(f.Name, auditFolder) == findingsFile
	})
}

// files returns the names of the folder's files, sorted.
func (f folder) files() (names []string, _ error) {
	err := fs.WalkDir(os.DirFS(string(f)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	return names, err
}

func (f folder) copyFile(w io.Writer, name string) (int64, error) {
	file, err := os.Open(f.path(name))
	if err != nil {
		return 0, err
	}
	defer file.Close() //nolint:errcheck // only read
	return io.Copy(w, file)
}

func labelled(sum hash.Hash) string { return "sha256:" + hex.EncodeToString(sum.Sum(nil)) }

// pack zips the folder, with the files that describe it, and returns the zip's SHA-256.
func (v *verifier) pack(w io.Writer) (string, error) {
	names, err := v.files()
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	buffer := bufio.NewWriterSize(io.MultiWriter(w, sum), 1<<20)
	archive := zip.NewWriter(buffer)
	description := dataPackage{
		Profile: "data-package", WACZVersion: "1.1.1", Title: "Evidence from an audit of robots.txt",
		Software: software(), Audit: v.info,
	}
	for _, name := range names {
		added, err := v.addFile(archive, name)
		if err = cmp.Or(err, v.ctx.Err()); err != nil {
			return "", err
		}
		added.Name, added.Type = strings.ToLower(path.Base(name)), "file"
		description.Resources = append(description.Resources, added)
	}
	added, err := v.addJSON(archive, packageFile, description)
	if err == nil {
		v.PackageHash = added.Hash
		_, err = v.addJSON(archive, digestFile, added)
	}
	err = errors.Join(err, archive.Close(), buffer.Flush())
	return hex.EncodeToString(sum.Sum(nil)), err
}

func (v *verifier) addJSON(archive *zip.Writer, name string, value any) (resource, error) {
	text, err := json.MarshalIndent(value, "", "  ")
	text = append(text, '\n')
	if err := checkJSONLimits(name, text); err != nil {
		return resource{}, fmt.Errorf("%w, so verify would refuse it; export fewer sites at a time with --site", err)
	}
	if err := errors.Join(err, writeOutput(v.path(name), text)); err != nil {
		return resource{}, err
	}
	return v.addFile(archive, name)
}

// addFile stores a file uncompressed, with its size before it, so that replay tools can read it by ranges.
func (v *verifier) addFile(archive *zip.Writer, name string) (resource, error) {
	sum, checksum := sha256.New(), crc32.NewIEEE()
	size, err := v.copyFile(io.MultiWriter(sum, checksum), name)
	if err != nil {
		return resource{}, err
	}
	const (
		zipVersion   = 20
		earliestDate = 1<<5 | 1 // 1 January 1980, as zip files write it
	)
	entry, err := archive.CreateRaw(&zip.FileHeader{
		Name: name, Method: zip.Store, CreatorVersion: zipVersion, ReaderVersion: zipVersion,
		ModifiedDate: earliestDate, //nolint:staticcheck // CreateRaw ignores Modified.
		CRC32:        checksum.Sum32(), CompressedSize64: uint64(size), UncompressedSize64: uint64(size),
	})
	if err == nil {
		_, err = v.copyFile(entry, name)
	}
	return resource{Path: name, Hash: labelled(sum), Bytes: size}, err
}
