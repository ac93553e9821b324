package main

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/evidence/records"
	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/report"
)

// independentRecords returns the bytes of each record of a file, as the independent reader finds them.
func independentRecords(t *testing.T, path string) (all []string, isInfo map[string]bool) {
	content, err := os.ReadFile(path)
	stopOn(t, err)
	reader, err := records.NewReader(bytes.NewReader(content), 0)
	stopOn(t, err)
	isInfo = map[string]bool{}
	for {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return all, isInfo
		}
		stopOn(t, err)
		var copied strings.Builder
		record.Read(records.ReadOptions{Copy: &copied})
		stopOn(t, record.Content.Err)
		all = append(all, copied.String())
		isInfo[copied.String()] = record.Type() == "warcinfo"
	}
}

func readManifest(t *testing.T, out string) (m report.Manifest) {
	stopOn(t, json.Unmarshal(readFolderFiles(t, out)[report.ManifestFile], &m))
	return m
}

// checkArchiveSplit filters an intact archive as run judges it, and checks both halves.
func checkArchiveSplit(t *testing.T, archive string) {
	dir, name := t.TempDir(), filepath.Base(archive)
	before, out, after := filepath.Join(dir, "before"), filepath.Join(dir, "out"), filepath.Join(dir, "after")
	wantRunExit(t, 0, "run", archive, "-q", "-o", before)
	wantRunExit(t, 0, "filter", archive, "-q", "--max-unknown", "100%", "-o", out)

	input, isInfo := independentRecords(t, archive)
	kept, _ := independentRecords(t, filepath.Join(out, "kept", name))
	removed, _ := independentRecords(t, filepath.Join(out, "removed", name))
	for i, record := range input {
		inKept, inRemoved := len(kept) > 0 && kept[0] == record, len(removed) > 0 && removed[0] == record
		if !inKept && !inRemoved || isInfo[record] && inKept != inRemoved {
			t.Fatalf("record %d is in kept: %t, and in removed: %t", i, inKept, inRemoved)
		}
		if inKept {
			kept = kept[1:]
		}
		if !inKept || isInfo[record] {
			removed = removed[1:]
		}
	}
	if len(kept)+len(removed) > 0 {
		t.Errorf("%d kept and %d removed records are not the input's", len(kept), len(removed))
	}

	wantRunExit(t, 0, "run", filepath.Join(out, "kept", name), "-q", "-o", after)
	was, is := readManifest(t, before).Totals, readManifest(t, after).Totals
	if is.Disallowed > 0 || is.Captures != was.Captures-was.Disallowed || is.RobotsFetches != was.RobotsFetches {
		t.Errorf("the archive had %+v, and what was kept has %+v", was, is)
	}
	content, err := os.ReadFile(archive)
	stopOn(t, err)
	if got := readManifest(t, out).Inputs[0].SHA256; got != fmt.Sprintf("%x", sha256.Sum256(content)) {
		t.Errorf("the manifest gives the SHA-256 %q", got)
	}
}

func TestRealArchivesSplitIntoTheirRecords(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(sharedtest.Path(t, "crawls"), "*", "crawl.warc*"))
	real := sharedtest.Path(t, "archives/real")
	manifest, err := os.ReadFile(filepath.Join(real, "manifest.jsonl"))
	stopOn(t, err)
	for line := range bytes.Lines(manifest) {
		var entry struct {
			File    string
			Damaged bool
		}
		stopOn(t, json.Unmarshal(line, &entry))
		if !entry.Damaged && strings.Contains(entry.File, "arc") && !strings.HasSuffix(entry.File, ".cdx") {
			paths = append(paths, filepath.Join(real, entry.File))
		}
	}
	if len(paths) < 20 {
		t.Fatalf("there are only %q", paths)
	}
	for _, path := range paths {
		t.Run(filepath.Base(filepath.Dir(path))+"/"+filepath.Base(path), func(t *testing.T) { checkArchiveSplit(t, path) })
	}
}

