package main

// These helpers check that a run elsewhere gives the same tables as a run on local files.

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/testkit/crawlgen"
	"github.com/robotsaudit/robotsaudit/internal/testkit/storetest"
	"github.com/robotsaudit/robotsaudit/report"
)

// A remoteCrawl is a small crawl on disk, and its local audit.
type remoteCrawl struct {
	dir   string
	paths []string // below dir: two files of robots.txt, then two of pages
	local comparableTables
}

// comparableTables holds each table's rows as JSON, with the crawl's place left out of warc_filename.
type comparableTables map[string][]string

func newRemoteCrawl(t *testing.T) *remoteCrawl {
	c := &remoteCrawl{dir: filepath.ToSlash(t.TempDir())}
	stopOn(t, crawlgen.Write(c.dir, crawlgen.Config{Captures: 200, Sites: 40, Files: 2, Seed: 1}))
	c.paths, _ = fs.Glob(os.DirFS(c.dir), "*/*.warc.gz") // fails only for a bad pattern
	out := t.TempDir()
	wantRunExit(t, 0, "run", c.at(c.dir), "-o", out)
	c.local = readComparableTables(t, out, c.dir)
	wantMentions(t, strings.Join(c.local[report.URLs.Name()], ""), `"allowed"`, `"disallowed"`)
	return c
}

// at returns the addresses that the crawl's files have below base.
func (c *remoteCrawl) at(base string) (addresses []string) {
	for _, path := range c.paths {
		addresses = append(addresses, base+"/"+path)
	}
	return addresses
}

// upload copies the crawl to the test's S3 server, and returns its prefix.
func (c *remoteCrawl) upload(t *testing.T) string {
	const prefix = storetest.Bucket + "/crawl"
	folder, err := store.NewClient(store.Config{}).Folder(prefix)
	stopOn(t, err)
	files := readFolderFiles(t, c.dir)
	for _, path := range c.paths {
		stopOn(t, store.WriteFile(t.Context(), folder, path, files[path]))
	}
	return prefix
}

func (c *remoteCrawl) wantLocalTables(t *testing.T, out, base string) {
	t.Helper()
	wantComparableTables(t, readComparableTables(t, out, base), c.local)
}

func wantComparableTables(t *testing.T, got, want comparableTables) {
	t.Helper()
	for name, rows := range want {
		if len(got[name]) != len(rows) {
			t.Errorf("%s has %d rows, and locally %d", name, len(got[name]), len(rows))
			continue
		}
		for i, row := range got[name] {
			if row != rows[i] {
				t.Errorf("row %d of %s is\n%s, and locally\n%s", i, name, row, rows[i])
				break
			}
		}
	}
}

// readComparableTables also checks that out holds just what its manifest lists.
func readComparableTables(t *testing.T, out, base string) comparableTables {
	t.Helper()
	client := store.NewClient(store.Config{})
	r := comparableReader{t: t, base: base, tables: comparableTables{}}
	var err error
	r.audit, err = plan.OpenAudit(t.Context(), client, out)
	stopOn(t, err)
	folder, err := client.Folder(out)
	stopOn(t, err)
	names, err := folder.List(t.Context(), "")
	stopOn(t, err)
	for _, name := range names {
		listed := slices.ContainsFunc(r.audit.Manifest.Files, func(f report.File) bool { return f.Name == name })
		if !listed && name != report.ManifestFile && name != report.SuccessFile {
			t.Errorf("%s is left in %s", name, out)
		}
	}
	readComparableTable(r, report.URLs)
	readComparableTable(r, report.Sites)
	readComparableTable(r, report.Robots)
	readComparableTable(r, report.Bodies)
	readComparableTable(r, report.Groups)
	readComparableTable(r, report.Rules)
	readComparableTable(r, report.Problems)
	// Parts repeat one another's bodies, and where sizes are unknown there are more parts.
	bodies := report.Bodies.Name()
	r.tables[bodies] = slices.Compact(slices.Sorted(slices.Values(r.tables[bodies])))
	return r.tables
}

type comparableReader struct {
	t      *testing.T
	audit  *report.Folder
	base   string
	tables comparableTables
}

func readComparableTable[Row any](r comparableReader, table report.Table[Row]) {
	rows := []string{}
	for row, err := range table.Rows(r.audit) {
		stopOn(r.t, err)
		text, err := json.Marshal(row)
		stopOn(r.t, err)
		rows = append(rows, strings.ReplaceAll(string(text), `"File":"`+r.base, `"File":"`))
	}
	r.tables[table.Name()] = rows
}

// wantRunExit runs robotsaudit with words that are strings or lists of them,
// and returns all that it printed.
func wantRunExit(t *testing.T, want exitCode, words ...any) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "robotsaudit")
	for _, word := range words {
		if list, ok := word.([]string); ok {
			command.Args = append(command.Args, list...)
		} else {
			command.Args = append(command.Args, word.(string))
		}
	}
	command.Env = append(os.Environ(), "AWS_EC2_METADATA_DISABLED=true", "GORACE=atexit_sleep_ms=0")
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != int(want) {
		t.Fatalf("%q gave %v, want %v:\n%s", command.Args, err, want, output)
	}
	return string(output)
}

func wantMentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.2000s", part, text)
		}
	}
}

func wantUnfinished(t *testing.T, out string) {
	t.Helper()
	if _, err := os.Stat(filepath.Join(out, report.SuccessFile)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a failed run left %s", report.SuccessFile)
	}
}

func readFolderFiles(t *testing.T, dir string) map[string][]byte {
	files, folder := map[string][]byte{}, os.DirFS(dir)
	stopOn(t, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(folder, name)
		}
		return err
	}))
	return files
}

func stopOn(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
