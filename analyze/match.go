package analyze

// A SiblingOrigin is the timeline of an origin whose rules may stand in for another's, such as
// that of the other scheme. RFC 9309 ties rules to one origin, so its verdicts are what-ifs.
type SiblingOrigin struct {
	Origin   string
	Timeline *Timeline
}

// JudgeBySiblings is for a capture whose own origin gave the judgement own. If that is Unknown,
// it returns the judgement of the first sibling that has a verdict, and that sibling. Otherwise it
// returns own and nil.
func JudgeBySiblings(own Judgement, siblings []SiblingOrigin, c *Capture, agent string) (Judgement, *SiblingOrigin) {
	if own.Verdict != Unknown || own.Reason == ReasonBadURL || own.Reason == ReasonBadTime {
		return own, nil
	}
	for i := range siblings {
		if j := siblings[i].Timeline.JudgeCapture(c, agent); j.Verdict != Unknown {
			return j, &siblings[i]
		}
	}
	return own, nil
}
