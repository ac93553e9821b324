package tablefile

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/logfield"
)

// fuzzLine checks that a line which follows start gives one entry or one fault, and does not affect the good line
// after it. Only blank lines and directives may give nothing.
func fuzzLine(f *testing.F, start, good string, seeds ...string) {
	for _, seed := range append(seeds, good) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		trimmed := trim([]byte(line))
		if strings.Contains(line, "\n") || len(trimmed) == 0 || trimmed[0] == '#' {
			t.Skip()
		}
		r, err := NewReader(strings.NewReader(start+good+"\n"+line+"\n"+good),
			Options{Defaults: logfield.Defaults{Origin: "https://a.example"}})
		var entries []Row
		for err == nil {
			var e *Row
			e, err = r.Next()
			if errors.As(err, new(*problem.Fault)) {
				e, err = new(Row), nil
			}
			if err == nil {
				entries = append(entries, *e)
			}
		}
		if !errors.Is(err, io.EOF) || len(entries) != 3 || entries[0].URL == "" || !reflect.DeepEqual(entries[0], entries[2]) {
			t.Errorf("got %+v, %v", entries, err)
		}
	})
}

func FuzzAccess(f *testing.F) {
	const when = " - - [01/May/2024:14:00:01 +0200] "
	fuzzLine(f, "", "192.0.2.7"+when+`"GET / HTTP/1.1" 200 1 "-" "Bot"`,
		"[::1]:80 ::1"+when+`"GET /\x22 HTTP/1.1" 200 1 "\\" "\""`, "a, b"+when+`"-" 408 -`, `[] "`)
}

func FuzzW3C(f *testing.F) {
	fuzzLine(f, "#Fields: date time x-host-header cs-uri-stem cs(User-Agent)\n", "2024-05-01 12:00:01 - / Bot+(+x)",
		"2024-05-01\t12:00\t:\t/%25\tBot%2520", `a "b ""c""" "d`)
}

func FuzzHeritrix(f *testing.F) {
	fuzzLine(f, "", "2024-05-01T12:00:09.100Z 200 12 https://a.example/ - - text/html #002 20240501120002090+7 - - -",
		"20040501120009100 -9998 - dns:a L - unknown #1")
}
