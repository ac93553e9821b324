package main

import "testing"

func TestByteSize(t *testing.T) {
	for text, want := range map[string]byteSize{
		"256MiB": 256 << 20, "2g": 2 << 30, "1.5 GiB": 3 << 29, "500MB": 500e6, "1048576": 1 << 20,
		"512": 0, "lots": 0, "-1GiB": 0, "9999TiB": 0,
	} {
		var got, again byteSize
		if err := got.Set(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q: got %d, %v; want %d", text, got, err, want)
		}
		// An engine's tasks are given the size as it prints.
		if err := again.Set(got.String()); want != 0 && (err != nil || again != got) {
			t.Errorf("%q prints as %q, which reads as %d, %v", text, got.String(), again, err)
		}
	}
}

func TestTheDefaultMemoryGrowsWithTheWorkers(t *testing.T) {
	for _, c := range []struct{ workers, available, want int64 }{
		{1, 64, 2}, {4, 64, 2}, {16, 64, 8}, {64, 16, 8}, {16, 3, 2}, {16, 0, 2},
	} {
		if got := memoryFor(int(c.workers), func() int64 { return c.available << 30 }); got != c.want<<30 {
			t.Errorf("%d workers with %d GiB get %d bytes", c.workers, c.available, got)
		}
	}
}
