package plaintext

import (
	"fmt"
	"io"
	"strings"
)

// Lines are a text for a person to read.
type Lines []string

// Addf adds one line.
func (l *Lines) Addf(format string, args ...any) { *l = append(*l, fmt.Sprintf(format, args...)) }

// Print writes the lines, each escaped by Terminal.
func (l Lines) Print(w io.Writer) error {
	var text strings.Builder
	for _, line := range l {
		text.WriteString(Terminal(line) + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}
