package bundle

import (
	"io"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// bulletList returns a heading and its items, of which there are count in all.
func bulletList(heading string, items []string, count int) plaintext.Lines {
	if count == 0 {
		return nil
	}
	text := plaintext.Lines{"", heading}
	for _, item := range items {
		text.Addf("  - %s", item)
	}
	if count > len(items) {
		text.Addf("  - and %s more", plaintext.Number(count-len(items)))
	}
	return text
}

// Limits says what the bundle cannot show.
func (v *Verification) Limits() []string {
	list := []string{
		"that the archive is authentic: whoever can write a record can write its digests, " +
			"and a User-Agent can be forged",
		"that no other fetch of robots.txt exists: one that is not in the bundle might have allowed a capture",
	}
	add := func(count int, text string) {
		if count > 0 {
			list = append(list, text+plaintext.Number(count))
		}
	}
	add(v.WithoutRecord+v.LeftOut, "that a capture with no record was made as the list says; the list has ")
	add(len(v.info.Supplied), "that a site served a supplied robots.txt; the bundle has ")
	add(len(v.info.Addresses), "that a list of a crawler's addresses is its operator's; the bundle has ")
	return list
}

// Omissions says what the bundle does not carry.
func (v *Verification) Omissions() (list []string) {
	add := func(count int, noun, text string) {
		if count > 0 {
			list = append(list, plaintext.Count(count, noun)+" "+text)
		}
	}
	add(v.info.Withheld, "request", "of a server's log left out, since the client is not shown to be a crawler")
	add(v.Masked, "record", "with cookies or credentials masked")
	add(v.WithoutRecord, "capture", "listed with no record, because a row of a log, a table or a HAR has none")
	add(v.LeftOut, "capture", "listed with the record left out, because the verdict, which is not disallowed, "+
		"rests on damage or on records that the bundle cannot hold")
	add(v.info.FetchesLeftOut, "request", "for robots.txt left out, for having neither a record nor a file")
	unhashed := slices.DeleteFunc(slices.Clone(v.info.Sources), func(f sourceFile) bool { return f.SHA256 != "" })
	add(len(unhashed), "source file", "named with no SHA-256, being missing or changed at the export")
	return list
}

func (v *Verification) addDigests(text *plaintext.Lines) {
	if v.SHA256 != "" {
		text.Addf("SHA-256 %s", v.SHA256)
	}
	if v.PackageHash != "" {
		text.Addf("%s, which has the hash of each file: %s", packageFile, v.PackageHash)
	}
}

// WriteText writes the outcome for people to read.
func (v *Verification) WriteText(w io.Writer, name string) error {
	var text plaintext.Lines
	switch {
	case v.DifferenceCount > 0:
		text.Addf("FAILED: %s has %s", name, plaintext.Count(v.DifferenceCount, "difference"))
	case len(v.Unchecked) > 0:
		text.Addf("VERIFIED, BUT %s NOT CHECKED: %s", strings.Join(v.Unchecked, ", "), name)
	default:
		text.Addf("VERIFIED: %s", name)
	}
	if v.OtherRelease != "" && v.DifferenceCount+len(v.Unchecked) > 0 {
		text.Addf("The bundle says that another release wrote it (%s), which may judge otherwise.",
			v.OtherRelease)
	}
	if len(v.Unchecked) > 0 {
		text.Addf("What was not checked differs from what this release writes, and may have been edited. Go by %s.",
			v.info.place(findingsFile))
	}
	v.addDigests(&text)
	text.Addf("Checked %s and %s, and judged %s of %s again.", plaintext.Count(v.Files, "file"),
		plaintext.Count(v.Records, "record"), plaintext.Number(v.Judged), plaintext.Count(v.Captures, "listed capture"))
	text = append(text, bulletList("What differs:", v.Differences, v.DifferenceCount)...)
	text = append(text, bulletList("Notes:", v.Notes, v.NoteCount)...)
	text = append(text, bulletList("This cannot prove:", v.Limits(), len(v.Limits()))...)
	return text.Print(w)
}

// WriteSummary writes what export packed, for people to read.
func (v *Verification) WriteSummary(w io.Writer, name string) error {
	var text plaintext.Lines
	text.Addf("Wrote %s: %s, %s disallowed, with %s.", name, plaintext.Count(v.Captures, "capture"),
		plaintext.Number(v.Disallowed), plaintext.Count(v.Records, "record"))
	for _, f := range v.Findings {
		text.Addf("  %s: %s (%s)", f.Label, plaintext.Number(f.Captures), f.Meaning)
	}
	v.addDigests(&text)
	notes := append(v.Omissions(), v.Notes...)
	if v.Captures+v.info.Withheld == 0 {
		notes = append(notes, "the audit has no disallowed capture to list; --site and --url pack others")
	}
	if n := len(v.info.Supplied); n > 0 {
		notes = append(notes, plaintext.Count(n, "supplied file")+" carried in supplied/; "+
			"verify uses those, and run needs them as --robots")
	}
	text = append(text, bulletList("Notes:", notes, len(notes)+v.NoteCount-len(v.Notes))...)
	text.Addf("")
	text.Addf("Anyone can check it with: robotsaudit verify %s", plaintext.ShellWord(name))
	return text.Print(w)
}
