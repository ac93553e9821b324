//go:build unix

package engine

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
)

// sparkSubmit finds the driver's folder, and then runs script.
func sparkSubmit(t *testing.T, script string) string {
	return fakePrograms(t, map[string]string{"spark-submit": `for last; do :; done; dir=${last%/*}; ` + script})
}

func TestSparkSubmission(t *testing.T) {
	here := sparkSubmit(t, `printf '%s\n' "$@" >"$here/args"; cp "$dir"/* "$here"; echo noise; touch "$dir/finished"`)
	job := newJob(t)
	job.EngineArgs = []string{"--master", "a b"}
	if err := Spark(t.Context(), job); err != nil {
		t.Fatal(err)
	}
	wantCalls(t, job, 1)
	_, driver, found := strings.Cut(strings.TrimSpace(read(here+"/args")), "--master\na b\n")
	if !found || read(here+"/"+binaryFile) != standIn || read(here+"/"+driverFile) != string(sparkDriver) {
		t.Errorf("arguments or files are wrong: %q", read(here+"/args"))
	}
	if _, err := os.Stat(filepath.Dir(driver)); err == nil {
		t.Error("the driver's folder stayed")
	}
}

func TestSparkFailures(t *testing.T) {
	for script, want := range map[string]string{
		`echo "task scan 2 failed" >"$dir/failed"; exit 1`: "on Spark, task scan 2 failed",
		`seq 5000; echo "Unrecognized option" >&2; exit 9`: "5000\nUnrecognized option",
		`echo "version 4"`: "ended before the job was done",
	} {
		sparkSubmit(t, script)
		wantMessage(t, Spark(t.Context(), newJob(t)), want)
	}
	wantMessage(t, Spark(t.Context(), Job{EngineArgs: []string{"--deploy-mode=cluster"}}), "use --deploy-mode client")
}

func TestSparkIsAskedToStop(t *testing.T) {
	here := sparkSubmit(
		t,
		`trap 'echo yes >"$here/asked"; exit 1' TERM; echo yes >"$here/started"; while :; do sleep 0.05; done`,
	)
	wantMessage(t, Spark(cancelOnceThere(t, here+"/started"), newJob(t)), "context canceled")
	if read(here+"/asked") == "" {
		t.Error("spark-submit got no SIGTERM")
	}
}

func TestRealSpark(t *testing.T) {
	if os.Getenv("SPARK_HOME") == "" {
		t.Skip("SPARK_HOME is not set")
	}
	sharedtest.Program(t, "spark-submit")
	t.Setenv("SPARK_LOCAL_IP", "127.0.0.1")
	t.Setenv("AWS_ACCESS_KEY_ID", "dummy")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "the driver's")
	args := []string{
		"--master", "local-cluster[2,1,1024]", "--conf", "spark.ui.enabled=false",
		"--conf", "spark.driver.host=127.0.0.1", "--conf", "spark.driver.bindAddress=127.0.0.1",
		"--conf", "spark.executorEnv.AWS_SECRET_ACCESS_KEY=the executor's",
	}
	t.Run("a first attempt fails", func(t *testing.T) {
		job := newJob(t, "fail-once-evaluate-1")
		job.EngineArgs = args
		if err := Spark(t.Context(), job); err != nil {
			t.Fatal(err)
		}
		wantCalls(
			t,
			job,
			1,
			scans,
			[]string{"resolve"},
			[]string{"evaluate 0", "evaluate 1", "evaluate 1"},
			[]string{"finish"},
		)
		if got := read(filepath.Join(job.Out, "secret")); got != "the driver's\n" {
			t.Errorf("the task's key was %q", got)
		}
	})
	t.Run("every attempt fails", func(t *testing.T) {
		job := newJob(t, "fail-evaluate-1")
		job.EngineArgs, job.Stderr = args, io.Discard
		if err := Spark(t.Context(), job); err == nil || err.Error() != "on Spark, "+failure {
			t.Errorf("got error %v", err)
		}
	})
	t.Run("cancelled", func(t *testing.T) { testCancelling(t, Spark, args...) })
}
