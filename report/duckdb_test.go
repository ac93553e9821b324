package report

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
)

// duckDB runs SQL in a folder that holds file as t.parquet, and returns the output and the folder.
func duckDB(t *testing.T, file []byte, sql string) (output, folder string) {
	t.Helper()
	command := exec.Command(sharedtest.Program(t, "duckdb"), "-bail", "-list", "-noheader", "-c", sql)
	command.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(command.Dir, "t.parquet"), file, 0o644); err != nil {
		t.Fatal(err)
	}
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", sql, err, out)
	}
	return strings.TrimSpace(string(out)), command.Dir
}

func duckDBType(c column) string {
	if c.kind != kindStructs {
		return map[kind]string{
			kindString: "VARCHAR", kindBinary: "BLOB", kindInt32: "INTEGER", kindInt64: "BIGINT", kindDouble: "DOUBLE",
			kindTimestamp: "TIMESTAMP WITH TIME ZONE", kindBool: "BOOLEAN", kindStrings: "VARCHAR[]",
		}[c.kind]
	}
	var members []string
	for _, member := range c.members {
		members = append(members, member.name+" "+duckDBType(member))
	}
	return "STRUCT(" + strings.Join(members, ", ") + ")[]"
}

// Rows that come back whole from DuckDB's copy were read rightly by both sides.
func TestDuckDBCopiesEveryTable(t *testing.T) {
	for i, table := range allTables {
		t.Run(table.name, func(t *testing.T) {
			for _, count := range []int{0, 1, 2500} {
				file, want := table.random(t, Parquet, count, 100<<10)
				types, folder := duckDB(t, file,
					fmt.Sprintf(`SELECT column_name, column_type FROM (DESCRIBE FROM 't.parquet');
					COPY (SELECT 1 AS added, * FROM 't.parquet') TO 'copy.parquet' (PARQUET_VERSION v%d)`, 1+i%2))
				var wantTypes []string
				for _, c := range table.columns {
					wantTypes = append(wantTypes, c.name+"|"+duckDBType(c))
				}
				if want := strings.Join(wantTypes, "\n"); types != want {
					t.Errorf("DuckDB sees\n%s\nwant\n%s", types, want)
				}
				copied, err := os.ReadFile(filepath.Join(folder, "copy.parquet"))
				if err != nil {
					t.Fatal(err)
				}
				got, err := table.read(copied)
				checkRows(t, got, err, want)
			}
		})
	}
}

func TestDuckDBSeesFieldsUnderTheirNames(t *testing.T) {
	full := crawlRows(1)[0]
	full.URL, full.FetchTime, full.RobotsID = "https://a.example/\xff", time.Unix(86400, 5000), "id"
	full.Origin, full.Host = "origin", "host"
	full.Verdict, full.Reason, full.NearestVerdict = "unknown", "stale", "allowed"
	full.Rule, full.RuleLine, full.RobotsAgeSeconds = "Allow: /", 3, Some[int64](0)
	full.DisallowedAgents = []string{"a", "b"}
	full.CleanURL, full.AITraining, full.Place = "clean", "granted", Place{"file", Some[int64](7), Some[int64](8)}
	full.Request = Request{"Bot/1", "Bot", "crawler", Some[int64](1000), Some[int64](9)}
	full.Method, full.Referrer, full.ClientIP, full.FetchRedirect = "GET", "referrer", "ip", "redirect"
	full.RobotsOrigin, full.CrawlerDialect, full.CrawlerVerdict = "sibling", "wget", "disallowed"
	full.Finding, full.InputKind, full.IsHop = "breach", "har", true
	full.CrawlerKind, full.AddressCheck, full.RefusedElsewhere = "tool", "in_range", true
	got, _ := duckDB(t, write(t, URLs, Parquet, []URL{full, {}}),
		`SELECT * REPLACE (epoch_us(fetch_time) AS fetch_time) FROM 't.parquet'`)
	want := "https://a.example/%FF|origin|host|86400000005|200|response|CCBot|unknown|stale|allowed|" +
		"Allow: /|3|id|0|[a, b]|clean|granted|file|7|8|" +
		"Bot/1|Bot|crawler|1000|9|GET|referrer|ip|redirect|sibling|wget|disallowed|breach|har|true|false|tool|in_range|true|false\n" +
		"|NULL|NULL|NULL|NULL||||||NULL|NULL|NULL|NULL|[]|NULL|NULL|NULL|NULL|NULL" + strings.Repeat("|NULL", 14) +
		"|false|false|NULL|NULL|false|false"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// DuckDB skips row groups by their statistics, so wrong ones lose rows.
func TestDuckDBFilters(t *testing.T) {
	rows := crawlRows(3000)
	rows[5].URL, rows[6].URL, rows[900].URL = "", "zé", "z"+strings.Repeat("é", longText)
	rows[7].RobotsAgeSeconds, rows[8].FetchStatus = Some[int64](-5), 0
	var queries, want []string
	expect := func(condition string, holds func(URL) bool) {
		queries = append(queries, "SELECT count(*) FROM 't.parquet' WHERE "+condition)
		want = append(want, fmt.Sprint(len(selected(rows, holds))))
	}
	for _, i := range []int{0, 5, 6, 900, 1234, 2000, 2999} {
		row := rows[i]
		expect("url = '"+row.URL+"'", func(r URL) bool { return r.URL == row.URL })
		expect("origin = '"+row.Origin+"'", func(r URL) bool { return r.Origin == row.Origin })
		expect(fmt.Sprint("warc_record_offset = ", row.Offset.Value),
			func(r URL) bool { return r.Offset == row.Offset })
		expect("fetch_time >= '"+row.FetchTime.Format(time.RFC3339)+"'",
			func(r URL) bool { return !r.FetchTime.Before(row.FetchTime) })
	}
	for _, verdict := range []string{"allowed", "disallowed", "unknown"} {
		expect("verdict = '"+verdict+"'", func(r URL) bool { return r.Verdict == verdict })
	}
	expect("rule IS NULL", func(r URL) bool { return r.Rule == "" })
	expect("rule IS NOT NULL", func(r URL) bool { return r.Rule != "" })
	expect("fetch_status = 200", func(r URL) bool { return r.FetchStatus == 200 })
	expect("robots_age_seconds < 0", func(r URL) bool { return r.RobotsAgeSeconds.Value < 0 })
	for _, groupBytes := range []int{16 << 10, URLs.groupBytes} {
		got, _ := duckDB(t, write(t, withGroups(URLs, groupBytes), Parquet, rows), strings.Join(queries, ";"))
		if counts := strings.Fields(got); !slices.Equal(counts, want) {
			t.Errorf("got %v, want %v", counts, want)
		}
	}
}

func TestOtherTimeUnitIsRefused(t *testing.T) {
	_, folder := duckDB(t, nil, `COPY (SELECT '2025-01-01'::TIMESTAMP_MS AS fetch_time) TO 't.parquet'`)
	file, err := os.ReadFile(filepath.Join(folder, "t.parquet"))
	if err != nil {
		t.Fatal(err)
	}
	_, err = readAll(URLs, bytes.NewReader(file), len(file))
	if err == nil || !strings.Contains(err.Error(), "column fetch_time has type") {
		t.Errorf("got %v", err)
	}
}
