package main

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
)

func (b *bench) printTable(w io.Writer, selected []row, results map[*job]result) {
	fmt.Fprintf(w, "%s/%s, %d CPUs. Seconds are user plus system CPU time unless marked, best of %d.\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.runs)
	if b.scale != 1 {
		fmt.Fprintf(w, "The corpora are %g times the stated size, so the targets do not apply.\n", b.scale)
	}
	fmt.Fprintf(w, "\n| Row | Work | Seconds | Peak MiB | Of `%s` | Against | Ratio | Met | Missed |\n", earlierCommit)
	fmt.Fprintln(w, "|---|---|--:|--:|--:|---|--:|---|---|")
	for _, r := range selected {
		fmt.Fprintf(w, "| %s |\n", strings.Join(r.cells(results), " | "))
	}
}

func (r row) cells(results map[*job]result) []string {
	got, base, old := results[r.job], results[r.baseline], results[r.earlierJob]
	if got.err != nil || base.err != nil || old.err != nil {
		return []string{r.name, r.work, "", "", "", "", "", "", "**failed**"}
	}
	var targets targets
	seconds, ratio := fmt.Sprintf("%.2f", got.cpu.Seconds()), got.cpu.Seconds()/base.cpu.Seconds()
	var peak, ofEarlier, against, ofBaseline string
	if r.earlierJob != nil {
		share := got.cpu.Seconds() / old.cpu.Seconds()
		ofEarlier = fmt.Sprintf("%.2f", share)
		targets.add("≤ %g of `"+earlierCommit+"`", r.maxOfEarlier, share <= r.maxOfEarlier)
	}
	if r.minSpeedUp > 0 {
		seconds, ratio = fmt.Sprintf("%.2f (clock)", got.clock.Seconds()), base.clock.Seconds()/got.clock.Seconds()
	}
	if r.baseline != nil {
		against, ofBaseline = r.baseline.name, fmt.Sprintf("%.2f", ratio)
		targets.add("≤ %g×", r.maxRatio, ratio <= r.maxRatio)
		targets.add("≥ %g× faster", r.minSpeedUp, ratio >= r.minSpeedUp)
	}
	if got.peakMiB > 0 {
		peak = fmt.Sprintf("%.0f", got.peakMiB)
		targets.add("≤ %g MiB", r.maxMiB, got.peakMiB <= r.maxMiB)
	}
	met, missed := strings.Join(targets.met, ", "), strings.Join(targets.missed, ", ")
	return []string{r.name, r.work, seconds, peak, ofEarlier, against, ofBaseline, met, missed}
}

// targets are those of one row that could be measured.
type targets struct{ met, missed []string }

// add takes a limit of 0 for no target.
func (t *targets) add(format string, limit float64, isMet bool) {
	switch text := fmt.Sprintf(format, limit); {
	case limit == 0:
	case isMet:
		t.met = append(t.met, text)
	default:
		t.missed = append(t.missed, "**"+text+"**")
	}
}

func failures(selected []row, results map[*job]result) error {
	var errs []error
	for _, j := range jobsOf(selected) {
		if err := results[j].err; err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", j.name, err))
		}
	}
	return errors.Join(errs...)
}
