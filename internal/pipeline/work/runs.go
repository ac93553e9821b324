package work

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"

	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/store"
)

// RunReader returns the means to read the job's runs.
func (j *Job) RunReader(ctx context.Context) spill.ReadFunc {
	return func(object string, offset int64, p []byte) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := j.Work.ReadRange(ctx, object, offset, p)
		if errors.Is(err, fs.ErrNotExist) {
			return j.Unusable(err)
		}
		return err
	}
}

// Merge opens a cursor on a range of the job's runs, which may use that much memory.
func (j *Job) Merge(ctx context.Context, runs []spill.Run, keys spill.Range, memory int64) (*spill.Cursor, error) {
	return spill.Merge(j.RunReader(ctx), runs, keys, j.Limits(memory))
}

// A RunFile is an object of runs that is being written. It is made on the first write.
type RunFile struct {
	*spill.Writer
	create func() (store.Writer, error)
	file   store.Writer
}

// NewRunFile starts an object for some of the task's runs.
func (j *Job) NewRunFile(ctx context.Context, task Task) *RunFile {
	name := task.file("-" + rand.Text()[:10] + ".runs")
	f := &RunFile{create: func() (store.Writer, error) { return j.Work.Create(ctx, name) }}
	f.Writer = spill.NewWriter(f, name)
	return f
}

// Write is for the file's own spill.Writer.
func (f *RunFile) Write(p []byte) (int, error) {
	if f.file == nil {
		file, err := f.create()
		if err != nil {
			return 0, err
		}
		f.file = file
	}
	return f.file.Write(p)
}

// Commit makes the object's runs readable.
func (f *RunFile) Commit() error {
	if f.file == nil {
		return nil
	}
	return f.file.Commit()
}

// Abort discards the object, unless it was committed.
func (f *RunFile) Abort() {
	if f.file != nil {
		f.file.Abort()
	}
}
