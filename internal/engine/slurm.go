package engine

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"
)

//go:embed slurm_job.sh
var slurmScript []byte

const (
	scriptFile = "slurm_job.sh"
	// defaultArrayLimit is Slurm's default MaxArraySize.
	defaultArrayLimit = 1001
	// DefaultMaxJobs leaves room for a user's other work where MaxSubmitJobs is 1,000, as it often is.
	DefaultMaxJobs = 900
)

// reservedOption matches the sbatch options that would break the chain of jobs.
var reservedOption = regexp.MustCompile(`^(-[aW]|--(array|wait|wrap|test-only)(=|$))`)

// A chain is the Slurm jobs of one run: one for each stage, in order.
type chain struct {
	Job
	logs      string
	ids       []string
	cluster   []string // is the option that names the jobs' cluster, if sbatch named one
	submitted time.Time
	shown     []string // lists the statuses that the user has been told
}

// Slurm runs job with sbatch, and returns once finish has succeeded. Otherwise
// it cancels the jobs that it submitted.
func Slurm(ctx context.Context, job Job) error {
	i := slices.IndexFunc(job.EngineArgs, reservedOption.MatchString)
	if i >= 0 {
		return fmt.Errorf("%s cannot be passed to sbatch: robotsaudit makes the arrays and waits for them",
			job.EngineArgs[i])
	}
	if job.MaxJobs < len(job.Stages) {
		return fmt.Errorf("--max-jobs is %d, and each of this run's %d stages needs a job",
			job.MaxJobs, len(job.Stages))
	}
	base, err := logBase(job)
	if err != nil {
		return err
	}
	c := &chain{Job: job, submitted: time.Now()}
	if job.DryRun {
		c.logs = filepath.Join(base, "robotsaudit-slurm-XXXXXX")
		return c.print(ctx)
	}
	if _, err := exec.LookPath("sbatch"); err != nil {
		return errors.New("sbatch is not on PATH; run this on a Slurm login node, or use --engine local")
	}
	err = os.MkdirAll(base, 0o777)
	if err == nil {
		c.logs, err = os.MkdirTemp(base, "robotsaudit-slurm-")
	}
	if err != nil {
		return fmt.Errorf("making a folder for Slurm's logs: %w", err)
	}
	err = c.submit(ctx)
	if err == nil {
		err = c.wait(ctx)
	}
	if err != nil {
		err = errors.Join(err, c.cancel(ctx))
		if len(c.logFiles(".log")) > 0 && ctx.Err() == nil {
			return fmt.Errorf("%w\nThe logs are in %s", err, c.logs)
		}
	}
	_ = os.RemoveAll(c.logs) // Logs that stay behind do not change the outcome.
	return err
}

// logBase returns where to make the folder of logs. That is never inside Out,
// which finish tidies while its own log is open.
func logBase(job Job) (string, error) {
	dir, err := filepath.Abs(job.Dir)
	if inside, err := filepath.Rel(job.Out, dir); err == nil && filepath.IsLocal(inside) {
		return filepath.Dir(filepath.Clean(job.Out)), nil
	}
	return dir, err
}

// arrayLimit returns how many jobs an array may have on this cluster.
func arrayLimit(ctx context.Context, stages int) int {
	config, _ := slurmCommand(ctx, "scontrol", "show", "config") // Without it, the defaults apply.
	setting := func(name string, otherwise int) int {
		if found := regexp.MustCompile(`\b` + name + `\s*=\s*(\d+)`).FindStringSubmatch(config); found != nil {
			otherwise, _ = strconv.Atoi(found[1])
		}
		return otherwise
	}
	limit := setting("MaxArraySize", defaultArrayLimit)
	// Every element of every array counts against MaxJobCount. No stage gets more than an equal share of it.
	share := setting("MaxJobCount", stages*limit) / stages
	return max(1, min(limit, setting("max_array_tasks", limit), share))
}

// stageLimit returns how many jobs a stage may have. All stages are queued at once, so they share
// MaxJobs, and the large ones get equal parts of what the small ones leave.
func (c *chain) stageLimit(ctx context.Context) int {
	exceedsMaxJobs := func(limit int) bool {
		jobs := 0
		for _, s := range c.Stages {
			jobs += min(s.Tasks, limit)
		}
		return jobs > c.MaxJobs
	}
	return sort.Search(arrayLimit(ctx, len(c.Stages))+1, exceedsMaxJobs) - 1
}

