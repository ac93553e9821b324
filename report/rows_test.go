package report

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

var formats = []Format{Parquet, Arrow}

// An anyTable is a Table whose rows are hidden, so that tests can range over all of them.
type anyTable struct {
	name, per string
	columns   []column
	// random writes rows, and returns the file and the rows that it should read as.
	random func(t testing.TB, f Format, rows, groupBytes int) (file []byte, want []any)
	read   func(file []byte) ([]any, error)
}

var allTables = []anyTable{
	erase(URLs), erase(Sites), erase(Robots), erase(Bodies), erase(Groups), erase(Rules), erase(Problems), erase(Signals),
	erase(Trend), erase(Changes),
}

func erase[Row any](table Table[Row]) anyTable {
	return anyTable{
		name: table.name, per: table.per, columns: table.columns(new(Row)),
		random: func(t testing.TB, f Format, count, groupBytes int) ([]byte, []any) {
			given, stored := randomRows[Row](count)
			return write(t, withGroups(table, groupBytes), f, given), boxed(stored)
		},
		read: func(file []byte) ([]any, error) {
			rows, err := readAll(table, bytes.NewReader(file), len(file))
			return boxed(rows), err
		},
	}
}

func boxed[Row any](rows []Row) (boxes []any) {
	for _, row := range rows {
		boxes = append(boxes, row)
	}
	return boxes
}

func withGroups[Row any](table Table[Row], groupBytes int) Table[Row] {
	table.groupBytes = groupBytes
	return table
}

func write[Row any](t testing.TB, table Table[Row], f Format, rows []Row) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := writeAll(table.NewWriter(&file, f), rows); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func writeAll[Row any](w *Writer[Row], rows []Row) error {
	for i := range rows {
		if err := w.Write(&rows[i]); err != nil {
			return err
		}
	}
	return w.Close()
}

func readAll[Row any](table Table[Row], r io.ReaderAt, size int, where ...Equal) (rows []Row, err error) {
	for row, err := range table.Read(r, int64(size), where...) {
		if err != nil {
			return rows, err
		}
		rows = append(rows, *row)
	}
	return rows, nil
}

func checkRows[Row any](t *testing.T, got []Row, err error, want []Row) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
	for i := range want {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("row %d:\n got %+v\nwant %+v", i, got[i], want[i])
		}
	}
}

// randomRows fills every field by reflection, so a field with no column fails a round trip.
func randomRows[Row any](count int) (given, stored []Row) {
	random := rand.New(rand.NewPCG(1, 2))
	given, stored = make([]Row, count), make([]Row, count)
	for i := range count {
		fillParts(random, reflect.ValueOf(&given[i]).Elem(), reflect.ValueOf(&stored[i]).Elem())
	}
	return given, stored
}

func fill(random *rand.Rand, given, stored reflect.Value) {
	if _, isBody := given.Interface().([]byte); isBody {
		stored.SetBytes([]byte{}) // a body is never null
	}
	if random.IntN(5) == 0 {
		return // null, zero or empty
	}
	switch given.Interface().(type) {
	case string:
		texts := []string{"a", "\xff", "%FF", "naïve\x00", "cut \xe2\x82", fmt.Sprint(random.Uint32())}
		given.SetString(texts[random.IntN(len(texts))])
		stored.SetString(plaintext.ValidUTF8(given.String()))
		return
	case time.Time:
		at := time.UnixMicro(random.Int64N(3e15) - 1e15)
		given.Set(reflect.ValueOf(at.Add(999).In(time.FixedZone("", 3600))))
		stored.Set(reflect.ValueOf(at.UTC()))
		return
	case []byte:
		given.SetBytes(fmt.Append([]byte{0xff, 0}, random.Uint32()))
	case int:
		given.SetInt(random.Int64N(1000))
	case int64:
		given.SetInt(random.Int64() - 1<<62)
	case bool:
		given.SetBool(true)
	case Optional[int64]:
		given.Set(reflect.ValueOf(Some(random.Int64N(3) << 40)))
	case Optional[float64]:
		given.Set(reflect.ValueOf(Some(float64(random.IntN(9)) / 7)))
	case Optional[bool]:
		given.Set(reflect.ValueOf(Some(random.IntN(2) == 0)))
	default:
		fillParts(random, given, stored)
		return
	}
	stored.Set(given)
}

func fillParts(random *rand.Rand, given, stored reflect.Value) {
	if given.Kind() == reflect.Struct {
		for i := range given.NumField() {
			if given.Field(i).CanSet() {
				fill(random, given.Field(i), stored.Field(i))
			}
		}
		return
	}
	count := 1 + random.IntN(3)
	given.Set(reflect.MakeSlice(given.Type(), count, count))
	stored.Set(reflect.MakeSlice(given.Type(), count, count))
	for i := range count {
		fill(random, given.Index(i), stored.Index(i))
	}
}

// crawlRows imitates an audit's urls: sorted by origin, about ten captures to
// each, which lie scattered over a hundred files.
func crawlRows(count int) []URL {
	random := rand.New(rand.NewPCG(3, 4))
	words := []string{"news", "private", "shop", "search", "article", "2024", "category", "tag", "products", "blog"}
	files := make([]string, 100)
	for i := range files {
		files[i] = fmt.Sprintf("crawl/warc/CC-MAIN-20250301000000-20250301030000-%05d.warc.gz", i)
	}
	rows := make([]URL, count)
	var site URL
	for i := range rows {
		if i == 0 || random.IntN(10) == 0 {
			host := fmt.Sprintf("www.site%07d.example", i)
			site = URL{
				Origin: "https://" + host, Host: host, FetchStatus: 200, RecordType: "response", Agent: "CCBot",
				Verdict: "allowed", Reason: "no_rule", NearestVerdict: "allowed", RobotsID: fmt.Sprintf("%016x", random.Uint64()),
				FetchTime: time.Unix(1740787200+random.Int64N(86400), 0).UTC(), RobotsAgeSeconds: Some[int64](0),
			}
		}
		gap := random.Int64N(600)
		site.FetchTime = site.FetchTime.Add(time.Duration(gap) * time.Second)
		site.RobotsAgeSeconds.Value += gap
		row, section := site, words[random.IntN(len(words))]
		row.URL = fmt.Sprintf("%s/%s/%s-%d.html", site.Origin, section, words[random.IntN(len(words))], random.IntN(1e6))
		row.Place = Place{files[random.IntN(len(files))], Some(random.Int64N(1 << 30)), Some(random.Int64N(60000))}
		if section == "private" {
			row.Verdict, row.Reason, row.NearestVerdict = "disallowed", "rule", "disallowed"
			row.Rule, row.RuleLine, row.DisallowedAgents = "Disallow: /private", 2, []string{"CCBot"}
		}
		rows[i] = row
	}
	return rows
}
