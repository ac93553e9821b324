package main

import (
	"archive/zip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const editedBundle = "edited.wacz"

// writeEditedBundle audits a scenario, exports it, and writes a copy of the bundle with its files edited.
// The copy's hashes are made anew, since verify would otherwise stop before it reads the edits.
func (b *bench) writeEditedBundle(dir string, edit func(name, content string) string) error {
	for _, line := range []string{
		"run --quiet -o " + dir + "/audit " + scenarioInputs(dir), "export " + dir + "/audit -o " + dir + "/whole.wacz",
	} {
		if _, err := output(b.command(b.commandLine(command(line))...)); err != nil {
			return err
		}
	}
	bundle, err := zip.OpenReader(filepath.Join(b.dir, dir, "whole.wacz"))
	if err != nil {
		return err
	}
	return errors.Join(
		writeFile(filepath.Join(b.dir, dir, editedBundle), func(w io.Writer) error { return copyEdited(w, bundle, edit) }),
		bundle.Close())
}

func copyEdited(w io.Writer, bundle *zip.ReadCloser, edit func(name, content string) string) error {
	// Each of these two holds hashes of the files before it.
	rank := map[string]int{"datapackage.json": 1, "datapackage-digest.json": 2}
	files := slices.Clone(bundle.File)
	slices.SortStableFunc(files, func(a, b *zip.File) int { return rank[a.Name] - rank[b.Name] })
	edited := map[string]string{} // the new content, by the hash of the old
	copied := zip.NewWriter(w)
	for _, file := range files {
		old, err := fs.ReadFile(bundle, file.Name)
		if err != nil {
			return err
		}
		content := string(old)
		if rank[file.Name] > 0 {
			content = rehash(content, edited)
		}
		content = edit(file.Name, content)
		edited[hashOf(string(old))] = content
		member, err := copied.CreateHeader(&zip.FileHeader{Name: file.Name, Method: file.Method})
		if err == nil {
			_, err = io.Copy(member, strings.NewReader(content))
		}
		if err != nil {
			return err
		}
	}
	return copied.Close()
}

var hashAndSize = regexp.MustCompile(`"(sha256:[0-9a-f]{64})",\s*"bytes": \d+`)

// rehash states the hashes and sizes of the edited files in place of the old ones.
func rehash(listing string, edited map[string]string) string {
	return hashAndSize.ReplaceAllStringFunc(listing, func(old string) string {
		content, found := edited[hashAndSize.FindStringSubmatch(old)[1]]
		if !found {
			return old
		}
		return fmt.Sprintf(`%q, "bytes": %d`, hashOf(content), len(content))
	})
}

func hashOf(content string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content))) }