// smallCrawl has a page that is disallowed and one that is not. Only the records of the first say "closed".
func smallCrawl() [][]byte {
	all := [][]byte{
		warctest.Record("warcinfo", "", minutesIn(0), "software: x"),
		warctest.Response(aSite+"/robots.txt", minutesIn(0), 200, "User-agent: *\nDisallow: /closed"),
	}
	for _, page := range []string{"closed", "open"} {
		url, id := aSite+"/"+page, "<urn:"+page+">"
		all = append(all,
			warctest.Request(url, minutesIn(1), "Bot", "WARC-Concurrent-To: "+id),
			warctest.Record("response", url, minutesIn(1), warctest.HTTP(200, page+" text"), "WARC-Record-ID: "+id),
			warctest.Record("metadata", "", minutesIn(1), page+" outlinks", "WARC-Refers-To: "+id))
	}
	return all
}

func compressed(t *testing.T, format compression.Format, members ...[]byte) string {
	var file strings.Builder
	for _, member := range members {
		w, err := compression.NewWriter(&file, format)
		stopOn(t, err)
		_, err = w.Write(member)
		stopOn(t, errors.Join(err, w.Close()))
	}
	return file.String()
}

func uncompressed(t *testing.T, path string) string {
	file, err := os.ReadFile(path)
	stopOn(t, err)
	text, _, err := compression.NewReader(bufio.NewReader(bytes.NewReader(file)), compression.Limits{})
	stopOn(t, err)
	content, err := io.ReadAll(text)
	stopOn(t, err)
	return string(content)
}

func TestArchivesSplitAlikeInEveryCompression(t *testing.T) {
	crawl := smallCrawl()
	whole := bytes.Join(crawl, nil)
	dir := writeTestFiles(t, map[string]string{
		"in/plain.warc":      string(whole),
		"in/members.warc.gz": compressed(t, compression.Gzip, crawl...),
		"in/whole.warc.gz":   compressed(t, compression.Gzip, whole),
		"in/blocks.warc.gz":  compressed(t, compression.Gzip, slices.Collect(slices.Chunk(whole, 100))...),
		"in/frames.warc.zst": compressed(t, compression.Zstd, crawl...),
		"in/whole.warc.zst":  compressed(t, compression.Zstd, whole),
		"in/whole.warc.xz":   compressed(t, compression.XZ, whole),
	})
	runCaseCommand(t, dir, []string{"filter", "in", "-o", "out"}, []int{0}) // Each file is a copy of every other.
	want := map[string][][]byte{
		"kept": slices.Concat(crawl[:2], crawl[5:]), "removed": slices.Concat(crawl[:1], crawl[2:5]),
	}
	inputs, _ := os.ReadDir(filepath.Join(dir, "in"))
	for _, input := range inputs {
		for half, records := range want {
			if got := uncompressed(t, filepath.Join(dir, "out", half, input.Name())); got != string(bytes.Join(records, nil)) {
				t.Errorf("%s of %s is\n%s", half, input.Name(), got)
			}
		}
	}
}

func TestBothHalvesHaveAZstdArchivesDictionary(t *testing.T) {
	crawl := smallCrawl()
	dictionary, err := zstd.BuildDict(zstd.BuildDictOptions{
		ID: 40000, Contents: crawl, History: crawl[0], Offsets: [3]int{1, 4, 8},
	})
	stopOn(t, err)
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderDict(dictionary))
	stopOn(t, err)
	file := append(binary.LittleEndian.AppendUint32([]byte("\x5d\x2a\x4d\x18"), uint32(len(dictionary))), dictionary...)
	for _, record := range crawl {
		file = encoder.EncodeAll(record, file)
	}
	checkArchiveSplit(t, filepath.Join(writeTestFiles(t, map[string]string{"a.warc.zst": string(file)}), "a.warc.zst"))
}

