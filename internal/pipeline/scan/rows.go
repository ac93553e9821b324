package scan

import "github.com/robotsaudit/robotsaudit/ingest"

// A rowBatch holds rows of a table or log between reading and emitting. All that is done for a row is more code than
// the CPU's caches hold, so each step is taken for a batch of rows before the next. That also lets the CPU wait for
// the senders of several rows at once. A record of an archive gains nothing by this, and may hold a large body.
type rowBatch struct {
	rows    [batchRows]ingest.Capture
	hashes  [batchRows]uint64 // of the User-Agents
	senders [batchRows]sender
	count   int
}

const batchRows = 32

func (s *scanner) addRow(row *ingest.Capture) error {
	b := &s.rows
	b.rows[b.count] = *row
	if b.count++; b.count < batchRows {
		return nil
	}
	return s.emitRows()
}

// emitRows empties the batch.
func (s *scanner) emitRows() error {
	b := &s.rows
	rows := b.rows[:b.count]
	b.count = 0
	for i := range rows {
		b.hashes[i] = senderHash(&rows[i])
	}
	for i := range rows {
		b.senders[i] = s.senders.byHash[b.hashes[i]]
	}
	for i := range rows {
		if b.senders[i].program == nil {
			b.senders[i] = s.senderOf(&rows[i])
		}
		if err := s.emitCapture(&rows[i], b.senders[i]); err != nil {
			return err
		}
	}
	return nil
}
