package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

var (
	number                = plaintext.Number[int64]
	excerpt, shortExcerpt = plaintext.Excerpt, plaintext.ShortExcerpt
)

// percent formats a share. It gives "0%" and "100%" only when they are exact.
func percent(part, whole int64) string {
	share := 100 * fraction(part, whole)
	switch {
	case part == 0:
		return "0%"
	case part == whole:
		return "100%"
	case share < 0.1:
		return "<0.1%"
	case share > 99.9:
		return ">99.9%"
	}
	return fmt.Sprintf("%.1f%%", share)
}

func fraction(part, whole int64) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// seconds formats a crawl delay, or returns "" if there is none.
func seconds(delay report.Optional[float64]) string {
	if !delay.Valid {
		return ""
	}
	return strconv.FormatFloat(delay.Value, 'g', 7, 64)
}

// timeText writes a time in UTC, or returns "" for the zero time.
func timeText(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return formatTime(at.Unix(), 1)
}

// spanEnds returns the first time and the last in UTC, or only one if they are the same.
func spanEnds(s tally.TimeSpan) []string {
	if !s.IsSet {
		return nil
	}
	return slices.Compact([]string{formatTime(s.First, 1), formatTime(s.Last, 1)})
}

// agentNames lists the agents at the given indexes. A list that grows too long ends with a count of the rest.
func agentNames(agents []tally.Agent, indexes []int) string {
	const maxBytes = 640 // enough for every built-in crawler
	var names []string
	size := 0
	for _, i := range indexes {
		size += len(agents[i].Agent) + len(", ")
		if size > maxBytes {
			names = append(names, fmt.Sprintf("%d not named here", len(indexes)-len(names)))
			break
		}
		names = append(names, agents[i].Agent)
	}
	return strings.Join(names, ", ")
}

// senderText gives an address with its disallowed requests, and the statuses that they got, the commonest first.
func senderText(s *tally.Sender) string {
	const maxStatuses = 4
	statuses := slices.SortedStableFunc(slices.Values(s.Statuses), func(a, b tally.StatusCount) int {
		return cmp.Compare(b.N, a.N)
	})
	var parts []string
	for _, c := range first(statuses, maxStatuses) {
		if c.Status > 0 {
			parts = append(parts, fmt.Sprintf("%d × %s", c.Status, number(c.N)))
		}
	}
	if parts != nil {
		parts[0] = "status " + parts[0]
	}
	if s.OutsideRange {
		parts = append(parts, "outside its range")
	}
	text := s.Address + ": " + number(s.Requests)
	if parts != nil {
		text += " (" + strings.Join(parts, ", ") + ")"
	}
	return text
}

func problemText(p tally.Problem) string {
	if !p.Offset.Valid {
		return plaintext.PathExcerpt(p.File) + ": " + p.Detail
	}
	return fmt.Sprintf("%s at byte %d: %s", plaintext.PathExcerpt(p.File), p.Offset.Value, p.Detail)
}

func plural(n int64, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// counted is plaintext.Count for words that do not just take an "s": "2 copies", "1 capture has".
func counted(n int64, one, many string) string { return number(n) + " " + plural(n, one, many) }

func first[T any](list []T, n int) []T { return list[:min(n, len(list))] }

// pathIn names a file of an output folder. filepath.Join would damage an address such as s3://bucket/out.
func pathIn(out, name string) string { return strings.TrimRight(out, "/") + "/" + name }
