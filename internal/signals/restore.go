package signals

import (
	"cmp"
	"encoding/json"
	"strings"
)

// RestoreTDMRep undoes TDMRep.All: it returns a file that makes the same statements.
func RestoreTDMRep(list []Statement) []byte {
	rules := []map[string]string{}
	for _, s := range list {
		if s.Source != SourceTDMRep {
			continue
		}
		value, location, _ := strings.Cut(s.Value, " ")
		location = cmp.Or(location, "/")
		if last := len(rules) - 1; last < 0 || rules[last]["location"] != location || rules[last][s.Key] != "" {
			rules = append(rules, map[string]string{"location": location})
		}
		rules[len(rules)-1][s.Key] = value
	}
	file, _ := json.Marshal(rules) // maps of strings always encode
	return file
}
