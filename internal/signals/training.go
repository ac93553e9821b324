package signals

import "strings"

// The answers of AITraining, other than "".
const (
	Reserved = "reserved"
	Granted  = "granted"
)

// AITraining says whether a site reserved or granted the use of one URL for AI
// training, or "" if it said nothing. The lists are the results of FromPage, of
// TDMRep.Match, and of RobotsRules.Match for the agent's group.
func AITraining(agent string, page, tdmFile, robotsTxt []Statement) string {
	// TDMRep alone has overrides. A page lists its header before its meta tag,
	// so the last word is the one in force.
	var tdm, answer string
	for _, list := range [...][]Statement{tdmFile, page} {
		for _, s := range list {
			switch says := s.training(); {
			case says == "":
			case s.Source == SourceTDMRep:
				tdm = says
			case s.Agent == anyAgent || strings.EqualFold(s.Agent, agent):
				answer = stricter(answer, says)
			}
		}
	}
	return stricter(stricter(answer, tdm), strictest(robotsTxt))
}

// training returns what s alone says of AI training.
func (s Statement) training() string {
	switch s.Source {
	case SourceMeta, SourceRobotsTag:
		if s.Key == "noai" {
			return Reserved
		}
	case SourceTDMRep:
		return s.choice(tdmReservation, "1", "0")
	case SourceContentUsage:
		return s.choice("train-ai", "n", "y")
	case SourceContentSignal:
		return s.choice("ai-train", "no", "yes")
	}
	return ""
}

func (s Statement) choice(key, optOut, optIn string) string {
	switch {
	case s.Key == key && s.Value == optOut:
		return Reserved
	case s.Key == key && s.Value == optIn:
		return Granted
	}
	return ""
}

func strictest(list []Statement) string {
	answer := ""
	for _, s := range list {
		answer = stricter(answer, s.training())
	}
	return answer
}

func stricter(a, b string) string {
	if a == Reserved || b == "" {
		return a
	}
	return b
}
