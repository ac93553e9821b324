package signals

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
)

// TDMRepPath is where an origin keeps its TDM Reservation Protocol file.
const TDMRepPath = "/.well-known/tdmrep.json"

const (
	tdmReservation = "tdm-reservation"
	tdmPolicy      = "tdm-policy"

	maxTDMRules = 4096 // each URL tries them in turn
)

// A tdmDeclaration is what one place says: the headers, the meta tags, or a rule of the file.
type tdmDeclaration struct{ reservation, policy string }

// reserve takes 1 or 0, and 1 if it is given both. The protocol reads any other value as unset.
func (d *tdmDeclaration) reserve(values string) {
	for value := range strings.SplitSeq(values, ",") {
		value = strings.TrimSpace(value)
		if value == "1" || value == "0" {
			d.reservation = max(d.reservation, value)
		}
	}
}

func (d *tdmDeclaration) appendTo(list []Statement) []Statement {
	if d.reservation != "" {
		list = add(list, maxPageStatements, newStatement(analyze.SourceTDMRep, anyAgent, tdmReservation, d.reservation))
	}
	if d.policy != "" {
		list = add(list, maxPageStatements, newStatement(analyze.SourceTDMRep, anyAgent, tdmPolicy, d.policy))
	}
	return list
}

// A TDMRep is a parsed tdmrep.json. A nil one says nothing.
type TDMRep struct{ rules []tdmRule }

type tdmRule struct {
	location   string
	pattern    patternSet
	statements []Statement
}

// IsTDMRep reports whether a body is a JSON array or empty, as opposed to a page or an error message.
func IsTDMRep(body []byte) bool {
	_, err := tdmEntries(body)
	return err == nil || len(bytes.TrimSpace(body)) == 0
}

func tdmEntries(body []byte) (entries []json.RawMessage, err error) {
	err = json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), &entries)
	return entries, err
}

// ParseTDMRep returns nil unless body is a JSON array with at least one rule.
func ParseTDMRep(body []byte) *TDMRep {
	entries, err := tdmEntries(body)
	if err != nil {
		return nil
	}
	var rules []tdmRule
	for _, entry := range entries[:min(len(entries), maxTDMRules)] {
		if rule, ok := parseTDMRule(entry); ok {
			rules = append(rules, rule)
		}
	}
	if rules == nil {
		return nil
	}
	return &TDMRep{rules}
}

func parseTDMRule(entry []byte) (tdmRule, bool) {
	var fields struct {
		Location    string          `json:"location"`
		Reservation json.RawMessage `json:"tdm-reservation"`
		Policy      any             `json:"tdm-policy"`
	}
	if json.Unmarshal(entry, &fields) != nil || fields.Location == "" {
		return tdmRule{}, false
	}
	var d tdmDeclaration
	d.policy, _ = fields.Policy.(string)
	if value := string(bytes.Trim(fields.Reservation, `"`)); len(value) == 1 { // sites write both 1 and "1"
		d.reserve(value)
	}
	return tdmRule{fields.Location, compilePatterns(pattern{path: fields.Location}), d.appendTo(nil)}, true
}

// Match returns the statements of the first rule whose location matches.
func (t *TDMRep) Match(pathAndQuery string) []Statement {
	if t == nil {
		return nil
	}
	for _, rule := range t.rules {
		if rule.pattern.longest(pathAndQuery) >= 0 {
			return rule.statements
		}
	}
	return nil
}
