package addresses

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"strings"
	"unicode"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
)

// maxListBytes is room for about a million prefixes. It stops a log that was named by mistake from being read whole.
const maxListBytes = 32 << 20

// ReadList reads the JSON that operators publish, or text with a prefix or an address on each line.
func ReadList(r io.Reader) (list []netip.Prefix, err error) {
	decoded, _ := textfile.Decode(r)
	content, err := io.ReadAll(io.LimitReader(decoded, maxListBytes+1))
	text := strings.TrimPrefix(string(content), textfile.ByteOrderMark)
	switch start := strings.TrimSpace(text); {
	case err != nil:
		return nil, err
	case len(content) > maxListBytes:
		return nil, fmt.Errorf("it is over %d MiB, which is too much for a list of addresses", maxListBytes>>20)
	case strings.HasPrefix(start, "<"):
		return nil, errors.New("it is a web page; save the list of addresses that it shows to a file, and give that")
	case strings.HasPrefix(start, "{"):
		list, err = readJSON(text)
	default:
		list, err = readLines(text)
	}
	if err == nil && len(list) == 0 {
		return nil, errors.New(`it holds no address; give JSON with "prefixes", or a prefix or an address on each line`)
	}
	return list, err
}

func readJSON(text string) (list []netip.Prefix, _ error) {
	var file struct {
		Prefixes []struct{ IPv4Prefix, IPv6Prefix string }
	}
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		return nil, fmt.Errorf(`it is not JSON with a list of "prefixes" (%w)`, err)
	}
	for i, entry := range file.Prefixes {
		words := strings.Fields(entry.IPv4Prefix + " " + entry.IPv6Prefix)
		if len(words) == 0 {
			return nil, fmt.Errorf(`entry %d of "prefixes" has neither "ipv4Prefix" nor "ipv6Prefix"`, i+1)
		}
		prefixes, err := parsePrefixes(words)
		if err != nil {
			return nil, fmt.Errorf(`entry %d of "prefixes" (%w)`, i+1, err)
		}
		list = append(list, prefixes...)
	}
	return list, nil
}

// readLines refuses a line that it does not understand, since a prefix that is left out changes findings.
func readLines(text string) (list []netip.Prefix, _ error) {
	isSeparator := func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune(`,;|"'`, r)
	}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line, _, _ = strings.Cut(line, "#")
		prefixes, err := parsePrefixes(strings.FieldsFunc(line, isSeparator))
		if err != nil {
			return nil, fmt.Errorf("line %d: %w; start a title or a comment with #", i+1, err)
		}
		list = append(list, prefixes...)
	}
	return list, nil
}

func parsePrefixes(words []string) (list []netip.Prefix, _ error) {
	for _, word := range words {
		prefix, err := netip.ParsePrefix(word)
		if address, addressErr := netip.ParseAddr(word); addressErr == nil {
			prefix, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%.60q is not an address or a prefix such as 192.0.2.0/24", word)
		}
		list = append(list, prefix.Masked())
	}
	return list, nil
}
