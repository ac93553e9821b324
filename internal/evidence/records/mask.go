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

// MaskedPrefix is how far into a record its header and its HTTP head may reach.
const MaskedPrefix = 2 * maxHeaderBytes

// secretName goes by the end of a field's name, since services and archives put their own words in front, as in
// X-Goog-Api-Key and X-Archive-Orig-Set-Cookie.
const secretName = `[\w-]*(?:cookie2?|auth(?:orization|entication)?|token|secret|password|jwt(?:-assertion)?|` +
	`session(?:[-_]?id)?|(?:api|access|auth|secret|subscription)[-_]?key)`

var (
	secretField = regexp.MustCompile(`(?i)^` + secretName + `[ \t]*$`)
	// secretArgument matches the same fields, and passwords, in a command line with quoted words, as wget's.
	secretArgument = regexp.MustCompile(`(?im)(` + secretName + `(?:: *|=)|--[\w-]*password" ")(.+?)(?:" "|"? *\r?$)`)
	// urlWithUser takes in the rest of each URL, so that another within its path, which rules may match, stays.
	urlWithUser   = regexp.MustCompile(`://(?:([^\s/?#"<>]+)@)?[^\s"]*`)
	interimStatus = regexp.MustCompile(`^HTTP/\S+ +1\d\d`)
)

// Mask overwrites the cookies and credentials of a record that has been read, each byte with an asterisk, so that
// no length changes. start holds the record's first MaskedPrefix bytes or more, as ReadOptions.Copy got them.
// Mask returns the names of the fields that it changed.
func (r *Record) Mask(start []byte) (names []string) {
	block := start[min(len(r.storedHeader), len(start)):]
	names = maskUsers(start[:len(start)-len(block)])
	block = block[:min(int64(len(block)), r.Content.size)]
	switch {
	case r.Type() == "warcinfo":
		for _, match := range secretArgument.FindAllSubmatchIndex(block, -1) {
			names = append(names, strings.TrimRight(string(block[match[2]:match[3]]), `:=" `))
			overwrite(block[match[4]:match[5]])
		}
		names = append(names, maskUsers(block)...)
	case r.IsRequest() || r.IsAnswer() && r.Type() != "resource":
		inTrailer := maskHeads(r.Content.trailer)
		names, r.Content.isTrailerMasked = slices.Concat(names, maskHeads(block), inTrailer), inTrailer != nil
	}
	for i, name := range names {
		names[i] = strings.ToLower(strings.TrimSpace(name))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// maskUsers overwrites the user and password of each URL. The user goes too, since it is often a token.
func maskUsers(text []byte) (names []string) {
	if bytes.IndexByte(text, '@') < 0 {
		return nil
	}
	for _, match := range urlWithUser.FindAllSubmatch(text, -1) {
		if match[1] != nil {
			names = append(names, "url-user")
			overwrite(match[1])
		}
	}
	return names
}

// MaskUsers returns a text with its URLs as Mask leaves those of a record.
func MaskUsers(text string) string {
	masked := []byte(text)
	maskUsers(masked)
	return string(masked)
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
			names, secret = append(names, maskUsers(line)...), nil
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

// A patchedReader gives other bytes in place of those from an offset on.
type patchedReader struct {
	io.Reader
	offset int64 // from the next byte
	patch  []byte
}

func (r *patchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if r.offset < int64(n) && -r.offset < int64(len(r.patch)) {
		copy(p[max(r.offset, 0):n], r.patch[max(-r.offset, 0):])
	}
	r.offset -= int64(n)
	return n, err
}

// WithNewDigest returns a record that was masked, with its masked trailer and the block digest that it now has.
// open gives its bytes. A digest that failed before stays, so that masking hides no alteration.
func (r *Record) WithNewDigest(open func() io.Reader) (io.Reader, error) {
	c, stored := r.Content, make([]byte, len(r.storedHeader))
	afterHeader := func() io.Reader {
		record := open()
		_, _ = io.ReadFull(record, stored) // A failure comes again with the next read.
		return &patchedReader{record, c.size - c.afterChunks, c.trailer}
	}
	if r.IsARC || slices.Contains(c.Digests.Failed, blockDigest) {
		return io.MultiReader(bytes.NewReader(stored), afterHeader()), nil
	}
	sum := sha256.New()
	if _, err := io.CopyN(sum, afterHeader(), c.size); err != nil {
		return nil, err
	}
	// The payload of a warcinfo is its whole block, and some writers take a trailer for part of the payload.
	isPayloadMasked := r.Type() == "warcinfo" && !slices.Contains(c.Digests.Failed, payloadDigest) ||
		c.isTrailerMasked && c.digestCoversTrailer
	var header bytes.Buffer
	for line := range strings.Lines(string(stored)) {
		name, _, _ := strings.Cut(line, ":")
		// Readers differ on where a block ends that does not have its stated length, so that gets no digest.
		if (line == "\r\n" || line == "\n") && c.hasStatedLength {
			fmt.Fprintf(&header, "%s: sha256:%x%s", blockDigest, sum.Sum(nil), line)
		}
		isStale := strings.EqualFold(name, blockDigest) || isPayloadMasked && strings.EqualFold(name, payloadDigest)
		if !isStale {
			header.WriteString(line)
		}
	}
	return io.MultiReader(&header, afterHeader()), nil
}
