package plaintext

import (
	"bytes"
	"encoding/json"
	"testing"
)

func TestJSONEscapesControlsAndKeepsTheValue(t *testing.T) {
	const value = "é\x1b\x7f\u009b\u202e\u2066\U000e0041😀"
	const want = `"é\u001b\u007f\u009b\u202e\u2066\udb40\udc41😀"` + "\n"
	var out bytes.Buffer
	if err := NewJSONEncoder(&out).Encode(value); err != nil || out.String() != want {
		t.Fatalf("got %q, %v", &out, err)
	}
	var decoded string
	if err := json.Unmarshal(out.Bytes(), &decoded); err != nil || decoded != value {
		t.Errorf("it reads back as %q, %v", decoded, err)
	}
}
