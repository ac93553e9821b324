package bundle

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// An indexEntry is the JSON part of a line of CDXJ.
type indexEntry struct {
	URL      string `json:"url"`
	Mime     string `json:"mime"`
	Status   string `json:"status"`
	Digest   string `json:"digest"`
	Length   string `json:"length"`
	Offset   string `json:"offset"`
	Filename string `json:"filename"`
}

func (b *builder) addToIndex(s *sourceRecord, file string, offset, length int64) error {
	mime, _, _ := strings.Cut(cmp.Or(s.content.Fields.Get("Content-Type"), s.Get("Content-Type")), ";")
	if s.Type() == "revisit" {
		mime = "warc/revisit"
	}
	entry, err := json.Marshal(indexEntry{
		URL: s.Target(), Mime: mime, Status: strconv.Itoa(s.content.Status), Digest: s.Get("WARC-Payload-Digest"),
		Length: strconv.FormatInt(length, 10), Offset: strconv.FormatInt(offset, 10), Filename: path.Base(file),
	})
	if err != nil {
		return err
	}
	return b.index.add(fmt.Sprintf("%s %s %s", surt(s.Target()), s.Time().Format("20060102150405"), entry), 0, true)
}

// surt returns the key by which replay tools search an index: "com,example)/path?a=1&b=2".
func surt(target string) string {
	u, _ := weburl.Parse(target)
	labels := strings.Split(strings.TrimPrefix(u.Host, "www."), ".")
	slices.Reverse(labels)
	key := strings.Join(labels, ",")
	if origin, err := url.Parse(u.Origin.String()); err == nil && origin.Port() != "" {
		key += ":" + origin.Port()
	}
	path, query, hasQuery := strings.Cut(strings.ToLower(u.Path), "?")
	key += ")" + path
	if hasQuery {
		key += "?" + strings.Join(slices.Sorted(strings.SplitSeq(query, "&")), "&")
	}
	return strings.ReplaceAll(plaintext.Terminal(key), " ", "%20")
}

func (b *builder) writeIndex() (err error) {
	file, err := createOutput(b.path(indexFile))
	if err != nil {
		return err
	}
	defer closeInto(&err, file)
	lines, err := b.index.sorted()
	if err != nil {
		return err
	}
	for ; lines.valid; lines.next() {
		_, _ = fmt.Fprintln(file, lines.group) // Close reports a failure.
	}
	return lines.Close()
}
