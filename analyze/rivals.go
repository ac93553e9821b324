package analyze

import "slices"

// rivals are fetches of which none outranks another, so that a path is reserved if any of them reserves it.
type rivals struct {
	fetches []*Fetch
	// speaking has, by agent, one file for each distinct set of statements. It is filled on demand.
	speaking map[string][]robotsStatements
}

// newestRivals returns the fetches that count where the newest rules are asked for, or nil if there are not several.
// They are the undated copies, and the files of the last second, or with ever all. files are in order of time.
func newestRivals(undated, files []*Fetch, ever bool) *rivals {
	first := len(files)
	for first > 0 && (ever || files[first-1].Time.Unix() == files[len(files)-1].Time.Unix()) {
		first--
	}
	if len(undated)+len(files)-first < 2 {
		return nil
	}
	return &rivals{fetches: slices.Concat(undated, files[first:])}
}

// reservation returns the statements of a file that reserves the path from training, or nil.
func (r *rivals) reservation(agent, path string, crawlable bool) []Statement {
	for _, file := range r.speakingTo(agent) {
		if list := file.Statements(agent, path, crawlable); preferenceOf(list, agent) == Reserved {
			return list
		}
	}
	return nil
}

// speakingTo leaves out the files that repeat another's statements, since a site that stamps the time on its
// robots.txt has thousands.
func (r *rivals) speakingTo(agent string) []robotsStatements {
	files, isKnown := r.speaking[agent]
	if isKnown {
		return files
	}
	isSeen := map[string]bool{"": true}
	for _, f := range r.fetches {
		if file, ok := f.Rules.(robotsStatements); ok && f.gaveFileOrAbsence() {
			if key := file.StatementsKey(agent); !isSeen[key] {
				isSeen[key], files = true, append(files, file)
			}
		}
	}
	if r.speaking == nil || len(r.speaking) == maxAgentStates {
		r.speaking = map[string][]robotsStatements{}
	}
	r.speaking[agent] = files
	return files
}
