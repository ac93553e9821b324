package work_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/testkit/stagetest"
)

func TestShareGivesEachWorkerTheLeastThatItNeeds(t *testing.T) {
	job := &work.Job{Memory: 120, Workers: 4}
	for least, want := range map[int64]work.Share{
		10: {Workers: 4, Memory: 30}, 50: {Workers: 2, Memory: 60}, 500: {Workers: 1, Memory: 120},
	} {
		if got := job.Share(least); got != want {
			t.Errorf("at least %d: got %+v, want %+v", least, got, want)
		}
	}
}

func TestOnlyTheTasksThatDidNotSucceedAreLeftToDo(t *testing.T) {
	const tasks, failing = 20, 17
	job, ctx := stagetest.NewJob(t), t.Context()
	failure := errors.New("the disk is full")
	runUndone := func(want int) error {
		undone, err := job.Undone(ctx, work.Evaluate, tasks)
		if err != nil || len(undone) != want {
			t.Fatalf("%v are undone, want %d tasks (%v)", undone, want, err)
		}
		return job.RunTasks(ctx, work.Evaluate, undone, 1, func(_ context.Context, task work.Task, _ int64) (any, error) {
			if task.Number == failing {
				return task.Number, failure
			}
			return task.Number, nil
		})
	}
	var results []int
	load := func() error {
		results = nil
		return work.EachResult(ctx, job, work.Evaluate, tasks, func(n *int) { results = append(results, *n) })
	}
	if err := runUndone(tasks); !errors.Is(err, failure) {
		t.Fatalf("got %v", err)
	}
	if err := load(); err == nil || !strings.Contains(err.Error(), `run task "evaluate 17" first`) {
		t.Errorf("got %v", err)
	}
	failure = nil
	stagetest.Check(t, runUndone(tasks-failing))
	if err := load(); err != nil || len(results) != tasks || !slices.IsSorted(results) {
		t.Errorf("got %v (%v)", results, err)
	}
	job.Plan.Hash = "another"
	if err := load(); err == nil || !strings.Contains(err.Error(), "of another plan; delete") {
		t.Errorf("got %v", err)
	}
}

func TestAStagedFileAppearsOnlyWhenCommitted(t *testing.T) {
	job, ctx := stagetest.NewJob(t), t.Context()
	job.Staging = "staging"
	dropped, err := job.Stage(ctx, "dropped")
	stagetest.Check(t, err)
	fmt.Fprint(dropped, strings.Repeat("x", 1<<20))
	dropped.Abort()
	entry, err := job.StageWhole(ctx, "kept", func(w io.Writer) error {
		_, err := io.WriteString(w, "text")
		return err
	})
	if err != nil || entry.Name != "kept" || entry.Size != 4 ||
		entry.SHA256 != fmt.Sprintf("%x", sha256.Sum256([]byte("text"))) {
		t.Errorf("got %+v (%v)", entry, err)
	}
	if text, err := store.ReadFile(ctx, job.Out, "staging/kept"); string(text) != "text" {
		t.Errorf("got %q (%v)", text, err)
	}
	if exists, err := job.Out.Exists(ctx, "staging/dropped"); exists || err != nil {
		t.Errorf("the aborted file exists (%v)", err)
	}
}

func TestAStreamIsReadAKeyAtATime(t *testing.T) {
	job, ctx := stagetest.NewJob(t), t.Context()
	file := job.NewSpillFile(ctx, work.Task{Stage: work.Scan})
	defer file.Abort()
	sorter := spill.NewSorter(file.Writer, 1<<20)
	for _, value := range strings.Fields("d1 b1 a1 b2 e1 d2") {
		stagetest.Check(t, sorter.Add([]byte(value[:1]), 0, []byte(value)))
	}
	sorted, err := sorter.Sorted()
	stagetest.Check(t, err)
	if _, err := job.OpenStream(ctx, sorted, spill.Range{}, 1<<20); !strings.Contains(fmt.Sprint(err), "; delete") {
		t.Errorf("a missing file gave %v, which has no remedy", err)
	}
	stagetest.Check(t, file.Commit())
	stream, err := job.OpenStream(ctx, sorted, spill.Range{From: []byte("b"), To: []byte("e")}, 1<<20)
	stagetest.Check(t, err)
	defer stream.Close()
	if key, _ := work.LowestKey(stream); string(key) != "b" || stream.SkipTo([]byte("c")) {
		t.Errorf("it starts at %q, or has the key c", key)
	}
	var taken []string
	stream.Take([]byte("d"), func(value []byte) { taken = append(taken, string(value)) })
	if !slices.Equal(taken, []string{"d1", "d2"}) || stream.More() || stream.Err() != nil {
		t.Errorf("got %q (%v)", taken, stream.Err())
	}
}
