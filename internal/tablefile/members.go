package tablefile

import (
	"errors"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
)

// A memberSource adds to a table's columns the members of the JSON objects that its columns of text hold, as
// "metadata.url". Finding them takes a sample of every such column, so it is done only if the table's own columns
// do not serve.
type memberSource struct {
	source
	members []member

	picked []pickedMember
	walker jsonWalker
}

type member struct {
	parent int // the column that holds the objects
	path   string
	isLate bool
}

type pickedMember struct {
	path            string
	objects, values *vector
}

// chooseWithMembers is chooseColumns, but turns to the members of JSON text if that fails.
func chooseWithMembers(src source, opts Options) (*chooser, error) {
	choice, err := chooseColumns(src, opts)
	if err == nil {
		return choice, nil
	}
	members := findMembers(src, opts.namedColumns())
	if len(members) == 0 {
		return choice, err
	}
	choice, memberErr := chooseColumns(&memberSource{source: src, members: members}, opts)
	if errors.Is(memberErr, errNoURLColumn) {
		return choice, err
	}
	return choice, memberErr
}

// findMembers returns the members of the first rows, and those among the named that only later rows may have.
func findMembers(src source, named []string) (members []member) {
	for parent, c := range src.columns() {
		if c.form != text {
			continue
		}
		known := map[string]bool{}
		var w jsonWalker
		w.visit = func(path []byte, start int) {
			if w.data[start] != '{' && !known[string(path)] && len(members) < maxJSONColumns {
				known[string(path)] = true
				members = append(members, member{parent: parent, path: string(path)})
			}
		}
		values, _ := src.sample(parent) // A column that cannot be read has no members.
		for _, value := range values {
			if strings.HasPrefix(strings.TrimSpace(value), "{") {
				w.walk([]byte(value))
			}
		}
		for _, name := range named {
			isKnown := func(m member) bool { return m.parent == parent && fold(c.name+m.path) == fold(name) }
			if path, ok := strings.CutPrefix(name, c.name+"."); ok && !slices.ContainsFunc(members, isKnown) {
				members = append(members, member{parent, path, true})
			}
		}
	}
	return members
}

func (s *memberSource) columns() []column {
	columns := slices.Clone(s.source.columns())
	for _, m := range s.members {
		columns = append(columns, column{name: columns[m.parent].name + "." + m.path, form: text, isLate: m.isLate})
	}
	return columns
}

// memberAt returns the member that a column stands for, if it is not one of the table's own.
func (s *memberSource) memberAt(column int) (member, bool) {
	own := len(s.source.columns())
	if column < own {
		return member{parent: column}, false
	}
	return s.members[column-own], true
}

// valueIn returns a member of an object, or "" if the text has none.
func (s *memberSource) valueIn(object, path string) (value string) {
	w := &s.walker
	w.visit = func(visited []byte, start int) {
		if string(visited) == path {
			value = w.textOf(w.data[start:w.at])
		}
	}
	w.walk([]byte(object))
	return value
}

func (s *memberSource) sample(column int) ([]string, error) {
	m, isMember := s.memberAt(column)
	values, err := s.source.sample(m.parent)
	if isMember {
		values = slices.Clone(values)
		for i, object := range values {
			values[i] = s.valueIn(object, m.path)
		}
	}
	return values, err
}

func (s *memberSource) start(columns []int, from, to int64) ([]*vector, error) {
	parents := make([]int, len(columns))
	for i, column := range columns {
		m, _ := s.memberAt(column)
		parents[i] = m.parent
	}
	vectors, err := s.source.start(parents, from, to)
	for i, objects := range vectors {
		if m, ok := s.memberAt(columns[i]); ok {
			objects.limit = textfile.MaxWindow // An object may be far longer than any URL.
			vectors[i] = newVector(s.columns()[columns[i]])
			s.picked = append(s.picked, pickedMember{m.path, objects, vectors[i]})
		}
	}
	return vectors, err
}

func (s *memberSource) next() (int, error) {
	rows, err := s.source.next()
	for _, m := range s.picked {
		for i := range rows {
			m.values.texts[i] = s.valueIn(m.objects.texts[i], m.path)
		}
	}
	return rows, err
}
