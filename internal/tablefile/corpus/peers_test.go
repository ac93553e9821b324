package corpus

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/tablefile"
	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
)

func TestPolarsAndPyArrowReadBothHalves(t *testing.T) {
	python, folder := sharedtest.Program(t, sharedtest.DataFramePython), t.TempDir()
	script := func(step string) {
		command := exec.CommandContext(t.Context(), python, filepath.Join("testdata", "halves.py"), step, folder)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", step, err, output)
		}
	}
	script("write")
	paths, _ := filepath.Glob(filepath.Join(folder, "*"))
	if len(paths) != 8 {
		t.Fatalf("the tables are %q", paths)
	}
	for _, path := range paths {
		table, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		kept, removed, _ := splitEverySecond(t, table, Options{Name: path})
		if bytes.Contains(kept, []byte("/removed/")) || bytes.Contains(removed, []byte("/kept/")) {
			t.Errorf("%s: one half holds text of the other", path)
		}
		var none bytes.Buffer
		removeAll := func(*tablefile.Row) (bool, []string, error) { return true, nil, nil }
		err = errors.Join(Split(t.Context(), bytes.NewReader(table), &none, nil, Options{}, removeAll),
			os.WriteFile(path+".none", none.Bytes(), 0o666),
			os.WriteFile(path+".kept", kept, 0o666), os.WriteFile(path+".removed", removed, 0o666))
		if err != nil {
			t.Fatal(err)
		}
	}
	script("check")
}
