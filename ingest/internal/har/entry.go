package har

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/compression"
)

// An Entry is one request and its response.
type Entry struct {
	StartedDateTime string
	Request         struct {
		Method, URL string
		Headers     Headers
	}
	Response Response
	Timings  struct{ Wait scalar }

	// Chrome, Safari and Playwright add these.
	FetchType    scalar `json:"_fetchType"`
	FromCache    scalar `json:"_fromCache"`
	WasAborted   scalar `json:"_wasAborted"`
	WasFulfilled scalar `json:"_wasFulfilled"`
}

// WasWithheld reports whether the browser dropped the request, or it or a script answered. No server saw it, and any
// response is made up. Chrome marks its own redirects, such as those for HSTS, with a header.
func (e *Entry) WasWithheld() bool {
	r := &e.Response
	return !r.IsAnswered() && e.wasDropped() || e.WasAborted == "true" || e.WasFulfilled == "true" ||
		r.ViaServiceWorker == "true" || e.FetchType == "Service Worker" ||
		r.Status.number()/100 == 3 && r.Headers.Get("Non-Authoritative-Reason") != ""
}

// neverSent matches the errors of Chrome and Firefox that leave no server to send a request to.
var neverSent = regexp.MustCompile(`ERR_(BLOCKED_BY_CLIENT|NAME_NOT_RESOLVED|INTERNET_DISCONNECTED)|` +
	`NS_ERROR_(UNKNOWN_HOST|OFFLINE)`)

// wasDropped reports whether the browser could not send the request, or gave it up with no sign of having sent it.
func (e *Entry) wasDropped() bool {
	failure := string(e.Response.ChromeError + e.Response.PlaywrightError)
	waited, _ := strconv.ParseFloat(string(e.Timings.Wait), 64)
	return neverSent.MatchString(failure) || strings.Contains(failure, "_ABORTED") && waited <= 0
}

// WasCached reports whether the browser answered the request from its cache, without asking the server.
func (e *Entry) WasCached() bool {
	isCached := e.FromCache != "" && e.FromCache != "false" || strings.HasSuffix(string(e.FetchType), " Cache")
	status := e.Response.Status.number()
	// Some writers have no mark for the cache, but show that an answer took no byte from the network.
	return isCached && status != http.StatusNotModified || status/100 == 2 && e.Response.TransferSize == "0"
}

// A Response is what came back. Browsers add a field that says why nothing did.
type Response struct {
	Status      scalar
	Headers     Headers
	RedirectURL string
	Content     struct {
		Size               scalar
		MimeType, Encoding string
		Text               *string
		File               string `json:"_file"` // holds the body, in Playwright's zip
	}
	ChromeError      scalar `json:"_error"`
	PlaywrightError  scalar `json:"_failureText"`
	ViaServiceWorker scalar `json:"_fetchedViaServiceWorker"`
	TransferSize     scalar `json:"_transferSize"`
}

// A scalar is the text of a string or a number. Writers differ on which of the two a field holds.
type scalar string

func (s *scalar) UnmarshalJSON(text []byte) error {
	if text[0] == '"' || text[0] == 'n' {
		return json.Unmarshal(text, (*string)(s))
	}
	*s = scalar(text)
	return nil
}

// number returns -1, as HAR does for what is not known, unless s is a whole number.
func (s scalar) number() int {
	n, err := strconv.Atoi(strings.TrimSuffix(string(s), ".0"))
	if err != nil {
		return -1
	}
	return n
}

// Headers are the fields of an HTTP head.
type Headers []struct{ Name, Value scalar }

// maxHeaders is far above what any server or browser accepts.
const maxHeaders = 10_000

// UnmarshalJSON reads a long list one field at a time, so that too many are refused before they take much memory.
func (h *Headers) UnmarshalJSON(text []byte) error {
	type plain Headers
	if bytes.Count(text, []byte(",")) < maxHeaders {
		return json.Unmarshal(text, (*plain)(h))
	}
	list := json.NewDecoder(bytes.NewReader(text))
	_, err := list.Token()
	for err == nil && list.More() {
		if len(*h) == maxHeaders {
			return fmt.Errorf("%w: it has over %d headers", ErrBadEntry, maxHeaders)
		}
		*h = append(*h, make(Headers, 1)...)
		err = list.Decode(&(*h)[len(*h)-1])
	}
	return err
}

