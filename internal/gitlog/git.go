package gitlog

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// A process is a running git.
type process struct {
	*exec.Cmd
	out    *bufio.Reader
	log    bytes.Buffer
	cancel context.CancelFunc
}

// placeVariables would make git read another repository than the one named. It sets them for its hooks.
var placeVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX",
}

// newProcess prepares git to run in a folder. Its Stdin may be set before it is started.
func newProcess(ctx context.Context, folder string, words ...string) *process {
	ctx, cancel := context.WithCancel(ctx)
	options := []string{"--no-pager", "--no-replace-objects", "--literal-pathspecs", "-c", "core.fsmonitor="}
	p := &process{Cmd: exec.CommandContext(ctx, "git", append(options, words...)...), cancel: cancel}
	p.Dir, p.Stderr = folder, &p.log
	p.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(placeVariables, name)
	})
	// Before 2024, git did not know GIT_NO_LAZY_FETCH. It is therefore also allowed only a protocol that cannot exist.
	p.Env = append(p.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL="+rand.Text(), "GIT_TERMINAL_PROMPT=0")
	return p
}

func (p *process) start() error {
	out, err := p.StdoutPipe()
	if err == nil {
		p.out, err = bufio.NewReader(out), p.Start()
	}
	if err != nil {
		p.cancel()
	}
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("git is not on PATH; install it to read a repository's history")
	}
	return err
}

// end stops the process, and returns the outcome of reading from it. failure is io.EOF if its output has ended.
func (p *process) end(failure error) error {
	defer p.cancel()
	if !errors.Is(failure, io.EOF) {
		p.cancel()
		_ = p.Wait() // It was killed.
		return failure
	}
	if err := p.Wait(); err != nil {
		return fmt.Errorf("git failed (%w): %.500s", err, strings.TrimSpace(p.log.String()))
	}
	return nil
}

// output runs git, and returns the lines that it printed.
func output(ctx context.Context, folder string, words ...string) ([]string, error) {
	p := newProcess(ctx, folder, words...)
	if err := p.start(); err != nil {
		return nil, err
	}
	text, err := io.ReadAll(p.out)
	if err == nil {
		err = io.EOF
	}
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n"), p.end(err)
}
