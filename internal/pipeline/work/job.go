package work

import (
	"sync"

	"github.com/robotsaudit/robotsaudit/internal/budget"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/store"
)

// A Job is a plan, and the means to carry it out.
type Job struct {
	Plan   *plan.Plan
	Client *store.Client
	Out    store.Folder
	Work   store.Folder // holds the sorted files and the results
	// Staging is the subfolder of Out where finished files wait to be published.
	Staging string
	TempDir string // holds the files that only this process reads
	Memory  int64
	Workers int
	// Advance is told of progress: in bytes of input during the scan, and in tasks afterwards.
	Advance func(int64)
	Notice  func(string)

	sites     listedSites
	addresses sharedChecker

	buffersOnce sync.Once
	buffers     *budget.Budget
}

// A Share is the part of the process that one task may use.
type Share struct {
	Workers int
	Memory  int64 // is what each worker has
}

// Share divides the job's memory among as many workers as can each have the least that they need.
func (j *Job) Share(least int64) Share {
	workers := int(max(1, min(int64(j.Workers), j.Memory/least)))
	return Share{workers, j.Memory / int64(workers)}
}

// Limits returns the limits for a sort or merge that may hold that many bytes in memory.
func (j *Job) Limits(bytes int64) spill.Limits { return spill.Limits{Bytes: bytes, TempDir: j.TempDir} }

// InputName returns the name of one of the plan's inputs.
func (j *Job) InputName(input int) string { return j.Plan.Inputs[input].Name }

// Buffers returns the memory for readers' large buffers, which all tasks of the process share.
func (j *Job) Buffers() *budget.Budget {
	j.buffersOnce.Do(func() { j.buffers = budget.New(j.Memory) })
	return j.buffers
}
