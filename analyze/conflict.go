package analyze

import "time"

// findConflict looks for a reason not to say Disallowed. The newest of the first end entries disallows the
// path, but a crawler may go by any copy that has not expired. So the verdict is unknown if such a copy
// allows the path, or cannot be read and so might have. It returns the newest such entry, or none.
func (t *Timeline) findConflict(s *sequence, end int, when moment, a *agentState, path string) (int, Reason) {
	// No entry before start can still be in use. Of the later ones, most are.
	start := s.countUpTo(when.second - t.longestLife - 1)
	if s.entries[end-1].fetch.Kind == FetchSupplied {
		start = max(start-1, 0) // That file was in force until the next, and a crawler may have just fetched it.
	}
	for i := end; i > start; {
		if i = s.findLast(Allowed, start, i, a, path); i != none && when.second <= t.lastUse(s, i) {
			return i, ReasonRulesChanged
		}
	}
	if i := t.lastInUse(s, start, end, when, func(e *entry) int32 { return e.lastUnresolved }); i != none {
		return i, ReasonUnresolved
	}
	return t.lastInUse(s, start, end, when, func(e *entry) int32 { return e.lastDamaged }), ReasonDamaged
}

// lastInUse returns the last entry of a kind, from start to end, that a crawler may still have gone by, or none.
func (t *Timeline) lastInUse(s *sequence, start, end int, when moment, lastOfKind func(*entry) int32) int {
	for end > start {
		if end = int(lastOfKind(&s.entries[end-1])); end >= start && when.second <= t.lastUse(s, end) {
			return end
		}
	}
	return none
}

// lastUse returns the last second at which a crawler may have gone by an entry.
func (t *Timeline) lastUse(s *sequence, index int) int64 {
	e := &s.entries[index]
	if e.fetch.Kind != FetchSupplied {
		return e.second + e.fetch.span() + t.secondsKept(e.fetch)
	}
	if index+1 == len(s.entries) {
		return endOfTime
	}
	return t.expiry(&s.entries[index+1])
}

// secondsKept returns how long a crawler may keep a copy. Google's go by its Cache-Control, for up to 30 days.
func (t *Timeline) secondsKept(f *Fetch) int64 {
	if !t.obeysCacheControl || f.Fault != "" {
		return t.maxAge
	}
	return max(t.maxAge, int64(min(f.CacheMaxAge, 30*day)/time.Second))
}
