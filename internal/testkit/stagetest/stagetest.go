// Package stagetest makes jobs for the tests of a single stage, and reads the runs that a stage wrote.
package stagetest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/store"
)

// NewJob returns an audit of the archives with one scan task, one worker and plenty of memory.
// The inputs are named 0.warc, 1.warc and so on.
func NewJob(t testing.TB, archives ...[]byte) *work.Job {
	t.Helper()
	dir := t.TempDir()
	client := store.NewClient(store.Config{})
	p := &plan.Plan{ScanEnds: []int{len(archives)}, EvaluateTasks: 1}
	for i, archive := range archives {
		name := fmt.Sprint(i, ".warc")
		Check(t, os.WriteFile(filepath.Join(dir, name), archive, 0o600))
		entry, err := client.Stat(t.Context(), filepath.Join(dir, name))
		Check(t, err)
		p.Inputs = append(p.Inputs, plan.Input{Name: name, Role: plan.RoleAudit, Entry: entry})
	}
	out, err := client.Folder(filepath.Join(dir, "out"))
	Check(t, err)
	return &work.Job{
		Plan: p, Client: client, Out: out, Work: out, TempDir: dir,
		Memory: 1 << 30, Workers: 1, Advance: func(int64) {},
	}
}

// Records returns the records of the runs, merged in order.
func Records(t *testing.T, job *work.Job, runs []spill.SortedFile) (records []spill.Record) {
	t.Helper()
	cursor, err := spill.Merge(job.SpillReader(t.Context()), runs, spill.Range{}, job.Limits(1<<30))
	Check(t, err)
	defer cursor.Close()
	for cursor.Next() {
		r := *cursor.Record()
		r.Group, r.Value = slices.Clone(r.Group), slices.Clone(r.Value)
		records = append(records, r)
	}
	Check(t, cursor.Err())
	return records
}

// Check ends the test if there is an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// CheckLines reports the first line in which got and want differ.
func CheckLines(t *testing.T, got, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("line %d:\n got %s\nwant %s", i+1, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d lines, want %d:\n%q", len(got), len(want), got)
	}
}

// WaitsForBuffers runs a stage while another reader holds all of the job's memory for buffers, and reports
// whether the stage finished only once that was released. It must be called within synctest.Test.
func WaitsForBuffers(t *testing.T, job *work.Job, stage func() error) bool {
	t.Helper()
	limits, release := job.Buffers().Claim()
	limits.Reserve(job.Memory)
	finished := make(chan error, 1)
	go func() { finished <- stage() }()
	synctest.Wait()
	waits := len(finished) == 0
	release()
	Check(t, <-finished)
	return waits
}
