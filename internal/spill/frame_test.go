package spill

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestCompressionPausesAfterDataThatGainsLittle(t *testing.T) {
	noise, text := make([]byte, 1000), bytes.Repeat([]byte("Disallow: "), 100)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	var f framer
	f.appendFrame(nil, noise)
	for i := range storedBetweenTrials + 2 {
		frame := f.appendFrame([]byte("x"), text)[1:]
		got, err := decodeFrame(nil, frame)
		if isStored := len(frame) > len(text); err != nil || !bytes.Equal(got, text) || isStored != (i < storedBetweenTrials) {
			t.Fatalf("frame %d has %d bytes, and gives %q (%v)", i, len(frame), got, err)
		}
	}
}
