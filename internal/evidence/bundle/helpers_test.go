package bundle

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/pipeline"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
	"github.com/robotsaudit/robotsaudit/report"
)

const (
	site   = "http://a.example"
	rules  = site + "/robots.txt"
	closed = "User-agent: *\nDisallow: /x\n"
)

var client = store.NewClient(store.Config{})

func at(minutes int) time.Time { return time.Date(2025, 3, 14, 12, minutes, 0, 0, time.UTC) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func testdata(name string) string { return filepath.Join(sharedtest.Root(), "testdata", name) }

func writeFile(t *testing.T, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	must(0, os.WriteFile(path, data, 0o666))
	return path
}

func run(t *testing.T, options report.Options, inputs ...string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out")
	request := plan.Request{Command: plan.CommandRun, Inputs: inputs, Options: options}
	settings := pipeline.Settings{Out: out, Workers: 1, Memory: auditMemory}
	if _, err := pipeline.Run(t.Context(), request, settings); err != nil {
		t.Fatal(err)
	}
	return out
}

func export(t *testing.T, request Request) (string, *Verification) {
	t.Helper()
	request.File = filepath.Join(t.TempDir(), "evidence.wacz")
	summary, err := Export(t.Context(), client, request)
	if err != nil {
		t.Fatal(err)
	}
	return request.File, summary
}

func verify(t *testing.T, path string) *Verification {
	t.Helper()
	v, err := Verify(t.Context(), client, path)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// disallowed describes an audit's disallowed rows, sorted.
func disallowed(out string) (rows []string) {
	audit := must(report.OpenFolder(os.DirFS(out), out))
	for row, err := range report.URLs.Rows(audit, report.Equal{Column: "verdict", Value: "disallowed"}) {
		row = must(row, err)
		rows = append(rows, fmt.Sprintln(row.URL, row.FetchTime, strings.ToLower(row.Agent), row.Reason, row.Rule, row.RuleLine))
	}
	slices.Sort(rows)
	return rows
}

// roundTrip checks that the bundle of an audit verifies, and gives the same disallowed rows. It returns their number.
func roundTrip(t *testing.T, options report.Options, inputs ...string) int {
	t.Helper()
	out := run(t, options, inputs...)
	want := disallowed(out)
	path, _ := export(t, Request{Out: out})
	if v := verify(t, path); v.DifferenceCount > 0 || v.Judged != len(want) {
		t.Errorf("%d findings, and %+v", len(want), v)
	}
	if got := disallowed(run(t, options, path)); !slices.Equal(got, want) {
		t.Errorf("the bundle gives\n%s\nand the source\n%s", got, want)
	}
	return len(want)
}

// files are those of a bundle, by name.
type files map[string][]byte

func unzip(path string) files {
	content := must(os.ReadFile(path))
	all := files{}
	for _, f := range must(zip.NewReader(bytes.NewReader(content), int64(len(content)))).File {
		all[f.Name] = must(io.ReadAll(must(f.Open())))
	}
	return all
}

func (f files) zip(t *testing.T) string {
	var content bytes.Buffer
	w := zip.NewWriter(&content)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		must(must(w.Create(name)).Write(f[name]))
	}
	must(0, w.Close())
	return writeFile(t, "changed.wacz", content.Bytes())
}

func (f files) replace(name, old, new string) {
	f[name] = bytes.Replace(f[name], []byte(old), []byte(new), 1)
}

func hashOf(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

// rehash makes datapackage.json and its digest fit the files, as a careful forger would.
func (f files) rehash() {
	var description dataPackage
	must(0, json.Unmarshal(f[packageFile], &description))
	for i, r := range description.Resources {
		description.Resources[i].Hash, description.Resources[i].Bytes = hashOf(f[r.Path]), int64(len(f[r.Path]))
	}
	f[packageFile] = must(json.Marshal(description))
	f[digestFile] = must(json.Marshal(resource{Path: packageFile, Hash: hashOf(f[packageFile])}))
}
