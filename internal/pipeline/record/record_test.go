package record

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/report"
)

var noon = time.Date(2025, time.March, 14, 12, 0, 0, 0, time.UTC)

// fill gives a random half of the exported fields a value, so that a field that its record leaves out is noticed.
func fill(random *rand.Rand, v reflect.Value) {
	switch p := v.Addr().Interface().(type) {
	case *time.Time:
		*p = noon.Add(time.Duration(random.Int64N(1e12)) * time.Microsecond)
		return
	case *ingest.RecordType:
		*p = recordTypes[random.IntN(len(recordTypes))]
		return
	case *Hash:
		*p = HashOf(fmt.Sprint(random.Int()))
		return
	case *analyze.CrawlerKind:
		*p = crawlerKinds[random.IntN(len(crawlerKinds))]
		return
	case *analyze.AddressCheck:
		*p = addressChecks[random.IntN(len(addressChecks))]
		return
	case *Request:
		for _, field := range v.Fields() {
			if random.IntN(2) == 0 {
				fill(random, field)
			}
		}
		if p.SenderNumber != 0 {
			p.Sender = Sender{}
		}
		return
	case *report.Optional[int64]:
		*p = report.Some(random.Int64())
		return
	}
	switch {
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && (field.Anonymous || field.Name == "Type" || random.IntN(2) == 0) {
				fill(random, value)
			}
		}
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fill(random, v.Index(1))
	case v.Kind() == reflect.String:
		v.SetString(strings.Repeat("x\xff", 1+random.IntN(3)*50))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(random.Int64N(1 << (1 + random.IntN(30))))
	case v.CanUint():
		v.SetUint(random.Uint64N(4))
	}
}

// checkRoundTrip passes random values through a function that encodes and decodes them.
// The function may first set the fields that its record does not hold.
func checkRoundTrip[T any](t *testing.T, through func(*T) T) {
	t.Run(reflect.TypeFor[T]().Name(), func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 1))
		for range 200 {
			var want T
			fill(random, reflect.ValueOf(&want).Elem())
			if got := through(&want); !reflect.DeepEqual(got, want) {
				t.Fatalf("\n got %+v\nwant %+v", got, want)
			}
		}
	})
}

func TestEveryFieldComesBack(t *testing.T) {
	var last Capture // Decoding reuses it, and must leave nothing of it.
	checkRoundTrip(t, func(c *Capture) Capture {
		last.Decode(c.Append(nil, Key{}), Key{})
		return last
	})
	checkRoundTrip(t, func(e *Exchange) (got Exchange) {
		e.Body = append([]byte{}, e.Body...)
		got.DecodeWhole(e.Append(nil))
		return got
	})
	checkRoundTrip(t, func(f *Fetch) Fetch {
		f.ID, f.Redirected, f.Body = "", len(f.Hops) > 1, append([]byte{}, f.Body...)
		return DecodeFetch(f.Append(nil))
	})
	checkRoundTrip(t, func(s *Sender) Sender { return DecodeSender(s.Append(nil)) })
	checkRoundTrip(t, func(h *Hop) Hop { return DecodeHop(h.Append(nil)) })
	checkRoundTrip(t, func(p *Page) Page { return DecodePage(p.Append(nil)) })
	checkRoundTrip(t, func(p *Problem) Problem { return DecodeProblem(p.Append(nil)) })
}

func TestACaptureLeavesOutWhatItsKeyTells(t *testing.T) {
	key := Key{Origin: "https://a.example", Order: OrderOf(noon)}
	for url, isShort := range map[string]bool{
		"https://a.example/page": true, "https://a.example/page#top": false, "https://A.example:443/page": false,
	} {
		want := Capture{Type: ingest.Listed, URL: url, Path: "/page", Time: noon}
		value := want.Append(nil, key)
		var got Capture
		got.Decode(value, key)
		if !reflect.DeepEqual(got, want) || bytes.Contains(value, []byte(".example")) == isShort {
			t.Errorf("%s is %q, and comes back as %+v", url, value, got)
		}
	}
}

