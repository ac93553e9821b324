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

func isList(v *vector, i int) bool {
	return v.isList || v.form == text && strings.HasPrefix(strings.TrimSpace(v.texts[i]), "[")
}

// listItem matches an item of a list in a cell of text, as JSON, Python and DuckDB write one: in double quotes, in
// single quotes, or bare. A bare URL may hold commas, so only one before a space or a quote ends it.
var listItem = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\s,"'](?:[^,]|,[^\s"',])*`)

func appendURLs(urls []string, v *vector, i int) []string {
	cell := v.text(i)
	items := []string{cell}
	if v.isList {
		items = strings.Split(cell, itemSeparator)
	} else if isList(v, i) {
		items = splitList(cell)
	}
	for _, item := range items {
		if item = weburl.Unbracket(item); !timetext.IsNull(item) {
			urls = append(urls, item)
		}
	}
	return urls
}

func splitList(cell string) (items []string) {
	cell = strings.TrimSuffix(strings.TrimSpace(cell)[len("["):], "]")
	for _, item := range listItem.FindAllString(cell, -1) {
		switch item[0] {
		case '"':
			_ = json.Unmarshal([]byte(item), &item) // If it is not JSON, it keeps its quotes, and is no URL.
			items = append(items, item)
		case '\'':
			items = append(items, strings.NewReplacer(`\'`, `'`, `\\`, `\`).Replace(item[1:len(item)-1]))
		default:
			if strings.Trim(strings.ReplaceAll(item, "null", ""), ", ") != "" { // Compact JSON has "null,null".
				items = append(items, strings.TrimSpace(item))
			}
		}
	}
	return items
}
