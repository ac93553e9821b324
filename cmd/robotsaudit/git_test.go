package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
	"github.com/robotsaudit/robotsaudit/report"
)

var newYear = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

// A commit sets files, or deletes those that it gives no text. Its number is its place in the list, from 1.
type commit struct {
	day    int
	files  map[string]string
	branch string // is "" for the current one
	parent int    // is the number of its first parent, or 0 for the branch's last commit
	merges int
}

func runGit(t *testing.T, input string, words ...string) {
	t.Helper()
	git := exec.Command(sharedtest.Program(t, "git"), words...)
	git.Stdin = strings.NewReader(input)
	git.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	if output, err := git.CombinedOutput(); err != nil {
		t.Fatalf("git %s: %v\n%s", words, err, output)
	}
}

// newRepository returns a repository with those commits, and no files checked out.
func newRepository(t *testing.T, commits ...commit) string {
	var script strings.Builder
	for i, c := range commits {
		fmt.Fprintf(&script, "commit refs/heads/main%s\nmark :%d\nauthor A <a@example.com> 0 +0000\n", c.branch, i+1)
		fmt.Fprintf(&script, "committer A <a@example.com> %d +0200\ndata 0\n", newYear.AddDate(0, 0, c.day).Unix())
		if c.parent > 0 {
			fmt.Fprintf(&script, "from :%d\n", c.parent)
		}
		if c.merges > 0 {
			fmt.Fprintf(&script, "merge :%d\n", c.merges)
		}
		for path, text := range c.files {
			if text == "" {
				fmt.Fprintf(&script, "D %s\n", path)
			} else {
				fmt.Fprintf(&script, "M 644 inline %s\ndata %d\n%s\n", path, len(text), text)
			}
		}
	}
	folder := t.TempDir()
	runGit(t, "", "init", "-q", "-b", "main", folder)
	runGit(t, script.String(), "-C", folder, "fast-import", "--quiet")
	return folder
}

// verdictsBy audits a log's requests for paths, each at noon of its day, and returns their verdicts and reasons.
func verdictsBy(t *testing.T, source string, requests map[string]int) map[string]string {
	var log strings.Builder
	for path, day := range requests {
		fmt.Fprintf(&log, "192.0.2.1 - - [%s] \"GET %s HTTP/1.1\" 200 1 \"-\" \"AlphaBot/1.0\"\n",
			newYear.AddDate(0, 0, day).Add(12*time.Hour).Format("02/Jan/2006:15:04:05 -0700"), path)
	}
	out := t.TempDir()
	wantRunExit(t, 0, "run", writeTemp(t, "access.log", log.String()), "--origin", "https://a.example",
		"--robots", "https://a.example=git:"+source, "-o", out)
	page, err := os.ReadFile(filepath.Join(out, "report.html"))
	if stopOn(t, err); strings.Contains(string(page), filepath.Dir(source)) {
		t.Error("the report shows where the repository is")
	}
	audit, err := plan.OpenAudit(t.Context(), store.NewClient(store.Config{}), out)
	stopOn(t, err)
	verdicts := map[string]string{}
	for row, err := range report.URLs.Rows(audit) {
		stopOn(t, err)
		verdicts[strings.TrimPrefix(row.URL, "https://a.example")] = fmt.Sprint(row.Verdict, " ", row.Reason)
	}
	return verdicts
}

func disallowing(path string) string { return "User-agent: *\nDisallow: " + path + "\n" }

