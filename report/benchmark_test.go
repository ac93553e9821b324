package report

import (
	"bytes"
	"io"
	"runtime"
	"testing"
)

// BenchmarkWriteURLs writes one row per iteration.
func BenchmarkWriteURLs(b *testing.B) {
	rows := crawlRows(100_000)
	for _, f := range formats {
		b.Run(string(f), func(b *testing.B) {
			w := URLs.NewWriter(io.Discard, f)
			for i := range b.N {
				if err := w.Write(&rows[i%len(rows)]); err != nil {
					b.Fatal(err)
				}
			}
			if err := w.Close(); err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(w.sink.offset)/float64(b.N), "file-B/row")
		})
	}
}

func BenchmarkReadURLs(b *testing.B) {
	rows := crawlRows(100_000)
	for _, f := range formats {
		file := write(b, URLs, f, rows)
		b.Run(string(f), func(b *testing.B) {
			for b.Loop() {
				for _, err := range URLs.Read(bytes.NewReader(file), int64(len(file))) {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(rows)), "ns/row")
		})
	}
}

func BenchmarkWriteTinyTable(b *testing.B) {
	rows := crawlRows(10)
	for _, f := range formats {
		b.Run(string(f), func(b *testing.B) {
			for b.Loop() {
				write(b, URLs, f, rows)
			}
		})
	}
}

// BenchmarkHeldMemory reports the most that all eight writers hold at once.
func BenchmarkHeldMemory(b *testing.B) {
	for _, f := range formats {
		b.Run(string(f), func(b *testing.B) {
			var total float64
			for b.Loop() {
				total = held(b, URLs, f) + held(b, Sites, f) + held(b, Robots, f) + held(b, Bodies, f) +
					held(b, Groups, f) + held(b, Rules, f) + held(b, Problems, f) + held(b, Signals, f)
			}
			b.ReportMetric(total/(1<<20), "MiB")
		})
	}
}

// held returns the heap that a writer keeps when a row group is all but full.
func held[Row any](b *testing.B, table Table[Row], f Format) float64 {
	rows, _ := randomRows[Row](50_000)
	before := liveHeap()
	w := table.NewWriter(io.Discard, f)
	for i := 0; i < len(rows) || w.bytes < table.groupBytes*99/100; i++ {
		if err := w.Write(&rows[i%len(rows)]); err != nil {
			b.Fatal(err)
		}
	}
	defer runtime.KeepAlive([]any{w, rows})
	return liveHeap() - before
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // empties the pools
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
