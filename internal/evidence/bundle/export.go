package bundle

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/robotsaudit/robotsaudit/internal/evidence/confirm"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/report"
)

// A Request asks for a bundle.
type Request struct {
	// Out is the audit, and File the bundle to write.
	Out, File string
	// Sites and URLs name the captures to list. With neither, those are the disallowed ones.
	Sites, URLs []string
	// Crawlers, if set, are the only ones whose captures are listed.
	Crawlers []string
	// KeepSecrets leaves cookies and credentials in the records.
	KeepSecrets bool
	// Archives is a local folder in which to look for the cited files first.
	Archives string
}

// An exporter holds what all attempts at one bundle share.
type exporter struct {
	ctx           context.Context
	tables        history.Tables
	selection     *selection
	histories     *history.Set
	archives      *confirm.Archives
	archiveByName map[string]bool
	names         report.LocalNames
	hashed        map[string]sourceFile
	keepsSecrets  bool
	tempDir       string
	// leftOut has the numbers of the captures that are listed without their records.
	leftOut map[int]bool
}

// A builder makes one attempt at a bundle, in a folder.
type builder struct {
	*exporter
	folder
	info auditInfo

	needs       sorter[neededRecord]
	lineQueries sorter[history.LineQuery] // by log and record number
	found       sorter[foundCapture]      // by the listed capture's number

	neededOrigins      map[string]bool
	recordList         *listWriter
	sources            map[string]sourceState
	stored, compressed *gzip.Writer
	hasWARC            bool
	noteCount          int
}

// A folder holds the files of a bundle.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

// Export writes a bundle. The file appears only once it is whole, and has been verified.
// The outcome of that says what it holds.
func Export(ctx context.Context, client *store.Client, request Request) (_ *Verification, err error) {
	audit, err := plan.OpenAudit(ctx, client, request.Out)
	if err != nil {
		return nil, err
	}
	e := &exporter{
		ctx: ctx, tables: history.Tables{Folder: audit}, archiveByName: map[string]bool{}, leftOut: map[int]bool{},
		archives: confirm.NewArchives(client, audit.Manifest.Inputs, request.Out, request.Archives),
		names:    audit.Manifest.LocalNames(), hashed: map[string]sourceFile{}, keepsSecrets: request.KeepSecrets,
	}
	judging, err := e.tables.Judging()
	if err != nil {
		return nil, err
	}
	if e.selection, err = newSelection(e.tables, request); err != nil {
		return nil, err
	}
	if e.isInput(client, request.File) {
		return nil, usage.Errorf("-o %s is an input of the audit; choose another name", store.Redact(request.File))
	}
	file, err := createBundle(ctx, client, request.File)
	if err != nil {
		return nil, err
	}
	defer file.Abort()
	if e.tempDir, err = makeTempDir("robotsaudit-export-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(e.tempDir) //nolint:errcheck // The bundle does not depend on it.
	e.histories = history.NewSet(e.tables, judging, e.tempDir)
	defer e.histories.Close()
	if err := e.readHistories(); err != nil {
		return nil, err
	}
	v, err := e.buildVerified()
	if err != nil {
		return nil, err
	}
	if v.SHA256, err = v.pack(file); err != nil {
		return nil, err
	}
	return &v.Verification, file.Commit()
}

// isInput reports whether the audit read the bundle at an address.
func (e *exporter) isInput(client *store.Client, address string) bool {
	target, err := client.Stat(e.ctx, address)
	return err == nil && slices.ContainsFunc(e.tables.Manifest.Inputs, func(in report.Input) bool {
		return in.Size == target.Size && e.archives.IsAt(in.Name, address)
	})
}

// readHistories reads ahead for the origins of the selected captures, and any others whose rules judged them.
func (e *exporter) readHistories() error {
	origins := map[string]bool{}
	for row, err := range e.selection.rows() {
		if err = cmp.Or(err, e.ctx.Err()); err != nil {
			return err
		}
		origins[row.Origin], origins[rulesOrigin(row)] = true, true
	}
	return e.histories.ReadAhead(origins)
}

// buildVerified builds the bundle until it passes verification.
//
// A capture that is not disallowed may owe its verdict to something that the bundle cannot hold, such
// as damage to the source, or another site's redirect. Its record alone would then look like a breach.
// So such captures are listed without their records in the next attempt. Any other difference is an error.
func (e *exporter) buildVerified() (*verifier, error) {
	for {
		b, err := e.build()
		if err != nil {
			return nil, err
		}
		v := &verifier{
			Verification: Verification{info: b.info}, ctx: e.ctx,
			folder: b.folder, derived: b.folder, tempDir: e.tempDir, budget: math.MaxInt64,
		}
		before := len(e.leftOut)
		v.excuse = func(number int) { e.leftOut[number] = true }
		if err := v.checkFolder(); err != nil {
			return nil, err
		}
		if v.DifferenceCount > 0 {
			return nil, fmt.Errorf("the records do not bear out the audit, so no bundle was written:\n  %s\n"+
				"if the archives have changed or another release made the audit, repeat it; "+
				"otherwise export the other sites with --site", strings.Join(v.Differences, "\n  "))
		}
		if len(e.leftOut) == before {
			return v, nil
		}
	}
}

func (e *exporter) build() (*builder, error) {
	b := &builder{
		exporter: e, folder: folder(filepath.Join(e.tempDir, "bundle")), info: e.describeAudit(),
		needs: newSorter[neededRecord](e.tempDir), found: newSorter[foundCapture](e.tempDir),
		lineQueries:   newSorter[history.LineQuery](e.tempDir),
		neededOrigins: map[string]bool{}, sources: map[string]sourceState{},
	}
	b.stored, _ = gzip.NewWriterLevel(nil, gzip.NoCompression) // Only an unknown level fails.
	b.compressed, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed)
	defer b.needs.Close()
	defer b.found.Close()
	defer b.lineQueries.Close()
	if err := os.RemoveAll(string(b.folder)); err != nil {
		return nil, err
	}
	steps := []func() error{b.gatherNeeds, b.copyRecords, b.findLines, b.writeCaptures, b.hashSources}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (e *exporter) describeAudit() auditInfo {
	m := e.tables.Manifest
	info := auditInfo{
		FormatVersion: formatVersion, Version: m.Version, Options: e.names.Options(m.Options), Complete: m.Complete,
		Supplied: []suppliedFile{}, Sources: []sourceFile{}, Addresses: map[string][]netip.Prefix{},
	}
	if len(m.Options.Agent) > 0 {
		info.Agent = m.Agents[0]
	}
	if e.selection.isNamed() { // These may name other sites.
		info.Options.Robots, info.Options.Sites = []string{}, ""
	}
	return info
}
