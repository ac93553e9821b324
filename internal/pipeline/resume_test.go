package pipeline

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/report"
)

// contents returns the digest of each file of a folder, other than work files.
func contents(dir string) map[string]string {
	files := map[string]string{}
	must(0, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(name, plan.WorkFolder) &&
			!strings.HasSuffix(name, ".tmp") {
			files[name] = fmt.Sprintf("%x", sha256.Sum256(must(os.ReadFile(filepath.Join(dir, name)))))
		}
		return nil
	}))
	return files
}

func hasSuccess(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, report.SuccessFile))
	return err == nil
}

func timelinesRequest(options report.Options) plan.Request {
	return auditRequest(options, testdata("timelines/a.warc.gz"), testdata("timelines/b.warc.gz"))
}

// stopAt runs the request until it is about to make a file of that stage.
func stopAt(t *testing.T, stage string, request plan.Request, settings Settings) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	settings.Store = store.Config{Intercept: func(_, name string) error {
		if strings.Contains(filepath.ToSlash(name), stage+"/") {
			cancel()
		}
		return ctx.Err()
	}}
	_, err := Run(ctx, request, settings)
	checkError(t, err, "the same command resumes")
}

func TestResumeKeepsFinishedTasks(t *testing.T) {
	request, settings := timelinesRequest(anyAgent), newSettings(t)
	settings.TempDir = filepath.Join(t.TempDir(), "spill")
	stopAt(t, work.Evaluate, request, settings)
	if len(contents(settings.TempDir)) == 0 {
		t.Error("--temp-dir holds no work")
	}
	settings.Store.Intercept = func(op, name string) error {
		if op == "create" && strings.Contains(filepath.ToSlash(name), "scan/") {
			t.Errorf("%s was made again", name)
		}
		return nil
	}
	runWith(t, settings, request)
	checkEqual(t, "notices", fmt.Sprint(settings.Progress), "resuming "+settings.Out+": kept 2 of 3 tasks")
	checkEqual(t, "left in --temp-dir", len(must(os.ReadDir(settings.TempDir))), 0)
}

func TestAChangeIsRefusedAndNamed(t *testing.T) {
	for _, finished := range []bool{false, true} {
		archive, settings := writeWARC(t, response(pageA, at(0), "")), newSettings(t)
		refusal := func(options report.Options, inputs ...string) error {
			_, err := Run(t.Context(), auditRequest(options, inputs...), settings)
			return err
		}
		if finished {
			runWith(t, settings, auditRequest(report.Options{MaxAge: "1d"}, archive))
			checkEqual(
				t,
				"the same command, spelt otherwise",
				refusal(report.Options{MaxAge: "24h"}, archive, archive),
				nil,
			)
		} else {
			stopAt(t, work.Resolve, auditRequest(report.Options{}, archive), settings)
		}
		checkError(t, refusal(report.Options{Dialect: "google"}, archive), "--dialect was rfc9309, and is now google")
		checkError(t, refusal(report.Options{}, archive, testdata("timelines/a.warc.gz")), "a.warc.gz was not an input")
		must(0, os.Chtimes(archive, time.Time{}, noon))
		checkError(t, refusal(report.Options{}, archive), "crawl.warc.gz has been modified")
	}
}

func TestKeepGoingCanBeAddedButNotTakenAway(t *testing.T) {
	settings, lenient := newSettings(t), report.Options{KeepGoing: true}
	stopAt(t, work.Resolve, timelinesRequest(report.Options{}), settings)
	stopAt(t, work.Evaluate, timelinesRequest(lenient), settings)
	checkEqual(t, "notices", fmt.Sprint(settings.Progress), "resuming "+settings.Out+": kept 1 of 3 tasks")
	_, err := Run(t.Context(), timelinesRequest(report.Options{}), settings)
	checkError(t, err, "--keep-going was true, and is now false")
}

