package scan

import (
	"context"
	"maps"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

// A Result is what a scan task, or several in sequence, leaves to the later stages.
type Result struct {
	// Sorted lists the sorted files of each stream, in the order of the inputs.
	Sorted         [streamCount][]spill.SortedFile
	Inputs         []InputCounts
	Clients        Clients
	Selection      Selection
	PendingFetches int64 // counts the records of the Pending stream
	Samples        []Sample
	// Senders holds the record.Sender that each SenderNumber stands for. Which senders have a number, and what it
	// is, depends on the timing of the workers, so nothing in the output may.
	Senders map[int][]byte `json:",omitempty"`
}

// InputCounts are what was found in one input.
type InputCounts struct {
	Input        int
	Size         int64
	Records      int64
	OtherTargets int64
	NoRequest    int64
	Captures     int64 // without requests, whose responses may be in other inputs
	Problems     int64
	SkippedRows  int64      `json:",omitempty"` // of a table of files, with neither a body nor a status
	Copies       CopyCounts `json:",omitzero"`
	Lost         bool       // whether any record was lost
	// Columns names the columns that were chosen in a table.
	Columns map[string]string `json:",omitempty"`
	// PieceCaptures tells how many captures each piece held, if there were several.
	PieceCaptures []int64 `json:",omitempty"`
}

// add appends what follows r in the order of the inputs.
func (r *Result) add(next *Result) {
	for stream, sorted := range next.Sorted {
		r.Sorted[stream] = append(r.Sorted[stream], sorted...)
	}
	r.Inputs = append(r.Inputs, next.Inputs...)
	r.Samples = append(r.Samples, next.Samples...)
	if r.Senders == nil {
		r.Senders = map[int][]byte{}
	}
	maps.Copy(r.Senders, next.Senders)
	r.PendingFetches += next.PendingFetches
	r.Clients.add(&next.Clients)
	r.Selection.add(&next.Selection)
}

// add adds the counts of the next piece of the same input.
func (c *InputCounts) add(piece InputCounts) {
	c.Records += piece.Records
	c.OtherTargets += piece.OtherTargets
	c.NoRequest += piece.NoRequest
	c.Columns = piece.Columns // Every piece chooses the same.
	c.Captures += piece.Captures
	c.Problems += piece.Problems
	c.SkippedRows += piece.SkippedRows
	c.Copies.add(piece.Copies)
	c.Lost = c.Lost || piece.Lost
	c.PieceCaptures = append(c.PieceCaptures, piece.Captures)
}

func loadScanResults(ctx context.Context, job *work.Job) (*Result, error) {
	all := new(Result)
	if err := work.EachResult(ctx, job, work.Scan, len(job.Plan.ScanEnds), all.add); err != nil {
		return nil, err
	}
	return all, checkUsable(job.Plan, all.Inputs)
}

// LoadResults joins the results of all scan and import tasks, and fails if one is not done.
func LoadResults(ctx context.Context, job *work.Job) (*Result, error) {
	all, err := loadScanResults(ctx, job)
	if err != nil {
		return nil, err
	}
	if all.NamedClient(job.Plan) != "" {
		all.Sorted[Captures] = append(all.Sorted[Captures], all.Sorted[Unclaimed]...)
	}
	return all, work.EachResult(ctx, job, work.Import, len(job.Plan.Imports), func(r *Result) {
		// The scan left an empty entry for the input.
		all.Inputs[r.Inputs[0].Input] = r.Inputs[0]
		r.Inputs = nil
		all.add(r)
	})
}
