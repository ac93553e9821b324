package tablefile

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestWeights(t *testing.T) {
	const ambiguous = "line 2: the number \"1.200\" could be 1.2 or 1200"
	for _, c := range []struct{ rows, mark, want string }{
		{"$A;1.200\n$B;1.234.567\n", "", "[1200 1.234567e+06]"},
		{"$A;1.200\n$B;0.5\n", "", "[1.2 0.5]"},
		{"$A;1,200\n$B;2,5\n", "", "[1.2 2.5]"},
		{"$A;1,200\n$B;1,000,000\n", "", "[1200 1e+06]"},
		{"$A;1.200\n$B;350\n", "", ambiguous},
		{"$A\t1.200\n$B\t350\n", "", ambiguous},
		{"$A;1.200\n$B;0,5\n$B;0.5\n", "", ambiguous},
		{"$A;1.200\n$B;350\n", "comma", "[1200 350]"},
		{"$A;1.200\n$B;350\n", "point", "[1.2 350]"},
		{"$A,1.200\n$B,\"1,200\"\n", "", "[1.2 1200]"},
		{"$A;n/a\n$B;#N/A\n$B;-\n$B;1 200\n", "", "[0 0 0 1200]"},
		{"Grand Total:;3\n$A;1\nSubtotal;1\n$B;2\nSumme;=SUM(B2:B3)\n", "", "[0 1 0 2 0]"},
		{"$A;1\n$B;2\n;3\n", "", "[1 2 0]"},
		{"$A;1\n;1\nbook;7\n$B;9\n", "", "[1 1 7 9]"},
	} {
		separator := c.rows[strings.IndexAny(c.rows, ";,\t"):][:1]
		table := fill("url" + separator + "tokens\n" + c.rows)
		for _, in := range []io.Reader{strings.NewReader(table), pipe(table)} {
			r, err := NewReader(in, Options{WeightColumn: "tokens", DecimalMark: c.mark})
			var weights []float64
			for err == nil {
				var row *Row
				if row, err = r.Next(); err == nil {
					weights = append(weights, row.Weight)
				}
			}
			got := fmt.Sprint(weights)
			if !errors.Is(err, io.EOF) {
				got = err.Error()
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("%q: got %s, want %s", c.rows, got, c.want)
			}
		}
	}
}

func TestTheLastWeightOfASiteGivesTheMarkOfTheFirst(t *testing.T) {
	text := numbered("domain;tokens\n", "a%d.example;1.200\n", 20000) + "b.example;0,5\n"
	table, err := OpenSiteTable(strings.NewReader(text), "", "")
	if err != nil {
		t.Fatal(err)
	}
	tokens := table.Pick("tokens")
	if err := errors.Join(table.Start(0, 0), table.Next()); err != nil {
		t.Fatal(err)
	}
	if got, err := table.Number(tokens); got != 1200 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}
