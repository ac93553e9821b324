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

	"github.com/robotsaudit/robotsaudit/internal/evidence/records"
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

// An index has each of its lines as a group.
type index struct{ sorter[bool] }

// add adds a record, if it is one that replay tools show. end is where the next starts.
func (x index) add(r *records.Record, file string, end int64) error {
	if r == nil || r.IsARC || !r.IsWebRecord() || !r.IsAnswer() {
		return nil
	}
	mime, _, _ := strings.Cut(cmp.Or(r.Content.Fields.Get("Content-Type"), r.Get("Content-Type")), ";")
	if r.Type() == "revisit" {
		mime = "warc/revisit"
	}
	entry, err := json.Marshal(indexEntry{
		URL: r.Target(), Mime: mime, Status: strconv.Itoa(r.Content.Status), Digest: r.Get("WARC-Payload-Digest"),
		Length: strconv.FormatInt(end-r.Offset, 10), Offset: strconv.FormatInt(r.Offset, 10), Filename: path.Base(file),
	})
	if err != nil {
		return err
	}
	return x.sorter.add(fmt.Sprintf("%s %s %s", surt(r.Target()), r.Time().Format(digitsLayout), entry), 0, true)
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

func (x index) write(path string) (err error) {
	file, err := createOutput(path)
	if err != nil {
		return err
	}
	defer closeInto(&err, file)
	lines, err := x.sorted()
	if err != nil {
		return err
	}
	for ; lines.valid; lines.next() {
		_, _ = fmt.Fprintln(file, lines.group) // Close reports a failure.
	}
	return lines.Close()
}
