package pipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/report"
)

// runAsScheduler plans the request, and runs each task from its words, as an engine does.
func runAsScheduler(t *testing.T, request plan.Request) (out string, schedule *Schedule) {
	t.Helper()
	settings := newSettings(t)
	schedule = must(Plan(t.Context(), request, settings, false))
	for _, stage := range schedule.Stages {
		for n := range stage.Tasks {
			task := must(ParseTask([]string{stage.Name, fmt.Sprint(n)}))
			must(0, Task(t.Context(), task, settings))
		}
	}
	return settings.Out, schedule
}

func checkSchedule(t *testing.T, schedule *Schedule, wantPrefix string) {
	t.Helper()
	if got := string(must(json.Marshal(schedule))); !strings.HasPrefix(got, wantPrefix) {
		t.Errorf("got the schedule %s, want %s...", got, wantPrefix)
	}
}

func TestAFiltersTasksNeedOnlyThePlan(t *testing.T) {
	options := report.Options{Agent: []string{"A"}, Robots: []string{writeWARC(t, response(robotsA, at(0), closed))}}
	rows := []byte("url\n" + pageA + "\nhttps://a.example/\n")
	request := filterRequest(options, writeFile(t, "a.csv", rows), writeFile(t, "b.csv", rows))
	out, schedule := runAsScheduler(t, request)
	checkSchedule(t, schedule, `{"scan":1,"resolve":1,"evaluate":1,"split":2,"finish":1,"inputs":3,`)

	local := newSettings(t)
	summary, _ := runFilter(t, local, request)
	checkEqual(t, "removed", summary.Removed, 2)
	checkEqual(t, "files", contents(out), contents(local.Out))
}

// This test is not parallel, because it changes plan.HopTaskBytes.
func TestAVeryLargePlanSharesItsRoundsAmongTasks(t *testing.T) {
	c := writeCrawl(t, 1000, 300)
	request := auditRequest(twoAgents, c.pages, c.robots)
	want := runWith(t, newSettings(t), request).Manifest

	defer func(was int64) { plan.HopTaskBytes = was }(plan.HopTaskBytes)
	plan.HopTaskBytes = 0
	for _, in := range want.Inputs {
		if strings.Contains(in.Name, "robotstxt") {
			plan.HopTaskBytes += (in.Size + 128<<10) / 8
		}
	}
	out, schedule := runAsScheduler(t, request)
	checkSchedule(t, schedule, `{"scan":1,"pair":1,"hop1":8,"hop2":8,"hop3":8,"hop4":8,"hop5":8,"bodies":8,"resolve":1,`)
	local := newSettings(t)
	checkEqual(t, "files", runWith(t, local, request).Manifest.Files, want.Files)
	checkEqual(t, "the tasks' files", contents(out), contents(local.Out))
}

func TestANewCommandNeedsOnlyAnEntryInTheTable(t *testing.T) {
	const tasks = 3
	square := stage{
		name:  "square",
		count: func(*plan.Plan) int { return tasks },
		run: func(ctx context.Context, job *work.Job, numbers []int) error {
			return job.RunTasks(
				ctx,
				"square",
				numbers,
				1,
				func(_ context.Context, task work.Task, _ int64) (any, error) {
					return task.Number * task.Number, nil
				},
			)
		},
	}
	collect := func(ctx context.Context, job *work.Job, _ *resolve.Result, _ *report.Manifest) (any, error) {
		var text string
		err := work.EachResult(ctx, job, "square", tasks, func(n *int) { text += fmt.Sprint(*n) })
		return text, err
	}
	original := commands
	t.Cleanup(func() { commands = original })
	commands = append(slices.Clip(commands), command{
		Command: plan.Command{Name: "squares"}, stages: throughResolve(square), summarize: collect,
	})

	request := plan.Request{Command: "squares", Inputs: []string{writeWARC(t, response(pageA, at(0), ""))}}
	local := newSettings(t)
	checkEqual(t, "summary", string(must(Run(t.Context(), request, local))), "\"014\"\n")
	out, schedule := runAsScheduler(t, request)
	checkSchedule(t, schedule, `{"scan":1,"resolve":1,"square":3,"finish":1,`)
	checkEqual(t, "files", contents(out), contents(local.Out))
}

func TestParseTask(t *testing.T) {
	for words, want := range map[string]work.Task{
		"scan 12":   {Stage: work.Scan, Number: 12},
		"resolve":   {Stage: work.Resolve},
		"resolve 0": {Stage: work.Resolve},
		"finish":    {Stage: Finish},
	} {
		checkEqual(t, words, must(ParseTask(strings.Fields(words))), want)
	}
	for words, want := range map[string]string{
		"scan":       "scan needs the task's number",
		"evaluate x": "evaluate needs the task's number",
		"finish 1":   "finish is one task",
		"sort 0":     `there is no stage "sort"; use index, locate, scan, import, pair, hop1, hop2, hop3, hop4, hop5, bodies, resolve, evaluate or finish`,
	} {
		_, err := ParseTask(strings.Fields(words))
		checkError(t, err, want)
		checkEqual(t, words+" is wrong usage", usage.Is(err), true)
	}
}
