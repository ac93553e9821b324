package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/testkit/storetest"
)

// TestStores runs one suite against every kind of store that can be written.
func TestStores(t *testing.T) {
	kinds := map[string]func(*testing.T) (root string){
		"local":     func(t *testing.T) string { return t.TempDir() },
		"gofakes3":  func(t *testing.T) string { storetest.FakeS3(t); return storetest.Bucket },
		"seaweedfs": func(t *testing.T) string { storetest.RealS3(t); return storetest.Bucket },
	}
	suite := map[string]func(*testing.T, *Client, Folder){
		"Missing": testMissing, "Commit": testCommit, "Large": testLarge, "Names": testNames,
		"WriteNew": testWriteNew, "Move": testMove, "Remove": testRemove, "Concurrent": testConcurrent,
		"Inputs": testInputs, "Glob": testGlob, "Changed": testChanged,
	}
	for kind, start := range kinds {
		t.Run(kind, func(t *testing.T) {
			root, client := start(t), quickClient()
			for name, test := range suite {
				t.Run(name, func(t *testing.T) { test(t, client, must(client.Folder(root+"/"+name))) })
			}
			if kind == "seaweedfs" {
				t.Run("Real", testRealS3)
			}
		})
	}
}

const testAttempts = 10

func quickClient() *Client {
	return NewClient(Config{Attempts: testAttempts, Backoff: 100 * time.Microsecond})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

func wantMessage(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one that says %q", err, want)
	}
}

func wantNames(t *testing.T, f Folder, subfolder string, want ...string) {
	t.Helper()
	if got, err := f.List(t.Context(), subfolder); err != nil || !slices.Equal(got, want) {
		t.Fatalf("List(%q) = %q, %v; want %q", subfolder, got, err, want)
	}
}

func wantContent(t *testing.T, f Folder, name string, want []byte) {
	t.Helper()
	if got, err := ReadFile(t.Context(), f, name); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("%s holds %.40q (%d bytes), %v; want %.40q", name, got, len(got), err, want)
	}
}

// writeFiles writes files that hold their own names.
func writeFiles(t *testing.T, f Folder, names ...string) {
	t.Helper()
	for _, name := range names {
		wantError(t, WriteFile(t.Context(), f, name, []byte(name)), nil)
	}
}

func randomBytes(n int, seed byte) []byte {
	data := make([]byte, n)
	must(rand.NewChaCha8([32]byte{seed}).Read(data))
	return data
}

func testMissing(t *testing.T, c *Client, f Folder) {
	ctx := t.Context()
	wantNames(t, f, "")
	wantNames(t, f, "a")
	_, err := f.Open(ctx, "a")
	wantError(t, err, fs.ErrNotExist)
	_, err = c.Stat(ctx, f.Address(""))
	wantError(t, err, fs.ErrNotExist)
	wantError(t, f.ReadRange(ctx, "a", 0, make([]byte, 1)), fs.ErrNotExist)
	wantError(t, f.Move(ctx, "a", "b/c"), fs.ErrNotExist)
	wantError(t, f.Remove(ctx, "a"), nil)
	wantError(t, f.RemoveAll(ctx, "a"), nil)
	if must(f.Exists(ctx, "a")) {
		t.Error("a missing file exists")
	}
}

func testCommit(t *testing.T, _ *Client, f Folder) {
	ctx := t.Context()
	w := must(f.Create(ctx, "a/b"))
	must(w.Write([]byte("first")))
	if must(f.Exists(ctx, "a/b")) {
		t.Error("the file exists before Commit")
	}
	wantError(t, w.Commit(), nil)
	w.Abort()
	if !must(f.Exists(ctx, "a/b")) || must(f.Exists(ctx, "a")) {
		t.Error("only the file should exist, and not its folder")
	}

	aborted := must(f.Create(ctx, "a/b"))
	must(aborted.Write([]byte("aborted")))
	aborted.Abort()
	if aborted.Commit() == nil {
		t.Error("Commit succeeded after Abort")
	}
	cancelledCtx, cancel := context.WithCancel(ctx)
	cancelled := must(f.Create(cancelledCtx, "a/b"))
	cancel()
	wantError(t, cancelled.Commit(), context.Canceled)
	wantContent(t, f, "a/b", []byte("first"))

	wantError(t, WriteFile(ctx, f, "a/b", nil), nil)
	wantContent(t, f, "a/b", nil)
	wantNames(t, f, "", "a/b")
}

