package main

import (
	"archive/tar"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/compression"
)

const (
	shutRow      = `{"url":"https://a.example/x"}`
	filterShards = "filter --robots https://a.example=robots.txt --agent A -o "
	shutsX       = "User-agent: *\nDisallow: /x\n"
)

// shutShard returns a WebDataset whose one sample is shutRow.
func shutShard(t *testing.T) string {
	var shard strings.Builder
	members := tar.NewWriter(&shard)
	stopOn(t, members.WriteHeader(&tar.Header{Name: "0.json", Size: int64(len(shutRow))}))
	_, err := io.WriteString(members, shutRow)
	stopOn(t, err)
	stopOn(t, members.Close())
	return shard.String()
}

func TestAnArchiveHidesNoShardOfItsFolder(t *testing.T) {
	dir := writeTestFiles(t, map[string]string{
		"robots.txt": shutsX, "in/a.warc": string(smallCrawl()[0]), "in/seeds.txt": "https://a.example/x\n",
		"in/00000.tar": shutShard(t), "in/part-00000-c000.json": shutRow,
	})
	wantMentions(t, runCaseCommand(t, dir, strings.Fields(filterShards+"out in"), []int{0}), "Removed 2 of", "seeds.txt")
	if got := readFolderFiles(t, filepath.Join(dir, "out"))["removed/00000.tar"]; string(got) != shutShard(t) {
		t.Errorf("removed/00000.tar is %q", got)
	}
}

func TestAShardThatIsWholeAndEmptyIsNoLoss(t *testing.T) {
	dir := writeTestFiles(t, map[string]string{
		"robots.txt": shutsX, "in/0.tar": shutShard(t), "in/1.tar": strings.Repeat("\x00", 10240),
		"in/2.jsonl.gz": compressed(t, compression.Gzip, nil), "in/3.jsonl.zst": compressed(t, compression.Zstd, nil),
		"none.tar": "", "zeros.jsonl": strings.Repeat("\x00", 4096), "cut.jsonl.gz": compressed(t, compression.Gzip, nil)[:12],
	})
	for _, words := range []string{"folder in", "named in/0.tar in/1.tar in/2.jsonl.gz in/3.jsonl.zst"} {
		wantMentions(t, runCaseCommand(t, dir, strings.Fields(filterShards+words), []int{0}), "Removed 1 of 1 row", "1.tar")
	}
	wantMentions(t, runCaseCommand(t, dir, strings.Fields(filterShards+"empty in/1.tar in/2.jsonl.gz"), []int{4}), "no row")
	for _, lost := range []string{"none.tar", "zeros.jsonl", "cut.jsonl.gz"} {
		runCaseCommand(t, dir, strings.Fields(filterShards+"out-"+lost+" --keep-going in "+lost), []int{3})
	}
}
