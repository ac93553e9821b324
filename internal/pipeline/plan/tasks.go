package plan

import (
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/store"
)

// Every evaluate task reads from every scan task, so both counts are capped:
// their product is the number of requests that a full crawl makes for its runs.
const (
	maxScanTasks     = 2000
	maxEvaluateTasks = 1000

	minScanBytes = 64 << 20
	// fileCost is what opening a file costs, in bytes read.
	fileCost = 128 << 10
	// smallReadCost is what one record by range, or one small local file, costs.
	smallReadCost = 8 << 10

	// Small jobs get an evaluate task for each evaluateBytes, up to localTasks.
	evaluateBytes = 1 << 20
	localTasks    = 64

	// These are typical sizes in Common Crawl, whose listings give none.
	typicalRobotsFile = 2 << 20
	typicalFile       = 512 << 20
)

// HopTaskBytes is how much of the archives of robots.txt is worth a task in each round of following their redirects.
// It holds about a million fetches. Tests lower it.
var HopTaskBytes int64 = 2 << 30

// Fewer hop tasks than the least would not make up for seven more stages.
const minHopTasks, maxHopTasks = 8, 100

// hopTasks returns the value of Plan.HopTasks.
func (p *Plan) hopTasks() int {
	var bytes int64
	for i := range p.Inputs {
		if in := &p.Inputs[i]; in.Kind == KindCaptures && in.InRobotsSubset() {
			bytes += in.Cost()
		}
	}
	if bytes/HopTaskBytes < minHopTasks {
		return 0
	}
	return int(min(bytes/HopTaskBytes, maxHopTasks))
}

// InRobotsSubset reports whether the input is of Common Crawl's robotstxt
// subset, where every record is a robots.txt or a hop on the way to one.
func (in *Input) InRobotsSubset() bool {
	return strings.Contains("/"+strings.ReplaceAll(in.Name, `\`, "/"), "/robotstxt/")
}

// Cost estimates the work of scanning the input, in bytes.
func (in *Input) Cost() int64 {
	switch {
	case in.Kind == KindDeferred:
		return 1
	case in.Kind == KindSiteList, in.Kind == KindIndex: // The scan does not read these.
		return fileCost
	case in.Kind == KindGit:
		return fileCost + in.Versions*smallReadCost
	case in.Kind == KindRecords:
		return fileCost + int64(len(in.Records))*smallReadCost
	case in.Kind == KindSiteFiles && !store.IsRemote(in.Entry.Address):
		return max(in.Entry.Size, 0) + int64(len(in.Files))*smallReadCost
	case in.Kind == KindSiteFiles:
		return max(in.Entry.Size, 0) + int64(len(in.Files))*fileCost
	case in.Entry.Size >= 0:
		return in.Entry.Size + fileCost
	case in.InRobotsSubset():
		return typicalRobotsFile
	}
	return typicalFile
}

func (p *Plan) groupTasks() {
	var total int64
	for i := range p.Inputs {
		total += p.Inputs[i].Cost()
		if p.Inputs[i].Kind == KindIndex {
			p.Indexes = append(p.Indexes, i)
		}
	}
	p.ScanEnds = Batches(p.Inputs, max(minScanBytes, total/maxScanTasks+1))
	p.ScanEnds = append(p.ScanEnds, slices.Repeat([]int{len(p.Inputs)}, p.freeScanTasks())...)
	for _, input := range slices.Concat(p.Imports, p.Indexes) {
		total += max(p.Inputs[input].Entry.Size, 0)
		if p.Inputs[input].Entry.Size < 0 {
			total += typicalFile
		}
	}
	p.HopTasks = p.hopTasks()
	p.EvaluateTasks = int(min(total/evaluateBytes+1, int64(max(localTasks, len(p.ScanEnds))), maxEvaluateTasks))
}

// Batches cuts the inputs into sequences that cost at least the given amount,
// except for the last, and returns the index after each.
func Batches(inputs []Input, cost int64) (ends []int) {
	var sum int64
	for i := range inputs {
		sum += inputs[i].Cost()
		if sum >= cost || i == len(inputs)-1 {
			ends = append(ends, i+1)
			sum = 0
		}
	}
	return ends
}

// ScanInputs returns the range of inputs that a scan task reads.
func (p *Plan) ScanInputs(task int) (start, end int) {
	if task > 0 {
		start = p.ScanEnds[task-1]
	}
	return start, p.ScanEnds[task]
}

// ScanCost returns the cost of the scan tasks with those numbers.
func (p *Plan) ScanCost(tasks []int) (cost int64) {
	for _, task := range tasks {
		start, end := p.ScanInputs(task)
		for i := start; i < end; i++ {
			cost += p.Inputs[i].Cost()
		}
	}
	return cost
}
