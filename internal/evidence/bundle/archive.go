package bundle

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/evidence/records"
)

// An archiveWriter writes one archive of the bundle, with a gzip member for each record.
type archiveWriter struct {
	*builder
	number int
	source string

	name       string
	file       *output // is created for the first record
	info       *sourceRecord
	maskBuffer []byte

	// An audit takes an unanswered request for an outage only if records of other URLs lie on both
	// sides of it, since the response might else be in another file. Where those are left out,
	// a note stands in their place.
	lastTarget    string
	hasTwoTargets bool
	endsInOutage  bool
}

const omissionNote = "Records of other URLs lay here in the source, and were left out."

func (w *archiveWriter) write(s *sourceRecord) error {
	if s.info != nil && s.info != w.info {
		w.info = s.info
		if err := w.writeRecord(s.info); err != nil {
			return err
		}
	}
	if s.Target() != w.lastTarget {
		w.hasTwoTargets, w.lastTarget, w.endsInOutage = w.lastTarget != "", s.Target(), false
	}
	if s.IsRequest() && slices.ContainsFunc(s.needs, func(n neededRecord) bool { return n.IsOutage }) {
		w.endsInOutage = true
		if !w.hasTwoTargets {
			if err := w.writeOmission(); err != nil {
				return err
			}
		}
	}
	for _, part := range append([]*sourceRecord{s}, s.segments...) {
		if err := w.writeRecord(part); err != nil {
			return err
		}
	}
	return nil
}

func (w *archiveWriter) writeRecord(s *sourceRecord) error {
	row := recordRow{
		Type: s.Type(), URL: w.shown(s.Target()), File: w.names.Of(w.source),
		FailedDigests: strings.Join(s.Content.Digests.Failed, " and "),
	}
	if s.Offset != records.NoOffset {
		row.Offset = strconv.FormatInt(s.Offset, 10)
	}
	content, err := w.maskSecrets(s, &row)
	if err == nil {
		err = w.writeMember(&row, s.IsARC, content, len(s.held.start))
	}
	if err != nil {
		return err
	}
	for _, needed := range s.needs {
		if needed.Number != 0 {
			err = errors.Join(err, w.found.add("", uint64(needed.Number), foundCapture{RecordSHA256: row.RecordSHA256}))
		}
	}
	return err
}

// shown returns a text with its URLs as the bundle's records have them.
func (e *exporter) shown(text string) string {
	if e.keepsSecrets {
		return text
	}
	return records.MaskUsers(text)
}

// maskSecrets returns the record as the bundle is to hold it, and notes in the row what was masked.
func (w *archiveWriter) maskSecrets(s *sourceRecord, row *recordRow) (io.Reader, error) {
	masked := s.held
	masked.start = append(w.maskBuffer[:0], s.held.start...)
	if w.maskBuffer = masked.start; !w.keepsSecrets {
		row.Masked = strings.Join(s.Mask(masked.start), " ")
	}
	if row.Masked == "" {
		return s.held.open(), nil
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, s.held.open()); err != nil {
		return nil, err
	}
	row.OriginalSHA256 = hex.EncodeToString(sum.Sum(nil))
	return s.WithNewDigest(masked.open)
}

// leastCompressed is the size below which a record's member is not compressed. The little that it would
// shrink is not worth the tables that each writer and reader would build for it.
const leastCompressed = 1 << 10

// writeMember writes a record of about that size, and lists it. It fills in the row's place and digest.
func (w *archiveWriter) writeMember(row *recordRow, isARC bool, content io.Reader, size int) (err error) {
	if w.file == nil {
		w.name, w.hasWARC = nameArchive(w.number, w.source, isARC), w.hasWARC || !isARC
		if w.file, err = createOutput(w.path(w.name)); err != nil {
			return err
		}
	}
	start := w.file.size
	sum := sha256.New()
	member := w.compressed
	if size < leastCompressed {
		member = w.stored
	}
	member.Reset(w.file)
	_, err = io.Copy(io.MultiWriter(member, sum), content)
	if err := errors.Join(err, member.Close()); err != nil {
		return err
	}
	row.BundleFile, row.BundleOffset = w.name, strconv.FormatInt(start, 10)
	row.RecordSHA256 = hex.EncodeToString(sum.Sum(nil))
	return w.recordList.write(row.cells())
}

func (w *archiveWriter) writeOmission() error {
	return w.writeNote("metadata", history.OriginOf(w.lastTarget).String()+"/", omissionNote)
}

// writeNote writes a record of robotsaudit's own. Its date is fixed, so that the bundle's bytes are.
func (w *archiveWriter) writeNote(recordType, target, note string) error {
	w.noteCount++
	block := "software: robotsaudit\r\ndescription: " + note + "\r\n"
	header := fmt.Sprintf("WARC/1.1\r\nWARC-Type: %s\r\nWARC-Record-ID: <urn:robotsaudit:note:%d>\r\n"+
		"WARC-Date: 1980-01-01T00:00:00Z\r\nContent-Type: application/warc-fields\r\nContent-Length: %d\r\n",
		recordType, w.noteCount, len(block))
	if target != "" {
		header += "WARC-Target-URI: " + target + "\r\n"
	}
	record := header + "\r\n" + block + "\r\n\r\n"
	return w.writeMember(&recordRow{Type: recordType, URL: target}, false, strings.NewReader(record), len(record))
}

func (w *archiveWriter) Close() (err error) {
	if w.file == nil {
		return nil
	}
	if w.endsInOutage {
		err = w.writeOmission()
	}
	return errors.Join(err, w.file.Close())
}
