package report

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const columnsIntroduction = `# Columns

<!-- Generated from report/tables.go by: UPDATE_GOLDEN=1 go test ./report -->

Each table is a folder of parts, such as ~OUT/urls/part-00000.parquet~, and has at least one even when it is
empty. Parquet parts are compressed with zstd, and use the format's delta encodings.
With ~--format arrow~ the parts are uncompressed Arrow IPC files
with the same columns. That format has no checksums; ~manifest.json~ holds the SHA-256 of every part.

- Names follow Common Crawl's columnar index where it has one, so that tables join.
- Rows are sorted by reversed host, origin and time.
- Strings are valid UTF-8; other bytes are percent-escaped. ~bodies.body~ alone holds raw bytes.
- What is not known is null. A list is never null: it is empty.
- A later version may add columns, so select them by name.

| From | To | On |
|---|---|---|
| ~urls~ | ~robots~ | ~robots_id~ |
| ~urls~ | ~sites~ | ~origin~, ~agent~ |
| ~robots~ | ~groups~, ~rules~ | ~origin~, ~body_sha256~ |
| ~robots~, ~groups~, ~rules~ | ~bodies~, after ~SELECT DISTINCT~ | ~body_sha256~ |
`

// walk visits columns, and after a list of structs its members.
func walk(columns []column, prefix string, visit func(name string, c column)) {
	for _, c := range columns {
		visit(prefix+c.name, c)
		if c.kind == kindStructs {
			walk(c.members, c.name+"[].", visit)
		}
	}
}

func TestColumnReferenceIsCurrent(t *testing.T) {
	var page strings.Builder
	page.WriteString(strings.ReplaceAll(columnsIntroduction, "~", "`"))
	for _, table := range allTables {
		fmt.Fprintf(&page, "\n## %s\n\nOne row per %s.\n\n| Column | Type | Null | Meaning |\n|---|---|---|---|\n", table.name, table.per)
		walk(table.columns, "", func(name string, c column) {
			null := map[bool]string{true: "yes", false: "no"}[c.is(nullable)]
			fmt.Fprintf(&page, "| `%s` | `%s` | %s | %s |\n", name, c.kind, null, c.meaning)
		})
	}
	checkGolden(t, filepath.Join("..", "docs", "columns.md"), page.String())
}

// Users' queries depend on these lines: add to them, but change and remove none.
func TestSchemasAreUnchanged(t *testing.T) {
	var schemas strings.Builder
	for _, table := range allTables {
		walk(table.columns, "", func(name string, c column) {
			null := map[bool]string{true: "", false: " not null"}[c.is(nullable)]
			fmt.Fprintf(&schemas, "%s.%s %s%s\n", table.name, name, c.kind, null)
		})
	}
	checkGolden(t, filepath.Join("testdata", "schemas.golden"), schemas.String())
}

func checkGolden(t *testing.T, path, want string) {
	t.Helper()
	if os.Getenv("UPDATE_GOLDEN") == "1" {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if strings.ReplaceAll(string(content), "\r\n", "\n") != want {
		t.Errorf("%s differs from tables.go: run UPDATE_GOLDEN=1 go test ./report, and review the change", path)
	}
}
