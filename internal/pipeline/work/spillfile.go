package work

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"

	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/store"
)

// SpillReader returns the means to read the job's sorted files.
func (j *Job) SpillReader(ctx context.Context) spill.ReadFunc {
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

// Merge opens a cursor on a range of the job's sorted files, which may use that much memory.
func (j *Job) Merge(
	ctx context.Context, sorted []spill.SortedFile, keys spill.Range, memory int64,
) (*spill.Cursor, error) {
	return spill.Merge(j.SpillReader(ctx), sorted, keys, j.Limits(memory))
}

// A SpillFile is an object of sorted files that is being written. It is made on the first write.
type SpillFile struct {
	*spill.Writer
	create func() (store.Writer, error)
	file   store.Writer
}

// NewSpillFile starts an object for some of the task's sorted files.
func (j *Job) NewSpillFile(ctx context.Context, task Task) *SpillFile {
	name := task.file("-" + rand.Text()[:10] + ".sorted")
	f := &SpillFile{create: func() (store.Writer, error) { return j.Work.Create(ctx, name) }}
	f.Writer = spill.NewWriter(f, name)
	return f
}

// Write is for the file's own spill.Writer.
func (f *SpillFile) Write(p []byte) (int, error) {
	if f.file == nil {
		file, err := f.create()
		if err != nil {
			return 0, err
		}
		f.file = file
	}
	return f.file.Write(p)
}

// Commit makes the object's sorted files readable.
func (f *SpillFile) Commit() error {
	if f.file == nil {
		return nil
	}
	return f.file.Commit()
}

// Abort discards the object, unless it was committed.
func (f *SpillFile) Abort() {
	if f.file != nil {
		f.file.Abort()
	}
}
