package bundle

import (
	"fmt"
	"io"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// limits says what no bundle can show.
var limits = []string{
	"that the archive is authentic: whoever can write a record can write its digests, and a User-Agent can be forged",
	"that no other fetch of robots.txt exists: one that is not in the bundle might have allowed a capture",
}

// lines gathers text for a terminal.
type lines struct{ strings.Builder }

func (l *lines) add(format string, args ...any) {
	l.WriteString(plaintext.Terminal(fmt.Sprintf(format, args...)) + "\n")
}

// addList adds a heading and its items, of which there are count in all.
func (l *lines) addList(heading string, items []string, count int) {
	if count == 0 {
		return
	}
	l.add("")
	l.add("%s", heading)
	for _, item := range items {
		l.add("  - %s", item)
	}
	if count > len(items) {
		l.add("  - and %s more", plaintext.Number(count-len(items)))
	}
}

// WriteText writes the outcome for people to read.
func (v *Verification) WriteText(w io.Writer, name string) error {
	var text lines
	if v.DifferenceCount == 0 {
		text.add("VERIFIED: %s", name)
	} else {
		text.add("FAILED: %s has %s", name, plaintext.Count(v.DifferenceCount, "difference"))
	}
	text.add("SHA-256 %s", v.SHA256)
	text.add("Checked %s and %s, and judged %s of %s again.", plaintext.Count(v.Files, "file"),
		plaintext.Count(v.Records, "record"), plaintext.Number(v.Judged), plaintext.Count(v.Captures, "listed capture"))
	text.addList("What differs:", v.Differences, v.DifferenceCount)
	text.addList("Notes:", v.Notes, v.NoteCount)
	unproved := append([]string{}, limits...)
	if n := v.WithoutRecord + v.LeftOut; n > 0 {
		unproved = append(unproved,
			"that a capture with no record was made; the list has "+plaintext.Number(n))
	}
	if v.Supplied > 0 {
		unproved = append(unproved,
			"that a site served a supplied robots.txt; the bundle has "+plaintext.Number(v.Supplied))
	}
	text.addList("This cannot prove:", unproved, len(unproved))
	_, err := io.WriteString(w, text.String())
	return err
}

// omissions says what the bundle could not carry.
func (v *Verification) omissions() (list []string) {
	add := func(count int, noun, text string) {
		if count > 0 {
			list = append(list, plaintext.Count(count, noun)+" "+text)
		}
	}
	add(v.WithoutRecord, "capture", "listed with no record, because a row of a log, a table or a HAR has none")
	add(v.LeftOut, "capture", "listed with the record left out, because the verdict, which is not disallowed, "+
		"rests on damage or on records that the bundle cannot hold")
	add(v.FetchesLeftOut, "request", "for robots.txt left out, for having neither a record nor a file")
	return list
}

// WriteSummary writes what export packed, for people to read.
func (v *Verification) WriteSummary(w io.Writer, name string) error {
	var text lines
	text.add("Wrote %s: %s, %s disallowed, with %v.", name, plaintext.Count(v.Captures, "capture"),
		plaintext.Number(v.Disallowed), plaintext.Count(v.Records, "record"))
	text.add("SHA-256 %s", v.SHA256)
	notes := append(v.omissions(), v.Notes...)
	if v.Captures == 0 {
		notes = append(notes, "the audit has no disallowed capture; --site and --url pack others")
	}
	if v.Supplied > 0 {
		notes = append(notes, plaintext.Count(v.Supplied, "supplied file")+" carried in supplied/; "+
			"verify uses those, and run needs them as --robots")
	}
	text.addList("Notes:", notes, len(notes)+v.NoteCount-len(v.Notes))
	text.add("")
	text.add("Anyone can check it with: robotsaudit verify %s", plaintext.ShellWord(name))
	_, err := io.WriteString(w, text.String())
	return err
}
