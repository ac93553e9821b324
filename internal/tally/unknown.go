package tally

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
)

// A cause is a reason for an unknown verdict. Where one reason needs different advice in
// different cases, a slash and the case follow it.
const (
	CauseDropped    = string(analyze.ReasonUnresolved) + "/dropped"
	CauseUnfollowed = string(analyze.ReasonUnresolved) + "/unfollowed"
)

func causeOf(reason string, j *analyze.Judgement) string {
	f := cmp.Or(j.ConflictingFetch, j.Fetch)
	switch {
	case reason != string(analyze.ReasonUnresolved) || f == nil:
		return reason
	case f.RetriesDropped:
		return CauseDropped
	case f.Status/100 == 3 && f.Status != http.StatusNotModified:
		return CauseUnfollowed
	}
	return reason
}

// ReasonOf returns the reason that a cause is a case of.
func ReasonOf(cause string) string {
	reason, _, _ := strings.Cut(cause, "/")
	return reason
}

// An UnjudgedSite is an origin with unknown verdicts.
type UnjudgedSite struct {
	Origin            string
	Unknown, Captures int64
	Cause             string // the commonest
}

// Compare ranks first the sites with most unknown verdicts.
func (a UnjudgedSite) Compare(b UnjudgedSite) int {
	return cmp.Or(cmp.Compare(b.Unknown, a.Unknown), cmp.Compare(a.Origin, b.Origin))
}

func (t *Audit) addUnjudged(o *currentOrigin) {
	if len(o.unknownCauses) == 0 {
		return
	}
	t.UnknownCauses.Merge(o.unknownCauses)
	if o.name == "" {
		return
	}
	if kept := t.Unjudged.Add(UnjudgedSite{o.name, o.unknownCauses.Total(), o.pages, ""}); kept != nil {
		kept.Cause = o.unknownCauses.LargestFirst()[0].Code
	}
}
