package bundle

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/evidence/records"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// A mention is a record as one of three sources has it. Mentions are sorted by the record's SHA-256.
type mention struct {
	Source int
	Line   int `json:",omitempty"` // of a list
	Record carried
}

// The values of mention.Source.
const (
	inArchive = iota
	inRecordList
	inFindings
)

func (c *carried) String() string {
	name := strings.TrimSpace(fmt.Sprintf("%.40s %.200s", c.Type, c.URL))
	return fmt.Sprintf("the record at byte %.20s of %.40s (%s)", c.BundleOffset, c.BundleFile, name)
}

// checkInventory reads every record, checks its digests, and compares the records with the two lists.
func (v *verifier) checkInventory() (err error) {
	mentions := newSorter[mention](v.tempDir)
	defer mentions.Close()
	names, err := v.names()
	if err != nil {
		return err
	}
	for _, name := range names {
		if archiveName.MatchString(name) {
			if err := v.readArchive(name, mentions); err != nil {
				return err
			}
		}
	}
	if err := v.readLists(mentions); err != nil {
		return err
	}
	sorted, err := mentions.sorted()
	if err != nil {
		return err
	}
	for sorted.valid {
		v.compareMentions(sorted.takeGroup())
	}
	return sorted.Close()
}

func (v *verifier) readArchive(name string, mentions sorter[mention]) error {
	file, err := os.Open(v.path(name))
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	reader, err := records.NewReader(file, 0)
	if err != nil || reader.WhyNoRecord() != nil {
		v.differ("%s does not start with a record", name)
		return nil //nolint:nilerr // It is a fault of the bundle.
	}
	for {
		r, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if err := v.readRecord(r, name, mentions); err != nil {
			return err
		}
	}
	if reader.Skipped {
		v.differ("%s has bytes that are damaged, or part of no record", name)
	} else {
		v.readable = append(v.readable, v.path(name))
	}
	return nil
}

func (v *verifier) readRecord(r *records.Record, file string, mentions sorter[mention]) error {
	v.Records++
	sum := sha256.New()
	content, err := r.Read(records.ReadOptions{Copy: io.MultiWriter(budgetWriter{v}, sum)})
	if errors.Is(err, errTooLarge) || v.ctx.Err() != nil {
		return cmp.Or(v.ctx.Err(), err)
	}
	found := carried{
		BundleFile: file, BundleOffset: strconv.FormatInt(r.Offset, 10), Type: plaintext.Terminal(r.Type()),
		URL: plaintext.Terminal(r.Target()), FailedDigests: strings.Join(content.Digests.Failed, " and "),
	}
	if err != nil {
		v.differ("%s: %v", &found, err)
	}
	return mentions.add(hex.EncodeToString(sum.Sum(nil)), 0, mention{Source: inArchive, Record: found})
}

func (v *verifier) readLists(mentions sorter[mention]) error {
	var listed carried
	for line, err := range readList(v.path(recordsFile), &listed) {
		if err != nil {
			v.differ("%s: %v", recordsFile, err)
		} else if err := mentions.add(listed.RecordSHA256, 0, mention{inRecordList, line, listed}); err != nil {
			return err
		}
	}
	var f finding
	for line, err := range readList(v.path(findingsFile), &f) {
		if err != nil || f.RecordSHA256 == "" { // The list's faults are told when the findings are judged.
			continue
		}
		cited := carried{URL: f.URL, File: f.File, Offset: f.Offset}
		if err := mentions.add(f.RecordSHA256, 0, mention{inFindings, line, cited}); err != nil {
			return err
		}
	}
	return nil
}

// compareMentions compares those of one SHA-256. There are several from a source if it holds identical records.
func (v *verifier) compareMentions(all []mention) {
	var bySource [inFindings + 1][]mention
	for _, m := range all {
		bySource[m.Source] = append(bySource[m.Source], m)
	}
	found, listed := bySource[inArchive], bySource[inRecordList]
	common := min(len(found), len(listed))
	for i := range common {
		v.compareRecord(&found[i].Record, listed[i])
	}
	for _, m := range found[common:] {
		v.differ("%s was changed or added: %s does not have its SHA-256", &m.Record, recordsFile)
		if m.Record.FailedDigests != "" {
			v.differ("%s does not match its own %s", &m.Record, m.Record.FailedDigests)
		}
	}
	for _, m := range listed[common:] {
		v.differ("%s was changed or removed: no record has the SHA-256 on line %d of %s",
			&m.Record, m.Line, recordsFile)
	}
	places := map[[2]string]bool{}
	for _, m := range listed {
		// An audit gives no offset to a record that does not have its gzip member to itself.
		places[[2]string{m.Record.File, m.Record.Offset}], places[[2]string{m.Record.File, ""}] = true, true
	}
	for _, m := range bySource[inFindings] {
		if len(listed) > 0 && !places[[2]string{m.Record.File, m.Record.Offset}] {
			v.differ("%s: its source file or offset is not that in %s", findingName(m.Line, m.Record.URL), recordsFile)
		}
	}
}

func (v *verifier) compareRecord(found *carried, listed mention) {
	stated := &listed.Record
	switch {
	case found.BundleFile != stated.BundleFile || found.Type != stated.Type || found.URL != stated.URL:
		v.differ("%s is not as line %d of %s describes it", found, listed.Line, recordsFile)
	case found.FailedDigests == "":
	case found.FailedDigests == stated.FailedDigests:
		v.note("%s does not match its own %s, as was already so in the source",
			found, found.FailedDigests)
	default:
		v.differ("%s does not match its own %s", found, found.FailedDigests)
	}
}

func findingName(line int, url string) string {
	return fmt.Sprintf("line %d of %s (%.200s)", line, findingsFile, url)
}
