package render

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// A method is the part of the manifest that the page shows.
type method struct {
	Version string
	MaxAge  string
	Flags   []string
	Inputs  tally.Ranking[input]
	Bytes   int64
	Records int64
}

// An input is a file that was audited. Those with most problems rank first, and others keep the manifest's order.
type input report.Input

func (a input) Compare(b input) int { return cmp.Compare(b.Problems, a.Problems) }

func newMethod(m *report.Manifest) method {
	shown := method{Version: m.Version, MaxAge: m.Options.MaxAge, Flags: flags(m.Options)}
	for _, file := range m.Inputs {
		shown.Inputs.Add(input(file))
		shown.Bytes += max(file.Size, 0)
		shown.Records += file.Records
	}
	return shown
}

// flags writes the options that are set as they would be typed. An option's
// JSON key is its flag's name, unless a tag gives that, so a new option shows with no change here.
func flags(options report.Options) (list []string) {
	const maxRepeats = 10
	for field, value := range reflect.ValueOf(options).Fields() {
		if value.IsZero() {
			continue
		}
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		flag := "--" + cmp.Or(field.Tag.Get("flag"), strings.ReplaceAll(key, "_", "-"))
		switch value := value.Interface().(type) {
		case bool:
			list = append(list, flag)
		case []string:
			for _, one := range first(value, maxRepeats) {
				list = append(list, flag+" "+plaintext.ShellWord(excerpt(one)))
			}
			if more := len(value) - maxRepeats; more > 0 {
				list = append(list, fmt.Sprintf("(and %s more of %s)", plaintext.Number(more), flag))
			}
		default:
			list = append(list, flag+" "+plaintext.ShellWord(excerpt(fmt.Sprint(value))))
		}
	}
	return list
}
