package tablefile

import (
	"bytes"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func TestColumnsWithinJSONText(t *testing.T) {
	type document struct {
		Meta string `parquet:"meta"`
	}
	var table bytes.Buffer
	err := parquet.Write(&table, []document{
		{fill(`{"url":"$A","date":"$1","size":{"words":3}}`)},
		{fill(`{"notes":"` + strings.Repeat("x", 100<<10) + `","url":"$B"}`)},
		{"no object"},
	})
	if err != nil {
		t.Fatal(err)
	}
	wantRows(t, bytes.NewReader(table.Bytes()), Options{}, fill("$A $1"), fill("$B"), "")
	named := Options{URLColumn: "meta.url", TimeColumn: NoColumn, WeightColumn: "meta.size.words"}
	wantRows(t, bytes.NewReader(table.Bytes()), named, fill("$A weighs 3"), fill("$B"), "")
	wantError(t, bytes.NewReader(table.Bytes()), Options{URLColumn: "meta.uri"}, `"meta.url"`)
	for _, text := range []string{`{"meta":"{\"url\":\"$A\"}"}`, "id,meta\n" + `1,"{""n"":1,""url"":""$A""}"`} {
		if _, err := Detect(pipe(fill(text)), Options{}); err != nil {
			t.Errorf("Detect(%q): %v", text, err)
		}
		wantRows(t, pipe(fill(text)), Options{URLColumn: "meta.url"}, fill("$A"))
	}
}