func testLarge(t *testing.T, c *Client, f Folder) {
	ctx, data := t.Context(), randomBytes(uploadPartBytes+4321, 1)
	wantError(t, WriteFile(ctx, f, "large", data), nil)
	listed := must(c.List(ctx, f.Address("")))[0]
	object := must(c.Open(ctx, listed))
	if !bytes.Equal(must(io.ReadAll(object)), data) || object.Size() != int64(len(data)) {
		t.Error("the file differs")
	}
	wantError(t, object.Close(), nil)

	part := make([]byte, 4000)
	wantError(t, f.ReadRange(ctx, "large", uploadPartBytes-9, part), nil)
	if !bytes.HasPrefix(data[uploadPartBytes-9:], part) {
		t.Error("the range differs")
	}
	for _, offset := range []int{len(data) - 1, len(data), len(data) + 1} {
		wantMessage(t, f.ReadRange(ctx, "large", int64(offset), part), "ends before byte")
	}

	w := must(f.Create(ctx, "aborted"))
	must(w.Write(data))
	w.Abort()
	wantNames(t, f, "", "large")
}

func testNames(t *testing.T, _ *Client, f Folder) {
	ctx := t.Context()
	names := []string{"a b+c%20d&e=é#'.txt", "a-b", "a/b", "ab/c", strings.Repeat("n", 250)}
	writeFiles(t, f, names...)
	wantNames(t, f, "", names...)
	wantNames(t, f, "a", "a/b")
	wantNames(t, f, "a/", "a/b")
	wantError(t, f.Move(ctx, names[0], "plain"), nil)
	wantContent(t, f, "plain", []byte(names[0]))

	for _, name := range []string{"", ".", "..", "../x", "a/../../x", "/x"} {
		_, createErr := f.Create(ctx, name)
		_, openErr := f.Open(ctx, name)
		_, existsErr := f.Exists(ctx, name)
		for _, err := range []error{
			createErr, openErr, existsErr, f.WriteNew(ctx, name, nil), f.ReadRange(ctx, name, 0, nil),
			f.Move(ctx, "a-b", name), f.Move(ctx, name, "x"), f.Remove(ctx, name), f.RemoveAll(ctx, name),
		} {
			wantMessage(t, err, "not a name inside the folder")
		}
	}
	_, err := f.List(ctx, "..")
	wantMessage(t, err, "not a name inside the folder")
}