func TestOverwriteSparesOtherFiles(t *testing.T) {
	settings := newSettings(t)
	runWith(t, settings, timelinesRequest(report.Options{Format: "arrow"}))
	must(0, os.WriteFile(filepath.Join(settings.Out, "urls", "notes.txt"), nil, 0o666))
	settings.Overwrite = true
	runWith(t, settings, timelinesRequest(anyAgent))
	checkLines(t, must(fs.Glob(os.DirFS(settings.Out), "urls/*")), "urls/notes.txt", "urls/part-00000.parquet")

	for _, name := range []string{"manifest.json", "_work/notes.txt"} {
		settings.Out = strings.TrimSuffix(writeFile(t, name, []byte(`{"format_version": 1}`)), filepath.FromSlash(name))
		_, err := Run(t.Context(), timelinesRequest(anyAgent), settings)
		checkError(t, err, "robotsaudit did not write")
	}
}

func TestTwoRunsCannotShareAFolder(t *testing.T) {
	settings := newSettings(t)
	second := settings
	second.Overwrite = true
	var once sync.Once
	settings.Store.Intercept = func(_, name string) error {
		if strings.HasSuffix(name, ".sorted") {
			once.Do(func() {
				_, err := Run(t.Context(), timelinesRequest(report.Options{Dialect: "google"}), second)
				checkError(t, err, "another run is using this folder")
			})
		}
		return nil
	}
	checkEqual(t, "dialect", runWith(t, settings, timelinesRequest(anyAgent)).Manifest.Options.Dialect, "rfc9309")
}

func TestTasksRunTwiceAtOnceGiveTheLocalResult(t *testing.T) {
	c := writeCrawl(t, 1500, 300)
	request, settings := auditRequest(twoAgents, c.pages, c.robots), newSettings(t)
	schedule := must(Plan(t.Context(), request, settings, false))
	checkError(t, Task(t.Context(), work.Task{Stage: work.Resolve}, settings), "the scan stage is not complete")
	checkError(t, Task(t.Context(), work.Task{Stage: work.Evaluate}, settings), "the resolve stage is not complete")
	checkError(t, Task(t.Context(), work.Task{Stage: work.Split}, settings), `there is no stage "split"`)
	beyond := work.Task{Stage: work.Scan, Number: schedule.Stages[0].Tasks}
	checkError(t, Task(t.Context(), beyond, settings), "there is no task")

	for _, stage := range schedule.Stages {
		if stage.Name == work.Evaluate {
			checkError(t, Task(t.Context(), work.Task{Stage: Finish}, settings), "the evaluate stage is not complete")
		}
		var attempts sync.WaitGroup
		for n := range 2 * stage.Tasks {
			attempt := settings
			attempt.Workers = 1 + n%2*3
			attempts.Go(func() {
				checkEqual(t, stage.Name, Task(t.Context(), work.Task{Stage: stage.Name, Number: n / 2}, attempt), nil)
			})
		}
		attempts.Wait()
	}
	checkEqual(t, "a late attempt", Task(t.Context(), work.Task{Stage: work.Scan}, settings), nil)
	checkEqual(t, "files", contents(settings.Out), contents(runWith(t, newSettings(t), request).Name))
}

func TestAnEarlierAuditIsHeldToItsDigests(t *testing.T) {
	archive := writeWARC(t, response(robotsA, at(0), closed), response(pageA, at(1), ""))
	for _, table := range []string{"urls", "robots", "bodies"} {
		earlier := runAudit(t, report.Options{Format: "arrow"}, archive).Name
		part := filepath.Join(earlier, table, "part-00000.arrow")
		content := must(os.ReadFile(part))
		content[7]++ // This byte is padding, so only the digest can show the change.
		must(0, os.WriteFile(part, content, 0o666))
		_, err := Run(t.Context(), auditRequest(report.Options{Robots: []string{earlier}}, earlier), newSettings(t))
		checkError(t, err, table+"/part-00000.arrow does not have the SHA-256")
	}
}

func TestUnreadableInputSuggestsKeepGoing(t *testing.T) {
	first, second := writeWARC(t, response(pageA, at(0), "")), writeWARC(t, response(pageA, at(1), ""))
	settings := newSettings(t)
	must(Plan(t.Context(), auditRequest(report.Options{}, first, second), settings, false))
	must(0, os.Remove(second))
	checkError(t, Task(t.Context(), work.Task{Stage: work.Scan}, settings), "add --keep-going")
}
