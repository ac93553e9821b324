package corpus

import (
	"errors"
	"io"

	"github.com/robotsaudit/robotsaudit/internal/tablefile"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
)

// A textSplitter copies lines. Titles and the header go to both outputs, and
// blank lines and comments stay with the kept rows.
type textSplitter struct {
	text          *tablefile.Text
	kept, removed *textfile.Writer
	last          *textfile.Writer // that took the last row
}

func splitText(rows *decider, text *tablefile.Text, kept, removed io.Writer) (err error) {
	s := &textSplitter{text: text}
	if s.kept, err = text.Layout().NewWriter(kept); err != nil {
		return err
	}
	if s.removed, err = text.Layout().NewWriter(removed); err != nil {
		return err
	}
	text.Skipped = s.copySkipped
	if err := rows.each(s.copyRow); err != nil {
		return err
	}
	return errors.Join(s.kept.Close(), s.removed.Close())
}

func (s *textSplitter) copyRow(remove bool, agents []string) error {
	if remove {
		s.last = s.removed
		return s.copyWithAgents(agents)
	}
	s.last = s.kept
	return s.copyTo(s.kept)
}

func (s *textSplitter) copySkipped(kind tablefile.LineKind) error {
	switch kind {
	case tablefile.Title:
		return errors.Join(s.copyTo(s.kept), s.copyTo(s.removed))
	case tablefile.Header:
		return errors.Join(s.copyTo(s.kept), s.copyWithAgents(nil))
	case tablefile.RestOfRow:
		return s.copyTo(s.last)
	}
	return s.copyTo(s.kept)
}

func (s *textSplitter) copyTo(out *textfile.Writer) error {
	_, err := out.Write(s.text.Raw())
	return err
}

func (s *textSplitter) copyWithAgents(agents []string) error {
	raw, edit := s.text.Raw(), s.text.SetColumn(agentsColumn, agents)
	// The writer keeps its first error, so the last write reports any.
	_, _ = s.removed.Write(raw[:edit.From])
	_, _ = s.removed.WriteString(edit.Text)
	_, err := s.removed.Write(raw[edit.To:])
	return err
}
