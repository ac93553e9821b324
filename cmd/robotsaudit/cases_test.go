package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
)

// caseOutput is the output folder of every case's last command.
const caseOutput = "out"

// A commandCase is one line of a cases.jsonl. testdata/cases/README.md describes the keys.
type commandCase struct {
	Name   string
	Why    string
	Before [][]string
	Args   []string
	Expect expectation
	Or     []expectation // are other acceptable outcomes
}

// oneOrMany is a JSON list that may also be written as a single value.
type oneOrMany[T any] []T

func (list *oneOrMany[T]) UnmarshalJSON(text []byte) error {
	if !bytes.HasPrefix(text, []byte("[")) {
		text = slices.Concat([]byte("["), text, []byte("]"))
	}
	return json.Unmarshal(text, (*[]T)(list))
}

// TestCases runs the cases of each folder in testdata/cases, or in $ROBOTSAUDIT_CASES if that is set.
func TestCases(t *testing.T) {
	root := os.Getenv("ROBOTSAUDIT_CASES")
	if root == "" {
		root = filepath.Join(sharedtest.Root(), "testdata", "cases")
	}
	entries, err := os.ReadDir(root)
	stopOn(t, err)
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			continue
		}
		t.Run(entry.Name(), func(t *testing.T) {
			t.Parallel()
			folder := filepath.Join(root, entry.Name())
			for _, c := range readCases(t, filepath.Join(folder, "cases.jsonl")) {
				t.Run(c.Name, func(t *testing.T) {
					t.Parallel()
					c.run(t, folder)
				})
			}
		})
	}
}

// readCases refuses unknown keys, since a misspelt expectation would otherwise never be checked.
func readCases(t *testing.T, file string) []commandCase {
	text, err := os.ReadFile(file)
	stopOn(t, err)
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	var cases []commandCase
	for {
		var c commandCase
		err := decoder.Decode(&c)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			t.Fatalf("%s, case %d: %v", file, len(cases)+1, err)
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		t.Fatalf("%s has no cases", file)
	}
	return cases
}

// run runs the case in a copy of its folder. It passes if all of one expectation holds.
func (c commandCase) run(t *testing.T, folder string) {
	t.Log(c.Why)
	dir := t.TempDir()
	stopOn(t, os.CopyFS(dir, os.DirFS(folder)))
	for _, args := range c.Before {
		runCaseCommand(t, dir, args, []int{0, int(exitUsage)}) // A case may show that a command is refused in time.
	}
	got := runInFolder(t, dir, c.Args)
	faults := c.Expect.faults(t, got)
	isMet := func(other expectation) bool { return len(other.faults(t, got)) == 0 }
	if len(faults) > 0 && !slices.ContainsFunc(c.Or, isMet) {
		t.Errorf("%q:\n%s\nIt printed:\n%s", c.Args, strings.Join(faults, "\n"), got.output)
	}
}

// An outcome is what a command printed, and the folder where it ran.
type outcome struct {
	dir, output string
	exit        int
}

func runInFolder(t *testing.T, dir string, args []string) outcome {
	t.Helper()
	command := exec.CommandContext(t.Context(), "robotsaudit", args...)
	command.Dir = dir
	command.Env = append(command.Environ(), "AWS_EC2_METADATA_DISABLED=true", "GORACE=atexit_sleep_ms=0")
	output, err := command.CombinedOutput()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{dir, string(output), command.ProcessState.ExitCode()}
}

// runCaseCommand runs robotsaudit in dir, and returns all that it printed.
func runCaseCommand(t *testing.T, dir string, args []string, wantExit []int) string {
	t.Helper()
	got := runInFolder(t, dir, args)
	if !slices.Contains(wantExit, got.exit) {
		t.Fatalf("%q gave exit code %d, want one of %v:\n%s", args, got.exit, wantExit, got.output)
	}
	return got.output
}
