// Package outdir knows the layout of an output folder, and opens a finished one.
package outdir

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"regexp"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/report"
)

// The files and folders of an output folder, other than its tables.
const (
	Manifest = "manifest.json"
	Success  = "_SUCCESS"
	Summary  = "summary.json"
	Page     = "report.html"
	Work     = "_work"
)

// The commands that write an output folder.
const (
	CommandRun    = "run"
	CommandFilter = "filter"
)

// PartName returns the name of a table's nth file.
func PartName(table string, n int, format report.Format) string {
	return fmt.Sprintf("%s/part-%05d.%s", table, n, format)
}

var partPattern = regexp.MustCompile(`^[a-z]+/part-\d{5}\.[a-z]+$`)

// ErrNoManifest is the error for a folder that holds no result.
var ErrNoManifest = errors.New("not an output folder of robotsaudit")

// ReadManifest reads a folder's manifest, whether or not the folder is finished.
func ReadManifest(ctx context.Context, folder store.Folder) (*report.Manifest, error) {
	foreign := fmt.Errorf("%s is %w", folder.Address(""), ErrNoManifest)
	text, err := store.ReadFile(ctx, folder, Manifest)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && !bytes.Contains(text, []byte(`"format_version"`))) {
		return nil, foreign
	}
	if err != nil {
		return nil, err
	}
	manifest, err := report.ReadManifest(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", folder.Address(""), err)
	}
	if manifest.PlanHash == "" { // other programs have a format_version too
		return nil, foreign
	}
	return manifest, nil
}

// An Audit is the finished output of a run.
type Audit struct {
	Folder   store.Folder
	Manifest *report.Manifest
}

// Open opens a finished audit. It fails with ErrNoManifest if the folder was
// never one, and with another error if it is unfinished or too new.
func Open(ctx context.Context, client *store.Client, address string) (*Audit, error) {
	folder, err := client.Folder(address)
	if err != nil {
		return nil, err
	}
	unfinished := fmt.Errorf("%s is unfinished: it has no %s; repeat the command that began it", address, Success)
	manifest, err := ReadManifest(ctx, folder)
	if errors.Is(err, ErrNoManifest) {
		if begun, _ := folder.Exists(ctx, PlanFile); begun {
			return nil, unfinished
		}
	}
	if err != nil {
		return nil, err
	}
	if manifest.Command != CommandRun {
		return nil, fmt.Errorf("%s was written by %q and holds no audit; name a folder in it, or the output of %q",
			address, manifest.Command, CommandRun)
	}
	finished, err := folder.Exists(ctx, Success)
	if err == nil && !finished {
		err = unfinished
	}
	return &Audit{folder, manifest}, err
}

// PlanFile holds the plan of an unfinished run.
const PlanFile = Work + "/plan.json"

// Parts returns the files of a table, in order.
func (a *Audit) Parts(table string) []report.File {
	var parts []report.File
	for _, file := range a.Manifest.Files {
		if strings.HasPrefix(file.Name, table+"/") && partPattern.MatchString(file.Name) {
			parts = append(parts, file)
		}
	}
	return parts
}

// Companion returns the part of a table that covers the same origins as the
// given part of another. There is none if it would have no rows.
func (a *Audit) Companion(part report.File, table string) (report.File, bool) {
	_, base, _ := strings.Cut(part.Name, "/")
	for _, file := range a.Parts(table) {
		if file.Name == table+"/"+base {
			return file, true
		}
	}
	return report.File{}, false
}

// Entry returns the address and expected size of one of the audit's files.
func (a *Audit) Entry(file report.File) store.Entry {
	return store.Entry{Address: a.Folder.Address(file.Name), Size: file.Size}
}

// Rows yields the rows of one part that meet the conditions.
func Rows[Row any](ctx context.Context, client *store.Client, part store.Entry, table report.Table[Row], where ...report.Equal) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		object, err := client.Open(ctx, part)
		if err != nil {
			yield(nil, err)
			return
		}
		defer object.Close() //nolint:errcheck // only read
		for row, err := range table.Read(object, object.Size(), where...) {
			if err != nil {
				err = fmt.Errorf("%s: %w", store.Redact(part.Address), err)
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}
