package analyze

import "slices"

// rankFiles decides which of an origin's files count, and sets the undated copies apart. It reorders nothing,
// and overwrites the slice.
//
// A file that was given for all times overrides everything. Files that were given with their times override
// the other dated fetches. Where the newest rules are asked for, those of a scraper's history, which are for a bare
// host, do not: the scraper may have stopped long ago, and must not hide an opt-out that an archive shows.
func rankFiles(files []*Fetch, asksForNewest bool) (counted, undated []*Fetch) {
	// An error with no time would hold for ever, so it counts only where nothing else is known.
	isUndatedError := func(f *Fetch) bool { return f.Time.IsZero() && f.Kind != FetchSupplied && !f.IsGood() }
	if len(files) > 1 && slices.ContainsFunc(files, func(f *Fetch) bool { return !isUndatedError(f) }) {
		files = slices.DeleteFunc(files, isUndatedError)
	}
	hasSupplied := false
	for i, f := range files {
		switch {
		case !f.Time.IsZero():
			hasSupplied = hasSupplied || f.Kind == FetchSupplied && (!asksForNewest || !f.AnyScheme)
		case f.Kind != FetchSnapshot:
			return files[i : i+1], nil
		default:
			undated = append(undated, f)
		}
	}
	isLeftOut := func(f *Fetch) bool { return f.Time.IsZero() || hasSupplied && f.Kind != FetchSupplied }
	return slices.DeleteFunc(files, isLeftOut), undated
}

// undatedCopies are the copies from tables and folders that have no time. They cannot be put in order,
// so the strictest of them judges.
type undatedCopies struct {
	sequence
	rivals
}

// orUndated returns the judgement of the undated copies where that outranks the dated fetches', which is j.
// It does where no dated fetch is in force. Where the newest rules are asked for, it also does if it is
// stricter, since a copy of unknown age may be the newest.
func (t *Timeline) orUndated(j Judgement, when moment, agent, path string) Judgement {
	isAlone := j.lacksFetchInForce()
	if !isAlone && when.second != endOfTime {
		return j
	}
	if j.Verdict != Disallowed || j.Reason != ReasonRule {
		s := &t.undated.sequence
		if undated := s.askStrictest(0, len(s.entries), s.agent(agent), path); isAlone || undated.Verdict == Disallowed {
			j = undated
		}
	}
	j.rivals = &t.undated.rivals
	return j
}

func (j *Judgement) lacksFetchInForce() bool {
	switch j.Reason {
	case ReasonNoRobots, ReasonBeforeFirstFetch, ReasonStale, ReasonOtherClient:
		return !j.InexactTime // Otherwise one may have been.
	}
	return false
}
