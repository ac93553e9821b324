package render

import (
	"fmt"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// WiderOptionLines says what the defaults of --match and --at have cost, in rows or captures.
func WiderOptionLines(noun string, judgedByMatch map[string]int64, hiddenOptOuts int64) (lines []string) {
	byHost, bySite := judgedByMatch["host"], judgedByMatch["site"]
	if byHost > 0 {
		lines = append(lines, fmt.Sprintf("--match host would judge %s by the robots.txt of the other scheme.",
			plaintext.Count(byHost, "unknown "+noun)))
	}
	if bySite > byHost {
		lines = append(lines, fmt.Sprintf("--match site would judge %s, by that of the host with or without www. too.",
			plaintext.Count(bySite, "unknown "+noun)))
	}
	if hiddenOptOuts > 0 {
		lines = append(lines, fmt.Sprintf(
			"A later error, refusal or HTML page hid an opt-out for %s; --at last-good would honour it.",
			plaintext.Count(hiddenOptOuts, noun)))
	}
	return lines
}
