package engine

import (
	"fmt"
	"io"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// Job is a run whose plan is already in Out.
type Job struct {
	// Binary is the robotsaudit that runs each task. Spark ships it to the
	// executors; Slurm's nodes must find it at the same path.
	Binary string
	// Out is an absolute path or an s3:// address.
	Out string
	// Dir is a folder that Slurm's nodes share, below which their logs go. The
	// default is the current folder. Spark does not need it.
	Dir string
	// Stages run in order. Each has at least one task, and the last has exactly one.
	Stages []Stage
	// TaskFlags follow each task's words. Unless they begin with --workers, it is the
	// number of CPUs that the engine gives a task.
	TaskFlags []string
	// EngineArgs go to spark-submit or to each sbatch.
	EngineArgs []string
	// MaxJobs is the most Slurm jobs that the run may have queued or running, counting each element
	// of an array.
	MaxJobs int
	// DryRun prints what would be submitted to Stdout, and changes nothing.
	DryRun bool
	// Stderr gets progress and the engine's own log.
	Stdout, Stderr io.Writer
}

// A Stage is a set of tasks that may run at the same time.
type Stage struct {
	Name     string `json:"name"`
	Tasks    int    `json:"tasks"`
	Numbered bool   `json:"numbered"`  // says that the task's number follows the stage's name
	AlsoDone int    `json:"also_done"` // is an exit code that means success, as 0 does
}

func (j Job) progressf(format string, args ...any) {
	fmt.Fprintf(j.Stderr, format+"\n", args...)
}

// shellLine spells a command so that it can be pasted into a shell.
func shellLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = plaintext.ShellWord(word)
		if name, value, found := strings.Cut(word, "="); found && strings.HasPrefix(name, "--") {
			quoted[i] = plaintext.ShellWord(name) + "=" + plaintext.ShellWord(value)
		}
	}
	return strings.Join(quoted, " ")
}
