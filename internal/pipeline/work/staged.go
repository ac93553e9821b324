package work

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"

	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/report"
)

// A StagedFile is a file of the output that is being written. Its bytes depend
// on the plan alone, so attempts that race all write the same.
type StagedFile struct {
	buffer *bufio.Writer
	file   store.Writer
	digest hash.Hash
	entry  report.File
	err    error
}

// Stage starts a file that will be published under that name.
func (j *Job) Stage(ctx context.Context, name string) (*StagedFile, error) {
	file, err := j.Out.Create(ctx, j.Staging+"/"+name)
	if err != nil {
		return nil, err
	}
	buffer := bufio.NewWriterSize(file, 64<<10)
	return &StagedFile{buffer: buffer, file: file, digest: sha256.New(), entry: report.File{Name: name}}, nil
}

// StageWhole stages a file with what write gives it, unless that fails.
func (j *Job) StageWhole(ctx context.Context, name string, write func(io.Writer) error) (report.File, error) {
	file, err := j.Stage(ctx, name)
	if err != nil {
		return report.File{}, err
	}
	defer file.Abort()
	if err := write(file); err != nil {
		return report.File{}, err
	}
	return file.Commit()
}

func (f *StagedFile) Write(p []byte) (n int, _ error) {
	f.digest.Write(p)
	f.entry.Size += int64(len(p))
	n, f.err = f.buffer.Write(p)
	return n, f.err
}

// Err returns the error of a failed Write, after which all others fail too.
func (f *StagedFile) Err() error { return f.err }

// Commit completes the file, and returns its entry for the manifest.
func (f *StagedFile) Commit() (report.File, error) {
	f.entry.SHA256 = hex.EncodeToString(f.digest.Sum(nil))
	if err := f.buffer.Flush(); err != nil {
		return f.entry, err
	}
	return f.entry, f.file.Commit()
}

// Abort discards the file, unless it was committed.
func (f *StagedFile) Abort() { f.file.Abort() }
