package crawlers

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
)

// maxFileBytes stops an archive that was named by mistake from being read whole.
const maxFileBytes = 4 << 20

// userAgentLine matches the start of a robots.txt line that names an agent.
var userAgentLine = regexp.MustCompile(`(?i)^user[-_ ]?agent\s*:`)

// tokensInFile returns the product tokens that "--agent @path" stands for.
func tokensInFile(path string) ([]string, error) {
	text, err := readText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%q is neither a file nor a set of crawlers; the sets are %s", "@"+path, setList())
	}
	if err != nil {
		return nil, fmt.Errorf("reading the agents in %q: %w", path, err)
	}
	tokens, err := tokensInText(text)
	if err != nil {
		return nil, fmt.Errorf("the agents in %q: %w", path, err)
	}
	return tokens, nil
}

// readText reads a file in UTF-8, or in UTF-16 with a byte order mark.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // only read
	decoded, _ := textfile.Decode(file)
	text, err := io.ReadAll(io.LimitReader(decoded, maxFileBytes+1))
	switch {
	case err != nil:
		return "", err
	case len(text) > maxFileBytes:
		return "", fmt.Errorf("it is over %d MiB; give a list of names or a robots.txt", maxFileBytes>>20)
	case slices.Contains(text, 0):
		return "", errors.New("it is not plain text; save it as UTF-8")
	}
	return string(text), nil
}

// tokensInText reads the User-agent lines of a text, or every line if it has none.
func tokensInText(text string) ([]string, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\x1a", "").Replace(text)
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		content, _, _ := strings.Cut(line, "#")
		lines[i] = strings.TrimSpace(content)
	}
	tokensInLine := tokensInListLine
	if slices.ContainsFunc(lines, userAgentLine.MatchString) {
		tokensInLine = tokensInRobotsLine
	}
	var tokens []string
	for i, line := range lines {
		found, err := tokensInLine(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		tokens = append(tokens, found...)
	}
	if len(tokens) == 0 {
		return nil, errors.New("there are none; give one name a line, or a robots.txt with User-agent lines")
	}
	return tokens, nil
}

// tokensInListLine reads a line as a value of --agent, but without empty names and without files.
func tokensInListLine(line string) ([]string, error) {
	var tokens []string
	for _, name := range splitNames(line) {
		name = strings.Trim(name, `"' `) // as a spreadsheet may add
		if name == "" {
			continue
		}
		found, err := tokensOf(name)
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, found...)
	}
	return tokens, nil
}

// tokensInRobotsLine returns the agents of a User-agent line. The file is often someone else's, so a value
// that --agent would refuse gives the token that the parser of robots.txt takes from it.
func tokensInRobotsLine(line string) ([]string, error) {
	key := userAgentLine.FindString(line)
	if key == "" {
		return nil, nil
	}
	value := line[len(key):]
	tokens, err := tokensInListLine(value)
	if err == nil {
		return tokens, nil
	}
	tokens = robots.Parse([]byte("User-agent:"+value+"\nDisallow: /\n"), robots.RFC9309).Agents()
	if len(tokens) == 0 {
		return nil, err
	}
	return tokens, nil
}
