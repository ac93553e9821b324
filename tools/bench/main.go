// Command bench measures robotsaudit beside its peers and an earlier build, checks its
// verdicts, and prints a Markdown table of ratios and peak memory. It needs igzip and duckdb.
//
//	go run ./tools/bench -binary bin/robotsaudit -dir /tmp/bench
//	go run ./tools/bench -only 'table,growth-*' -scale 0.1 -runs 1
//
// It fails if a run fails or gives a wrong verdict. A missed target only shows
// in the table, since timings depend on the machine.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A bench holds the settings of one invocation. Paths are absolute.
type bench struct {
	binary, self string
	earlier      string // a build of earlierCommit, or ""
	timeout      time.Duration
	dir          string // holds the corpora of this scale; every program runs in it
	realDir      string
	scale        float64
	runs         int
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	var b bench
	flag.StringVar(&b.binary, "binary", "bin/robotsaudit", "the robotsaudit to measure")
	flag.StringVar(&b.earlier, "earlier", "", "a build of "+earlierCommit+", to compare with")
	flag.StringVar(&b.dir, "dir", filepath.Join(os.TempDir(), "robotsaudit-bench"), "where corpora are made and kept")
	flag.StringVar(&b.realDir, "real", "", "a folder of real .warc.gz files, for the rows that need one")
	flag.Float64Var(&b.scale, "scale", 1, "the size of each corpus; targets apply at 1")
	flag.IntVar(&b.runs, "runs", 3, "how often to run each program; the best run counts")
	flag.DurationVar(&b.timeout, "timeout", 10*time.Minute, "how long a run may take before it counts as failed")
	only := flag.String("only", "", "the rows to run, between commas, with * for any text: "+strings.Join(rowNames(), ", "))
	flag.Parse()

	// The program calls itself for what must run in a process of its own.
	switch args := flag.Args(); {
	case len(args) == 2 && args[0] == "generate":
		return b.generate(args[1])
	case len(args) >= 3 && args[0] == "pipeline":
		return pipeline(args[1], args[2:])
	case len(args) > 0:
		return fmt.Errorf("unexpected argument %q; see -help", args[0])
	}
	selected, err := selectRows(*only, b.realDir != "")
	if err != nil {
		return err
	}
	if err := b.setUp(); err != nil {
		return err
	}
	if b.earlier != "" {
		addEarlierJobs(selected)
	}
	results, err := b.measureAll(jobsOf(selected))
	if err != nil {
		return err
	}
	b.printTable(os.Stdout, selected, results)
	return failures(selected, results)
}

func (b *bench) setUp() (err error) {
	if b.scale <= 0 || b.runs < 1 {
		return errors.New("-scale and -runs must be above 0")
	}
	sources := map[string]string{b.binary: "make build", "igzip": "package isa-l", "duckdb": "package duckdb-cli"}
	for program, source := range sources {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%w; it comes from %s", err, source)
		}
	}
	b.binary, _ = exec.LookPath(b.binary)
	b.dir = filepath.Join(b.dir, fmt.Sprint("scale-", b.scale))
	for _, path := range []*string{&b.binary, &b.earlier, &b.dir, &b.realDir} {
		if *path != "" {
			if *path, err = filepath.Abs(*path); err != nil {
				return err
			}
		}
	}
	if b.self, err = os.Executable(); err != nil {
		return err
	}
	return os.MkdirAll(b.dir, 0o755)
}
