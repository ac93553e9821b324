package main

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
	"github.com/robotsaudit/robotsaudit/report"
)

// An expectation is one acceptable outcome of a case.
type expectation struct {
	Exit          oneOrMany[int]
	Says, Lacks   oneOrMany[string]
	URLs, Sites   map[string]caseValues
	Kept, Removed *float64
	Summary       caseValues
	SQL           map[string][][]any
	Shows, Hides  map[string][]string
}

// caseValues are the cells of a row by column, or the members of a JSON object, as encoding/json decodes them.
type caseValues = map[string]any

// faults lists the ways in which the outcome differs from the expectation.
func (e expectation) faults(t *testing.T, got outcome) []string {
	if !slices.Contains(e.Exit, got.exit) {
		return []string{fmt.Sprintf("the exit code is %d, want one of %v", got.exit, e.Exit)}
	}
	out := filepath.Join(got.dir, caseOutput)
	return slices.Concat(
		e.outputFaults(got.output),
		rowFaults(t, out, report.URLs, "url", e.URLs),
		rowFaults(t, out, report.Sites, "origin", e.Sites),
		e.summaryFaults(t, out),
		e.queryFaults(t, got.dir),
		contentFaults(t, got.dir, e.Shows, true),
		contentFaults(t, got.dir, e.Hides, false))
}

func (e expectation) outputFaults(output string) (faults []string) {
	squeeze := func(text string) string { return strings.Join(strings.Fields(strings.ToLower(text)), "") }
	for _, text := range e.Says {
		if !strings.Contains(squeeze(output), squeeze(text)) {
			faults = append(faults, fmt.Sprintf("the output lacks %q", text))
		}
	}
	for _, text := range e.Lacks {
		if strings.Contains(squeeze(output), squeeze(text)) {
			faults = append(faults, fmt.Sprintf("the output contains %q", text))
		}
	}
	return faults
}

func (e expectation) summaryFaults(t *testing.T, out string) []string {
	want := caseValues{}
	maps.Copy(want, e.Summary)
	if e.Kept != nil {
		want["kept"] = *e.Kept
	}
	if e.Removed != nil {
		want["removed"] = *e.Removed
	}
	if len(want) == 0 {
		return nil
	}
	text, err := os.ReadFile(filepath.Join(out, "summary.json"))
	stopOn(t, err)
	var got caseValues
	stopOn(t, json.Unmarshal(text, &got))
	return valueFaults("summary.json", got, want)
}

// rowFaults checks, for each key of want, every row that has the key in keyColumn.
// A key with nil values must have no row.
func rowFaults[Row any](
	t *testing.T, out string, table report.Table[Row], keyColumn string, want map[string]caseValues,
) (faults []string) {
	if len(want) == 0 {
		return nil
	}
	folder, err := report.OpenFolder(os.DirFS(out), out)
	stopOn(t, err)
	for _, key := range slices.Sorted(maps.Keys(want)) {
		found := 0
		for row, err := range table.Rows(folder, report.Equal{Column: keyColumn, Value: key}) {
			stopOn(t, err)
			found++
			faults = append(faults, valueFaults(table.Name()+", "+key, cellsByColumn(t, table, row), want[key])...)
		}
		if (want[key] == nil) != (found == 0) {
			faults = append(faults, fmt.Sprintf("%s has %d rows for %s", table.Name(), found, key))
		}
	}
	return faults
}

// cellsByColumn returns a row's cells under the names of their columns. Package report does not export which
// field belongs to which column, so the row is written as Parquet and read back by the file's own schema.
func cellsByColumn[Row any](t *testing.T, table report.Table[Row], row *Row) caseValues {
	t.Helper()
	var file bytes.Buffer
	writer := table.NewWriter(&file, report.Parquet)
	stopOn(t, writer.Write(row))
	stopOn(t, writer.Close())
	rows, err := parquet.Read[any](bytes.NewReader(file.Bytes()), int64(file.Len()))
	stopOn(t, err)

	// Passing through JSON gives the cells the same Go types as the expected values.
	text, err := json.Marshal(rows[0])
	stopOn(t, err)
	var cells caseValues
	stopOn(t, json.Unmarshal(text, &cells))
	return cells
}

// valueFaults checks the names in want, and ignores the others. A name that is absent is not taken for null.
// A list stands for any of its values.
func valueFaults(where string, got, want caseValues) (faults []string) {
	for _, name := range slices.Sorted(maps.Keys(want)) {
		value, ok := got[name]
		choices, _ := want[name].([]any)
		isValue := func(choice any) bool { return reflect.DeepEqual(value, choice) }
		if !ok {
			faults = append(faults, fmt.Sprintf("%s: there is no %s", where, name))
		} else if !isValue(want[name]) && !slices.ContainsFunc(choices, isValue) {
			faults = append(faults, fmt.Sprintf("%s: %s is %#v, want %#v", where, name, value, want[name]))
		}
	}
	return faults
}

func (e expectation) queryFaults(t *testing.T, dir string) (faults []string) {
	for query, want := range e.SQL {
		// Each row is printed as a JSON list, which keeps the order of its columns.
		command := exec.CommandContext(t.Context(), sharedtest.Program(t, "duckdb"), "-list", "-noheader", "-c",
			"select json_array(unpack(columns(*))) from ("+query+")")
		command.Dir = dir
		output, err := command.CombinedOutput()
		var got [][]any
		if err == nil {
			rows := strings.ReplaceAll(strings.TrimSpace(string(output)), "\n", ",")
			err = json.Unmarshal([]byte("["+rows+"]"), &got)
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			faults = append(faults, fmt.Sprintf("%s gives %s (%v), want %v", query, output, err, want))
		}
	}
	return faults
}

// contentFaults checks that each file or folder does, or does not, contain its texts.
func contentFaults(t *testing.T, dir string, texts map[string][]string, want bool) (faults []string) {
	for path, list := range texts {
		content := unpackedContent(t, os.DirFS(dir), path)
		for _, text := range list {
			if bytes.Contains(content, []byte(text)) != want {
				faults = append(faults, fmt.Sprintf("%s contains %q: %t, want %t", path, text, !want, want))
			}
		}
	}
	return faults
}

// unpackedContent joins the names and contents of the files at or below root, with zip and gzip undone.
func unpackedContent(t *testing.T, files fs.FS, root string) (all []byte) {
	stopOn(t, fs.WalkDir(files, root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, path)
		stopOn(t, err)
		if archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content))); err == nil {
			content = unpackedContent(t, archive, ".")
		} else if members, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
			content, err = io.ReadAll(members)
			stopOn(t, err)
		}
		all = slices.Concat(all, []byte(path+"\n"), content)
		return nil
	}))
	return all
}
