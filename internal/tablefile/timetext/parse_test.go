package timetext

import (
	"errors"
	"math/rand/v2"
	"testing"
	"time"
)

func TestSpellings(t *testing.T) {
	for _, group := range []struct {
		want      string
		precision time.Duration
		texts     []string
	}{
		{"2025-03-24T15:04:05Z", time.Second, []string{
			"2025-03-24T15:04:05Z", "2025-03-24 15:04:05", " 2025-03-24t15:04:05z ", "2025-03-24 15:04:05.000",
			"2025-03-24 15:04:05+00", "2025-03-24T17:04:05+02:00", "2025-03-24 09:34:05 -0530",
			"2025-03-24 16:04:05 +0100 CET", "2025-03-24 15:04:05 UTC", "2025-03-24T16:04:05+01:00[Europe/Paris]",
			"2025/03/24 15:04:05", "2025.3.24 3:04:05 PM", "20250324T150405Z", "20250324150405",
			"24/03/2025 15:04:05", "3/24/2025 3:04:05\u202fpm", "24.03.2025, 15:04:05", "24-03-25 15:04:05",
			"24 Mar 2025 15:04:05", "Mon, 24 Mar 2025 15:04:05 GMT", "Monday, 24-Mar-25 15:04:05 GMT",
			"Mon Mar 24 15:04:05 2025", "Mon Mar 24 11:04:05 EDT 2025", "March 24th, 2025 at 3:04:05 PM",
			"24/Mar/2025:15:04:05 +0000", "Mon Mar 24 2025 16:04:05 GMT+0100 (Central European Time)", "1742828645",
			"1742828645.0", "1.742828645e9", "1742828645000", "1742828645000000", "1742828645000000000",
			"45740.62783564815", "45740,62783564815",
		}},
		{"2025-03-24T15:04:05.25Z", 10 * time.Millisecond,
			[]string{"2025-03-24T15:04:05.25Z", "2025-03-24 15:04:05,25"}},
		{"2025-03-24T15:04:05.25Z", time.Millisecond, []string{"1742828645.25", "1742828645250", "20250324150405250"}},
		{"2025-03-24T00:04:00Z", time.Minute, []string{"2025-03-24 00:04", "3/24/25 12:04 AM", "202503240004"}},
		{"2025-03-24T00:00:00Z", Day, []string{"2025-03-24", "20250324", "24 March 2025", "Mar. 24, 2025",
			"2025-Mar-24", "45740"}},
		{"2025-03-03T00:00:00Z", Day, []string{"03/03/2025"}},
		{"2016-12-31T23:59:59Z", time.Second, []string{"2016-12-31T23:59:60Z"}},
		{"0001-01-01T00:00:00Z", 0, []string{"", "  ", "NULL", `\N`, "NaT"}},
	} {
		for _, text := range group.texts {
			got, err := Parse(text, 0)
			if at := got.Instant().Format(time.RFC3339Nano); err != nil || at != group.want ||
				got.Precision != group.precision {
				t.Errorf("%q: got %s to the %v, %v; want %s to the %v", text, at, got.Precision, err, group.want,
					group.precision)
			}
		}
	}
}

func TestWhatIsNoTime(t *testing.T) {
	for _, text := range []string{
		"yesterday", "0", "-1", "2025", "200", "0.35", "2025-03", "2025-02-29", "2025-13-01", "2025-03-24T24:00:00Z",
		"2025-03-24T10:6x:00Z", "0001-01-01T00:00:00Z", "9999-12-31", "31/31/2025", "2025-03-24 15:04:05 CST",
		"2025-03-24 13:00 PM", "2025-03-24 and more", "2.02503E+13", "1.74283E+09", "20251324150405", "15:04:05",
		"2025-03-24T15:04:05+25:00", "1e400",
	} {
		if got, err := Parse(text, 0); !errors.Is(err, ErrInvalid) {
			t.Errorf("%q: got %v, %v; want ErrInvalid", text, got.Instant(), err)
		}
	}
}

func TestOrder(t *testing.T) {
	if _, err := Parse("03/04/2025", 0); !errors.Is(err, ErrAmbiguous) {
		t.Errorf("with no order: got %v, want ErrAmbiguous", err)
	}
	for order, month := range map[Order]time.Month{DayFirst: time.April, MonthFirst: time.March} {
		if got, err := Parse("03/04/2025", order); err != nil || got.Instant().Month() != month {
			t.Errorf("order %d: got %v, %v; want %v", order, got.Instant(), err, month)
		}
	}
	if _, err := Parse("24/03/2025", MonthFirst); !errors.Is(err, ErrInvalid) {
		t.Errorf("against the order: got %v, want ErrInvalid", err)
	}
}

func TestReadsWhatTheStandardLibraryWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		want := time.Unix(1e6+random.Int64N(3e9), 0).In(time.FixedZone("", (random.IntN(49)-24)*1800))
		for _, layout := range []string{time.RFC3339, time.RFC1123Z, time.RubyDate,
			"January 2, 2006 3:04:05 PM -07:00"} {
			if got, err := Parse(want.Format(layout), 0); err != nil || !got.Instant().Equal(want) {
				t.Fatalf("%s: got %v, %v", want.Format(layout), got.Instant(), err)
			}
		}
	}
}

// FuzzParse checks against the standard library, where that reads the text too.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"2025-03-24T15:04:05.25+01:00", "Mon Mar 24 11:04:05 EDT 2025", "3/4/25 1:00 pm",
		"45740.5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Parse(text, 0)
		if want, theirs := time.Parse(time.RFC3339Nano, text); err == nil && theirs == nil &&
			!got.Instant().Equal(want) {
			t.Errorf("got %v, want %v", got.Instant(), want)
		}
	})
}

func TestParseDate(t *testing.T) {
	for text, want := range map[string]string{
		"2024-02-29T01:02:03Z":             "2024-02-29T01:02:03Z 1s",
		"2024-02-29T01:02:03.250Z":         "2024-02-29T01:02:03.25Z 1ms",
		"2024-02-29T01:02:03.1234567891Z":  "2024-02-29T01:02:03.123456789Z 1ns",
		"2024-02-29T01:02":                 "2024-02-29T01:02:00Z 1m0s",
		"2024-02-29 01:02:03+01:30":        "2024-02-28T23:32:03Z 1s",
		"2024-02-29t01:02:03-0100":         "2024-02-29T02:02:03Z 1s",
		"2024-02-29T01:02:03+01":           "2024-02-29T00:02:03Z 1s",
		"2016-12-31T23:59:60Z":             "2016-12-31T23:59:59Z 1s",
		"2024-02-29":                       "2024-02-29T00:00:00Z 24h0m0s",
		"20240229010203":                   "2024-02-29T01:02:03Z 1s",
		"202402290102":                     "2024-02-29T01:02:00Z 1m0s",
		"20240229010203250":                "2024-02-29T01:02:03.25Z 1ms",
		"5088968-11-06T12:31:23Z":          "",
		"0001-01-01T00:00:00Z":             "",
		"9999-01-01T00:00:00Z":             "",
		"2023-02-29T01:02:03Z":             "",
		"2024-02-29T24:00:00Z":             "",
		"2024-02-29T01:02:03Z and so on":   "",
		"2024-02":                          "",
		"Thu, 29 Feb 2024 01:02:03 +00:00": "2024-02-29T01:02:03Z 1s",
		"2024-02-29T01:02:03.000Z":         "2024-02-29T01:02:03Z 1ms",
		"1996110414":                       "1996-11-04T14:00:00Z 1h0m0s",
		"29/02/2024":                       "",
		"1742828645":                       "",
		"":                                 "",
	} {
		var got string
		if at, err := ParseDate(text); err == nil {
			got = at.Instant().Format(time.RFC3339Nano) + " " + at.Precision.String()
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestAParserReadsAsIfItHadNoMemory(t *testing.T) {
	texts := []string{"2025-03-24T15:04:05Z", "24/03/2025", "03/04/2025", "3/24/25 3:04 PM", "20250324", "2025-03-24",
		"202503241504", "20250324150405", "20250324_1504", "24MAR2025", "2025-03-24 15:04:05.5", "no time", "10 11 12"}
	for _, first := range texts {
		for _, second := range texts {
			var p Parser
			_, _ = p.Parse(first, 0)
			got, err := p.Parse(second, 0)
			if want, wantErr := Parse(second, 0); got != want || !errors.Is(err, wantErr) {
				t.Errorf("%q after %q: got %v, %v; want %v, %v", second, first, got, err, want, wantErr)
			}
		}
	}
}

func BenchmarkParse(b *testing.B) {
	for _, text := range []string{"2025-03-24T15:04:05Z", "2025-03-24 15:04:05", "20250324150405", "3/24/25 3:04 PM"} {
		b.Run(text, func(b *testing.B) {
			var p Parser
			for b.Loop() {
				if _, err := p.Parse(text, 0); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
