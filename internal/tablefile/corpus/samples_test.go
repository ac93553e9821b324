package corpus

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
)

// tarOf packs members that are given as "name=content".
func tarOf(t *testing.T, members ...string) []byte {
	var file bytes.Buffer
	w := tar.NewWriter(&file)
	for _, member := range members {
		name, content, _ := strings.Cut(member, "=")
		err := w.WriteHeader(&tar.Header{Name: name, Size: int64(len(content)), Mode: 0o644})
		if _, writeErr := io.WriteString(w, content); errors.Join(err, writeErr) != nil {
			t.Fatal(err, writeErr)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// splitClosed removes the samples whose URLs say "closed", and returns both halves uncompressed.
func splitClosed(t *testing.T, shard []byte) (halves [2][]byte, rows []string, err error) {
	var kept, removed bytes.Buffer
	err = Split(t.Context(), bytes.NewReader(shard), &kept, &removed, Options{Name: "a.tar"},
		func(row *tablefile.Row) (bool, []string, error) {
			rows = append(rows, strings.TrimSpace(row.ID.Text+" "+row.URL))
			return strings.Contains(row.URL, "closed"), nil, nil
		})
	for i, half := range []*bytes.Buffer{&kept, &removed} {
		if plain, _, openErr := compression.NewReader(bufio.NewReader(half), compression.Limits{}); openErr == nil {
			halves[i], _ = io.ReadAll(plain) // A failure shows as a difference.
		}
	}
	return halves, rows, err
}

func TestASamplesMembersGoTogether(t *testing.T) {
	long := strings.Repeat("folder.d/", 30)
	members := []string{
		"-1.jpg=" + strings.Repeat("pixels", 100_000), "-._1.jpg=attributes",
		"-1.json=\ufeff{\r\n  \"url\": \"https://a.example/closed\"\r\n}\r\n",
		"+" + long + "2.JSON={\"url\":\"https://a.example/open\"}", "+" + long + "2.seg.png=mask",
		"+3.jpg=no json", "+README=words", "+4.json={ }",
		"-1.txt=a caption, far from the rest",
		"+1.json={\"url\":\"https://a.example/again\"}",
	}
	var all []string
	var want [2][]string
	for _, member := range members {
		half := strings.IndexByte("+-", member[0])
		all, want[half] = append(all, member[1:]), append(want[half], member[1:])
	}
	// The caption is parted from the last sample, which has the same key.
	all, want[0] = slices.Insert(all, 9, "5.json=[]"), slices.Insert(want[0], 5, "5.json=[]")
	for _, shard := range [][]byte{tarOf(t, all...), warctest.Gzip(tarOf(t, all...))} {
		halves, rows, err := splitClosed(t, shard)
		wantRows := []string{
			"1 https://a.example/closed", long + "2 https://a.example/open", "4", "5", "1 https://a.example/again", "3",
		}
		if err != nil || !slices.Equal(rows, wantRows) {
			t.Fatalf("got the rows %q and %v", rows, err)
		}
		for i, half := range halves {
			if !bytes.Equal(half, tarOf(t, want[i]...)) {
				t.Errorf("half %d is not the tar of its members", i)
			}
		}
	}
}

func TestABrokenShardIsRefused(t *testing.T) {
	const object = `={"url":"https://a.example/"}`
	shard := tarOf(t, "1.json"+object, "1.jpg="+strings.Repeat("x", 2000), "2.json"+object)
	for _, c := range []struct {
		shard []byte
		want  string
	}{
		{shard[:2000], "cut short"},
		{shard[:len(shard)-2*tablefile.TarBlock], "cut short"},
		{slices.Concat(shard[:1024], []byte("garbled"), shard[1024:]), "corrupt"},
		{slices.Concat(shard, shard), "data follows the end"},
		{tarOf(t, "1.json"+object, "1.json"+object), "two .json members"},
		{tarOf(t, "a.csv=url"), "no WebDataset"},
	} {
		if _, _, err := splitClosed(t, c.shard); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
