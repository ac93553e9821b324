package bundle

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
)

// A sourceState says whether a file that the bundle draws on is still the audited one.
type sourceState int

const (
	judgeBySize  sourceState = iota
	holdsLines               // it is a log, with every listed line in its place, and may have grown since
	hasLostLines             // it is a log that has changed
)

// findLines reads each log again, for the lines of the listed captures. One that is not at hand gives none.
func (b *builder) findLines() (err error) {
	queries, err := b.lineQueries.sorted()
	if err != nil {
		return err
	}
	defer closeInto(&err, queries)
	for queries.valid {
		name := queries.group
		ofLog := func(yield func(history.LineQuery) bool) {
			for queries.isIn(name) && yield(*queries.value) {
				queries.next()
			}
		}
		hasAll, err := b.tables.FindLines(b.ctx, b.archives, name, ofLog, func(id int, line history.WrittenLine) error {
			for name, value := range line.Fields {
				line.Fields[name] = b.shown(value)
			}
			return b.found.add("", uint64(id), foundCapture{Line: line})
		})
		if err != nil {
			return err
		}
		if b.sources[name] = holdsLines; !hasAll {
			b.sources[name] = hasLostLines
		}
		for queries.isIn(name) {
			queries.next()
		}
	}
	return nil
}

// hashSources lists the files that the bundle draws on. A WACZ is listed once for all its archives.
func (b *builder) hashSources() error {
	files := map[string]sourceState{}
	for name, state := range b.sources {
		container, _ := b.archives.CutMember(name)
		files[container] = max(files[container], state)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if _, isHashed := b.hashed[name]; !isHashed {
			b.hashed[name] = b.hashSource(name, files[name])
		}
		b.info.Sources = append(b.info.Sources, b.hashed[name])
		if err := b.ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// hashSource hashes the bytes that were audited. It gives no digest for a file that is missing, or has changed.
func (b *builder) hashSource(name string, state sourceState) sourceFile {
	described := sourceFile{Name: b.names.Of(name)}
	file, err := b.archives.Open(b.ctx, name)
	if err != nil {
		return described
	}
	defer file.Close() //nolint:errcheck // only read
	if state == hasLostLines || state == judgeBySize && file.Change != "" {
		return described
	}
	sum, size := sha256.New(), cmp.Or(file.AuditedSize, file.Size)
	if _, err := io.CopyN(sum, file, size); err == nil {
		described.Bytes, described.SHA256 = size, hex.EncodeToString(sum.Sum(nil))
	}
	return described
}
