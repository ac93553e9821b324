package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/report"
)

// The names in an output folder that package report has no use for.
const (
	SummaryFile = "summary.json"
	PageFile    = "report.html"
	WorkFolder  = "_work"
	ClaimFile   = WorkFolder + "/plan.json" // holds the plan of an unfinished run
)

// OpenAudit opens the finished output of a run. It fails with report.ErrNoManifest
// only if the folder was never an output folder.
func OpenAudit(ctx context.Context, client *store.Client, address string) (*report.Folder, error) {
	return OpenOutput(ctx, client, address, CommandRun)
}

// OpenOutput is OpenAudit for the output of any of these commands.
func OpenOutput(ctx context.Context, client *store.Client, address string, commands ...string) (*report.Folder, error) {
	folder, err := client.Folder(address)
	if err != nil {
		return nil, err
	}
	audit, err := report.OpenFolder(client.FS(ctx, folder), folder.Address(""))
	if errors.Is(err, report.ErrNoManifest) {
		if begun, _ := folder.Exists(ctx, ClaimFile); begun {
			return nil, fmt.Errorf("%s is %w", address, report.ErrUnfinished)
		}
	}
	if err != nil {
		return nil, err
	}
	if !slices.Contains(commands, audit.Manifest.Command) {
		advice := fmt.Sprintf("name the output of %q", CommandRun)
		if audit.Manifest.Command == CommandFilter {
			advice += ", or its folder kept or removed as a table of URLs"
		}
		return nil, fmt.Errorf("%s was written by %q and holds no audit; %s", address, audit.Manifest.Command, advice)
	}
	return audit, nil
}

// An EarlierPart is a part of a table of an earlier audit. It repeats what the manifest says
// of the part, so that a task need not read a manifest that may list 200,000 inputs.
type EarlierPart struct {
	Folder string       `json:"folder"`
	Table  string       `json:"table"`
	Part   report.File  `json:"part"`
	Bodies *report.File `json:"bodies,omitempty"` // holds the bodies that a part of robots refers to
}

// Open returns the folder from which to read Part and Bodies. It has no Manifest.
func (e *EarlierPart) Open(ctx context.Context, client *store.Client) (*report.Folder, error) {
	folder, err := client.Folder(e.Folder)
	if err != nil {
		return nil, err
	}
	return &report.Folder{Name: folder.Address(""), FS: client.FS(ctx, folder)}, nil
}

// Verify checks the part's size and digest, for a caller that reads it as any other table of URLs.
func (e *EarlierPart) Verify(ctx context.Context, client *store.Client) error {
	folder, err := e.Open(ctx, client)
	if err != nil {
		return err
	}
	return folder.Verify(e.Part)
}

// addEarlierAudit adds an audit's URLs, or all that it knows of robots.txt and signals.
func (l *lister) addEarlierAudit(audit *report.Folder, role Role) error {
	folder, err := l.Client.Folder(audit.Name)
	if err != nil {
		return err
	}
	kind, tables := KindCaptures, []string{report.URLs.Name()}
	if role == RoleRobots {
		kind, tables = KindEarlier, []string{report.Robots.Name()}
		if l.request.Options.Signals {
			tables = append(tables, report.Signals.Name())
		}
	}
	l.warnAbout(audit, role)
	for _, table := range tables {
		for _, part := range audit.Parts(table) {
			earlier := &EarlierPart{Folder: absolute(audit.Name), Table: table, Part: part}
			if bodies, ok := audit.Companion(part, report.Bodies.Name()); ok && table == report.Robots.Name() {
				earlier.Bodies = &bodies
			}
			entry := store.Entry{Address: folder.Address(part.Name), Size: part.Size}
			l.add(Input{Role: role, Kind: kind, Entry: entry, Digest: part.SHA256, Earlier: earlier})
		}
	}
	return nil
}

// warnAbout tells the user where an earlier audit supplies less than they may expect.
func (l *lister) warnAbout(audit *report.Folder, role Role) {
	options := &l.request.Options
	if !audit.Manifest.Complete {
		l.Notice(audit.Name + " lost records when it was made; see its problems table")
	}
	switch {
	case role == RoleAudit && len(options.Robots) == 0:
		l.Notice(fmt.Sprintf("reading only the URLs of %s; for its robots.txt files, give --robots %[1]s", audit.Name))
	case role == RoleRobots && options.Signals && !audit.Manifest.Options.Signals:
		l.Notice(audit.Name + " was made with --signals=false, so it holds only the statements in robots.txt")
	}
}