// Get returns the first value of the field with that name, in any case.
func (h Headers) Get(name string) string {
	for _, field := range h {
		if strings.EqualFold(string(field.Name), name) {
			return string(field.Value)
		}
	}
	return ""
}

// IsAnswered reports whether a response came. Browsers write a status of 0 or -1 when none did.
func (r *Response) IsAnswered() bool { return r.Status.number() > 0 }

// Head returns the status and the fields as the head of an HTTP/1.1 response.
func (r *Response) Head() []byte {
	head := fmt.Appendf(nil, "HTTP/1.1 %d\r\n", r.Status.number())
	isLineEnd := func(c rune) bool { return c == '\r' || c == '\n' }
	for _, field := range r.Headers {
		if field.Name == "" || strings.ContainsAny(string(field.Name), ":\r\n \t") { // such as HTTP/2's ":status"
			continue
		}
		// Some writers join the values of a repeated field with line ends.
		for value := range strings.FieldsFuncSeq(string(field.Value), isLineEnd) {
			head = fmt.Appendf(head, "%s: %s\r\n", field.Name, value)
		}
	}
	return append(head, "\r\n"...)
}

// The ways in which a body can fail.
var (
	ErrBodyCut     = errors.New("the HAR holds only a part of the body, or none of it")
	ErrUndecodable = errors.New("the body's encoding is unknown or corrupt")
)

// Body returns as much of the body as the entry holds, or as the file that it names does. HTTP's own codings are
// removed. files may be nil.
func (r *Response) Body(files fs.FS) (body []byte, err error) {
	if r.Content.Text == nil && r.Content.File != "" && files != nil {
		if file, err := files.Open(r.Content.File); err == nil {
			defer file.Close() //nolint:errcheck // only read
			if body, err = io.ReadAll(io.LimitReader(file, maxStringSize)); err != nil {
				return body, ErrUndecodable
			}
			r.Content.Text = new("") // An empty file shows an empty body.
		}
	} else if body, err = r.decodeText(); err != nil {
		return body, ErrUndecodable
	}
	if r.isCut(body) {
		return body, ErrBodyCut
	}
	if compression.Detect(body) == compression.Gzip && r.Headers.Get("Content-Encoding") != "" {
		return gunzip(body) // Some proxies leave the coding on.
	}
	return body, nil
}

// decodeText undoes base64. Writers both forget that mark and add it wrongly, which the stated size shows.
func (r *Response) decodeText() ([]byte, error) {
	var text string
	if r.Content.Text != nil {
		text = *r.Content.Text
	}
	size, encoding := r.Content.Size.number(), strings.ToLower(r.Content.Encoding)
	isPlain := encoding == "" || encoding == "utf-8" || encoding == "utf8"
	switch {
	case !isPlain && encoding != "base64":
		return nil, ErrUndecodable
	case isPlain && (size <= 0 || base64.StdEncoding.EncodedLen(size) != len(text)):
		return []byte(text), nil
	}
	body, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "=\r\n"))
	if err != nil && (isPlain || size == len(text)) {
		return []byte(text), nil
	}
	return body, err
}

func gunzip(coded []byte) (body []byte, err error) {
	text, err := compression.Gunzip(bytes.NewReader(coded))
	if err == nil {
		body, err = io.ReadAll(io.LimitReader(text, maxStringSize))
	}
	if err != nil {
		return body, ErrUndecodable
	}
	return body, nil
}

// isCut reports whether body falls short of the stated size. A HAR that was saved without content must
// not pass for one of empty files, which would allow everything.
func (r *Response) isCut(body []byte) bool {
	size := r.Content.Size.number()
	if r.Headers.Get("Content-Encoding") == "" {
		size = max(size, scalar(r.Headers.Get("Content-Length")).number())
	}
	if len(body) == 0 {
		isStatedEmpty := r.Content.Text != nil || r.Headers.Get("Content-Length") == "0" || r.Status.number() == 204
		return size > 0 || !isStatedEmpty
	}
	// Text can shrink when it is converted to UTF-8, so a short body is cut only if it stops in mid-line.
	last := body[len(body)-1]
	return len(body)+len(byteOrderMark) < size && last != '\n' && last != '\r'
}
