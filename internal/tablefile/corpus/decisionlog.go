package corpus

import (
	"errors"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tablefile"
)

// A decisionLog keeps the decisions of one pass over an input for the next, in four bytes a row.
type decisionLog struct {
	rows    []uint32 // 0 for a kept row, and else 1 more than the index of its agents
	lists   [][]string
	numbers map[string]uint32 // of the lists, by their joined names
}

// record returns a Decide that logs what the given one says.
func (l *decisionLog) record(decide Decide) Decide {
	l.numbers = map[string]uint32{}
	return func(row *tablefile.Row) (remove bool, agents []string, err error) {
		remove, agents, err = decide(row)
		var number uint32
		if remove {
			key := strings.Join(agents, ",")
			if number = l.numbers[key]; number == 0 {
				l.lists = append(l.lists, slices.Clone(agents))
				number = uint32(len(l.lists))
				l.numbers[key] = number
			}
		}
		l.rows = append(l.rows, number)
		return remove, agents, err
	}
}

// removes reports whether the row with that number was removed.
func (l *decisionLog) removes(row int) bool { return l.rows[row] != 0 }

// replay returns a Decide that says the same again.
func (l *decisionLog) replay() Decide {
	rest := l.rows
	return func(*tablefile.Row) (remove bool, agents []string, err error) {
		if len(rest) == 0 {
			return false, nil, errors.New("it has more rows when read again")
		}
		number := rest[0]
		rest = rest[1:]
		if number == 0 {
			return false, nil, nil
		}
		return true, l.lists[number-1], nil
	}
}
