package engine

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

//go:embed spark_driver.py
var sparkDriver []byte

// The files through which Spark and spark_driver.py talk to each other.
const (
	driverFile   = "spark_driver.py"
	binaryFile   = "robotsaudit"
	jobFile      = "job.json"
	finishedFile = "finished"
	failedFile   = "failed"
)

// sparkStopTimeout is how long Spark gets to release its executors when cancelled.
const sparkStopTimeout = 30 * time.Second

// Spark runs job with spark-submit, and returns once finish has succeeded.
func Spark(ctx context.Context, job Job) error {
	words := strings.ReplaceAll(strings.Join(job.EngineArgs, " "), "=", " ")
	if strings.Contains(words, "--deploy-mode cluster") || strings.Contains(words, "spark.submit.deployMode cluster") {
		return errors.New("the Spark driver must run on this machine; use --deploy-mode client")
	}
	// The job goes in a file, because Java garbles arguments that are not in its locale's character set.
	description, err := json.Marshal(map[string]any{"out": job.Out, "stages": job.Stages, "flags": job.TaskFlags})
	if err != nil {
		return err
	}
	if job.DryRun {
		_, err := fmt.Fprintf(job.Stdout, "spark-submit %s\n# Beside the driver: a copy of the binary, and %s:\n# %s\n",
			shellLine(sparkArgs(job, driverFile)...), jobFile, description)
		return err
	}
	submit, err := findSparkSubmit()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "robotsaudit-spark-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	program, err := os.ReadFile(job.Binary)
	if err := errors.Join(
		err,
		os.WriteFile(filepath.Join(dir, driverFile), sparkDriver, 0o600),
		os.WriteFile(filepath.Join(dir, jobFile), description, 0o600),
		os.WriteFile(filepath.Join(dir, binaryFile), program, 0o755), // The executors look for it by this name.
	); err != nil {
		return fmt.Errorf("preparing the Spark driver: %w", err)
	}
	return submitSpark(ctx, job, submit, dir)
}

// sparkArgs puts the defaults first, so that the user's arguments override them.
func sparkArgs(job Job, driver string) []string {
	defaults := []string{"--name", "robotsaudit", "--conf", "spark.log.level=WARN"}
	return slices.Concat(defaults, job.EngineArgs, []string{driver})
}

func findSparkSubmit() (string, error) {
	path, err := exec.LookPath("spark-submit")
	if home := os.Getenv("SPARK_HOME"); err != nil && home != "" {
		path, err = exec.LookPath(filepath.Join(home, "bin", "spark-submit"))
	}
	if err != nil {
		return "", errors.New("spark-submit is neither on PATH nor in $SPARK_HOME/bin; " +
			"install Spark, or use --engine local")
	}
	return path, nil
}

func submitSpark(ctx context.Context, job Job, submit, dir string) error {
	var log tail
	command := exec.CommandContext(ctx, submit, sparkArgs(job, filepath.Join(dir, driverFile))...)
	command.Stdout = io.MultiWriter(&log, job.Stderr)
	command.Stderr = command.Stdout
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = sparkStopTimeout
	runErr := command.Run()

	// The driver's files decide, because spark-submit can fail while it stops, or exit 0 having run nothing.
	if _, err := os.Stat(filepath.Join(dir, finishedFile)); err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if reason, err := os.ReadFile(filepath.Join(dir, failedFile)); err == nil {
		return fmt.Errorf("on Spark, %s", strings.TrimSpace(string(reason)))
	}
	if runErr == nil {
		runErr = errors.New("ended before the job was done")
	}
	return fmt.Errorf("spark-submit: %w\n%s", runErr, &log)
}
