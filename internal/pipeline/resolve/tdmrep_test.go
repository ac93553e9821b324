package resolve

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/scan"
	"github.com/robotsaudit/robotsaudit/internal/signals"
	"github.com/robotsaudit/robotsaudit/internal/testkit/stagetest"
)

func TestTDMRepIsFollowedButExemptsNothing(t *testing.T) {
	job := stagetest.NewJob(t, bytes.Join([][]byte{
		redirect("a.example"+signals.TDMRepPath, "cdn.example/1", 1),
		redirect("cdn.example/1", "cdn.example/2", 2),
		response("cdn.example/2", "[1]", 3, digestD),
		revisit("b.example"+signals.TDMRepPath, 4),
		redirect("c.example"+signals.TDMRepPath, "cdn.example/missing", 5),
	}, nil))
	job.Plan.Options.Signals = true
	stagetest.Check(t, scan.Run(t.Context(), job, []int{0}))
	stagetest.Check(t, Run(t.Context(), job))
	result, err := LoadResult(t.Context(), job)
	stagetest.Check(t, err)

	var files []string
	for _, r := range stagetest.Records(t, job, result.Robots) {
		if record.KindOf(r.Value) != record.KindExchange {
			t.Fatal("a tdmrep.json was taken for a fetch of robots.txt")
		}
		var e record.Exchange
		e.DecodeWhole(r.Value)
		if e.HasBody {
			files = append(files, fmt.Sprintf("%s at %d: %s", e.URL, e.Time.Second(), e.Body))
		}
	}
	stagetest.CheckLines(t, files, []string{
		"https://a.example/.well-known/tdmrep.json at 1: [1]",
		"https://b.example/.well-known/tdmrep.json at 4: [1]",
	})
	for _, r := range stagetest.Records(t, job, result.Captures) {
		if record.KindOf(r.Value) == record.KindHop {
			t.Error("the target of a tdmrep.json was made exempt")
		}
	}
}