func TestAYearsLogIsJudgedByAHundredCommits(t *testing.T) {
	t.Parallel()
	var commits []commit
	requests, want := map[string]int{}, map[string]string{}
	for i := range 100 {
		closed, open := fmt.Sprintf("/%d/closed", i), fmt.Sprintf("/%d/open", i)
		commits = append(commits, commit{day: 3 * i, files: map[string]string{"public/robots.txt": disallowing(closed)}})
		requests[closed], want[closed] = 3*i+2, "disallowed rule"
		requests[open], want[open] = 3*i+2, "allowed no_rule"
	}
	requests["/99/closed/later"], want["/99/closed/later"] = 365, "disallowed rule"
	source := filepath.Join(newRepository(t, commits...), "public", "robots.txt")
	if got := verdictsBy(t, source, requests); !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestOnlyWhatTheBranchItselfHeldIsInForce(t *testing.T) {
	t.Parallel()
	rules := func(text string) map[string]string { return map[string]string{"robots.txt": text} }
	source := filepath.Join(newRepository(t,
		commit{day: 0, files: rules(disallowing("/first"))},
		commit{day: 10, branch: "-side", parent: 1, files: rules(disallowing("/merged"))},
		commit{day: 20, merges: 2, files: rules(disallowing("/merged"))},
		commit{day: 30, files: rules(disallowing("/replaced"))},
		commit{day: 25, files: rules(disallowing("/slow-clock"))},
		commit{day: 40, files: rules("")},
	), "robots.txt")
	got := verdictsBy(t, source, map[string]int{
		"/first": 15, "/merged/early": 15, "/merged/late": 27, "/replaced": 35, "/slow-clock": 35, "/slow-clock/gone": 45,
	})
	for path, want := range map[string]string{
		"/first": "disallowed", "/merged/early": "allowed", "/merged/late": "disallowed", "/replaced": "allowed",
		"/slow-clock": "disallowed", "/slow-clock/gone": "allowed",
	} {
		if !strings.HasPrefix(got[path], want) {
			t.Errorf("%s is %s, want %s", path, got[path], want)
		}
	}
}

func TestATrendReadsTheHistoryOfAScraper(t *testing.T) {
	t.Parallel()
	repository := newRepository(t,
		commit{day: 0, files: map[string]string{
			"sites/a.example.txt": disallowing("/x"), "sites/b.example/robots.txt": disallowing("/"),
			"sites/onet.pl": disallowing("/x"), "sites/update.sh": "# Fetch them all.\n", "sites/README.md": disallowing("/"),
			"c.example.txt": disallowing("/"),
		}},
		commit{day: 40, files: map[string]string{"sites/a.example.txt": disallowing("/")}},
		commit{day: 70, files: map[string]string{"sites/b.example/robots.txt": "", "sites/onet.pl": disallowing("/")}})
	out := t.TempDir()
	wantRunExit(t, 0, "trend", "git:"+filepath.Join(repository, "sites"), "--agent", "GPTBot", "-o", out)
	table, err := os.ReadFile(filepath.Join(out, "trend.csv"))
	stopOn(t, err)
	for _, row := range []string{"2024-01,GPTBot,all,3,3,1,", "2024-02,GPTBot,all,3,3,2,", "2024-03,GPTBot,all,3,3,3,"} {
		if !strings.Contains(string(table), row) {
			t.Errorf("there is no row %s in\n%s", row, table)
		}
	}
	for source, want := range map[string]exitCode{
		"git:" + t.TempDir(): exitFailed, "git:" + filepath.Join(repository, "none"): exitFailed,
		"git:" + filepath.Join(repository, "c.example.txt"): exitUsage, "https://a.example=git:" + repository: exitUsage,
	} {
		wantRunExit(t, want, "trend", source, "--agent", "GPTBot", "-o", t.TempDir())
	}
}

func TestNoProgramThatARepositoryNamesIsRun(t *testing.T) {
	t.Parallel()
	whole := newRepository(t, commit{files: map[string]string{
		"a.example.txt": disallowing("/"), ".gitattributes": "* diff=x filter=x\n",
	}})
	runGit(t, "", "-C", whole, "config", "uploadpack.allowFilter", "true")
	runGit(t, "", "-C", whole, "checkout", "-q", "main")
	partial := t.TempDir()
	runGit(t, "", "clone", "-q", "--no-checkout", "--filter=blob:none", "file://"+filepath.ToSlash(whole), partial)

	mark := filepath.Join(t.TempDir(), "ran")
	for repository, want := range map[string]exitCode{whole: 0, partial: exitFailed} {
		for _, key := range []string{
			"core.fsmonitor", "core.pager", "diff.external", "diff.x.textconv", "diff.x.command", "filter.x.smudge",
			"filter.x.clean", "gpg.program", "remote.origin.uploadpack",
		} {
			runGit(t, "", "-C", repository, "config", key, "touch '"+mark+"' #")
		}
		runGit(t, "", "-C", repository, "config", "protocol.file.allow", "always")
		wantRunExit(t, want, "run", "--robots", "git:"+repository, "-o", t.TempDir())
	}
	if _, err := os.Stat(mark); err == nil {
		t.Error("a program was run")
	}
}
