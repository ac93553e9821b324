package plan

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/report"
)

// Of returns as much of a finished run's plan as its manifest tells.
func Of(m *report.Manifest) *Plan {
	p := &Plan{Hash: m.PlanHash, Version: m.Version, Command: m.Command, Options: m.Options}
	for _, in := range m.Inputs {
		entry := store.Entry{Size: in.Size, Version: in.Version}
		p.Inputs = append(p.Inputs, Input{Name: in.Name, Role: Role(in.Role), Entry: entry})
	}
	return p
}

// DifferenceFrom names the first way in which the plan differs from an earlier one.
func (p *Plan) DifferenceFrom(old *Plan) string {
	if p.Command != old.Command {
		return fmt.Sprintf("the command was %s, and is now %s", old.Command, p.Command)
	}
	if p.Version != old.Version {
		return fmt.Sprintf("that was robotsaudit %s, and this is %s", old.Version, p.Version)
	}
	before, now := reflect.ValueOf(old.Options), reflect.ValueOf(p.Options)
	for i := range now.NumField() {
		was, is := formatOption(before.Field(i)), formatOption(now.Field(i))
		if was != is {
			key, _, _ := strings.Cut(now.Type().Field(i).Tag.Get("json"), ",")
			return describeChange(key, was, is)
		}
	}
	remaining := map[string]*Input{}
	for i := range old.Inputs {
		remaining[old.Inputs[i].Name] = &old.Inputs[i]
	}
	for _, in := range p.Inputs {
		was := remaining[in.Name]
		switch {
		case was == nil:
			return fmt.Sprintf("%s was not an input", in.Name)
		case in.Entry.Size >= 0 && in.Entry.Size != was.Entry.Size:
			return fmt.Sprintf("%s had %s, and now has %s",
				in.Name, plaintext.Count(was.Entry.Size, "byte"), plaintext.Number(in.Entry.Size))
		case in.ContentVersion() != was.ContentVersion():
			return fmt.Sprintf("%s has been modified since", in.Name)
		}
	}
	for _, in := range p.Inputs {
		delete(remaining, in.Name)
	}
	for _, was := range old.Inputs {
		if remaining[was.Name] != nil && len(p.Indexes) == 0 { // A manifest also has what the indexes led to.
			return fmt.Sprintf("%s is no longer an input", was.Name)
		}
	}
	return "its inputs had other roles or queries, or its sets or files of agents other members"
}

// describeChange words the change of the option with that key in the manifest, in terms of its flag.
func describeChange(key, was, is string) string {
	if key == "max_age_given" { // No flag has that name.
		return "only one of the two commands gives --max-age, which makes this dialect ignore Cache-Control"
	}
	return fmt.Sprintf("--%s was %s, and is now %s", strings.ReplaceAll(key, "_", "-"), was, is)
}

func formatOption(option reflect.Value) string {
	text := fmt.Sprint(option.Interface())
	if list, ok := option.Interface().([]string); ok {
		text = strings.Join(list, ",")
	}
	return cmp.Or(text, "not given")
}
