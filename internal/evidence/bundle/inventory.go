package bundle

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/evidence/confirm"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/evidence/records"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/report"
)

// A mention is a capture of the fresh audit, or a part of one of its fetches. Mentions are sorted by their
// record's file and offset.
type mention struct {
	Capture  *report.URL
	Citation *history.Citation
}

// A checkedRecord is a record of the bundle with its mentions.
type checkedRecord struct {
	*records.Record
	found, listed recordRow
	captures      []*report.URL
	citations     []history.Citation
}

func (c *recordRow) String() string {
	name := strings.TrimSpace(fmt.Sprintf("%.40s %.200s", c.Type, c.URL))
	return fmt.Sprintf("the record at byte %.20s of %.40s (%s)", c.BundleOffset, c.BundleFile, name)
}

// An inventory compares the bundle's records with their list and their mentions.
type inventory struct {
	*verifier
	list     *cursor[recordRow] // records.csv, by file and line
	mentions *cursor[mention]
	captures sorter[comparedCapture]
	index    index
	// isChanged says that a record so far was not as listed, and isMoved that one was at another offset.
	isChanged, isMoved bool
}

const errNotAsListed = refusal("no capture was judged, because the records are not those that the bundle lists")

// checkRecords reads every record, and writes the index. It adds the captures of the fresh audit
// to the sorter, and returns the origins that have fetches.
func (v *verifier) checkRecords(
	archives []string, audit *report.Folder, captures sorter[comparedCapture],
) (origins map[string]bool, err error) {
	mentions := newSorter[mention](v.tempDir)
	defer mentions.Close()
	if origins, err = v.mentionFetches(audit, mentions); err != nil {
		return nil, err
	}
	if err := v.mentionCaptures(audit, mentions); err != nil {
		return nil, err
	}
	n := inventory{verifier: v, captures: captures, index: index{newSorter[bool](v.tempDir)}}
	defer n.index.Close()
	if n.mentions, err = mentions.sorted(); err != nil {
		return nil, err
	}
	defer closeInto(&err, n.mentions)
	if n.list, err = v.sortedRecordList(); err != nil {
		return nil, err
	}
	defer closeInto(&err, n.list)
	for _, name := range archives {
		if err := n.checkArchive(name); err != nil {
			return nil, err
		}
	}
	switch {
	case n.list.valid:
		return nil, n.lacksListed()
	case n.isChanged:
		return nil, errNotAsListed
	case n.isMoved:
		n.differ("the records are not at the offsets that %s gives", recordsFile)
	}
	return origins, n.index.write(v.derived.path(indexFile))
}

func (v *verifier) sortedRecordList() (*cursor[recordRow], error) {
	list := newSorter[recordRow](v.tempDir)
	defer list.Close()
	var row recordRow
	for line, err := range readList(v.path(v.info.place(recordsFile)), v.info.cellsOfRecord(&row)) {
		if err != nil {
			return nil, refusal(fmt.Sprintf("%s: %v", recordsFile, err))
		}
		if err := cmp.Or(list.add(row.BundleFile, uint64(line), row), v.ctx.Err()); err != nil {
			return nil, err
		}
	}
	return list.sorted()
}

func (v *verifier) mentionCaptures(audit *report.Folder, mentions sorter[mention]) error {
	for row, err := range report.URLs.Rows(audit) {
		if err = cmp.Or(err, v.ctx.Err()); err != nil {
			return err
		}
		if row.RecordType == string(ingest.Listed) || !row.Offset.Valid {
			return refusal(fmt.Sprintf("the capture of %.200s is not a record with a gzip member of its own", row.URL))
		}
		if err := mentions.add(v.nameOf(row.File), uint64(row.Offset.Value), mention{Capture: row}); err != nil {
			return err
		}
	}
	return nil
}

