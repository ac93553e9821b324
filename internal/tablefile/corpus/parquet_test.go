package corpus

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"

	"github.com/robotsaudit/robotsaudit/internal/tablefile"
	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
)

type document struct {
	URL    string           `parquet:"url"`
	Agents int32            `parquet:"disallowed_agents"`
	Text   string           `parquet:"text"`
	Seen   deprecated.Int96 `parquet:"seen"`
	Tokens *int32           `parquet:"tokens"`
}

func documents(t *testing.T, n int, options ...parquet.WriterOption) []byte {
	t.Helper()
	rows := make([]document, n)
	for i := range rows {
		rows[i] = document{fmt.Sprint("http://a.example/", i), 7, strings.Repeat("text ", 50),
			deprecated.Int96{uint32(i), 1, 2460739}, nil}
		if i > 0 {
			rows[i].Tokens = new(int32(10 * i))
		}
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, rows, options...); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func readRows[T any](t *testing.T, data []byte) []T {
	t.Helper()
	rows, err := parquet.Read[T](bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestParquet(t *testing.T) {
	table := documents(t, 5, parquet.MaxRowsPerRowGroup(1))
	kept, removed, weights := splitEverySecond(t, table, Options{Options: tablefile.Options{WeightColumn: "tokens"}})
	all := readRows[document](t, table)
	if got := readRows[document](t, kept); !reflect.DeepEqual(got, []document{all[0], all[2], all[4]}) {
		t.Errorf("kept %+v", got)
	}
	type removedDocument struct {
		URL    string           `parquet:"url"`
		Seen   deprecated.Int96 `parquet:"seen"`
		Agents []string         `parquet:"disallowed_agents,list"`
	}
	want := []removedDocument{{all[1].URL, all[1].Seen, []string{"GPTBot", "CCBot"}},
		{all[3].URL, all[3].Seen, []string{}}}
	if got := readRows[removedDocument](t, removed); !reflect.DeepEqual(got, want) {
		t.Errorf("removed %+v", got)
	}
	if !reflect.DeepEqual(weights, []float64{0, 10, 20, 30, 40}) {
		t.Errorf("weights %v", weights)
	}
}

func TestSchemasInTheMetadataGainTheColumn(t *testing.T) {
	const sparkKey, arrowKey = "org.apache.spark.sql.parquet.row.metadata", "ARROW:schema"
	seen := arrow.Field{Name: "seen", Type: &arrow.TimestampType{TimeZone: "Asia/Tokyo"}}
	var stream bytes.Buffer
	if err := ipc.NewWriter(&stream, ipc.WithSchema(arrow.NewSchema([]arrow.Field{seen}, nil))).Close(); err != nil {
		t.Fatal(err)
	}
	metadata := map[string]string{
		"licence": "CC0", sparkKey: `{"type":"struct","fields":[{"name":"url"}]}`,
		arrowKey: base64.StdEncoding.EncodeToString(stream.Bytes()),
	}
	var options []parquet.WriterOption
	for key, value := range metadata {
		options = append(options, parquet.KeyValueMetadata(key, value))
	}
	kept, removed, _ := splitEverySecond(t, documents(t, 0, options...), Options{})
	lookUp := func(data []byte, key string) string {
		file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			t.Fatal(err)
		}
		value, _ := file.Lookup(key)
		return value
	}
	for key, value := range metadata {
		if got := lookUp(kept, key); got != value {
			t.Errorf("kept %s: got %q, want %q", key, got, value)
		}
	}
	got := lookUp(removed, sparkKey)
	if lookUp(removed, "licence") != "CC0" ||
		!strings.Contains(got, `[{"name":"url"},{"name":"disallowed_agents"`) {
		t.Errorf("removed: Spark's schema is %s", got)
	}
	reader, err := ipc.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(lookUp(removed, arrowKey))))
	if err != nil {
		t.Fatal(err)
	}
	fields := reader.Schema().Fields()
	if len(fields) != 2 || !fields[0].Equal(seen) || fields[1].Name != agentsColumn {
		t.Errorf("removed: Arrow's schema is %v", reader.Schema())
	}
}

const nestedTable = `SELECT i, 'http://a.example/' || i AS url,
	CASE WHEN i % 5 > 0 THEN repeat(md5(i::VARCHAR), i % 40) END AS text,
	CASE WHEN i % 7 > 0 THEN [[i, NULL], NULL, [], range(i % 4)] END AS lists,
	CASE WHEN i % 11 > 0 THEN {'a': nullif(i % 3, 0), 'b': [{'c': i % 2 = 0, 'd': 'x' || i % 9}]} END AS struct,
	MAP {'k' || i: i / 7, 'null': NULL} AS map, (i / 8)::DECIMAL(9,3) AS small, (i * 1e20)::DECIMAL(38,5) AS large,
	make_timestamp(i * 1000003)::TIMESTAMP_NS AS nanos, to_timestamp(i) AS zoned, DATE '2025-01-01' + i::INTEGER AS day,
	md5(i::VARCHAR)::UUID AS id, (18446744073709551615 - i)::UBIGINT AS unsigned, (i / 3)::FLOAT AS real,
	INTERVAL (i) SECOND AS span,
	'\xFF\x00'::BLOB AS blob, json_object('i', i) AS json, NULL::INTEGER AS nothing FROM range(5000) AS r(i)`

func TestDuckDBGetsEveryRowBackUnchanged(t *testing.T) {
	for _, test := range []struct{ where, options string }{
		{"true", "ROW_GROUP_SIZE 2048, KV_METADATA {licence: 'CC0'}"},
		{"true", "PARQUET_VERSION v2, COMPRESSION zstd"},
		{"i < 1", "COMPRESSION lz4"},
		{"false", "COMPRESSION gzip"},
	} {
		folder := t.TempDir()
		query := func(sql string) string {
			command := exec.Command(sharedtest.Program(t, "duckdb"), "-csv", "-noheader", "-c", sql)
			command.Dir = folder
			out, err := command.CombinedOutput()
			if err != nil {
				t.Fatalf("%s: %v: %s", sql, err, out)
			}
			return string(out)
		}
		query(fmt.Sprintf("COPY (%s WHERE %s) TO 'in.parquet' (%s)", nestedTable, test.where, test.options))
		table, err := os.ReadFile(filepath.Join(folder, "in.parquet"))
		if err != nil {
			t.Fatal(err)
		}
		kept, removed, _ := splitEverySecond(t, table, Options{})
		for name, data := range map[string][]byte{"kept.parquet": kept, "removed.parquet": removed} {
			if err := os.WriteFile(filepath.Join(folder, name), data, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		show := func(rows, file string) string {
			return query(fmt.Sprintf(`SELECT column_name, column_type FROM (DESCRIBE %s); %[1]s;
				SELECT count(*) FROM (%[1]s) WHERE text IS NULL;
				SELECT key, value FROM parquet_kv_metadata('%s')`, rows, file))
		}
		if show("FROM 'kept.parquet'", "kept.parquet") != show("FROM 'in.parquet' WHERE i % 2 = 0", "in.parquet") {
			t.Errorf("%s: the kept rows differ", test.options)
		}
		const withAgents = "SELECT *, ['GPTBot', 'CCBot'][:(i // 2 + 2) % 3] AS disallowed_agents " +
			"FROM 'in.parquet' WHERE i % 2 = 1"
		if show("FROM 'removed.parquet'", "removed.parquet") != show(withAgents, "in.parquet") {
			t.Errorf("%s: the removed rows differ", test.options)
		}
	}
}