func TestRecordsInOtherFilesGoWithTheirPages(t *testing.T) {
	crawl := smallCrawl()
	dir := writeTestFiles(t, map[string]string{
		"in/pages.warc":    string(slices.Concat(crawl[0], crawl[1], crawl[3], crawl[6])),
		"in/requests.warc": string(slices.Concat(crawl[2], crawl[5])),
		"in/text.warc": string(slices.Concat(
			warctest.Record("resource", "urn:text:"+aSite+"/closed", minutesIn(2), "closed words"),
			warctest.Record("resource", "urn:text:"+aSite+"/open", minutesIn(2), "open words"),
			warctest.Record("resource", "screenshot:"+aSite+"/closed", minutesIn(2), "closed pixels"),
			warctest.Record("resource", "youtube-dl:00001:"+aSite+"/closed", minutesIn(2), "closed video"),
			warctest.Record("resource", "dns:a.example", minutesIn(2), "address"))),
	})
	wantMentions(t, runCaseCommand(t, dir, []string{"filter", "in", "-o", "out"}, []int{0}), "Removed 1 of 3 rows")
	for name, content := range readFolderFiles(t, filepath.Join(dir, "out", "kept")) {
		if text := strings.ReplaceAll(string(content), "Disallow: /closed", ""); strings.Contains(text, "closed") ||
			!strings.Contains(text, "open") {
			t.Errorf("%s is\n%s", name, content)
		}
	}
}

func TestADescriptionBeforeItsCaptureGoesWithIt(t *testing.T) {
	crawl := smallCrawl()
	dir := writeTestFiles(t, map[string]string{
		"a.warc": string(slices.Concat(crawl[1], crawl[4], crawl[7], crawl[2], crawl[3], crawl[5], crawl[6])),
	})
	runCaseCommand(t, dir, []string{"filter", "a.warc", "-o", "out"}, []int{0})
	want := string(slices.Concat(crawl[1], crawl[7], crawl[5], crawl[6]))
	if got := uncompressed(t, filepath.Join(dir, "out", "kept", "a.warc")); got != want {
		t.Errorf("kept is\n%s", got)
	}
}

func TestADescriptionFollowsItsCaptureAcrossAnotherClients(t *testing.T) {
	robots := got("Other", aSite+"/robots.txt", 0, 200, "User-agent: Bot\nDisallow: /")
	between := got("Other", aSite+"/open", 1, 200, "")
	dir := writeTestFiles(t, map[string]string{"a.warc": string(slices.Concat(robots,
		got("Bot", aSite+"/closed", 1, 200, ""), between, warctest.Record("metadata", aSite+"/closed", minutesIn(1), "")))})
	runCaseCommand(t, dir, []string{"filter", "a.warc", "-o", "out"}, []int{0})
	if got := uncompressed(t, filepath.Join(dir, "out", "kept", "a.warc")); got != string(robots)+string(between) {
		t.Errorf("kept is\n%s", got)
	}
}

func TestAnUnreadableDateDoesNotSaveACaptureFromTheLatestRules(t *testing.T) {
	crawl := smallCrawl()
	misdated := bytes.Replace(crawl[3], []byte("WARC-Date: "), []byte("WARC-Date: never "), 1)
	dir := writeTestFiles(t, map[string]string{"a.warc": string(slices.Concat(crawl[1], misdated))})
	said := runCaseCommand(t, dir, []string{"filter", "a.warc", "--agent", "GPTBot", "-o", "out"}, []int{0})
	wantMentions(t, said, "Removed 1 of 2 rows")
}

func TestAHalfWithNoRecordIsStillACompressedFile(t *testing.T) {
	for _, format := range []compression.Format{compression.Gzip, compression.Zstd} {
		name := "a.warc" + string(format)
		dir := writeTestFiles(t, map[string]string{name: compressed(t, format, smallCrawl()[1])})
		runCaseCommand(t, dir, []string{"filter", name, "-o", "out"}, []int{0})
		got := readFolderFiles(t, filepath.Join(dir, "out"))["removed/"+name]
		if string(got) != compressed(t, format, nil) {
			t.Errorf("removed/%s is %q", name, got)
		}
	}
}

