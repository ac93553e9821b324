package plaintext

import "strings"

// Command writes a robotsaudit command so that a POSIX shell passes on each word as it is.
func Command(words ...string) string { return "robotsaudit " + ShellWords(words...) }

// ShellWords quotes each argument of a command where needed, and puts spaces between them.
func ShellWords(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = ShellWord(word)
		// In an argument, an equals sign is special only as the first character, and only to zsh.
		if name, value, _ := strings.Cut(word, "="); ShellWord(name) == name && ShellWord(value) == value {
			quoted[i] = word
		}
	}
	return strings.Join(quoted, " ")
}

// PathArgument writes a path so that a command does not take it for a flag.
func PathArgument(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}
