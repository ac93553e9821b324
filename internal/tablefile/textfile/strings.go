package textfile

import "strings"

// Strings makes strings that share allocations of a few kilobytes, so that a row costs none of its own. Whoever keeps
// a few of many such strings for long should clone them.
type Strings struct{ block strings.Builder }

const blockSize = 4 << 10

// Of returns a string of text.
func (s *Strings) Of(text []byte) string {
	if len(text) > blockSize/4 {
		return string(text)
	}
	s.reserve(len(text))
	s.block.Write(text)
	return s.last(len(text))
}

// Join returns a string of the parts, one after another.
func (s *Strings) Join(parts ...string) string {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	s.reserve(size)
	for _, part := range parts {
		s.block.WriteString(part)
	}
	return s.last(size)
}

func (s *Strings) reserve(size int) {
	if s.block.Cap()-s.block.Len() < size {
		s.block.Reset()
		s.block.Grow(max(size, blockSize))
	}
}

func (s *Strings) last(size int) string { return s.block.String()[s.block.Len()-size:] }