func (v *verifier) mentionFetches(audit *report.Folder, mentions sorter[mention]) (map[string]bool, error) {
	origins := map[string]bool{}
	for row, err := range report.Robots.Rows(audit) {
		if err != nil {
			return nil, err
		}
		origins[row.Origin] = true
		for _, cited := range history.Citations(row) {
			if cited.Offset.Valid && !cited.PlainFile && err == nil {
				err = mentions.add(v.nameOf(cited.File), uint64(cited.Offset.Value), mention{Citation: &cited})
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return origins, nil
}

// nameOf undoes path.
func (f folder) nameOf(path string) string {
	return filepath.ToSlash(strings.TrimPrefix(path, string(f)+string(filepath.Separator)))
}

func (n *inventory) checkArchive(name string) error {
	file, err := os.Open(n.path(name))
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	info, statErr := file.Stat()
	reader, err := records.NewReader(file, 0)
	pairer := records.Pairer[*checkedRecord]{Settled: n.confirm}
	var previous *records.Record
	for err = cmp.Or(statErr, err); err == nil; {
		var r *records.Record
		if r, err = reader.Next(); err == nil {
			err = cmp.Or(n.index.add(previous, name, r.Offset), n.checkRecord(r, name, &pairer), n.ctx.Err())
			previous = r
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	if reader.Skipped {
		n.differ("%s has bytes that are damaged, or part of no record", name)
	}
	if n.list.isIn(name) {
		return n.lacksListed()
	}
	n.passOver(name, math.MaxInt64)
	return cmp.Or(n.index.add(previous, name, info.Size()), pairer.Flush())
}

func (n *inventory) lacksListed() error {
	n.differ("%s was removed, though line %d of %s has it", n.list.value, n.list.order, recordsFile)
	return errNotAsListed
}

// passOver tells of the mentions before an offset, which no record has taken.
func (n *inventory) passOver(file string, offset int64) {
	for m := n.mentions; m.isIn(file) && int64(m.order) < offset; m.next() {
		if m.value.Capture != nil {
			n.differ("the independent reader finds no record for the capture of %.200s", m.value.Capture.URL)
		} else {
			n.note("the independent reader finds no record at byte %d of %s", m.order, file)
		}
	}
}

func (n *inventory) checkRecord(r *records.Record, file string, pairer *records.Pairer[*checkedRecord]) error {
	n.Records++
	c := &checkedRecord{Record: r, found: recordRow{
		BundleFile: file, BundleOffset: strconv.FormatInt(r.Offset, 10),
		Type: plaintext.Terminal(r.Type()), URL: plaintext.Terminal(r.Target()),
	}}
	n.passOver(file, r.Offset)
	n.takeMentions(c)
	sum := sha256.New()
	r.Read(records.ReadOptions{Copy: sum, KeepPayload: len(c.citations) > 0})
	c.found.RecordSHA256 = hex.EncodeToString(sum.Sum(nil))
	c.found.FailedDigests = strings.Join(r.Content.Digests.Failed, " and ")
	if err := n.compareWithList(c); err != nil || !r.IsWebRecord() && len(c.captures)+len(c.citations) == 0 {
		return err
	}
	return pairer.Add(c)
}

func (n *inventory) takeMentions(c *checkedRecord) {
	for m := n.mentions; m.isIn(c.found.BundleFile) && m.order == uint64(c.Offset); m.next() {
		switch said := m.value; {
		case said.Capture != nil:
			c.captures = append(c.captures, said.Capture)
		case !slices.Contains(c.citations, *said.Citation): // Thousands of revisits may say the same.
			c.citations = append(c.citations, *said.Citation)
		}
	}
}

// compareWithList compares a record with the list's next row. It fails if that is of another record,
// since no later row would be in step either.
func (n *inventory) compareWithList(c *checkedRecord) error {
	found, listed, line := &c.found, n.list.value, n.list.order
	switch {
	case n.list.valid && n.list.group < found.BundleFile:
		return n.lacksListed()
	case !n.list.isIn(found.BundleFile):
		n.differ("%s was added: %s does not have it", found, recordsFile)
		return errNotAsListed
	case found.Type != listed.Type || found.URL != listed.URL:
		n.differ("%s is not %s, which line %d of %s has in its place", found, listed, line, recordsFile)
		return errNotAsListed
	case found.RecordSHA256 != listed.RecordSHA256:
		n.differ("%s was changed: it does not have the SHA-256 on line %d of %s", found, line, recordsFile)
		n.isChanged = true
	}
	c.listed, n.isMoved = *listed, n.isMoved || found.BundleOffset != listed.BundleOffset
	if listed.Masked != "" {
		n.Masked++
	}
	n.list.next()
	switch failed := found.FailedDigests; {
	case c.Content.Err != nil:
		n.differ("%s: %v", found, c.Content.Err)
	case failed == "":
	case failed == listed.FailedDigests:
		n.note("%s does not match its own %s, as was already so in the source", found, failed)
	default:
		n.differ("%s does not match its own %s", found, failed)
	}
	return nil
}

// confirm compares a record, now that it is paired, with what the fresh audit says of it.
func (n *inventory) confirm(c, _ *checkedRecord) error {
	compared := comparedCapture{SourceFile: c.listed.File, SourceOffset: c.listed.Offset}
	for _, cited := range c.citations {
		n.confirmClaim(c, cited.Claim)
		compared.IsOriginal = compared.IsOriginal || cited.Role == history.RoleOriginal
	}
	for _, compared.Row = range c.captures {
		n.confirmClaim(c, history.ClaimOf(compared.Row))
		if err := n.captures.add(captureKey(compared.Row.URL, c.found.RecordSHA256), 0, compared); err != nil {
			return err
		}
	}
	return nil
}

func (n *inventory) confirmClaim(c *checkedRecord, claim confirm.Claim) {
	switch check := confirm.Compare(claim, c.Record); {
	case check.Result == confirm.Contradicted:
		n.differ("the two readers disagree on %s: %s", &c.found, check.Detail)
	case check.Result == confirm.NotConfirmed && !check.FailsDigest: // A failed digest has been told already.
		n.note("the independent reader cannot confirm %s: %s", &c.found, check.Detail)
	}
}
