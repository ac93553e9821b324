package robots

import "strings"

// checkUnread says why the dialect ignores a line.
func (l *linter) checkUnread() {
	if l.html {
		return
	}
	if isMarkup(l.text) {
		l.html = true
		l.flag(htmlText)
		return
	}
	// A colon in the value, as in "Sitemap https://…", does not make up for one
	// after the key.
	word := span(l.text, isTokenByte)
	k := intendedKey(word)
	switch meant := intendedKey(l.name); {
	case l.key == keyUnknown && meant != keyUnknown:
		l.report(misspeltKey, place{line: l.number, text: l.name, key: meant})
	case k != keyUnknown && (l.key == keyNone || strings.Count(l.name, " ") == 1 && strings.HasPrefix(l.value, "//")):
		l.report(missingColon, place{line: l.number, text: word, key: k})
	case l.key == keyUnknown && looseKey(l.name) != keyUnknown:
		l.report(misspeltKey, place{line: l.number, text: l.name, key: looseKey(l.name)})
	case l.key == keyUnknown && !isAbsoluteURL(l.text):
		l.report(unknownKey, place{line: l.number, text: l.name})
	default:
		l.report(strayText, place{line: l.number, text: l.text})
	}
}

// checkLooseKey finds the lines that only a lenient dialect understands.
func (l *linter) checkLooseKey() {
	if exactKey(l.name) == keyUnknown {
		l.report(misspeltKey, place{line: l.number, text: l.name, key: l.key, read: true})
	}
	if !strings.Contains(l.text, ":") {
		l.report(missingColon, place{line: l.number, text: l.name, key: l.key, read: true})
	}
}

func isMarkup(text string) bool {
	return len(text) > 1 && text[0] == '<' && (isLetter(text[1]) || strings.IndexByte("!?/", text[1]) >= 0)
}

// maxKeyLength bounds the work of comparing a line's key with the known ones.
const maxKeyLength = 24

// intendedKey returns the key that name most resembles, or keyUnknown. Only
// letters are compared, which sees through quotes and invisible characters.
func intendedKey(name string) key {
	if len(name) > maxKeyLength {
		return keyUnknown
	}
	var ours, theirs [maxKeyLength]byte
	letters := appendLetters(ours[:0], name)
	best, fewest := keyUnknown, maxKeyLength
	for k := keyDisallow; int(k) < len(keyNames); k++ {
		known := appendLetters(theirs[:0], keyNames[k])
		tolerance := min((len(known)-2)/3, 2) // none for Host, one for Allow
		if max(len(letters)-len(known), len(known)-len(letters)) > tolerance {
			continue
		}
		if edits := editDistance(letters, known); edits <= tolerance && edits < fewest {
			best, fewest = k, edits
		}
	}
	return best
}

func appendLetters(letters []byte, s string) []byte {
	for i := range len(s) {
		if isLetter(s[i]) {
			letters = append(letters, toLower(s[i]))
		}
	}
	return letters
}

// editDistance counts the insertions, deletions, changes and swaps of neighbours
// that turn a into b.
func editDistance(a, b []byte) int {
	var before, last, row [maxKeyLength + 1]uint8
	for j := range len(b) + 1 {
		row[j] = uint8(j)
	}
	for i := range a {
		before, last = last, row
		row[0] = uint8(i + 1)
		for j := range b {
			change := last[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], before[j-1]+1)
			}
		}
	}
	return int(row[len(b)])
}
