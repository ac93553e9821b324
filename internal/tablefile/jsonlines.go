package tablefile

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
)

// maxJSONColumns limits the nested columns, since an object that is used as a map can have any number of keys.
const maxJSONColumns = 2000

// jsonLines is the syntax of one JSON object on each line.
type jsonLines struct {
	columns map[string]int
	walker  jsonWalker
	row     cells
}

func newJSONLines(columns map[string]int) *jsonLines {
	j := &jsonLines{columns: columns}
	j.walker.visit = func(path []byte, start int) {
		if i, ok := j.columns[string(path)]; ok && j.row.wanted[i] {
			j.row.values[i] = j.walker.textOf(j.walker.data[start:j.walker.at])
		}
	}
	return j
}

func (j *jsonLines) parse(s *textfile.Scanner, lineEnd int, row cells) record {
	line := trim(s.Window()[:lineEnd])
	if isFiller(line) || line[0] == '#' || bytes.HasPrefix(line, []byte("//")) {
		return record{length: lineEnd}
	}
	return j.parseObject(line, lineEnd, row)
}

func (j *jsonLines) parseObject(object []byte, length int, row cells) record {
	j.row = row
	if !j.walker.walk(object) {
		return lostRow(length, "the row is not a whole JSON object")
	}
	return record{length: length, isRow: true}
}

// sniffJSONLines recognises JSON Lines if most lines are objects, or some are and the first starts like one. The keys
// of those objects become the table's columns.
func sniffJSONLines(h *head) (shape, bool) {
	found := shape{format: JSONLines}
	columns := map[string]int{}
	add := func(name string) {
		if _, known := columns[name]; !known {
			columns[name] = len(found.schema)
			found.schema = append(found.schema, textColumns(name)...)
		}
	}
	var w jsonWalker
	w.visit = func(path []byte, start int) {
		if w.data[start] != '{' && len(columns) <= maxColumns &&
			(len(columns) < maxJSONColumns || !bytes.Contains(path, []byte("."))) {
			add(string(path))
		}
	}
	objects := 0
	for i, line := range h.lines {
		// A WACZ's list of pages starts with a line about itself.
		if i == 0 && strings.HasPrefix(line.text, `{"format"`) && strings.Contains(line.text, "json-pages") {
			found.title = line.end
		} else if w.walk([]byte(line.text)) {
			objects++
		}
	}
	// The first rows may lack a time that later ones have, so the likeliest key for it is added.
	if !found.hasColumn(allTimeNames...) && found.hasColumn(urlNames...) {
		add(fetchTimeNames[0])
		found.schema[len(found.schema)-1].isGuessed = true
	}
	found.keys = newJSONLines(columns)
	found.syntax = found.keys
	return found, objects > 0 && (2*objects > len(h.lines) || h.lines[0].text[0] == '{')
}

// addLateKeys adds a column for each named key that the first rows lack. A key within a column of JSON text is left
// to findMembers.
func (s *shape) addLateKeys(names []string) {
	for _, name := range names {
		holdsIt := func(c column) bool { return strings.HasPrefix(name, c.name+".") }
		if s.keys != nil && lacks(s.schema, name) && !slices.ContainsFunc(s.schema, holdsIt) {
			s.keys.columns[name] = len(s.schema)
			s.schema = append(s.schema, column{name: name, form: text, isLate: true})
		}
	}
}

var archiveName = regexp.MustCompile(`\.(w?arc|wacz)(\.gz|\.zst)?$`)

// isLogOrManifest recognises the JSON files that crawlers leave beside their archives. They may mention URLs, but
// have no top-level key for one. A log has a level and a message. A manifest names archives, or is a single object
// with keys such as "version".
func isLogOrManifest(t *Text) bool {
	isTopURL := func(c column) bool { return c.hasName(urlNames...) && !strings.Contains(c.name, ".") }
	switch {
	case slices.ContainsFunc(t.schema, isTopURL):
		return false
	case t.describesRequests():
		return false
	case t.hasColumn("level", "log_level", "severity") && t.hasColumn("message", "msg"):
		return true
	case t.hasColumn(urlNames...):
		return false
	}
	for i, c := range t.schema {
		isFileName := c.hasName("file", "filename", "path", "name")
		if isFileName && slices.ContainsFunc(t.samples[i], archiveName.MatchString) {
			return true
		}
	}
	return len(t.schema) == 0 ||
		len(t.samples[0]) == 1 && t.hasColumn("version", "format_version", "profile", "software", "resources", "files")
}