func TestACaptureThatIsCutShortLeavesWithItsRequest(t *testing.T) {
	crawl := smallCrawl()
	long := warctest.Record("response", aSite+"/open", minutesIn(1), warctest.HTTP(200, strings.Repeat("text ", 200)),
		"WARC-Record-ID: <urn:open>")
	robots, request, member := crawl[1], crawl[5], warctest.Gzip(long)
	after := got("Bot", aSite+"/next", 2, 200, "whole")
	for name, c := range map[string]struct{ file, kept []byte }{
		"last.warc":    {slices.Concat(robots, request, long[:len(long)-500]), robots},
		"middle.warc":  {slices.Concat(robots, request, long[:len(long)-900], after), slices.Concat(robots, after)},
		"last.warc.gz": {slices.Concat(warctest.Gzip(robots, request), member[:len(member)-12]), robots},
	} {
		dir := writeTestFiles(t, map[string]string{name: string(c.file)})
		said := runCaseCommand(t, dir, []string{"filter", name, "-o", "out"}, []int{3})
		wantMentions(t, said, fmt.Sprintf("Kept %d\n", bytes.Count(c.kept, []byte("WARC-Type: response"))))
		if got := uncompressed(t, filepath.Join(dir, "out", "kept", name)); got != string(c.kept) {
			t.Errorf("kept/%s is\n%s", name, got)
		}
	}
}

func TestAnArchivesOwnStatementsReserveItsPagesAndTheirText(t *testing.T) {
	page := func(path, head string) []byte {
		return got("Bot", aSite+path, 1, 200, "<head>"+head, "Content-Type: text/html")
	}
	dir := writeTestFiles(t, map[string]string{
		"in/crawl.warc": string(slices.Concat(got("Bot", aSite+"/robots.txt", 0, 200, ""),
			page("/no", `<meta name="robots" content="noai">`), page("/yes", ""))),
		"in/text.wet": string(slices.Concat(warctest.Record("conversion", aSite+"/no", minutesIn(1), "words"),
			warctest.Record("conversion", aSite+"/yes", minutesIn(1), "words"))),
	})
	said := runCaseCommand(t, dir, []string{"filter", "in", "-o", "as-run"}, []int{0})
	wantMentions(t, said, "Removed 0 of 5", "Kept 2 rows that a statement reserves")
	said = runCaseCommand(t, dir, []string{"filter", "in", "--agent", "GPTBot", "-o", "out"}, []int{0})
	wantMentions(t, said, "Removed 2 of 5", "2  reserved")
	said = runCaseCommand(t, dir, []string{"filter", "in", "--weight-column", "tokens", "-o", "weighed"}, []int{2})
	wantMentions(t, said, "has no column for --weight-column")
}

// Whatever is damaged, each byte is in one output, no closed text is kept, and the run says that something is wrong.
func TestNothingVanishesFromADamagedArchive(t *testing.T) {
	crawl := smallCrawl()[1:]
	intact := warctest.Gzip(crawl...)
	for at := len(warctest.Gzip(crawl[0])) + 20; at < len(intact); at += 183 {
		flipped := bytes.Clone(intact)
		flipped[at] ^= 0x55
		for name, damaged := range map[string][]byte{
			"cut": intact[:at], "flipped": flipped, "gap": slices.Concat(intact[:at], intact[min(at+9, len(intact)):]),
		} {
			dir := writeTestFiles(t, map[string]string{"a.warc.gz": string(damaged)})
			runCaseCommand(t, dir, []string{"filter", "a.warc.gz", "-q", "--max-unknown", "100%", "-o", "out"}, []int{0, 3})
			files := readFolderFiles(t, filepath.Join(dir, "out"))
			kept, removed := files["kept/a.warc.gz"], files["removed/a.warc.gz"]
			if len(kept)+len(removed) != len(damaged) {
				t.Errorf("%s at %d: %d bytes became %d and %d", name, at, len(damaged), len(kept), len(removed))
			}
			uncompressed(t, filepath.Join(dir, "out", "kept", "a.warc.gz")) // It must be whole.
			for _, closed := range crawl[1:4] {
				if bytes.Contains(kept, warctest.Gzip(closed)) {
					t.Errorf("%s at %d: this was kept: %s", name, at, closed)
				}
			}
		}
	}

	whole := compressed(t, compression.Gzip, bytes.Join(slices.Concat(crawl, crawl), nil))
	dir := writeTestFiles(t, map[string]string{"a.warc.gz": whole[:len(whole)-20]})
	wantMentions(t, runCaseCommand(t, dir, []string{"filter", "a.warc.gz", "-o", "out"}, []int{1}), "a.warc.gz", "damaged")
}