func testWriteNew(t *testing.T, _ *Client, f Folder) {
	var winners, winner atomic.Int32
	var group sync.WaitGroup
	for i := range byte(8) {
		group.Go(func() {
			if err := f.WriteNew(t.Context(), "work/plan", []byte{i}); err == nil {
				winners.Add(1)
				winner.Store(int32(i))
			} else if !errors.Is(err, fs.ErrExist) {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if winners.Load() != 1 {
		t.Errorf("%d writers won", winners.Load())
	}
	wantContent(t, f, "work/plan", []byte{byte(winner.Load())})
	wantNames(t, f, "", "work/plan")
}

func testMove(t *testing.T, _ *Client, f Folder) {
	writeFiles(t, f, "work/a", "work/b")
	wantError(t, f.Move(t.Context(), "work/a", "urls/new/part"), nil)
	wantError(t, f.Move(t.Context(), "work/b", "urls/new/part"), nil)
	wantError(t, f.Move(t.Context(), "urls/new/part", "urls/new/part"), nil)
	wantNames(t, f, "", "urls/new/part")
	wantContent(t, f, "urls/new/part", []byte("work/b"))
}

func testRemove(t *testing.T, _ *Client, f Folder) {
	writeFiles(t, f, "a/b/c", "a/d", "ab", "abc/d", "e")
	wantError(t, f.RemoveAll(t.Context(), "a"), nil)
	wantError(t, f.Remove(t.Context(), "e"), nil)
	wantNames(t, f, "", "ab", "abc/d")
}

// testConcurrent has writers share a subfolder that each of them may empty.
func testConcurrent(t *testing.T, _ *Client, f Folder) {
	var group sync.WaitGroup
	for i := range 4 {
		group.Go(func() {
			name := fmt.Sprint("a/b/", i)
			for range 10 {
				if err := errors.Join(WriteFile(t.Context(), f, name, nil), f.Move(t.Context(), name, "c/"+name), f.Remove(t.Context(), "c/"+name)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	wantNames(t, f, "")
}

func testInputs(t *testing.T, c *Client, f Folder) {
	ctx, names := t.Context(), []string{"in/a.warc", "in/a/b.warc", "in/c.warc"}
	writeFiles(t, f, append(names, "in2/d")...)
	for _, folder := range []string{f.Address("in"), f.Address("in") + "/"} {
		if !must(c.Stat(ctx, folder)).IsFolder {
			t.Errorf("%s is no folder", folder)
		}
		files := must(c.List(ctx, folder))
		if len(files) != len(names) {
			t.Fatalf("listed %v", files)
		}
		for i, e := range files {
			if want := must(c.Stat(ctx, f.Address(names[i]))); e != want || e.Version == "" || e.Size != int64(len(names[i])) {
				t.Errorf("listed %+v, want %+v", e, want)
			}
			object := must(c.Open(ctx, e))
			wantError(t, errors.Join(iotest.TestReader(object, []byte(names[i])), object.Close()), nil)
		}
	}
}

func testGlob(t *testing.T, c *Client, f Folder) {
	writeFiles(t, f, "a.gz", "a[1].gz", "s1/robots/b.gz", "s1/warc/c.gz", "s2/robots/d.gz", "s2/robots/e.txt", "t/f.gz")
	for pattern, want := range map[string]string{
		"*.gz":               "a.gz a[1].gz",
		"a[1].gz":            "a[1].gz",
		"s?":                 "s1/ s2/",
		"s1/*":               "s1/robots/ s1/warc/",
		"s*/robots/*.gz":     "s1/robots/b.gz s2/robots/d.gz",
		"s*/robots":          "s1/robots/ s2/robots/",
		"**/robots":          "s1/robots/ s2/robots/",
		"**/[a-c].gz":        "a.gz s1/robots/b.gz s1/warc/c.gz",
		"s2/**/*.{txt,csv}":  "s2/robots/e.txt",
		"{s1/warc,t}/*.gz":   "s1/warc/c.gz t/f.gz",
		"nothing/*/here*.gz": "",
	} {
		var got []string
		for _, e := range must(c.Glob(t.Context(), f.Address(pattern))) {
			name := strings.ReplaceAll(e.Address[len(f.Address(""))+1:], `\`, "/")
			if e.IsFolder {
				name += "/"
			}
			got = append(got, name)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s matches %q, want %q", pattern, got, want)
		}
	}
	_, err := c.Glob(t.Context(), f.Address("a["))
	wantMessage(t, err, "a bracket or brace that is not closed")
}

func testChanged(t *testing.T, c *Client, f Folder) {
	writeFiles(t, f, "a")
	before := must(c.Stat(t.Context(), f.Address("a")))
	wantError(t, WriteFile(t.Context(), f, "a", []byte("longer")), nil)
	_, err := c.Open(t.Context(), before)
	wantError(t, err, ErrChanged)
	_, err = c.Open(t.Context(), Entry{Address: before.Address, Size: -1, Version: `"other"`})
	wantError(t, err, ErrChanged)
}
