package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

func TestEachFailedOperationIsReportedAndLeavesAWholeFile(t *testing.T) {
	steps := []string{"create", "write", "sync", "rename", "sync"}
	for failing := range steps {
		dir := t.TempDir()
		plain := must(quickClient().Folder(dir))
		writeFiles(t, plain, "a/b")
		var seen []string
		faulty := must(NewClient(Config{Intercept: func(op, name string) error {
			if seen = append(seen, op); len(seen) == failing+1 && name == "a/b" {
				return syscall.ENOSPC
			}
			return nil
		}}).Folder(dir))
		w, err := faulty.Create(t.Context(), "a/b")
		if err == nil {
			_, _ = w.Write([]byte("new")) // Commit must notice by itself
			err = w.Commit()
		}
		wantError(t, err, syscall.ENOSPC)
		if !slices.Equal(seen, steps[:failing+1]) {
			t.Errorf("operations were %q, want %q", seen, steps[:failing+1])
		}
		want := "a/b"
		if failing == len(steps)-1 {
			want = "new"
		}
		wantContent(t, plain, "a/b", []byte(want))
		wantNames(t, plain, "", "a/b")
	}
}

func TestEmptiedSubfoldersGoButTheRootStays(t *testing.T) {
	dir := t.TempDir()
	f := must(quickClient().Folder(dir))
	writeFiles(t, f, "a/b/c", "d/e/f")
	must(f.Create(t.Context(), "g/h")).Abort()
	wantError(t, errors.Join(f.Move(t.Context(), "a/b/c", "d/e/c"), f.Remove(t.Context(), "d/e/c"), f.RemoveAll(t.Context(), "d/e")), nil)
	if left := must(os.ReadDir(dir)); len(left) > 0 {
		t.Errorf("%v stayed", left)
	}
}

func TestLock(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "out")
	first, second := must(quickClient().Folder(dir)), must(quickClient().Folder(dir+"/"))
	unlock := must(first.Lock(t.Context()))
	_, err := second.Lock(t.Context())
	wantError(t, err, ErrLocked)
	wantNames(t, first, "")
	unlock()
	must(second.Lock(t.Context()))()
}

func TestListFollowsLinksWithoutLooping(t *testing.T) {
	t.Chdir(t.TempDir())
	client := quickClient()
	writeFiles(t, must(client.Folder(".")), "crawl/sub/a", "elsewhere/b")
	for link, target := range map[string]string{"crawl/sub/up": "..", "crawl/more": "../elsewhere", "crawl/broken": "absent"} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip("no symbolic links here:", err)
		}
	}
	var got []string
	for _, e := range must(client.List(t.Context(), "./crawl")) {
		got = append(got, filepath.ToSlash(e.Address))
	}
	if want := []string{"./crawl/broken", "./crawl/more/b", "./crawl/sub/a"}; !slices.Equal(got, want) {
		t.Errorf("listed %q, want %q", got, want)
	}
	if matches := must(client.Glob(t.Context(), "crawl/**/a")); len(matches) != 1 {
		t.Errorf("matched %v", matches)
	}
}

func TestFileTruncatedWhileReadIsNotAShortFile(t *testing.T) {
	f := must(quickClient().Folder(t.TempDir()))
	writeFiles(t, f, "archive")
	object := must(f.Open(t.Context(), "archive"))
	wantError(t, os.Truncate(f.Address("archive"), 2), nil)
	_, err := io.ReadAll(object)
	wantError(t, err, ErrChanged)
	_, err = object.ReadAt(make([]byte, 4), 0)
	wantError(t, err, ErrChanged)
	wantError(t, object.Close(), nil)
}

func TestUnusableFolders(t *testing.T) {
	for address, want := range map[string]string{
		"":                      "name is empty",
		"local_test.go":         "is a file",
		"http://127.0.0.1/out":  "cannot write to a web address",
		"hdfs://namenode/out":   "cannot write to hdfs://",
		"s3://":                 "name of a bucket",
		"s3://key:secret@b/out": "s3://b/out: an s3:// address cannot hold credentials",
	} {
		_, err := quickClient().Folder(address)
		wantMessage(t, err, want)
	}
}

func TestAGrowingFileEndsWhereItWasListed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "access.log")
	write := func(text string) {
		t.Helper()
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("a\n")
	entry := Growing(Entry{Address: path, Size: 2})
	write("a\nb\n")
	object, err := localSource{}.open(t.Context(), entry)
	if err != nil {
		t.Fatal(err)
	}
	defer object.Close() //nolint:errcheck // only read
	if text, err := io.ReadAll(object); string(text) != "a\n" || err != nil || object.Verify() != nil || !HasGrown(object) {
		t.Errorf("got %q, %v, %v", text, err, object.Verify())
	}
	for _, rotated := range []string{"", "c\nd\ne\n"} {
		write(rotated)
		if _, err := (localSource{}).open(t.Context(), entry); !errors.Is(err, ErrChanged) || object.Verify() == nil {
			t.Errorf("after %q: got %v and %v, want ErrChanged", rotated, err, object.Verify())
		}
	}
}
