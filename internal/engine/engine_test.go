//go:build unix

package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// standIn takes the place of the binary. It notes each call in OUT/calls, and
// behaves as the files in OUT tell it to.
const standIn = `#!/bin/sh
out=$2
shift 2
echo "$*" >>"$out/calls"
echo "$AWS_SECRET_ACCESS_KEY" >"$out/secret"
if [ -e "$out/hang" ]; then echo $$ >"$out/pid.$$" && mv "$out/pid.$$" "$out/pid" && exec sleep 300; fi
if [ -e "$out/fail-$1-$2" ] || rm "$out/fail-once-$1-$2" 2>/dev/null; then
	echo 'robotsaudit: "é.warc": the disk is full' >&2
	exit 3
fi
if [ "$1" = finish ]; then exit 3; fi
`

const (
	awkwardName = "a b'c\"d $HOME `id` %j %a \\ é#\r\n#SBATCH --hold"
	failure     = "task evaluate 1 failed with exit code 3:\nrobotsaudit: \"é.warc\": the disk is full"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func auditStages(scans, evaluates int) []Stage {
	return []Stage{
		{Name: "scan", Tasks: scans, Numbered: true},
		{Name: "resolve", Tasks: 1},
		{Name: "evaluate", Tasks: evaluates, Numbered: true},
		{Name: "finish", Tasks: 1, AlsoDone: 3},
	}
}

// newJob returns a job whose paths are awkward, with these files in OUT.
func newJob(t *testing.T, files ...string) Job {
	dir := filepath.Join(t.TempDir(), awkwardName)
	job := Job{
		Binary: filepath.Join(dir, "stand-in"), Out: filepath.Join(dir, "out"), Dir: filepath.Join(dir, "out", "work"),
		Stages: auditStages(6, 2), TaskFlags: []string{"--temp-dir", "a *"}, MaxJobs: DefaultMaxJobs,
		Stdout: new(strings.Builder), Stderr: t.Output(),
	}
	if err := os.MkdirAll(job.Out, 0o700); err != nil {
		t.Fatal(err)
	}
	write(t, job.Binary, standIn)
	for _, name := range files {
		write(t, filepath.Join(job.Out, name), "")
	}
	return job
}

// wantCalls checks the tasks that ran, in any order within a stage.
func wantCalls(t *testing.T, job Job, workers int, stages ...[]string) {
	t.Helper()
	all := read(filepath.Join(job.Out, "calls"))
	calls := strings.Split(all, " --workers "+strconv.Itoa(workers)+" --temp-dir a *\n")
	for _, want := range stages {
		if len(calls) < len(want) || !slices.Equal(slices.Sorted(slices.Values(calls[:len(want)])), want) {
			t.Fatalf("want %q in their turn, but the calls were:\n%s", want, all)
		}
		calls = calls[len(want):]
	}
	if !slices.Equal(calls, []string{""}) {
		t.Errorf("%q ran as well", calls)
	}
	if printed := job.Stdout.(*strings.Builder).String(); printed != "" {
		t.Errorf("stdout has %q", printed)
	}
}

var (
	scans    = []string{"scan 0", "scan 1", "scan 2", "scan 3", "scan 4", "scan 5"}
	allTasks = [][]string{scans, {"resolve"}, {"evaluate 0", "evaluate 1"}, {"finish"}}
)

func wantMessage(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one that says %q", err, want)
	}
}

// fakePrograms puts shell scripts first on PATH, and returns their folder,
// which they know as $here.
func fakePrograms(t *testing.T, scripts map[string]string) string {
	dir := t.TempDir()
	for name, script := range scripts {
		write(t, filepath.Join(dir, name), "#!/bin/sh\nhere=${0%/*}\n"+script+"\n")
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	return dir
}

// cancelOnceThere returns a context that ends when a file appears.
func cancelOnceThere(t *testing.T, path string) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for read(path) == "" && ctx.Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
	}()
	return ctx
}

// testCancelling checks that a real engine ends a running task.
func testCancelling(t *testing.T, run func(context.Context, Job) error, args ...string) {
	job := newJob(t, "hang")
	job.Stages[0].Tasks, job.EngineArgs = 1, args
	pidFile := filepath.Join(job.Out, "pid")
	wantMessage(t, run(cancelOnceThere(t, pidFile), job), "context canceled")
	pid, err := strconv.Atoi(strings.TrimSpace(read(pidFile)))
	if err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); syscall.Kill(pid, 0) == nil; time.Sleep(50 * time.Millisecond) {
		if strings.Contains(read("/proc/"+strconv.Itoa(pid)+"/stat"), ") Z ") {
			return // ended, in a container where nothing reaps orphans
		}
		if time.Now().After(deadline) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
			t.Fatal("the task outlived its run")
		}
	}
}

func TestMissingEngines(t *testing.T) {
	job := newJob(t)
	t.Setenv("PATH", t.TempDir())
	t.Setenv("SPARK_HOME", "")
	wantMessage(t, Spark(t.Context(), job), "spark-submit is neither on PATH")
	wantMessage(t, Slurm(t.Context(), job), "sbatch is not on PATH")
}

func TestDryRunNeedsNoEngine(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	var out strings.Builder
	dir := t.TempDir()
	job := Job{
		Binary: "/bin/ra", Out: "s3://b/it's", Dir: dir, Stages: auditStages(5000, 3),
		EngineArgs: []string{"--x=a b"}, MaxJobs: DefaultMaxJobs, DryRun: true, Stdout: &out,
	}
	if err := errors.Join(Spark(t.Context(), job), Slurm(t.Context(), job)); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"--x='a b' spark_driver.py\n", `"name":"scan","tasks":5000`,
		"--array=0-894 ", `/bin/ra 's3://b/it'\''s' scan 5000 895 true 0)`,
		"--array=0-2 --dependency=afterok:$resolve ", "#!/bin/sh",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q is not in:\n%s", want, &out)
		}
	}
	if made, _ := os.ReadDir(dir); len(made) > 0 {
		t.Errorf("made %v", made)
	}
}
