package addresses

import (
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
)

func prefixes(text string) (list []netip.Prefix) {
	for word := range strings.FieldsSeq(text) {
		list = append(list, netip.MustParsePrefix(word))
	}
	return list
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	want := prefixes("192.0.2.0/25 198.51.100.7/32 2001:db8::/48")
	const plain = "192.0.2.0/25\n198.51.100.7\n2001:db8::/48\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00"
	for _, text := range []string{
		plain, utf16, "\ufeff" + plain, strings.ReplaceAll(plain, "\n", "\r\n"), strings.ReplaceAll(plain, "\n", "\r"),
		"# Our list\n\n 192.0.2.9/25 # rounded down\n\"198.51.100.7\",\t2001:DB8::/48;\n,,\n",
		` {"creationTime": "x", "prefixes": [{"ipv4Prefix": "192.0.2.0/25"}, {"ipv4Prefix": "198.51.100.7"},
			{"ipv6Prefix": "2001:db8::/48"}]}`,
	} {
		if got, err := ReadList(strings.NewReader(text)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}

func TestAListThatIsNotUnderstoodIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "holds no address",
		`{"ranges": ["192.0.2.0/24"]}`:          "holds no address",
		`{"prefixes": [{"ipv4Prefix": "192.0`:   "not JSON",
		`{"prefixes": [{"cidr": "1.0.0.0/8"}]}`: `entry 1 of "prefixes" has neither`,
		"192.0.2.0/24\n\n192.0.2.0/33":          `line 3: "192.0.2.0/33"`,
		"192.0.2.1 - 192.0.2.9":                 `line 1: "-"`,
		"<!doctype html>192.0.2.0/24":           "web page",
	} {
		if _, err := ReadList(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestASetAgreesWithItsPrefixes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	// Few bits vary, so that prefixes often nest and addresses often lie at their ends.
	address := func() netip.Addr {
		var b [16]byte
		for i := range b {
			b[i] = []byte{0, 0, 0, 1, 255}[random.IntN(5)]
		}
		if random.IntN(2) == 0 {
			return netip.AddrFrom4([4]byte(b[:4]))
		}
		b[0] = 0x20
		return netip.AddrFrom16(b)
	}
	for range 200 {
		var list []netip.Prefix
		for range random.IntN(30) {
			a := address()
			list = append(list, netip.PrefixFrom(a, 4+random.IntN(a.BitLen()-3)))
		}
		set := NewSet(list)
		for range 100 {
			a := address()
			want := slices.ContainsFunc(list, func(p netip.Prefix) bool { return p.Contains(a) })
			if set.Contains(a) != want {
				t.Fatalf("%v in %v: want %v", a, list, want)
			}
		}
	}
}

func TestTheLastAddressThatIsNoProxysIsChecked(t *testing.T) {
	checker := NewChecker(map[string][]netip.Prefix{"gptbot": prefixes("198.51.100.0/25 2001:db8:1::/48")},
		prefixes("203.0.113.0/24"))
	for _, test := range []struct{ crawler, peer, forwardedFor, want string }{
		{"GPTBot", "198.51.100.9", "", "198.51.100.9 in_range"},
		{"GPTBot", "::ffff:198.51.100.9", "", "::ffff:198.51.100.9 in_range"},
		{"GPTBot", "192.0.2.1", "198.51.100.9", "192.0.2.1 outside_range"},
		{"GPTBot", "10.0.0.1", "198.51.100.9, 192.0.2.1", "192.0.2.1 outside_range"},
		{"GPTBot", "127.0.0.1", "192.0.2.1,198.51.100.9:4711 , 203.0.113.5", "198.51.100.9 in_range"},
		{"GPTBot", "unix:", "[2001:db8:1::5]:443, 100.64.0.1, fd00::1", "2001:db8:1::5 in_range"},
		{"GPTBot", "203.0.113.5", "", "203.0.113.5 no_address"},
		{"GPTBot", "10.0.0.1", "198.51.100.9, unknown", "10.0.0.1 no_address"},
		{"GPTBot", "", "198.51.100.9", " no_address"},
		{"GPTBot", "crawl.example", "198.51.100.9", "crawl.example no_address"},
		{"Other", "192.0.2.1", "198.51.100.9", "192.0.2.1 unchecked"},
		{"Other", "10.0.0.1", "198.51.100.9, 192.0.2.1", "192.0.2.1 unchecked"},
		{"Other", "10.0.0.1", "10.0.0.2", "10.0.0.1 unchecked"},
	} {
		if got := checker.Check(test.crawler, test.peer, test.forwardedFor); got.IP+" "+string(got.Check) != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}
