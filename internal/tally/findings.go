package tally

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
)

// Findings counts disallowed captures, in step with analyze.Findings. In JSON it has a key for each.
type Findings [len(analyze.Findings)]int64

// rankOf returns the place of a finding among them, the gravest first.
func rankOf(f analyze.Finding) int { return slices.Index(analyze.Findings[:], f) }

// Of returns the count of one finding.
func (f Findings) Of(finding analyze.Finding) int64 { return f[rankOf(finding)] }

func (f *Findings) merge(other Findings) {
	for i, n := range other {
		f[i] += n
	}
}

// MarshalJSON writes an object.
func (f Findings) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	for i, finding := range analyze.Findings {
		text = fmt.Appendf(text, "%q:%d,", finding, f[i])
	}
	return append(text[:len(text)-1], '}'), nil
}

// UnmarshalJSON reads an object.
func (f *Findings) UnmarshalJSON(text []byte) error {
	var counts map[analyze.Finding]int64
	err := json.Unmarshal(text, &counts)
	for i, finding := range analyze.Findings {
		f[i] = counts[finding]
	}
	return err
}
