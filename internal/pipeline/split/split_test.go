package split

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/evaluate"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/internal/testkit/stagetest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/report"
)

const threeRows = "url,tokens\nhttps://a.example/,1\nhttps://b.example/,20\nhttps://c.example/,300\n"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newJob returns a job that filters a copy of threeRows under each name.
func newJob(t *testing.T, names ...string) *work.Job {
	client := store.NewClient(store.Config{})
	p := &plan.Plan{Agents: []string{"A", "B"}, Options: report.Options{WeightColumn: "tokens", Write: Outputs}}
	for _, name := range names {
		path := filepath.Join(t.TempDir(), "table")
		must(0, os.WriteFile(path, []byte(threeRows), 0o666))
		entry := must(client.Stat(t.Context(), path))
		p.Inputs = append(p.Inputs, plan.Input{Name: name, Role: plan.RoleAudit, Entry: entry})
	}
	must(0, PlanTables(t.Context(), plan.Environment{Client: client}, p))
	folder := must(client.Folder(t.TempDir()))
	return &work.Job{
		Plan: p, Client: client, Out: folder, Work: folder, Staging: "out",
		Memory: 1 << 20, Workers: 1, Advance: func(int64) {},
	}
}

// writeDecisions writes the decisions for the first table, by row number, as the evaluate stage would.
func writeDecisions(t *testing.T, job *work.Job, decisions map[uint64]record.Decision) Given {
	file := job.NewSpillFile(t.Context(), work.Task{Stage: work.Evaluate})
	sorter := spill.NewSorter(file.Writer, job.Memory)
	for row, decision := range decisions {
		must(0, sorter.Add(record.InputKey(0), row, decision.Append(nil)))
	}
	runs := must(sorter.Sorted())
	must(0, file.Commit())
	return Given{Decisions: runs, Agents: job.Plan.Agents}
}

func TestRowsFollowTheirDecisions(t *testing.T) {
	job, byRule := newJob(t, "t.csv"), record.Outcome{Ground: record.GroundRule, Remove: true}
	must(0, Run(t.Context(), job, []int{0}, writeDecisions(t, job, map[uint64]record.Decision{
		1: {Outcome: byRule, Domain: "a.example", Agents: []int{0, 1}},
		2: {Outcome: record.Outcome{Ground: record.GroundUnknown}},
		3: {Outcome: byRule, Domain: "c.example", Agents: []int{1}},
	})))
	m := &report.Manifest{Agents: job.Plan.Agents, Inputs: make([]report.Input, 1)}
	s := must(Summarize(t.Context(), job, m, m.Agents, new(evaluate.Filtered), tally.NewAudit(m.Agents, m.Options)))
	read := func(name string) string { return string(must(store.ReadFile(t.Context(), job.Out, "out/"+name))) }
	for _, c := range [][2]string{
		{read("kept/t.csv"), "url,tokens\nhttps://b.example/,20\n"},
		{read("removed/t.csv"),
			"url,tokens,disallowed_agents\nhttps://a.example/,1,\"A,B\"\nhttps://c.example/,300,B\n"},
		{fmt.Sprint(s.Kept, s.Removed, s.Weight, s.RemovedWeight), "1 2 321 301"},
		{fmt.Sprint(s.RemovedByAgent), "map[A:{1 1} B:{2 301}]"},
		{fmt.Sprint(s.TopDomains), "[{c.example {1 300} map[B:{1 300}]} {a.example {1 1} map[A:{1 1} B:{1 1}]}]"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestRowsAndDecisionsMustMatchOneToOne(t *testing.T) {
	for name, decisions := range map[string]map[uint64]record.Decision{
		"too few":  {1: {}, 2: {}},
		"too many": {1: {}, 2: {}, 3: {}, 4: {}},
		"a gap":    {1: {}, 3: {}, 4: {}},
	} {
		job := newJob(t, "t.csv")
		err := Run(t.Context(), job, []int{0}, writeDecisions(t, job, decisions))
		if !strings.Contains(fmt.Sprint(err), "t.csv") || !strings.Contains(fmt.Sprint(err), "did not give the same rows") {
			t.Errorf("%s: got %v", name, err)
		}
		if staged := must(job.Out.List(t.Context(), "out")); len(staged) > 0 {
			t.Errorf("%s: %v were left", name, staged)
		}
	}
}

var errDiskFull = errors.New("the disk is full")

// A fullFolder makes files that cannot be written.
type fullFolder struct{ store.Folder }

type fullFile struct{ store.Writer }

func (f fullFolder) Create(ctx context.Context, name string) (store.Writer, error) {
	file, err := f.Folder.Create(ctx, name)
	return fullFile{file}, err
}

func (fullFile) Write([]byte) (int, error) { return 0, errDiskFull }

func TestKeepGoingDropsNoTableBecauseItsOutputFailed(t *testing.T) {
	job := newJob(t, "t.csv")
	in := &job.Plan.Inputs[0]
	longerThanTheBuffers := "url,tokens,text\nhttps://a.example/,1," + strings.Repeat("x", 1<<19) + "\n"
	must(0, os.WriteFile(in.Entry.Address, []byte(longerThanTheBuffers), 0o666))
	in.Entry = must(job.Client.Stat(t.Context(), in.Entry.Address))
	job.Plan.Options.KeepGoing, job.Out = true, fullFolder{job.Out}
	decisions := writeDecisions(t, job, map[uint64]record.Decision{1: {}})
	decisions.Lost = map[int]bool{0: true}
	if err := Run(t.Context(), job, []int{0}, decisions); !errors.Is(err, errDiskFull) {
		t.Errorf("got %v", err)
	}
}

func TestOutputsGetDistinctNames(t *testing.T) {
	for names, want := range map[string]string{
		"x/a.csv y/b.csv": "[{0 a.csv a.parquet} {1 b.csv b.parquet}]",
		"x/a.csv y/a.csv": "[{0 00000-a.csv 00000-a.parquet} {1 00001-a.csv 00001-a.parquet}]",
		"-":               "[{0 stdin.csv stdin.parquet}]",
	} {
		if got := fmt.Sprint(newJob(t, strings.Fields(names)...).Plan.Tables); got != want {
			t.Errorf("%s: got %s, want %s", names, got, want)
		}
	}
}

func TestATableWithALargeWindowWaitsForMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		job := newJob(t, "t.csv.zst")
		in := &job.Plan.Inputs[0]
		must(0, os.WriteFile(in.Entry.Address, warctest.ZstdWithWindow(23, []byte(threeRows)), 0o666))
		in.Entry = must(job.Client.Stat(t.Context(), in.Entry.Address))
		decisions := writeDecisions(t, job, map[uint64]record.Decision{1: {}, 2: {}, 3: {}})
		if !stagetest.WaitsForBuffers(t, job, func() error { return Run(t.Context(), job, []int{0}, decisions) }) {
			t.Error("the table was copied while another reader held all the memory")
		}
	})
}
