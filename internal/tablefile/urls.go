package tablefile

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// itemSeparator joins the items of a typed list, which is read as one text.
const itemSeparator = "\x00"

// chooseMoreURLs finds the columns of Options.MoreURLColumns.
func (c *chooser) chooseMoreURLs(names []string) error {
	first := c.chosen[urlRole]
	defer c.state(urlRole, first)
	for _, name := range names {
		if err := c.chooseNamed(urlRole, name, "--url-column"); err != nil {
			return err
		}
		c.moreURLs = append(c.moreURLs, c.chosen[urlRole])
	}
	return nil
}

// readAllURLs gives row i the URLs of all its columns and lists. Nulls in place of some are passed over.
func (r *Reader) readAllURLs(i int) {
	row, first := &r.row, r.vectors[urlRole]
	urls := r.urls[:0]
	if isList(first, i) {
		urls = appendURLs(urls, first, i)
	} else if len(r.moreURLs) == 0 {
		row.MoreURLs = nil
		return
	} else if !timetext.IsNull(row.URL) {
		urls = append(urls, row.URL)
	}
	for _, v := range r.moreURLs {
		urls = appendURLs(urls, v, i)
	}
	row.URL, row.MoreURLs, r.urls = "", nil, urls
	if len(urls) > 0 {
		row.URL, row.MoreURLs = urls[0], urls[1:]
	}
}

// isList reports whether a cell is a typed list, or a text that has brackets round it or several URLs in it.
func isList(v *vector, i int) bool {
	return v.isList || v.form == text && (isBracketed(v.texts[i]) || strings.Count(v.texts[i], "://") > 1)
}

func isBracketed(cell string) bool {
	cell = strings.TrimSpace(cell)
	return cell != "" && (cell[0] == '[' || (cell[0] == '{' || cell[0] == '(') && strings.Contains(cell, "://"))
}

func appendURLs(urls []string, v *vector, i int) []string {
	var items []string
	switch cell := v.text(i); {
	case v.isList:
		items = strings.Split(cell, itemSeparator)
	case isBracketed(cell):
		items = splitList(cell)
	default:
		items = splitJoined(cell, false)
		if len(items) > 1 && !strings.ContainsAny(cell, spaces) && isURL(cell) { // It may be one URL after all.
			items = append(items, cell)
		}
	}
	for _, item := range items {
		if item = weburl.Unbracket(item); !timetext.IsNull(item) {
			urls = append(urls, item)
		}
	}
	return urls
}

const (
	spaces        = " \t\r\n"
	nullPattern   = `(?i:null|none|nan)`
	quotedPattern = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`
)

var (
	// listItem matches an item of a list in a cell of text, as JSON, Python and databases write one: in double quotes,
	// in single quotes, or bare. A bare URL may hold commas, so only one before a space or a quote ends it.
	// NumPy puts only spaces between items.
	listItem   = regexp.MustCompile(quotedPattern + `|[^\s,"'](?:[^\s,]|(?:,|\s+)[^\s"',])*`)
	quotedItem = regexp.MustCompile(quotedPattern)
	bareNulls  = regexp.MustCompile(`(^|[\s,])(` + nullPattern + `([\s,]+|$))+`)
	// nestedStart matches what follows the bracket of an object, or of a list of lists or of objects.
	nestedStart = regexp.MustCompile(`^([\s,]|` + nullPattern + `)*([\[{(]|(` + quotedPattern + `)\s*:)`)
	// nextURL matches a separator, which is its group, and the start of a URL.
	nextURL = regexp.MustCompile(`([\s,;|]+)(?i:https?)://`)
)

// splitList returns the items between a cell's brackets. Of nested lists and objects, it returns every URL.
func splitList(cell string) (items []string) {
	cell = strings.TrimSpace(cell)
	cell = strings.TrimSuffix(cell[1:], map[byte]string{'[': "]", '{': "}", '(': ")"}[cell[0]])
	if nestedStart.MatchString(cell) {
		for _, item := range quotedItem.FindAllString(cell, -1) {
			items = append(items, unquoteItem(item))
		}
		return filter(items, isURL)
	}
	for _, item := range listItem.FindAllString(cell, -1) {
		if item[0] == '"' || item[0] == '\'' {
			items = append(items, unquoteItem(item))
		} else {
			items = append(items, splitJoined(strings.TrimSpace(bareNulls.ReplaceAllString(item, " ")), true)...)
		}
	}
	return items
}

func unquoteItem(item string) string {
	if item[0] == '\'' {
		return strings.NewReplacer(`\'`, `'`, `\\`, `\`).Replace(item[1 : len(item)-1])
	}
	_ = json.Unmarshal([]byte(item), &item) // If it is not JSON, it keeps its quotes, and is no URL.
	return item
}

// splitJoined parts URLs that a space, a comma, a semicolon or a bar joins. A query may hold such a list itself, so
// outside brackets only a space ends one.
func splitJoined(joined string, inBrackets bool) (urls []string) {
	if strings.Count(joined, "://") < 2 {
		return []string{joined}
	}
	start := 0
	for _, match := range nextURL.FindAllStringSubmatchIndex(joined, -1) {
		url, separator := joined[start:match[2]], joined[match[2]:match[3]]
		if inBrackets || strings.ContainsAny(separator, spaces) || !strings.Contains(url, "?") {
			urls, start = append(urls, url), match[3]
		}
	}
	return append(urls, joined[start:])
}
