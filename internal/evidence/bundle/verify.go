package bundle

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/store"
)

// maxMessages is how many differences, and how many notes, are told in full.
const maxMessages = 50

// A Verification is the outcome of checking a bundle.
type Verification struct {
	// SHA256 is that of the bundle, unless it was unzipped. PackageHash is that of datapackage.json.
	SHA256, PackageHash string
	// OtherRelease says who wrote the bundle, by its own account, unless this release did.
	OtherRelease string
	// Unchecked names the files of an earlier format that this release would write otherwise.
	Unchecked []string
	// Findings count the disallowed captures, the gravest first.
	Findings []*findingCount
	// Masked counts the records whose secrets were overwritten.
	Masked         int
	Files, Records int
	// Captures counts those listed, and Judged those that were judged again.
	Captures, Disallowed, Judged int
	// WithoutRecord counts the captures that have no record, and LeftOut those whose record is not carried.
	// Only the list vouches for their URL and time.
	WithoutRecord, LeftOut int
	// Differences are what does not hold. Notes are what is odd, or could not be checked, but is no failure.
	Differences, Notes         []string
	DifferenceCount, NoteCount int

	info auditInfo
}

// A verifier checks one bundle. It trusts nothing in it.
type verifier struct {
	Verification
	ctx context.Context
	folder
	// derived is where it writes the files that follow from the others: the report, the index and the pages.
	derived  folder
	tempDir  string
	unpacked map[string]resource // by name
	// budget is how many more bytes the bundle may expand to.
	budget int64
	// excuse, if set, is given the number of each listed capture that differs but is not disallowed.
	// That is then no difference.
	excuse func(number int)
}

func (v *Verification) differ(format string, args ...any) {
	v.DifferenceCount++
	if len(v.Differences) < maxMessages {
		v.Differences = append(v.Differences, fmt.Sprintf(format, args...))
	}
}

func (v *Verification) note(format string, args ...any) {
	v.NoteCount++
	if len(v.Notes) < maxMessages {
		v.Notes = append(v.Notes, fmt.Sprintf(format, args...))
	}
}

// A refusal is a fault of the bundle that ends the checks.
type refusal string

func (r refusal) Error() string { return string(r) }

const errTooLarge = refusal("the bundle expands to far more than a real one of its size, and was not read to its end")

// Verify checks a bundle. Whatever is wrong with its content is part of the outcome, and not an error.
func Verify(ctx context.Context, client *store.Client, address string) (*Verification, error) {
	tempDir, err := makeTempDir("robotsaudit-verify-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(tempDir) //nolint:errcheck // The outcome does not depend on it.
	v := &verifier{ctx: ctx, tempDir: tempDir}
	v.folder, v.derived = folder(filepath.Join(tempDir, "bundle")), folder(filepath.Join(tempDir, "derived"))
	err = v.unpack(client, address)
	for _, step := range []func() error{v.readPackage, v.checkFolder, v.compareDerived} {
		if err == nil {
			err = step()
		}
	}
	if r, ok := errors.AsType[refusal](err); ok {
		v.differ("%s", r)
		err = nil
	}
	return &v.Verification, err
}

func (v *verifier) checkFolder() error {
	if !v.info.Complete {
		v.note("the audit lost some records of its inputs, or may have")
	}
	archives, err := v.soundArchives()
	if err != nil {
		return err
	}
	audit, options, err := v.reaudit(archives)
	if err != nil {
		return err
	}
	captures := newSorter[comparedCapture](v.tempDir)
	defer captures.Close()
	origins, err := v.checkRecords(archives, audit, captures)
	if err != nil {
		return err
	}
	histories := history.NewSet(history.Tables{Folder: audit}, options, v.tempDir)
	defer histories.Close()
	if err := histories.ReadAhead(origins); err != nil {
		return err
	}
	return v.rejudge(captures, histories)
}

// A budgetWriter counts what it is given against the verifier's budget, and discards it.
type budgetWriter struct{ *verifier }

func (w budgetWriter) Write(p []byte) (int, error) {
	w.budget -= int64(len(p))
	if w.budget < 0 {
		return 0, errTooLarge
	}
	return len(p), w.ctx.Err()
}
