package records

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// MaskedPrefix is how far into a record its secrets may lie: within its header and its HTTP head.
const MaskedPrefix = 2 * maxHeaderBytes

var (
	// secretField also matches a name under which an archive has kept the field, such as X-Archive-Orig-Set-Cookie.
	secretField = regexp.MustCompile(`(?i)^[\w-]*(?:cookie2?|authorization)[ \t]*$`)
	// secretArgument matches the same fields, and passwords, in a command line with quoted words, as wget's.
	secretArgument = regexp.MustCompile(
		`(?im)([\w-]*(?:cookie|authorization)|--[\w-]*password)(?:: *|=|" ")(.+?)(?:" "|"? *\r?$)`)
	// secretInURL matches the password of a URL in such a line.
	secretInURL   = regexp.MustCompile(`://[^\s/:@"]*:([^\s/"]+)@`)
	interimStatus = regexp.MustCompile(`^HTTP/\S+ +1\d\d`)
)

// Mask overwrites the cookies and credentials of a record that has been read, each byte with an asterisk, so that
// no length changes. start holds the record's first MaskedPrefix bytes or more, as ReadOptions.Copy got them.
// Mask returns the names of the fields that it changed.
func (r *Record) Mask(start []byte) (names []string) {
	block := start[min(len(r.storedHeader), len(start)):]
	block = block[:min(int64(len(block)), r.Content.size)]
	switch {
	case r.Type() == "warcinfo":
		for _, match := range secretArgument.FindAllSubmatchIndex(block, -1) {
			names = append(names, string(block[match[2]:match[3]]))
			overwrite(block[match[4]:match[5]])
		}
		for _, match := range secretInURL.FindAllSubmatch(block, -1) {
			names = append(names, "password")
			overwrite(match[1])
		}
	case r.IsRequest() || r.IsAnswer() && r.Type() != "resource":
		names = maskHeads(block)
	}
	for i, name := range names {
		names[i] = strings.ToLower(strings.TrimSpace(name))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// maskHeads goes by lines alone, since a head that cannot be parsed may hold secrets all the same.
func maskHeads(block []byte) (names []string) {
	var firstLine, secret []byte // of the current head; the current field's name if it is secret
	for line := range bytes.Lines(block) {
		line = bytes.TrimRight(line, "\r\n")
		name, value, _ := bytes.Cut(line, []byte(":"))
		switch {
		case len(line) == 0 && firstLine != nil && !interimStatus.Match(firstLine):
			return names
		case len(line) == 0:
			firstLine, secret = nil, nil
		case secret != nil && (line[0] == ' ' || line[0] == '\t'): // The value is folded.
			value = line
		case secretField.Match(bytes.TrimSpace(name)):
			secret = name
		default:
			secret = nil
		}
		if value = bytes.TrimSpace(value); secret != nil && len(value) > 0 {
			overwrite(value)
			names = append(names, string(secret))
		}
		if firstLine == nil && len(line) > 0 {
			firstLine = line
		}
	}
	return names
}

func overwrite(secret []byte) {
	for i := range secret {
		secret[i] = '*'
	}
}

// WithNewDigest returns a record that was masked, with the block digest that it now has. open gives its bytes.
// A digest that failed before stays, so that masking hides no alteration.
func (r *Record) WithNewDigest(open func() io.Reader) (io.Reader, error) {
	if r.IsARC || slices.Contains(r.Content.Digests.Failed, blockDigest) {
		return open(), nil
	}
	afterHeader := func() io.Reader {
		record := open()
		_, _ = io.CopyN(io.Discard, record, int64(len(r.storedHeader))) // A failure comes again with the next read.
		return record
	}
	sum := sha256.New()
	if _, err := io.CopyN(sum, afterHeader(), r.Content.size); err != nil {
		return nil, err
	}
	var header bytes.Buffer
	for line := range strings.Lines(string(r.storedHeader)) {
		name, _, _ := strings.Cut(line, ":")
		// Readers differ on where a block ends that does not have its stated length, so that gets no digest.
		if (line == "\r\n" || line == "\n") && r.Content.hasStatedLength {
			fmt.Fprintf(&header, "%s: sha256:%x%s", blockDigest, sum.Sum(nil), line)
		}
		// The payload of a warcinfo is its whole block.
		isStale := strings.EqualFold(name, blockDigest) || strings.EqualFold(name, payloadDigest) &&
			r.Type() == "warcinfo" && !slices.Contains(r.Content.Digests.Failed, payloadDigest)
		if !isStale {
			header.WriteString(line)
		}
	}
	return io.MultiReader(&header, afterHeader()), nil
}
