package arrowipc

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

var batches = []string{`[{"n": 1, "tags": ["x"], "url": "a"}, {"n": null, "tags": [], "url": "b"}]`,
	`[{"n": 3, "tags": null, "url": "c"}]`}

const allRows = `{"n":1,"tags":["x"],"url":"a"} {"n":null,"tags":[],"url":"b"} {"n":3,"tags":null,"url":"c"}`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// written returns the batches as the library writes them.
func written(t *testing.T, isFile bool, options ...ipc.Option) []byte {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "n", Type: arrow.PrimitiveTypes.Int64, Nullable: true},
		{Name: "tags", Type: arrow.ListOf(arrow.BinaryTypes.String), Nullable: true},
		{Name: "url", Type: arrow.BinaryTypes.String},
	}, nil)
	options = append(options, ipc.WithSchema(schema))
	out, err := os.Create(filepath.Join(t.TempDir(), "table"))
	check(t, err)
	var w interface {
		Write(arrow.Record) error
		Close() error
	} = ipc.NewWriter(out, options...)
	if isFile {
		w, err = ipc.NewFileWriter(out, options...)
		check(t, err)
	}
	for _, rows := range batches {
		batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
		check(t, err)
		check(t, w.Write(batch))
	}
	check(t, errors.Join(w.Close(), out.Close()))
	data, err := os.ReadFile(out.Name())
	check(t, err)
	return data
}

func openBytes(data []byte) (*File, error) {
	return OpenFile(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

// eachBatch reads a file or a stream to its end.
func eachBatch(data []byte, visit func(arrow.Record)) (err error) {
	var r *Reader
	if IsFile(data) {
		var file *File
		if file, err = openBytes(data); err == nil {
			r = &file.Reader
		}
	} else {
		r, err = OpenStream(bytes.NewReader(data))
	}
	for err == nil {
		if _, err = r.Next(); err == nil {
			visit(r.Current)
		}
	}
	return err
}

func TestReadsFilesAndStreams(t *testing.T) {
	for _, isFile := range []bool{true, false} {
		for _, options := range [][]ipc.Option{nil, {ipc.WithZstd()}, {ipc.WithLZ4()}} {
			data := written(t, isFile, options...)
			var rows strings.Builder
			err := eachBatch(data, func(batch arrow.Record) { check(t, array.RecordToJSON(batch, &rows)) })
			got := strings.Join(strings.Fields(rows.String()), " ")
			if got != allRows || !errors.Is(err, io.EOF) || IsStream(data) == isFile {
				t.Errorf("file %t: got %s (%v)", isFile, got, err)
			}
		}
	}
}

func TestACutIsNeverTakenForTheEnd(t *testing.T) {
	for _, isFile := range []bool{true, false} {
		data := written(t, isFile)
		for size := range data {
			if err := eachBatch(data[:size], func(arrow.Record) {}); errors.Is(err, io.EOF) {
				t.Fatalf("file %t: %d bytes of %d pass for the whole", isFile, size, len(data))
			}
		}
	}
}

func TestAHugeCountGivesAPlainError(t *testing.T) {
	for _, isFile := range []bool{true, false} {
		data, refused := written(t, isFile), 0
		for at := 0; at+4 <= len(data); at += 4 {
			changed := bytes.Clone(data)
			copy(changed[at:], "\xff\xff\xff\x7f")
			if err := eachBatch(changed, func(arrow.Record) {}); strings.Contains(err.Error(), "runtime error") {
				t.Fatalf("file %t, byte %d: %v", isFile, at, err)
			} else if !errors.Is(err, io.EOF) {
				refused++
			}
		}
		if refused == 0 {
			t.Errorf("file %t: nothing was refused", isFile)
		}
	}
}

func TestSearchesOneColumnAndNoticesAMissingBatch(t *testing.T) {
	file, err := openBytes(written(t, true))
	check(t, err)
	for value, want := range map[string]bool{"b": true, "c": false, "x": false} {
		if got, err := file.MayContain(0, 2, value); got != want || err != nil {
			t.Errorf("the first batch may have the url %q: got %t (%v)", value, got, err)
		}
	}
	check(t, file.CheckNoGaps())
	for _, blocks := range [][]Block{file.Blocks[:1], file.Blocks[1:]} {
		if file.Blocks = blocks; file.CheckNoGaps() == nil {
			t.Errorf("%v fill the file", blocks)
		}
	}
}
