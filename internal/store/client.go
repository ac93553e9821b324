package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// ErrChanged means that a file is no longer the one that was listed or opened.
var ErrChanged = errors.New("the file has changed since it was first seen; run again once it is stable")

// Config tunes a Client. The zero value is ready for use.
type Config struct {
	// Anonymous sends S3 requests unsigned, for public buckets.
	Anonymous bool
	// RequesterPays accepts the charges of S3 buckets that bill whoever reads them.
	RequesterPays bool
	// Attempts is how often a request is made before it fails. The default depends on the failure.
	Attempts int
	// Notice, if set, is told of retries worth showing to the user. It may be
	// called from several goroutines at once.
	Notice func(string)
	// Intercept, if set, is called before each "create", "write", "sync",
	// "rename" and "remove" in a local Folder, with the file's final name. An
	// error that it returns is that operation's error.
	Intercept func(op, name string) error
	// Backoff is the first pause before a retry; the default is half a second.
	Backoff time.Duration
	// Stall is how long a server may be silent; the default is 30 seconds.
	Stall time.Duration
}

// Entry describes a file or a folder.
type Entry struct {
	Address  string
	Size     int64  // -1 when unknown
	Version  string // modification time, ETag or Last-Modified; "" when unknown
	IsFolder bool
	// Ends is set by Growing. It then stands in for Size and Version in telling whether the file has changed.
	Ends string `json:",omitempty"`
}

// Object is an open file. ReadAt is safe for concurrent use; Read and Seek
// share one position, and belong to one goroutine at a time.
type Object interface {
	io.Reader
	io.Seeker
	io.ReaderAt
	io.Closer
	// Size is -1 for a pipe, and where a server does not state the length.
	Size() int64
	// Verify fails with ErrChanged if the file is no longer the one that was opened. Call it after
	// the last read, and before anything that was read is published: a file that is overwritten in
	// place yields a mix of two versions, with no error. Call it after a failure to decode, too,
	// since the change is then the better explanation. It costs a remote file one request.
	Verify() error
}

// A changedWhileRead is the ErrChanged of Object.Verify. Unlike a change that a read or Open reports,
// it casts doubt on the bytes that were already delivered.
type changedWhileRead struct{ error }

func (e changedWhileRead) Unwrap() error { return e.error }

func markChangedWhileRead(err error) error {
	if errors.Is(err, ErrChanged) {
		return changedWhileRead{err}
	}
	return err
}

// source is one kind of place that inputs come from.
type source interface {
	stat(ctx context.Context, address string) (Entry, error)
	list(ctx context.Context, folder string) ([]Entry, error)
	glob(ctx context.Context, pattern string) ([]Entry, error)
	open(ctx context.Context, e Entry) (Object, error)
}

// A remoteSource is a source whose files are read by requests.
type remoteSource interface {
	file(e Entry) remoteFile
}

// Client reaches every kind of store. It is safe for concurrent use.
type Client struct {
	intercept func(op, name string) error
	hosts     *hosts
	web       *webSource
	s3        *s3Source
}

// NewClient returns a Client. AWS configuration is loaded when s3:// is first used.
func NewClient(config Config) *Client {
	backoff := cmp.Or(config.Backoff, 500*time.Millisecond)
	retry := retryPolicy{
		attempts: config.Attempts,
		backoff:  backoff,
		hosts:    &hosts{backoff: backoff},
		stall:    cmp.Or(config.Stall, 30*time.Second),
		notice:   config.Notice,
	}
	s3 := &s3Source{
		retry: retry, anonymous: config.Anonymous, requesterPays: config.RequesterPays, buckets: map[string]*bucket{},
	}
	return &Client{intercept: config.Intercept, hosts: retry.hosts, web: newWebSource(retry), s3: s3}
}

func (c *Client) source(address string) source {
	switch scheme(address) {
	case "":
		return localSource{}
	case "s3":
		return c.s3
	}
	return c.web
}

// Stat describes what is at address. An S3 prefix is a folder. When nothing is
// there, the error matches fs.ErrNotExist.
func (c *Client) Stat(ctx context.Context, address string) (Entry, error) {
	return c.source(address).stat(ctx, Normalize(address))
}

// List returns the files below folder, at any depth, sorted by address. A link
// that leads nowhere is listed, so that opening it reports the missing file.
func (c *Client) List(ctx context.Context, folder string) ([]Entry, error) {
	return sortEntries(c.source(folder).list(ctx, folder))
}

// Glob returns the files and folders that match pattern, sorted by address.
// "**" matches any number of folders. A pattern that is itself the name of a
// file or folder matches only that.
func (c *Client) Glob(ctx context.Context, pattern string) ([]Entry, error) {
	if e, err := c.Stat(ctx, pattern); err == nil {
		return []Entry{e}, nil
	}
	return sortEntries(c.source(pattern).glob(ctx, pattern))
}

// Open opens a file for as long as ctx lasts. It fails with ErrChanged if e has a Size or a Version
// that differs from the file's. So does a later read that finds the file changed.
func (c *Client) Open(ctx context.Context, e Entry) (Object, error) {
	return c.source(e.Address).open(ctx, e)
}

// Folder returns the folder at a local or s3:// address. It creates nothing.
func (c *Client) Folder(address string) (Folder, error) {
	switch scheme(address) {
	case "":
		return newLocalFolder(address, c.intercept)
	case "s3":
		return newS3Folder(c.s3, address)
	}
	return nil, fmt.Errorf("%s: cannot write to a web address; use a local folder or s3://", Redact(address))
}

// contradicts reports whether two descriptions cannot be of the same file.
func (e Entry) contradicts(other Entry) bool {
	return e.Size >= 0 && other.Size >= 0 && e.Size != other.Size ||
		e.Version != "" && other.Version != "" && e.Version != other.Version
}

// sortEntries sorts a listing by address and drops duplicates, or passes on its error.
func sortEntries(entries []Entry, err error) ([]Entry, error) {
	if err != nil {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Address, b.Address) })
	return slices.Compact(entries), nil
}