// sbatchArgs returns what goes before and after a stage's dependency. Of two
// options the later counts, so the user's override the defaults only.
func (c *chain) sbatchArgs(s Stage, limit int) (options, script []string) {
	options = slices.Concat(
		[]string{"--job-name=robotsaudit-" + s.Name, "--ntasks=1", "--requeue", "--output=/dev/null"},
		c.EngineArgs, []string{"--parsable", "--kill-on-invalid-dep=yes"})
	jobs := min(s.Tasks, limit)
	if s.Numbered && limit > 1 {
		options = append(options, fmt.Sprintf("--array=0-%d", jobs-1))
	}
	return options, append([]string{
		filepath.Join(c.logs, scriptFile), c.logs, c.Binary, c.Out, s.Name,
		strconv.Itoa(s.Tasks), strconv.Itoa(jobs), strconv.FormatBool(s.Numbered), strconv.Itoa(s.AlsoDone),
	}, c.TaskFlags...)
}

// print writes the submissions as a shell would make them, and then the script.
func (c *chain) print(ctx context.Context) error {
	var text strings.Builder
	limit, dependency := c.stageLimit(ctx), ""
	for _, s := range c.Stages {
		options, script := c.sbatchArgs(s, limit)
		fmt.Fprintf(&text, "%s=$(sbatch %s%s %s)\n", s.Name, shellLine(options...), dependency, shellLine(script...))
		dependency = " --dependency=afterok:$" + s.Name
	}
	fmt.Fprintf(&text, "\n# %s:\n", scriptFile)
	for line := range bytes.Lines(slurmScript) {
		fmt.Fprintf(&text, "#   %s", line)
	}
	_, err := fmt.Fprint(c.Stdout, text.String())
	return err
}

// submittedJob matches what sbatch --parsable prints: an id and perhaps a cluster.
var submittedJob = regexp.MustCompile(`(?m)^(\d+)(?:;(\S+))?$`)

func (c *chain) submit(ctx context.Context) error {
	if err := os.WriteFile(filepath.Join(c.logs, scriptFile), slurmScript, 0o600); err != nil {
		return err
	}
	limit := c.stageLimit(ctx)
	for i, s := range c.Stages {
		if err := ctx.Err(); err != nil {
			return err
		}
		options, script := c.sbatchArgs(s, limit)
		if i > 0 {
			options = append(options, "--dependency=afterok:"+c.ids[i-1])
		}
		// Interrupting sbatch could leave a job whose id nobody knows.
		output, err := slurmCommand(context.WithoutCancel(ctx), "sbatch", append(options, script...)...)
		if err != nil {
			return fmt.Errorf("submitting %s: %w%s", s.Name, err, submitAdvice(err))
		}
		found := submittedJob.FindStringSubmatch(output)
		if found == nil {
			return fmt.Errorf("submitting %s: sbatch printed no job id, but %q", s.Name, output)
		}
		c.ids = append(c.ids, found[1])
		if found[2] != "" {
			c.cluster = []string{"--clusters=" + found[2]}
		}
		c.progressf("%s: submitted as Slurm job %s", s.Name, found[1])
	}
	return nil
}

// submitAdvice recognises sbatch's refusals such as QOSMaxSubmitJobPerUserLimit and AssocGrpSubmitJobsLimit.
func submitAdvice(err error) string {
	if strings.Contains(err.Error(), "SubmitJob") {
		return "\nThe cluster allows fewer queued jobs; repeat the command with a lower --max-jobs"
	}
	return ""
}

// cancel ends the chain's jobs, the last first so that none gets to start.
func (c *chain) cancel(ctx context.Context) error {
	if len(c.ids) == 0 {
		return nil
	}
	ids := slices.Clone(c.ids)
	slices.Reverse(ids)
	args := slices.Concat(c.cluster, []string{"--quiet"}, ids)
	if _, err := slurmCommand(context.WithoutCancel(ctx), "scancel", args...); err != nil {
		return fmt.Errorf("jobs may be left; run scancel %s: %w", strings.Join(ids, " "), err)
	}
	return nil
}

// logFiles returns the paths of the logs that have this suffix.
func (c *chain) logFiles(suffix string) (paths []string) {
	entries, _ := os.ReadDir(c.logs) // Unreadable logs only make a message less detailed.
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), suffix) {
			paths = append(paths, filepath.Join(c.logs, entry.Name()))
		}
	}
	return paths
}

// slurmCommand runs one of Slurm's programs and returns its output.
func slurmCommand(ctx context.Context, name string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, name, args...)
	// These variables are filters, which could hide the chain's jobs.
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "SQUEUE_") || strings.HasPrefix(variable, "SCANCEL_")
	})
	var log tail
	command.Stderr = &log
	output, err := command.Output()
	if err != nil {
		return "", errors.New(cmp.Or(log.String(), name+": "+err.Error()))
	}
	return string(output), nil
}