func TestOrders(t *testing.T) {
	orders := []uint64{
		(&Fetch{}).Order(), (&Fetch{Imported: true}).Order(), OrderOf(time.Unix(-1, 0)), OrderOf(time.Unix(0, 0)),
		(&Hop{Time: noon}).Order(), OrderOf(noon), OrderOf(noon.Add(time.Microsecond)),
	}
	if !slices.IsSorted(orders) || len(slices.Compact(slices.Clone(orders))) != len(orders) {
		t.Errorf("these do not rise: %v", orders)
	}
	if RowOrder("/%7Ea") != PageOrder("/~a")+1 {
		t.Error("a row does not follow the page that spells its path another way")
	}
}

func TestWhatAnAnswerMakesOfAFetch(t *testing.T) {
	const rules = "Disallow: /\n"
	atLimit := strings.Repeat("#", BodyLimit-len(rules)-2) + "\n" + rules + "D"
	for name, c := range map[string]struct {
		read      ingest.Capture
		body      string
		wantFault analyze.Fault
		wantBody  string
	}{
		"a file":           {ingest.Capture{Status: 200}, rules, "", rules},
		"an error page":    {ingest.Capture{Status: 404}, rules, "", ""},
		"part of a file":   {ingest.Capture{Status: 206}, rules, analyze.FaultBadStatus, ""},
		"a cut file":       {ingest.Capture{Status: 200, BodyFault: ingest.BodyCut}, rules, analyze.FaultCut, ""},
		"cut at the limit": {ingest.Capture{Status: 200, BodyFault: ingest.BodyCut}, atLimit, "", atLimit[:BodyLimit-1]},
		"an altered 404":   {ingest.Capture{Status: 404, BodyFault: ingest.RecordAltered}, "", analyze.FaultAltered, ""},
	} {
		e := ExchangeOf(Capture{Status: c.read.Status, Time: noon}, &c.read, []byte(c.body))
		f := e.AsFetch(func(int) string { return "a.warc" })
		if f.Fault != c.wantFault || string(f.Body) != c.wantBody || f.HasBody != (c.wantBody != "") {
			t.Errorf("%s: got the fault %q and %d bytes", name, f.Fault, len(f.Body))
		}
	}
}

func TestABodyIsSharedOnceItsCopiesAddUp(t *testing.T) {
	var object bytes.Buffer
	sharer := NewBodySharer[int](spill.NewWriter(&object, "bodies"))
	read := func(_ string, offset int64, p []byte) error {
		_, err := bytes.NewReader(object.Bytes()).ReadAt(p, offset)
		return err
	}
	const fetches = 100
	for size, wantCopies := range map[int]int{leastSharedBytes - 1: fetches, maxCopiedBytes / 4: 4} {
		body, copies := bytes.Repeat([]byte("#"), size), 0
		for range fetches {
			f := Fetch{Body: body}
			err := sharer.Share(size, &f)
			if f = DecodeFetch(f.Append(nil)); f.Shared == nil {
				copies++
			} else if err == nil {
				f.Body, err = f.Shared.Read(read)
			}
			if err != nil || !bytes.Equal(f.Body, body) {
				t.Fatalf("got %d bytes of %d (%v)", len(f.Body), size, err)
			}
		}
		if copies != wantCopies {
			t.Errorf("a body of %d bytes was copied %d times, want %d", size, copies, wantCopies)
		}
	}
}

func TestWithoutBody(t *testing.T) {
	for _, size := range []int{0, 1, 200, 20000} {
		e := Exchange{Capture: Capture{Type: ingest.Response, URL: "https://a.example/robots.txt"}, HasBody: true}
		e.Body = make([]byte, size)
		got := WithoutBody(e.Append(nil))
		e.Body, e.BodyApart = nil, size > 0
		if want := e.Append(nil); string(got) != string(want) {
			t.Errorf("with %d bytes: got %q, want %q", size, got, want)
		}
	}
}
