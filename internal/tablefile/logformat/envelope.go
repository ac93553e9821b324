package logformat

import (
	"encoding/json"
	"regexp"
	"strings"
)

var (
	// prefix matches what collectors put before a line: syslog's header as RFC 3164, rsyslog and RFC 5424 write it,
	// Kubernetes' time and stream, the time that "docker logs -t" adds, and Docker Compose's name of the container.
	prefix = regexp.MustCompile(`^(?:` +
		`(?:<\d+>)?(?:[A-Z][a-z]{2} +\d\d? [\d:.]+|\d{4}-\d\d-\d\dT\S+) (?:\S+ )?[^\s:]+: |` +
		`<\d+>1 \S+ \S+ \S+ \S+ \S+ (?:-|(?:\[(?:[^\]\\]|\\.)*\])+) |` +
		`\d{4}-\d\d-\d\dT\S+ std(?:out|err) F |` +
		`(?:[\w.-]+ +\| )?\d{4}-\d\d-\d\dT[\d:]+\.\d{9}\S+ |` +
		`[\w.-]+ +\| ) *`)
	// caddyConsole matches the time, level, logger and message that Caddy's console encoder puts before its JSON.
	caddyConsole = regexp.MustCompile(`^([\d/:. ]+)\t(?:\x1b\[\d+m)?(\w+)(?:\x1b\[0m)?\t(?:([\w.]+)\t)?[^\t]*(?:\t\{|$)`)
)

// Unwrap returns a line as its server wrote it, without what a collector has put round it. A line of Caddy's console
// becomes that of its JSON.
func Unwrap(line string) string {
	if strings.HasPrefix(line, `{"log"`) {
		var docker struct{ Log, Stream string }
		if json.Unmarshal([]byte(line), &docker) == nil && docker.Stream != "" {
			line = strings.TrimSpace(docker.Log)
		}
	}
	line = line[len(prefix.FindString(line)):]
	if m := caddyConsole.FindStringSubmatch(line); m != nil {
		start := `{"ts":"` + m[1] + `","level":"` + m[2] + `","logger":"` + m[3] + `"`
		if rest := line[len(m[0]):]; len(rest) > 1 {
			return start + "," + rest
		}
		return start + "}"
	}
	// OpenLiteSpeed can put the whole line in quotes.
	if len(line) > 2 && line[0] == '"' && strings.HasSuffix(line, `""`) {
		return line[1 : len(line)-1]
	}
	return line
}
