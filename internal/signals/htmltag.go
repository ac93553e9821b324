package signals

import "bytes"

// This file cuts HTML into tags, by section 13.2.5 of the HTML standard. Every page's head goes through it, and
// the tokenizer of golang.org/x/net/html took a tenth of an audit's time there. The tests compare the two.
//
// Each function takes the part of a document that has been read, and returns what follows the thing that it
// cuts off. It returns nil if that thing goes on past the end.

// A tag is a start or end tag. Its parts are slices of the document.
type tag struct {
	name, attributes    []byte
	isEnd, closesItself bool
}

// These are the bytes that end the name of a tag, the name of an attribute, and a value with no quotes.
var (
	isSpace           = byteSet(spaces)
	endsTagName       = byteSet(spaces + "/>")
	endsAttributeName = byteSet(spaces + "/>=")
	endsValue         = byteSet(spaces + ">")
)

const spaces = " \t\n\f\r"

func byteSet(members string) (set *[256]bool) {
	set = new([256]bool)
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

// indexIn returns the index of the first byte from start on that is in the set, or len(text).
func indexIn(set *[256]bool, text []byte, start int) int {
	for start < len(text) && !set[text[start]] {
		start++
	}
	return start
}

func skipSpaces(text []byte) []byte {
	for len(text) > 0 && isSpace[text[0]] {
		text = text[1:]
	}
	return text
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// cutMarkup cuts off what starts with the "<" at the start of text, which has at least three bytes.
// The tag has no name if that is a comment, a declaration or no markup at all.
func cutMarkup(text []byte) (t tag, rest []byte) {
	switch {
	case isLetter(text[1]):
		return cutTag(text[1:])
	case text[1] == '/' && isLetter(text[2]):
		t, rest = cutTag(text[2:])
		t.isEnd = true
		return t, rest
	case bytes.HasPrefix(text, []byte("<!--")):
		return t, cutComment(text)
	}
	_, rest, _ = bytes.Cut(text, []byte(">"))
	return t, rest
}

func cutTag(text []byte) (t tag, rest []byte) {
	end := indexIn(endsTagName, text, 0)
	t.name, rest = text[:end], text[end:]
	for len(rest) > 0 && rest[0] != '>' {
		if t.closesItself = rest[0] == '/'; endsTagName[rest[0]] {
			rest = rest[1:]
		} else {
			_, _, rest = cutAttribute(rest)
		}
	}
	if len(rest) == 0 {
		return t, nil
	}
	t.attributes = text[end : len(text)-len(rest)]
	return t, rest[1:]
}

// cutAttribute takes text that starts with an attribute's name.
func cutAttribute(text []byte) (name, value, rest []byte) {
	end := indexIn(endsAttributeName, text, 1)
	name, rest = text[:end], skipSpaces(text[end:])
	if len(rest) == 0 || rest[0] != '=' {
		return name, nil, rest
	}
	rest = skipSpaces(rest[1:])
	if len(rest) == 0 || rest[0] != '"' && rest[0] != '\'' {
		end = indexIn(endsValue, rest, 0)
		return name, rest[:end], rest[end:]
	}
	if end = bytes.IndexByte(rest[1:], rest[0]); end < 0 {
		return name, nil, nil
	}
	return name, rest[1 : 1+end], rest[2+end:]
}

// attribute returns the first value with that name, with its character references as they are written.
func (t *tag) attribute(wanted string) []byte {
	for rest := t.attributes; len(rest) > 0; {
		if endsTagName[rest[0]] {
			rest = rest[1:]
			continue
		}
		var name, value []byte
		if name, value, rest = cutAttribute(rest); isWord(name, wanted) {
			return value
		}
	}
	return nil
}

func cutComment(text []byte) (rest []byte) {
	for end := len("<!--"); ; end++ {
		skipped := bytes.IndexByte(text[end:], '>')
		if skipped < 0 {
			return nil
		}
		end += skipped
		if bytes.HasSuffix(text[:end], []byte("--")) || bytes.HasSuffix(text[len("<!--"):end], []byte("--!")) {
			return text[end+1:]
		}
	}
}

// cutRawText cuts off the content of an element that holds no tags, such as a title, up to its end tag.
//
// In a script, old pages write "<!--" and then a script of their own. Until "-->", the end tag of
// such an inner script does not end the outer one.
func cutRawText(text []byte, element string) (rest []byte) {
	commentEnd, inInnerScript := 0, false
	for i := 0; ; i++ {
		skipped := bytes.IndexByte(text[i:], '<')
		if skipped < 0 {
			return nil
		}
		i += skipped
		inComment, after := i < commentEnd, text[i+1:]
		switch {
		case len(after) > 0 && after[0] == '/' && startsWithName(after[1:], element):
			if !inComment || !inInnerScript {
				return text[i:]
			}
			inInnerScript = false
		case inComment:
			inInnerScript = inInnerScript || startsWithName(after, element)
		case element == "script" && bytes.HasPrefix(after, []byte("!--")):
			before, _, _ := bytes.Cut(after, []byte("-->"))
			commentEnd, inInnerScript = i+1+len(before), false
		}
	}
}

func startsWithName(text []byte, name string) bool {
	return len(text) > len(name) && endsTagName[text[len(name)]] && isWord(text[:len(name)], name)
}
