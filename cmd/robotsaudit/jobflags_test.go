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
