package pipeline

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/robotsaudit/robotsaudit/internal/budget"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/index"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/report"
)

// Settings shape how the work is done, but never its result.
type Settings struct {
	Out       string
	Overwrite bool
	Workers   int
	Memory    int64
	TempDir   string
	Store     store.Config
	Progress  Progress // may be nil
}

// Progress is told how the work goes. Its methods may be called concurrently.
type Progress interface {
	Notice(text string)
	// Begin starts a stage. Its total is in bytes for the scan, and in tasks for the others.
	Begin(stage string, total int64)
	Advance(amount int64)
}

type silence struct{}

func (silence) Notice(string)       {}
func (silence) Begin(string, int64) {}
func (silence) Advance(int64)       {}

// A session is one process's use of an output folder.
type session struct {
	Settings
	client *store.Client
	out    store.Folder
	pipes  string // is the subfolder for this process's copies of pipes
}

func newSession(settings Settings) (*session, error) {
	if settings.Progress == nil {
		settings.Progress = silence{}
	}
	settings.Store.Notice = settings.Progress.Notice
	client := store.NewClient(settings.Store)
	out, err := client.Folder(settings.Out)
	if err != nil {
		return nil, err
	}
	pipes := plan.WorkFolder + "/pipes-" + rand.Text()[:10]
	return &session{Settings: settings, client: client, out: out, pipes: pipes}, nil
}

// makePlan first refuses a folder that no plan could claim, since listing the inputs can take long.
func (s *session) makePlan(ctx context.Context, request plan.Request) (*command, *plan.Plan, error) {
	cmd, err := commandNamed(request.Command)
	if err != nil {
		return nil, nil, err
	}
	folder, err := s.inspect(ctx)
	if err != nil {
		return nil, nil, err
	}
	environment := plan.Environment{
		Client: s.client, Out: s.out, PipeFolder: s.pipes, Notice: s.Progress.Notice,
		Buffers: budget.New(s.Memory),
	}
	p, err := cmd.Plan(ctx, request, environment)
	if err != nil {
		return nil, nil, err
	}
	return cmd, p, p.CheckOutput(environment, folder.manifest)
}

// removePipes ignores errors, because whatever it leaves is removed when the run finishes.
func (s *session) removePipes(ctx context.Context) {
	ctx = context.WithoutCancel(ctx)
	names, _ := s.out.List(ctx, s.pipes)
	for _, name := range names {
		_ = s.out.Remove(ctx, name)
	}
}

func (s *session) newJob(c *claim) (*work.Job, error) {
	tempDir := s.TempDir
	if tempDir != "" {
		if err := os.MkdirAll(tempDir, 0o777); err != nil {
			return nil, fmt.Errorf("--temp-dir: %w", err)
		}
	} else if !store.IsRemote(s.Out) { // The system's temporary folder may be held in memory.
		tempDir = s.out.Address(plan.WorkFolder)
	}
	address := s.out.Address(c.subfolder())
	if c.TempDir != "" {
		address = filepath.Join(c.TempDir, c.tempSubfolder())
	}
	folder, err := s.client.Folder(address)
	if err != nil {
		return nil, err
	}
	return &work.Job{
		Plan: c.Plan, Client: s.client, Out: s.out, Work: folder, Staging: c.subfolder() + "/out",
		TempDir: tempDir, Memory: s.Memory, Workers: s.Workers, Advance: s.Progress.Advance,
		Notice: s.Progress.Notice,
	}, nil
}

// addArchives gives the job the archives that its plan's indexes lead to, once the stages that find them are done.
func addArchives(ctx context.Context, c *claim, job *work.Job) (err error) {
	if len(c.Plan.Indexes) > 0 && job.Plan == c.Plan {
		job.Plan, err = index.WithArchives(ctx, job)
	}
	return err
}

// runStage carries out some of a stage's tasks.
func (s *session) runStage(ctx context.Context, job *work.Job, st stage, numbers []int) error {
	if len(numbers) == 0 {
		return nil
	}
	total := int64(len(numbers))
	if st.cost != nil {
		total = st.cost(job.Plan, numbers)
	}
	s.Progress.Begin(st.name, total)
	return st.run(ctx, job, numbers)
}

// ErrInterrupted is matched by the error of a run or task whose context ended after it had claimed its folder.
var ErrInterrupted = errors.New("interrupted")

// explainInterruption replaces whatever error an interrupt has caused with the way to go on.
func (s *session) explainInterruption(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("%w; the same command resumes %s", ErrInterrupted, s.Out)
	}
	return err
}

func (s *session) open(ctx context.Context) (*report.Folder, error) {
	return report.OpenFolder(s.client.FS(ctx, s.out), s.out.Address(""))
}

// readManifest reads the folder's manifest, whether or not the folder is finished. It returns nil if there is none.
func (s *session) readManifest(ctx context.Context) (*report.Manifest, error) {
	folder, err := s.open(ctx)
	switch {
	case errors.Is(err, report.ErrNoManifest):
		return nil, nil
	case err != nil && !errors.Is(err, report.ErrUnfinished):
		return nil, err
	}
	return folder.Manifest, nil
}

// finishedHash returns the hash of the plan whose whole result the folder holds, or "" if it holds none.
func (s *session) finishedHash(ctx context.Context) string {
	folder, err := s.open(ctx)
	if err != nil {
		return ""
	}
	return folder.Manifest.PlanHash
}
