package engine

import "strings"

const (
	tailBytes = 8 << 10
	tailLines = 15
)

// A tail keeps the end of a log, which is where the error is.
type tail struct{ kept []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-tailBytes):]
	return len(p), nil
}

func (t *tail) String() string { return lastLines(t.kept) }

func lastLines(log []byte) string {
	lines := strings.Split(strings.TrimSpace(string(log[max(0, len(log)-tailBytes):])), "\n")
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}
