package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A result holds a job's best times and its worst memory.
type result struct {
	cpu, clock time.Duration
	peakMiB    float64 // 0 where the system does not say
	err        error
}

func (r result) join(next result) result {
	return result{min(r.cpu, next.cpu), min(r.clock, next.clock), max(r.peakMiB, next.peakMiB), next.err}
}

// measureAll runs the jobs in rounds, so that a busy period on the machine slows them all alike.
func (b *bench) measureAll(jobs []*job) (map[*job]result, error) {
	for _, j := range jobs {
		if err := b.ensureCorpora(j); err != nil {
			return nil, err
		}
		for _, step := range j.before {
			if err := b.measure(step).err; err != nil {
				return nil, err
			}
		}
	}
	results := map[*job]result{}
	for round := range b.runs {
		for _, j := range jobs {
			if results[j].err != nil {
				continue
			}
			r := b.measure(j)
			log.Printf("run %d of %d: %s: %.2f s CPU, %.2f s clock, %.0f MiB",
				round+1, b.runs, j.name, r.cpu.Seconds(), r.clock.Seconds(), r.peakMiB)
			if round > 0 {
				r = results[j].join(r)
			} else if r.err == nil && j.truth != "" && slices.Contains(j.args, "trend") {
				r.err = b.checkTrend(j)
			} else if r.err == nil && j.truth != "" {
				r.err = b.checkVerdicts(j)
			} else if r.err == nil && j.check != "" {
				r.err = b.checkByQuery(j.check)
			}
			results[j] = r
		}
	}
	return results, os.RemoveAll(filepath.Join(b.dir, outDir))
}

func (b *bench) measure(j *job) result {
	if err := os.RemoveAll(filepath.Join(b.dir, outDir)); err != nil {
		return result{err: err}
	}
	ctx, cancel := context.WithTimeout(context.Background(), b.timeout)
	defer cancel()
	line := b.commandLine(j)
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Dir = b.dir
	start := time.Now()
	printed, err := output(cmd)
	clock := time.Since(start)
	state := cmd.ProcessState
	if state == nil {
		return result{err: err}
	}
	// A panic has the exit code of wrong usage.
	if slices.Contains(j.exits, state.ExitCode()) && !strings.Contains(err.Error(), "\ngoroutine ") {
		err = nil
	}
	if err == nil && j.prints != "" {
		err = b.checkPrinted(j, printed)
	}
	return result{state.UserTime() + state.SystemTime(), clock, peakMiB(state), err}
}

// commandLine returns j's arguments with the programs' paths filled in and the patterns expanded.
func (b *bench) commandLine(j *job) []string {
	var line []string
	if j.openFiles > 0 {
		line = []string{"sh", "-c", fmt.Sprintf(`ulimit -n %d && exec "$@"`, j.openFiles), "sh"}
	}
	for _, arg := range j.args {
		switch {
		case arg == ours:
			line = append(line, b.binary)
		case arg == earlier:
			line = append(line, b.earlier)
		case arg == self:
			line = append(line, b.self)
		case strings.Contains(arg, "/*"):
			line = append(line, glob(b.dir, arg)...)
		default:
			line = append(line, arg)
		}
	}
	return line
}

func (b *bench) command(line ...string) *exec.Cmd {
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Dir = b.dir
	return cmd
}

// output runs cmd, and adds its standard error to any error.
func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.Output()
	var exit *exec.ExitError
	if errors.As(err, &exit) {
		err = fmt.Errorf("%s: %w: %s", filepath.Base(cmd.Path), err, bytes.TrimSpace(exit.Stderr))
	}
	return strings.TrimSpace(string(out)), err
}

// checkVerdicts compares the audit in outDir with the truth, in both directions.
func (b *bench) checkVerdicts(j *job) error {
	return b.checkByQuery(fmt.Sprintf(`
		WITH got AS (
			SELECT url, verdict, %[1]t AND coalesce(list_contains(disallowed_agents, 'GPTBot'), false)
			FROM '%[2]s/urls/*.parquet' WHERE reason != 'exempt'),
		want AS (SELECT url, ccbot, %[1]t AND gptbot = 'disallowed' FROM '%[3]s')
		SELECT count(*) FROM ((FROM got EXCEPT ALL FROM want) UNION ALL (FROM want EXCEPT ALL FROM got))`,
		j.gptbot, outDir, j.truth))
}

func (b *bench) checkPrinted(j *job, printed string) error {
	text, err := os.ReadFile(filepath.Join(b.dir, j.prints))
	if want := strings.TrimSpace(string(text)); err == nil && !strings.Contains(printed, want) {
		err = fmt.Errorf("it did not print %q", want)
	}
	return err
}

// checkByQuery runs a query that counts wrong rows.
func (b *bench) checkByQuery(query string) error {
	wrong, err := output(b.command("duckdb", "-csv", "-noheader", "-c", query))
	if err == nil && wrong != "0" {
		err = fmt.Errorf("%s rows of the output are wrong, missing or extra", wrong)
	}
	return err
}
